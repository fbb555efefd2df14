/* Gives a work-group to each iteration of a nest that has more parallel loops inside. group.h says how it runs. A nest
 * that cannot have one, or would not gain, is left to map_to_grids, and its inner loops run serially. */
#include "passes/grid/group.h"

/* ---- Bringing the inner loops into view ---- */

static bool calls_parallel_loop(void *points_to, Expr *call)
{
    return effects_of(points_to, call->function->body).has_parallel_loop;
}

static void inline_parallel_helpers(Mapper *mapper, Stmt *loop, Block *out)
{
    Effects effects = effects_of(mapper->points_to, ir_block_of(&loop));
    if (has_only_plain_reductions(loop))
        inline_calls(&effects, &loop->body, calls_parallel_loop, mapper->points_to);
    ir_add(mapper->module, out, loop);
}

static bool add_parallel_effects(void *effects, Stmt *stmt)
{
    if (ir_is_parallel(stmt))
        effects_add(effects, stmt->body);
    return false;
}

/* What inner loops write will be shared, and group memory takes no initialiser. */
static void spell_if_shared(void *state, Stmt *stmt, Block *out)
{
    const Effects *inner = state;
    ir_add(inner->points_to->module, out, stmt);
    if (stmt->kind == STMT_DECLARE && stmt->value && stmt->variable->type->kind == TYPE_ARRAY &&
        set_has(&inner->written, stmt->variable) && !set_has(&inner->declared, stmt->variable))
        spell_initializer(inner->points_to->module, stmt, out);
}

/* ---- Mapping ---- */

static bool calls_heap_helper(void *points_to, Expr *expr)
{
    return expr->function && effects_of(points_to, expr->function->body).has_heap_array;
}

static bool plan(Group *group)
{
    Stmt *loop = group->grid->loop;
    if (!has_only_plain_reductions(loop) || ir_search_exprs(loop->body, calls_heap_helper, group->points_to))
        return false;
    Effects inner = {.points_to = group->points_to};
    ir_search_stmts(*group->body, add_parallel_effects, &inner);
    ir_expand_stmts(group->body, spell_if_shared, &inner);
    find_inner_nests(group);
    return group->nests.count && plan_sharing(group) &&
           (is_worth_groups(group) || (walks_columns(group) && can_form_teams(group))) &&
           can_run_in_lockstep(group, *group->body);
}

static void rank_threads(Group *group)
{
    Module *module = group->module;
    Team *team = &group->grid->team;
    team->rank = add_constant(module, &team->declarations, "thread", along(module, BUILTIN_LOCAL_ID, 0));
    team->size = group->exact_size
                     ? ir_int(module, group->exact_size)
                     : add_constant(module, &team->declarations, "threads", along(module, BUILTIN_LOCAL_SIZE, 0));
}

/* Adds a test, under which it leaves a copy of the loop, and gives the other branch. */
static Block *add_other_version(Mapper *mapper, Stmt *loop, Expr *condition, Block *out)
{
    Stmt *choice = ir_add_if(mapper->module, out, condition);
    choice->remarks = loop->remarks;
    loop->remarks = (Remarks){0};
    choice->body = ir_clone_block(mapper->module, ir_block_of(&loop), &(Map){0});
    points_to_add(mapper->points_to, mapper->function, choice->body);
    return &choice->otherwise;
}

static Group group_for(Grid *grid)
{
    return (Group){
        .grid = grid, .module = grid->module, .points_to = grid->mapper->points_to, .body = &grid->axes[0].loop->body};
}

/* Gives the block for the rows that this version cannot take, or null if it takes them all. */
static Block *add_held_version(Mapper *mapper, Stmt *loop, bool has_packs, Block *out)
{
    Module *module = mapper->module;
    Block copy = ir_clone_block(module, ir_block_of(&loop), &(Map){0}), host = {0};
    points_to_add(mapper->points_to, mapper->function, copy);
    Grid grid = find_grid(mapper, copy.items[0]);
    Group group = group_for(&grid);
    Expr *fits = plan(&group) ? plan_held_rows(&group, has_packs, &host) : NULL;
    if (!fits || ir_is_integer(fits, false))
        return out;
    loop->remarks = (Remarks){0};
    ir_add_all(module, out, host);
    Stmt *choice = ir_is_constant(fits) ? NULL : ir_add_if(module, out, fits);
    run_in_teams(&group, false, choice ? &choice->body : out);
    launch_nest(&grid, choice ? &choice->body : out);
    return choice ? &choice->otherwise : NULL;
}

static void map_nest(Mapper *mapper, Stmt *loop, bool keeps_scratch, Block *out)
{
    Module *module = mapper->module;
    Grid grid = find_grid(mapper, loop);
    Group group = group_for(&grid);
    group.keeps_scratch = keeps_scratch;
    if (!plan(&group)) {
        ir_add(module, out, loop);
        return;
    }
    bool by_columns = !is_worth_groups(&group);
    Expr *is_short = by_columns ? too_many_for_columns(&group) : too_short_for_groups(&group);
    if (is_short && !(loop->is_arranged && can_form_teams(&group)))
        out = add_other_version(mapper, loop, is_short, out);
    if (can_form_teams(&group)) {
        if (!by_columns && passes_over_one_range(&group)) {
            out = add_held_version(mapper, loop, true, out);
            out = out ? add_held_version(mapper, loop, false, out) : NULL;
            if (!out)
                return;
        }
        if (group.shared.list.count) {
            Block *pooled = add_other_version(mapper, loop, too_long_for_pools(&group), out);
            Stmt *choice = LAST(*out), *copy = choice->body.items[0];
            choice->body = (Block){0};
            map_nest(mapper, copy, true, &choice->body);
            out = pooled;
        }
        run_in_teams(&group, by_columns, out);
        launch_nest(&grid, out);
        return;
    }
    choose_group_size(&group);
    rank_threads(&group);
    move_declarations(&group);
    plan_inner_rounds(&group, out);
    run_in_lockstep(&group);
    grid.scratch = lift_arrays(module, loop->body, &grid.effects);
    EACH (Variable, array, grid.scratch) {
        const char *name = arena_format(module->arena, "%s_size", array->name);
        array->type = type_array(module, array->type->element, add_constant(module, out, name, array->type->extent));
    }
    launch_nest(&grid, out);
}

static void map_loop(Mapper *mapper, Stmt *loop, Block *out)
{
    map_nest(mapper, loop, false, out);
}

static bool is_parallel(void *state, Stmt *stmt)
{
    (void)state;
    return ir_is_parallel(stmt);
}

static bool is_nest(void *state, Stmt *stmt)
{
    return ir_is_parallel(stmt) && ir_search_stmts(stmt->body, is_parallel, state);
}

void map_to_groups(Module *module, const PassOptions *options)
{
    /* A failed check records its numbers as it leaves, which a thread of a group cannot do alone. */
    if (!options->optimize || options->checks_bounds)
        return;
    bool has_nest = false, has_parallel_helper = false;
    EACH (Function, function, module->functions) {
        has_nest |= ir_search_stmts(function->body, is_nest, NULL);
        has_parallel_helper |= function->on_device && ir_search_stmts(function->body, is_parallel, NULL);
    }
    if (has_parallel_helper)
        map_outermost_loops(module, options, inline_parallel_helpers);
    if (has_nest || has_parallel_helper)
        map_outermost_loops(module, options, map_loop);
}
