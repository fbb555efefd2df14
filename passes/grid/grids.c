/* Maps a nest of parallel loops onto a grid of threads: the innermost along x, where neighbours' accesses coalesce.
 * The threads stride, so the host only chooses how large a grid is worth launching. */
#include "passes/grid/rounds.h"
#include "passes/locality/locality.h"

/* One load in flight for each thread does not fill the memory bus. A reduction has no stores, and so needs more. */
enum { LONGEST_STREAMED_BODY = 64 };
/* Enough groups to fill a device, where each needs memory of its own. */
enum { MOST_SCRATCH_GROUPS = 2048 };
/* To start a group takes as long as a short iteration does, so beyond this many each takes several. */
enum { MOST_ITERATION_GROUPS = 32768 };
enum { GUESSED_COUNT = 32 };

bool is_too_long(void *budget, Expr *expr)
{
    if (expr->function && ir_search_exprs(expr->function->body, is_too_long, budget))
        return true;
    return expr->kind >= EXPR_INDEX && --*(int *)budget < 0;
}

static int steps_per_thread(const Grid *grid)
{
    Block body = grid->axes[0].loop->body;
    Effects effects = effects_of(grid->mapper->points_to, body);
    int budget = LONGEST_STREAMED_BODY;
    if (!grid->mapper->options->optimize || grid->group_size || grid->rounds || grid->axes[0].loop->unroll == 1 ||
        grid->loop->is_leftover || effects.has_loop || effects.has_atomic ||
        ir_search_exprs(body, is_too_long, &budget))
        return 1;
    /* Steps would leave a short row too few threads to coalesce. */
    if (grid->axis_count > 1 && !grid->loop->reductions.count &&
        has_constant_count(grid->axes[0].loop, 2L * WARP_WIDTH))
        return 1;
    return (int)param_value(grid->mapper->module, grid->mapper->options,
                            grid->loop->reductions.count ? PARAM_REDUCTION_STEPS : PARAM_STREAM_STEPS);
}

Expr *expected_count(const Grid *grid, int axis)
{
    Module *module = grid->module;
    if (axis >= grid->axis_count)
        return ir_int(module, 1);
    Expr *count = iteration_count(module, grid->axes[axis].loop);
    bool is_known = grid->axes[axis].loop == grid->loop || is_known_before(grid, count);
    return is_known ? count : ir_int(module, GUESSED_COUNT);
}

Expr *expected_iterations(const Grid *grid)
{
    Expr *total = ir_convert(grid->module, expected_count(grid, 0), type_scalar(TYPE_DOUBLE));
    for (int axis = 1; axis < grid->axis_count; axis++)
        total = product(grid->module, total, expected_count(grid, axis));
    return total;
}

/* ---- Inside a launch ---- */

Expr *group_rank(const Grid *grid)
{
    return group_rank_among(grid->module, grid->axis_count);
}

Expr *group_rank_among(Module *module, int axes)
{
    Expr *rank = ir_int(module, 0);
    for (int axis = axes; axis-- > 0;)
        rank = sum(module, product(module, rank, along(module, BUILTIN_GROUP_COUNT, axis)),
                   along(module, BUILTIN_GROUP_ID, axis));
    return rank;
}

static void place_threads(Grid *grid, Block *prologue)
{
    Module *module = grid->module;
    for (int axis = 0; axis < grid->axis_count; axis++) {
        Axis *place = &grid->axes[axis];
        if (grid->group_size) {
            place->thread = ir_int(module, 0);
            place->threads = ir_int(module, 1);
            continue;
        }
        place->thread = add_constant(module, prologue, arena_format(module->arena, "thread_%c", 'x' + axis),
                                     along(module, BUILTIN_LOCAL_ID, axis));
        place->threads = add_constant(module, prologue, arena_format(module->arena, "threads_%c", 'x' + axis),
                                      along(module, BUILTIN_LOCAL_SIZE, axis));
    }
}

static void rank_threads(Grid *grid, Block *block)
{
    Module *module = grid->module;
    Expr *rank = ir_int(module, 0), *size = ir_int(module, 1);
    for (int axis = grid->axis_count; axis-- > 0;) {
        rank = sum(module, product(module, rank, grid->axes[axis].threads), grid->axes[axis].thread);
        size = product(module, size, grid->axes[axis].threads);
    }
    grid->team.rank = rank->variable ? rank : add_constant(module, block, "rank", rank);
    grid->team.size = size;
}

/* ---- Launching ---- */

/* Then a few thousand iterations are worth spreading over all the device's units, in smaller groups. */
static bool has_long_threads(const Grid *grid)
{
    return grid->mapper->options->restructures && !grid->group_size && grid->axis_count == 1 &&
           effects_of(grid->mapper->points_to, grid->loop->body).has_loop;
}

static Expr *choose_grid(const Grid *grid, int per_thread, int group_limit)
{
    Module *module = grid->module;
    Expr *counts[AXES] = {expected_count(grid, 0), expected_count(grid, 1), expected_count(grid, 2)};
    int64_t shape[AXES];
    if (!grid->group_size && grid->mapper->options->optimize &&
        advised_shape(grid->mapper->points_to, grid->loop, shape))
        return grid_from(module, "kcc_grid_in_shape",
                         EXPRS(module,
                               call_prelude(module, "trip_count", EXPRS(module, counts[0], ir_int(module, per_thread))),
                               counts[1], counts[2], ir_int(module, shape[0]), ir_int(module, shape[1]),
                               ir_int(module, shape[2]), ir_int(module, group_limit)));
    if (has_long_threads(grid) && group_limit != 1) {
        Expr *units = ir_int(module, param_value(module, grid->mapper->options, PARAM_DEVICE_UNITS));
        Expr *threads = call_prelude(module, "threads_for_all_units", EXPRS(module, counts[0], units));
        return grid_from(
            module, "kcc_grid_in_shape",
            EXPRS(module, counts[0], counts[1], counts[2], threads, counts[1], counts[2], ir_int(module, group_limit)));
    }
    if (!grid->group_size)
        return cover_with_grid(module, counts, per_thread, group_limit);
    Expr *bytes = NULL,
         *limit = ir_int(module, group_limit || grid->axes[0].is_covered ? group_limit : MOST_ITERATION_GROUPS);
    EACH (Variable, array, grid->scratch)
        bytes = add_bytes(module, bytes, array->type);
    if (bytes)
        limit = call_prelude(module, "device_part_count", EXPRS(module, ir_int(module, MOST_SCRATCH_GROUPS), bytes));
    return grid_from(module, "krt_grid_of_groups",
                     EXPRS(module, counts[0], counts[1], counts[2], grid->group_size,
                           ir_integer(module, type_scalar(TYPE_BOOL), grid->needs_exact_size), limit));
}

Expr *groups_in(Module *module, Expr *shape)
{
    return ir_call(module, ir_support(module, "krt_grid_groups", type_scalar(TYPE_LONG)), EXPRS(module, shape));
}

static Partials launch_grid(Grid *grid, bool is_last_stage, Block *out)
{
    Module *module = grid->module;
    Stmt *loop = grid->loop;
    int per_thread = is_last_stage ? 1 : steps_per_thread(grid);
    int group_limit = is_last_stage ? 1 : loop->reductions.count ? MOST_REDUCING_GROUPS : 0;
    Launch launch = {.suffix = is_last_stage      ? "total"
                               : grid->suffix     ? grid->suffix
                               : grid->group_size ? "groups"
                                                  : "kernel",
                     .effects = &grid->effects};
    launch.grid = grid->shape ? grid->shape
                              : add_constant(module, out, is_last_stage ? "one_group" : "grid",
                                             choose_grid(grid, per_thread, group_limit));
    Expr *groups = ir_int(module, 1);
    if (group_limit > 1 || grid->scratch.count)
        groups = add_constant(module, out, "groups", groups_in(module, launch.grid));

    Block starts = {0};
    place_threads(grid, &starts);
    Map substitution = {0};
    EACH (Variable, own, grid->scratch) {
        Variable *all = add_device_array(module, out, own->type, groups, own->name);
        LAST(*out)->location = all->location = loop->location;
        map_put(module->arena, &substitution, own, ir_index(module, ir_use(module, all), group_rank(grid)));
    }
    Partials totals =
        begin_totals(module, loop, groups, is_last_stage ? "total" : "groups", out, &starts, &substitution);
    if (loop->reductions.count) {
        if (!grid->group_size)
            rank_threads(grid, &launch.epilogue);
        add_group_totals(&totals, &grid->team, group_rank(grid), &launch.epilogue);
    }
    ir_add_all(module, &launch.epilogue, grid->ends);
    launch.prologue = grid->team.declarations;
    ir_add_all(module, &launch.prologue, starts);

    Stmt nest = *loop;
    for (int axis = 0; axis < grid->axis_count; axis++) {
        grid->axes[axis].loop->mapping =
            arena_format(module->arena, "%s along %c", grid->group_size ? "groups" : "threads", 'x' + axis);
        if (axis == 0 && grid->rounds)
            sweep(grid->rounds,
                  (Sweepers){grid->axes[0].thread, grid->axes[0].threads, along(module, BUILTIN_GROUP_ID, 0),
                             along(module, BUILTIN_GROUP_COUNT, 0)},
                  grid->axes[0].loop);
        else
            spread_over_axis(grid->mapper, &grid->axes[axis], axis, axis == 0 ? per_thread : 1);
    }
    loop->remarks = (Remarks){.trailing = nest.remarks.trailing};
    launch.work = ir_clone_block(module, ir_block_of(&loop), &substitution);
    make_serial(launch.work);
    *loop = nest;
    add_launch(grid->mapper, launch, out);
    return totals;
}

/* The second stage of a reduction is the same reduction, over the groups of the first. */
void launch_nest(Grid *grid, Block *out)
{
    Module *module = grid->module;
    Stmt *loop = grid->loop;
    Block block = {0};
    settle_range(module, loop, &block);
    Partials totals = launch_grid(grid, false, &block);
    if (totals.arrays.count) {
        Grid one_group = find_grid(grid->mapper, loop_over_totals(&totals));
        totals = launch_grid(&one_group, true, &block);
        combine_totals(&totals, ir_int(module, 0), &block);
    }
    replace_stmt(module, loop, block, out);
}

static void map_loop(Mapper *mapper, Stmt *loop, Block *out)
{
    Grid grid = find_grid(mapper, loop);
    launch_nest(&grid, out);
}

/* A grid has no order and no memory for each thread. A loop that needs either runs as parts, which need neither. */
static void split_if_needed(Mapper *mapper, Stmt *loop, Block *out)
{
    Module *module = mapper->module;
    Expr *bytes = part_bytes(module, loop);
    if (!bytes && has_only_plain_reductions(loop)) {
        ir_add(module, out, loop);
        return;
    }
    Block block = {0};
    settle_range(module, loop, &block);
    Exprs arguments = EXPRS(module, iteration_count(module, loop), bytes ? bytes : ir_int(module, 0));
    run_in_parts(mapper, loop, call_prelude(module, "device_part_count", arguments), &block);
    replace_stmt(module, loop, block, out);
}

void map_to_grids(Module *module, const PassOptions *options)
{
    EACH (Function, function, module->functions)
        if (function->on_device)
            make_serial(function->body);
    map_outermost_loops(module, options, split_if_needed);

    map_outermost_loops(module, options, map_loop);
}
