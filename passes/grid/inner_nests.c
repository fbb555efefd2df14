/* Finds the parallel loops that a group's threads will share, and judges whether they are worth it. */
#include "passes/grid/group.h"

/* With fewer iterations than these, some of a warp would idle. Arrays that the loops exchange make up for more. */
enum { FEWEST_ITERATIONS = 32, FEWEST_WITH_ARRAYS = 4 };
/* A thread needs several iterations to pay for its part in a collective. */
enum { ITERATIONS_PER_THREAD = 8 };
enum { WARP = 32, LARGEST_CONSTANT_COUNT = 1 << 20 };

static Expr *unwrapped(const Group *group, Expr *expr)
{
    while (expr->kind == EXPR_CONVERT && expr->left->type->kind == TYPE_INT && expr->type->kind == TYPE_LONG)
        expr = expr->left;
    Expr *definition = expr->variable ? map_get(&group->definitions, expr->variable) : NULL;
    return definition ? unwrapped(group, definition) : expr;
}

static bool is_lesser_of_two(const Expr *expr)
{
    const Expr *test = expr->condition;
    if (expr->kind != EXPR_SELECT || test->kind != EXPR_BINARY)
        return false;
    bool is_less = test->op == OP_LESS || test->op == OP_LESS_EQUAL;
    return (is_less || test->op == OP_GREATER || test->op == OP_GREATER_EQUAL) &&
           ir_equal(expr->left, is_less ? test->left : test->right) &&
           ir_equal(expr->right, is_less ? test->right : test->left);
}

/* The most that `bound - first` can be, or 0 if that is not plain to see. */
static int64_t most_iterations(const Group *group, Expr *first, Expr *bound, bool *is_capped)
{
    Expr *from = unwrapped(group, first), *to = unwrapped(group, bound);
    int64_t count = 0;
    if (from->kind == EXPR_INTEGER && to->kind == EXPR_INTEGER && to->integer > from->integer)
        count = (int64_t)((uint64_t)to->integer - (uint64_t)from->integer);
    else if (to->kind == EXPR_BINARY && to->op == OP_ADD && to->right->kind == EXPR_INTEGER && first->variable &&
             to->left->variable == first->variable && !set_has(&group->grid->effects.written, first->variable))
        count = to->right->integer;
    else if (ir_is_builtin(to, BUILTIN_MIN) || is_lesser_of_two(to))
        for (size_t side = 0; side < 2 && !count; side++) {
            Expr *operand = to->builtin ? to->arguments.items[side] : side ? to->right : to->left;
            count = most_iterations(group, first, operand, is_capped);
            count = count > LARGEST_GROUP ? 0 : count;
            *is_capped = count > 0;
        }
    return count > 0 && count <= LARGEST_CONSTANT_COUNT ? count : 0;
}

static Level *level_of(const Group *group, Stmt *loop)
{
    Level *level = NEW(group->module->arena, Level);
    int64_t most = most_iterations(group, loop->first, loop->bound, &level->is_capped);
    level->loop = loop;
    level->count = most ? ir_int(group->module, most) : iteration_count(group->module, loop);
    return level;
}

static bool is_long_constant(const Expr *total)
{
    return ir_is_constant(total) && total->integer > LARGEST_CONSTANT_COUNT;
}

static bool needs_stretches(const Group *group, const Stmt *loop)
{
    EACH (Reduction, reduction, loop->reductions)
        EACH (Variable, companion, reduction->companions)
            if (!type_is_arithmetic(companion->type))
                return true;
    return has_scan(loop) || (!has_only_plain_reductions(loop) && !group->grid->mapper->options->restructures);
}

static void add_nest(Group *group, Stmt *loop)
{
    Module *module = group->module;
    InnerNest *nest = NEW(module->arena, InnerNest);
    Effects effects = effects_of(group->points_to, ir_block_of(&loop));
    nest->is_ordered = needs_stretches(group, loop);
    PUSH(module->arena, nest->levels, level_of(group, loop));
    nest->total = ir_convert(module, LAST(nest->levels)->count, type_scalar(TYPE_LONG));
    for (Stmt *inner = loop; has_only_plain_reductions(loop) && (inner = nested_loop(group->points_to, inner));) {
        Level *level = level_of(group, inner);
        if (!is_harmless(level->count) || !is_invariant(&effects, level->count) || is_long_constant(nest->total))
            break;
        PUSH(module->arena, nest->levels, level);
        nest->total = product(module, nest->total, level->count);
    }
    make_serial(LAST(nest->levels)->loop->body);
    PUSH(module->arena, group->nests, nest);
    map_put(module->arena, &group->nest_at, loop, nest);
}

static bool can_spread(const Group *group, Stmt *loop)
{
    EACH (Reduction, reduction, loop->reductions) {
        if (!type_is_arithmetic(reduction->variable->type) ||
            (!is_plain_reduction(reduction) && !set_has(&group->own, reduction->variable)))
            return false;
        EACH (Variable, companion, reduction->companions)
            if (companion->type->element || !set_has(&group->own, companion))
                return false;
    }
    Block slice;
    return !effects_of(group->points_to, loop->body).has_heap_array &&
           (!has_scan(loop) || slice_scan(group->points_to, loop, &slice));
}

static bool reads_written(void *written, Expr *expr)
{
    return expr->kind == EXPR_INDEX || expr->function || (expr->variable && set_has(written, expr->variable));
}

static void find_in(Group *group, Block block)
{
    VariableSet *written = &group->grid->effects.written;
    EACH (Stmt, stmt, block) {
        if (ir_is_parallel(stmt) && can_spread(group, stmt)) {
            add_nest(group, stmt);
            continue;
        }
        if (ir_is_parallel(stmt))
            make_serial(ir_block_of(&stmt));
        if (stmt->variable)
            set_add(group->module, &group->own, stmt->variable);
        if (stmt->variable && stmt->value && type_is_integer(stmt->variable->type) && !ir_has_effect(stmt->value) &&
            !set_has(written, stmt->variable) && !ir_search_expr(stmt->value, reads_written, written))
            map_put(group->module->arena, &group->definitions, stmt->variable, stmt->value);
        for (size_t i = 0; i < COUNT_OF(stmt->blocks); i++)
            find_in(group, stmt->blocks[i]);
    }
}

void find_inner_nests(Group *group)
{
    find_in(group, *group->body);
}

static bool is_inner_nest(void *group, Stmt *stmt)
{
    return map_get(&((const Group *)group)->nest_at, stmt) != NULL;
}

bool holds_inner_nest(const Group *group, Stmt *stmt)
{
    return ir_search_stmts(ir_block_of(&stmt), is_inner_nest, (void *)group);
}

/* ---- Judging ---- */

typedef struct {
    const Variable *counter;
    int count;
} Strides;

static bool is_scaled(void *counter, Expr *expr)
{
    return expr->kind == EXPR_BINARY && expr->op == OP_MULTIPLY && ir_expr_uses(expr, counter);
}

static bool count_stride(void *state, Expr *expr)
{
    Strides *strides = state;
    if (expr->kind == EXPR_INDEX)
        strides->count += expr->type->kind == TYPE_ARRAY
                              ? ir_expr_uses(expr->right, strides->counter)
                              : ir_search_expr(expr->right, is_scaled, (void *)strides->counter);
    return false;
}

/* The accesses that would not coalesce, if neighbouring threads had neighbouring values of the counter. */
static int strided_accesses(Block block, const Variable *counter)
{
    Strides strides = {counter, 0};
    ir_search_exprs(block, count_stride, &strides);
    return strides.count;
}

static bool exchanges_arrays(const Group *group)
{
    EACH (Variable, variable, group->own.list)
        if (variable->type->kind == TYPE_ARRAY &&
            (set_has(&group->shared, variable) || map_get(&group->registers, variable)))
            return true;
    return false;
}

static bool coalesces_better_outside(const Group *group)
{
    int inner_strides = 0, outer_strides = 0;
    EACH (InnerNest, nest, group->nests) {
        const Stmt *innermost = LAST(nest->levels)->loop;
        inner_strides += strided_accesses(innermost->body, innermost->variable);
        outer_strides += strided_accesses(innermost->body, group->grid->axes[0].loop->variable);
    }
    return inner_strides > outer_strides;
}

static bool has_long_nest(const Group *group, int fewest)
{
    EACH (InnerNest, nest, group->nests)
        if (!ir_is_constant(nest->total) || nest->total->integer >= fewest)
            return true;
    return false;
}

bool is_worth_groups(const Group *group)
{
    return exchanges_arrays(group) ? has_long_nest(group, FEWEST_WITH_ARRAYS)
                                   : has_long_nest(group, FEWEST_ITERATIONS) && !coalesces_better_outside(group);
}

bool walks_columns(const Group *group)
{
    return has_long_nest(group, 2 * FEWEST_ITERATIONS) && coalesces_better_outside(group);
}

static Expr *wanted_threads(const Group *group, const InnerNest *nest)
{
    const Stmt *loop = nest->levels.items[0]->loop;
    int64_t advised = 1;
    for (size_t i = 0; i < loop->tile.count && advised < LARGEST_GROUP; i++)
        advised *= loop->tile.items[i] < LARGEST_GROUP ? loop->tile.items[i] : LARGEST_GROUP;
    if (loop->tile.count)
        return ir_long(group->module, advised);
    return is_known_before(group->grid, nest->total) ? nest->total : ir_long(group->module, WARP);
}

/* The most iterations of the nests whose sizes only the host can tell, or null. */
static Expr *longest_at_run_time(const Group *group)
{
    Module *module = group->module;
    Exprs seen = {0};
    Expr *longest = NULL;
    EACH (InnerNest, nest, group->nests) {
        Expr *wanted = wanted_threads(group, nest);
        bool is_new = !ir_is_constant(wanted);
        EACH (Expr, earlier, seen)
            is_new &= !ir_equal(earlier, wanted);
        if (!is_new)
            continue;
        PUSH(module->arena, seen, wanted);
        longest = longest ? ir_builtin(module, BUILTIN_MAX, wanted->type, EXPRS(module, longest, wanted)) : wanted;
    }
    return longest;
}

Expr *too_short_for_groups(const Group *group)
{
    EACH (InnerNest, nest, group->nests)
        if (ir_is_constant(nest->total) ? nest->total->integer >= FEWEST_ITERATIONS
                                        : !is_known_before(group->grid, nest->total))
            return NULL;
    Expr *longest = longest_at_run_time(group);
    if (!longest || exchanges_arrays(group))
        return NULL;
    return ir_binary(group->module, OP_LESS, longest, ir_int(group->module, FEWEST_ITERATIONS));
}

void choose_group_size(Group *group)
{
    Module *module = group->module;
    Expr *longest = longest_at_run_time(group);
    int size = longest && group->registers.count ? LARGEST_GROUP : WARP;
    EACH (InnerNest, nest, group->nests) {
        Expr *wanted = wanted_threads(group, nest);
        while (size < LARGEST_GROUP && ir_is_constant(wanted) && size < wanted->integer)
            size *= 2;
    }
    Expr *threads = ir_int(module, size);
    if (longest && size < LARGEST_GROUP) {
        Expr *busy = ir_binary(module, OP_DIVIDE, longest, ir_int(module, ITERATIONS_PER_THREAD));
        threads = ir_builtin(module, BUILTIN_MAX, busy->type, EXPRS(module, threads, busy));
    }
    group->exact_size = group->registers.count ? size : 0;
    group->grid->group_size = threads;
    group->grid->needs_exact_size = group->exact_size > 0;
}

void plan_inner_rounds(Group *group, Block *host)
{
    const Grid *grid = group->grid;
    const Region *launched = NULL;
    if (group->held_rows)
        return;
    EACH (InnerNest, nest, group->nests) {
        Stmt *loop = nest->levels.items[0]->loop;
        bool is_short = ir_is_constant(nest->total) && nest->total->integer <= LARGEST_GROUP && !grid->team.number;
        if (!grid->mapper->options->restructures || nest->is_ordered || nest->uses_registers ||
            nest->levels.count > 1 || is_short || loop->unroll)
            continue;
        if (!launched)
            launched = analyze_launched(grid);
        Rounds *rounds = plan_sweep(grid->mapper, launched, grid->loop, loop);
        if (!rounds->streams.count)
            continue;
        rounds->loads_ahead = grid->team.is_interleaved;
        settle_rounds(rounds, host);
        nest->rounds = rounds;
    }
}
