/* A dummy array has nothing before its first element, and compilers rely on that. So a parameter that may be given the
 * middle of an array, and may have a negative subscript, takes the whole array and an offset:
 *
 *     around(a + i) ... centre[-1]      becomes      around(a, i) ... centre[centre_at - 1]
 */
#include "codegen/fortran/lower.h"

typedef struct {
    Lowering *lowering;
    Module *module;
    Map counts_up;    /* counters that are never negative */
    Map reaches_back; /* parameters that may have a negative subscript */
    Map is_inside;    /* parameters that may be given the middle of an array */
    Map offsets;      /* from a parameter that is both to its offset */
} Parameters;

static void add_variable(Parameters *parameters, Map *set, const Variable *variable)
{
    if (variable)
        map_add(parameters->module->arena, set, variable);
}

/* ---- Which parameters reach back ---- */

static bool is_never_negative(const Parameters *parameters, const Expr *expr)
{
    if (ir_is_constant(expr))
        return expr->kind == EXPR_INTEGER && expr->integer >= 0;
    if (type_is_unsigned(expr->type) && expr->type->kind != TYPE_ULONG)
        return true;
    if (expr->variable)
        return map_get(&parameters->counts_up, expr->variable);
    if (expr->kind == EXPR_CONVERT)
        return type_size(expr->left->type) < type_size(expr->type) && is_never_negative(parameters, expr->left);
    return expr->kind == EXPR_BINARY && expr->type->kind != TYPE_ULONG &&
           (expr->op == OP_ADD || expr->op == OP_MULTIPLY || expr->op == OP_DIVIDE || expr->op == OP_REMAINDER) &&
           is_never_negative(parameters, expr->left) && is_never_negative(parameters, expr->right);
}

static bool note_subscripts(void *state, Expr *expr)
{
    Parameters *parameters = state;
    if (expr->kind == EXPR_INDEX && is_pointer(expr->left) && !is_never_negative(parameters, expr->right))
        add_variable(parameters, &parameters->reaches_back, ir_base(expr->left));
    for (size_t i = 0; expr->function && i < expr->arguments.count; i++)
        if (map_get(&parameters->reaches_back, expr->function->parameters.items[i]))
            add_variable(parameters, &parameters->reaches_back, ir_base(expr->arguments.items[i]));
    return false;
}

static bool note_reach(void *state, Stmt *stmt)
{
    Parameters *parameters = state;
    if (stmt->kind == STMT_FOR && stmt->step->integer > 0 && is_never_negative(parameters, stmt->first))
        add_variable(parameters, &parameters->counts_up, stmt->variable);
    return ir_search_own_exprs(stmt, note_subscripts, parameters);
}

/* ---- Which parameters start inside an array ---- */

/* A parameter that is declared as an array is taken at its word when it is given a whole row. */
static bool starts_inside(const Parameters *parameters, Expr *pointer, bool rows_are_inside)
{
    const Expr *path = strip_casts(pointer);
    if (path->kind == EXPR_ADDRESS)
        path = path->left;
    for (bool counts = true; path->kind == EXPR_INDEX; path = path->left, counts = rows_are_inside)
        if (counts && !ir_is_integer(path->right, 0))
            return true;
    return path->variable && map_get(&parameters->is_inside, path->variable);
}

static bool note_arguments(void *state, Expr *expr)
{
    Parameters *parameters = state;
    if (!expr->function || expr->function->kind == FUNCTION_KERNEL)
        return false;
    for (size_t i = 0; i < expr->arguments.count; i++) {
        Variable *parameter = expr->function->parameters.items[i];
        if (is_pointer(expr->arguments.items[i]) &&
            starts_inside(parameters, expr->arguments.items[i], !parameter->declared))
            add_variable(parameters, &parameters->is_inside, parameter);
    }
    return false;
}

/* ---- Passing the offsets ---- */

/* Counts the offset of a scalar from the start of the whole array, rather than of its row. */
static SplitPointer split_from_rows(Module *module, SplitPointer split)
{
    if (split.base->kind != EXPR_ADDRESS || split.base->left->kind != EXPR_INDEX)
        return split;
    Expr *row = split.base->left->left;
    for (; row->kind == EXPR_INDEX && row->type->kind == TYPE_ARRAY; row = row->left) {
        Expr *index = ir_convert(module, row->right, split.offset->type);
        Expr *before = ir_binary(module, OP_MULTIPLY, index, ir_leaf_count(module, row->type));
        split.offset = ir_binary(module, OP_ADD, before, split.offset);
    }
    split.base = ir_decay(module, row);
    return split;
}

static SplitPointer split_argument(Module *module, const Expr *call, size_t index)
{
    Map actuals = {0};
    for (size_t i = 0; i < call->arguments.count; i++)
        map_put(module->arena, &actuals, call->function->parameters.items[i], call->arguments.items[i]);
    const Type *element = ir_substitute_type(module, call->function->parameters.items[index]->type->element, &actuals);
    Expr *argument = strip_reshapes(call->arguments.items[index]);
    if (element->kind == TYPE_ARRAY || argument->kind == EXPR_CONVERT)
        return split_pointer(module, argument, element);
    return split_from_rows(module, split_pointer(module, ir_address(module, first_leaf(module, argument)), element));
}

static Expr *pass_offsets(Parameters *parameters, Expr *call)
{
    Module *module = parameters->module;
    Exprs arguments = ir_exprs(module, call->arguments.count, call->arguments.items);
    for (size_t i = 0; i < call->arguments.count; i++) {
        if (!map_get(&parameters->offsets, call->function->parameters.items[i]))
            continue;
        SplitPointer split = split_argument(module, call, i);
        arguments.items[i] = split.base;
        PUSH(module->arena, arguments, split.offset);
    }
    return arguments.count == call->arguments.count ? call : ir_call(module, call->function, arguments);
}

static Expr *add_offset(void *state, Expr *expr)
{
    Parameters *parameters = state;
    Module *module = parameters->module;
    Variable *offset = expr->variable ? map_get(&parameters->offsets, expr->variable) : NULL;
    if (offset)
        return ir_address(module, ir_index(module, expr, ir_use(module, offset)));
    return expr->function ? pass_offsets(parameters, expr) : fold_path(module, expr);
}

static void add_offsets(Parameters *parameters, Function *function)
{
    Module *module = parameters->module;
    EACH (Variable, parameter, function->parameters) {
        if (!map_get(&parameters->reaches_back, parameter) || !map_get(&parameters->is_inside, parameter) ||
            is_fortran_pointer(parameters->lowering, parameter))
            continue;
        Variable *offset = ir_temporary(module, type_scalar(TYPE_LONG), "%s_at", parameter->name);
        map_put(module->arena, &parameters->offsets, parameter, ir_add_parameter(module, function, offset));
        parameter->declared = NULL;
    }
    if (parameters->offsets.count)
        ir_rewrite_exprs(module, function->body, add_offset, parameters);
}

void lower_pointer_parameters(Lowering *lowering)
{
    Parameters parameters = {.lowering = lowering, .module = lowering->module};
    Functions functions = lowering->module->functions;
    EACH (Function, function, functions)
        ir_search_stmts(function->body, note_reach, &parameters);
    for (size_t i = functions.count; i-- > 0;)
        ir_search_exprs(functions.items[i]->body, note_arguments, &parameters);
    EACH (Function, function, functions)
        add_offsets(&parameters, function);
}
