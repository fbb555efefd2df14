/* Serial loops. The IR allows only plain assignments in a loop's header, so other effects move into or before it. */
#include "sema/lowering.h"

void lower_loop_body(Sema *sema, const AstStmt *ast, Stmt *loop, Block before_continue)
{
    Target target = {.outer = sema->body.target, .stmt = loop, .before_continue = before_continue};
    sema->body.target = &target;
    lower_into(sema, ast->body, &loop->body);
    sema->body.target = target.outer;
    if (!ir_block_ends_in_jump(loop->body))
        ir_add_all(sema->module, &loop->body, before_continue);
}

static bool fits_header(Block block, bool may_declare)
{
    EACH (Stmt, stmt, block) {
        bool is_declaration = may_declare && stmt->kind == STMT_DECLARE;
        if (!is_declaration && stmt->kind != STMT_ASSIGN)
            return false;
        TypeKind kind = is_declaration ? stmt->variable->type->kind : stmt->target->type->kind;
        if (kind == TYPE_ARRAY || kind == TYPE_STRUCT || ir_has_effect(stmt->value))
            return false;
    }
    return true;
}

static void lower_init(Sema *sema, const AstStmt *ast, Stmt *loop)
{
    Block init = {0};
    Block *outer = enter_block(sema, &init);
    lower_statement(sema, ast);
    sema->block = outer;
    if (fits_header(init, true))
        loop->init = init;
    else
        ir_add_all(sema->module, outer, init);
}

static Block lower_test(Sema *sema, const AstExpr *ast, Expr **condition)
{
    Block effects = {0};
    Block *outer = enter_block(sema, &effects);
    *condition = lower_condition(sema, ast);
    sema->block = outer;
    return effects;
}

static void lower_first_test(Sema *sema, const AstExpr *ast, Stmt *loop)
{
    loop->body = lower_test(sema, ast, &loop->condition);
    if (!loop->condition || (loop->body.count == 0 && !ir_is_integer(loop->condition, 1)))
        return;
    if (!ir_is_integer(loop->condition, 1)) {
        Block *outer = enter_block(sema, &loop->body);
        sema->block = &emit_if(sema, ir_unary(sema->module, OP_NOT, loop->condition))->body;
        emit_stmt(sema, STMT_BREAK);
        sema->block = outer;
    }
    loop->condition = NULL;
}

/* A flag carries the outcome to the loop's end, since a `break` beside a `continue` might belong to a switch. */
static Block lower_last_test(Sema *sema, const AstExpr *ast, Stmt *loop)
{
    Block effects = lower_test(sema, ast, &loop->condition);
    if (!loop->condition || effects.count == 0)
        return effects;
    Expr *again = emit_temporary(sema, "again", ir_zero(sema->module, type_scalar(TYPE_BOOL)));
    Block *outer = enter_block(sema, &effects);
    emit_assign(sema, again, reclaim_call(sema, loop->condition, again->type));
    sema->block = outer;
    loop->condition = again;
    return effects;
}

static Block lower_step(Sema *sema, const AstExpr *ast, Stmt *loop)
{
    Block step = {0};
    Block *outer = enter_block(sema, &step);
    lower_effects(sema, ast);
    sema->block = outer;
    if (!fits_header(step, false))
        return step;
    loop->advance = step;
    return (Block){0};
}

void lower_serial_loop(Sema *sema, const AstStmt *ast)
{
    Stmt *loop = ir_stmt(sema->module, STMT_LOOP, ast->location);
    loop->tests_last = ast->kind == AST_STMT_DO;
    lower_clauses(sema, ast, loop);
    Block whole = {0}, before_continue = {0};
    Block *outer = enter_block(sema, &whole);
    scope_open(sema);
    if (ast->init)
        lower_init(sema, ast->init, loop);
    if (loop->tests_last)
        before_continue = lower_last_test(sema, ast->condition, loop);
    else if (ast->condition)
        lower_first_test(sema, ast->condition, loop);
    if (ast->step)
        before_continue = lower_step(sema, ast->step, loop);
    lower_loop_body(sema, ast, loop, before_continue);
    scope_close(sema);
    ir_add(sema->module, &whole, loop);
    sema->block = outer;
    emit_scoped(sema, whole);
}
