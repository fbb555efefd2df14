/* A device's correctly rounded division or square root spends half of its instructions on branching round extreme
 * operands. A patch with much arithmetic does without that. It takes the short way, which gives the same bits for
 * ordinary operands, and an iteration that meets any other, or a zero, runs again as written. */
#include "passes/patches/patches.h"

#include <float.h>
#include <string.h>

/* A compiler would multiply instead. */
static bool is_power_of_two(const Expr *divisor)
{
    uint64_t bits = 0;
    memcpy(&bits, &divisor->real, sizeof bits);
    return divisor->kind == EXPR_REAL && bits % (1ULL << (DBL_MANT_DIG - 1)) == 0;
}

static bool has_short_way(const Expr *expr)
{
    bool divides = expr->kind == EXPR_BINARY && expr->op == OP_DIVIDE;
    return expr->type->kind == TYPE_FLOAT &&
           (divides ? !is_power_of_two(expr->right) && !(ir_is_constant(expr->left) && ir_is_constant(expr->right))
                    : ir_is_builtin(expr, BUILTIN_SQRT));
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

static void require_above(const Shortener *shortener, Expr *value, float least, Block *out)
{
    Module *module = shortener->module;
    Expr *size = ir_builtin(module, BUILTIN_FABS, value->type, EXPRS(module, value));
    Expr *is_above = ir_binary(module, OP_GREATER, size, ir_real(module, value->type, least));
    ir_add_assign(module, out, shortener->is_exact, ir_binary(module, OP_AND, shortener->is_exact, is_above));
}

/* The limits are those that the snippets state. A comparison with NaN fails too. */
static void shorten(void *state, Stmt *stmt, Block *out)
{
    const float least = 1e-30F, least_root = 1e-15F;
    const Shortener *shortener = state;
    Module *module = shortener->module;
    const Expr *value = stmt->value;
    if (!value || !has_short_way(value)) {
        ir_add(module, out, stmt);
        return;
    }
    if (value->builtin) {
        stmt->value = call_support(module, "kcc_ordinary_sqrt", TYPE_FLOAT, value->arguments);
    } else if (value->left->kind == EXPR_REAL && value->left->real == 1) {
        stmt->value = call_support(module, "kcc_ordinary_reciprocal", TYPE_FLOAT, EXPRS(module, value->right));
    } else {
        Expr *dividend = value->left->variable ? value->left : add_constant(module, out, "dividend", value->left);
        require_above(shortener, dividend, least, out);
        stmt->value = call_support(module, "kcc_ordinary_quotient", TYPE_FLOAT, EXPRS(module, dividend, value->right));
    }
    ir_add(module, out, stmt);
    require_above(shortener, stmt->target ? stmt->target : ir_use(module, stmt->variable),
                  value->builtin ? least_root : least, out);
}

Expr *add_short_ways(const Box *box, Block computation, Block *out)
{
    Module *module = box->module;
    Shortener shortener = {.module = module, .has_inlined = true};
    shortener.is_exact = ir_add_temporary(module, out, "is_ordinary", ir_integer(module, type_scalar(TYPE_BOOL), true));
    Function wrapper = {.body = computation};
    while (shortener.has_inlined) {
        shortener.has_inlined = false;
        hoist_exprs(box->module, &wrapper, leads_to_short_way, NULL);
        shortener.effects = effects_of(box->mapper->points_to, wrapper.body);
        ir_expand_stmts(&wrapper.body, inline_if_it_leads, &shortener);
    }
    ir_expand_stmts(&wrapper.body, shorten, &shortener);
    ir_add_all(module, out, wrapper.body);
    return shortener.is_exact;
}
