/* A group takes a scan a tile at a time, a tile being one round of its threads. They run the updates alone for the
 * total of each pack, turn those into prefixes in the group's memory, and then run the whole body from there.
 *
 * What came before a tile is found in one of two ways. Where groups may wait for each other, it looks back at the
 * earlier tiles, and the data is read once. Otherwise each group has a stretch of tiles, and a first launch finds the
 * stretches' totals. */
#include "passes/sums/sums.h"

enum { MOST_STRETCHES = 4096, HELD_BYTES = 256, SLOT_BYTES = 20480, MOST_CLAUSES = 4 };

/* A variable of one of the loop's clauses. */
typedef struct {
    const Reduction *clause;
    Expr *before, *neutral;
    Variable *totals; /* on the device: of each stretch or group, or the states of the tiles */
    Variable *after;  /* on the device: the value at the end, if that is wanted */
    Expr *own;        /* a thread's copy */
    Variable *slots;  /* the total and then the prefix of each pack of a tile */
    Expr *start;      /* the group's: the value where the tile begins */
    Expr *carry;      /* the last thread's: where the next will */
} Running;

typedef struct {
    Mapper *mapper;
    Module *module;
    Stmt *loop;
    Effects effects;
    Block slice;
    Rounds *rounds;
    VECTOR(Running *) scanned, reduced;
    bool looks_back;
    Expr *threads, *tile_size, *tiles, *grid, *groups;
    Variable *tickets;
    Team team;
} Scan;

static Expr *at(Module *module, Variable *array, Expr *index)
{
    return ir_index(module, ir_use(module, array), index);
}

static const char *named(const Scan *scan, const Running *running, const char *suffix)
{
    return arena_format(scan->module->arena, "%s_%s", running->clause->variable->name, suffix);
}

static Expr *declare_own(Module *module, Block *block, Running *running, Map *copies, Expr *value)
{
    Variable *own = ir_clone_variable(module, running->clause->variable, copies);
    own->storage = STORAGE_LOCAL;
    ir_add_declare(module, block, own, value);
    return running->own = ir_use(module, own);
}

static void begin_launch(Scan *scan)
{
    Module *module = scan->module;
    scan->team = team_for(scan->mapper);
    scan->team.size = scan->threads;
    scan->team.rank = add_constant(module, &scan->team.declarations, "thread", along(module, BUILTIN_LOCAL_ID, 0));
}

static void end_launch(Scan *scan, const char *suffix, Block work, Block *host)
{
    make_serial(work);
    add_launch(scan->mapper, (Launch){suffix, scan->grid, scan->team.declarations, work, {0}, &scan->effects}, host);
}

/* Leaves in each variable's `totals` what the group's threads have reduced. */
static void add_group_total(Scan *scan, const Running *running, Block *block)
{
    Module *module = scan->module;
    ir_add_assign(module, block, running->own, team_reduce(&scan->team, running->clause->op, running->own));
    ir_add_assign(module, &ir_add_if(module, block, is_rank(&scan->team, ir_int(module, 0)))->body,
                  at(module, running->totals, along(module, BUILTIN_GROUP_ID, 0)), running->own);
}

/* ---- Tiles ---- */

/* The loop over the group's tiles. */
static Stmt *add_tiles(const Scan *scan, Block *block, Expr **tile)
{
    Module *module = scan->module;
    Expr *group = along(module, BUILTIN_GROUP_ID, 0), *groups = along(module, BUILTIN_GROUP_COUNT, 0);
    Expr *first = group, *end = scan->tiles, *zero = ir_int(module, 0), *one = ir_int(module, 1);
    if (!scan->looks_back) {
        first = PRELUDE(module, "part_start", zero, scan->tiles, group, groups);
        end = add_constant(module, block, "end_tile",
                           PRELUDE(module, "part_start", zero, scan->tiles, sum(module, group, one), groups));
    }
    Stmt *tiles = ir_add(module, block, ir_stmt(module, STMT_LOOP, scan->loop->location));
    *tile = ir_add_temporary(module, &tiles->init, scan->looks_back ? "turn" : "tile",
                             ir_convert(module, first, end->type));
    tiles->condition = ir_binary(module, OP_LESS, *tile, end);
    tiles->unroll = 1;
    ir_add_assign(module, &tiles->advance, *tile, sum(module, *tile, scan->looks_back ? groups : one));
    return tiles;
}

/* A group that takes tiles by ticket only ever waits for groups that are already running. */
static Expr *add_ticket(Scan *scan, Block *block)
{
    Module *module = scan->module;
    const Type *type = scan->tickets->type->element;
    Expr *ticket = at(module, add_group_array(&scan->team, type, 1, "ticket"), ir_int(module, 0));
    Block *taking = &ir_add_if(module, block, is_rank(&scan->team, ir_int(module, 0)))->body;
    Exprs arguments = EXPRS(module, ir_decay(module, ir_use(module, scan->tickets)), ir_int(module, 1));
    ir_add_assign(module, taking, ticket,
                  add_constant(module, taking, "next", ir_builtin(module, BUILTIN_ATOMIC_ADD, type, arguments)));
    add_group_barrier(module, block);
    return add_constant(module, block, "tile", ir_convert(module, ticket, type_scalar(TYPE_LONG)));
}

static Round begin_tile(const Scan *scan, Expr *tile, Block *block)
{
    Module *module = scan->module;
    const Rounds *rounds = scan->rounds;
    Expr *lanes = ir_int(module, rounds->lanes), *end = scan->loop->bound;
    Round round = {rounds, scan->loop, rounds->lanes, rounds->steps, .held = {0}};
    Expr *first = add_constant(module, block, "tile_first",
                               sum(module, scan->loop->first, product(module, tile, scan->tile_size)));
    round.first = add_constant(module, block, arena_format(module->arena, "%s_index", scan->loop->variable->name),
                               sum(module, first, product(module, scan->team.rank, lanes)));
    round.stride = product(module, scan->threads, lanes);
    Expr *is_whole = ir_binary(module, OP_LESS_EQUAL, sum(module, first, scan->tile_size), end);
    round.is_wide = add_constant(module, block, "is_wide", ir_binary(module, OP_AND, rounds->has_packs, is_whole));
    Expr *rest = ir_binary(module, OP_SUBTRACT, end, round.first);
    Expr *left = ir_builtin(module, BUILTIN_MIN, rest->type,
                            EXPRS(module, rest, product(module, scan->tile_size, ir_int(module, 2))));
    round.left = add_constant(module, block, "left", ir_convert(module, left, type_scalar(TYPE_INT)));
    begin_round(&round, block);
    return round;
}

/* A gap after each thread's run of slots keeps the threads in different banks. */
static Expr *slot_of(const Scan *scan, const Running *running, Expr *step)
{
    Module *module = scan->module;
    Expr *pack = sum(module, product(module, step, scan->threads), scan->team.rank);
    Expr *steps = ir_integer(module, type_scalar(TYPE_UINT), scan->rounds->steps);
    if (scan->rounds->steps == 1)
        return at(module, running->slots, pack);
    if (!ir_is_constant(scan->threads))
        return at(module, running->slots, sum(module, pack, ir_binary(module, OP_DIVIDE, pack, steps)));
    Expr *row = ir_int(module, scan->threads->integer + scan->threads->integer / steps->integer);
    Expr *own =
        sum(module, scan->team.rank, ir_binary(module, OP_DIVIDE, scan->team.rank, ir_int(module, steps->integer)));
    return at(module, running->slots, sum(module, product(module, step, row), own));
}

static Expr *slot_in_run(const Scan *scan, const Running *running, Expr *step)
{
    Module *module = scan->module;
    Expr *run = ir_int(module, scan->rounds->steps + (scan->rounds->steps > 1));
    return at(module, running->slots, sum(module, product(module, scan->team.rank, run), step));
}

static void add_pack_totals(const Scan *scan, const Round *round, Block *block)
{
    Module *module = scan->module;
    Expr *step = NULL;
    Block *each = add_round_steps(round, block, &step);
    Map copies = {0};
    EACH (Running, running, scan->scanned)
        declare_own(module, each, running, &copies, running->neutral);
    add_pack(round, step, scan->slice, &copies, each);
    EACH (Running, running, scan->scanned)
        ir_add_assign(module, each, slot_of(scan, running, step), running->own);
}

/* The last thread's `total` is the tile's. */
static void add_tile_start(const Scan *scan, const Running *running, Expr *tile, Expr *total, Block *block)
{
    Module *module = scan->module;
    ReduceOp op = running->clause->op;
    Expr *is_last = is_rank(&scan->team, ir_binary(module, OP_SUBTRACT, scan->threads, ir_int(module, 1)));
    if (!scan->looks_back) {
        block = &ir_add_if(module, block, is_last)->body;
        ir_add_assign(module, block, running->start, running->carry);
        add_combine(module, block, op, running->carry, total);
        return;
    }
    Expr *last_warp = ir_binary(module, OP_SUBTRACT, scan->threads, ir_int(module, WARP_WIDTH));
    block = &ir_add_if(module, block, ir_binary(module, OP_GREATER_EQUAL, scan->team.rank, last_warp))->body;
    Expr *states = ir_decay(module, ir_use(module, running->totals));
    Expr *earlier =
        ir_add_temporary(module, block, "earlier", look_back(module, op, states, tile, running->neutral, total));
    add_combine(module, block, op, earlier, ir_convert(module, running->before, earlier->type));
    ir_add_assign(module, &ir_add_if(module, block, is_last)->body, running->start, earlier);
}

static void add_pack_prefixes(Scan *scan, const Round *round, const Running *running, Expr *tile, Block *block)
{
    Module *module = scan->module;
    ReduceOp op = running->clause->op;
    Expr *run = ir_add_temporary(module, block, named(scan, running, "run"), running->neutral);
    Expr *step = NULL;
    Block *each = add_round_steps(round, block, &step);
    add_combine(module, each, op, run, slot_in_run(scan, running, step));
    ir_add_assign(module, block, run, team_prefix(&scan->team, op, running->neutral, run));
    each = add_round_steps(round, block, &step);
    Expr *slot = slot_in_run(scan, running, step), *pack = add_constant(module, each, "pack_total", slot);
    ir_add_assign(module, each, slot, run);
    add_combine(module, each, op, run, pack);
    add_tile_start(scan, running, tile, run, block);
}

/* The value at the end is the one that the last iteration leaves, to the bit. */
static void add_bodies(const Scan *scan, const Round *round, Map *copies, Block *block)
{
    Module *module = scan->module;
    Expr *last = ir_binary(module, OP_SUBTRACT, round->left, ir_int(module, 1));
    last = add_constant(module, block, "last_pack", ir_binary(module, OP_BIT_AND, last, ir_int(module, -round->lanes)));
    Expr *step = NULL;
    Block *each = add_round_steps(round, block, &step);
    EACH (Running, running, scan->scanned)
        add_combine(module, each, running->clause->op, declare_own(module, each, running, copies, running->start),
                    slot_of(scan, running, step));
    add_pack(round, step, scan->loop->body, copies, each);
    Block *ending =
        &ir_add_if(module, each, ir_binary(module, OP_EQUAL, product(module, step, round->stride), last))->body;
    EACH (Running, running, scan->scanned)
        if (running->after)
            ir_add_assign(module, ending, at(module, running->after, ir_int(module, 0)), running->own);
}

/* ---- Launches ---- */

static void launch_totals(Scan *scan, Block *host)
{
    Module *module = scan->module;
    Block work = {0};
    Map copies = {0};
    begin_launch(scan);
    EACH (Running, running, scan->scanned)
        declare_own(module, &work, running, &copies, running->neutral);
    Expr *tile = NULL;
    Block *body = &add_tiles(scan, &work, &tile)->body;
    Round round = begin_tile(scan, tile, body);
    Expr *step = NULL;
    Block *each = add_round_steps(&round, body, &step);
    add_pack(&round, step, scan->slice, &copies, each);
    EACH (Running, running, scan->scanned)
        add_group_total(scan, running, &work);
    end_launch(scan, "totals", work, host);
}

static void add_carry(Scan *scan, Running *running, Block *block)
{
    Module *module = scan->module;
    ReduceOp op = running->clause->op;
    Expr *carry = running->carry = ir_add_temporary(module, block, named(scan, running, "carry"), running->neutral);
    Expr *other = add_team_loop(&scan->team, block, "other", along(module, BUILTIN_GROUP_ID, 0));
    add_combine(module, &LAST(*block)->body, op, carry, at(module, running->totals, other));
    ir_add_assign(module, block, carry, team_reduce(&scan->team, op, carry));
    add_combine(module, block, op, carry, running->before);
}

static void launch_tiles(Scan *scan, Block *host)
{
    Module *module = scan->module;
    Block work = {0};
    Map copies = {0};
    begin_launch(scan);
    EACH (Running, running, scan->scanned) {
        const Type *type = running->before->type;
        running->slots = add_group_array(&scan->team, type, LARGEST_GROUP * (scan->rounds->steps + 1L),
                                         named(scan, running, "slots"));
        running->start =
            at(module, add_group_array(&scan->team, type, 1, named(scan, running, "start")), ir_int(module, 0));
        if (!scan->looks_back)
            add_carry(scan, running, &work);
    }
    EACH (Running, running, scan->reduced)
        declare_own(module, &work, running, &copies, running->neutral);

    Expr *tile = NULL;
    Stmt *tiles = add_tiles(scan, &work, &tile);
    tiles->range = scan->loop->range;
    tiles->mapping = "tiles of a scan";
    Block *body = &tiles->body;
    tile = scan->looks_back ? add_ticket(scan, body) : tile;
    Round round = begin_tile(scan, tile, body);
    add_pack_totals(scan, &round, body);
    add_group_barrier(module, body);
    EACH (Running, running, scan->scanned)
        add_pack_prefixes(scan, &round, running, tile, body);
    add_group_barrier(module, body);
    add_bodies(scan, &round, &copies, body);
    end_round(&round, body);
    EACH (Running, running, scan->reduced)
        add_group_total(scan, running, &work);
    end_launch(scan, "tiles", work, host);
}

/* ---- The host's part ---- */

static void choose_tiles(Scan *scan, Block *host)
{
    Module *module = scan->module;
    settle_rounds(scan->rounds, host);
    scan->threads = add_whole_group_size(scan->mapper, host);
    scan->tile_size =
        product(module, scan->threads, ir_int(module, (int64_t)scan->rounds->lanes * scan->rounds->steps));
    scan->tiles = add_constant(module, host, "tiles",
                               PRELUDE(module, "trip_count", iteration_count(module, scan->loop), scan->tile_size));
    Expr *one = ir_int(module, 1), *most = ir_int(module, scan->looks_back ? 0 : MOST_STRETCHES);
    scan->grid = add_constant(module, host, "grid",
                              grid_from(module, "krt_grid_of_groups",
                                        EXPRS(module, scan->tiles, one, one, scan->threads,
                                              ir_integer(module, type_scalar(TYPE_BOOL), true), most)));
    scan->groups = add_constant(module, host, "groups", groups_in(module, scan->grid));
}

static void add_states(Scan *scan, Block *host)
{
    Module *module = scan->module;
    const Type *word = type_scalar(TYPE_ULONG);
    Block clearing = {0};
    Stmt *tiles = add_parallel_loop(module, &clearing, "tile", scan->tiles);
    Expr *tile = ir_use(module, tiles->variable), *zero = ir_int(module, 0);
    tiles->unroll = 1;
    scan->tickets = add_device_array(module, host, word, ir_int(module, 1), "tickets");
    ir_add_assign(module, &ir_add_if(module, &tiles->body, ir_binary(module, OP_EQUAL, tile, zero))->body,
                  at(module, scan->tickets, zero), zero);
    EACH (Running, running, scan->scanned) {
        Expr *words = ir_int(module, words_of_state(running->before->type));
        running->totals =
            add_device_array(module, host, word, product(module, scan->tiles, words), named(scan, running, "states"));
        for (int64_t i = 0; i < words->integer; i++)
            ir_add_assign(module, &tiles->body,
                          at(module, running->totals, sum(module, product(module, tile, words), ir_int(module, i))),
                          zero);
    }
    ir_add(module, host, tiles)->location = scan->loop->location;
}

static void add_launches(Scan *scan, Block *host)
{
    Module *module = scan->module;
    choose_tiles(scan, host);
    EACH (Reduction, clause, scan->loop->reductions) {
        Running *running = NEW(module->arena, Running);
        *running = (Running){.clause = clause, .before = add_value_before(module, host, clause->variable)};
        running->neutral = reduction_start(module, clause->op, running->before);
        const Type *type = clause->variable->type;
        if (!clause->is_scan || !scan->looks_back)
            running->totals = add_device_array(module, host, type, scan->groups, named(scan, running, "groups"));
        if (clause->is_scan) {
            /* To fetch it, the host must wait. */
            if (may_be_read_after(scan->mapper, scan->loop, clause->variable))
                running->after = add_device_array(module, host, type, ir_int(module, 1), named(scan, running, "after"));
            PUSH(module->arena, scan->scanned, running);
        } else {
            PUSH(module->arena, scan->reduced, running);
        }
    }
    if (scan->looks_back)
        add_states(scan, host);
    else
        launch_totals(scan, host);
    launch_tiles(scan, host);
    EACH (Running, running, scan->reduced) {
        Stmt *groups = add_parallel_loop(module, host, "group", scan->groups);
        groups->location = scan->loop->location;
        add_reduce_clause(module, groups, running->clause->op, running->clause->variable);
        add_combine(module, &groups->body, running->clause->op, ir_use(module, running->clause->variable),
                    at(module, running->totals, ir_use(module, groups->variable)));
    }
    EACH (Running, running, scan->scanned)
        if (running->after)
            ir_add_assign(module, host, ir_use(module, running->clause->variable),
                          at(module, running->after, ir_int(module, 0)));
}

bool run_as_tiled_scan(Mapper *mapper, Stmt *loop, Block *out)
{
    Module *module = mapper->module;
    Scan scan = {.mapper = mapper, .module = module, .loop = loop, .looks_back = mapper->options->has_warps};
    int64_t bytes = 0;
    EACH (Reduction, clause, loop->reductions) {
        if (!clause->is_scan && !is_plain_reduction(clause))
            return false;
        /* Which tiles a group gets would depend on timing, and with that the bits of a real sum. */
        scan.looks_back &= clause->is_scan || !is_order_sensitive(clause);
        bytes += clause->is_scan ? LARGEST_GROUP * (int64_t)type_size(clause->variable->type) : 0;
    }
    if (!bytes || loop->reductions.count > MOST_CLAUSES || !slice_scan(mapper->points_to, loop, &scan.slice))
        return false;
    settle_range(module, loop, out);
    scan.effects = effects_of(mapper->points_to, ir_block_of(&loop));
    int64_t steps = param_value(module, mapper->options, scan.looks_back ? PARAM_SCAN_STEPS : PARAM_ORDERED_SCAN_STEPS),
            fit = SLOT_BYTES / bytes - 1;
    const Region *region = region_analyze(mapper->points_to, ir_block_of(&loop));
    scan.rounds = plan_rounds(mapper, region, loop, (int)(steps < fit ? steps : fit), HELD_BYTES);
    add_launches(&scan, &ir_add_if(module, out, ir_binary(module, OP_LESS, loop->first, loop->bound))->body);
    note_done(module, loop,
              scan.looks_back ? "the scan runs in one pass, each tile looking back at the earlier ones"
                              : "the scan runs in tiles, after a pass that finds the totals of stretches");
    return true;
}
