/* After a syntax error, finds where the broken phrase ends and what it meant to declare. */
#include "parser/grammar.h"

static int nesting_change(const Token *token)
{
    TokenKind kind = token->kind;
    return (kind == TOKEN_LEFT_PAREN || kind == TOKEN_LEFT_BRACKET || kind == TOKEN_LEFT_BRACE) -
           (kind == TOKEN_RIGHT_PAREN || kind == TOKEN_RIGHT_BRACKET || kind == TOKEN_RIGHT_BRACE);
}

/* Drops the phrase from `first` up to `end`, where reading goes on. */
static void give_up_phrase(Parser *parser, const Token *first, const Token *end)
{
    while (parser->brackets.count && LAST(parser->brackets).token >= first)
        parser->brackets.count--;
    forget_names_since(parser, first);
    /* The same phrase failing again in the same place would go on for ever. */
    if (end == parser->current && first == parser->last_recovery.first && end == parser->last_recovery.last) {
        parser->is_finished = end == parser->end;
        end += end != parser->end;
    }
    parser->last_recovery = (Span){first, end};
    parser->resume = end;
    if (end == parser->end)
        parser->last_error = end;
}

/* ---- Names ---- */

/* A guess at whether `token` is a name being declared, given that a type has been seen. */
static bool is_declared_name(const Parser *parser, const Token *token)
{
    int before = word_code(parser, token - 1);
    TokenKind next = token[1].kind;
    return word_code(parser, token) == T_IDENTIFIER && before != T_STRUCT_OR_UNION && before != T_ENUM &&
           next != TOKEN_STAR && (next != TOKEN_IDENTIFIER || !is_type_name(parser, token->text));
}

static bool is_unknown_type(const Parser *parser, const Token *token)
{
    return word_code(parser, token) == T_IDENTIFIER && !is_declared(parser, token->text) &&
           token[1].kind == TOKEN_IDENTIFIER;
}

static AstDeclaration *error_declaration(Parser *parser, const Token *first, const Token *end)
{
    AstDeclaration *declaration = NEW(parser->arena, AstDeclaration);
    declaration->location = first->location;
    declaration->is_error = true;
    bool has_type = false, in_value = false;
    int depth = 0, name_depth = 0;
    for (const Token *token = first; token < end; depth += nesting_change(token++)) {
        if (depth > name_depth)
            continue;
        if (has_type && !in_value && is_declared_name(parser, token)) {
            PUSH(parser->arena, declaration->declarators, make_declarator(parser, token));
        } else if (starts_declaration(parser, token) || (token == first && is_unknown_type(parser, token))) {
            has_type = true;
            in_value = false;
            name_depth += word_code(parser, token) == T_ENUM;
        } else if (token->kind == TOKEN_EQUAL || token->kind == TOKEN_COMMA) {
            in_value = token->kind == TOKEN_EQUAL;
        }
    }
    return declaration;
}

static AstDeclaration *give_up_declaration(Parser *parser, const Token *first, const Token *end)
{
    give_up_phrase(parser, first, end);
    AstDeclaration *declaration = error_declaration(parser, first, end);
    const Keyword *keyword = keyword_of(parser, first->text);
    bool is_typedef = keyword && keyword->terminal.code == T_STORAGE && keyword->terminal.value == AST_STORAGE_TYPEDEF;
    EACH (AstDeclarator, declarator, declaration->declarators)
        bind_name(parser, declarator->name, is_typedef, end - 1);
    return declaration;
}

/* ---- Ends ---- */

/* Whether the phrase goes on after this `}`, as it does after an initialiser or a struct's body. */
static bool continues_after(const Parser *parser, const Token *brace, bool owns_else)
{
    const Token *next = brace + 1;
    if (word_code(parser, next) == T_ELSE)
        return owns_else;
    if (next->kind == TOKEN_IDENTIFIER)
        return !next->starts_line && word_code(parser, next) == T_IDENTIFIER;
    return next->kind == TOKEN_SEMICOLON || !(next->starts_line || next->kind == TOKEN_RIGHT_BRACE);
}

/* The last semicolon of a `for`'s header, however mangled, or `keyword` if it has none. */
static const Token *last_header_semicolon(const Token *keyword)
{
    const Token *last = keyword;
    int depth = keyword[1].kind != TOKEN_LEFT_PAREN;
    for (const Token *token = keyword; token->kind != TOKEN_END; token++) {
        if (token->kind == TOKEN_LEFT_BRACE || token->kind == TOKEN_RIGHT_BRACE)
            break;
        depth += nesting_change(token);
        if (token->kind == TOKEN_SEMICOLON && depth <= 0)
            break;
        if (token->kind == TOKEN_SEMICOLON && last != keyword)
            return token;
        if (token->kind == TOKEN_SEMICOLON)
            last = token;
    }
    return last;
}

/* Brackets may be what is wrong, so only braces are trusted. */
static const Token *end_of_statement(const Parser *parser, const Token *token)
{
    /* Any other statement may be the body of an `if` that is sound, and must leave the `else` to it. */
    bool owns_else = word_code(parser, token) == T_IF || word_code(parser, token) == T_ELSE;
    for (size_t braces = 0; token->kind != TOKEN_END; token++) {
        bool may_end = token >= parser->current;
        if (word_code(parser, token) == T_FOR) {
            token = last_header_semicolon(token);
        } else if (token->kind == TOKEN_LEFT_BRACE) {
            braces++;
        } else if (token->kind == TOKEN_RIGHT_BRACE && braces) {
            if (--braces == 0 && may_end && !continues_after(parser, token, owns_else))
                return token + 1;
        } else if (token->kind == TOKEN_SEMICOLON && !braces && may_end) {
            if (!owns_else || word_code(parser, token + 1) != T_ELSE)
                return token + 1;
        } else if ((token->kind == TOKEN_RIGHT_BRACE && may_end) ||
                   (token > parser->current && starts_definition(parser, token))) {
            return token;
        }
    }
    return token;
}

/* After a fault in a loop's clauses, the loop itself can still be read. */
static const Token *loop_after_clauses(const Parser *parser, const Token *first)
{
    if (word_code(parser, first) != T_PARALLEL && first->kind != TOKEN_UNROLL && !is_clause_name(first))
        return NULL;
    for (const Token *token = first; token->kind != TOKEN_END; token++) {
        if (word_code(parser, token) == T_FOR)
            return token >= parser->current ? token : NULL;
        if (token->kind == TOKEN_SEMICOLON || token->kind == TOKEN_LEFT_BRACE || token->kind == TOKEN_RIGHT_BRACE)
            break;
    }
    return NULL;
}

AstStmt *recover_statement(Parser *parser, const Token *first)
{
    AstStmt *statement = make_statement(parser, AST_STMT_ERROR, first);
    parser->loop_after_bad_clause = loop_after_clauses(parser, first);
    if (parser->loop_after_bad_clause)
        give_up_phrase(parser, first, parser->loop_after_bad_clause);
    else
        statement->declaration = give_up_declaration(parser, first, end_of_statement(parser, first));
    return statement;
}

AstDeclaration *recover_member(Parser *parser, const Token *first)
{
    const Token *end = end_of_statement(parser, first);
    give_up_phrase(parser, first, end);
    return error_declaration(parser, first, end);
}

AstDeclaration *recover_external(Parser *parser, const Token *first)
{
    const Token *end = end_of_statement(parser, first);
    /* What is no declaration at all is probably the rest of a function that a stray `}` cut short. */
    if (!starts_declaration(parser, first) && word_code(parser, first) != T_FOREIGN_KEYWORD &&
        first->kind != TOKEN_END) {
        end = parser->current + (parser->current == first);
        while (end->kind != TOKEN_END && !(end->kind == TOKEN_IDENTIFIER && is_unindented(end)))
            end++;
    }
    AstDeclaration *declaration = give_up_declaration(parser, first, end + (end->kind == TOKEN_RIGHT_BRACE));
    bool lacks_type =
        word_code(parser, first) == T_IDENTIFIER && first[1].kind != TOKEN_IDENTIFIER && is_unindented(first);
    if (lacks_type && !is_declared(parser, first->text))
        PUSH(parser->arena, declaration->declarators, make_declarator(parser, first));
    return declaration;
}

AstDeclaration *recover_parameter(Parser *parser, const Token *first)
{
    const Token *end = first;
    for (int depth = 0;; end++) {
        TokenKind kind = end->kind;
        bool ends_list =
            kind == TOKEN_END || kind == TOKEN_SEMICOLON || kind == TOKEN_LEFT_BRACE || kind == TOKEN_RIGHT_BRACE;
        if (end >= parser->current &&
            (ends_list || (depth <= 0 && (kind == TOKEN_COMMA || kind == TOKEN_RIGHT_PAREN)))) {
            parser->last_error = ends_list ? end : parser->last_error;
            break;
        }
        depth += (kind == TOKEN_LEFT_PAREN) - (kind == TOKEN_RIGHT_PAREN);
    }
    AstDeclaration *parameter = give_up_declaration(parser, first, end);
    LAST(parser->brackets).direction = AST_DIRECTION_NONE;
    return parameter;
}

void recover_header(Parser *parser, const Token *open)
{
    int semicolons = word_code(parser, open - 1) == T_FOR ? 2 : 0;
    const Token *end = open + 1;
    for (int depth = 1; depth > 0 || end < parser->current; end++) {
        TokenKind kind = end->kind;
        semicolons -= kind == TOKEN_SEMICOLON;
        bool ends_line =
            kind == TOKEN_SEMICOLON && semicolons < 0 && (end[1].starts_line || end[1].kind == TOKEN_RIGHT_BRACE);
        if (end >= parser->current &&
            (kind == TOKEN_END || kind == TOKEN_LEFT_BRACE || kind == TOKEN_RIGHT_BRACE || ends_line))
            break;
        depth += (kind == TOKEN_LEFT_PAREN) - (kind == TOKEN_RIGHT_PAREN);
    }
    give_up_phrase(parser, open, end);
    parser->last_error = end;
}
