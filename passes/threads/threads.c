/* Decides how the threads share each outermost parallel loop, and makes the code that hands them their chunks. */
#include "passes/threads/threads.h"

typedef enum {
    SHARE_ONCE,      /* a chunk each */
    SHARE_BY_NEED,   /* whichever thread is free takes the next */
    SHARE_BY_TURN,   /* round the threads, where it matters to the result which takes what */
    SHARE_IN_ROUNDS, /* of a scan: a chunk each, until the threads have waited for one another */
} Sharing;

typedef struct {
    Splitter splitter;
    Mapper *mapper;
    Module *module;
    Levels levels;
    Tables tables;
    Sharing sharing;
    Expr *work_of_each; /* iteration */
    Expr *work, *parts, *chunks;
    Expr *range; /* a call, whose arguments still name the bounds of a chunk, the privates' pointers and the strides */
} Team;

Expr *thread_count(Module *module)
{
    return ir_builtin(module, BUILTIN_THREAD_COUNT, NULL, (Exprs){0});
}

Expr *total_work(const Mapper *mapper, Stmt *loop)
{
    return ir_binary(mapper->module, OP_MULTIPLY, estimate_work(mapper, loop), iteration_count(mapper->module, loop));
}

static Expr *param_of(const Mapper *mapper, ParamId id)
{
    return ir_int(mapper->module, param_value(mapper->module, mapper->options, id));
}

Expr *is_worth_threads(const Mapper *mapper, Expr *iterations, Expr *work)
{
    return PRELUDE(mapper->module, "is_worth_threads", iterations, work, param_of(mapper, PARAM_THREAD_WORK));
}

Expr *table_limit(const Mapper *mapper)
{
    return ir_int(mapper->module, 1024 * param_value(mapper->module, mapper->options, PARAM_TABLE_KIB));
}

Stmt *add_counting_loop(Module *module, Block *block, const char *name, Expr *first, Expr *end)
{
    return ir_add_for(module, block, ir_temporary(module, end->type, "%s", name), first, end);
}

/* ---- Decisions ---- */

static Sharing choose_sharing(const Team *team, bool is_uneven)
{
    if (has_scan(team->splitter.loop))
        return SHARE_IN_ROUNDS;
    if (!is_uneven)
        return SHARE_ONCE;
    EACH (Table, table, team->tables.list)
        if (type_is_real(type_leaf(table->private->shared->type)) && !table->private->reduction->was_atomic)
            return SHARE_BY_TURN;
    return SHARE_BY_NEED;
}

static bool has_many_chunks(const Team *team)
{
    return team->sharing == SHARE_BY_NEED || team->sharing == SHARE_BY_TURN;
}

static void describe(const Team *team)
{
    static const char *const ways[] = {
        [SHARE_ONCE] = "each takes an equal range",
        [SHARE_BY_NEED] = "iterations may differ in cost, so each takes chunks as it becomes free",
        [SHARE_BY_TURN] = "iterations may differ in cost, so they take chunks in turn",
        [SHARE_IN_ROUNDS] = "each totals a block of the scan, and then runs it while it is in cache",
    };
    Module *module = team->module;
    const Stmt *loop = team->splitter.loop;
    note_done(module, loop, "runs on threads when large: %s", ways[team->sharing]);
    const Stmt *inner = LAST(team->levels)->loop;
    bool is_over_tiles = inner->is_arranged && inner->variable->is_generated;
    if (inner != loop && !is_over_tiles)
        note_done(module, loop, "if it is too short for the threads, they also share the loop over '%s'",
                  counter_name(inner));
    EACH (Table, table, team->tables.list)
        if (table->stride)
            note_done(module, loop, "neighbouring iterations update different copies of '%s' when it is small",
                      table->private->shared->name);
        else if (!table->private->reduction->was_atomic)
            note_done(module, loop, "each thread reduces into a copy of '%s'; fewer threads run if it is large",
                      table->private->shared->name);
}

/* The work that decides whether threads are woken. */
static Expr *weighed_work(const Team *team)
{
    enum { LIGHT_SUM = 5 }; /* a store alone counts for as many operations */
    Module *module = team->module;
    Stmt *loop = team->splitter.loop;
    const Expr *each = team->work_of_each;
    if (each->kind != EXPR_REAL)
        return team->work;
    if (each->real < loop->least_work)
        return ir_binary(module, OP_MULTIPLY, ir_real(module, each->type, loop->least_work),
                         team->levels.items[0]->count);
    /* With nothing to store, and little to do with what it loads, it runs at about twice the speed of other work. */
    bool is_light_sum = loop->reductions.count && !has_scan(loop) && each->real <= LIGHT_SUM;
    return is_light_sum ? ir_binary(module, OP_DIVIDE, team->work, ir_int(module, 2)) : team->work;
}

static Expr *choose_parts(const Team *team, Block *block)
{
    Module *module = team->module;
    Expr *iterations = iterations_in(module, team->levels, 0), *threads = thread_count(module);
    if (team->levels.count > 1)
        iterations = add_constant(module, block, "iterations", iterations);
    Expr *parts = PRELUDE(module, "part_count", iterations, threads);
    StripForecast strips = team->levels.items[0]->strips;
    if (strips.width)
        parts = PRELUDE(module, "parts_with_strips", parts, team->levels.items[0]->count, ir_int(module, strips.fewest),
                        ir_int(module, strips.break_even));
    if (team->tables.bytes)
        parts = PRELUDE(module, "parts_with_tables", parts, team->work, team->tables.bytes, table_limit(team->mapper));
    return ir_select(module, is_worth_threads(team->mapper, iterations, weighed_work(team)), parts, ir_int(module, 1));
}

/* ---- Calls of the range ---- */

static Expr *outline_code(const Team *team, const char *suffix, Block code)
{
    return outline(team->mapper, FUNCTION_HELPER, suffix, code, &team->splitter.effects);
}

/* A null `chunk` is the whole nest, on the shared variables themselves. */
static void add_call(const Team *team, Block *block, Expr *call, Expr *chunk, Expr *part)
{
    Module *module = team->module;
    Map substitution = {0};
    bind_chunk(module, team->levels, chunk, &substitution);
    EACH (Private, private, team->splitter.privates) {
        Expr *owner = private->leaves || team->sharing == SHARE_IN_ROUNDS ? part : chunk;
        Expr *place = !chunk && private->reduction ? ir_use(module, private->shared) : copy_of(module, private, owner);
        map_put(module->arena, &substitution, private->pointer, pointer_to(module, place));
    }
    EACH (Table, table, team->tables.list)
        if (table->stride)
            map_put(module->arena, &substitution, table->stride, chunk ? table->rows : ir_long(module, 0));
    ir_add_value(module, block, STMT_EVALUATE, ir_substitute(module, call, &substitution));
}

/* `code` is what the thread of `part` does. */
static void add_threads(const Team *team, Block *block, Variable *part, Block code)
{
    Module *module = team->module;
    Stmt *threads = ir_add_for(module, block, part, ir_int(module, 0), team->parts);
    threads->schedule = SCHEDULE_THREADS;
    if (code.count == 1 && code.items[0]->kind == STMT_EVALUATE)
        threads->body = code;
    else
        ir_add_value(module, &threads->body, STMT_EVALUATE, outline_code(team, "part", code));
}

/* ---- Scalars ---- */

static void declare_scalars(const Team *team, Block *block)
{
    Expr *copies = has_many_chunks(team) ? team->chunks : ir_int(team->module, MOST_THREADS);
    EACH (Private, private, team->splitter.privates)
        if (!private->leaves)
            declare_copies(team->module, block, private, copies, NULL);
}

static void start_scalars(const Team *team, Block *block, Expr *owner, bool of_scans)
{
    Module *module = team->module;
    EACH (Private, private, team->splitter.privates)
        if (!private->leaves && is_scanned(private) == of_scans)
            ir_add_assign(module, block, copy_of(module, private, owner),
                          reduction_start(module, private->reduction->op, ir_use(module, private->shared)));
}

static Stmt *add_each_copy(const Team *team, Block *block)
{
    Expr *count = team->sharing == SHARE_IN_ROUNDS ? team->parts : team->chunks;
    return add_counting_loop(team->module, block, count == team->parts ? "part" : "chunk", ir_int(team->module, 0),
                             count);
}

static void add_threads_and_combine(const Team *team, Block *block, Variable *part, Block code)
{
    Module *module = team->module;
    Stmt *starts = add_each_copy(team, block);
    start_scalars(team, &starts->body, ir_use(module, starts->variable), false);
    add_threads(team, block, part, code);
    Stmt *combines = add_each_copy(team, block);
    add_scalar_combines(&team->splitter, &combines->body, ir_use(module, combines->variable));
}

/* ---- The ways of sharing ---- */

/* How many chunks have been taken from each part's share. A counter has the row that claim_chunk expects. */
static Expr *add_counters(const Team *team, Block *block)
{
    Module *module = team->module;
    const Type *line = type_array(module, type_scalar(TYPE_INT), ir_int(module, 32));
    Variable *taken = ir_temporary(module, type_array(module, line, team->parts), "taken");
    taken->location = team->splitter.loop->location;
    ir_add_declare(module, block, taken, NULL);
    Stmt *parts = add_counting_loop(module, block, "part", ir_int(module, 0), team->parts);
    Expr *own = ir_index(module, ir_use(module, taken), ir_use(module, parts->variable));
    ir_add_assign(module, &parts->body, ir_index(module, own, ir_int(module, 0)), ir_int(module, 0));
    return ir_decay(module, ir_use(module, taken));
}

static void take_by_need(const Team *team, Block *code, Expr *part, Expr *taken)
{
    Module *module = team->module;
    Expr *emptied = ir_add_temporary(module, code, "emptied", ir_int(module, 0));
    Block *turn = &ir_add(module, code, ir_stmt(module, STMT_LOOP, (Location){0}))->body;
    Expr *claim = PRELUDE(module, "claim_chunk", part, team->parts, team->chunks, taken, ir_address(module, emptied));
    Expr *chunk = add_constant(module, turn, "chunk", claim);
    ir_add_break_if(module, turn, ir_binary(module, OP_LESS, chunk, ir_int(module, 0)), (Location){0});
    add_call(team, turn, team->range, chunk, part);
}

static Expr *chunk_of_turn(const Team *team, Expr *turn, Expr *part)
{
    return ir_binary(team->module, OP_ADD, ir_binary(team->module, OP_MULTIPLY, turn, team->parts), part);
}

static void take_by_turn(const Team *team, Block *code, Expr *part)
{
    Module *module = team->module;
    Expr *count = ir_binary(module, OP_DIVIDE, team->chunks, team->parts);
    Stmt *turns = add_counting_loop(module, code, "turn", ir_int(module, 0), count);
    Expr *chunk =
        add_constant(module, &turns->body, "chunk", chunk_of_turn(team, ir_use(module, turns->variable), part));
    add_call(team, &turns->body, team->range, chunk, part);
}

static void share_chunks(Team *team, Block *block)
{
    Module *module = team->module;
    Expr *each = NULL;
    if (team->sharing != SHARE_ONCE)
        each = PRELUDE(module, "chunk_count", team->work, team->parts, param_of(team->mapper, PARAM_THREAD_CHUNKS),
                       param_of(team->mapper, PARAM_THREAD_WORK));
    team->chunks = add_cuts(team->mapper, block, team->levels, team->parts, each);
    declare_scalars(team, block);

    Variable *counter = ir_temporary(module, team->parts->type, "part");
    Expr *part = ir_use(module, counter);
    Block code = {0};
    add_table_starts(module, &code, &team->tables, part);
    if (team->sharing == SHARE_BY_NEED)
        take_by_need(team, &code, part, add_counters(team, block));
    else if (team->sharing == SHARE_BY_TURN)
        take_by_turn(team, &code, part);
    else
        add_call(team, &code, team->range, part, part);
    add_table_folds(module, &code, &team->tables, part);
    add_threads_and_combine(team, block, counter, code);
}

/* In each round a thread runs the block that it totalled in the last, and totals its next. So threads wait for one
 * another once a block, and read it from memory once. */
static void share_scan(Team *team, Block *block)
{
    Module *module = team->module;
    Expr *zero = ir_int(module, 0), *one = ir_int(module, 1), *rounds = one;
    if (team->mapper->options->restructures)
        rounds = add_constant(module, block, "rounds",
                              PRELUDE(module, "round_count", iteration_count(module, team->splitter.loop), team->parts,
                                      param_of(team->mapper, PARAM_SCAN_BLOCK)));
    Expr *blocks = add_constant(module, block, "blocks", ir_binary(module, OP_MULTIPLY, rounds, team->parts));
    team->chunks = add_cuts(team->mapper, block, team->levels, blocks, NULL);
    declare_scalars(team, block);

    Stmt *loop = add_counting_loop(module, block, "turn", zero, ir_binary(module, OP_ADD, rounds, one));
    Variable *counter = ir_temporary(module, team->parts->type, "part");
    Expr *turn = ir_use(module, loop->variable), *part = ir_use(module, counter);
    Expr *has_more = ir_binary(module, OP_LESS, turn, rounds);
    Block code = {0};
    Expr *next = add_constant(module, &code, "block", chunk_of_turn(team, turn, part));
    Stmt *has_last = ir_add_if(module, &code, ir_binary(module, OP_GREATER, turn, zero));
    add_call(team, &has_last->body, team->range, ir_binary(module, OP_SUBTRACT, next, team->parts), part);
    add_table_starts(module, &has_last->otherwise, &team->tables, part);
    Block *totals = &ir_add_if(module, &code, has_more)->body;
    start_scalars(team, totals, part, true);
    add_call(team, totals, outline_code(team, "totals", totals_block(&team->splitter)), next, part);

    add_threads_and_combine(team, &loop->body, counter, code);
    Stmt *prefixes = add_each_copy(team, &ir_add_if(module, &loop->body, has_more)->body);
    add_prefixes(&team->splitter, &prefixes->body, ir_use(module, prefixes->variable));
}

/* ---- The whole ---- */

static void declare_storage(const Team *team, Block *block)
{
    Module *module = team->module;
    EACH (Private, private, team->splitter.privates) {
        if (private->reduction)
            continue;
        Expr *length = padded_length(module, private->leaves, type_leaf(private->shared->type));
        declare_copies(module, block, private, team->parts, length);
    }
}

/* Even an OpenMP region of one thread costs a microsecond. Returns the block for loops that need one. */
static Block *add_small_case(Team *team, Block *block, int rotation)
{
    Module *module = team->module;
    Expr *one = ir_int(module, 1), *is_alone = ir_binary(module, OP_EQUAL, team->parts, one);
    if (rotation) {
        Expr *copies = PRELUDE(module, "copy_count", ir_binary(module, OP_DIVIDE, team->work, team->parts),
                               team->tables.bytes, ir_int(module, LARGEST_ROTATED_TABLES), ir_int(module, rotation),
                               param_of(team->mapper, PARAM_THREAD_WORK));
        team->tables.copies = add_constant(module, block, "copies", copies);
        is_alone = ir_binary(module, OP_AND, is_alone, ir_binary(module, OP_EQUAL, team->tables.copies, one));
    }
    Stmt *is_small = ir_add_if(module, block, is_alone);
    add_call(team, &is_small->body, team->range, NULL, ir_int(module, 0));
    return &is_small->otherwise;
}

void map_loop_to_threads(Mapper *mapper, Stmt *loop, Block *out)
{
    Module *module = mapper->module;
    bool restructures = mapper->options->restructures;
    Block block = {0};
    settle_range(module, loop, &block);
    Team team = {.mapper = mapper, .module = module};
    team.work_of_each = estimate_work(mapper, loop);
    team.work = add_constant(module, &block, "work",
                             ir_binary(module, OP_MULTIPLY, team.work_of_each, iteration_count(module, loop)));
    bool is_uneven = restructures && has_uneven_iterations(mapper, loop);
    StripForecast strips =
        has_scan(loop) || runs_work_items(mapper) ? (StripForecast){0} : forecast_strips(mapper, loop);
    team.splitter = begin_split(mapper, loop);
    team.levels = find_levels(mapper, loop, &team.splitter.effects);
    team.levels.items[0]->strips = strips;
    team.tables = find_tables(&team.splitter);
    team.sharing = choose_sharing(&team, is_uneven);
    name_counts(module, &block, team.levels);
    team.parts = add_constant(module, &block, "parts", choose_parts(&team, &block));

    open_levels(&team.splitter, team.levels);
    Block range = range_block(&team.splitter);
    int rotation = restructures && !has_scan(loop) ? rotate_copies(&team.splitter, &team.tables, &range) : 0;
    team.range = outline_code(&team, "range", range);
    team.range->function->stays_apart = has_many_chunks(&team);
    declare_storage(&team, &block);
    Block *large = add_small_case(&team, &block, rotation);
    declare_tables(module, large, &team.tables, team.parts);
    if (team.sharing == SHARE_IN_ROUNDS)
        share_scan(&team, large);
    else
        share_chunks(&team, large);
    add_table_merges(mapper, large, &team.tables, team.parts);
    describe(&team);
    replace_stmt(module, loop, block, out);
}

void map_to_threads(Module *module, const PassOptions *options)
{
    map_outermost_loops(module, options, map_loop_to_threads);
}
