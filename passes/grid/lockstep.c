/* Rewrites an iteration for all the threads of a group to run, with the barriers that keep them in step. */
#include "passes/grid/group.h"

/* A loop or a switch, for the jumps inside it. */
typedef struct Target {
    struct Target *outer;
    bool is_loop;
    Touches next_turn; /* what any turn may do */
    Touches after;     /* what is pending at the jumps so far */
} Target;

typedef struct {
    Group *group;
    Module *module;
    Team *team;
    Touches pending;
    Target *target;
    Stmt *leading; /* the latest test for the leader */
} Stepper;

static void step_block(Stepper *stepper, Block *block);

static bool is_compound(const Stmt *stmt)
{
    return stmt->kind >= STMT_BLOCK && stmt->kind <= STMT_CASE;
}

static Variable *result_of(const Stmt *stmt)
{
    return stmt->kind == STMT_ASSIGN ? stmt->target->variable : stmt->variable;
}

static bool declares_shared(void *group, Stmt *stmt)
{
    return stmt->variable && set_has(&((const Group *)group)->shared, stmt->variable);
}

/* A header has no room for a test or a barrier, and group memory has none for a pointer. */
bool can_run_in_lockstep(const Group *group, Block block)
{
    EACH (Stmt, stmt, block) {
        if (map_get(&group->nest_at, stmt))
            continue;
        if (!is_compound(stmt)) {
            if (result_of(stmt) && result_of(stmt)->type->element && stmt->value &&
                acts_once(group, ir_block_of(&stmt)))
                return false;
            continue;
        }
        Block header = header_of(group->module, stmt);
        if (ir_search_stmts(header, declares_shared, (void *)group))
            return false;
        if (acts_once(group, ir_block_of(&stmt)) && can_leave_to_leader(group, stmt))
            continue;
        if (acts_once(group, header) || !can_run_in_lockstep(group, stmt->body) ||
            !can_run_in_lockstep(group, stmt->otherwise))
            return false;
    }
    return true;
}

static void make_way_for(Stepper *stepper, Touches next, Block *out)
{
    stepper->pending = touches_joined(stepper->module, separate(stepper->group, stepper->pending, next, out), next);
}

static bool can_fail(const Stepper *stepper, Block block)
{
    return effects_of(stepper->group->points_to, block).has_assertion;
}

/* A thread that fails alone must still reach the barriers, so the code becomes a function that leaves its status. */
static Block contained(const Stepper *stepper, Block block)
{
    Grid *grid = stepper->group->grid;
    Block call = {0};
    call_twins(grid->mapper, block);
    ir_add_value(stepper->module, &call, STMT_EVALUATE,
                 outline(grid->mapper, FUNCTION_HELPER, "step", block, &grid->effects))
        ->target = ir_use(stepper->module, stepper->group->failure);
    return call;
}

static void stop_together(Stepper *stepper, Block *out)
{
    Touch look = {stepper->group->failure, false, false};
    make_way_for(stepper, (Touches){&look, 1, 1}, out);
    ir_add_value(stepper->module, out, STMT_TRY, ir_use(stepper->module, look.root));
}

static void add_for_leader(Stepper *stepper, Stmt *stmt, Block *out)
{
    Module *module = stepper->module;
    Block block = {0};
    ir_add(module, &block, stmt);
    bool may_fail = can_fail(stepper, block);
    make_way_for(stepper, touches_of(stepper->group, block, true), out);
    if (!out->count || LAST(*out) != stepper->leading) {
        stepper->leading = ir_add_if(module, out, is_rank(stepper->team, ir_int(module, 0)));
        stepper->leading->location = stmt->location;
        stepper->leading->remarks = (Remarks){stmt->remarks.blank_line_before, stmt->remarks.leading, {0}};
        stmt->remarks = (Remarks){.trailing = stmt->remarks.trailing};
    }
    ir_add_all(module, &stepper->leading->body, may_fail ? contained(stepper, block) : block);
    if (may_fail)
        stop_together(stepper, out);
}

static void add_and_broadcast(Stepper *stepper, Stmt *stmt, Block *out)
{
    Module *module = stepper->module;
    const Variable *result = result_of(stmt);
    Expr *leaders = ir_add_temporary(module, out, arena_format(module->arena, "%s_once", result->name),
                                     ir_zero(module, result->type));
    LAST(*out)->remarks = stmt->remarks;
    stmt->remarks = (Remarks){0};
    add_for_leader(stepper, ir_add_assign(module, &(Block){0}, leaders, stmt->value), out);
    stmt->value = team_broadcast(stepper->team, ir_int(module, 0), leaders);
    ir_add(module, out, stmt);
    stepper->pending = past_group_barrier(module, stepper->pending);
}

static void step_stmt(Stepper *stepper, Stmt *stmt, Block *out);

static void step_nest(Stepper *stepper, InnerNest *nest, Stmt *loop, Block *out)
{
    Module *module = stepper->module;
    bool may_fail = can_fail(stepper, ir_block_of(&loop));
    make_way_for(stepper, touches_of(stepper->group, ir_block_of(&loop), false), out);
    Spread spread = spread_nest(stepper->group, nest);
    ir_add_all(module, out, spread.before);
    ir_add_all(module, out, may_fail ? contained(stepper, spread.work) : spread.work);
    if (may_fail)
        stop_together(stepper, out);
    ir_add_all(module, out, spread.collectives);
    if (spread.collectives.count)
        stepper->pending = past_group_barrier(module, stepper->pending);
    EACH (Stmt, result, spread.results)
        step_stmt(stepper, result, out);
}

static void leave_for(Stepper *stepper, Target *target)
{
    target->after = touches_joined(stepper->module, target->after, stepper->pending);
    stepper->pending = (Touches){0};
}

static void end_turn(Stepper *stepper, Block *out)
{
    Target *loop = stepper->target;
    while (!loop->is_loop)
        loop = loop->outer;
    stepper->pending = separate(stepper->group, stepper->pending, loop->next_turn, out);
    leave_for(stepper, loop);
}

static void step_turns(Stepper *stepper, Block *body, Touches next_turn)
{
    Target loop = {stepper->target, true, next_turn, stepper->pending};
    stepper->target = &loop;
    step_block(stepper, body);
    if (!ir_block_ends_in_jump(*body))
        end_turn(stepper, body);
    stepper->target = loop.outer;
    stepper->pending = loop.after;
}

static void step_switch(Stepper *stepper, Stmt *stmt)
{
    Touches entry = stepper->pending;
    Target target = {.outer = stepper->target, .after = entry};
    stepper->target = &target;
    EACH (Stmt, label, stmt->body) {
        stepper->pending = touches_joined(stepper->module, stepper->pending, entry);
        step_block(stepper, &label->body);
    }
    stepper->target = target.outer;
    stepper->pending = touches_joined(stepper->module, stepper->pending, target.after);
}

static void step_compound(Stepper *stepper, Stmt *stmt, Block *out)
{
    Group *group = stepper->group;
    Touches all = ir_is_loop(stmt) ? touches_of(group, ir_block_of(&stmt), false) : (Touches){0};
    stepper->pending = separate(group, stepper->pending, all, out);
    make_way_for(stepper, touches_of(group, header_of(stepper->module, stmt), false), out);
    ir_add(stepper->module, out, stmt);
    if (ir_is_loop(stmt)) {
        step_turns(stepper, &stmt->body, all);
    } else if (stmt->kind == STMT_SWITCH) {
        step_switch(stepper, stmt);
    } else {
        Touches entry = stepper->pending;
        step_block(stepper, &stmt->body);
        if (stmt->kind == STMT_BLOCK)
            return;
        Touches after_body = stepper->pending;
        stepper->pending = entry;
        step_block(stepper, &stmt->otherwise);
        stepper->pending = touches_joined(stepper->module, stepper->pending, after_body);
    }
}

static bool needs_descent(const Stepper *stepper, Stmt *stmt)
{
    Block alone = ir_block_of(&stmt);
    return is_compound(stmt) && (holds_inner_nest(stepper->group, stmt) || ir_block_escapes(alone, STMT_BREAK) ||
                                 ir_block_escapes(alone, STMT_CONTINUE));
}

static void step_stmt(Stepper *stepper, Stmt *stmt, Block *out)
{
    Group *group = stepper->group;
    InnerNest *nest = map_get(&group->nest_at, stmt);
    Block alone = ir_block_of(&stmt);
    if (nest) {
        step_nest(stepper, nest, stmt, out);
    } else if (needs_descent(stepper, stmt)) {
        step_compound(stepper, stmt, out);
    } else if (!acts_once(group, alone)) {
        make_way_for(stepper, touches_of(group, alone, false), out);
        if (stmt->kind == STMT_CONTINUE)
            end_turn(stepper, out);
        else if (stmt->kind == STMT_BREAK)
            leave_for(stepper, stepper->target);
        ir_add(stepper->module, out, stmt);
    } else if (is_compound(stmt) && !can_leave_to_leader(group, stmt)) {
        step_compound(stepper, stmt, out);
    } else if (!is_compound(stmt) && result_of(stmt) && is_replicated(group, result_of(stmt))) {
        add_and_broadcast(stepper, stmt, out);
    } else {
        add_for_leader(stepper, stmt, out);
    }
}

static void step_block(Stepper *stepper, Block *block)
{
    Block out = {0};
    EACH (Stmt, stmt, *block)
        step_stmt(stepper, stmt, &out);
    *block = out;
}

static void declare_failure(Group *group)
{
    Module *module = group->module;
    Team *team = &group->grid->team;
    group->failure = ir_temporary(module, type_scalar(TYPE_INT), "group_failure");
    group->failure->storage = STORAGE_GROUP;
    ir_add_declare(module, &team->declarations, group->failure, NULL);
    ir_add_assign(module, &ir_add_if(module, &team->declarations, is_rank(team, ir_int(module, 0)))->body,
                  ir_use(module, group->failure), ir_int(module, 0));
    ir_add(module, &team->declarations, ir_stmt(module, STMT_BARRIER, (Location){0}));
}

/* The group's next iteration shares nothing with this one but the memory of its variables. */
void run_in_lockstep(Group *group)
{
    Stepper stepper = {.group = group, .module = group->module, .team = &group->grid->team};
    Touches reused = {0};
    EACH (Variable, variable, group->shared.list)
        PUSH(group->module->arena, reused, (Touch){variable, true, false});
    if (group->grid->effects.has_assertion) {
        declare_failure(group);
        PUSH(group->module->arena, reused, (Touch){group->failure, true, false});
    }
    step_turns(&stepper, group->body, reused);
}
