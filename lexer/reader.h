/* Reads one text as raw tokens, before any preprocessing. Private to this folder. */
#ifndef KCC_LEXER_READER_H
#define KCC_LEXER_READER_H

#include "lexer/lexer.h"

/* ---- scanner.l: cuts a text that has no line splices into lexemes ---- */

/* What a lexeme can be, other than a TokenKind. */
enum {
    LEXEME_SPACE = -1,
    LEXEME_NEWLINE = -2,
    LEXEME_COMMENT = -3,
    LEXEME_UNCLOSED_COMMENT = -4,
};

typedef struct {
    int kind;
    size_t length;
} Lexeme;

/* The text is followed by two nulls, and is changed as it is scanned. */
void *scanner_create(char *text, size_t size);
void scanner_destroy(void *scanner);
Lexeme scanner_next(void *scanner);
/* Until the next token, `<...>` is one token, and a backslash in quotes is an ordinary character. */
void scanner_expect_header_name(void *scanner);

/* ---- reader.c: gives tokens their locations, spacing and comments ---- */

/* From `offset` in the joined text on, the file's own offsets are greater by `shift`. */
typedef struct {
    uint32_t offset, shift;
} Splice;

typedef struct {
    Context *context;
    const SourceFile *file; /* null for text that no file holds */
    void *scanner;
    const char *text; /* with its lines joined */
    size_t offset;
    VECTOR(Splice) splices;
    size_t splices_passed;
    Token next;            /* read ahead, to find the comments that trail the token before it */
    uint32_t line_end;     /* the offset in the file just after the last line that a taken token ended */
    bool unclosed_comment; /* it has been reported */
} Reader;

void reader_open(Reader *reader, Context *context, const SourceFile *file);
void reader_close(Reader *reader);
Token reader_take(Reader *reader); /* gives TOKEN_END for ever at the end */

/* The tokens of a text that no file holds, all given one location, and with no TOKEN_END. */
Tokens scan_text(Context *context, const char *text, Location location);

/* ---- comment.c ---- */

Comment *comment_create(Arena *arena, const char *spelling, size_t length);

/* ---- stray.c ---- */

void report_stray(Context *context, const Token *token);
/* Whether the token is a character that looks like a space, or like nothing. */
bool stray_is_blank(const Token *token);

/* ---- literal.c ---- */

/* Appends `bytes` with a backslash before each quote and backslash. */
void append_escaped(Text *text, const char *bytes);

#endif
