/* Builds declarators, declarations and initialisers. */
#include "parser/private.h"

/* ---- Declarators ---- */

AstDeclarator *make_declarator(Parser *parser, const Token *name)
{
    AstDeclarator *declarator = NEW(parser->arena, AstDeclarator);
    if (name) {
        declarator->name = name->text;
        declarator->location = name->location;
    }
    return declarator;
}

static AstDeclarator *locate_if_nameless(AstDeclarator *declarator, const AstSpecifiers *specifiers)
{
    if (!declarator->name)
        declarator->location = specifiers->location;
    return declarator;
}

AstDerivation *make_derivation(Parser *parser, AstDerivationKind kind, const Token *token)
{
    AstDerivation *derivation = NEW(parser->arena, AstDerivation);
    derivation->kind = kind;
    derivation->location = token->location;
    return derivation;
}

AstDeclarator *derive(Parser *parser, AstDeclarator *declarator, AstDerivation *derivation)
{
    if (declarator->derivations.count == AST_MAX_BRACKET_DEPTH)
        report_too_deep(parser, derivation->location, "this declarator", AST_MAX_BRACKET_DEPTH);
    else
        PUSH(parser->arena, declarator->derivations, derivation);
    return declarator;
}

static bool is_plain_void(const AstDeclaration *parameter)
{
    const AstSpecifiers *specifiers = parameter->specifiers;
    if (parameter->is_error || specifiers->type != AST_TYPE_VOID || specifiers->qualifiers || specifiers->direction)
        return false;
    const AstDeclarator *declarator = parameter->declarators.items[0];
    return !declarator->name && !declarator->derivations.count;
}

AstDerivation *make_function(Parser *parser, Span span, AstDeclarations parameters, bool is_variadic)
{
    AstDerivation *function = make_derivation(parser, AST_DERIVE_FUNCTION, span.first);
    if (parameters.count != 1 || is_variadic || !is_plain_void(parameters.items[0]))
        function->parameters = parameters;
    function->is_variadic = is_variadic;
    forget_names_since(parser, span.first);
    return function;
}

AstTypeName *make_type_name(Parser *parser, AstSpecifiers *specifiers, AstDeclarator *declarator)
{
    if (specifiers->storage != AST_STORAGE_NONE || specifiers->is_inline || specifiers->is_kernel) {
        report_error(parser->context, specifiers->location, "only a type and its qualifiers can stand here");
        specifiers->type = AST_TYPE_ERROR;
    }
    AstTypeName *type = NEW(parser->arena, AstTypeName);
    *type = (AstTypeName){specifiers, locate_if_nameless(declarator, specifiers)};
    return type;
}

/* ---- Declarations ---- */

AstDeclaration *make_declaration(Parser *parser, AstSpecifiers *specifiers)
{
    AstDeclaration *declaration = NEW(parser->arena, AstDeclaration);
    declaration->location = specifiers->location;
    declaration->specifiers = specifiers;
    return declaration;
}

AstDeclaration *add_declarator(Parser *parser, AstDeclaration *declaration, AstDeclarator *declarator)
{
    PUSH(parser->arena, declaration->declarators, locate_if_nameless(declarator, declaration->specifiers));
    return declaration;
}

AstDeclaration *declare(Parser *parser, AstDeclaration *declaration, AstDeclarator *declarator)
{
    if (declarator->name)
        bind_name(parser, declarator->name, declaration->specifiers->storage == AST_STORAGE_TYPEDEF,
                  parser->current - 1);
    return add_declarator(parser, declaration, declarator);
}

AstDeclaration *make_parameter(Parser *parser, AstSpecifiers *specifiers, AstDeclarator *declarator)
{
    Bracket *list = &LAST(parser->brackets);
    specifiers->direction = list->direction;
    specifiers->direction_location = list->direction_location;
    list->direction = AST_DIRECTION_NONE;
    return declare(parser, make_declaration(parser, specifiers), declarator);
}

AstDeclaration *begin_definition(Parser *parser, AstSpecifiers *specifiers, AstDeclarator *declarator)
{
    if (!declarator->derivations.count || declarator->derivations.items[0]->kind != AST_DERIVE_FUNCTION) {
        if (is_new_error(parser))
            report_error(parser->context, parser->current->location,
                         "expected '=', ';' or a list of parameters before '{'");
        return NULL;
    }
    AstDeclaration *definition = declare(parser, make_declaration(parser, specifiers), declarator);
    /* The parameters come back into scope from the body's `{`, which is the current token. */
    EACH (AstDeclaration, parameter, declarator->derivations.items[0]->parameters)
        EACH (AstDeclarator, named, parameter->declarators)
            if (named->name)
                bind_name(parser, named->name, false, parser->current);
    return definition;
}

/* ---- Initialisers ---- */

AstInitializer *make_initializer(Parser *parser, const Token *first, AstExpr *value)
{
    AstInitializer *initializer = NEW(parser->arena, AstInitializer);
    initializer->location = first->location;
    initializer->value = value;
    return initializer;
}

void add_designator(Parser *parser, AstInitializer *item, const Token *token, Name member, AstExpr *index)
{
    AstDesignator *designator = NEW(parser->arena, AstDesignator);
    *designator = (AstDesignator){token->location, member, index};
    PUSH(parser->arena, item->designators, designator);
}

AstInitializer *designate(AstInitializer *item, const AstInitializer *designation)
{
    item->designators = designation->designators;
    return item;
}
