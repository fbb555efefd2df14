/* Chooses the patches of a stencil or a stream, and launches them. */
#include "passes/patches/patches.h"

/* The most that a patch may have. A stream of more than HEAVY operations, as with a division, waits for them as well
 * as for memory. */
enum { MOST_OPERATIONS = 1024, MOST_STENCIL_OPERATIONS = 4096, HEAVY = 12 };
/* A warp's access is best when it fills whole lines. */
enum { DEVICE_LINE = 128, WORD = 4, FEWEST_ROWS = 4 };

typedef struct {
    Box *box;
    int64_t operations; /* of an iteration */
    bool is_stencil, reuses_planes;
} Planner;

static int64_t param(const Box *box, ParamId id)
{
    return param_value(box->module, box->mapper->options, id);
}

static bool stores_in_order(const Box *box)
{
    EACH (DeferredStore, store, box->stores)
        if (stride_on(box, store->access, 0) > STRIDE_SHORT)
            return false;
    return true;
}

typedef struct {
    int64_t smallest, largest;
} Sizes;

/* Of the elements that are next to each other along x; zeros if none are. */
static Sizes element_sizes(const Box *box)
{
    Sizes sizes = {0};
    for (size_t i = 0; i < box->loads.count + box->stores.count; i++) {
        const Access *access =
            i < box->loads.count ? box->loads.items[i] : box->stores.items[i - box->loads.count]->access;
        int64_t size = (int64_t)type_size(access->place->type);
        if (stride_on(box, access, 0) != STRIDE_UNIT)
            continue;
        sizes.smallest = sizes.smallest && sizes.smallest < size ? sizes.smallest : size;
        sizes.largest = sizes.largest > size ? sizes.largest : size;
    }
    return sizes;
}

/* Whether neighbours along the axis share some of their loads, but not all. Without a centre, only the next but one
 * does. */
static bool reuses_along(const Box *box, size_t axis)
{
    int one[AXES] = {1, 1, 1}, three[AXES] = {1, 1, 1};
    three[axis] = 3;
    return axis < box->loops.count && words_loaded(box, three) < 3 * words_loaded(box, one) &&
           words_loaded(box, three) > words_loaded(box, one);
}

/* A stencil's patch is larger than a stream's, since its loads need not all be held at once. */
static bool fits(const Planner *planner, const int sizes[AXES])
{
    const Box *box = planner->box;
    int64_t points = (int64_t)sizes[0] * sizes[1] * sizes[2], most = param(box, PARAM_PATCH_WORDS), stored = 0;
    EACH (DeferredStore, store, box->stores)
        stored += points * (int64_t)type_size(store->value->type) / WORD;
    return points * planner->operations <= (planner->is_stencil ? MOST_STENCIL_OPERATIONS : MOST_OPERATIONS) &&
           stored <= most && words_loaded(box, sizes) <= (planner->is_stencil ? param(box, PARAM_STENCIL_WORDS) : most);
}

static void halve(int sizes[AXES])
{
    sizes[sizes[2] > sizes[1] ? 2 : sizes[1] > 1 ? 1 : 0] /= 2;
}

/* A smaller patch leaves room for more threads, which is better once the caches can serve what it loads again. */
static bool would_half_do(const Planner *planner, const int sizes[AXES])
{
    const Box *box = planner->box;
    int half[AXES] = {sizes[0], sizes[1], sizes[2]};
    halve(half);
    int64_t rows = (int64_t)half[1] * half[2];
    int64_t loads = param(box, planner->reuses_planes ? PARAM_DEEP_STENCIL_LOADS : PARAM_STENCIL_LOADS);
    return planner->is_stencil && sizes[0] > 1 && rows >= FEWEST_ROWS &&
           words_loaded(box, half) <= loads * half[0] * rows * words_streamed(box);
}

/* False if only one iteration is left. */
static bool choose_sizes(const Planner *planner, int lanes, int sizes[AXES])
{
    const Box *box = planner->box;
    sizes[0] = lanes;
    sizes[1] = sizes[2] = 1;
    if (planner->reuses_planes)
        sizes[1] = sizes[2] = (int)param(box, PARAM_PATCH_SIDE);
    else if (box->loops.count > 1)
        sizes[1] = (int)param(box, PARAM_PATCH_ROWS);
    while (sizes[0] * sizes[1] * sizes[2] > 1 && (!fits(planner, sizes) || would_half_do(planner, sizes)))
        halve(sizes);
    /* More packs spread the cost of starting a thread, and of its constants. */
    if (box->loops.count == 1 && sizes[0] == lanes && lanes * WORD <= WIDEST_DEVICE_ACCESS &&
        planner->operations >= MUCH_ARITHMETIC)
        sizes[1] = (int)param(box, PARAM_HEAVY_PACKS);
    return lanes > 1 ? sizes[0] > 1 : sizes[1] * sizes[2] > 1;
}

/* ---- Launching ---- */

/* Threads are numbered from the start of a line, not from the loop's first value, so that their stores stay aligned. */
static Expr *origin_of(const Box *box, int lanes)
{
    Module *module = box->module;
    const Access *store = box->main_access;
    Expr *first = box->loops.items[0]->first;
    int grain = lanes > 1 ? lanes * DEVICE_LINE / WIDEST_DEVICE_ACCESS : WARP_WIDTH;
    Expr *column = ir_integer(module, first->type, column_of(box, store) & (grain - 1));
    Expr *lead = ir_binary(module, OP_BIT_AND, sum(module, first, column), ir_int(module, grain - 1));
    return ir_binary(module, OP_SUBTRACT, first, lead);
}

static bool has_several_packs(const Patch *patch)
{
    return patch->box->loops.count == 1 && patch->sizes[1] > 1;
}

static Block thread_work(const Box *box, Expr *origin, Patch patch)
{
    Module *module = box->module;
    Block work = {0};
    Expr *numbers[AXES];
    for (int axis = 0; axis < AXES; axis++)
        numbers[axis] =
            sum(module, product(module, along(module, BUILTIN_GROUP_ID, axis), along(module, BUILTIN_LOCAL_SIZE, axis)),
                along(module, BUILTIN_LOCAL_ID, axis));
    /* In a line, each warp takes its own stretch of packs. */
    if (has_several_packs(&patch)) {
        Expr *warp = ir_int(module, WARP_WIDTH), *thread = add_constant(module, &work, "thread", numbers[0]);
        numbers[0] = sum(module,
                         product(module, ir_binary(module, OP_DIVIDE, thread, warp),
                                 ir_int(module, (int64_t)WARP_WIDTH * patch.sizes[1])),
                         ir_binary(module, OP_REMAINDER, thread, warp));
    }
    patch.starts = add_starts(box, &work, origin, numbers, patch.sizes);

    Expr *is_outside = ir_int(module, 0);
    for (size_t axis = 0; axis < patch.starts.count; axis++) {
        const Stmt *loop = box->loops.items[axis];
        Expr *start = patch.starts.items[axis];
        if (axis == 0 && !ir_equal(origin, loop->first))
            is_outside =
                ir_binary(module, OP_LESS, sum(module, start, ir_int(module, span_along_x(&patch) - 1)), loop->first);
        is_outside = ir_binary(module, OP_OR, is_outside, ir_binary(module, OP_GREATER_EQUAL, start, loop->bound));
    }
    /* Every thread takes part in its group's totals. */
    if (box->outermost->reductions.count) {
        add_patch(&patch, &ir_add_if(module, &work, ir_unary(module, OP_NOT, is_outside))->body);
    } else {
        ir_add_value(module, &ir_add_if(module, &work, is_outside)->body, STMT_RETURN, NULL);
        add_patch(&patch, &work);
    }
    return work;
}

/* Gives only the number of threads, where the host should shape the groups to fit the rows. */
static void choose_shape(const Planner *planner, const Patch *patch, int64_t shape[AXES])
{
    int64_t threads = param(planner->box, planner->is_stencil ? PARAM_STENCIL_THREADS : PARAM_PATCH_THREADS);
    shape[0] = threads;
    /* Small patches of a deep stencil share more of their loads if they lie round a corner. */
    if (patch->packs && patch->sizes[2] > 1 && patch->sizes[1] * patch->sizes[2] <= FEWEST_ROWS &&
        threads >= 2L * WARP_WIDTH) {
        shape[0] = WARP_WIDTH;
        shape[2] = 2;
        shape[1] = threads / (shape[0] * shape[2]);
    }
}

static Expr *grid_of_patches(const Planner *planner, Expr *origin, const Patch *patch)
{
    const Box *box = planner->box;
    Module *module = box->module;
    int64_t shape[AXES] = {0};
    if (!advised_shape(box->mapper->points_to, box->outermost, shape))
        choose_shape(planner, patch, shape);
    const int stretch[AXES] = {patch->row_spacing * patch->sizes[1]};
    Exprs arguments = piece_counts(box, origin, has_several_packs(patch) ? stretch : patch->sizes);
    if (has_several_packs(patch))
        arguments.items[0] = product(module, arguments.items[0], ir_int(module, WARP_WIDTH));
    for (int axis = 0; axis < AXES && shape[axis]; axis++)
        PUSH(module->arena, arguments, ir_int(module, shape[axis]));
    return grid_from(module, shape[1] ? "kcc_grid_covering" : "kcc_grid_of_patches", arguments);
}

/* Most patches must be whole, and a row must fill a warp. */
static Exprs size_tests(const Box *box, const int sizes[AXES])
{
    Module *module = box->module;
    Exprs tests = {0};
    for (size_t axis = 0; axis < AXES && axis < box->loops.count && box->loops.count > 1; axis++) {
        int least = axis ? 2 * sizes[axis] : WARP_WIDTH;
        if (!axis || sizes[axis] > 1)
            add_test(module, &tests,
                     ir_binary(module, OP_GREATER_EQUAL, iteration_count(module, box->loops.items[axis]),
                               ir_int(module, least)));
    }
    return tests;
}

static const char *sizes_text(const Box *box, const int sizes[AXES])
{
    if (box->loops.count == 1)
        return arena_format(box->module->arena, "%d along '%s'", sizes[0] * sizes[1], name_on(box, 0));
    Text text = text_create(box->module->arena);
    for (int axis = AXES - 1; axis >= 0; axis--)
        if (sizes[axis] > 1)
            text_format(&text, "%s%d along '%s'", text.length ? " by " : "", sizes[axis], name_on(box, (size_t)axis));
    return text.bytes;
}

static Block *launch_version(const Planner *planner, int lanes, Block *out)
{
    const Box *box = planner->box;
    Module *module = box->module;
    Packs packs = {0};
    Patch patch = {.box = box, .row_spacing = 1, .packs = lanes > 1 ? &packs : NULL};
    if (!choose_sizes(planner, lanes, patch.sizes) || (patch.packs && !plan_packs(box, patch.sizes[0], &packs)))
        return out;
    if (box->loops.count == 1)
        patch.row_spacing = WARP_WIDTH * patch.sizes[0];
    Exprs tests = size_tests(box, patch.sizes);
    if (ir_is_integer(all_of(module, tests), false) ||
        is_too_small(box, patch.sizes[0] * patch.sizes[1] * patch.sizes[2] * WARP_WIDTH))
        return out;
    EACH (Expr, test, packs.tests)
        add_test(module, &tests, test);
    note_done(module, box->outermost, "in a large nest, a thread takes a patch of %s%s", sizes_text(box, patch.sizes),
              patch.packs ? ", with wide accesses, if the arrays are aligned" : "");
    Expr *origin = origin_of(box, patch.sizes[0]);
    return add_launch_if(box, out, patch.packs ? "packs" : "patches", grid_of_patches(planner, origin, &patch), tests,
                         thread_work(box, origin, patch));
}

/* Elsewhere, whole words reach the memory's speed one at a time. A sum's order must not depend on alignment. */
static bool needs_packs(const Planner *planner, Sizes elements)
{
    const Box *box = planner->box;
    bool is_held_up = box->loops.count == 1 ? planner->operations > HEAVY || reuses_along(box, 0)
                                            : planner->operations >= MUCH_ARITHMETIC || planner->is_stencil;
    return elements.largest && !depends_on_order(box->outermost) && (elements.smallest < WORD || is_held_up) &&
           param(box, PARAM_WIDEST_ACCESS) >= 2 * elements.largest;
}

Block *launch_patches(Box *box, Block *out)
{
    Planner planner = {.box = box, .operations = operations_in(box->body)};
    if (2 * planner.operations > MOST_OPERATIONS || !stores_in_order(box))
        return out;
    planner.reuses_planes = reuses_along(box, 2);
    planner.is_stencil = planner.reuses_planes || reuses_along(box, 1);
    /* A reduction's plain mapping makes fewer results, and is as good if no loads are shared. */
    if (box->outermost->reductions.count && !planner.is_stencil)
        return out;
    Sizes elements = element_sizes(box);
    if (needs_packs(&planner, elements)) {
        int lanes = 2;
        while (2 * elements.largest * lanes <= param(box, PARAM_WIDEST_ACCESS))
            lanes *= 2;
        Box written_out;
        Planner wide = planner;
        if (write_out_neighbours(box, &written_out))
            wide = (Planner){&written_out, operations_in(written_out.body), planner.is_stencil, planner.reuses_planes};
        out = launch_version(&wide, lanes, out);
    }
    return box->loops.count > 1 ? launch_version(&planner, 1, out) : out;
}
