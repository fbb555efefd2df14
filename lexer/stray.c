/* Messages for characters that start no token. Most were pasted from prose, and look just like the right one. */
#include "lexer/reader.h"

#include <string.h>

typedef struct {
    uint32_t first, last;
    const char *name;
    const char *meant; /* " " for what looks like a space, "" for what cannot be seen */
} Lookalike;

static const Lookalike lookalikes[] = {
    {0x00A0, 0x00A0, "non-breaking space", " "},
    {0x00AD, 0x00AD, "soft hyphen", ""},
    {0x00B4, 0x00B4, "acute accent", "'"},
    {0x00B7, 0x00B7, "middle dot", "*"},
    {0x00D7, 0x00D7, "multiplication sign", "*"},
    {0x00F7, 0x00F7, "division sign", "/"},
    {0x037E, 0x037E, "Greek question mark", ";"},
    {0x2000, 0x200A, "typographic space", " "},
    {0x200B, 0x200D, "zero-width space", ""},
    {0x200E, 0x200F, "writing-direction mark", ""},
    {0x2010, 0x2012, "typographic hyphen", "-"},
    {0x2013, 0x2013, "en dash", "-"},
    {0x2014, 0x2014, "em dash", "-"},
    {0x2018, 0x201B, "curly quote", "'"},
    {0x201C, 0x201F, "curly quote", "\""},
    {0x2026, 0x2026, "ellipsis", "..."},
    {0x202A, 0x202E, "writing-direction mark", ""},
    {0x202F, 0x202F, "narrow non-breaking space", " "},
    {0x2060, 0x2060, "word joiner", ""},
    {0x2192, 0x2192, "arrow", "->"},
    {0x2212, 0x2212, "minus sign", "-"},
    {0x2217, 0x2217, "asterisk operator", "*"},
    {0x2260, 0x2260, "not-equal sign", "!="},
    {0x2264, 0x2264, "less-or-equal sign", "<="},
    {0x2265, 0x2265, "greater-or-equal sign", ">="},
    {0x3000, 0x3000, "ideographic space", " "},
    {0xFEFF, 0xFEFF, "byte-order mark", ""},
    {0xFF08, 0xFF08, "full-width parenthesis", "("},
    {0xFF09, 0xFF09, "full-width parenthesis", ")"},
    {0xFF0C, 0xFF0C, "full-width comma", ","},
    {0xFF1B, 0xFF1B, "full-width semicolon", ";"},
};

static const Lookalike *find_lookalike(const Token *token)
{
    uint32_t code_point;
    if (!utf8_decode(token->text, strlen(token->text), &code_point))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++)
        if (code_point >= lookalikes[i].first && code_point <= lookalikes[i].last)
            return &lookalikes[i];
    return NULL;
}

bool stray_is_blank(const Token *token)
{
    const Lookalike *lookalike = find_lookalike(token);
    return lookalike && (lookalike->meant[0] == ' ' || lookalike->meant[0] == '\0');
}

static const char *advice(Context *context, const Lookalike *lookalike)
{
    switch (lookalike->meant[0]) {
    case '\0':
        return "delete it";
    case ' ':
        return "use an ordinary space";
    case '\'':
    case '"':
        return arena_format(context->arena, "use a straight quote (%s)", lookalike->meant);
    default:
        return arena_format(context->arena, "did you mean '%s'?", lookalike->meant);
    }
}

void report_stray(Context *context, const Token *token)
{
    uint32_t code_point;
    size_t length = utf8_decode(token->text, strlen(token->text), &code_point);
    const Lookalike *lookalike = find_lookalike(token);
    Location location = token->location;
    unsigned code = code_point;
    if (token->is_reported)
        return;
    if (!length)
        report_error(context, location, "stray byte 0x%02X in program: the file is not valid UTF-8", code);
    else if (code == '"' || code == '\'')
        report_error(context, location, "missing terminating %c character", (char)code);
    else if (lookalike)
        report_error(context, location, "stray %s (U+%04X) in program; %s", lookalike->name, code,
                     advice(context, lookalike));
    else if (code > ' ' && code < 0x7F)
        report_error(context, location, "stray '%s' in program", token->text);
    else
        report_error(context, location, "stray character U+%04X in program", code);
}
