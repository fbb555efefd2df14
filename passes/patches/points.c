/* The code with which one thread runs a patch. */
#include "passes/patches/patches.h"

enum { BITS = 32 }; /* of a uint */

/* Somewhere in the loops over a patch. */
typedef struct {
    const Patch *patch;
    Module *module;
    Block *block;
    Map values;        /* of the box's counters, and of what stands for its stores */
    Expr *steps[AXES]; /* the counters of the loops that are open */
} Point;

/* For each of the box's stores. */
typedef struct {
    Variables values, flags;
    Expr *left_out; /* if the patch takes short ways: a bit for each iteration that must run again as written */
} Results;

static Point first_point(const Patch *patch, Block *block)
{
    Point point = {.patch = patch, .module = patch->box->module, .block = block};
    for (size_t axis = 0; axis < patch->starts.count; axis++)
        map_put(point.module->arena, &point.values, patch->box->loops.items[axis]->variable, patch->starts.items[axis]);
    return point;
}

static bool has_loop(const Patch *patch, int axis)
{
    return (size_t)axis < patch->box->loops.count;
}

static Variable *counter_of(const Patch *patch, int axis)
{
    return patch->box->loops.items[has_loop(patch, axis) ? axis : 0]->variable;
}

static Expr *counter_at(const Point *point, int axis, Expr *step)
{
    Module *module = point->module;
    Expr *spacing = ir_int(module, axis == 1 ? point->patch->row_spacing : 1);
    return sum(module, map_get(&point->values, counter_of(point->patch, axis)), product(module, step, spacing));
}

int span_along_x(const Patch *patch)
{
    return patch->sizes[0] + (has_loop(patch, 1) ? 0 : (patch->sizes[1] - 1) * patch->row_spacing);
}

static void take_step(Point *point, int axis, Expr *step)
{
    Module *module = point->module;
    Expr *value = counter_at(point, axis, step);
    Variable *counter = ir_clone_variable(module, counter_of(point->patch, axis), &point->values);
    counter->is_const = true;
    if (!has_loop(point->patch, axis))
        counter->name = intern_format(module->context, "%s_pack", counter->name);
    ir_add_declare(module, point->block, counter, value);
    point->steps[axis] = step;
}

static void open_loop(Point *point, int axis, int unroll)
{
    Module *module = point->module;
    const Patch *patch = point->patch;
    if (patch->sizes[axis] == 1)
        return;
    Variable *step = ir_temporary(module, type_scalar(TYPE_INT),
                                  !has_loop(patch, axis) ? "step"
                                  : axis                 ? "d%s"
                                                         : "lane",
                                  counter_of(patch, axis)->name);
    Stmt *loop = ir_add_for(module, point->block, step, ir_int(module, 0), ir_int(module, patch->sizes[axis]));
    loop->unroll = unroll;
    point->block = &loop->body;
    take_step(point, axis, ir_use(module, step));
}

/* Those that are not open yet. */
static Point open_rows(const Point *outer, Block *block)
{
    Point point = *outer;
    point.block = block;
    point.values = (Map){0};
    EACH (Stmt, loop, point.patch->box->loops)
        map_put(point.module->arena, &point.values, loop->variable, map_get(&outer->values, loop->variable));
    for (int axis = AXES - 1; axis > 0; axis--)
        if (!point.steps[axis])
            open_loop(&point, axis, UNROLL_FULLY);
    return point;
}

/* Whether the iterations from `first` to `last` are in the loop's range. Only x may start before that. */
static Expr *is_in_range(const Point *point, int axis, Expr *first, Expr *last)
{
    Module *module = point->module;
    const Stmt *loop = point->patch->box->loops.items[axis];
    Expr *is_before_end = ir_binary(module, OP_LESS, last, loop->bound);
    if (axis || (ir_is_integer(loop->first, 0) && !point->patch->packs->phase))
        return is_before_end;
    return ir_binary(module, OP_AND, ir_binary(module, OP_GREATER_EQUAL, first, loop->first), is_before_end);
}

static Expr *is_whole(const Point *point, int axis)
{
    Expr *last = counter_at(point, axis,
                            ir_int(point->module, (axis ? point->patch->sizes[axis] : span_along_x(point->patch)) - 1));
    return is_in_range(point, axis, point->patch->starts.items[axis], last);
}

static void enter_if_in_range(Point *point, int axis)
{
    Expr *counter = map_get(&point->values, point->patch->box->loops.items[axis]->variable);
    point->block = &ir_add_if(point->module, point->block, is_in_range(point, axis, counter, counter))->body;
}

static Expr *place_at(const Point *point, const Access *access)
{
    return ir_substitute(point->module, access->place, &point->values);
}

void add_tested_points(const Patch *patch, Block *block, int unroll)
{
    Point point = first_point(patch, block);
    for (int axis = AXES - 1; axis >= 0; axis--) {
        open_loop(&point, axis, unroll);
        if (patch->sizes[axis] > 1 && has_loop(patch, axis))
            enter_if_in_range(&point, axis);
    }
    ir_add_all(point.module, point.block, ir_clone_block(point.module, patch->box->body, &point.values));
}

/* Each thread goes straight to its own, so a warp takes only as many turns as its busiest thread. */
static void add_left_out_points(const Patch *patch, Expr *left_out, Block *block)
{
    Module *module = patch->box->module;
    Stmt *turns = ir_add(module, block, ir_stmt(module, STMT_LOOP, patch->box->outermost->location));
    turns->condition = ir_binary(module, OP_NOT_EQUAL, left_out, ir_zero(module, left_out->type));
    turns->unroll = 1;
    Point point = first_point(patch, &turns->body);
    Expr *zeros = ir_builtin(module, BUILTIN_CLZ, left_out->type, EXPRS(module, left_out));
    Expr *number =
        add_constant(module, point.block, "point", ir_binary(module, OP_SUBTRACT, ir_int(module, BITS - 1), zeros));
    Expr *bit = ir_binary(module, OP_SHIFT_LEFT, ir_integer(module, left_out->type, 1), number);
    ir_add_assign(module, point.block, left_out, ir_binary(module, OP_BIT_XOR, left_out, bit));
    int below = patch->sizes[0] * patch->sizes[1] * patch->sizes[2];
    for (int axis = AXES - 1; axis >= 0; axis--) {
        if (patch->sizes[axis] == 1)
            continue;
        below /= patch->sizes[axis];
        take_step(&point, axis, ir_binary(module, OP_DIVIDE, number, ir_int(module, below)));
        number = ir_binary(module, OP_REMAINDER, number, ir_int(module, below));
        if (has_loop(patch, axis))
            enter_if_in_range(&point, axis);
    }
    ir_add_all(module, point.block, ir_clone_block(module, patch->box->body, &point.values));
}

/* ---- A whole patch ---- */

static Variable *add_results(const Patch *patch, Block *block, const Variable *each, bool starts_zero)
{
    Module *module = patch->box->module;
    const Type *type = patch->packs ? type_wide(module, each->type, (size_t)patch->packs->lanes) : each->type;
    for (int axis = 1; axis < AXES; axis++)
        if (patch->sizes[axis] > 1)
            type = type_array(module, type, ir_int(module, patch->sizes[axis]));
    Variable *all = ir_temporary(module, type, "%s", each->name);
    all->stays_private = true;
    ir_add_declare(module, block, all, starts_zero ? ir_zero(module, type) : NULL);
    return all;
}

/* Until the loop over lanes is open, it is a whole pack. */
static Expr *result_at(const Point *point, Variable *all)
{
    Expr *result = ir_use(point->module, all);
    for (int axis = AXES - 1; axis > 0; axis--)
        if (point->steps[axis])
            result = ir_index(point->module, result, point->steps[axis]);
    return point->steps[0] ? wide_lane(point->module, result, point->steps[0]) : result;
}

static Block open_lanes(Point *point)
{
    Module *module = point->module;
    const Packs *packs = point->patch->packs;
    const Box *box = point->patch->box;
    Exprs values = add_pack_loads(box, packs, &point->values, point->block);
    open_loop(point, 0, UNROLL_FULLY);
    Expr *is_wanted = NULL, *counter = ir_use(module, box->loops.items[0]->variable);
    /* With no branch among the lanes, all their loads start together. */
    if (packs->is_ragged && tolerates_any_values(box))
        is_wanted = is_in_range(point, 0, counter, counter);
    else if (packs->is_ragged)
        enter_if_in_range(point, 0);
    return unpacked_computation(box, packs, values, point->steps[0], is_wanted);
}

static Expr *is_zero(Module *module, Expr *bits)
{
    return ir_binary(module, OP_EQUAL, bits, ir_zero(module, bits->type));
}

static Expr *bit_of(const Point *point)
{
    Module *module = point->module;
    Expr *number = ir_int(module, 0);
    for (int axis = AXES - 1; axis >= 0; axis--)
        if (point->steps[axis])
            number =
                sum(module, product(module, number, ir_int(module, point->patch->sizes[axis])), point->steps[axis]);
    return ir_binary(module, OP_SHIFT_LEFT, ir_integer(module, type_scalar(TYPE_UINT), 1), number);
}

static void add_computations(const Point *outer, const Results *results, Block *block)
{
    const Patch *patch = outer->patch;
    const Box *box = patch->box;
    Module *module = box->module;
    Point point = open_rows(outer, block);
    Block computation = patch->packs ? open_lanes(&point) : box->computation;
    for (size_t i = 0; i < box->stores.count; i++) {
        const DeferredStore *store = box->stores.items[i];
        map_put(module->arena, &point.values, store->value, result_at(&point, results->values.items[i]));
        if (store->flag)
            map_put(module->arena, &point.values, store->flag, result_at(&point, results->flags.items[i]));
    }
    computation = ir_clone_block(module, computation, &point.values);
    if (!results->left_out) {
        ir_add_all(module, point.block, computation);
        return;
    }
    Expr *is_exact = add_short_ways(box, computation, point.block);
    ir_add_assign(module, &ir_add_if(module, point.block, ir_unary(module, OP_NOT, is_exact))->body, results->left_out,
                  ir_binary(module, OP_BIT_OR, results->left_out, bit_of(&point)));
}

static void add_stores(const Point *outer, const Results *results, Block *block, bool is_by_lane)
{
    const Patch *patch = outer->patch;
    const Box *box = patch->box;
    Module *module = box->module;
    Point point = open_rows(outer, block);
    if (is_by_lane) {
        open_loop(&point, 0, UNROLL_FULLY);
        if (patch->packs->is_ragged)
            enter_if_in_range(&point, 0);
        if (results->left_out)
            point.block = &ir_add_if(module, point.block,
                                     is_zero(module, ir_binary(module, OP_BIT_AND, results->left_out, bit_of(&point))))
                               ->body;
    }
    for (size_t i = 0; i < box->stores.count; i++) {
        Expr *place = place_at(&point, box->stores.items[i]->access);
        if (patch->packs && !is_by_lane)
            place = wide_place(module, place, patch->packs->lanes);
        Variable *flags = results->flags.items[i];
        block = flags ? &ir_add_if(module, point.block, result_at(&point, flags))->body : point.block;
        ir_add_assign(module, block, place, result_at(&point, results->values.items[i]));
    }
}

/* That frees the registers of results for loads. It is right in any case, but a compiler would load again what a store
 * might have changed. */
static bool can_store_by_planes(const Box *box)
{
    EACH (DeferredStore, store, box->stores)
        EACH (Access, load, box->loads)
            if (may_share_memory(box->region, store->access, load) && !ir_equal(store->access->place, load->place))
                return false;
    return true;
}

static void add_whole_patch(const Patch *patch, Expr *left_out, Block *block)
{
    Module *module = patch->box->module;
    Results results = {.left_out = left_out};
    EACH (DeferredStore, store, patch->box->stores) {
        Variable *values = add_results(patch, block, store->value, store->flag != NULL);
        Variable *flags = store->flag ? add_results(patch, block, store->flag, true) : NULL;
        PUSH(module->arena, results.values, values);
        PUSH(module->arena, results.flags, flags);
    }
    Point outer = first_point(patch, block);
    if (patch->packs && !left_out && can_store_by_planes(patch->box))
        open_loop(&outer, AXES - 1, UNROLL_FULLY);
    block = outer.block;
    add_computations(&outer, &results, block);
    Exprs tests = {0};
    if (left_out)
        add_test(module, &tests, is_zero(module, left_out));
    if (patch->packs && patch->packs->is_ragged)
        add_test(module, &tests, is_whole(&outer, 0));
    if (tests.count) {
        Stmt *choice = ir_add_if(module, block, all_of(module, tests));
        add_stores(&outer, &results, &choice->otherwise, true);
        block = &choice->body;
    }
    add_stores(&outer, &results, block, false);
}

void add_patch(const Patch *patch, Block *block)
{
    Module *module = patch->box->module;
    Point point = first_point(patch, block);
    Exprs tests = {0};
    for (int axis = AXES - 1; axis >= 0; axis--)
        if (patch->sizes[axis] > 1 && has_loop(patch, axis) && (axis || !patch->packs->is_ragged))
            add_test(module, &tests, is_whole(&point, axis));
    Expr *left_out = NULL;
    int64_t points = (int64_t)patch->sizes[0] * patch->sizes[1] * patch->sizes[2];
    if (patch->packs && points <= BITS && can_take_short_ways(patch->box)) {
        const Type *bits = type_scalar(TYPE_UINT);
        left_out = ir_add_temporary(module, block, "left_out",
                                    ir_select(module, all_of(module, tests), ir_zero(module, bits),
                                              ir_integer(module, bits, ((int64_t)1 << points) - 1)));
        Stmt *attempt = ir_add_if(module, block, is_zero(module, left_out));
        add_left_out_points(patch, left_out, block);
        block = &attempt->body;
    } else if (tests.count) {
        Stmt *choice = ir_add_if(module, block, all_of(module, tests));
        add_tested_points(patch, &choice->otherwise, 1);
        block = &choice->body;
    }
    Block whole = {0};
    add_whole_patch(patch, left_out, &whole);
    if (patch->starts.count >= AXES)
        add_with_anchors(patch, whole, block);
    else
        ir_add_all(module, block, whole);
}
