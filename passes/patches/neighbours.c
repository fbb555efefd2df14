/* Writes out a stencil's short loops over its neighbours, so that each load has a place in a pack. */
#include "passes/patches/patches.h"

enum { MOST_TURNS = 17 };

typedef struct {
    Module *module;
    bool has_changed;
} Unroller;

static bool is_short(const Stmt *loop)
{
    int64_t trips = constant_trips(loop);
    return trips >= 0 && trips <= MOST_TURNS && !ir_is_parallel(loop) && loop->unroll != 1 && counts_by_one(loop) &&
           loop->op <= OP_LESS_EQUAL && !ir_block_escapes(loop->body, STMT_BREAK) &&
           !ir_block_escapes(loop->body, STMT_CONTINUE);
}

static void unroll_if_short(void *state, Stmt *stmt, Block *out)
{
    Unroller *unroller = state;
    Module *module = unroller->module;
    if (!is_short(stmt)) {
        ir_add(module, out, stmt);
        return;
    }
    unroller->has_changed = true;
    write_out_loop(module, stmt, constant_trips(stmt), out);
}

bool write_out_neighbours(const Box *box, Box *written_out)
{
    Mapper *mapper = box->mapper;
    Unroller unroller = {box->module, false};
    if (!ir_block_has(box->body, STMT_FOR))
        return false;
    Stmt *outermost = box->outermost;
    Block copy = ir_clone_block(box->module, ir_block_of(&outermost), &(Map){0});
    ir_expand_stmts(&copy.items[0]->body, unroll_if_short, &unroller);
    points_to_add(mapper->points_to, mapper->function, copy);
    return unroller.has_changed && find_box(mapper, copy.items[0], written_out);
}
