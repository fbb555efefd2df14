/* A tile posts its own total at once, and the total of all up to it as soon as it knows that. So a warp finds what came
 * before its tile by adding up the latest tiles, back to one that knows. The snippets say how a state is posted. */
#include "passes/sums/sums.h"

/* A chain of many thousand floats would gather too much error. */
static const Type *state_type(const Type *type)
{
    return type_is_real(type) ? type_scalar(TYPE_DOUBLE) : type;
}

int words_of_state(const Type *type)
{
    return type_size(state_type(type)) > 4 ? 2 : 1;
}

static void add_post(Module *module, Block *block, Expr *states, Expr *tile, Expr *value, bool is_prefix)
{
    ir_add_value(module, block, STMT_EVALUATE,
                 warp_call(module, "kcc_post_tile", type_scalar(TYPE_VOID),
                           EXPRS(module, states, tile, value, ir_integer(module, type_scalar(TYPE_BOOL), is_prefix))));
}

typedef struct {
    Module *module;
    ReduceOp op;
    Expr *states, *tile, *neutral, *lane;
    Expr *other, *before; /* variables: this lane's tile, and the total so far */
} Search;

/* Waits for a window of tiles. Gives the first lane whose `value` is a prefix, or the warp's width. */
static Expr *add_window(const Search *search, Block *block, Expr **value)
{
    Module *module = search->module;
    *value = ir_add_temporary(module, block, "value", search->neutral);
    Exprs arguments = EXPRS(module, search->states, search->other, ir_address(module, *value));
    return add_constant(module, block, "last_needed",
                        warp_call(module, "kcc_await_tiles", search->lane->type, arguments));
}

static Expr *has_prefix(Module *module, Expr *last_needed)
{
    return ir_binary(module, OP_LESS, last_needed, ir_int(module, WARP_WIDTH));
}

static void add_in_any_order(const Search *search, Block *body)
{
    Module *module = search->module;
    Stmt *windows = ir_add(module, body, ir_stmt(module, STMT_LOOP, (Location){0}));
    Block *each = &windows->body;
    ir_add_assign(module, &windows->advance, search->other,
                  ir_binary(module, OP_SUBTRACT, search->other, ir_int(module, WARP_WIDTH)));
    Expr *value = NULL, *last = add_window(search, each, &value);
    ir_add_assign(module, &ir_add_if(module, each, ir_binary(module, OP_GREATER, search->lane, last))->body, value,
                  search->neutral);
    add_warp_reduction(module, each, search->op, value, ir_int(module, WARP_WIDTH));
    add_combine(module, each, search->op, search->before, value);
    ir_add_break_if(module, each, has_prefix(module, last), (Location){0});
}

/* Goes back to a prefix, and from there takes one total after another. Every prefix is made so, and therefore the bits
 * are the same whichever one it finds. */
static void add_in_order(const Search *search, Block *body)
{
    Module *module = search->module;
    Expr *is_found = ir_add_temporary(module, body, "is_found", ir_zero(module, type_scalar(TYPE_BOOL)));
    Stmt *windows = ir_add(module, body, ir_stmt(module, STMT_LOOP, (Location){0}));
    Block *each = &windows->body;
    Expr *width = ir_int(module, WARP_WIDTH), *value = NULL, *last = add_window(search, each, &value);
    ir_add_assign(module, &windows->advance, search->other,
                  sum(module, search->other, ir_select(module, is_found, width, ir_int(module, -WARP_WIDTH))));
    Block *restart = &ir_add_if(module, each, has_prefix(module, last))->body;
    ir_add_assign(module, restart, is_found, ir_integer(module, is_found->type, true));
    ir_add_assign(module, restart, search->before, search->neutral);
    ir_add_assign(module, &ir_add_if(module, restart, ir_binary(module, OP_GREATER, search->lane, last))->body, value,
                  search->neutral);

    each = &ir_add_if(module, each, is_found)->body;
    Stmt *lanes = ir_add_for(module, each, ir_temporary(module, width->type, "turn"), ir_int(module, 0), width);
    lanes->unroll = UNROLL_FULLY;
    Expr *source = ir_binary(module, OP_SUBTRACT, ir_int(module, WARP_WIDTH - 1), ir_use(module, lanes->variable));
    add_combine(module, &lanes->body, search->op, search->before,
                add_constant(module, &lanes->body, "next",
                             warp_call(module, "kcc_from_lane", value->type, EXPRS(module, value, source))));
    Expr *latest = ir_binary(module, OP_SUBTRACT, search->tile, ir_int(module, 1));
    ir_add_break_if(module, each, ir_binary(module, OP_EQUAL, sum(module, search->other, search->lane), latest),
                    (Location){0});
}

static void write_look_back(Module *module, Function *function, ReduceOp op)
{
    Block *body = &function->body;
    Expr *parameters[4];
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        parameters[i] = ir_use(module, function->parameters.items[i]);
    Search search = {module, op, parameters[0], parameters[1], parameters[2], .lane = NULL};
    Expr *total = parameters[3], *thread = along(module, BUILTIN_LOCAL_ID, 0);
    search.lane =
        add_constant(module, body, "lane", ir_binary(module, OP_REMAINDER, thread, ir_int(module, WARP_WIDTH)));
    add_post(module, body, search.states, search.tile, total, false);
    search.before = ir_add_temporary(module, body, "before", search.neutral);
    Expr *latest = ir_binary(module, OP_SUBTRACT, search.tile, ir_int(module, 1));
    search.other = ir_add_temporary(module, body, "other", ir_binary(module, OP_SUBTRACT, latest, search.lane));
    (type_is_real(total->type) ? add_in_order : add_in_any_order)(&search, body);
    add_combine(module, body, op, total, search.before);
    add_post(module, body, search.states, search.tile, total, true);
    ir_add_value(module, body, STMT_RETURN, search.before);
}

Expr *look_back(Module *module, ReduceOp op, Expr *states, Expr *tile, Expr *neutral, Expr *total)
{
    static const char *const names[] = {"states", "tile", "neutral", "total"};
    total = ir_convert(module, total, state_type(total->type));
    Exprs arguments = EXPRS(module, states, tile, ir_convert(module, neutral, total->type), total);
    Function *function = collective_function(module, collective_name(module, "look_back", op, total->type), total->type,
                                             "Combines the totals of all earlier tiles. One warp calls it.");
    if (!function->parameters.count) {
        for (size_t i = 0; i < arguments.count; i++)
            ir_add_parameter(module, function, ir_temporary(module, arguments.items[i]->type, "%s", names[i]));
        write_look_back(module, function, op);
    }
    return ir_call(module, function, arguments);
}
