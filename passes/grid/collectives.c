/* Each operation is a function in which the threads post their values on a board in group memory, and read the answer
 * from it. It ends with a barrier, so that the next can use the same board. */
#include "passes/grid/grid.h"

#include <string.h>

enum { GATHERERS = 16, WARP_BITS = 5 };

typedef struct {
    Module *module;
    Function *function;
    Expr *board, *rank, *mine;
} Collective;

static const char *const op_names[] = {
    [REDUCE_ADD] = "sum",         [REDUCE_MULTIPLY] = "product", [REDUCE_MIN] = "min",         [REDUCE_MAX] = "max",
    [REDUCE_BIT_AND] = "bit_and", [REDUCE_BIT_OR] = "bit_or",    [REDUCE_BIT_XOR] = "bit_xor", [REDUCE_AND] = "all",
    [REDUCE_OR] = "any",          [REDUCE_ARGMIN] = "argmin",    [REDUCE_ARGMAX] = "argmax",
};

static const char *type_word(Module *module, const Type *type)
{
    const char *spelling = type->name ? type->name : type_spelling(module, type);
    return starts_with(spelling, "unsigned ") ? arena_format(module->arena, "u%s", strchr(spelling, ' ') + 1)
                                              : spelling;
}

Team team_for(const Mapper *mapper)
{
    const PassOptions *options = mapper->options;
    return (Team){.module = mapper->module,
                  .has_warps = options->restructures && options->has_warps,
                  .may_have_warps = options->restructures && !options->has_warps};
}

Expr *add_whole_group_size(const Mapper *mapper, Block *host)
{
    Module *module = mapper->module;
    Expr *most = ir_int(module, LARGEST_GROUP);
    if (mapper->options->has_warps)
        return most;
    Function *ask = ir_support(module, "kcc_whole_group", most->type);
    ask->takes_call = true;
    return add_constant(module, host, "threads", ir_call(module, ask, EXPRS(module, most)));
}

void rank_whole_group(Team *team, int axes)
{
    Module *module = team->module;
    Expr *rank = ir_int(module, 0), *size = ir_int(module, 1);
    for (int axis = axes; axis-- > 0;) {
        Expr *threads = along(module, BUILTIN_LOCAL_SIZE, axis);
        rank = sum(module, product(module, rank, threads), along(module, BUILTIN_LOCAL_ID, axis));
        size = product(module, size, threads);
    }
    team->rank = add_constant(module, &team->declarations, "thread", rank);
    team->size = add_constant(module, &team->declarations, "threads", size);
}

Variable *add_group_array(Team *team, const Type *element, int64_t count, const char *name)
{
    Module *module = team->module;
    Variable *array = ir_temporary(module, type_array(module, element, ir_int(module, count)), "%s", name);
    array->storage = STORAGE_GROUP;
    ir_add_declare(module, &team->declarations, array, NULL);
    return array;
}

static Variable *board_for(Team *team, const Type *type, int length)
{
    Module *module = team->module;
    EACH (Variable, board, team->boards)
        if (board->type->element == type && board->type->extent->integer >= length)
            return board;
    PUSH(module->arena, team->boards,
         add_group_array(team, type, length, arena_format(module->arena, "%s_board", type_word(module, type))));
    return LAST(team->boards);
}

Name collective_name(Module *module, const char *what, ReduceOp op, const Type *type)
{
    return intern_format(module->context, "%s_%s_%s", what, op_names[op], type_word(module, type));
}

Function *collective_function(Module *module, Name name, const Type *result, const char *comment)
{
    EACH (Function, function, module->functions)
        if (function->name == name && function->is_generated && function->result == result)
            return function;
    Function *function = ir_function(module, FUNCTION_HELPER, name, result);
    function->is_generated = function->on_device = true;
    PUSH(module->arena, function->remarks.leading,
         arena_copy(module->arena, &(Comment){comment, true, false}, sizeof(Comment)));
    PUSH(module->arena, module->functions, function);
    return function;
}

static Expr *add_parameter(const Collective *collective, const Type *type, const char *name)
{
    Module *module = collective->module;
    return ir_use(module, ir_add_parameter(module, collective->function, ir_temporary(module, type, "%s", name)));
}

/* Finds the function, or begins it with the parameters that all have. True if its body is yet to be written. */
static bool begin(Collective *collective, Name name, const Type *type, const Type *result, const char *comment)
{
    Module *module = collective->module;
    collective->function = collective_function(module, name, result, comment);
    if (collective->function->parameters.count)
        return false;
    collective->board = add_parameter(collective, type_pointer(module, type, false), "board");
    collective->rank = add_parameter(collective, type_scalar(TYPE_INT), "rank");
    collective->mine = add_parameter(collective, type, "mine");
    return true;
}

static Expr *posted(const Collective *collective, Expr *rank)
{
    return ir_index(collective->module, collective->board, rank);
}

void add_group_barrier(Module *module, Block *block)
{
    ir_add(module, block, ir_stmt(module, STMT_BARRIER, (Location){0}));
}

static void end(const Collective *collective, Expr *answer)
{
    add_group_barrier(collective->module, &collective->function->body);
    ir_add_value(collective->module, &collective->function->body, STMT_RETURN, answer);
}

static Expr *call(Team *team, const Collective *collective, int length, Expr *mine, Expr *last)
{
    Module *module = team->module;
    Expr *first = team->number ? product(module, team->number, team->size) : ir_int(module, 0);
    Expr *board = ir_address(module, ir_index(module, ir_use(module, board_for(team, mine->type, length)), first));
    return ir_call(module, collective->function, EXPRS(module, board, team->rank, mine, last));
}

/* ---- Warps ---- */

Expr *warp_call(Module *module, const char *snippet, const Type *result, Exprs arguments)
{
    Function *function = ir_support(module, snippet, result);
    function->is_pure = false;
    return ir_call(module, function, arguments);
}

/* Puts the body so far, which ends in a return, under OpenCL's test for a device that has warps. */
static void keep_for_warps(const Collective *collective)
{
    Module *module = collective->module;
    Block *body = &collective->function->body, written = *body;
    *body = (Block){0};
    ir_add_if(module, body, call_support(module, "kcc_has_warps", TYPE_BOOL, (Exprs){0}))->body = written;
}

/* A loop over the powers of two below a warp's width. */
static Block *add_distances(Module *module, Block *block, Expr **distance)
{
    Stmt *bits = ir_add_for(module, block, ir_temporary(module, type_scalar(TYPE_INT), "bit"), ir_int(module, 0),
                            ir_int(module, WARP_BITS));
    bits->unroll = UNROLL_FULLY;
    *distance = ir_binary(module, OP_SHIFT_LEFT, ir_int(module, 1), ir_use(module, bits->variable));
    return &bits->body;
}

void add_warp_reduction(Module *module, Block *block, ReduceOp op, Expr *mine, Expr *width)
{
    Expr *distance = NULL;
    block = add_distances(module, block, &distance);
    if (!ir_is_integer(width, WARP_WIDTH))
        block = &ir_add_if(module, block, ir_binary(module, OP_LESS, distance, width))->body;
    Expr *other = warp_call(module, "kcc_from_partner", mine->type, EXPRS(module, mine, distance));
    add_combine(module, block, op, mine, add_constant(module, block, "other", other));
}

/* ---- Reductions ---- */

static void add_gathering(const Collective *collective, Block *block, ReduceOp op, Expr *total, Expr *first, Expr *end,
                          int step)
{
    Module *module = collective->module;
    Stmt *others = ir_add_for(module, block, ir_temporary(module, first->type, "other"), first, end);
    others->step = ir_int(module, step);
    /* Unrolled, it takes registers from the loads of the loop before it. */
    others->unroll = 1;
    add_combine(module, &others->body, op, total, posted(collective, ir_use(module, others->variable)));
}

/* Leaves on the board a total for each of the first `gatherers`. Gives how many there are. */
static Expr *add_round(const Collective *collective, ReduceOp op, int gatherers, Expr *posts)
{
    Module *module = collective->module;
    Block *body = &collective->function->body;
    Expr *rank = collective->rank, *count = ir_int(module, gatherers);
    Block *gathering = &ir_add_if(module, body, ir_binary(module, OP_LESS, rank, count))->body;
    add_gathering(collective, gathering, op, collective->mine, sum(module, rank, count), posts, gatherers);
    ir_add_assign(module, gathering, posted(collective, rank), collective->mine);
    add_group_barrier(module, body);
    return ir_builtin(module, BUILTIN_MIN, posts->type, EXPRS(module, posts, count));
}

/* In three rounds, of which every thread makes only the short last one. A tree would be no quicker, and PoCL 3.1 is
 * slow, and at times wrong, with barriers in loops. */
static void write_reduce(Collective *collective, ReduceOp op, Expr *size)
{
    enum { LAST_GATHERERS = 4 };
    Module *module = collective->module;
    Block *body = &collective->function->body;
    ir_add_assign(module, body, posted(collective, collective->rank), collective->mine);
    add_group_barrier(module, body);
    Expr *posts = add_round(collective, op, LAST_GATHERERS, add_round(collective, op, WARP_WIDTH, size));
    Expr *total = ir_add_temporary(module, body, "total", posted(collective, ir_int(module, 0)));
    add_gathering(collective, body, op, total, ir_int(module, 1), posts, 1);
    end(collective, total);
}

/* Each warp posts one value. A team that is part of a group has a power of two of its threads, and needs no board if
 * it is within a warp. A whole group need not be made of whole warps. */
static void write_warp_reduce(Collective *collective, ReduceOp op, Expr *size, bool is_part)
{
    Module *module = collective->module;
    Block *body = &collective->function->body;
    Expr *mine = collective->mine;
    Expr *width = ir_int(module, WARP_WIDTH), *bits = ir_int(module, WARP_BITS), *zero = ir_int(module, 0);
    if (is_part) {
        add_warp_reduction(module, body, op, mine, size);
        /* A shuffle does not order the team's accesses to its arrays, as callers expect of a collective. */
        Block *within_warp = &ir_add_if(module, body, ir_binary(module, OP_LESS_EQUAL, size, width))->body;
        ir_add_value(module, within_warp, STMT_EVALUATE,
                     warp_call(module, "kcc_meet_warp", type_scalar(TYPE_VOID), (Exprs){0}));
        ir_add_value(module, within_warp, STMT_RETURN, mine);
    } else {
        bits = add_constant(module, body, "bits",
                            ir_select(module, ir_binary(module, OP_REMAINDER, size, width), zero, bits));
        add_warp_reduction(module, &ir_add_if(module, body, bits)->body, op, mine, width);
    }
    Expr *warp = add_constant(module, body, "warp", ir_binary(module, OP_SHIFT_RIGHT, collective->rank, bits));
    Expr *is_first = ir_binary(module, OP_EQUAL, collective->rank, ir_binary(module, OP_SHIFT_LEFT, warp, bits));
    ir_add_assign(module, &ir_add_if(module, body, is_first)->body, posted(collective, warp), mine);
    add_group_barrier(module, body);
    Expr *warps = add_constant(module, body, "warps", ir_binary(module, OP_SHIFT_RIGHT, size, bits));
    Expr *own =
        ir_binary(module, OP_BIT_AND, collective->rank, ir_binary(module, OP_SUBTRACT, warps, ir_int(module, 1)));
    Expr *total = ir_add_temporary(module, body, "total", posted(collective, is_part ? own : zero));
    if (is_part)
        add_warp_reduction(module, body, op, total, warps);
    else
        add_gathering(collective, body, op, total, ir_int(module, 1), warps, 1);
    end(collective, total);
}

Expr *team_reduce(Team *team, ReduceOp op, Expr *mine)
{
    Module *module = team->module;
    Collective collective = {.module = module};
    bool has_warps = team->has_warps && !team->is_interleaved;
    const char *what = team->is_interleaved ? "column" : team->number ? "row" : "group";
    const char *comment = team->number
                              ? arena_format(module->arena, "Combines a value from each thread that shares a %s.", what)
                              : "Combines a value from each thread of the group.";
    if (begin(&collective, collective_name(module, what, op, mine->type), mine->type, mine->type, comment)) {
        Expr *size = add_parameter(&collective, type_scalar(TYPE_INT), "size");
        if (team->may_have_warps && team->number && !team->is_interleaved) {
            write_warp_reduce(&collective, op, size, true);
            keep_for_warps(&collective);
        }
        if (has_warps)
            write_warp_reduce(&collective, op, size, team->number != NULL);
        else
            write_reduce(&collective, op, size);
    }
    return call(team, &collective, LARGEST_GROUP, mine, team->size);
}

/* ---- In order ---- */

/* Leaves on the board, for each thread, its value combined with the earlier ones of its run. Gives the runs' length. */
static int add_run_prefixes(const Collective *collective, ReduceOp op, bool has_warps)
{
    Module *module = collective->module;
    Block *body = &collective->function->body;
    Expr *rank = collective->rank, *mine = collective->mine,
         *length = ir_int(module, has_warps ? WARP_WIDTH : GATHERERS);
    Expr *place = ir_binary(module, OP_REMAINDER, rank, length), *distance = NULL;
    if (has_warps) {
        Block *step = add_distances(module, body, &distance);
        Expr *other = add_constant(module, step, "other",
                                   warp_call(module, "kcc_from_below", mine->type, EXPRS(module, mine, distance)));
        add_combine(module, &ir_add_if(module, step, ir_binary(module, OP_GREATER_EQUAL, place, distance))->body, op,
                    mine, other);
    } else {
        ir_add_assign(module, body, posted(collective, rank), mine);
        add_group_barrier(module, body);
        add_gathering(collective, body, op, mine, ir_binary(module, OP_SUBTRACT, rank, place), rank, 1);
        add_group_barrier(module, body);
    }
    ir_add_assign(module, body, posted(collective, rank), mine);
    add_group_barrier(module, body);
    return (int)length->integer;
}

static void write_prefix(const Collective *collective, ReduceOp op, Expr *total, bool has_warps)
{
    Module *module = collective->module;
    Block *body = &collective->function->body;
    int run = add_run_prefixes(collective, op, has_warps);
    Expr *previous = ir_binary(module, OP_SUBTRACT, collective->rank, ir_int(module, 1));
    add_gathering(collective, body, op, total, ir_int(module, run - 1), previous, run);
    add_combine(module, &ir_add_if(module, body, collective->rank)->body, op, total, posted(collective, previous));
    end(collective, total);
}

/* Posts each thread's value, and begins a loop over the first `count` of them. */
static Stmt *add_reading(const Collective *collective, Expr *count)
{
    Module *module = collective->module;
    Block *body = &collective->function->body;
    ir_add_assign(module, body, posted(collective, collective->rank), collective->mine);
    add_group_barrier(module, body);
    return ir_add_for(module, body, ir_temporary(module, type_scalar(TYPE_INT), "other"), ir_int(module, 0), count);
}

Expr *team_prefix(Team *team, ReduceOp op, Expr *before, Expr *mine)
{
    Module *module = team->module;
    Collective collective = {.module = module};
    if (begin(&collective, collective_name(module, "group_prefix", op, mine->type), mine->type, mine->type,
              "Combines the values of the group's earlier threads, in order.")) {
        Expr *total = add_parameter(&collective, mine->type, "total");
        if (team->may_have_warps) {
            write_prefix(&collective, op, total, true);
            keep_for_warps(&collective);
        }
        write_prefix(&collective, op, total, team->has_warps);
    }
    return call(team, &collective, LARGEST_GROUP, mine, before);
}

Expr *team_winner(Team *team, ReduceOp op, Expr *mine)
{
    Module *module = team->module;
    Collective collective = {.module = module};
    if (begin(&collective, collective_name(module, "group", op, mine->type), mine->type, type_scalar(TYPE_INT),
              "The first thread of the group that has the best value.")) {
        Expr *size = add_parameter(&collective, type_scalar(TYPE_INT), "size");
        Expr *best = ir_add_temporary(module, &collective.function->body, "best", ir_int(module, 0));
        Stmt *others = add_reading(&collective, size);
        Expr *other = ir_use(module, others->variable);
        Expr *is_better = ir_binary(module, op == REDUCE_ARGMIN ? OP_LESS : OP_GREATER, posted(&collective, other),
                                    posted(&collective, best));
        ir_add_assign(module, &ir_add_if(module, &others->body, is_better)->body, best, other);
        end(&collective, best);
    }
    return call(team, &collective, LARGEST_GROUP, mine, team->size);
}

Expr *team_broadcast(Team *team, Expr *source_rank, Expr *mine)
{
    Module *module = team->module;
    Collective collective = {.module = module};
    Name name = intern_format(module->context, "group_broadcast_%s", type_word(module, mine->type));
    if (begin(&collective, name, mine->type, mine->type, "Gives every thread of the group the value of one.")) {
        Block *body = &collective.function->body;
        Expr *source = add_parameter(&collective, type_scalar(TYPE_INT), "source");
        Expr *slot = ir_dereference(module, collective.board);
        ir_add_assign(module, &ir_add_if(module, body, ir_binary(module, OP_EQUAL, collective.rank, source))->body,
                      slot, collective.mine);
        add_group_barrier(module, body);
        end(&collective, add_constant(module, body, "value", slot));
    }
    return call(team, &collective, 1, mine, source_rank);
}
