/* A team that passes several times over a row, as for a softmax, can keep the row in its registers if it is short
 * enough. Each thread takes one round, the same in every loop, so an element is loaded once and stored once. */
#include "passes/grid/group.h"

/* Single elements each need a test and an address. All the copies of the bodies should fit in the instruction cache. */
enum { MOST_IN_PACKS = 32, MOST_SINGLES = 16, MOST_OPERATIONS = 128 };
/* A shorter row has too few threads for single stores to fill a sector. */
enum { FEWEST_SINGLES = 128 };

/* Of a stream's registers. */
typedef struct {
    const InnerNest *first, *last; /* that use them */
    bool is_early; /* no other iteration brings it into the cache, so all its loads start before the first loop */
} Life;

struct HeldRows {
    Rounds *rounds;
    VECTOR(Life *) lives; /* for each stream */

    /* From the first loop on. */
    Round round;
    Expr *left; /* the iterations from the thread's first to the end, as an int */
};

static Stmt *loop_of(const InnerNest *nest)
{
    return nest->levels.items[0]->loop;
}

bool passes_over_one_range(const Group *group)
{
    const Stmt *first = loop_of(group->nests.items[0]);
    size_t found = 0;
    int budget = MOST_OPERATIONS;
    EACH (Stmt, stmt, *group->body) {
        const InnerNest *nest = map_get(&group->nest_at, stmt);
        found += nest && nest->levels.count == 1 && !stmt->unroll && ir_equal(stmt->first, first->first) &&
                 ir_equal(stmt->bound, first->bound) && stmt->variable->type == first->variable->type &&
                 !ir_block_escapes(stmt->body, STMT_CONTINUE) && !ir_search_exprs(stmt->body, is_too_long, &budget);
    }
    return found > 1 && found == group->nests.count && !group->shared.list.count &&
           is_known_before(group->grid, first->first) && is_known_before(group->grid, first->bound);
}

/* ---- Planning ---- */

/* Gives all the loops one counter, and returns a single loop that does what they and the statements among them do. */
static Stmt *joined_loops(const Group *group)
{
    Module *module = group->module;
    Stmt *joined = arena_copy(module->arena, loop_of(group->nests.items[0]), sizeof *joined);
    joined->body = (Block){0};
    joined->reductions.count = 0;
    EACH (Stmt, stmt, *group->body) {
        if (!map_get(&group->nest_at, stmt)) {
            ir_add(module, &joined->body, stmt);
            continue;
        }
        Map counter = {0};
        map_put(module->arena, &counter, stmt->variable, ir_use(module, joined->variable));
        ir_substitute_block(module, stmt->body, &counter);
        stmt->variable = joined->variable;
        ir_add_all(module, &joined->body, stmt->body);
    }
    return joined;
}

/* Loops that reach one element through temporaries of their own then spell it alike. */
static void resolve_streams(const Group *group, Stmt *joined)
{
    const Region *region = region_analyze(group->points_to, ir_block_of(&joined));
    Accesses accesses = accesses_in(region, joined->body);
    EACH (Access, access, accesses)
        if (stride_along(region, access, joined->variable).kind == STRIDE_UNIT)
            ir_rewrite_own_exprs(group->module, access->stmt, ir_replace_equal,
                                 &(Replacement){access->written, access->place});
}

static Life *life_of(const Group *group, const Region *launched, const Stream *stream)
{
    Life *life = NEW(group->module->arena, Life);
    EACH (InnerNest, nest, group->nests)
        if (ir_search_exprs(loop_of(nest)->body, ir_is_equal_to, stream->access->written)) {
            life->first = life->first ? life->first : nest;
            life->last = nest;
        }
    for (int axis = 0; axis < group->grid->axis_count && stream->is_loaded; axis++)
        life->is_early |=
            ir_expr_uses(resolved(launched, stream->access->place), group->grid->axes[axis].loop->variable);
    return life;
}

/* 0 if the loops share no stream. */
static int steps_for(const Group *group, const HeldRows *held)
{
    const Rounds *rounds = held->rounds;
    int64_t bytes = 0;
    bool is_reused = false;
    for (size_t i = 0; i < held->lives.count; i++) {
        const Life *life = held->lives.items[i];
        is_reused |= life->first != life->last;
        if (life->is_early || life->first != life->last)
            bytes += rounds->lanes * (int64_t)type_size(rounds->streams.items[i]->access->place->type);
    }
    int steps = (rounds->lanes > 1 ? MOST_IN_PACKS : MOST_SINGLES) / rounds->lanes;
    while (steps * bytes > param_value(group->module, group->grid->mapper->options, PARAM_HELD_BYTES))
        steps /= 2;
    return is_reused ? steps : 0;
}

Expr *plan_held_rows(Group *group, bool has_packs, Block *host)
{
    Module *module = group->module;
    Stmt *joined = joined_loops(group);
    resolve_streams(group, joined);
    HeldRows *held = NEW(module->arena, HeldRows);
    const Region *launched = analyze_launched(group->grid);
    Rounds *rounds = held->rounds = plan_rounds(group->grid->mapper, launched, joined, 1, 1);
    if (has_packs && rounds->lanes == 1)
        return NULL;
    EACH (Stream, stream, rounds->streams)
        PUSH(module->arena, held->lives, life_of(group, launched, stream));
    rounds->lanes = has_packs ? rounds->lanes : 1;
    rounds->steps = steps_for(group, held);
    if (rounds->steps < 2)
        return NULL;
    rounds->keeps_order = depends_on_order(group->grid->loop);
    EACH (InnerNest, nest, group->nests)
        rounds->keeps_order |= depends_on_order(loop_of(nest));
    group->held_rows = held;
    group->grid->suffix = has_packs ? "held_packs" : "held";

    Expr *count = iteration_count(module, joined);
    Expr *room = product(module, add_whole_group_size(group->grid->mapper, host), ir_int(module, held_by_each(held)));
    Exprs tests = EXPRS(module, ir_binary(module, OP_LESS_EQUAL, count, room));
    /* From a loop over rows, NVIDIA's OpenCL would hoist each step's offset into registers of its own. */
    Axis *rows = &group->grid->axes[0];
    Expr *row_count = iteration_count(module, rows->loop);
    rows->is_covered = !group->grid->loop->reductions.count && is_known_before(group->grid, row_count);
    if (rows->is_covered)
        add_test(module, &tests,
                 ir_binary(module, OP_LESS_EQUAL, row_count, ir_int(module, INT32_MAX / LARGEST_GROUP)));
    if (has_packs) {
        Exprs of_sizes = EXPRS(module, rounds->has_packs);
        add_test(module, &of_sizes, is_multiple(module, polynomial_of(module, count), rounds->lanes));
        rounds->has_packs = all_of(module, of_sizes);
        settle_rounds(rounds, host);
        add_test(module, &tests, rounds->has_packs);
    } else {
        add_test(module, &tests, ir_binary(module, OP_GREATER_EQUAL, count, ir_int(module, FEWEST_SINGLES)));
    }
    return all_of(module, tests);
}

int held_by_each(const HeldRows *held)
{
    return held->rounds->lanes * held->rounds->steps;
}

/* ---- A thread's code ---- */

/* Makes the stream's counter count from `first`, and from a pointer to there if it can. An address then takes one
 * instruction and no register of its own, where the subscripts take six. */
static void count_from(Module *module, Stream *stream, Variable *counter, Expr *first, Block *block)
{
    Access *access = arena_copy(module->arena, stream->access, sizeof *access);
    Polynomial slope, rest;
    bool has_pointer = !access->base->is_texture && access->place->kind == EXPR_INDEX &&
                       split_by_counter(module, access->offset, counter, &slope, &rest) && !rest.may_wrap &&
                       polynomial_is(slope, (int64_t)type_size(access->place->type));
    Map shift = {0};
    map_put(module->arena, &shift, counter, has_pointer ? first : sum(module, first, ir_use(module, counter)));
    access->place = ir_substitute(module, access->place, &shift);
    if (has_pointer) {
        const char *name = arena_format(module->arena, "%s_own", access->base->name);
        Expr *pointer = add_constant(module, block, name, ir_address(module, access->place));
        access->place = ir_index(module, pointer, ir_use(module, counter));
    }
    stream->access = access;
}

/* The loads and stores of one step that belong to a nest, or the early loads if that is null. */
static Round moves_of(const HeldRows *held, const InnerNest *nest, Expr *step)
{
    Module *module = held->rounds->module;
    Rounds *chosen = NEW(module->arena, Rounds);
    chosen->module = module;
    Round round = held->round;
    round.rounds = chosen;
    round.steps = 1;
    round.first = product(module, step, round.stride);
    round.held = (Exprs){0};
    for (size_t i = 0; i < held->lives.count; i++) {
        const Life *life = held->lives.items[i];
        Stream *stream = arena_copy(module->arena, held->rounds->streams.items[i], sizeof *stream);
        stream->is_loaded &= nest == (life->is_early ? NULL : life->first);
        stream->is_stored &= nest == life->last;
        PUSH(module->arena, chosen->streams, stream);
        PUSH(module->arena, round.held, ir_index(module, held->round.held.items[i], step));
    }
    return round;
}

static void add_early_loads(const HeldRows *held, Block *block)
{
    Module *module = held->rounds->module;
    Block steps = {0};
    Expr *step = NULL;
    Block *each = add_round_steps(&held->round, &steps, &step);
    Round loads = moves_of(held, NULL, step);
    Stmt *exists = ir_add_if(module, each, ir_binary(module, OP_LESS, loads.first, held->left));
    load_round(&loads, &exists->body);
    if (exists->body.count)
        ir_add_all(module, block, steps);
}

static void begin_holding(HeldRows *held, const Team *team, const Stmt *loop, Block *block)
{
    Module *module = team->module;
    const Rounds *rounds = held->rounds;
    Expr *lanes = ir_int(module, rounds->lanes), *count = iteration_count(module, loop);
    Expr *start = product(module, team->rank, lanes), *first = sum(module, loop->first, start);
    count = ir_builtin(module, BUILTIN_MAX, count->type, EXPRS(module, count, ir_int(module, 0)));
    held->left = add_constant(module, block, "left",
                              ir_binary(module, OP_SUBTRACT, ir_convert(module, count, lanes->type), start));
    held->round = (Round){rounds,
                          arena_copy(module->arena, loop, sizeof *loop),
                          rounds->lanes,
                          rounds->steps,
                          first,
                          product(module, team->size, lanes),
                          .is_wide = rounds->is_aligned};
    EACH (Stream, stream, rounds->streams)
        count_from(module, stream, loop->variable, first, block);
    declare_round(&held->round, true, block);
    add_early_loads(held, block);
}

void take_held_round(const Group *group, const InnerNest *nest, Block *before)
{
    Module *module = group->module;
    HeldRows *held = group->held_rows;
    Stmt *loop = loop_of(nest);
    if (nest == group->nests.items[0])
        begin_holding(held, &group->grid->team, loop, before);
    Block steps = {0};
    Expr *step = NULL;
    Block *each = add_round_steps(&held->round, &steps, &step);
    Round moves = moves_of(held, nest, step), pack = moves;
    pack.first = sum(module, held->round.first, moves.first);
    /* That is cheaper than a test round each step. */
    ir_add_break_if(module, each, ir_binary(module, OP_GREATER_EQUAL, moves.first, held->left), loop->location);
    load_round(&moves, each);
    add_pack(&pack, ir_int(module, 0), loop->body, NULL, each);
    end_round(&moves, each);

    Stmt *chief = steps.items[0];
    chief->location = loop->location;
    chief->remarks = loop->remarks;
    chief->range = loop->range;
    chief->mapping = loop->mapping;
    *loop = *chief;
}
