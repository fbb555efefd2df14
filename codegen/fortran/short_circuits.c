/* Fortran may evaluate both operands of .and. and .or., and every argument of merge. Where that could fault or would
 * waste time, the operator becomes an if. */
#include "codegen/fortran/lower.h"
#include "passes/passes.h"

static bool is_cheap_builtin(const Expr *call)
{
    return call->builtin && (call->builtin->family == BUILTIN_GENERIC || ir_is_builtin(call, BUILTIN_FABS) ||
                             ir_is_builtin(call, BUILTIN_FMIN) || ir_is_builtin(call, BUILTIN_FMAX));
}

/* Whether `expr` is evaluated whenever `whole` is. */
static bool always_evaluates(const Expr *whole, const Expr *expr)
{
    if (!whole || whole->kind == EXPR_ADDRESS)
        return false;
    if (ir_equal(whole, expr))
        return true;
    if (whole->kind == EXPR_SELECT)
        return always_evaluates(whole->condition, expr);
    EACH (Expr, argument, whole->arguments)
        if (always_evaluates(argument, expr))
            return true;
    bool short_circuits = whole->kind == EXPR_BINARY && (whole->op == OP_AND || whole->op == OP_OR);
    return always_evaluates(whole->left, expr) || (!short_circuits && always_evaluates(whole->right, expr));
}

static bool is_within_fixed_array(const Expr *element)
{
    const Type *array = element->left->type;
    return ir_holder(element) && type_is_fixed(array) && ir_is_constant(element->right) &&
           element->right->integer >= 0 && element->right->integer < array->extent->integer;
}

static bool needs_guard(void *guard, Expr *expr)
{
    switch (expr->kind) {
    case EXPR_INDEX:
        return !is_within_fixed_array(expr) && !always_evaluates(guard, expr);
    case EXPR_BINARY:
        return (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER) && type_is_integer(expr->type) &&
               !(ir_is_constant(expr->right) && expr->right->integer > 0);
    case EXPR_CALL:
        return !is_cheap_builtin(expr);
    case EXPR_SELECT: /* a chain of them reads better as else-ifs */
        return true;
    default:
        return is_pointer(expr);
    }
}

static bool is_guarding(const Expr *expr, Op op)
{
    return expr && expr->kind == EXPR_BINARY && expr->op == op && ir_search_expr(expr->right, needs_guard, expr->left);
}

static bool must_branch(void *state, Expr *expr)
{
    (void)state;
    if (expr->kind == EXPR_SELECT)
        return ir_search_expr(expr->left, needs_guard, expr->condition) ||
               ir_search_expr(expr->right, needs_guard, expr->condition);
    return is_guarding(expr, OP_AND) || is_guarding(expr, OP_OR);
}

static bool must_be_statement(void *state, Expr *expr)
{
    return must_branch(state, expr) || (expr->kind == EXPR_CALL && is_pointer(expr));
}

static bool has_guarding_and(const Expr *condition)
{
    return condition && condition->kind == EXPR_BINARY && condition->op == OP_AND &&
           (is_guarding(condition, OP_AND) || has_guarding_and(condition->left));
}

static void nest_ifs(Module *module, Stmt *stmt)
{
    while (has_guarding_and(stmt->condition)) {
        Block outer = {0};
        ir_add_if(module, &outer, stmt->condition->right)->body = stmt->body;
        stmt->condition = stmt->condition->left;
        stmt->body = outer;
    }
}

/* A condition that is a chain of && needs no variable to hold its value. */
static bool split_condition(void *module, Stmt *stmt)
{
    if (stmt->kind == STMT_IF && !stmt->otherwise.count)
        nest_ifs(module, stmt);
    if (stmt->kind == STMT_LOOP && !stmt->tests_last && has_guarding_and(stmt->condition)) {
        Block body = {0};
        add_break_unless(module, &body, stmt->condition);
        ir_add_all(module, &body, stmt->body);
        stmt->condition = NULL;
        stmt->body = body;
    }
    return false;
}

/* Nor does a select that is all of a statement's value: the statement goes into both branches. */
static void split_select(void *module, Stmt *stmt, Block *out)
{
    Expr *select = stmt->value;
    bool can_split = stmt->kind == STMT_DECLARE || stmt->kind == STMT_ASSIGN || stmt->kind == STMT_RETURN;
    if (!can_split || !select || select->kind != EXPR_SELECT || !must_branch(NULL, select)) {
        ir_add(module, out, stmt);
        return;
    }
    if (stmt->kind == STMT_DECLARE) {
        ir_add_declare(module, out, stmt->variable, NULL);
        stmt->kind = STMT_ASSIGN;
        stmt->target = ir_use(module, stmt->variable);
    }
    Stmt *branch = ir_add_if(module, out, select->condition);
    move_remarks(branch, stmt);
    Stmt *then = ir_stmt(module, stmt->kind, stmt->location), *otherwise = ir_stmt(module, stmt->kind, stmt->location);
    then->target = otherwise->target = stmt->target;
    then->value = select->left;
    otherwise->value = select->right;
    split_select(module, then, &branch->body);
    split_select(module, otherwise, &branch->otherwise);
}

void lower_short_circuits(Lowering *lowering, Function *function)
{
    ir_search_stmts(function->body, split_condition, lowering->module);
    ir_expand_stmts(&function->body, split_select, lowering->module);
    hoist_exprs(lowering->module, function, must_be_statement, NULL);
}
