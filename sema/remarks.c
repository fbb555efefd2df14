/* The user's comments and blank lines, carried into the IR. */
#include "sema/lowering.h"

static Comments joined(Sema *sema, Comments first, Comments second)
{
    Comments both = {0};
    EACH (const Comment, comment, first)
        PUSH(sema->arena, both, comment);
    EACH (const Comment, comment, second)
        PUSH(sema->arena, both, comment);
    return both;
}

Remarks lower_remarks(const AstComments *comments)
{
    return (Remarks){comments->blank_line_before, comments->leading, comments->trailing};
}

void emit_comments(Sema *sema, Comments comments)
{
    if (comments.count > 0)
        emit_stmt(sema, STMT_NOTHING)->remarks.leading = comments;
}

void attach_remarks(Sema *sema, const AstComments *comments, size_t first)
{
    if (sema->block->count == first) {
        emit_comments(sema, joined(sema, comments->leading, comments->trailing));
    } else {
        Remarks *head = &sema->block->items[first]->remarks, *tail = &LAST(*sema->block)->remarks;
        head->leading = joined(sema, comments->leading, head->leading);
        tail->trailing = joined(sema, tail->trailing, comments->trailing);
    }
    if (sema->block->count > first)
        sema->block->items[first]->remarks.blank_line_before |= comments->blank_line_before;
}
