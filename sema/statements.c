/* Statements, other than loops and switches. */
#include "sema/lowering.h"

void lower_contents(Sema *sema, const AstStmt *ast)
{
    emit_comments(sema, ast->comments.leading);
    emit_comments(sema, ast->comments.trailing);
    EACH (AstStmt, inner, ast->statements)
        lower_statement(sema, inner);
    emit_comments(sema, ast->closing_comments);
}

void lower_into(Sema *sema, const AstStmt *ast, Block *block)
{
    Block *outer = enter_block(sema, block);
    scope_open(sema);
    if (ast->kind == AST_STMT_BLOCK)
        lower_contents(sema, ast);
    else
        lower_statement(sema, ast);
    scope_close(sema);
    sema->block = outer;
}

void emit_scoped(Sema *sema, Block statements)
{
    EACH (Stmt, stmt, statements)
        if (stmt->kind == STMT_DECLARE) {
            emit_stmt(sema, STMT_BLOCK)->body = statements;
            return;
        }
    ir_add_all(sema->module, sema->block, statements);
}

static void lower_block(Sema *sema, const AstStmt *ast)
{
    AstStmt bare = *ast; /* Its own comments go on the statement, not inside it. */
    bare.comments = (AstComments){0};
    lower_into(sema, &bare, &emit_stmt(sema, STMT_BLOCK)->body);
}

static void lower_if(Sema *sema, const AstStmt *ast)
{
    Expr *condition = lower_condition(sema, ast->condition);
    Stmt *branch = emit_stmt(sema, STMT_IF);
    branch->condition = condition;
    lower_into(sema, ast->body, &branch->body);
    if (ast->otherwise)
        lower_into(sema, ast->otherwise, &branch->otherwise);
}

static void lower_break(Sema *sema, const AstStmt *ast)
{
    const Target *target = sema->body.target;
    if (!target)
        refuse(sema, ast->location, "'break' is not inside a loop or a switch");
    else if (ir_is_parallel(target->stmt))
        refuse(sema, ast->location, "'break' cannot leave a parallel loop; did you mean 'continue'?");
    else
        emit_stmt(sema, STMT_BREAK);
}

static void lower_continue(Sema *sema, const AstStmt *ast)
{
    const Target *target = sema->body.target;
    while (target && target->stmt->kind == STMT_SWITCH)
        target = target->outer;
    if (!target) {
        refuse(sema, ast->location, "'continue' is not inside a loop");
        return;
    }
    ir_add_all(sema->module, sema->block, ir_clone_block(sema->module, target->before_continue, &(Map){0}));
    emit_stmt(sema, STMT_CONTINUE);
}

static Expr *lower_result(Sema *sema, const AstStmt *ast, const Function *function)
{
    const Type *type = function->result;
    if (!ast->value) {
        if (type && type->kind != TYPE_VOID)
            refuse(sema, ast->location, "'%s' must return a value", function->name);
        return NULL;
    }
    Value value = lower_expr(sema, ast->value);
    if (!value.expr || !type)
        return NULL;
    if (type->kind == TYPE_VOID) {
        if (value.expr->type->kind != TYPE_VOID)
            refuse(sema, ast->location, "'%s' is 'void', so it cannot return a value", function->name);
        return NULL;
    }
    Expr *result = value_of(sema, value, ast->value);
    return result ? convert_implicitly(sema, result, type, ast->value->location, "in a return") : NULL;
}

static void lower_return(Sema *sema, const AstStmt *ast)
{
    for (const Target *target = sema->body.target; target; target = target->outer)
        if (ir_is_parallel(target->stmt)) {
            refuse(sema, ast->location, "'return' cannot leave a parallel loop; did you mean 'continue'?");
            return;
        }
    Expr *result = lower_result(sema, ast, sema->body.routine->function);
    emit_stmt(sema, STMT_RETURN)->value = result;
}

/* The labels that belong to a switch never get here. */
static void refuse_case(Sema *sema, const AstStmt *ast)
{
    const char *word = ast->kind == AST_STMT_CASE ? "case" : "default";
    const Target *target = sema->body.target;
    while (target && target->stmt->kind != STMT_SWITCH)
        target = target->outer;
    if (target)
        refuse(sema, ast->location, "a '%s' label inside a nested statement is not in the kernel language", word);
    else
        refuse(sema, ast->location, "'%s' is not inside a switch", word);
    lower_statement(sema, ast->body);
}

static void dispatch(Sema *sema, const AstStmt *ast)
{
    switch (ast->kind) {
    case AST_STMT_ERROR:
        sema->flaw_count++;
        if (ast->declaration)
            scope_declare_errors(sema, ast->declaration);
        break;
    case AST_STMT_EMPTY:
        break;
    case AST_STMT_EXPRESSION:
        lower_effects(sema, ast->value);
        break;
    case AST_STMT_DECLARATION:
        lower_declaration(sema, ast->declaration);
        break;
    case AST_STMT_BLOCK:
        lower_block(sema, ast);
        break;
    case AST_STMT_IF:
        lower_if(sema, ast);
        break;
    case AST_STMT_SWITCH:
        lower_switch(sema, ast);
        break;
    case AST_STMT_WHILE:
    case AST_STMT_DO:
    case AST_STMT_FOR:
        (ast->is_parallel ? lower_parallel_loop : lower_serial_loop)(sema, ast);
        break;
    case AST_STMT_BREAK:
        lower_break(sema, ast);
        break;
    case AST_STMT_CONTINUE:
        lower_continue(sema, ast);
        break;
    case AST_STMT_RETURN:
        lower_return(sema, ast);
        break;
    case AST_STMT_CASE:
    case AST_STMT_DEFAULT:
        refuse_case(sema, ast);
        break;
    case AST_STMT_LABEL: /* harmless, since nothing can jump to it */
        lower_statement(sema, ast->body);
        break;
    case AST_STMT_GOTO:
        refuse(sema, ast->location, "'goto' is not in the kernel language; use 'break', 'continue' or 'return'");
        break;
    }
}

void lower_statement(Sema *sema, const AstStmt *ast)
{
    size_t first = sema->block->count;
    Location outer = sema->location;
    sema->location = ast->location;
    dispatch(sema, ast);
    attach_remarks(sema, &ast->comments, first);
    sema->location = outer;
}
