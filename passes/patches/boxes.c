/* Finds the nests that can run in patches or tiles, and covers them with a grid. */
#include "passes/patches/patches.h"

#include <string.h>

/* Each store is compared with every access. */
enum { MOST_ACCESSES = 256 };
/* As is_far_from_limits in the prelude leaves. */
enum { ROOM = 1 << 19 };

static bool only_computes(const Effects *effects)
{
    return !effects->has_parallel_loop && !effects->has_heap_array && !effects->has_assertion && !effects->has_atomic &&
           !effects->has_output && !effects->has_fence;
}

static bool has_effect(void *state, Expr *expr)
{
    (void)state;
    return ir_has_effect(expr);
}

static void keep_if_it_moves_most(const Box *box, const Access *access, const Access **best, size_t *most)
{
    size_t moves = 0;
    for (size_t axis = 0; axis < box->loops.count; axis++)
        moves += stride_on(box, access, axis) != STRIDE_NONE;
    if (moves > *most) {
        *best = access;
        *most = moves;
    }
}

static const Access *main_access_of(const Box *box)
{
    const Access *best = NULL;
    size_t most = 0;
    EACH (DeferredStore, store, box->stores)
        keep_if_it_moves_most(box, store->access, &best, &most);
    EACH (Access, load, box->loads)
        if (!box->stores.count && box->outermost->reductions.count)
            keep_if_it_moves_most(box, load, &best, &most);
    return best;
}

/* Whether a copy in each thread will do for the loop's clauses. */
static bool reduces_for_nest(const Box *box, const Stmt *loop)
{
    EACH (Reduction, reduction, loop->reductions)
        if (!is_plain_reduction(reduction) || !ir_loop_reduces(box->outermost, reduction->variable) ||
            is_addressed(box->mapper->points_to, reduction->variable))
            return false;
    return true;
}

bool find_box(Mapper *mapper, Stmt *loop, Box *box)
{
    Module *module = mapper->module;
    if (loop->is_arranged)
        return false;
    Nest nest = nest_of(mapper->points_to, loop);
    *box = (Box){.mapper = mapper, .module = module, .region = nest.region, .outermost = loop};
    for (size_t i = nest.loops.count; i-- > 0;) {
        Stmt *header = ir_add(module, &box->loops, arena_copy(module->arena, nest.loops.items[i], sizeof(Stmt)));
        header->first = resolved(nest.region, header->first);
        header->bound = resolved(nest.region, header->bound);
        if (!reduces_for_nest(box, header) || header->unroll == 1 || !is_harmless(header->first) ||
            !is_harmless(header->bound) || !is_invariant(&nest.region->effects, header->bound))
            return false;
    }
    ir_add_all(module, &box->body, nest.temporaries);
    ir_add_all(module, &box->body, nest.body);
    Effects effects = effects_of(mapper->points_to, box->body);
    if (only_computes(&effects) && nest.accesses.count <= MOST_ACCESSES &&
        !ir_search_exprs(box->body, has_effect, NULL) && defer_stores(box))
        box->main_access = main_access_of(box);
    return box->main_access != NULL;
}

const char *name_on(const Box *box, size_t axis)
{
    /* A loop that counts its steps is named after the user's counter, whose declaration may have moved. */
    const Variable *counter = box->loops.items[axis]->variable;
    bool counts_steps = counter->is_generated && ends_with(counter->name, "_step");
    return arena_string(box->module->arena, counter->name,
                        strlen(counter->name) - (counts_steps ? strlen("_step") : 0));
}

StrideKind stride_on(const Box *box, const Access *access, size_t axis)
{
    return stride_along(box->region, access, box->loops.items[axis]->variable).kind;
}

/* A group that takes a tile does more than one of patches, and stands in for a slower plain mapping. */
static int64_t fewest_groups(const Box *box)
{
    int64_t fewest = param_value(box->module, box->mapper->options, PARAM_FEWEST_GROUPS);
    return box->is_tiled ? (fewest + 3) / 4 : fewest;
}

bool is_too_small(const Box *box, int group_iterations)
{
    double iterations = 1;
    EACH (Stmt, loop, box->loops) {
        if (!ir_is_constant(loop->first) || !ir_is_constant(loop->bound))
            return false;
        iterations *= (double)loop->bound->integer - (double)loop->first->integer;
    }
    return iterations / group_iterations < (double)fewest_groups(box);
}

/* ---- Results that are thrown away ---- */

static bool is_more_than_arithmetic(void *state, Stmt *stmt)
{
    (void)state;
    return (stmt->kind > STMT_IF && stmt->kind != STMT_RETURN) || stmt->kind == STMT_EVALUATE ||
           (stmt->target && !stmt->target->variable);
}

static bool has_hazard(void *is_in_helper, Expr *expr)
{
    if (expr->function)
        return ir_search_stmts(expr->function->body, is_more_than_arithmetic, NULL) ||
               ir_search_exprs(expr->function->body, has_hazard, &(bool){true});
    return expr->kind == EXPR_INDEX ? *(bool *)is_in_helper : expr->kind == EXPR_ADDRESS || may_trap(NULL, expr);
}

bool tolerates_any_values(const Box *box)
{
    return !box->outermost->reductions.count && !ir_search_stmts(box->computation, is_more_than_arithmetic, NULL) &&
           !ir_search_exprs(box->computation, has_hazard, &(bool){false});
}

/* ---- Covering ---- */

/* The loops from here outward share one axis of the grid. Only x has room for any number of tiles, and a tile's work
 * hides the divisions. */
static size_t last_axis(const Box *box)
{
    return box->is_tiled ? 0 : AXES - 1;
}

static int size_on(size_t axis, const int sizes[AXES])
{
    return axis < AXES ? sizes[axis] : 1;
}

static Expr *pieces_of_loop(const Box *box, size_t axis, Expr *first, int size)
{
    Module *module = box->module;
    Expr *distance = iteration_count(module, &(Stmt){.first = first, .bound = box->loops.items[axis]->bound});
    return call_prelude(module, "trip_count", EXPRS(module, distance, ir_int(module, size)));
}

Exprs piece_counts(const Box *box, Expr *origin, const int sizes[AXES])
{
    Module *module = box->module;
    Exprs counts = EXPRS(module, ir_long(module, 1), ir_long(module, 1), ir_long(module, 1));
    for (size_t i = 0; i < box->loops.count; i++) {
        Expr **count = &counts.items[i < last_axis(box) ? i : last_axis(box)];
        *count =
            product(module, *count, pieces_of_loop(box, i, i ? box->loops.items[i]->first : origin, size_on(i, sizes)));
    }
    return counts;
}

Exprs add_starts(const Box *box, Block *block, Expr *origin, Expr *const numbers[AXES], const int sizes[AXES])
{
    Module *module = box->module;
    const Type *narrow = type_scalar(TYPE_UINT);
    Exprs starts = {0};
    Expr *rest = numbers[last_axis(box)];
    for (size_t axis = 0; axis < box->loops.count; axis++) {
        const Stmt *loop = box->loops.items[axis];
        Expr *number = axis < last_axis(box) ? numbers[axis] : rest, *size = ir_int(module, size_on(axis, sizes));
        if (axis >= last_axis(box) && axis + 1 < box->loops.count) {
            const char *name = arena_format(module->arena, "%s_pieces", loop->variable->name);
            Expr *last = ir_binary(module, OP_SUBTRACT, iteration_count(module, loop), ir_int(module, 1));
            Expr *count = sum(module, ir_binary(module, OP_DIVIDE, last, size), ir_int(module, 1));
            count = add_constant(module, block, name, ir_convert(module, count, narrow));
            number = ir_binary(module, OP_REMAINDER, rest, count);
            rest = ir_binary(module, OP_DIVIDE, rest, count);
        }
        number = ir_convert(module, number, loop->variable->type);
        const char *name = arena_format(module->arena, size->integer > 1 ? "%s_start" : "%s", loop->variable->name);
        Expr *start =
            add_constant(module, block, name, sum(module, axis ? loop->first : origin, product(module, number, size)));
        start->variable->is_generated = size->integer > 1 || loop->variable->is_generated;
        PUSH(module->arena, starts, start);
    }
    return starts;
}

/* ---- Launching ---- */

static bool is_small(const Expr *end)
{
    return end->kind == EXPR_INTEGER && end->integer > -ROOM && end->integer < ROOM;
}

/* Threads count in the loops' own types, and a little past both ends. */
static void add_range_tests(const Box *box, Exprs *tests)
{
    Module *module = box->module;
    EACH (Stmt, loop, box->loops)
        if (loop->variable->type->kind == TYPE_INT && !(is_small(loop->first) && is_small(loop->bound)))
            add_test(module, tests,
                     call_prelude(module, "is_far_from_limits", EXPRS(module, loop->first, loop->bound)));
}

/* There are too many groups for one to combine their results, so that is left as a parallel loop. */
static void add_reducing_launch(const Box *box, Launch launch, Expr *groups, Block *out)
{
    Module *module = box->module;
    Team team = team_for(box->mapper);
    Block starts = {0};
    Map copies = {0};
    rank_whole_group(&team, AXES);
    groups = add_constant(module, out, "groups", groups);
    Partials totals = begin_totals(module, box->outermost, groups, "patches", out, &starts, &copies);
    ir_substitute_block(module, launch.work, &copies);
    add_group_totals(&totals, &team, group_rank_among(module, AXES), &launch.epilogue);
    launch.prologue = team.declarations;
    ir_add_all(module, &launch.prologue, starts);
    add_launch(box->mapper, launch, out);
    ir_add(module, out, loop_over_totals(&totals))->schedule = SCHEDULE_PARALLEL;
}

Block *add_launch_if(const Box *box, Block *out, const char *suffix, Expr *grid, Exprs tests, Block work)
{
    Module *module = box->module;
    grid = add_constant(module, out, arena_format(module->arena, "%s_grid", suffix), grid);
    Expr *groups = ir_call(module, ir_support(module, "krt_grid_groups", type_scalar(TYPE_LONG)), EXPRS(module, grid));
    Exprs all = EXPRS(module, ir_binary(module, OP_GREATER_EQUAL, groups, ir_int(module, fewest_groups(box))));
    add_range_tests(box, &all);
    EACH (Expr, test, tests)
        add_test(module, &all, test);
    Stmt *choice = ir_add_if(module, out, all_of(module, all));
    Launch launch = {.suffix = suffix, .grid = grid, .work = work, .effects = &box->region->effects};
    if (box->outermost->reductions.count)
        add_reducing_launch(box, launch, groups, &choice->body);
    else
        add_launch(box->mapper, launch, &choice->body);
    return &choice->otherwise;
}
