/* Finds how each variable must be declared: its intent, whether it is a target, and a dummy's shape. */
#include "codegen/fortran/lower.h"

/* ---- Intents and targets ---- */

static void note_write(Lowering *lowering, const Variable *variable)
{
    if (variable)
        traits_of(lowering, variable)->is_written = true;
}

static void note_capture(Lowering *lowering, const Expr *pointer)
{
    traits_of(lowering, ir_base(pointer))->is_target = true;
}

static void note_argument(Lowering *lowering, const Expr *call, size_t index)
{
    const Expr *argument = call->arguments.items[index];
    if (call->builtin) {
        if (!ir_is_builtin(call, BUILTIN_ATOMIC_LOAD))
            note_write(lowering, ir_base(argument));
    } else if (call->function->kind == FUNCTION_SUPPORT) {
        note_capture(lowering, argument);
    } else {
        const Traits *dummy = traits_of(lowering, call->function->parameters.items[index]);
        if (dummy->is_written)
            note_write(lowering, ir_base(argument));
        /* An element of a named constant is a value, not the start of a sequence. */
        if (dummy->is_target || ir_base(argument)->storage == STORAGE_TABLE)
            note_capture(lowering, argument);
    }
}

static bool note_call(void *lowering, Expr *expr)
{
    for (size_t i = 0; i < expr->arguments.count; i++)
        if (is_pointer(expr->arguments.items[i]))
            note_argument(lowering, expr, i);
    return false;
}

static bool note_stmt(void *state, Stmt *stmt)
{
    Lowering *lowering = state;
    if (stmt->kind == STMT_ASSIGN)
        note_write(lowering, ir_base(stmt->target));
    if (is_pointer(stmt->value)) {
        const Type *type = stmt->target ? stmt->target->type : stmt->variable->type;
        const Type *stored = type_leaf(strip_casts(stmt->value)->type), *viewed = type_leaf(type);
        note_capture(lowering, stmt->value);
        if (!type->to_const)
            note_write(lowering, ir_base(stmt->value));
        lowering->has_punning |=
            stored != viewed && stmt->value->kind == EXPR_CONVERT && ir_base(stmt->value)->storage != STORAGE_TABLE;
    }
    return ir_search_own_exprs(stmt, note_call, lowering);
}

/* ---- Shapes ---- */

typedef struct {
    Lowering *lowering;
    const Variable *parameter;
    size_t uses, scalar_uses;
} Uses;

static bool takes_scalar(Lowering *lowering, const Expr *call, size_t index)
{
    return call->builtin || call->function->kind == FUNCTION_SUPPORT ||
           traits_of(lowering, call->function->parameters.items[index])->is_scalar;
}

static bool count_uses(void *state, Expr *expr)
{
    Uses *uses = state;
    uses->uses += expr->variable == uses->parameter;
    uses->scalar_uses +=
        expr->kind == EXPR_INDEX && expr->left->variable == uses->parameter && ir_is_integer(expr->right, 0);
    for (size_t i = 0; i < expr->arguments.count; i++)
        uses->scalar_uses +=
            strip_casts(expr->arguments.items[i])->variable == uses->parameter && takes_scalar(uses->lowering, expr, i);
    return false;
}

static bool is_used_as_scalar(Lowering *lowering, const Function *function, const Variable *parameter)
{
    if (parameter->declared || parameter->type->element->kind == TYPE_ARRAY)
        return false;
    Uses uses = {lowering, parameter, 0, 0};
    ir_search_exprs(function->body, count_uses, &uses);
    return uses.uses == uses.scalar_uses;
}

static bool is_unknown_on_entry(void *state, Expr *expr)
{
    const Function *function = state;
    if (!expr->variable || expr->variable->storage == STORAGE_TABLE)
        return false;
    EACH (Variable, parameter, function->parameters)
        if (parameter == expr->variable)
            return false;
    return true;
}

/* C ignores a helper's outer extent, while a Fortran compiler holds both sides to a constant one. */
static bool has_outer_extent(Module *module, Function *function, const Variable *parameter)
{
    return parameter->declared && !ir_search_expr(parameter->declared->extent, is_unknown_on_entry, function) &&
           (function->kind == FUNCTION_KERNEL || !ir_evaluate(module, parameter->declared->extent));
}

void find_traits(Lowering *lowering, Function *function)
{
    ir_search_stmts(function->body, note_stmt, lowering);
    EACH (Variable, parameter, function->parameters) {
        Traits *traits = traits_of(lowering, parameter);
        if (parameter->type->kind != TYPE_POINTER || traits->is_pointer)
            continue;
        traits->is_written |= parameter->direction == DIRECTION_OUT || parameter->direction == DIRECTION_INOUT;
        traits->is_scalar = is_used_as_scalar(lowering, function, parameter);
        traits->is_sized = has_outer_extent(lowering->module, function, parameter);
    }
}
