/* Spreads one loop over one axis of a grid. Each thread strides by the size of the grid, so any grid is right for any
 * range. */
#include "passes/grid/grid.h"

/* Makes `loop` count a long from `first` by `stride`: an int could overflow on its last step. */
static Expr *make_strided(Module *module, Stmt *loop, const char *name, Expr *first, Expr *bound, Expr *stride)
{
    Variable *variable = ir_temporary(module, type_scalar(TYPE_LONG), "%s", name);
    Expr *index = ir_use(module, variable);
    *loop = (Stmt){.kind = STMT_LOOP,
                   .location = loop->location,
                   .remarks = loop->remarks,
                   .range = loop->range,
                   .mapping = loop->mapping};
    ir_add_declare(module, &loop->init, variable, first);
    loop->condition = ir_binary(module, OP_LESS, index, bound);
    ir_add_assign(module, &loop->advance, index, sum(module, index, stride));
    return index;
}

static void add_iteration(Module *module, Block *block, const Stmt *original, Expr *index)
{
    Map substitution = {0};
    if (index->variable && index->type == original->variable->type) {
        index->variable->name = original->variable->name;
        index->variable->is_generated = original->variable->is_generated;
        map_put(module->arena, &substitution, original->variable, index);
    } else {
        Variable *counter = ir_clone_variable(module, original->variable, &substitution);
        counter->is_const = true;
        ir_add_declare(module, block, counter, index);
    }
    ir_add_all(module, block, ir_clone_block(module, original->body, &substitution));
}

static bool is_disturbed(void *store_effects, Expr *expr)
{
    return expr->kind == EXPR_INDEX && !is_invariant(store_effects, expr->left);
}

/* Whether the body ends in a store that may alias its loads, and whose place can be found again from the counter. */
static bool can_defer_store(const Mapper *mapper, Block body)
{
    Stmt *store = body.count ? LAST(body) : NULL;
    if (!store || store->kind != STMT_ASSIGN || store->target->kind != EXPR_INDEX ||
        !type_is_arithmetic(store->target->type) || ir_block_escapes(body, STMT_CONTINUE))
        return false;
    Effects all = effects_of(mapper->points_to, body), own = effects_of(mapper->points_to, ir_block_of(&store));
    const Expr *place = store->target;
    for (; place->kind == EXPR_INDEX; place = place->left)
        if (!is_invariant(&all, place->right))
            return false;
    body.count--;
    return place->variable && !set_has(&all.declared, place->variable) &&
           (ir_search_expr(store->value, is_disturbed, &own) || ir_search_exprs(body, is_disturbed, &own));
}

static void add_unrolled(Module *module, Block *block, const Stmt *original, Variable *step, Expr *index, int steps)
{
    Block loop = {0};
    Stmt *unrolled = ir_add_for(module, &loop, step, ir_int(module, 0), ir_int(module, steps));
    unrolled->unroll = UNROLL_FULLY;
    add_iteration(module, &unrolled->body, original, index);
    ir_add_all(module, block, ir_clone_block(module, loop, &(Map){0}));
}

/* A compiler will not move a load above a store that might alias it, though iterations are known not to. */
static void add_with_deferred_store(Module *module, Block *block, Stmt loop, Variable *step, Expr *index, int steps)
{
    Stmt compute = *LAST(loop.body), store = {.kind = STMT_ASSIGN, .target = compute.target};
    const Type *type = type_array(module, store.target->type, ir_int(module, steps));
    Variable *values = ir_temporary(module, type, "new_%s", ir_base(store.target)->name);
    ir_add_declare(module, block, values, NULL);
    compute.target = store.value = ir_index(module, ir_use(module, values), ir_use(module, step));

    Block before = loop.body;
    loop.body = (Block){0};
    ir_add_all(module, &loop.body, before);
    LAST(loop.body) = &compute;
    add_unrolled(module, block, &loop, step, index, steps);
    loop.body = ir_block_of(&(Stmt *){&store});
    add_unrolled(module, block, &loop, step, index, steps);
}

/* With no test between its steps, a thread can start all their loads at once. Only the last group needs tests. */
static void add_steps(const Mapper *mapper, Block *block, const Stmt *original, Expr *index, Expr *threads, int steps)
{
    Module *module = mapper->module;
    Expr *last = sum(module, index, product(module, ir_int(module, steps - 1), threads));
    Stmt *is_whole = ir_add_if(module, block, ir_binary(module, OP_LESS, last, original->bound));
    Variable *step = ir_temporary(module, type_scalar(TYPE_INT), "step");
    Expr *stepped = sum(module, index, product(module, ir_use(module, step), threads));
    if (can_defer_store(mapper, original->body))
        add_with_deferred_store(module, &is_whole->body, *original, step, stepped, steps);
    else
        add_unrolled(module, &is_whole->body, original, step, stepped, steps);

    Stmt *edge = ir_add(module, &is_whole->otherwise, ir_stmt(module, STMT_LOOP, original->location));
    add_iteration(module, &edge->body, original, make_strided(module, edge, "rest", index, original->bound, threads));
    edge->unroll = 1;
}

void spread_over_team(const Team *team, Stmt *loop)
{
    Module *module = team->module;
    const Stmt original = *loop;
    Expr *first = sum(module, ir_convert(module, original.first, type_scalar(TYPE_LONG)), team->rank);
    const char *name = arena_format(module->arena, "%s_index", original.variable->name);
    add_iteration(module, &loop->body, &original, make_strided(module, loop, name, first, original.bound, team->size));
    loop->unroll = original.unroll > 0 ? original.unroll : 0;
}

void spread_over_axis(const Mapper *mapper, const Axis *place, int axis, int steps)
{
    Module *module = mapper->module;
    const Stmt original = *place->loop;
    const Type *wide = type_scalar(TYPE_LONG);
    Expr *group = ir_convert(module, along(module, BUILTIN_GROUP_ID, axis), wide);
    if (place->is_covered) {
        *place->loop = (Stmt){.kind = STMT_BLOCK, .location = original.location, .remarks = original.remarks};
        add_iteration(module, &place->loop->body, &original, sum(module, original.first, group));
        return;
    }
    Expr *groups = ir_convert(module, along(module, BUILTIN_GROUP_COUNT, axis), wide);
    Expr *before = product(module, product(module, group, place->threads), ir_int(module, steps));
    Expr *stride = product(module, product(module, groups, place->threads), ir_int(module, steps));
    Expr *index = make_strided(module, place->loop, arena_format(module->arena, "%s_index", original.variable->name),
                               sum(module, sum(module, original.first, before), place->thread), original.bound, stride);
    /* The loop seldom runs twice, and unrolling it would take a 64-bit division. */
    place->loop->unroll = 1;
    if (steps == 1)
        add_iteration(module, &place->loop->body, &original, index);
    else
        add_steps(mapper, &place->loop->body, &original, index, place->threads, steps);
}
