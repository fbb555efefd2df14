/* Fortran subscripts only names, takes members only of variables, passes no scalar for an array, and compares no
 * pointers. A Fortran pointer or a temporary is declared for whatever else the module does. */
#include "codegen/fortran/lower.h"

typedef struct {
    Lowering *lowering;
    Module *module;
    Block prelude;
} Views;

static Expr *make_view(Views *views, Expr *pointer)
{
    const Variable *base = ir_base(pointer);
    const char *name = arena_format(views->module->arena, "%s_view", base ? base->name : "memory");
    return ir_add_temporary(views->module, &views->prelude, name, pointer);
}

static Expr *address_of(Views *views, Expr *pointer)
{
    const Type *wide = type_scalar(TYPE_LONG);
    Expr *location = support_call(views->lowering, "c_loc", wide, EXPRS(views->module, pointer));
    return support_call(views->lowering, "address_of", wide, EXPRS(views->module, location));
}

static Expr *relate_pointers(Views *views, const Expr *expr)
{
    Module *module = views->module;
    const Type *element = expr->left->type->element;
    SplitPointer left = split_pointer(module, expr->left, element), right = split_pointer(module, expr->right, element);
    if (ir_equal(left.base, right.base))
        return ir_binary(module, expr->op, left.offset, right.offset);
    Expr *result = ir_binary(module, expr->op, address_of(views, expr->left), address_of(views, expr->right));
    if (expr->op != OP_SUBTRACT)
        return result;
    Expr *leaf_size = ir_long(module, (int64_t)type_size(type_leaf(element)));
    return ir_binary(module, OP_DIVIDE, result,
                     ir_binary(module, OP_MULTIPLY, leaf_size, ir_leaf_count(module, element)));
}

static bool can_pass(Views *views, Expr *argument, const Variable *parameter)
{
    if (parameter && traits_of(views->lowering, parameter)->is_pointer)
        return true;
    if (strip_reshapes(argument)->kind == EXPR_CONVERT)
        return false;
    return !parameter || traits_of(views->lowering, parameter)->is_scalar ||
           first_leaf(views->module, argument)->kind == EXPR_INDEX;
}

static Expr *pass_views(Views *views, Expr *call)
{
    for (size_t i = 0; i < call->arguments.count; i++) {
        Expr *argument = call->arguments.items[i];
        const Variable *parameter = call->function ? call->function->parameters.items[i] : NULL;
        if (!is_pointer(argument) || can_pass(views, argument, parameter))
            continue;
        call = ir_copy(views->module, call);
        call->arguments = ir_exprs(views->module, call->arguments.count, call->arguments.items);
        call->arguments.items[i] = make_view(views, argument);
    }
    return call;
}

static Expr *name_operands(void *state, Expr *expr)
{
    Views *views = state;
    Module *module = views->module;
    expr = fold_path(module, expr);
    switch (expr->kind) {
    case EXPR_INDEX:
        return is_pointer(expr->left) && !expr->left->variable
                   ? ir_index(module, make_view(views, expr->left), expr->right)
                   : expr;
    case EXPR_MEMBER:
        return ir_base(expr)
                   ? expr
                   : ir_member(module, ir_add_temporary(module, &views->prelude, "whole", expr->left), expr->field);
    case EXPR_BINARY:
        return is_pointer(expr->left) ? relate_pointers(views, expr) : expr;
    case EXPR_CALL:
        return pass_views(views, expr);
    default:
        return expr;
    }
}

void lower_views(Lowering *lowering, Function *function)
{
    Views views = {lowering, lowering->module, {0}};
    rewrite_with_prelude(views.module, &function->body, &views.prelude, name_operands, &views);
}
