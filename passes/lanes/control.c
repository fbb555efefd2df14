/* Leaves a strip's body with few kinds of control: `if`, loops that are worth keeping, and `break`. */
#include "passes/lanes/lanes.h"

/* In nodes of code. More is allowed where the user asks, or where an array could then live in registers. */
enum { MOST_UNROLLED_TRIPS = 32, LARGEST_UNROLLED = 400, LARGEST_WANTED_UNROLLED = 2000 };

/* ---- Jumps ---- */

static void return_instead(Block block, StmtKind jump)
{
    EACH (Stmt, stmt, block) {
        if (stmt->kind == jump)
            stmt->kind = STMT_RETURN;
        if (!ir_is_loop(stmt)) {
            return_instead(stmt->body, jump);
            return_instead(stmt->otherwise, jump);
        }
    }
}

/* The block must hold no switch. */
static void skip_without_jumping(Module *module, Block *block, StmtKind jump)
{
    return_instead(*block, jump);
    remove_returns(module, block, NULL, "is_skipping");
}

static Expr *has_label(Module *module, Expr *so_far, Expr *value, const Stmt *choice)
{
    EACH (Expr, label, choice->labels)
        so_far = ir_binary(module, OP_OR, so_far, ir_binary(module, OP_EQUAL, value, label));
    return so_far;
}

static Block switch_as_ifs(Module *module, const Stmt *stmt)
{
    Block block = {0};
    Expr *value = add_constant(module, &block, "choice", stmt->value);
    Expr *never = ir_zero(module, type_scalar(TYPE_BOOL)), *is_listed = never, *is_reached = never;
    EACH (Stmt, choice, stmt->body)
        is_listed = has_label(module, is_listed, value, choice);
    EACH (Stmt, choice, stmt->body) {
        is_reached = has_label(module, is_reached, value, choice);
        if (choice->is_default)
            is_reached = ir_binary(module, OP_OR, is_reached, ir_unary(module, OP_NOT, is_listed));
        ir_add_if(module, &block, is_reached)->body = choice->body;
        if (ir_block_ends_in_jump(choice->body))
            is_reached = never;
    }
    skip_without_jumping(module, &block, STMT_BREAK);
    return block;
}

static void remove_jumps(void *state, Stmt *stmt, Block *out)
{
    Strip *strip = state;
    strip->is_simplified |= stmt->kind == STMT_SWITCH;
    if (ir_is_loop(stmt))
        skip_without_jumping(strip->module, &stmt->body, STMT_CONTINUE);
    if (stmt->kind == STMT_SWITCH)
        ir_add_all(strip->module, out, switch_as_ifs(strip->module, stmt));
    else
        ir_add(strip->module, out, stmt);
}

/* Variables are known by their identity, so scopes add nothing. */
static void open_block(void *module, Stmt *stmt, Block *out)
{
    if (stmt->kind == STMT_IF && ir_is_constant(stmt->condition))
        ir_add_all(module, out, stmt->condition->integer ? stmt->body : stmt->otherwise);
    else if (stmt->kind == STMT_BLOCK)
        ir_add_all(module, out, stmt->body);
    else
        ir_add(module, out, stmt);
    if (stmt->kind == STMT_IF && !stmt->body.count && stmt->otherwise.count) {
        stmt->condition = ir_unary(module, OP_NOT, stmt->condition);
        stmt->body = stmt->otherwise;
        stmt->otherwise = (Block){0};
    }
}

void simplify_jumps(Strip *strip)
{
    ir_expand_stmts(&strip->body, remove_jumps, strip);
    skip_without_jumping(strip->module, &strip->body, STMT_CONTINUE);
    ir_expand_stmts(&strip->body, open_block, strip->module);
}

static bool is_any_load(void *state, Expr *expr)
{
    (void)state;
    return is_load(expr);
}

static bool test_loads_in_body(void *module, Stmt *loop)
{
    if (loop->kind != STMT_LOOP || loop->tests_last)
        return false;
    while (loop->condition && ir_search_expr(loop->condition, is_any_load, NULL)) {
        Expr *test = loop->condition;
        bool is_and = test->kind == EXPR_BINARY && test->op == OP_AND;
        Block body = {0};
        ir_add_break_if(module, &body, ir_unary(module, OP_NOT, is_and ? test->right : test), loop->location);
        ir_add_all(module, &body, loop->body);
        loop->body = body;
        loop->condition = is_and ? test->left : NULL;
    }
    return false;
}

void move_loads_from_conditions(Strip *strip)
{
    ir_search_stmts(strip->body, test_loads_in_body, strip->module);
}

/* ---- Unrolling ---- */

typedef struct {
    const Strip *strip;
    const Variable *counter;
} Indexer;

static bool indexes_private_array(void *state, Expr *expr)
{
    const Indexer *indexer = state;
    return expr->kind == EXPR_INDEX && is_private(indexer->strip, expr) && ir_expr_uses(expr->right, indexer->counter);
}

static bool is_worth_unrolling(const Strip *strip, const Stmt *loop)
{
    int64_t trips = constant_trips(loop);
    if (trips < 0 || trips > MOST_UNROLLED_TRIPS || ir_block_escapes(loop->body, STMT_BREAK) ||
        (loop->unroll > 0 && loop->unroll < trips))
        return false;
    size_t size = (size_t)trips * size_of_code(loop->body);
    if (ir_search_exprs(loop->body, indexes_private_array, &(Indexer){strip, loop->variable}))
        return size <= LARGEST_WANTED_UNROLLED;
    return !has_loop(loop->body) && size <= (loop->unroll ? LARGEST_WANTED_UNROLLED : LARGEST_UNROLLED);
}

static void unroll(void *state, Stmt *stmt, Block *out)
{
    Strip *strip = state;
    Module *module = strip->module;
    if (!is_worth_unrolling(strip, stmt)) {
        ir_add(module, out, stmt);
        return;
    }
    strip->is_simplified |= !stmt->unroll;
    write_out_loop(module, stmt, constant_trips(stmt), out);
}

void unroll_short_loops(Strip *strip)
{
    analyze_strip(strip);
    ir_expand_stmts(&strip->body, unroll, strip);
    ir_expand_stmts(&strip->body, open_block, strip->module);
}

/* ---- Counters ----
 *
 * A variable that a divergent loop changes differs from lane to lane after it. If nothing looks at it there, the loop
 * can have a copy of its own, which is the same in all the lanes that are still running. */

void spell_counted_loop(Module *module, Stmt *loop)
{
    Expr *counter = ir_use(module, loop->variable);
    ir_add_declare(module, &loop->init, loop->variable, loop->first);
    loop->condition = ir_binary(module, loop->op, counter, loop->bound);
    ir_add_assign(module, &loop->advance, counter, ir_binary(module, OP_ADD, counter, loop->step));
    loop->kind = STMT_LOOP;
    loop->variable->is_const = false;
    loop->variable = NULL;
    loop->first = loop->bound = loop->step = NULL;
}

static bool starts_afresh(const Stmt *loop, const Variable *variable)
{
    EACH (Stmt, stmt, loop->init) {
        if (ir_expr_uses(stmt->value, variable))
            return false;
        if (stmt->target && stmt->target->variable == variable)
            return true;
    }
    return false;
}

static bool is_used_only_afresh(Block block, const Variable *variable)
{
    EACH (Stmt, stmt, block) {
        if (starts_afresh(stmt, variable))
            continue;
        Stmt header = *stmt, *pointer = &header;
        header.body = header.otherwise = (Block){0};
        if (ir_block_uses(ir_block_of(&pointer), variable) || !is_used_only_afresh(stmt->body, variable) ||
            !is_used_only_afresh(stmt->otherwise, variable))
            return false;
    }
    return true;
}

static Variable *give_copy(Module *module, Stmt *loop, Variable *variable)
{
    Map substitution = {0};
    Block init = {0};
    bool is_fresh = starts_afresh(loop, variable);
    Variable *copy = ir_clone_variable(module, variable, &substitution);
    ir_substitute_block(module, ir_block_of(&loop), &substitution);
    if (!is_fresh)
        ir_add_declare(module, &init, copy, ir_use(module, variable));
    EACH (Stmt, stmt, loop->init) {
        if (is_fresh && stmt->target && stmt->target->variable == copy) {
            ir_add_declare(module, &init, copy, stmt->value);
            is_fresh = false;
        } else {
            ir_add(module, &init, stmt);
        }
    }
    loop->init = init;
    return copy;
}

static void give_fresh_copies(Module *module, Block block, Variable *variable)
{
    EACH (Stmt, stmt, block) {
        if (starts_afresh(stmt, variable)) {
            give_copy(module, stmt, variable);
        } else {
            give_fresh_copies(module, stmt->body, variable);
            give_fresh_copies(module, stmt->otherwise, variable);
        }
    }
}

static void give_copy_if_loop(Module *module, Stmt *stmt, Variable *variable)
{
    if (stmt->kind == STMT_FOR && ir_is_constant(stmt->first) && ir_block_escapes(stmt->body, STMT_BREAK))
        spell_counted_loop(module, stmt);
    if (stmt->kind == STMT_LOOP)
        give_copy(module, stmt, variable);
}

typedef struct {
    Module *module;
    Variable *variable;
    Map steps; /* the statements that change it */
} Shadow;

static size_t note_steps(Shadow *shadow, Block block)
{
    size_t others = 0;
    EACH (Stmt, stmt, block) {
        const Expr *sum = stmt->value;
        if (ir_assigns(shadow->variable, stmt) && sum->kind == EXPR_BINARY &&
            (sum->op == OP_ADD || sum->op == OP_SUBTRACT) && sum->left->variable == shadow->variable &&
            ir_is_constant(sum->right))
            map_put(shadow->module->arena, &shadow->steps, stmt, sum);
        else
            others += ir_search_stmts(ir_block_of(&stmt), ir_assigns, shadow->variable);
    }
    return others;
}

static void step_original_too(void *state, Stmt *stmt, Block *out)
{
    const Shadow *shadow = state;
    ir_add(shadow->module, out, stmt);
    if (map_get(&shadow->steps, stmt))
        ir_add_assign(shadow->module, out, ir_use(shadow->module, shadow->variable), map_get(&shadow->steps, stmt));
}

/* A count that is wanted after the loop goes on in each lane, but the loop itself reads a copy. */
static void give_shadow(Module *module, Stmt *loop, Variable *variable, Expr *start)
{
    Shadow shadow = {.module = module, .variable = variable};
    if (loop->kind != STMT_LOOP || !type_is_integer(variable->type) || !ir_expr_uses(loop->condition, variable) ||
        note_steps(&shadow, loop->body) + note_steps(&shadow, loop->advance) || !shadow.steps.count)
        return;
    bool is_fresh = starts_afresh(loop, variable);
    Variable *copy = give_copy(module, loop, variable);
    if (start && !is_fresh)
        loop->init.items[0]->value = start;
    ir_add_assign(module, &loop->init, ir_use(module, variable), ir_use(module, copy));
    ir_expand_stmts(&loop->body, step_original_too, &shadow);
    ir_expand_stmts(&loop->advance, step_original_too, &shadow);
}

/* A copy that starts from the variable would differ between lanes, as that does, and one that starts from its first
 * value need not. Null if that value cannot be worked out again. */
static Expr *lasting_value(Strip *strip, const Stmt *declaration)
{
    Expr *value = declaration->value;
    if (!value || ir_is_constant(value))
        return value;
    if (!type_is_integer(value->type) || !is_harmless(value))
        return NULL;
    Strip now = {.effects = effects_of(strip->points_to, strip->body)};
    return keeps_its_value(&now, value) ? value : NULL;
}

static void give_counters_in(Strip *strip, Block block)
{
    EACH (Stmt, stmt, block) {
        give_counters_in(strip, stmt->body);
        give_counters_in(strip, stmt->otherwise);
        Variable *variable = stmt->variable;
        if (stmt->kind != STMT_DECLARE || !type_is_arithmetic(variable->type) ||
            is_addressed(strip->points_to, variable))
            continue;
        Block rest = {stmt_at + 1, (size_t)(stmt_end - stmt_at - 1), 0};
        if (is_used_only_afresh(rest, variable)) {
            give_fresh_copies(strip->module, rest, variable);
            continue;
        }
        while (rest.count && !ir_block_uses(ir_block_of(&LAST(rest)), variable))
            rest.count--;
        if (rest.count && ir_search_stmts(ir_block_of(&LAST(rest)), ir_assigns, variable))
            give_copy_if_loop(strip->module, LAST(rest), variable);
        Expr *start = has_loop(rest) ? lasting_value(strip, stmt) : NULL;
        EACH (Stmt, later, rest) {
            give_shadow(strip->module, later, variable, start);
            start = ir_search_stmts(ir_block_of(&later), ir_assigns, variable) ? NULL : start;
        }
    }
}

void give_loops_own_counters(Strip *strip)
{
    analyze_strip(strip);
    give_counters_in(strip, strip->body);
}
