/* C99's preprocessing tokens. The reader has already joined spliced lines and made every line end a '\n'. */

%option reentrant noyywrap nodefault noinput nounput nounistd never-interactive 8bit warn

%{
#include "lexer/reader.h"

#define YY_DECL static int scan(yyscan_t yyscanner)
%}

%s HEADER_NAME

 /* Beyond ASCII, a name may hold the letters of the alphabets and of Chinese, Japanese and Korean. Symbols, spaces and
  * punctuation are left out: they come from pasted prose, and deserve an error. */
TAIL        [\x80-\xBF]
LATIN       \xC2[\xAA\xB5\xBA]|\xC3[\x80-\x96\x98-\xB6\xB8-\xBF]|[\xC4-\xCC]{TAIL}
ALPHABETS   \xCD[\x80-\xBD]|[\xCE-\xDF]{TAIL}|\xE0[\xA0-\xBF]{TAIL}|\xE1[\x80-\x99\xB4-\xBF]{TAIL}
IDEOGRAPHS  \xE3[\x81-\xBF]{TAIL}|[\xE4-\xEC]{TAIL}{2}|\xED[\x80-\x9F]{TAIL}
LETTER      [A-Za-z_$]|{LATIN}|{ALPHABETS}|{IDEOGRAPHS}
IN_COMMENT  [^*]|\*+[^*/]

%%

[ \t\f\v]+                              return LEXEME_SPACE;
\n                                      return LEXEME_NEWLINE;
"//".*                                  return LEXEME_COMMENT;
"/*"{IN_COMMENT}*\*+"/"                 return LEXEME_COMMENT;
"/*"{IN_COMMENT}*\**                    return LEXEME_UNCLOSED_COMMENT;

<HEADER_NAME>\<[^>\n]*\>|\"[^"\n]*\"    return TOKEN_STRING;

{LETTER}({LETTER}|[0-9])*               return TOKEN_IDENTIFIER;
\.?[0-9]({LETTER}|[0-9.]|[eEpP][-+])*   return TOKEN_NUMBER;
L?'([^'\\\n]|\\.)*'                     return TOKEN_CHARACTER;
L?\"([^"\\\n]|\\.)*\"                   return TOKEN_STRING;

"("         return TOKEN_LEFT_PAREN;
")"         return TOKEN_RIGHT_PAREN;
"["|"<:"    return TOKEN_LEFT_BRACKET;
"]"|":>"    return TOKEN_RIGHT_BRACKET;
"{"|"<%"    return TOKEN_LEFT_BRACE;
"}"|"%>"    return TOKEN_RIGHT_BRACE;
"."         return TOKEN_DOT;
"->"        return TOKEN_ARROW;
"++"        return TOKEN_PLUS_PLUS;
"--"        return TOKEN_MINUS_MINUS;
"&"         return TOKEN_AMPERSAND;
"*"         return TOKEN_STAR;
"+"         return TOKEN_PLUS;
"-"         return TOKEN_MINUS;
"~"         return TOKEN_TILDE;
"!"         return TOKEN_BANG;
"/"         return TOKEN_SLASH;
"%"         return TOKEN_PERCENT;
"<<"        return TOKEN_SHIFT_LEFT;
">>"        return TOKEN_SHIFT_RIGHT;
"<"         return TOKEN_LESS;
">"         return TOKEN_GREATER;
"<="        return TOKEN_LESS_EQUAL;
">="        return TOKEN_GREATER_EQUAL;
"=="        return TOKEN_EQUAL_EQUAL;
"!="        return TOKEN_BANG_EQUAL;
"^"         return TOKEN_CARET;
"|"         return TOKEN_BAR;
"&&"        return TOKEN_AND_AND;
"||"        return TOKEN_BAR_BAR;
"?"         return TOKEN_QUESTION;
":"         return TOKEN_COLON;
";"         return TOKEN_SEMICOLON;
"..."       return TOKEN_ELLIPSIS;
"="         return TOKEN_EQUAL;
"*="        return TOKEN_STAR_EQUAL;
"/="        return TOKEN_SLASH_EQUAL;
"%="        return TOKEN_PERCENT_EQUAL;
"+="        return TOKEN_PLUS_EQUAL;
"-="        return TOKEN_MINUS_EQUAL;
"<<="       return TOKEN_SHIFT_LEFT_EQUAL;
">>="       return TOKEN_SHIFT_RIGHT_EQUAL;
"&="        return TOKEN_AMPERSAND_EQUAL;
"^="        return TOKEN_CARET_EQUAL;
"|="        return TOKEN_BAR_EQUAL;
","         return TOKEN_COMMA;
"#"|"%:"    return TOKEN_HASH;
"##"|"%:%:" return TOKEN_HASH_HASH;

 /* An unclosed literal takes the rest of its line. Anything else takes one whole character. */
'([^'\\\n]|\\.)*                        return TOKEN_STRAY;
\"([^"\\\n]|\\.)*                       return TOKEN_STRAY;
[\xC0-\xFF]{TAIL}{1,3}|.                return TOKEN_STRAY;

<<EOF>>                                 return TOKEN_END;

%%

void *scanner_create(char *text, size_t size)
{
    yyscan_t scanner;
    if (yylex_init(&scanner) != 0 || !yy_scan_buffer(text, size + 2, scanner))
        internal_error("cannot start the scanner");
    return scanner;
}

void scanner_destroy(void *scanner)
{
    yylex_destroy(scanner);
}

Lexeme scanner_next(void *scanner)
{
    struct yyguts_t *yyg = scanner; /* flex's macros use this name */
    int kind = scan(scanner);
    if (kind != LEXEME_SPACE && kind != LEXEME_COMMENT)
        BEGIN(INITIAL);
    return (Lexeme){kind, kind == TOKEN_END ? 0 : (size_t)yyleng};
}

void scanner_expect_header_name(void *scanner)
{
    struct yyguts_t *yyg = scanner;
    BEGIN(HEADER_NAME);
}
