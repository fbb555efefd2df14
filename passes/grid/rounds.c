/* The code of one round of a thread. */
#include "passes/grid/rounds.h"

/* Gives the body of an unrolled loop. One that would run once is left out. */
static Block *add_unrolled(Module *module, Block *block, const char *name, int count, Expr **counter)
{
    *counter = ir_int(module, 0);
    if (count == 1)
        return block;
    Stmt *loop = ir_add_for(module, block, ir_temporary(module, type_scalar(TYPE_INT), "%s", name), *counter,
                            ir_int(module, count));
    loop->unroll = UNROLL_FULLY;
    *counter = ir_use(module, loop->variable);
    return &loop->body;
}

Block *add_round_steps(const Round *round, Block *block, Expr **step)
{
    return add_unrolled(round->rounds->module, block, "step", round->steps, step);
}

/* One iteration of a round, and the block that runs if it exists. */
typedef struct {
    Expr *step, *lane, *counter;
    Block *block;
} Iteration;

static Expr *counter_at(const Round *round, Expr *offset)
{
    Module *module = round->rounds->module;
    return sum(module, ir_convert(module, round->first, round->loop->variable->type), offset);
}

static Iteration add_lanes(const Round *round, Expr *step, Block *block)
{
    Module *module = round->rounds->module;
    Expr *lane = NULL;
    block = add_unrolled(module, block, "lane", round->lanes, &lane);
    Expr *offset = sum(module, product(module, step, round->stride), lane);
    if (round->left)
        block = &ir_add_if(module, block, ir_binary(module, OP_LESS, offset, round->left))->body;
    return (Iteration){step, lane, counter_at(round, offset), block};
}

static Expr *pack_of(const Round *round, size_t stream, Expr *step)
{
    Expr *held = round->held.items[stream];
    return round->steps > 1 ? ir_index(round->rounds->module, held, step) : held;
}

static Expr *register_of(const Round *round, size_t stream, Iteration iteration)
{
    Expr *pack = pack_of(round, stream, iteration.step);
    return round->lanes > 1 ? wide_lane(round->rounds->module, pack, iteration.lane) : pack;
}

static Expr *place_at(const Round *round, const Stream *stream, Expr *counter)
{
    Map substitution = {0};
    map_put(round->rounds->module->arena, &substitution, round->loop->variable, counter);
    return ir_substitute(round->rounds->module, stream->access->place, &substitution);
}

typedef enum { MOVE_WIDE = 1, MOVE_WIDE_BY_LANES = 2, MOVE_NARROW = 4 } Moves;

static void add_moves(const Round *round, bool stores, unsigned moves, Block *block)
{
    Module *module = round->rounds->module;
    Block code = {0};
    Iteration iteration = {0};
    iteration.block = add_round_steps(round, &code, &iteration.step);
    if (moves == MOVE_WIDE)
        iteration.counter = counter_at(round, product(module, iteration.step, round->stride));
    else
        iteration = add_lanes(round, iteration.step, iteration.block);
    for (size_t i = 0; i < round->held.count; i++) {
        const Stream *stream = round->rounds->streams.items[i];
        if (!(stores ? stream->is_stored : stream->is_loaded) ||
            !(moves & (stream->is_wide ? MOVE_WIDE | MOVE_WIDE_BY_LANES : MOVE_NARROW)))
            continue;
        Expr *place = place_at(round, stream, iteration.counter);
        Expr *held = moves == MOVE_WIDE ? pack_of(round, i, iteration.step) : register_of(round, i, iteration);
        place = moves == MOVE_WIDE ? wide_place(module, place, round->lanes) : place;
        ir_add_assign(module, iteration.block, stores ? place : held, stores ? held : place);
    }
    if (iteration.block->count)
        ir_add_all(module, block, code);
}

static void add_all_moves(const Round *round, bool stores, Block *block)
{
    Module *module = round->rounds->module;
    if (round->lanes == 1) {
        add_moves(round, stores, MOVE_WIDE_BY_LANES | MOVE_NARROW, block);
        return;
    }
    if (ir_is_integer(round->is_wide, true)) {
        add_moves(round, stores, MOVE_WIDE, block);
    } else {
        Stmt *choice = ir_add_if(module, block, round->is_wide);
        add_moves(round, stores, MOVE_WIDE, &choice->body);
        add_moves(round, stores, MOVE_WIDE_BY_LANES, &choice->otherwise);
        block->count -= !choice->body.count;
    }
    add_moves(round, stores, MOVE_NARROW, block);
}

static void declare_registers(Round *round, const char *suffix, bool starts_zero, Block *block)
{
    Module *module = round->rounds->module;
    EACH (Stream, stream, round->rounds->streams) {
        const Type *type = stream->access->place->type;
        type = round->lanes > 1 ? type_wide(module, type, (size_t)round->lanes) : type;
        type = round->steps > 1 ? type_array(module, type, ir_int(module, round->steps)) : type;
        Variable *held = ir_temporary(module, type, "%s_%s", stream->access->base->name, suffix);
        ir_add_declare(module, block, held, starts_zero ? ir_zero(module, type) : NULL);
        PUSH(module->arena, round->held, ir_use(module, held));
    }
}

void declare_round(Round *round, bool starts_zero, Block *block)
{
    declare_registers(round, "held", starts_zero, block);
}

void load_round(const Round *round, Block *block)
{
    add_all_moves(round, false, block);
}

void begin_round(Round *round, Block *block)
{
    if (round->lanes == 1 && round->steps == 1)
        return;
    /* nvcc would otherwise keep the registers of missing iterations from one round to the next. */
    declare_round(round, round->left != NULL, block);
    load_round(round, block);
}

void end_round(const Round *round, Block *block)
{
    add_all_moves(round, true, block);
}

typedef struct {
    const Round *round;
    Iteration iteration;
    Exprs places; /* of the streams, in a copy of the body */
} Holder;

static Expr *use_held(void *state, Expr *expr)
{
    const Holder *holder = state;
    for (size_t i = 0; i < holder->places.count; i++)
        if (ir_equal(expr, holder->places.items[i]))
            return register_of(holder->round, i, holder->iteration);
    return expr;
}

void add_pack(const Round *round, Expr *step, Block body, const Map *substitution, Block *block)
{
    Module *module = round->rounds->module;
    /* A `continue` must not skip what follows the pack. */
    if (round->lanes == 1 && round->left && ir_block_escapes(body, STMT_CONTINUE)) {
        Stmt *once = ir_add(module, block, ir_stmt(module, STMT_LOOP, round->loop->location));
        once->condition = ir_integer(module, type_scalar(TYPE_BOOL), false);
        once->tests_last = true;
        block = &once->body;
    }
    Holder holder = {round, add_lanes(round, step, block), {0}};
    Map copies = {0};
    Variable *counter = ir_clone_variable(module, round->loop->variable, &copies);
    counter->is_const = true;
    ir_add_declare(module, holder.iteration.block, counter, holder.iteration.counter);
    body = ir_clone_block(module, body, &copies);
    for (size_t i = 0; i < round->held.count; i++)
        PUSH(module->arena, holder.places,
             ir_substitute(module, round->rounds->streams.items[i]->access->written, &copies));
    ir_rewrite_exprs(module, body, use_held, &holder);
    if (substitution)
        ir_substitute_block(module, body, substitution);
    ir_add_all(module, holder.iteration.block, body);
}

/* ---- A whole loop in rounds ---- */

enum { FEW_STEPS = 3 };

static Expr *has_all_packs(const Round *round, Expr *end)
{
    Module *module = round->rounds->module;
    Expr *reach = product(module, round->stride, ir_int(module, round->steps - 1));
    return ir_binary(module, OP_LESS, round->steps > 1 ? sum(module, round->first, reach) : round->first, end);
}

static void add_loads_if_whole(const Round *round, Expr *end, Block *block)
{
    add_all_moves(round, false, &ir_add_if(round->rounds->module, block, has_all_packs(round, end))->body);
}

/* Within one round, a compiler would put off loads that need addresses of their own, to save registers. */
static void begin_round_ahead(Round *round, Expr *end, Expr *advance, Block *before, Block *body)
{
    Module *module = round->rounds->module;
    Round next = *round;
    declare_registers(&next, "next", true, before);
    add_loads_if_whole(&next, end, before);
    declare_round(round, false, body);
    Expr *step = NULL;
    Block *copies = add_round_steps(round, body, &step);
    for (size_t i = 0; i < round->held.count; i++)
        if (round->rounds->streams.items[i]->is_loaded)
            ir_add_assign(module, copies, pack_of(round, i, step), pack_of(&next, i, step));
    next.first = sum(module, next.first, advance);
    add_loads_if_whole(&next, end, body);
}

/* Runs rounds from `round.first` on, for as long as all their packs exist. */
static Stmt *add_rounds(Round round, Expr *end, Expr *advance, Block *block)
{
    Module *module = round.rounds->module;
    Stmt *turns = ir_stmt(module, STMT_LOOP, round.loop->location);
    turns->unroll = 1;
    turns->condition = has_all_packs(&round, end);
    ir_add_assign(module, &turns->advance, round.first, sum(module, round.first, advance));
    if (round.rounds->loads_ahead && round.steps > FEW_STEPS)
        begin_round_ahead(&round, end, advance, block, &turns->body);
    else
        begin_round(&round, &turns->body);
    ir_add(module, block, turns);
    Expr *step = NULL;
    Block steps = {0};
    Block *body = add_round_steps(&round, &steps, &step);
    add_pack(&round, step, round.loop->body, NULL, body);
    if (round.lanes > 1)
        add_with_subtotals(module, round.loop, steps, &turns->body);
    else
        ir_add_all(module, &turns->body, steps);
    end_round(&round, &turns->body);
    return turns;
}

/* A compiler would move a load down past any test, so the last packs are taken in short rounds, and one by one. */
static Stmt *add_stretch(Round round, Sweepers sweepers, Expr *first, Expr *end, Block *block)
{
    Module *module = round.rounds->module;
    const Type *wide = type_scalar(TYPE_LONG);
    Expr *lanes = ir_int(module, round.lanes);
    Expr *each = product(module, sweepers.size, ir_int(module, (int64_t)round.lanes * round.steps));
    first = sum(module, first, product(module, ir_convert(module, sweepers.group, wide), each));
    const char *name =
        arena_format(module->arena, round.lanes > 1 ? "%s_pack" : "%s_index", round.loop->variable->name);
    round.first = ir_add_temporary(module, block, name, sum(module, first, product(module, sweepers.rank, lanes)));
    round.stride = product(module, sweepers.size, lanes);
    if (round.lanes > 1 && !ir_is_constant(round.stride))
        round.stride = add_constant(module, block, "stride", round.stride);
    Stmt *whole = add_rounds(round, end, product(module, ir_convert(module, sweepers.groups, wide), each), block);
    if (round.steps > 2 * FEW_STEPS && ir_is_integer(sweepers.groups, 1)) {
        round.steps = FEW_STEPS;
        add_rounds(round, end, product(module, round.stride, ir_int(module, FEW_STEPS)), block);
    }
    if (round.steps > 1) {
        round.steps = 1;
        add_rounds(round, end, round.stride, block);
    }
    return whole;
}

void sweep(const Rounds *rounds, Sweepers sweepers, Stmt *loop)
{
    Module *module = rounds->module;
    Expr *first = ir_convert(module, loop->first, type_scalar(TYPE_LONG));
    Block block = {0}, *rest = &block;
    Stmt *chief = NULL;
    if (rounds->lanes > 1) {
        Expr *count = iteration_count(module, loop), *lanes = ir_int(module, rounds->lanes);
        Expr *packed = product(module, ir_binary(module, OP_DIVIDE, count, lanes), lanes);
        Expr *end = add_constant(module, &block, "packs_end",
                                 ir_select(module, rounds->has_packs, sum(module, first, packed), first));
        chief = add_stretch((Round){rounds, loop, rounds->lanes, rounds->steps, .is_wide = rounds->is_aligned},
                            sweepers, first, end, &block);
        first = end;
        rest = &ir_add_if(module, &block, ir_binary(module, OP_LESS, end, loop->bound))->body;
    }
    Stmt *singles =
        add_stretch((Round){rounds, loop, 1, .steps = rounds->single_steps}, sweepers, first, loop->bound, rest);
    chief = chief ? chief : singles;
    chief->range = loop->range;
    chief->mapping = loop->mapping;
    *loop = (Stmt){.kind = STMT_BLOCK, .location = loop->location, .remarks = loop->remarks, .body = block};
}
