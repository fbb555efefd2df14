/* Finds the elements that a loop's rounds can hold in registers, and how large a round should be. */
#include "passes/grid/rounds.h"

/* In operations. All the copies of a body should fit in the instruction cache. */
enum { LONGEST_ROUND = 1024, MATHS_OPERATIONS = 12, MOST_STREAMS = 8 };
enum { MOST_SWEPT_ITERATIONS = 32, SWEPT_BYTES = 128 };

typedef struct {
    Rounds *rounds;
    Region *region;
    Stmt *loop;
    Accesses accesses;
    Map certain; /* the expressions that every iteration evaluates */
} Finder;

/* ---- Streams ---- */

static void note_certain(Finder *finder, Expr *expr)
{
    if (!expr)
        return;
    map_add(finder->region->module->arena, &finder->certain, expr);
    note_certain(finder, expr->condition);
    if (expr->kind == EXPR_SELECT)
        return;
    note_certain(finder, expr->left);
    if (expr->kind != EXPR_BINARY || (expr->op != OP_AND && expr->op != OP_OR))
        note_certain(finder, expr->right);
    EACH (Expr, argument, expr->arguments)
        note_certain(finder, argument);
}

/* False if what follows the block may be skipped. */
static bool note_certain_block(Finder *finder, Block block)
{
    EACH (Stmt, stmt, block) {
        map_add(finder->region->module->arena, &finder->certain, stmt);
        if (stmt->kind == STMT_BLOCK && !note_certain_block(finder, stmt->body))
            return false;
        for (size_t i = 0; i < COUNT_OF(stmt->exprs) && stmt->kind <= STMT_IF; i++)
            note_certain(finder, stmt->exprs[i]);
        if (ir_block_escapes(ir_block_of(&stmt), STMT_CONTINUE))
            return false;
    }
    return true;
}

static bool is_certain(const Finder *finder, const Access *access)
{
    return map_get(&finder->certain, access->stmt) && map_get(&finder->certain, access->written);
}

typedef struct {
    PointsTo *points_to;
    Expr *place;
    VariableSet roots;
    int other_ways; /* in which the body reaches them */
} Mentions;

static bool count_mention(void *state, Expr *expr)
{
    Mentions *mentions = state;
    if (expr->variable && expr->type->element)
        mentions->other_ways += set_has_any(
            &mentions->roots, pointer_roots(mentions->points_to, ir_decay(mentions->points_to->module, expr)));
    mentions->other_ways -= ir_equal(expr, mentions->place);
    return expr->kind == EXPR_ADDRESS && ir_equal(expr->left, mentions->place);
}

/* Whether a register may stand for the element all through an iteration. */
static bool can_hold(const Finder *finder, const Access *access)
{
    const Region *region = finder->region;
    Mentions mentions = {.points_to = region->points_to, .place = access->written};
    Variables roots = place_roots(region->points_to, access->written);
    EACH (Variable, root, roots)
        set_add(region->module, &mentions.roots, root);
    if (!roots.count || ir_search_exprs(finder->loop->body, count_mention, &mentions))
        return false;
    return !mentions.other_ways || !set_has_any(&region->effects.written, roots);
}

static bool is_of_body(void *state, Expr *expr)
{
    const Finder *finder = state;
    const Effects *effects = &finder->region->effects;
    if (!expr->variable || expr->variable == finder->loop->variable)
        return false;
    return set_has(&effects->declared, expr->variable) ||
           (expr->type->kind != TYPE_ARRAY && set_has(&effects->written, expr->variable));
}

static Stream *stream_of(const Finder *finder, const Access *access)
{
    EACH (Stream, stream, finder->rounds->streams)
        if (ir_equal(stream->access->written, access->written))
            return stream;
    return NULL;
}

static void add_stream(Finder *finder, const Access *first)
{
    const Type *type = first->written->type;
    Stride stride = stride_along(finder->region, first, finder->loop->variable);
    if (stream_of(finder, first) || widest_lanes(type) == 1 || stride.kind == STRIDE_NONE ||
        stride.kind == STRIDE_IRREGULAR || ir_search_expr(first->place, is_of_body, finder) || !can_hold(finder, first))
        return;
    Stream stream = {.access = first, .is_loaded = !first->is_store || !is_certain(finder, first)};
    bool is_touched = false, is_changed = false;
    EACH (Access, access, finder->accesses) {
        if (!ir_equal(access->written, first->written))
            continue;
        is_touched |= is_certain(finder, access);
        is_changed |= access->is_store;
        stream.is_stored |= access->is_store && is_certain(finder, access);
    }
    Arena *arena = finder->region->module->arena;
    /* A stride that is not a constant may be 0 where the element is the thread's own. */
    if (is_touched && is_changed == stream.is_stored && !(is_changed && stride.bytes.terms.count))
        PUSH(arena, finder->rounds->streams, arena_copy(arena, &stream, sizeof stream));
}

/* ---- Lanes ---- */

static bool starts_group_array(const Access *access, Expr *counter_bytes, Module *module)
{
    return access->base && access->base->storage == STORAGE_GROUP &&
           type_leaf(access->base->type) == access->place->type &&
           polynomials_equal(module, access->offset, polynomial_of(module, counter_bytes));
}

static bool can_widen(const Finder *finder, const Region *launched, const Stream *stream, int lanes, Exprs *tests)
{
    Module *module = launched->module;
    Variable *counter = finder->loop->variable;
    Expr *from_first = sum(module, finder->loop->first, ir_use(module, counter));
    Map shift = {0};
    map_put(module->arena, &shift, counter, from_first);
    const Access *access = describe_access(launched, ir_substitute(module, stream->access->place, &shift));
    Expr *size = ir_long(module, (int64_t)type_size(access->place->type));
    return starts_group_array(access, product(module, ir_use(module, counter), size), module) ||
           (access->base && !access->base->is_texture && add_wide_tests(launched, access, counter, lanes, tests));
}

/* Neighbouring threads would be a pack apart in any other access that moves a little at a time. */
static bool spoils_coalescing(const Finder *finder)
{
    EACH (Access, access, finder->accesses) {
        StrideKind stride = stride_along(finder->region, access, finder->loop->variable).kind;
        const Stream *stream = stream_of(finder, access);
        if ((stride == STRIDE_UNIT || stride == STRIDE_SHORT) && !(stream && stream->is_wide))
            return true;
    }
    return false;
}

static void choose_lanes(Finder *finder, const Region *launched, int most)
{
    Rounds *rounds = finder->rounds;
    int lanes = most < WIDEST_DEVICE_ACCESS ? most : WIDEST_DEVICE_ACCESS;
    EACH (Stream, stream, rounds->streams)
        if (widest_lanes(stream->access->place->type) < lanes)
            lanes = widest_lanes(stream->access->place->type);
    Exprs tests = {0}, of_sizes = {0}, of_addresses = {0};
    bool any_is_wide = false;
    EACH (Stream, stream, rounds->streams) {
        stream->is_wide = lanes > 1 && can_widen(finder, launched, stream, lanes, &tests);
        any_is_wide |= stream->is_wide;
    }
    rounds->lanes = any_is_wide && (has_scan(finder->loop) || !spoils_coalescing(finder)) ? lanes : 1;
    EACH (Expr, test, tests) {
        Exprs *kind = test->function ? &of_addresses : &of_sizes;
        PUSH(rounds->module->arena, *kind, test);
    }
    rounds->has_packs = all_of(rounds->module, of_sizes);
    rounds->is_aligned = all_of(rounds->module, of_addresses);
}

/* ---- Steps ---- */

static bool count_operation(void *state, Expr *expr)
{
    int *operations = state;
    if (expr->function)
        ir_search_exprs(expr->function->body, count_operation, state);
    bool is_maths = expr->builtin && expr->builtin->family == BUILTIN_MATH && expr->arguments.count == 1;
    *operations += is_maths ? MATHS_OPERATIONS : expr->kind >= EXPR_INDEX;
    return *operations > LONGEST_ROUND;
}

static int power_of_two_within(int limit)
{
    int power = 1;
    while (2 * power <= limit)
        power *= 2;
    return power;
}

static int most_copies(const Finder *finder)
{
    const Effects *effects = &finder->region->effects;
    Block body = finder->loop->body;
    if (finder->loop->unroll == 1 || effects->has_assertion || effects->has_output ||
        effects_of(finder->region->points_to, body).has_loop)
        return 1;
    int operations = 1;
    ir_search_exprs(body, count_operation, &operations);
    return power_of_two_within(LONGEST_ROUND / operations);
}

static int steps_within(const Rounds *rounds, int lanes, int copies, int most_steps, int most_bytes)
{
    int bytes = 0;
    EACH (Stream, stream, rounds->streams)
        bytes += stream->is_loaded ? lanes * (int)type_size(stream->access->place->type) : 0;
    int steps = copies / lanes < most_steps ? copies / lanes : most_steps;
    return power_of_two_within(bytes && most_bytes / bytes < steps ? most_bytes / bytes : steps);
}

static Rounds *find_within(const Mapper *mapper, const Region *launched, Stmt *loop, int copies, int most_steps,
                           int most_bytes)
{
    Rounds *rounds = NEW(mapper->module->arena, Rounds);
    rounds->module = mapper->module;
    Finder finder = {.rounds = rounds, .region = region_analyze(mapper->points_to, ir_block_of(&loop)), .loop = loop};
    finder.accesses = accesses_in(finder.region, loop->body);
    copies = most_copies(&finder) < copies ? most_copies(&finder) : copies;
    note_certain_block(&finder, loop->body);
    EACH (Access, access, finder.accesses)
        if (copies > 1 && rounds->streams.count < MOST_STREAMS)
            add_stream(&finder, access);
    choose_lanes(&finder, launched, copies);
    rounds->steps = steps_within(rounds, rounds->lanes, copies, most_steps, most_bytes);
    rounds->single_steps = steps_within(rounds, 1, copies, 2 * most_steps, most_bytes);
    return rounds;
}

const Region *analyze_launched(const Grid *grid)
{
    Stmt *nest = grid->loop;
    return region_analyze(grid->mapper->points_to, ir_block_of(&nest));
}

Rounds *plan_rounds(const Mapper *mapper, const Region *launched, Stmt *loop, int most_steps, int most_bytes)
{
    return find_within(mapper, launched, loop, LONGEST_ROUND, most_steps, most_bytes);
}

Rounds *plan_sweep(const Mapper *mapper, const Region *launched, const Stmt *nest, Stmt *loop)
{
    int steps = (int)param_value(mapper->module, mapper->options, PARAM_PACK_STEPS);
    Rounds *rounds = find_within(mapper, launched, loop, MOST_SWEPT_ITERATIONS, steps, SWEPT_BYTES);
    rounds->keeps_order = depends_on_order(loop) || depends_on_order(nest);
    if (!rounds->streams.count)
        rounds->single_steps = 1;
    if (rounds->lanes == 1)
        rounds->steps = rounds->single_steps;
    return rounds;
}

bool has_narrow_pack(const Rounds *rounds)
{
    EACH (Stream, stream, rounds->streams)
        if (rounds->lanes > 1 && stream->is_wide && type_size(stream->access->place->type) < sizeof(int32_t))
            return true;
    return false;
}

bool has_own_load(const Rounds *rounds, const Map *definitions, const Variable *counter)
{
    EACH (Stream, stream, rounds->streams)
        if (stream->is_loaded &&
            ir_expr_uses(ir_substitute(rounds->module, stream->access->place, definitions), counter))
            return true;
    return false;
}

void settle_rounds(Rounds *rounds, Block *host)
{
    if (!rounds->keeps_order) {
        rounds->has_packs = ir_binary(rounds->module, OP_AND, rounds->has_packs, rounds->is_aligned);
        rounds->is_aligned = all_of(rounds->module, (Exprs){0});
    }
    if (rounds->lanes > 1 && !ir_is_constant(rounds->has_packs))
        rounds->has_packs = add_constant(rounds->module, host, "has_packs", rounds->has_packs);
    if (rounds->lanes > 1 && !ir_is_constant(rounds->is_aligned))
        rounds->is_aligned = add_constant(rounds->module, host, "is_aligned", rounds->is_aligned);
}
