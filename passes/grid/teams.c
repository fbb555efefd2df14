/* A group runs several iterations at once, each on a team of its threads, with the teams' size chosen at launch. Where
 * the inner loops walk rows, a team's threads are neighbours. Where they walk columns, the teams are. All teams meet
 * the same barriers, so this is for iterations whose barriers are under no branch or loop. */
#include "passes/grid/group.h"

enum { GUESSED_LENGTH = 256, SHORTEST_COLUMN = 64, ENOUGH_COLUMNS = 131072 };

static bool keeps_teams_in_step(const Group *group, Block block)
{
    EACH (Stmt, stmt, block) {
        const InnerNest *nest = map_get(&group->nest_at, stmt);
        Block alone = ir_block_of(&stmt);
        if (nest) {
            if (nest->is_ordered)
                return false;
        } else if (stmt->kind == STMT_BLOCK) {
            if (!keeps_teams_in_step(group, stmt->body))
                return false;
        } else if (holds_inner_nest(group, stmt) || ir_block_escapes(alone, STMT_CONTINUE) ||
                   (acts_once(group, alone) && (stmt->kind == STMT_DECLARE || !can_leave_to_leader(group, stmt)))) {
            return false;
        }
    }
    return true;
}

bool can_form_teams(const Group *group)
{
    const Grid *grid = group->grid;
    EACH (InnerNest, nest, group->nests)
        if (nest->levels.items[0]->loop->tile.count)
            return false;
    return grid->mapper->options->restructures && can_pool_arrays(group) && !grid->effects.has_assertion &&
           keeps_teams_in_step(group, *group->body);
}

/* ---- Sizes ---- */

static Expr *longest_nest(const Group *group)
{
    Module *module = group->module;
    Expr *longest = NULL;
    EACH (InnerNest, nest, group->nests) {
        Expr *length = is_known_before(group->grid, nest->total) ? nest->total : ir_long(module, GUESSED_LENGTH);
        longest = !longest || ir_equal(longest, length)
                      ? length
                      : ir_builtin(module, BUILTIN_MAX, length->type, EXPRS(module, longest, length));
    }
    return longest;
}

Expr *too_many_for_columns(const Group *group)
{
    Module *module = group->module;
    return ir_binary(module, OP_OR, ir_binary(module, OP_LESS, longest_nest(group), ir_int(module, SHORTEST_COLUMN)),
                     ir_binary(module, OP_GREATER, expected_iterations(group->grid), ir_int(module, ENOUGH_COLUMNS)));
}

/* Large teams keep few rows in flight, so that the cache holds them for a second pass. Without one, small teams have
 * less to combine. They also suit the rows of a sparse matrix, which are mostly short. */
static int64_t iterations_each(const Group *group)
{
    enum { SINGLE_PASS_FACTOR = 4 };
    if (group->held_rows)
        return held_by_each(group->held_rows);
    int64_t steps = param_value(group->module, group->grid->mapper->options, PARAM_TEAM_STEPS);
    return group->nests.count > 1 ? steps : SINGLE_PASS_FACTOR * steps;
}

/* ---- Teams that have no iteration ---- */

static bool is_for_all(const Stmt *stmt)
{
    if (stmt->kind == STMT_BARRIER || stmt->kind == STMT_NOTHING)
        return true;
    if (stmt->kind > STMT_ASSIGN || (stmt->target && !stmt->target->variable))
        return false;
    Expr *value = stmt->value;
    return !value || is_harmless(value) || (value->function && ir_block_has(value->function->body, STMT_BARRIER));
}

static bool waits_for_group(void *state, Stmt *stmt)
{
    const Function *callee = stmt->value ? stmt->value->function : NULL;
    return stmt->kind == STMT_BARRIER || (callee && ir_search_stmts(callee->body, waits_for_group, state));
}

static void guard_block(Module *module, Block *block, Expr *has_work)
{
    Block out = {0};
    Stmt *guard = NULL;
    EACH (Stmt, stmt, *block) {
        if (stmt->kind == STMT_BLOCK && ir_search_stmts(stmt->body, waits_for_group, NULL)) {
            guard_block(module, &stmt->body, has_work);
        } else if (stmt->kind == STMT_DECLARE && !is_for_all(stmt) && type_is_arithmetic(stmt->variable->type) &&
                   !ir_has_effect(stmt->value)) {
            stmt->value =
                ir_coerce(module, ir_select(module, has_work, stmt->value, ir_zero(module, stmt->value->type)),
                          stmt->variable->type);
        } else if (!is_for_all(stmt)) {
            if (stmt->kind == STMT_DECLARE) {
                Expr *value = stmt->value;
                stmt->variable->is_const = false;
                stmt->value = ir_zero(module, stmt->variable->type);
                ir_add(module, &out, stmt);
                stmt = ir_add_assign(module, &(Block){0}, ir_use(module, stmt->variable), value);
            }
            if (!out.count || LAST(out) != guard)
                guard = ir_add_if(module, &out, has_work);
            ir_add(module, &guard->body, stmt);
            continue;
        }
        ir_add(module, &out, stmt);
    }
    *block = out;
}

/* Makes the loop count the bundles of iterations that a group runs at once. */
static void bundle_iterations(Module *module, Stmt *loop, Expr *teams, Expr *number, Expr *bundles)
{
    Variable *counter = loop->variable, *bundle = ir_temporary(module, type_scalar(TYPE_LONG), "bundle");
    Block body = {0};
    Expr *index =
        add_constant(module, &body, arena_format(module->arena, "%s_index", counter->name),
                     sum(module, sum(module, loop->first, product(module, ir_use(module, bundle), teams)), number));
    Expr *has_work = add_constant(module, &body, "has_work", ir_binary(module, OP_LESS, index, loop->bound));
    counter->is_const = true;
    ir_add_declare(module, &body, counter, index);
    guard_block(module, &loop->body, has_work);
    ir_add_all(module, &body, loop->body);
    loop->body = body;
    loop->variable = bundle;
    loop->first = ir_long(module, 0);
    loop->bound = bundles;
}

void run_in_teams(Group *group, bool by_columns, Block *host)
{
    Module *module = group->module;
    Grid *grid = group->grid;
    Team *team = &grid->team;
    Stmt *loop = grid->axes[0].loop;
    settle_range(module, grid->loop, host);
    Expr *threads = add_whole_group_size(grid->mapper, host), *length = longest_nest(group);
    Expr *size = by_columns ? call_prelude(module, "threads_per_column",
                                           EXPRS(module, length, expected_iterations(grid), threads))
                            : call_prelude(module, "threads_per_row",
                                           EXPRS(module, length, expected_count(grid, 0), expected_iterations(grid),
                                                 ir_int(module, iterations_each(group)), threads));
    team->size = add_constant(module, host, "team_size", leave_room_for_arrays(group, size, threads, host));
    Expr *teams = add_constant(module, host, "teams", ir_binary(module, OP_DIVIDE, threads, team->size));
    Expr *count = iteration_count(module, loop);
    Expr *bundles = ir_binary(module, OP_DIVIDE,
                              sum(module, count, ir_binary(module, OP_SUBTRACT, teams, ir_int(module, 1))), teams);
    if (loop == grid->loop || is_known_before(grid, count))
        bundles = add_constant(module, host, "bundles", bundles);

    Expr *thread = add_constant(module, &team->declarations, "thread", along(module, BUILTIN_LOCAL_ID, 0));
    Expr *run = by_columns ? teams : team->size;
    Expr *slow = ir_binary(module, OP_DIVIDE, thread, run), *fast = ir_binary(module, OP_REMAINDER, thread, run);
    team->number = add_constant(module, &team->declarations, "team", by_columns ? fast : slow);
    team->rank = add_constant(module, &team->declarations, "rank", by_columns ? slow : fast);
    team->is_interleaved = by_columns;
    move_declarations(group);
    plan_inner_rounds(group, host);
    run_in_lockstep(group);
    slice_pools(group);
    bundle_iterations(module, loop, teams, team->number, bundles);

    team->rank = thread;
    team->size = threads;
    team->number = NULL;
    team->is_interleaved = false;
    grid->group_size = threads;
    grid->needs_exact_size = true;
    if (group->held_rows)
        note_done(module, grid->loop, "a team keeps a short row in registers, up to %d elements in each thread",
                  held_by_each(group->held_rows));
    else
        note_done(module, grid->loop, "%s shared by a team of threads, whose size is chosen at launch",
                  by_columns ? "neighbouring iterations run side by side, each" : "each iteration is");
}
