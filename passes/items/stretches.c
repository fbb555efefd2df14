/* Cuts a work-item's code into stretches, and keeps between them what the group runs once.
 *
 * Where items may take different ways around a barrier, the group goes both ways. An item that jumps notes the label
 * that it is waiting for, and sits out the stretches until the group gets there. */
#include "passes/items/cutter.h"

enum { RETURN_LABEL = 1 };

static void cut_block(Cutter *cutter, Block block, Block *out);

/* ---- Stretches and masks ---- */

static Stretch *open_stretch(Cutter *cutter)
{
    if (!cutter->open) {
        cutter->open = NEW(cutter->module->arena, Stretch);
        cutter->open->is_masked = cutter->masks || cutter->has_returned;
    }
    return cutter->open;
}

static void close_stretch(Cutter *cutter)
{
    Stretch *stretch = cutter->open;
    if (!stretch)
        return;
    stretch->place = ir_add(cutter->module, cutter->out, ir_stmt(cutter->module, STMT_BLOCK, (Location){0}));
    PUSH(cutter->module->arena, cutter->splitter->stretches, stretch);
    cutter->open = NULL;
}

static Expr *waiting(Cutter *cutter)
{
    Splitter *splitter = cutter->splitter;
    if (!splitter->waiting)
        splitter->waiting = ir_temporary(cutter->module, type_scalar(TYPE_INT), "waiting");
    return ir_use(cutter->module, splitter->waiting);
}

static Expr *waits_for(Cutter *cutter, int label)
{
    return ir_binary(cutter->module, OP_EQUAL, waiting(cutter), ir_int(cutter->module, label));
}

/* Begins a stretch at a label. The items that were running there go on, or else wait for `instead`. */
static void resume(Cutter *cutter, int label, int instead)
{
    Module *module = cutter->module;
    if (cutter->open && cutter->open->body.count)
        close_stretch(cutter);
    Stmt *test = ir_add_if(module, &open_stretch(cutter)->resuming, waits_for(cutter, label));
    ir_add_assign(module, &test->body, waiting(cutter), ir_int(module, 0));
    if (instead)
        ir_add_assign(module, &ir_add_if(module, &test->otherwise, waits_for(cutter, 0))->body, waiting(cutter),
                      ir_int(module, instead));
    cutter->open->is_masked = cutter->masks || cutter->has_returned;
    cutter->may_all_wait = cutter->open->is_masked;
}

static void add_wait(Cutter *cutter, Block *block, int label)
{
    ir_add_assign(cutter->module, block, waiting(cutter), ir_int(cutter->module, label));
    ir_add(cutter->module, block, ir_stmt(cutter->module, STMT_CONTINUE, (Location){0}));
    cutter->may_all_wait = true;
}

static Expr *any_runs(Cutter *cutter)
{
    Module *module = cutter->module;
    close_stretch(cutter);
    Expr *any = ir_add_temporary(module, cutter->out, "any_runs", ir_zero(module, type_scalar(TYPE_BOOL)));
    Stretch *look = open_stretch(cutter);
    look->is_masked = look->is_serial = true;
    ir_add_assign(module, &look->body, any, ir_int(module, 1));
    close_stretch(cutter);
    cutter->may_all_wait = false;
    return any;
}

/* What no item would run may not be safe to. */
static void require_a_runner(Cutter *cutter)
{
    if (!cutter->may_all_wait)
        return;
    Expr *any = any_runs(cutter);
    cutter->out = &ir_add_if(cutter->module, cutter->out, any)->body;
}

static bool is_jump(const Stmt *stmt)
{
    return stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE || stmt->kind == STMT_RETURN;
}

static void lower_jumps(Cutter *cutter, Block *block, bool in_switch, bool is_last)
{
    Block out = {0};
    EACH (Stmt, stmt, *block) {
        if (!ir_is_loop(stmt)) {
            lower_jumps(cutter, &stmt->body, in_switch || stmt->kind == STMT_SWITCH, is_last);
            lower_jumps(cutter, &stmt->otherwise, in_switch, is_last);
        }
        if (!is_jump(stmt) || (stmt->kind == STMT_BREAK && in_switch)) {
            ir_add(cutter->module, &out, stmt);
        } else if (stmt->kind == STMT_RETURN && is_last) {
            stmt->kind = STMT_CONTINUE;
            ir_add(cutter->module, &out, stmt);
        } else if (stmt->kind == STMT_RETURN) {
            cutter->has_returned = true;
            add_wait(cutter, &out, RETURN_LABEL);
        } else {
            const Breakable *target = jump_target(cutter, stmt->kind);
            add_wait(cutter, &out, stmt->kind == STMT_BREAK ? target->break_label : target->continue_label);
        }
    }
    *block = out;
}

static void add_for_items(Cutter *cutter, Stmt *stmt, bool is_last)
{
    Module *module = cutter->module;
    Block block = {0};
    ir_add(module, &block, stmt);
    ir_search_stmts(block, advise_unrolling, NULL);
    Stretch *stretch = open_stretch(cutter);
    move_returns_out_of_loops(module, &block, NULL);
    lower_jumps(cutter, &block, false, is_last);
    ir_add_all(module, &stretch->body, block);
}

static bool is_disturbed(void *effects, Expr *expr)
{
    return !is_invariant(effects, expr);
}

/* It goes ahead of the open stretch if it can, so that the stretch stays whole. */
static void add_for_group(Cutter *cutter, Stmt *stmt)
{
    require_a_runner(cutter);
    Block alone = ir_block_of(&stmt), open = cutter->open ? cutter->open->body : (Block){0};
    PointsTo *points_to = cutter->splitter->points_to;
    Effects before = effects_of(points_to, open), own = effects_of(points_to, alone);
    bool must_follow = ir_search_exprs(alone, is_disturbed, &before) || before.has_assertion ||
                       ir_block_has(alone, STMT_RETURN) || jumps_out(cutter, alone, false);
    EACH (Variable, variable, own.written.list)
        must_follow |= ir_block_uses(open, variable);
    if (must_follow)
        close_stretch(cutter);
    ir_add(cutter->module, cutter->out, stmt);
}

/* ---- Branches and loops ---- */

static int new_label(Cutter *cutter)
{
    return ++cutter->labels;
}

static void wait_unless(Cutter *cutter, Expr *condition, int label)
{
    Module *module = cutter->module;
    add_wait(cutter, &ir_add_if(module, &open_stretch(cutter)->body, ir_unary(module, OP_NOT, condition))->body, label);
}

static void cut_inner(Cutter *cutter, Block *block)
{
    Block source = *block;
    *block = (Block){0};
    cut_block(cutter, source, block);
}

static void cut_if(Cutter *cutter, Stmt *stmt)
{
    if (is_divergent(&cutter->splitter->uniformity, stmt)) {
        int label = new_label(cutter);
        wait_unless(cutter, stmt->condition, label);
        cutter->masks++;
        cut_block(cutter, stmt->body, cutter->out);
        if (stmt->otherwise.count) {
            resume(cutter, label, label);
            cut_block(cutter, stmt->otherwise, cutter->out);
        }
        cutter->masks--;
        resume(cutter, label, 0);
        return;
    }
    require_a_runner(cutter);
    close_stretch(cutter);
    ir_add(cutter->module, cutter->out, stmt);
    cut_inner(cutter, &stmt->body);
    bool may_all_wait = cutter->may_all_wait;
    cutter->may_all_wait = false;
    cut_inner(cutter, &stmt->otherwise);
    cutter->may_all_wait |= may_all_wait;
}

static void cut_uniform_loop(Cutter *cutter, Stmt *loop)
{
    Module *module = cutter->module;
    Breakable breakable = {cutter->breakable, true, 0, 0};
    require_a_runner(cutter);
    close_stretch(cutter);
    ir_add(module, cutter->out, loop);
    if (!runs_once(cutter, loop->advance)) {
        ir_add_all(module, &loop->body, loop->advance);
        loop->advance = (Block){0};
    }
    loop->unroll = loop->unroll > 0 ? loop->unroll : 0;
    cutter->breakable = &breakable;
    cut_inner(cutter, &loop->body);
    cutter->breakable = breakable.outer;
}

/* It turns for as long as any item does. */
static void cut_divergent_loop(Cutter *cutter, Stmt *loop)
{
    Module *module = cutter->module;
    Breakable breakable = {cutter->breakable, true, new_label(cutter), new_label(cutter)};
    close_stretch(cutter);
    Block *outside = cutter->out;
    Stmt *turns = ir_add(module, outside, ir_stmt(module, STMT_LOOP, loop->location));
    turns->remarks = loop->remarks;
    cutter->out = &turns->body;
    cutter->breakable = &breakable;
    cutter->masks++;
    if (loop->condition && !loop->tests_last)
        wait_unless(cutter, loop->condition, breakable.break_label);
    Expr *is_over = ir_unary(module, OP_NOT, any_runs(cutter));
    ir_add_break_if(module, &turns->body, is_over, loop->location);
    bool continues = ir_block_escapes(loop->body, STMT_CONTINUE);
    cut_block(cutter, loop->body, &turns->body);
    if (continues)
        resume(cutter, breakable.continue_label, 0);
    cut_block(cutter, loop->advance, &turns->body);
    if (loop->condition && loop->tests_last)
        wait_unless(cutter, loop->condition, breakable.break_label);
    close_stretch(cutter);
    cutter->masks--;
    cutter->breakable = breakable.outer;
    cutter->out = outside;
    resume(cutter, breakable.break_label, 0);
}

static void cut_loop(Cutter *cutter, Stmt *loop)
{
    Module *module = cutter->module;
    bool is_regular = turns_as_one(cutter, loop);
    if (loop->init.count && (!is_regular || !runs_once(cutter, loop->init))) {
        Block both = {0};
        ir_add_all(module, &both, loop->init);
        loop->init = (Block){0};
        ir_add(module, &both, loop);
        cut_block(cutter, both, cutter->out);
    } else if (is_regular) {
        cut_uniform_loop(cutter, loop);
    } else {
        cut_divergent_loop(cutter, loop);
    }
}

/* Each item waits for its case. */
static void cut_switch(Cutter *cutter, Stmt *stmt)
{
    Module *module = cutter->module;
    Breakable breakable = {cutter->breakable, false, new_label(cutter), 0};
    Block *choosing = &open_stretch(cutter)->body;
    ir_add_assign(module, choosing, waiting(cutter), ir_int(module, breakable.break_label));
    Stmt *choice = ir_add_value(module, choosing, STMT_SWITCH, stmt->value);
    EACH (Stmt, label, stmt->body) {
        Stmt *copy = ir_add(module, &choice->body, arena_copy(module->arena, label, sizeof *label));
        copy->body = (Block){0};
        ir_add_assign(module, &copy->body, waiting(cutter), ir_int(module, new_label(cutter)));
        ir_add(module, &copy->body, ir_stmt(module, STMT_BREAK, label->location));
    }
    cutter->breakable = &breakable;
    cutter->masks++;
    for (size_t i = 0; i < stmt->body.count; i++) {
        resume(cutter, breakable.break_label + 1 + (int)i, 0);
        cut_block(cutter, stmt->body.items[i]->body, cutter->out);
    }
    cutter->masks--;
    cutter->breakable = breakable.outer;
    resume(cutter, breakable.break_label, 0);
}

static void cut_compound(Cutter *cutter, Stmt *stmt)
{
    if (stmt->kind == STMT_IF)
        cut_if(cutter, stmt);
    else if (stmt->kind == STMT_LOOP)
        cut_loop(cutter, stmt);
    else if (stmt->kind == STMT_SWITCH)
        cut_switch(cutter, stmt);
    else
        cut_block(cutter, stmt->body, cutter->out);
}

/* ---- Blocks ---- */

/* A stretch may stay open from one block to the next, unless what the group runs once comes between. */
static void cut_block(Cutter *cutter, Block block, Block *out)
{
    Block *outer = cutter->out;
    size_t tail = find_tail(cutter, block);
    cutter->is_last = false;
    cutter->out = out;
    for (size_t i = 0; i < block.count; i++) {
        Stmt *stmt = block.items[i];
        Block alone = ir_block_of(&stmt), rest = {block.items + i, block.count - i, 0};
        bool in_tail = i >= tail;
        bool by_group = runs_once(cutter, alone) && !jumps_out(cutter, alone, true) &&
                        !(cutter->masks && ir_block_has(alone, STMT_RETURN));
        if (in_tail || (stmt->kind == STMT_NOTHING && cutter->open)) {
            add_for_items(cutter, stmt, in_tail);
        } else if (stmt->kind == STMT_BARRIER) {
            close_stretch(cutter);
            if (stmt->remarks.leading.count || stmt->remarks.trailing.count)
                ir_add(cutter->module, cutter->out, ir_stmt(cutter->module, STMT_NOTHING, stmt->location))->remarks =
                    stmt->remarks;
        } else if (by_group) {
            add_for_group(cutter, stmt);
        } else if (must_be_cut(cutter, stmt)) {
            cut_compound(cutter, stmt);
        } else {
            if (stmt->kind == STMT_DECLARE)
                note_item_variable(cutter, stmt, rest);
            add_for_items(cutter, stmt, false);
        }
    }
    bool was_guarded = cutter->out != out;
    if (was_guarded || out != outer)
        close_stretch(cutter);
    cutter->may_all_wait |= was_guarded;
    cutter->out = outer;
}

void find_stretches(Splitter *splitter)
{
    Cutter cutter = {.splitter = splitter, .module = splitter->module, .labels = RETURN_LABEL, .is_last = true};
    cutter.written = effects_of(splitter->points_to, splitter->function->body).written;
    cut_inner(&cutter, &splitter->function->body);
}
