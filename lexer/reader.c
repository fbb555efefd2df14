/* Turns the scanner's lexemes into tokens that know their place in the file, their spacing and their comments. */
#include "lexer/reader.h"

#include <string.h>

/* ---- Joining lines ---- */

static size_t line_end_length(const char *at)
{
    if (at[0] == '\r')
        return at[1] == '\n' ? 2 : 1;
    return at[0] == '\n';
}

/* Like gcc, allow blanks between the backslash and the line's end: nobody can see them. */
static size_t splice_length(const char *backslash)
{
    size_t length = 1 + strspn(backslash + 1, " \t");
    size_t line_end = line_end_length(backslash + length);
    return line_end ? length + line_end : 0;
}

static char plain_character(const char *at)
{
    if (at[0] == '\r')
        return at[1] == '\n' ? ' ' : '\n';
    return at[0] == '\0' ? ' ' : at[0];
}

static void start(Reader *reader, const char *text, size_t size)
{
    Arena *arena = reader->context->arena;
    char *joined = arena_allocate(arena, size + 2);
    size_t length = 0, at = 0;
    if (reader->file && starts_with(text, "\xEF\xBB\xBF")) {
        at = 3;
        PUSH(arena, reader->splices, (Splice){0, 3});
    }
    while (at < size) {
        size_t splice = text[at] == '\\' ? splice_length(text + at) : 0;
        if (splice) {
            at += splice;
            PUSH(arena, reader->splices, (Splice){(uint32_t)length, (uint32_t)(at - length)});
        } else {
            joined[length++] = plain_character(text + at++);
        }
    }
    reader->text = joined;
    reader->scanner = scanner_create(joined, length);
}

/* Offsets must be asked for in rising order. */
static uint32_t offset_in_file(Reader *reader, size_t offset)
{
    const Splice *splices = reader->splices.items;
    while (reader->splices_passed < reader->splices.count && splices[reader->splices_passed].offset <= offset)
        reader->splices_passed++;
    return (uint32_t)offset + (reader->splices_passed ? splices[reader->splices_passed - 1].shift : 0);
}

static Location locate(Reader *reader, size_t offset, size_t length)
{
    uint32_t first = offset_in_file(reader, offset);
    uint32_t end = length ? offset_in_file(reader, offset + length - 1) + 1 : first;
    return (Location){.file = reader->file, .offset = first, .length = end - first};
}

/* ---- Tokens ---- */

/* What lies between two tokens. */
typedef struct {
    Token *previous; /* null at the start of the text */
    Token *next;
    Comment *last_comment;
    unsigned newlines; /* since the last token or comment */
} Gap;

static void pass_comment(Reader *reader, Gap *gap, const char *spelling, size_t length)
{
    Arena *arena = reader->context->arena;
    if (!gap->next->comments)
        gap->next->comments = NEW(arena, TokenComments);
    gap->last_comment = comment_create(arena, spelling, length);
    PUSH(arena, gap->next->comments->before, gap->last_comment);
    gap->newlines = 0;
}

/* Comments met so far stood on the previous token's line, and so trail it. */
static void end_line(Reader *reader, Gap *gap)
{
    if (gap->previous && gap->next->comments) {
        if (!gap->previous->comments)
            gap->previous->comments = NEW(reader->context->arena, TokenComments);
        gap->previous->comments->after = gap->next->comments->before;
        gap->next->comments = NULL;
        gap->last_comment = NULL;
    }
    reader->line_end = offset_in_file(reader, reader->offset - 1) + 1;
    gap->next->starts_line = true;
}

static void pass_newline(Reader *reader, Gap *gap)
{
    if (!gap->next->starts_line)
        end_line(reader, gap);
    if (++gap->newlines != 2)
        return;
    if (gap->last_comment)
        gap->last_comment->blank_line_after = true;
    else
        gap->next->blank_line_before = true;
}

static void pass_unclosed_comment(Reader *reader, size_t offset)
{
    reader->unclosed_comment = true;
    if (reader->file)
        report_error(reader->context, locate(reader, offset, 2), "unterminated comment");
}

static void read_ahead(Reader *reader, Token *previous)
{
    Token *next = &reader->next;
    *next = (Token){.starts_line = !previous};
    Gap gap = {.previous = previous, .next = next};
    for (;; next->space_before = true) {
        size_t offset = reader->offset;
        Lexeme lexeme = scanner_next(reader->scanner);
        reader->offset += lexeme.length;
        switch (lexeme.kind) {
        case LEXEME_SPACE:
            break;
        case LEXEME_NEWLINE:
            pass_newline(reader, &gap);
            break;
        case LEXEME_COMMENT:
            pass_comment(reader, &gap, reader->text + offset, lexeme.length);
            break;
        case LEXEME_UNCLOSED_COMMENT:
            pass_unclosed_comment(reader, offset);
            break;
        default:
            if (lexeme.kind == TOKEN_END && !next->starts_line)
                end_line(reader, &gap);
            next->kind = (TokenKind)lexeme.kind;
            next->text = intern_bytes(reader->context, reader->text + offset, lexeme.length);
            next->location = locate(reader, offset, lexeme.length);
            return;
        }
    }
}

Token reader_take(Reader *reader)
{
    Token token = reader->next;
    if (token.kind == TOKEN_END) {
        reader->next.comments = NULL;
        return token;
    }
    read_ahead(reader, &token);
    const Token *next = &reader->next;
    if (token.kind == TOKEN_HASH && token.starts_line && !next->starts_line && strcmp(next->text, "include") == 0)
        scanner_expect_header_name(reader->scanner);
    return token;
}

void reader_open(Reader *reader, Context *context, const SourceFile *file)
{
    *reader = (Reader){.context = context, .file = file};
    start(reader, file->text, file->size);
    read_ahead(reader, NULL);
}

void reader_close(Reader *reader)
{
    scanner_destroy(reader->scanner);
}

Tokens scan_text(Context *context, const char *text, Location location)
{
    Reader reader = {.context = context};
    start(&reader, text, strlen(text));
    read_ahead(&reader, NULL);
    Tokens tokens = {0};
    for (Token token = reader_take(&reader); token.kind != TOKEN_END; token = reader_take(&reader))
        PUSH(context->arena, tokens,
             (Token){.kind = token.kind, .space_before = token.space_before, .text = token.text, .location = location});
    reader_close(&reader);
    return tokens;
}
