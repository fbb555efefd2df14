/* Rewriting, substituting and cloning. */
#include "ir/ir.h"

/* The argument that shows what the signature's varying letter stands for. */
static const Type *varying_type(Exprs arguments)
{
    return arguments.count ? type_leaf(arguments.items[0]->type) : NULL;
}

static Expr *build_like(Module *module, Expr *like, Expr *condition, Expr *left, Expr *right, Exprs arguments)
{
    switch (like->kind) {
    case EXPR_INDEX:
        return ir_index(module, left, right);
    case EXPR_MEMBER:
        return ir_member(module, left, like->field);
    case EXPR_ADDRESS:
        return ir_address(module, left);
    case EXPR_UNARY:
        return ir_unary(module, like->op, left);
    case EXPR_BINARY:
        return ir_binary(module, like->op, left, right);
    case EXPR_SELECT:
        return ir_select(module, condition, left, right);
    case EXPR_CONVERT:
        return ir_convert(module, left, like->type);
    case EXPR_CALL:
        if (like->format)
            return ir_printf(module, like->format, arguments);
        return like->function ? ir_call(module, like->function, arguments)
                              : ir_builtin(module, builtin_id(like->builtin), varying_type(like->arguments), arguments);
    case EXPR_AGGREGATE:
        return ir_aggregate(module, like->type, arguments);
    default:
        return like;
    }
}

Expr *ir_rebuild(Module *module, Expr *like, Expr *const children[3], Exprs arguments)
{
    Expr *built = build_like(module, like, children[0], children[1], children[2], arguments);
    /* A builder that simplified gave a node that others may share. */
    if (built != like && built->kind == like->kind && built->left == children[1]) {
        built->location = like->location;
        built->is_written = like->is_written;
        built->is_exact = like->is_exact;
        built->is_within_bounds = like->is_within_bounds;
    } else if (built->kind == EXPR_INDEX && like->kind == EXPR_INDEX && like->location.file) {
        return ir_at(module, built, like->location); /* still that access, though its pointer is now an array */
    }
    return built;
}

const Type *ir_rewrite_type(Module *module, const Type *type, ExprRewriter *rewriter, void *state)
{
    if (!type || !type->element)
        return type;
    const Type *element = ir_rewrite_type(module, type->element, rewriter, state);
    Expr *extent = ir_rewrite_expr(module, type->extent, rewriter, state);
    if (element == type->element && extent == type->extent)
        return type;
    return extent ? type_array(module, element, extent) : type_pointer(module, element, type->to_const);
}

/* The same vector if nothing changed. */
static Exprs rewrite_list(Module *module, Exprs list, ExprRewriter *rewriter, void *state)
{
    Exprs result = list;
    for (size_t i = 0; i < list.count; i++) {
        Expr *item = ir_rewrite_expr(module, list.items[i], rewriter, state);
        if (item == list.items[i])
            continue;
        if (result.items == list.items)
            result = ir_exprs(module, list.count, list.items);
        result.items[i] = item;
    }
    return result;
}

static Expr *rewrite_arguments(Module *module, Expr *expr, ExprRewriter *rewriter, void *state)
{
    Exprs arguments = rewrite_list(module, expr->arguments, rewriter, state);
    return arguments.items == expr->arguments.items ? expr : ir_rebuild(module, expr, expr->children, arguments);
}

static Expr *rewrite_children(Module *module, Expr *expr, ExprRewriter *rewriter, void *state)
{
    Expr *children[COUNT_OF(expr->children)];
    bool changed = false;
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        children[i] = expr->children[i] ? ir_rewrite_expr(module, expr->children[i], rewriter, state) : NULL;
        changed |= children[i] != expr->children[i];
    }
    const Type *type = expr->kind == EXPR_CONVERT ? ir_rewrite_type(module, expr->type, rewriter, state) : expr->type;
    if (type != expr->type) {
        expr = ir_copy(module, expr);
        expr->type = type;
    }
    return changed ? ir_rebuild(module, expr, children, (Exprs){0}) : expr;
}

Expr *ir_rewrite_expr(Module *module, Expr *expr, ExprRewriter *rewriter, void *state)
{
    if (!expr)
        return NULL;
    bool is_variable = expr->variable != NULL;
    if (ir_has_arguments(expr))
        expr = rewrite_arguments(module, expr, rewriter, state);
    else if (expr->left)
        expr = rewrite_children(module, expr, rewriter, state);
    /* With k - 4 for k, k + 4 folds to a k that must not be replaced again. */
    if (expr->variable && !is_variable)
        return expr;
    /* A rewrite of its extents changed the variable's type. */
    if (expr->variable && expr->type != expr->variable->type)
        expr = ir_at(module, ir_use(module, expr->variable), expr->location);
    return rewriter(state, expr);
}

void ir_rewrite_own_exprs(Module *module, Stmt *stmt, ExprRewriter *rewriter, void *state)
{
    if (stmt->kind == STMT_DECLARE || stmt->kind == STMT_ALLOCATE)
        stmt->variable->type = ir_rewrite_type(module, stmt->variable->type, rewriter, state);
    for (size_t i = 0; i < COUNT_OF(stmt->exprs); i++)
        if (stmt->exprs[i])
            stmt->exprs[i] = ir_rewrite_expr(module, stmt->exprs[i], rewriter, state);
}

void ir_rewrite_exprs(Module *module, Block block, ExprRewriter *rewriter, void *state)
{
    EACH (Stmt, stmt, block) {
        ir_rewrite_exprs(module, stmt->init, rewriter, state);
        ir_rewrite_own_exprs(module, stmt, rewriter, state);
        ir_rewrite_exprs(module, stmt->body, rewriter, state);
        ir_rewrite_exprs(module, stmt->advance, rewriter, state);
        ir_rewrite_exprs(module, stmt->otherwise, rewriter, state);
    }
}

void ir_expand_stmts(Block *block, StmtExpander *expander, void *state)
{
    Block expanded = {0};
    EACH (Stmt, stmt, *block) {
        for (size_t i = 0; i < COUNT_OF(stmt->blocks); i++)
            if (stmt->blocks[i].items)
                ir_expand_stmts(&stmt->blocks[i], expander, state);
        expander(state, stmt, &expanded);
    }
    *block = expanded;
}

/* ---- Substitution ---- */

Expr *ir_replace_equal(void *state, Expr *expr)
{
    const Replacement *replacement = state;
    return ir_equal(expr, replacement->old) ? replacement->value : expr;
}

static Expr *replace_variable(void *substitution, Expr *expr)
{
    Expr *replacement = expr->variable ? map_get(substitution, expr->variable) : NULL;
    return replacement ? replacement : expr;
}

Expr *ir_substitute(Module *module, Expr *expr, const Map *substitution)
{
    return ir_rewrite_expr(module, expr, replace_variable, (void *)substitution);
}

const Type *ir_substitute_type(Module *module, const Type *type, const Map *substitution)
{
    return ir_rewrite_type(module, type, replace_variable, (void *)substitution);
}

void ir_substitute_block(Module *module, Block block, const Map *substitution)
{
    ir_rewrite_exprs(module, block, replace_variable, (void *)substitution);
}

Variable *ir_clone_variable(Module *module, Variable *variable, Map *substitution)
{
    Variable *clone = arena_copy(module->arena, variable, sizeof *variable);
    clone->type = ir_substitute_type(module, variable->type, substitution);
    clone->declared = ir_substitute_type(module, variable->declared, substitution);
    map_put(module->scratch, substitution, variable, ir_use(module, clone));
    return clone;
}

/* A statement names some variables directly. One that became a place is named by the variable that it starts from. */
static Variable *renamed(Variable *variable, const Map *substitution)
{
    const Expr *replacement = map_get(substitution, variable);
    return replacement && ir_base(replacement) ? ir_base(replacement) : variable;
}

static Reduction *clone_reduction(Module *module, const Reduction *reduction, const Map *substitution)
{
    Reduction *clone = NEW(module->arena, Reduction);
    *clone = *reduction;
    clone->variable = renamed(reduction->variable, substitution);
    clone->companions = (Variables){0};
    EACH (Variable, companion, reduction->companions)
        PUSH(module->arena, clone->companions, renamed(companion, substitution));
    return clone;
}

static Stmt *clone_stmt(Module *module, const Stmt *stmt, Map *substitution)
{
    Stmt *clone = arena_copy(module->arena, stmt, sizeof *stmt);
    clone->init = ir_clone_block(module, stmt->init, substitution);
    if (stmt->variable)
        clone->variable = stmt->kind == STMT_RELEASE ? renamed(stmt->variable, substitution)
                                                     : ir_clone_variable(module, stmt->variable, substitution);
    for (size_t i = 0; i < COUNT_OF(stmt->exprs); i++)
        clone->exprs[i] = ir_substitute(module, stmt->exprs[i], substitution);
    clone->reductions.count = clone->reductions.capacity = 0;
    EACH (Reduction, reduction, stmt->reductions)
        PUSH(module->arena, clone->reductions, clone_reduction(module, reduction, substitution));
    clone->body = ir_clone_block(module, stmt->body, substitution);
    clone->advance = ir_clone_block(module, stmt->advance, substitution);
    clone->otherwise = ir_clone_block(module, stmt->otherwise, substitution);
    return clone;
}

Block ir_clone_block(Module *module, Block block, Map *substitution)
{
    Block clone = {0};
    EACH (Stmt, stmt, block)
        ir_add(module, &clone, clone_stmt(module, stmt, substitution));
    return clone;
}

Function *ir_clone_function(Module *module, const Function *function)
{
    Function *clone = arena_copy(module->arena, function, sizeof *function);
    Map substitution = {0};
    clone->parameters = (Variables){0};
    EACH (Variable, parameter, function->parameters)
        ir_add_parameter(module, clone, ir_clone_variable(module, parameter, &substitution));
    clone->body = ir_clone_block(module, function->body, &substitution);
    return clone;
}
