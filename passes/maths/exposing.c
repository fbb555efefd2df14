/* Brings a body's calls of maths functions into the open, where nothing but an `if` stands around them. */
#include "passes/maths/maths.h"

/* The iterations of a loop that is too short for strips of its own; 0 for any other statement. */
static int64_t few_iterations(const Stmt *stmt)
{
    if (stmt->kind != STMT_FOR || stmt->schedule == SCHEDULE_THREADS || !ir_is_integer(stmt->step, 1) ||
        !ir_is_constant(stmt->first) || !ir_is_constant(stmt->bound) ||
        (stmt->op != OP_LESS && stmt->op != OP_LESS_EQUAL) || ir_block_escapes(stmt->body, STMT_BREAK) ||
        ir_block_escapes(stmt->body, STMT_CONTINUE))
        return 0;
    uint64_t count = (uint64_t)stmt->bound->integer - (uint64_t)stmt->first->integer + (stmt->op == OP_LESS_EQUAL);
    return stmt->first->integer <= stmt->bound->integer && count < FEWEST_STAGED ? (int64_t)count : 0;
}

static bool calls_maths_helper(Exposer *exposer, const Expr *expr)
{
    static const bool answers[] = {false, true};
    Function *helper = expr ? expr->function : NULL;
    if (!helper || helper->kind == FUNCTION_SUPPORT)
        return false;
    if (!map_get(&exposer->helpers, helper))
        map_put(exposer->module->arena, &exposer->helpers, helper,
                &answers[exposer->opens_all || does_maths(exposer, helper->body)]);
    return *(const bool *)map_get(&exposer->helpers, helper);
}

static bool is_maths(void *exposer, Expr *expr)
{
    return vector_function_of(expr) || calls_maths_helper(exposer, expr);
}

static Block without_break(Block block)
{
    block.count -= block.count && LAST(block)->kind == STMT_BREAK;
    return block;
}

/* Whether each case ends in a jump or is the last, and no break is anywhere else. */
static bool is_plain_switch(const Stmt *stmt)
{
    if (stmt->kind != STMT_SWITCH)
        return false;
    EACH (Stmt, arm, stmt->body)
        if ((!ir_block_ends_in_jump(arm->body) && arm != LAST(stmt->body)) ||
            ir_block_escapes(without_break(arm->body), STMT_BREAK))
            return false;
    return true;
}

static bool can_open(const Exposer *exposer, const Stmt *stmt)
{
    return exposer->opens_all || few_iterations(stmt) || is_plain_switch(stmt) ||
           !(ir_is_loop(stmt) || stmt->kind == STMT_SWITCH);
}

bool does_maths(Exposer *exposer, Block block)
{
    EACH (Stmt, stmt, block)
        if (can_open(exposer, stmt) && (ir_search_own_exprs(stmt, is_maths, exposer) ||
                                        does_maths(exposer, stmt->body) || does_maths(exposer, stmt->otherwise)))
            return true;
    return false;
}

static bool must_stand_alone(void *state, Expr *expr)
{
    Exposer *exposer = state;
    bool is_logical = expr->kind == EXPR_BINARY && (expr->op == OP_AND || expr->op == OP_OR);
    if (expr->kind == EXPR_SELECT && ir_search_expr(expr->left, is_maths, exposer))
        return true;
    if (expr->kind == EXPR_SELECT || is_logical)
        return ir_search_expr(expr->right, is_maths, exposer);
    return calls_maths_helper(exposer, expr);
}

/* The statement, after whatever must be taken out of its own expressions. */
static Block with_operands(Exposer *exposer, Stmt *stmt)
{
    Function wrapper = {0};
    Block body = stmt->body, otherwise = stmt->otherwise;
    stmt->body = stmt->otherwise = (Block){0};
    ir_add(exposer->module, &wrapper.body, stmt);
    hoist_exprs(exposer->module, &wrapper, must_stand_alone, exposer);
    stmt->body = body;
    stmt->otherwise = otherwise;
    return wrapper.body;
}

static void spell_switch(Module *module, const Stmt *stmt, Block *out)
{
    Expr *value = add_constant(module, out, "choice", stmt->value);
    Block usual = {0};
    EACH (Stmt, arm, stmt->body) {
        if (arm->is_default) {
            usual = without_break(arm->body);
            continue;
        }
        Expr *matches = NULL;
        EACH (Expr, label, arm->labels) {
            Expr *is_label = ir_binary(module, OP_EQUAL, value, label);
            matches = matches ? ir_binary(module, OP_OR, matches, is_label) : is_label;
        }
        Stmt *branch = ir_add_if(module, out, matches);
        branch->body = without_break(arm->body);
        out = &branch->otherwise;
    }
    ir_add_all(module, out, usual);
}

/* One round, which does not look into what it brings out, since `effects` know nothing of that. */
static bool expose_once(Exposer *exposer, const Effects *effects, Block *block)
{
    Module *module = exposer->module;
    bool changed = false;
    Block out = {0};
    EACH (Stmt, stmt, *block) {
        if (!does_maths(exposer, ir_block_of(&stmt))) {
            ir_add(module, &out, stmt);
            continue;
        }
        if (few_iterations(stmt) || is_plain_switch(stmt)) {
            if (stmt->kind == STMT_SWITCH)
                spell_switch(module, stmt, &out);
            else
                write_out_loop(module, stmt, few_iterations(stmt), &out);
            changed = true;
            continue;
        }
        changed |= expose_once(exposer, effects, &stmt->body);
        changed |= expose_once(exposer, effects, &stmt->otherwise);
        Block pieces = with_operands(exposer, stmt);
        bool inlines = pieces.count == 1 && calls_maths_helper(exposer, stmt->value);
        if (inlines)
            inline_call(stmt, effects, &out);
        else
            ir_add_all(module, &out, pieces);
        changed |= inlines || pieces.count > 1;
    }
    *block = out;
    return changed;
}

static bool is_one_too_many(void *budget, Stmt *stmt)
{
    (void)stmt;
    return --*(int *)budget < 0;
}

PointsTo *points_to_with(Exposer *exposer, Function *function, Block block)
{
    if (exposer->points_to)
        points_to_add(exposer->points_to, function, block);
    else
        exposer->points_to = points_to_analyze(exposer->module);
    return exposer->points_to;
}

PointsTo *expose_calls(Exposer *exposer, Block *block)
{
    while (!ir_search_stmts(*block, is_one_too_many, &(int){MOST_STEPS})) {
        PointsTo *points_to = points_to_with(exposer, NULL, *block);
        Effects effects = effects_of(points_to, *block);
        if (!expose_once(exposer, &effects, block))
            return points_to;
    }
    return NULL;
}
