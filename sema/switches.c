/* Switches. In the IR each case owns its statements and its variables. */
#include "sema/lowering.h"

#include <inttypes.h>

typedef struct {
    Sema *sema;
    Stmt *stmt;
    Block unreachable; /* what stands before the first label */
    Map labels;        /* by the interned spelling of their values */
    Map owners;        /* the block that declares each variable, until another is seen to use it */
    Block *current;
} Switch;

static void add_label(Switch *state, const AstStmt *ast, Stmt *label)
{
    Sema *sema = state->sema;
    Name key = intern(sema->context, "default");
    if (ast->kind == AST_STMT_CASE) {
        Expr *value = lower_integer_constant(sema, ast->value, "a case label");
        if (!value || !state->stmt->value)
            return;
        value = ir_convert(sema->module, value, state->stmt->value->type);
        PUSH(sema->arena, label->labels, value);
        key = intern_format(sema->context, "case %" PRId64, value->integer);
    } else {
        label->is_default = true;
    }
    const AstStmt *earlier = map_get(&state->labels, key);
    if (earlier) {
        refuse(sema, ast->location, "duplicate '%s' in this switch", key);
        report_note(sema->context, earlier->location, "the first is here");
    }
    map_put(sema->arena, &state->labels, key, ast);
}

static void lower_label(Switch *state, const AstStmt *ast)
{
    Sema *sema = state->sema;
    const Symbol *passed = sema->scope->run_time_sized;
    if (passed) {
        refuse(sema, ast->location, "this label jumps into the scope of '%s', which has run-time extents; add braces",
               passed->name);
        sema->scope->run_time_sized = NULL;
    }
    Block *cases = &state->stmt->body;
    if (cases->count == 0 || LAST(*cases)->body.count > 0 || ast->comments.leading.count > 0)
        ir_add(sema->module, cases, ir_stmt(sema->module, STMT_CASE, ast->location));
    add_label(state, ast, LAST(*cases));
    sema->block = cases;
    attach_remarks(sema, &ast->comments, cases->count - 1);
    sema->block = &LAST(*cases)->body;
}

static void lower_labelled(Switch *state, const AstStmt *ast)
{
    for (; ast->kind == AST_STMT_CASE || ast->kind == AST_STMT_DEFAULT || ast->kind == AST_STMT_LABEL; ast = ast->body)
        if (ast->kind != AST_STMT_LABEL)
            lower_label(state, ast);
    if (state->stmt->body.count == 0 && ast->kind != AST_STMT_DECLARATION && ast->kind != AST_STMT_EMPTY &&
        ast->kind != AST_STMT_ERROR && ast->kind != AST_STMT_BLOCK)
        report_warning(state->sema->context, "switch-unreachable", ast->location, "this statement will never run");
    lower_statement(state->sema, ast);
}

/* ---- Variables that outlive their case ---- */

static bool note_foreign_use(void *opaque, Expr *expr)
{
    Switch *state = opaque;
    const Block *owner = expr->kind == EXPR_VARIABLE ? map_get(&state->owners, expr->variable) : NULL;
    if (owner && owner != state->current)
        map_put(state->sema->arena, &state->owners, expr->variable, NULL);
    return false;
}

static bool note_foreign_clause(void *opaque, Stmt *stmt)
{
    Switch *state = opaque;
    Module *module = state->sema->module;
    Variable *counter = map_get(&state->sema->outer_counters, stmt);
    if (counter)
        note_foreign_use(state, ir_use(module, counter));
    EACH (Reduction, reduction, stmt->reductions) {
        note_foreign_use(state, ir_use(module, reduction->variable));
        EACH (Variable, companion, reduction->companions)
            note_foreign_use(state, ir_use(module, companion));
    }
    return false;
}

/* A pointer may carry a variable into the next case, though nothing there names it. */
static void find_owners(Switch *state, Block *block, bool falls_through)
{
    Sema *sema = state->sema;
    state->current = block;
    if (state->owners.count > 0) {
        ir_search_exprs(*block, note_foreign_use, state);
        ir_search_stmts(*block, note_foreign_clause, state);
    }
    EACH (Stmt, stmt, *block)
        if (stmt->kind == STMT_DECLARE && !(falls_through && map_get(&sema->exposed, stmt->variable)))
            map_put(sema->arena, &state->owners, stmt->variable, block);
}

static void hoist_shared(Switch *state, Block *block, Block *before)
{
    Sema *sema = state->sema;
    Block old = *block;
    *block = (Block){0};
    EACH (Stmt, stmt, old) {
        if (stmt->kind != STMT_DECLARE || map_get(&state->owners, stmt->variable)) {
            ir_add(sema->module, block, stmt);
            continue;
        }
        Expr *value = stmt->value;
        stmt->value = NULL;
        stmt->variable->is_const = false;
        ir_add(sema->module, before, stmt);
        sema->block = block;
        if (value)
            emit_store(sema, ir_use(sema->module, stmt->variable), value);
    }
}

static void separate_cases(Switch *state, Block *before)
{
    Block cases = state->stmt->body;
    find_owners(state, &state->unreachable, false);
    EACH (Stmt, label, cases)
        find_owners(state, &label->body, label != LAST(cases) && !ir_block_ends_in_jump(label->body));
    hoist_shared(state, &state->unreachable, before);
    EACH (Stmt, label, cases)
        hoist_shared(state, &label->body, before);
}

void lower_switch(Sema *sema, const AstStmt *ast)
{
    size_t flaws = sema->flaw_count;
    Switch state = {.sema = sema, .stmt = ir_stmt(sema->module, STMT_SWITCH, ast->location)};
    state.stmt->value = lower_integer(sema, ast->condition, "the value of a switch");
    Target target = {.outer = sema->body.target, .stmt = state.stmt};
    sema->body.target = &target;
    Block *outer = enter_block(sema, &state.unreachable);
    scope_open(sema);
    sema->scope->is_switch = true;
    if (ast->body->kind == AST_STMT_BLOCK) {
        EACH (AstStmt, inner, ast->body->statements)
            lower_labelled(&state, inner);
        emit_comments(sema, ast->body->closing_comments);
    } else {
        lower_labelled(&state, ast->body);
    }
    scope_close(sema);
    sema->body.target = target.outer;

    Block whole = {0};
    if (sema->flaw_count == flaws)
        separate_cases(&state, &whole);
    ir_add(sema->module, &whole, state.stmt);
    sema->block = outer;
    emit_scoped(sema, whole);
}
