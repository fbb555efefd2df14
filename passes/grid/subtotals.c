/* A device adds longs in halves. A round that counts, or sums narrow elements, keeps an int and adds that once. */
#include "passes/grid/rounds.h"

/* A round has too few operations for so many of these to overflow. */
enum { LARGEST_TERM = 65535 };

typedef struct {
    Module *module;
    const Variable *total;
    Expr *subtotal;
    bool is_used;
} Narrowing;

static bool is_small(const Expr *term)
{
    if (term->kind == EXPR_INTEGER)
        return term->integer >= -LARGEST_TERM && term->integer <= LARGEST_TERM;
    if (term->kind == EXPR_SELECT)
        return is_small(term->left) && is_small(term->right);
    if (term->kind == EXPR_BINARY && (op_info(term->op)->compares || term->op == OP_AND || term->op == OP_OR))
        return true;
    bool keeps_value = term->kind == EXPR_CONVERT && type_is_integer(term->left->type) &&
                       (term->type->kind == TYPE_INT || type_size(term->type) == sizeof(int64_t));
    return type_size(term->type) <= sizeof(int16_t) || (keeps_value && is_small(term->left));
}

static bool narrow_update(void *state, Stmt *stmt)
{
    Narrowing *narrowing = state;
    const Expr *value = stmt->value;
    if (stmt->kind != STMT_ASSIGN || stmt->target->variable != narrowing->total || value->kind != EXPR_BINARY ||
        (value->op != OP_ADD && value->op != OP_SUBTRACT) || value->left->variable != narrowing->total ||
        !is_small(value->right))
        return false;
    stmt->target = narrowing->subtotal;
    stmt->value = ir_binary(narrowing->module, value->op, stmt->target,
                            ir_convert(narrowing->module, value->right, stmt->target->type));
    narrowing->is_used = true;
    return false;
}

void add_with_subtotals(Module *module, const Stmt *loop, Block steps, Block *out)
{
    Block after = {0};
    EACH (Reduction, reduction, loop->reductions) {
        Variable *total = reduction->variable;
        if (reduction->op != REDUCE_ADD || reduction->is_scan || !type_is_integer(total->type) ||
            type_size(total->type) < sizeof(int64_t))
            continue;
        Variable *subtotal = ir_temporary(module, type_scalar(TYPE_INT), "%s_round", total->name);
        Narrowing narrowing = {module, total, ir_use(module, subtotal), false};
        ir_search_stmts(steps, narrow_update, &narrowing);
        if (!narrowing.is_used)
            continue;
        ir_add_declare(module, out, subtotal, ir_int(module, 0));
        add_combine(module, &after, REDUCE_ADD, ir_use(module, total),
                    ir_convert(module, narrowing.subtotal, total->type));
    }
    ir_add_all(module, out, steps);
    ir_add_all(module, out, after);
}
