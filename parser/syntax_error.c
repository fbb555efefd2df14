/* Words syntax errors, and spots those that a single missing token explains. */
#include "parser/grammar.h"

bool is_new_error(Parser *parser)
{
    bool is_new = parser->last_error != parser->current;
    parser->last_error = parser->current;
    return is_new;
}

void report_too_deep(Parser *parser, Location location, const char *what, int limit)
{
    if (!parser->reported_depth)
        report_error(parser->context, location, "%s exceeds the limit of %d levels", what, limit);
    parser->reported_depth = true;
}

bool is_unindented(const Token *token)
{
    if (!token->starts_line || token->kind == TOKEN_END)
        return false;
    Location location = location_outside_macros(token->location);
    return location_whole_line(location).offset == location.offset;
}

/* ---- Wording ---- */

static TokenKind closer_of(const Bracket *bracket)
{
    switch (bracket->token->kind) {
    case TOKEN_LEFT_PAREN:
        return TOKEN_RIGHT_PAREN;
    case TOKEN_LEFT_BRACKET:
        return TOKEN_RIGHT_BRACKET;
    default:
        return TOKEN_RIGHT_BRACE;
    }
}

/* The closer of the innermost bracket if it could stand here, or else TOKEN_END. */
static TokenKind acceptable_closer(const Parser *parser)
{
    TokenKind closer = parser->brackets.count ? closer_of(&LAST(parser->brackets)) : TOKEN_END;
    return closer != TOKEN_END && accepts(parser, punctuator_terminal(closer).code) ? closer : TOKEN_END;
}

static const char *quoted(TokenKind kind)
{
#define X(name, spelling) [TOKEN_##name] = "'" spelling "'",
    static const char *const spellings[] = {PUNCTUATORS(X)};
#undef X
    return spellings[kind];
}

/* Where a missing token belongs. After a macro's last token, the place to show is the macro's use. */
static Location after_previous_token(const Parser *parser)
{
    Location location = parser->current[-1].location;
    if (location.expansion && location.expansion != parser->current->location.expansion)
        return location_outside_macros(location);
    location.offset += location.length;
    location.length = 1;
    return location;
}

static void report_expected(Parser *parser, const char *what, bool belongs_to_previous)
{
    const Token *token = parser->current;
    bool at_end = token->kind == TOKEN_END || token->kind == TOKEN_UNROLL_END;
    Location location =
        (belongs_to_previous || at_end) && token != parser->begin ? after_previous_token(parser) : token->location;
    if (at_end)
        report_error(parser->context, location, "expected %s at end of %s", what,
                     token->kind == TOKEN_END ? "input" : "pragma");
    else if (token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTER)
        report_error(parser->context, location, "expected %s before %s", what, token->text);
    else
        report_error(parser->context, location, "expected %s before '%s'", what, token->text);
}

static void report_missing(Parser *parser, TokenKind kind)
{
    bool ends_list = kind == TOKEN_RIGHT_BRACE && accepts(parser, T_COMMA);
    report_expected(parser, ends_list ? "',' or '}'" : quoted(kind), true);
    if (parser->brackets.count && kind == closer_of(&LAST(parser->brackets))) {
        const Token *opener = LAST(parser->brackets).token;
        report_note(parser->context, opener->location, "to match this '%s'", opener->text);
    }
}

/* The kind of phrase that must start here, or null if one is under way. */
static const char *expected_phrase(const Parser *parser)
{
    if (accepts(parser, T_TILE))
        return "'for'";
    if (accepts(parser, T_IF))
        return "a statement";
    if (accepts(parser, T_NUMBER))
        return "an expression";
    if (accepts(parser, T_IDENTIFIER))
        return "a name";
    if (accepts(parser, T_TYPE_NAME))
        return accepts(parser, T_ELLIPSIS) ? "a parameter" : "a declaration";
    if (accepts(parser, T_WHILE) && !accepts(parser, T_FOR))
        return "'while'";
    if (accepts(parser, T_FOR))
        return "a loop";
    return accepts(parser, T_PRAGMA_END) ? "the end of the pragma" : NULL;
}

static TokenKind expected_punctuator(const Parser *parser)
{
    static const TokenKind likely[] = {TOKEN_COLON, TOKEN_EQUAL, TOKEN_LEFT_PAREN, TOKEN_LEFT_BRACE};
    if (accepts(parser, T_SEMICOLON))
        return TOKEN_SEMICOLON;
    TokenKind kind = acceptable_closer(parser);
    for (size_t i = 0; kind == TOKEN_END && i < COUNT_OF(likely); i++)
        if (accepts(parser, punctuator_terminal(likely[i]).code))
            kind = likely[i];
    return kind == TOKEN_END ? TOKEN_SEMICOLON : kind;
}

void report_syntax_error(Parser *parser)
{
    const Token *token = parser->current;
    if (!is_new_error(parser))
        return;
    const char *phrase = expected_phrase(parser);
    if (word_code(parser, token) == T_ELSE && accepts(parser, T_IF))
        report_error(parser->context, token->location, "'else' without a previous 'if'");
    else if (token->kind == TOKEN_RIGHT_BRACE && !parser->brackets.count && phrase)
        report_error(parser->context, token->location, "'}' has no '{' to match");
    else if (phrase)
        report_expected(parser, phrase, false);
    else
        report_missing(parser, expected_punctuator(parser));
}

/* ---- Missing tokens ---- */

bool starts_definition(const Parser *parser, const Token *token)
{
    if (!token->starts_line || !starts_declaration(parser, token) || !is_unindented(token))
        return false;
    while (token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_STAR)
        token++;
    const Token *after = token->kind == TOKEN_LEFT_PAREN ? after_group(token) : NULL;
    return after && after->kind == TOKEN_LEFT_BRACE;
}

/* A definition at the margin, inside a function, means that the function lacks a `}`. */
static bool starts_next_function(const Parser *parser, const Token *token)
{
    return parser->brackets.count && starts_definition(parser, token) && accepts(parser, T_IF) &&
           accepts(parser, T_RIGHT_BRACE);
}

/* Without its `;`, a struct's definition would take the next declaration's specifiers as more of its own. */
static bool follows_unfinished_tag(const Parser *parser, const Token *token)
{
    if (token == parser->begin || token - 1 != parser->tag_body_end || !starts_declaration(parser, token))
        return false;
    int code = word_code(parser, token);
    if (code == T_IDENTIFIER)
        return token[1].kind == TOKEN_IDENTIFIER;
    if (code == T_KERNEL)
        return token->starts_line;
    while (starts_declaration(parser, token) && !starts_type(parser, token))
        token++;
    return starts_type(parser, token) && token[1].kind != TOKEN_SEMICOLON;
}

static bool ends_every_group(TokenKind kind)
{
    return kind == TOKEN_SEMICOLON || kind == TOKEN_LEFT_BRACE || kind == TOKEN_RIGHT_BRACE || kind == TOKEN_END;
}

/* For a token that the grammar does not accept. */
static TokenKind missing_before(const Parser *parser, const Token *token)
{
    TokenKind closer = acceptable_closer(parser);
    bool in_parentheses = parser->brackets.count && closer_of(&LAST(parser->brackets)) == TOKEN_RIGHT_PAREN;
    if (closer == TOKEN_RIGHT_BRACE && token->kind == TOKEN_END)
        return closer;
    if ((closer == TOKEN_RIGHT_PAREN || closer == TOKEN_RIGHT_BRACKET) && ends_every_group(token->kind))
        return closer;
    if (closer == TOKEN_RIGHT_PAREN && LAST(parser->brackets).holds_parameters && token->kind == TOKEN_IDENTIFIER &&
        (starts_declaration(parser, token) || starts_declaration(parser, token + 1)) && accepts(parser, T_COMMA))
        return TOKEN_COMMA;
    bool starts_next = token->kind == TOKEN_RIGHT_BRACE || token->kind == TOKEN_END || token->kind == TOKEN_UNROLL ||
                       (token->starts_line && (token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_LEFT_BRACE));
    if (starts_next && !in_parentheses && accepts(parser, T_SEMICOLON) && !expected_phrase(parser))
        return TOKEN_SEMICOLON;
    return TOKEN_END;
}

/* As in gcc and C23, a label may precede a declaration or end a block: it labels an empty statement. */
static bool follows_bare_label(const Parser *parser, const Token *token)
{
    if (token[-1].kind != TOKEN_COLON || !accepts(parser, T_IF) || accepts(parser, T_TYPE_NAME))
        return false;
    return token->kind == TOKEN_RIGHT_BRACE || (starts_declaration(parser, token) && token[1].kind != TOKEN_COLON);
}

TokenKind missing_token(Parser *parser, Terminal terminal)
{
    const Token *token = parser->current;
    if (terminal.code == T_YYerror || token == parser->begin)
        return TOKEN_END;
    if (follows_bare_label(parser, token))
        return TOKEN_SEMICOLON;
    TokenKind missing = TOKEN_END;
    if (starts_next_function(parser, token)) {
        missing = TOKEN_RIGHT_BRACE;
    } else if (follows_unfinished_tag(parser, token) && accepts(parser, T_SEMICOLON)) {
        missing = TOKEN_SEMICOLON;
        parser->tag_body_end = NULL;
    } else if (!accepts(parser, terminal.code)) {
        missing = missing_before(parser, token);
    }
    if (missing != TOKEN_END && is_new_error(parser))
        report_missing(parser, missing);
    return missing;
}
