/* Simple questions about one node. */
#include "ir/ir.h"

#include <math.h>

bool ir_is_constant(const Expr *expr)
{
    return expr->kind == EXPR_INTEGER || expr->kind == EXPR_REAL;
}

bool ir_is_integer(const Expr *expr, int64_t value)
{
    return expr->kind == EXPR_INTEGER && expr->integer == value;
}

bool ir_is_builtin(const Expr *expr, BuiltinId id)
{
    return expr->builtin == builtin_get(id);
}

bool ir_is_pure_call(const Expr *call)
{
    return call->builtin ? builtin_is_pure(call->builtin) : call->function->is_pure;
}

bool ir_has_effect(const Expr *value)
{
    return value && value->kind == EXPR_CALL && !ir_is_pure_call(value);
}

bool ir_is_zero(const Expr *expr)
{
    if (expr->kind != EXPR_AGGREGATE)
        return ir_is_integer(expr, 0) || (expr->kind == EXPR_REAL && expr->real == 0 && !signbit(expr->real));
    EACH (Expr, member, expr->arguments)
        if (!ir_is_zero(member))
            return false;
    return true;
}

bool ir_equal(const Expr *a, const Expr *b)
{
    if (a == b)
        return true;
    if (!a || !b || a->kind != b->kind || a->op != b->op || a->integer != b->integer || a->real != b->real ||
        !signbit(a->real) != !signbit(b->real) || a->variable != b->variable || a->field != b->field ||
        a->function != b->function || a->builtin != b->builtin || a->format != b->format ||
        a->arguments.count != b->arguments.count || !type_equal(a->type, b->type))
        return false;
    for (size_t i = 0; i < a->arguments.count; i++)
        if (!ir_equal(a->arguments.items[i], b->arguments.items[i]))
            return false;
    return ir_equal(a->right, b->right) && ir_equal(a->left, b->left) && ir_equal(a->condition, b->condition);
}

Variable *ir_holder(const Expr *place)
{
    while (place->kind == EXPR_MEMBER || (place->kind == EXPR_INDEX && place->left->type->kind == TYPE_ARRAY))
        place = place->left;
    return place->variable;
}

Variable *ir_base(const Expr *expr)
{
    while (expr->kind == EXPR_MEMBER || expr->kind == EXPR_INDEX || expr->kind == EXPR_ADDRESS ||
           (expr->kind == EXPR_CONVERT && expr->type->kind == TYPE_POINTER))
        expr = expr->left;
    return expr->variable;
}

Expr *ir_leaf_count(Module *module, const Type *type)
{
    Expr *count = ir_long(module, 1);
    for (; type->kind == TYPE_ARRAY; type = type->element)
        count = ir_binary(module, OP_MULTIPLY, count, ir_convert(module, type->extent, count->type));
    return count;
}

bool ir_is_loop(const Stmt *stmt)
{
    return stmt->kind == STMT_LOOP || stmt->kind == STMT_FOR;
}

bool reduction_names(const Reduction *reduction, const Variable *variable)
{
    EACH (Variable, companion, reduction->companions)
        if (companion == variable)
            return true;
    return reduction->variable == variable;
}

bool ir_clauses_name(const Stmt *loop, const Variable *variable)
{
    EACH (Reduction, reduction, loop->reductions)
        if (reduction_names(reduction, variable))
            return true;
    return false;
}

bool ir_loop_reduces(const Stmt *loop, const Variable *variable)
{
    EACH (Reduction, reduction, loop->reductions)
        if (reduction->variable == variable)
            return true;
    return false;
}

bool ir_is_conditional(const Expr *expr)
{
    return expr->kind == EXPR_SELECT || (expr->kind == EXPR_BINARY && (expr->op == OP_AND || expr->op == OP_OR));
}

bool ir_is_stmt(void *wanted, Stmt *stmt)
{
    return stmt == wanted;
}

bool ir_is_equal_to(void *wanted, Expr *expr)
{
    return ir_equal(wanted, expr);
}

bool ir_assigns(void *variable, Stmt *stmt)
{
    return stmt->kind == STMT_ASSIGN && stmt->target->variable == variable;
}

bool ir_is_address(void *unused, Expr *expr)
{
    (void)unused;
    return expr->kind == EXPR_ADDRESS;
}

bool ir_is_parallel(const Stmt *stmt)
{
    return stmt->kind == STMT_FOR && stmt->schedule == SCHEDULE_PARALLEL;
}

bool ir_block_ends_in_jump(Block block)
{
    while (block.count && LAST(block)->kind == STMT_NOTHING)
        block.count--;
    if (!block.count)
        return false;
    const Stmt *last = LAST(block);
    if (last->kind == STMT_BLOCK)
        return ir_block_ends_in_jump(last->body);
    if (last->kind == STMT_IF)
        return ir_block_ends_in_jump(last->body) && ir_block_ends_in_jump(last->otherwise);
    return last->kind == STMT_BREAK || last->kind == STMT_CONTINUE || last->kind == STMT_RETURN;
}

Expr *ir_unconverted(const Expr *integer)
{
    while (integer->kind == EXPR_CONVERT && type_is_integer(integer->left->type))
        integer = integer->left;
    return (Expr *)integer;
}
