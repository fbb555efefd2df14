/* Builds statements and loop clauses. */
#include "parser/private.h"

#include <string.h>

AstStmt *make_statement(Parser *parser, AstStmtKind kind, const Token *first)
{
    AstStmt *statement = NEW(parser->arena, AstStmt);
    statement->kind = kind;
    statement->depth = 1;
    statement->location = first->location;
    return statement;
}

static void count_child(AstStmt *parent, const AstStmt *child)
{
    if (child->depth >= parent->depth)
        parent->depth = child->depth + 1;
}

static AstStmt *check_depth(Parser *parser, AstStmt *statement, const Token *first)
{
    if (statement->depth <= AST_MAX_STATEMENT_DEPTH)
        return statement;
    report_too_deep(parser, statement->location, "nesting of statements", AST_MAX_STATEMENT_DEPTH);
    return make_statement(parser, AST_STMT_ERROR, first);
}

AstStmt *make_simple(Parser *parser, AstStmtKind kind, Span span, AstExpr *value)
{
    AstStmt *statement = make_statement(parser, kind, span.first);
    statement->value = value;
    return statement;
}

AstStmt *make_declaration_statement(Parser *parser, Span span, AstDeclaration *declaration)
{
    AstStmt *statement = make_statement(parser, AST_STMT_DECLARATION, span.first);
    statement->declaration = declaration;
    return statement;
}

AstStmt *refuse_nested_function(Parser *parser, const AstDeclaration *definition)
{
    const AstDeclarator *declarator = definition->declarators.items[0];
    report_error(parser->context, declarator->location, "function '%s' is defined inside another function",
                 declarator->name);
    AstDeclarator *name = make_declarator(parser, NULL);
    name->name = declarator->name;
    name->location = declarator->location;
    AstStmt *statement = make_statement(parser, AST_STMT_ERROR, parser->current);
    statement->location = definition->location;
    statement->declaration = NEW(parser->arena, AstDeclaration);
    *statement->declaration = (AstDeclaration){.location = definition->location, .is_error = true};
    PUSH(parser->arena, statement->declaration->declarators, name);
    return statement;
}

/* Comments on the `{` are left for the loop, `if` or function that the block belongs to. */
AstStmt *make_block(Parser *parser, Span span, AstStmts statements)
{
    AstStmt *block = make_statement(parser, AST_STMT_BLOCK, span.first);
    block->statements = statements;
    block->closing_brace = span.last->location;
    claim_all_comments(parser, &block->closing_comments, (Span){span.first + 1, span.last});
    EACH (AstStmt, statement, statements)
        count_child(block, statement);
    return check_depth(parser, block, span.first);
}

/* ---- Statements that hold others ---- */

AstStmt *make_controlled(Parser *parser, AstStmtKind kind, const Token *first, AstExpr *condition)
{
    AstStmt *statement = make_statement(parser, kind, first);
    statement->condition = condition;
    return statement;
}

AstStmt *set_body(Parser *parser, AstStmt *statement, Span span, AstStmt *body, const Token *body_first)
{
    claim_comments(parser, &statement->comments, span, body_first);
    if (statement->kind == AST_STMT_ERROR) /* its body may use names that its header failed to declare */
        return statement;
    statement->body = body;
    count_child(statement, body);
    return check_depth(parser, statement, span.first);
}

void set_else(Parser *parser, AstStmt *statement, AstStmt *otherwise, Span else_head)
{
    claim_comments_above(parser, otherwise->statements.count ? otherwise->statements.items[0] : otherwise, else_head);
    statement->otherwise = otherwise;
    count_child(statement, otherwise);
}

/* ---- Loops ---- */

AstStmt *make_for(Parser *parser, const Token *keyword, AstStmt *init, AstExpr *condition, AstExpr *step)
{
    AstStmt *loop = make_controlled(parser, AST_STMT_FOR, keyword, condition);
    loop->init = init;
    loop->step = step;
    loop->has_bad_clause = keyword == parser->loop_after_bad_clause;
    return loop;
}

AstClause *make_clause(Parser *parser, AstClauseKind kind, const Token *first, AstExprs arguments)
{
    AstClause *clause = NEW(parser->arena, AstClause);
    *clause = (AstClause){.kind = kind, .location = first->location, .arguments = arguments};
    return clause;
}

static void extend_backwards(Parser *parser, AstStmt *loop, Span span)
{
    claim_comments_above(parser, loop, span);
    loop->comments.blank_line_before = span.first->blank_line_before;
}

/* Clauses arrive last to first. */
AstStmt *add_clause(Parser *parser, AstStmt *loop, AstClause *clause, Span span)
{
    PUSH(parser->arena, loop->clauses, clause);
    memmove(loop->clauses.items + 1, loop->clauses.items, (loop->clauses.count - 1) * sizeof *loop->clauses.items);
    loop->clauses.items[0] = clause;
    extend_backwards(parser, loop, span);
    return loop;
}

AstStmt *make_parallel(Parser *parser, AstStmt *loop, Span keyword)
{
    loop->is_parallel = true;
    loop->location = keyword.first->location;
    extend_backwards(parser, loop, keyword);
    return loop;
}
