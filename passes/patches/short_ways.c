/* A device's correctly rounded reciprocal or square root spends more than half of its instructions on branching round
 * extreme operands. A patch with much arithmetic does without that: it takes the short way, which gives the same bits
 * for ordinary operands, and runs again as written if it meets any other. */
#include "passes/patches/patches.h"

static bool is_reciprocal(const Expr *expr)
{
    return expr->kind == EXPR_BINARY && expr->op == OP_DIVIDE && expr->left->kind == EXPR_REAL && expr->left->real == 1;
}

static bool has_short_way(const Expr *expr)
{
    return expr->type->kind == TYPE_FLOAT && (is_reciprocal(expr) || ir_is_builtin(expr, BUILTIN_SQRT));
}

static bool leads_to_short_way(void *state, Expr *expr)
{
    return has_short_way(expr) || (expr->function && ir_search_exprs(expr->function->body, leads_to_short_way, state));
}

static bool declares_array_or_pointer(void *state, Stmt *stmt)
{
    (void)state;
    return stmt->kind == STMT_DECLARE && !type_is_arithmetic(stmt->variable->type);
}

/* No load may depend on a value that is yet to be checked. */
bool can_take_short_ways(const Box *box)
{
    Block code = box->computation;
    if (box->mapper->options->relaxes_maths || operations_in(code) < MUCH_ARITHMETIC ||
        !ir_search_exprs(code, leads_to_short_way, NULL))
        return false;
    EACH (Access, load, box->loads)
        if (!is_unconditional(box->body, load) || stride_on(box, load, 0) == STRIDE_IRREGULAR ||
            ir_search_expr(load->place, leads_to_short_way, NULL))
            return false;
    return tolerates_any_values(box) && !ir_search_stmts(code, declares_array_or_pointer, NULL);
}

/* ---- Rewriting ---- */

typedef struct {
    Module *module;
    Effects effects;
    Expr *is_exact;
    bool has_inlined;
} Shortener;

static void inline_if_it_leads(void *state, Stmt *stmt, Block *out)
{
    Shortener *shortener = state;
    if (stmt->value && stmt->value->function && leads_to_short_way(NULL, stmt->value)) {
        inline_call(stmt, &shortener->effects, out);
        shortener->has_inlined = true;
    } else {
        ir_add(shortener->module, out, stmt);
    }
}

/* An extreme operand gives NaN, or a result below these limits. */
static void shorten(void *state, Stmt *stmt, Block *out)
{
    const Shortener *shortener = state;
    Module *module = shortener->module;
    Expr *value = stmt->value;
    ir_add(module, out, stmt);
    if (!value || !has_short_way(value))
        return;
    bool is_root = !is_reciprocal(value);
    stmt->value = call_support(module, is_root ? "kcc_ordinary_sqrt" : "kcc_ordinary_reciprocal", TYPE_FLOAT,
                               is_root ? value->arguments : EXPRS(module, value->right));
    Expr *result = stmt->target ? stmt->target : ir_use(module, stmt->variable);
    Expr *is_ordinary =
        ir_binary(module, OP_GREATER, ir_builtin(module, BUILTIN_FABS, value->type, EXPRS(module, result)),
                  ir_real(module, value->type, is_root ? 1e-15F : 1e-30F));
    ir_add_assign(module, out, shortener->is_exact, ir_binary(module, OP_AND, shortener->is_exact, is_ordinary));
}

Block with_short_ways(const Box *box, Block computation, Expr *is_exact)
{
    Shortener shortener = {.module = box->module, .is_exact = is_exact, .has_inlined = true};
    Function wrapper = {.body = computation};
    while (shortener.has_inlined) {
        shortener.has_inlined = false;
        hoist_exprs(box->module, &wrapper, leads_to_short_way, NULL);
        shortener.effects = effects_of(box->mapper->points_to, wrapper.body);
        ir_expand_stmts(&wrapper.body, inline_if_it_leads, &shortener);
    }
    ir_expand_stmts(&wrapper.body, shorten, &shortener);
    return wrapper.body;
}
