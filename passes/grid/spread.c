/* Turns an inner nest into the iterations of one thread, and combines what the threads have reduced. */
#include "passes/grid/group.h"

enum { CHUNK_STRETCH = 4 };

static const char *const spread_mapping = "threads of the group";

/* ---- A thread's iterations ---- */

/* The nest's body for one point of its flattened range. Each level's counter is a digit of the point. */
static Block body_at(Module *module, const InnerNest *nest, Exprs counts, Expr *point)
{
    Block inner = {0};
    Expr *below = ir_int(module, 1);
    for (size_t i = counts.count; i-- > 0;) {
        const Level *level = nest->levels.items[i];
        Stmt *loop = level->loop;
        Expr *digit = ir_binary(module, OP_DIVIDE, point, below);
        if (i > 0)
            digit = ir_binary(module, OP_REMAINDER, digit, counts.items[i]);
        below = product(module, below, counts.items[i]);

        Block outer = {0}, *body = &outer;
        loop->variable->is_const = true;
        Stmt *counter = ir_add_declare(module, &outer, loop->variable, sum(module, loop->first, digit));
        if (i > 0)
            counter->remarks = (Remarks){false, loop->remarks.leading, loop->remarks.trailing};
        if (level->is_capped)
            body =
                &ir_add_if(module, body, ir_binary(module, OP_LESS, ir_use(module, loop->variable), loop->bound))->body;
        EACH (Stmt, stmt, loop->body) {
            if (i + 1 < nest->levels.count && stmt == nest->levels.items[i + 1]->loop)
                ir_add_all(module, body, inner);
            else
                ir_add(module, body, stmt);
        }
        inner = outer;
    }
    return inner;
}

static Exprs settle_counts(Module *module, const InnerNest *nest, Block *before)
{
    Exprs counts = {0};
    EACH (Level, level, nest->levels) {
        Expr *count = level->count;
        if (!ir_is_constant(count))
            count = add_constant(module, before, arena_format(module->arena, "%s_count", level->loop->variable->name),
                                 ir_builtin(module, BUILTIN_MAX, count->type, EXPRS(module, count, ir_int(module, 0))));
        else if (!ir_is_constant(nest->total) || nest->total->integer > INT32_MAX / 2)
            count = ir_convert(module, count, nest->total->type);
        PUSH(module->arena, counts, count);
    }
    return counts;
}

static Stmt *add_points(const Team *team, const InnerNest *nest, Spread *spread)
{
    Module *module = team->module;
    Exprs counts = settle_counts(module, nest, &spread->before);
    Expr *total = ir_int(module, 1);
    EACH (Expr, count, counts)
        total = product(module, total, count);
    Stmt *points = ir_add(module, &spread->work, ir_stmt(module, STMT_LOOP, nest->levels.items[0]->loop->location));
    Expr *point = ir_add_temporary(module, &points->init, "point", ir_convert(module, team->rank, total->type));
    points->condition = ir_binary(module, OP_LESS, point, total);
    ir_add_assign(module, &points->advance, point, sum(module, point, team->size));
    points->body = body_at(module, nest, counts, point);
    return points;
}

/* Registers cannot be indexed, so the turns are unrolled. */
static Stmt *add_turns(const Group *group, const InnerNest *nest, Spread *spread)
{
    Module *module = group->module;
    const Team *team = &group->grid->team;
    Block *block = &spread->work;
    Expr *turn = ir_int(module, 0), *point = team->rank, *total = ir_int(module, nest->total->integer);
    Exprs counts = settle_counts(module, nest, &spread->before);
    if (turns_of(group, nest) > 1 || ir_block_escapes(LAST(nest->levels)->loop->body, STMT_CONTINUE)) {
        Stmt *turns = ir_add_for(module, block, ir_temporary(module, turn->type, "turn"), turn,
                                 ir_int(module, turns_of(group, nest)));
        turns->unroll = UNROLL_FULLY;
        turn = ir_use(module, turns->variable);
        block = &turns->body;
        point = add_constant(module, block, "point", sum(module, product(module, turn, team->size), team->rank));
    }
    use_registers(group, nest, turn);
    Block body = body_at(module, nest, counts, point);
    if (total->integer % group->exact_size)
        ir_add_if(module, block, ir_binary(module, OP_LESS, point, total))->body = body;
    else if (block == &spread->work)
        ir_add(module, block, ir_stmt(module, STMT_BLOCK, (Location){0}))->body = body;
    else
        ir_add_all(module, block, body);
    return LAST(spread->work);
}

static Expr *add_stretch_end(Module *module, Block *block, const Stmt *loop, bool is_last, Expr *at)
{
    return add_constant(module, block, arena_format(module->arena, is_last ? "%s_to" : "%s_from", loop->variable->name),
                        ir_convert(module, at, loop->variable->type));
}

/* Where order matters, each thread takes one stretch of the range. */
static void narrow_to_stretch(const Team *team, Stmt *loop, Block *before)
{
    Module *module = team->module;
    Expr *ends[2];
    for (int edge = 0; edge < 2; edge++) {
        Expr *at = call_prelude(
            module, "part_start",
            EXPRS(module, loop->first, loop->bound, sum(module, team->rank, ir_int(module, edge)), team->size));
        ends[edge] = add_stretch_end(module, before, loop, edge, at);
    }
    loop->first = ends[0];
    loop->bound = ends[1];
}

/* Long stretches would not coalesce, so the group can take a scan in chunks, if all its threads have the results. */
static bool can_take_in_chunks(const Group *group, const InnerNest *nest)
{
    const Stmt *loop = nest->levels.items[0]->loop;
    EACH (Reduction, reduction, loop->reductions)
        if (reduction->companions.count ||
            !(is_replicated(group, reduction->variable) || is_reduced_by_grid(group, reduction->variable)))
            return false;
    bool is_short = ir_is_constant(nest->total) && nest->total->integer <= (int64_t)LARGEST_GROUP * CHUNK_STRETCH;
    return has_scan(loop) && !is_short && group->grid->mapper->options->restructures &&
           !group->grid->effects.has_assertion;
}

/* Appends the loop over the chunks, and narrows `loop` to one. */
static Stmt *add_chunks(const Team *team, Stmt *loop, Block *block)
{
    Module *module = team->module;
    const Type *wide = type_scalar(TYPE_LONG);
    Expr *length = product(module, team->size, ir_int(module, CHUNK_STRETCH));
    Stmt *chunks = ir_add(module, block, ir_stmt(module, STMT_LOOP, loop->location));
    Expr *chunk = ir_add_temporary(module, &chunks->init, "chunk", ir_convert(module, loop->first, wide));
    chunks->condition = ir_binary(module, OP_LESS, chunk, loop->bound);
    chunks->unroll = 1;
    ir_add_assign(module, &chunks->advance, chunk, sum(module, chunk, length));
    Expr *start = sum(module, chunk, product(module, team->rank, ir_int(module, CHUNK_STRETCH))), *ends[2];
    for (int edge = 0; edge < 2; edge++) {
        Expr *at = sum(module, start, ir_int(module, (int64_t)edge * CHUNK_STRETCH));
        ends[edge] = add_stretch_end(module, &chunks->body, loop, edge,
                                     ir_builtin(module, BUILTIN_MIN, wide, EXPRS(module, at, loop->bound)));
    }
    loop->first = ends[0];
    loop->bound = ends[1];
    return chunks;
}

/* ---- Clauses ---- */

static Expr *add_own_copy(Module *module, Block *block, const Variable *variable, const char *suffix, Expr *value)
{
    Variable *copy = ir_temporary(module, variable->type, "%s_%s", variable->name, suffix);
    ir_add_declare(module, block, copy, value);
    return ir_use(module, copy);
}

static Expr *add_result(Module *module, Spread *spread, const Variable *variable, Expr *collective)
{
    return add_constant(module, &spread->collectives, arena_format(module->arena, "%s_all", variable->name),
                        collective);
}

/* Runs the updates alone, for the total of the thread's stretch. */
static Map add_scan_totals(const Group *group, const Stmt *loop, Block *before)
{
    Module *module = group->module;
    Stmt totals = *loop;
    Map copies = {0};
    slice_scan(group->points_to, loop, &totals.body);
    totals.remarks = (Remarks){0};
    EACH (Reduction, reduction, loop->reductions)
        if (reduction->is_scan)
            map_put(module->arena, &copies, reduction->variable,
                    add_own_copy(module, before, reduction->variable, "part",
                                 reduction_start(module, reduction->op, ir_use(module, reduction->variable))));
    ir_add_all(module, before, ir_clone_block(module, ir_block_of(&(Stmt *){&totals}), &copies));
    return copies;
}

static void take_from(Team *team, Spread *spread, Expr *rank, Variable *variable, Expr *start, Map *copies)
{
    Module *module = team->module;
    Expr *mine = add_own_copy(module, &spread->before, variable, "own", start);
    map_put(module->arena, copies, variable, mine);
    ir_add_assign(module, &spread->results, ir_use(module, variable),
                  add_result(module, spread, variable, team_broadcast(team, rank, mine)));
}

static void privatize_best(Team *team, Spread *spread, const Reduction *reduction, Map *copies)
{
    Module *module = team->module;
    Variable *winner = ir_temporary(module, type_scalar(TYPE_INT), "winner");
    Stmt *choice = ir_add_declare(module, &spread->collectives, winner, NULL);
    take_from(team, spread, ir_use(module, winner), reduction->variable, ir_use(module, reduction->variable), copies);
    EACH (Variable, companion, reduction->companions)
        take_from(team, spread, ir_use(module, winner), companion, ir_use(module, companion), copies);
    choice->value = team_winner(team, reduction->op, map_get(copies, reduction->variable));
}

/* Only the winner's value is not the neutral of a sum. */
static void take_winners(Team *team, Spread *spread, Expr *wins, Expr *is_found, Variable *variable, Expr *mine)
{
    Module *module = team->module;
    Expr *offer =
        ir_coerce(module, ir_select(module, wins, mine, reduction_start(module, REDUCE_ADD, mine)), mine->type);
    Expr *now = ir_use(module, variable),
         *winners = add_result(module, spread, variable, team_reduce(team, REDUCE_ADD, offer));
    ir_add_assign(module, &spread->results, now, ir_select(module, is_found, winners, now));
}

/* The threads' iterations interleave, so each notes where it found its best, and the earliest of equals wins. */
static void privatize_search(Team *team, Spread *spread, Stmt *loop, const Reduction *reduction, Map *copies)
{
    Module *module = team->module;
    Variables variables = {0};
    PUSH(module->arena, variables, reduction->variable);
    EACH (Variable, companion, reduction->companions)
        PUSH(module->arena, variables, companion);
    EACH (Variable, variable, variables)
        map_put(module->arena, copies, variable,
                add_own_copy(module, &spread->before, variable, "own", ir_use(module, variable)));
    Expr *counter = ir_use(module, loop->variable);
    Expr *never = ir_integer(module, counter->type, counter->type->kind == TYPE_LONG ? INT64_MAX : INT32_MAX);
    Expr *found_at = ir_add_temporary(module, &spread->before, "found_at", never);
    note_improvements(module, &loop->body, reduction->variable, found_at, counter);
    Expr *first = add_first_found(team, &spread->collectives, reduction->op, map_get(copies, reduction->variable),
                                  found_at, never);
    Expr *is_found = ir_binary(module, OP_NOT_EQUAL, first, never);
    Expr *wins = ir_binary(module, OP_AND, is_found, ir_binary(module, OP_EQUAL, found_at, first));
    EACH (Variable, variable, variables)
        take_winners(team, spread, wins, is_found, variable, map_get(copies, variable));
}

/* Each thread already has a copy of what the whole grid reduces. */
static void privatize(const Group *group, Stmt *loop, bool is_ordered, Spread *spread)
{
    Module *module = group->module;
    Team *team = &group->grid->team;
    Map copies = {0}, totals = has_scan(loop) ? add_scan_totals(group, loop, &spread->before) : (Map){0};
    EACH (Reduction, reduction, loop->reductions) {
        Variable *variable = reduction->variable;
        Expr *now = ir_use(module, variable);
        if (reduction->is_scan) {
            take_from(team, spread, ir_binary(module, OP_SUBTRACT, team->size, ir_int(module, 1)), variable,
                      team_prefix(team, reduction->op, now, map_get(&totals, variable)), &copies);
        } else if (!is_plain_reduction(reduction) && is_ordered) {
            privatize_best(team, spread, reduction, &copies);
        } else if (!is_plain_reduction(reduction)) {
            privatize_search(team, spread, loop, reduction, &copies);
        } else if (!is_reduced_by_grid(group, variable)) {
            Expr *mine =
                add_own_copy(module, &spread->before, variable, "own", reduction_start(module, reduction->op, now));
            map_put(module->arena, &copies, variable, mine);
            add_combine(module, &spread->results, reduction->op, now,
                        add_result(module, spread, variable, team_reduce(team, reduction->op, mine)));
        }
    }
    ir_substitute_block(module, loop->body, &copies);
}

Spread spread_nest(Group *group, InnerNest *nest)
{
    Module *module = group->module;
    const Team *team = &group->grid->team;
    Stmt *loop = nest->levels.items[0]->loop, *spread_loop = loop;
    Spread spread = {0};
    loop->mapping = spread_mapping;
    bool is_flattened = nest->uses_registers || nest->levels.count > 1;
    settle_range(module, loop, &spread.before);
    Spread outside = {0};
    Stmt *chunks = NULL;
    if (can_take_in_chunks(group, nest)) {
        outside.before = spread.before;
        spread.before = (Block){0};
        chunks = add_chunks(team, loop, &outside.work);
    } else if (nest->is_ordered)
        narrow_to_stretch(team, loop, &spread.before);
    privatize(group, loop, nest->is_ordered, &spread);

    if (is_flattened) {
        spread_loop = nest->uses_registers ? add_turns(group, nest, &spread) : add_points(team, nest, &spread);
        spread_loop->location = loop->location;
        spread_loop->range = loop->range;
        spread_loop->mapping = loop->mapping;
    } else {
        if (group->held_rows)
            take_held_round(group, nest, &spread.before);
        else if (nest->rounds)
            sweep(nest->rounds, (Sweepers){team->rank, team->size, ir_int(module, 0), ir_int(module, 1)}, loop);
        else if (!nest->is_ordered)
            spread_over_team(team, loop);
        ir_add(module, &spread.work, loop);
    }
    Remarks remarks = loop->remarks;
    spread_loop->remarks = (Remarks){.trailing = remarks.trailing};
    Stmt *first = spread.before.count ? spread.before.items[0] : spread_loop;
    first->remarks.blank_line_before = remarks.blank_line_before;
    first->remarks.leading = remarks.leading;
    make_serial(spread.before);
    make_serial(spread.work);
    if (!chunks)
        return spread;
    const Block parts[] = {spread.before, spread.work, spread.collectives, spread.results};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ir_add_all(module, &chunks->body, parts[i]);
    return outside;
}
