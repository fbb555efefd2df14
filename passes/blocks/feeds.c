/* Brings operands into group memory. Neighbouring threads fetch neighbouring elements, whichever way those lie. */
#include "passes/blocks/products.h"
#include "passes/contraction/recognition.h"

enum { WIDEST_FETCH = 4 };

/* ---- What is fetched ---- */

static Expr *add_fetched(Module *module, Feed *feed, Expr *value)
{
    EACH (Fetch, fetch, feed->fetches)
        if (ir_equal(fetch->value, value))
            return ir_use(module, fetch->variable);
    const Variable *array = ir_base(value);
    Fetch *fetch = NEW(module->arena, Fetch);
    fetch->variable = ir_temporary(module, value->type, "%s", (array ? array : feed->operand->variable)->name);
    fetch->value = value;
    PUSH(module->arena, feed->fetches, fetch);
    return ir_use(module, fetch->variable);
}

static Expr *without_loads(Module *module, Feed *feed, Expr *expr)
{
    if (!expr || is_harmless(expr))
        return expr;
    if (expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER || ir_is_conditional(expr) || expr->function)
        return add_fetched(module, feed, expr);
    Expr *children[COUNT_OF(expr->children)];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        children[i] = without_loads(module, feed, expr->children[i]);
    Exprs arguments = {0};
    EACH (Expr, argument, expr->arguments) {
        Expr *rest = without_loads(module, feed, argument);
        PUSH(module->arena, arguments, rest);
    }
    return ir_rebuild(module, expr, children, arguments);
}

/* A thread waits for a load only when it uses the value. So arithmetic is left until the stage is stored. */
static void find_fetches(const Product *product, Feed *feed)
{
    feed->value = without_loads(product->module, feed, feed->operand->value);
    bool can_wait = is_harmless(feed->value) && !depends_on(feed->value, feed->side->range.axes) &&
                    !depends_on(feed->value, product->steps.axes);
    EACH (Fetch, fetch, feed->fetches)
        can_wait &= type_is_arithmetic(fetch->value->type) || fetch->value->type->kind == TYPE_HALF;
    if (can_wait && feed->fetches.count)
        return;
    feed->fetches.count = 0;
    feed->value = add_fetched(product->module, feed, feed->operand->value);
}

/* A matrix decides, rather than a vector beside it. */
static bool lies_along_steps(const Product *product, const Feed *feed)
{
    Axes points = feed->side->range.axes, steps = product->steps.axes;
    Exprs loads = loads_in(product->module, feed->operand->value);
    EACH (Expr, load, loads)
        if (depends_on(load, points) && depends_on(load, steps))
            return !is_contiguous(product->fold, element_of(load), LAST(points)) &&
                   is_contiguous(product->fold, element_of(load), LAST(steps));
    return !depends_on(feed->operand->value, points);
}

bool can_move_wide(const Product *product, Expr *place, const Axis *axis, int lanes, Exprs *tests)
{
    Module *module = product->module;
    const Region *region = product->fold->region;
    if (place->kind != EXPR_INDEX || lanes < 2)
        return false;
    Expr *ends[] = {axis->first, axis->count};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        Expr *is_whole = by(module, by(module, ends[i], OP_REMAINDER, lanes), OP_EQUAL, 0);
        if (ir_is_integer(is_whole, false))
            return false;
        add_test(module, tests, is_whole);
    }
    const Access *access = describe_access(region, place);
    return ir_equal(access->place, place) && add_wide_tests(region, access, axis->counter, lanes, tests);
}

static int fewer(int a, int b)
{
    return a < b ? a : b;
}

static void widen(Product *product, Feed *feed)
{
    const Axis *axis = feed->is_along_steps ? LAST(product->steps.axes) : LAST(feed->side->range.axes);
    int lanes = fewer(fewer(WIDEST_FETCH, feed->parts), widest_lanes(kept_type(feed->value->type)));
    EACH (Fetch, fetch, feed->fetches)
        lanes = fewer(lanes, widest_lanes(fetch->value->type));
    Exprs tests = {0};
    EACH (Fetch, fetch, feed->fetches)
        if (ir_expr_uses(fetch->value, axis->counter) && !can_move_wide(product, fetch->value, axis, lanes, &tests))
            return;
    if (!tests.count)
        return;
    EACH (Expr, test, tests)
        add_test(product->module, product->alignments, test);
    EACH (Fetch, fetch, feed->fetches)
        fetch->is_wide = ir_expr_uses(fetch->value, axis->counter);
    feed->lanes = lanes;
    feed->parts /= lanes;
}

void plan_feeds(Product *product, Side *side)
{
    Arena *arena = product->module->arena;
    EACH (Operand, operand, side->operands) {
        Feed *feed = NEW(arena, Feed);
        *feed = (Feed){.side = side, .operand = operand, .lanes = 1};
        feed->parts = side->size * product->shape.depth / product->shape.threads;
        feed->is_along_steps = lies_along_steps(product, feed);
        feed->is_point_major = feed->is_along_steps && product->shape.uses_tensor_cores;
        find_fetches(product, feed);
        if (product->alignments)
            widen(product, feed);
        PUSH(arena, product->feeds, feed);
    }
}

/* ---- Declarations ---- */

static Expr *enter_several(Module *module, Block **block, const char *name, int count)
{
    return count == 1 ? ir_int(module, 0) : enter_unrolled(module, block, name, count);
}

static void place_parts(Product *product, Feed *feed)
{
    Module *module = product->module;
    Block *work = &product->launch.work;
    const char *name = feed->operand->variable->name;
    int across = (feed->is_along_steps ? product->shape.depth : feed->side->size) / feed->lanes;
    Expr *along = by(module, by(module, product->thread, OP_REMAINDER, across), OP_MULTIPLY, feed->lanes);
    Expr *down = across == product->shape.threads ? ir_int(module, 0) : by(module, product->thread, OP_DIVIDE, across);
    feed->point = add_constant(module, work, arena_format(module->arena, "%s_%s", name, feed->side->name),
                               feed->is_along_steps ? down : along);
    feed->step =
        add_constant(module, work, arena_format(module->arena, "%s_step", name), feed->is_along_steps ? along : down);
    *(feed->is_along_steps ? &feed->point_gap : &feed->step_gap) = product->shape.threads / across;
}

static Expr *point_of_part(Module *module, const Feed *feed, Expr *part)
{
    return plus(module, feed->point, by(module, part, OP_MULTIPLY, feed->point_gap));
}

static Expr *step_of_part(Module *module, const Feed *feed, Expr *part)
{
    return plus(module, feed->step, by(module, part, OP_MULTIPLY, feed->step_gap));
}

/* A compiler would not take the divisions out of the loop over the stages. */
static void add_offsets(Product *product, Feed *feed)
{
    Module *module = product->module;
    Range range = feed->side->range;
    Block *block = &product->launch.work;
    int points = feed->is_along_steps ? feed->parts : 1;
    EACH (Axis, axis, range.axes) {
        Expr *offsets = add_array(module, block, array_of(module, type_scalar(TYPE_INT), points), STORAGE_LOCAL,
                                  feed->operand->variable->name, axis->counter->name);
        PUSH(module->arena, feed->offsets, offsets);
    }
    Expr *part = enter_several(module, &block, "part", points);
    Expr *point = clamped(module, range, plus(module, feed->side->first, point_of_part(module, feed, part)),
                          feed->is_along_steps ? 1 : feed->lanes);
    for (size_t i = 0; i < range.axes.count; i++)
        ir_add_assign(module, block, ir_index(module, feed->offsets.items[i], part),
                      offset_along(module, range, point, i));
}

void declare_feeds(Product *product, Expr *stages, int padding_bytes)
{
    Module *module = product->module;
    size_t start = product->launch.work.count;
    EACH (Feed, feed, product->feeds) {
        const Type *type = kept_type(feed->value->type);
        int points = feed->side->size, depth = product->shape.depth;
        bool is_padded = feed->is_along_steps || product->shape.uses_tensor_cores;
        int pitch = (feed->is_point_major ? depth : points) + (is_padded ? padding_bytes / (int)type_size(type) : 0);
        type = array_of(module, array_of(module, type, pitch), feed->is_point_major ? points : depth);
        feed->stages = add_array(module, &product->launch.arrays, type_array(module, type, stages), STORAGE_GROUP,
                                 feed->operand->variable->name, "stages");
        place_parts(product, feed);
        add_offsets(product, feed);
        EACH (Fetch, fetch, feed->fetches) {
            type = fetch->is_wide ? type_wide(module, fetch->value->type, (size_t)feed->lanes) : fetch->value->type;
            fetch->registers = add_array(module, &product->launch.work, array_of(module, type, feed->parts),
                                         STORAGE_LOCAL, fetch->variable->name, "next");
        }
    }
    explain(module, product->launch.work, start, "What this thread fetches of each stage. Edges repeat the last.");
}

/* ---- Moving a stage ---- */

Expr *staged(Module *module, const Feed *feed, Expr *stage, Expr *step, Expr *point)
{
    Expr *line = ir_index(module, ir_index(module, feed->stages, stage), feed->is_point_major ? point : step);
    return ir_index(module, line, feed->is_point_major ? step : point);
}

/* Gives the counters their values for one part. */
static Expr *enter_parts(Product *product, Block **block, const Feed *feed, Expr *first_step)
{
    Module *module = product->module;
    Expr *part = enter_unrolled(module, block, "part", feed->parts);
    for (size_t i = 0; i < feed->offsets.count; i++) {
        const Axis *axis = feed->side->range.axes.items[i];
        Expr *offset = ir_index(module, feed->offsets.items[i], feed->is_along_steps ? part : ir_int(module, 0));
        map_put(module->arena, &product->counters, axis->counter, plus(module, axis->first, offset));
    }
    add_point(module, *block, product->steps, plus(module, first_step, step_of_part(module, feed, part)),
              &product->counters);
    return part;
}

void add_fetch(Product *product, Block *block, const Feed *feed, Expr *first_step)
{
    Module *module = product->module;
    Expr *part = enter_parts(product, &block, feed, first_step);
    EACH (Fetch, fetch, feed->fetches) {
        Expr *value = ir_substitute(module, fetch->value, &product->counters);
        ir_add_assign(module, block, ir_index(module, fetch->registers, part),
                      fetch->is_wide ? wide_place(module, value, feed->lanes) : value);
    }
}

static Expr *fetched_value(Product *product, const Feed *feed, Expr *part, Expr *lane)
{
    Module *module = product->module;
    EACH (Fetch, fetch, feed->fetches) {
        Expr *held = ir_index(module, fetch->registers, part);
        map_put(module->arena, &product->counters, fetch->variable,
                fetch->is_wide ? wide_lane(module, held, lane) : held);
    }
    return ir_substitute(module, feed->value, &product->counters);
}

static bool is_copy(const Feed *feed)
{
    return feed->value->variable && feed->value->type == kept_type(feed->value->type);
}

void add_staging(Product *product, Block *block, const Feed *feed, Expr *stage)
{
    Module *module = product->module;
    Expr *part = enter_unrolled(module, &block, "part", feed->parts);
    Expr *step = step_of_part(module, feed, part), *point = point_of_part(module, feed, part);
    if (feed->lanes == 1 || feed->is_along_steps != feed->is_point_major) {
        Expr *lane = enter_several(module, &block, "lane", feed->lanes);
        ir_add_assign(module, block, staged(module, feed, stage, plus(module, step, lane), point),
                      fetched_value(product, feed, part, lane));
        return;
    }
    Expr *place = wide_place(module, staged(module, feed, stage, step, point), feed->lanes);
    Expr *lanes = ir_index(module, feed->fetches.items[0]->registers, part);
    if (!is_copy(feed)) {
        Block *inner = block;
        lanes = add_array(module, block, place->type, STORAGE_LOCAL, feed->operand->variable->name, "lanes");
        Expr *lane = enter_unrolled(module, &inner, "lane", feed->lanes);
        ir_add_assign(module, inner, wide_lane(module, lanes, lane), fetched_value(product, feed, part, lane));
    }
    ir_add_assign(module, block, place, lanes);
}

static bool can_copy_in_background(const Feed *feed)
{
    Expr *load = feed->operand->value;
    const Variable *array = ir_base(load);
    return is_copy(feed) && element_of(load)->kind == EXPR_INDEX && array && array->type->element &&
           array->storage != STORAGE_TABLE;
}

static Expr *source_of(Product *product, const Feed *feed)
{
    return ir_address(product->module, ir_substitute(product->module, feed->operand->value, &product->counters));
}

/* Left to itself, nvcc multiplies out each row's address in every stage, and the tensor cores wait for it. */
void add_line_addresses(Product *product, Feed *feed)
{
    Module *module = product->module;
    Expr *load = feed->operand->value;
    Axes steps = product->steps.axes;
    if (!can_copy_in_background(feed) || !feed->is_along_steps || load->kind != EXPR_INDEX || steps.count > 1 ||
        !is_contiguous(product->fold, load, LAST(steps)))
        return;
    Block *block = &product->launch.work;
    feed->lines = add_array(module, block, array_of(module, type_scalar(TYPE_ULONG), feed->parts), STORAGE_LOCAL,
                            feed->operand->variable->name, "lines");
    Expr *part = enter_parts(product, &block, feed, ir_int(module, 0));
    ir_add_assign(module, block, ir_index(module, feed->lines, part),
                  call_support(module, "kcc_kept_address", TYPE_ULONG, EXPRS(module, source_of(product, feed))));
}

bool add_background_copy(Product *product, Block *block, const Feed *feed, Expr *first_step, Expr *stage)
{
    Module *module = product->module;
    Expr *load = feed->operand->value;
    if (!can_copy_in_background(feed))
        return false;
    Expr *part = enter_parts(product, &block, feed, first_step);
    Expr *source = source_of(product, feed);
    if (feed->lines) {
        Function *along = ir_support(module, "kcc_along_line", source->type);
        along->is_pure = true;
        source = ir_call(module, along, EXPRS(module, ir_index(module, feed->lines, part), first_step));
    }
    Expr *place = staged(module, feed, stage, step_of_part(module, feed, part), point_of_part(module, feed, part));
    add_primitive(
        module, block, "kcc_start_copy",
        EXPRS(module, ir_address(module, place), source, ir_int(module, feed->lanes * (int64_t)type_size(load->type))));
    return true;
}
