/* Builds expressions. */
#include "parser/private.h"

static AstExpr *make_expression(Parser *parser, AstExprKind kind, Span span, Location location)
{
    AstExpr *expression = NEW(parser->arena, AstExpr);
    expression->kind = kind;
    expression->depth = 1;
    expression->location = location;
    expression->first = span.first;
    expression->last = span.last;
    return expression;
}

AstExpr *make_error_expression(Parser *parser, Span span)
{
    return make_expression(parser, AST_EXPR_ERROR, span, span.first->location);
}

/* ---- Depth ---- */

static void count_child(AstExpr *parent, const AstExpr *child)
{
    if (child && child->depth >= parent->depth)
        parent->depth = child->depth + 1;
}

static void count_initializer(AstExpr *parent, const AstInitializer *initializer)
{
    count_child(parent, initializer->value);
    EACH (AstDesignator, designator, initializer->designators)
        count_child(parent, designator->index);
    EACH (AstInitializer, item, initializer->items)
        count_initializer(parent, item);
}

static void count_declarator(AstExpr *parent, const AstDeclarator *declarator)
{
    EACH (AstDerivation, derivation, declarator->derivations)
        count_child(parent, derivation->extent);
}

static void count_type(AstExpr *parent, const AstTypeName *type)
{
    count_declarator(parent, type->declarator);
    EACH (AstEnumerator, enumerator, type->specifiers->enumerators)
        count_child(parent, enumerator->value);
    EACH (AstDeclaration, member, type->specifiers->members)
        EACH (AstDeclarator, declarator, member->declarators)
            count_declarator(parent, declarator);
}

static AstExpr *check_depth(Parser *parser, AstExpr *expression)
{
    count_child(expression, expression->condition);
    count_child(expression, expression->left);
    count_child(expression, expression->right);
    if (expression->depth <= AST_MAX_EXPRESSION_DEPTH)
        return expression;
    report_too_deep(parser, expression->location, "the depth of this expression", AST_MAX_EXPRESSION_DEPTH);
    return make_error_expression(parser, (Span){expression->first, expression->last});
}

/* ---- Nodes ---- */

AstExpr *make_leaf(Parser *parser, AstExprKind kind, Span span)
{
    AstExpr *leaf = make_expression(parser, kind, span, span.first->location);
    if (kind == AST_EXPR_NAME)
        leaf->name = span.first->text;
    else
        leaf->spelling = span.first->text;
    return leaf;
}

AstExpr *make_string(Parser *parser, Span span)
{
    Text bytes = text_create(parser->arena);
    for (const Token *token = span.first; token <= span.last; token++) {
        if (token->text[0] == 'L')
            report_error(parser->context, token->location, "wide strings are not in the kernel language");
        if (token->text[0] == 'L' || !literal_decode(parser->context, token->text, token->location, &bytes))
            return make_error_expression(parser, span);
    }
    AstExpr *string = make_expression(parser, AST_EXPR_STRING, span, span.first->location);
    string->bytes = bytes.bytes;
    string->byte_count = bytes.length;
    return string;
}

AstExpr *make_operation(Parser *parser, AstExprKind kind, Span span, const Token *op, AstExpr *left, AstExpr *right)
{
    AstExpr *operation = make_expression(parser, kind, span, op->location);
    operation->op = op->kind;
    operation->left = left;
    operation->right = right;
    return check_depth(parser, operation);
}

AstExpr *make_conditional(Parser *parser, Span span, const Token *op, AstExpr *condition, AstExpr *left, AstExpr *right)
{
    AstExpr *conditional = make_expression(parser, AST_EXPR_CONDITIONAL, span, op->location);
    conditional->condition = condition;
    conditional->left = left;
    conditional->right = right;
    return check_depth(parser, conditional);
}

AstExpr *make_member(Parser *parser, Span span, AstExpr *left)
{
    AstExpr *member = make_expression(parser, AST_EXPR_MEMBER, span, span.last->location);
    member->op = span.last[-1].kind;
    member->name = span.last->text;
    member->left = left;
    return check_depth(parser, member);
}

AstExpr *make_call(Parser *parser, Span span, AstExpr *callee, AstExprs arguments)
{
    AstExpr *call = make_expression(parser, AST_EXPR_CALL, span, callee->location);
    call->left = callee;
    call->arguments = arguments;
    EACH (AstExpr, argument, arguments)
        count_child(call, argument);
    return check_depth(parser, call);
}

AstExpr *make_typed(Parser *parser, AstExprKind kind, Span span, AstTypeName *type, AstExpr *left,
                    AstInitializer *initializer)
{
    AstExpr *typed = make_expression(parser, kind, span, span.first->location);
    typed->type = type;
    typed->left = left;
    typed->initializer = initializer;
    count_type(typed, type);
    if (initializer)
        count_initializer(typed, initializer);
    return check_depth(parser, typed);
}

AstExpr *parenthesize(AstExpr *expression, Span span)
{
    expression->parenthesized = true;
    expression->first = span.first;
    expression->last = span.last;
    return expression;
}
