/* Puts a helper's body in place of its call, for when a mapping must see the loops in it. */
#include "passes/mapping.h"

static bool returns(Block block)
{
    return ir_block_has(block, STMT_RETURN);
}

static void break_instead(Module *module, Block *block, Expr *result, Expr *is_leaving)
{
    Block out = {0};
    EACH (Stmt, stmt, *block) {
        bool is_left = (ir_is_loop(stmt) || stmt->kind == STMT_SWITCH) && returns(stmt->body);
        break_instead(module, &stmt->body, result, is_leaving);
        break_instead(module, &stmt->otherwise, result, is_leaving);
        if (stmt->kind == STMT_RETURN) {
            if (stmt->value && result)
                ir_add_assign(module, &out, result, stmt->value);
            ir_add_assign(module, &out, is_leaving, ir_int(module, 1));
            *stmt = (Stmt){.kind = STMT_BREAK, .location = stmt->location, .remarks = stmt->remarks};
        }
        ir_add(module, &out, stmt);
        if (is_left)
            ir_add_break_if(module, &out, is_leaving, stmt->location);
    }
    *block = out;
}

void move_returns_out_of_loops(Module *module, Block *block, Expr *result)
{
    Block out = {0};
    EACH (Stmt, stmt, *block) {
        if ((ir_is_loop(stmt) || stmt->kind == STMT_SWITCH) && returns(stmt->body)) {
            Expr *is_leaving = ir_add_temporary(module, &out, "leaving", ir_zero(module, type_scalar(TYPE_BOOL)));
            break_instead(module, &stmt->body, result, is_leaving);
            ir_add(module, &out, stmt);
            ir_add_value(module, &ir_add_if(module, &out, is_leaving)->body, STMT_RETURN, NULL);
        } else {
            move_returns_out_of_loops(module, &stmt->body, result);
            move_returns_out_of_loops(module, &stmt->otherwise, result);
            ir_add(module, &out, stmt);
        }
    }
    *block = out;
}

static bool always_returns(Block block)
{
    EACH (Stmt, stmt, block)
        if (stmt->kind == STMT_RETURN || (stmt->kind == STMT_BLOCK && always_returns(stmt->body)) ||
            (stmt->kind == STMT_IF && always_returns(stmt->body) && always_returns(stmt->otherwise)))
            return true;
    return false;
}

typedef struct {
    Module *module;
    Expr *result;   /* null if it is not wanted */
    Expr *returned; /* a flag, made if some code must test it */
    const char *flag_name;
    Block exits; /* what each return became */
} Exits;

/* What follows a return moves to the other branch, or failing that under a test of the flag. */
static void move_rest(Exits *exits, Block *block)
{
    Module *module = exits->module;
    size_t at = 0;
    while (at < block->count && !returns(ir_block_of(&block->items[at])))
        at++;
    if (at == block->count)
        return;
    Stmt *stmt = block->items[at];
    Block rest = {block->items + at + 1, block->count - at - 1, block->count - at - 1};
    block->count = block->capacity = at + 1;

    if (stmt->kind == STMT_RETURN) {
        Expr *value = stmt->value;
        *stmt = (Stmt){.kind = STMT_BLOCK, .location = stmt->location, .remarks = stmt->remarks};
        if (value && exits->result)
            ir_add_assign(module, &stmt->body, exits->result, value);
        ir_add(module, &exits->exits, stmt);
        return;
    }
    if (stmt->kind == STMT_BLOCK || always_returns(stmt->otherwise)) {
        ir_add_all(module, &stmt->body, rest);
    } else if (always_returns(stmt->body)) {
        if (stmt->otherwise.count)
            ir_add_all(module, &stmt->otherwise, rest);
        else
            stmt->otherwise = rest; /* copying would be quadratic in a run of early returns */
    } else if (rest.count) {
        if (!exits->returned)
            exits->returned = ir_use(module, ir_temporary(module, type_scalar(TYPE_BOOL), "%s", exits->flag_name));
        Stmt *guard = ir_add_if(module, block, ir_unary(module, OP_NOT, exits->returned));
        guard->body = rest;
        move_rest(exits, &guard->body);
    }
    move_rest(exits, &stmt->body);
    move_rest(exits, &stmt->otherwise);
}

static void open_exit(void *state, Stmt *stmt, Block *out)
{
    const Exits *exits = state;
    EACH (Stmt, exit, exits->exits)
        if (exit == stmt) {
            ir_add_all(exits->module, out, stmt->body);
            if (exits->returned)
                ir_add_assign(exits->module, out, exits->returned, ir_int(exits->module, 1));
            return;
        }
    ir_add(exits->module, out, stmt);
}

void remove_returns(Module *module, Block *block, Expr *result, const char *flag_name)
{
    Exits exits = {.module = module, .result = result, .flag_name = flag_name};
    move_returns_out_of_loops(module, block, result);
    move_rest(&exits, block);
    ir_expand_stmts(block, open_exit, &exits);
    if (!exits.returned)
        return;
    Block flagged = {0};
    ir_add_declare(module, &flagged, exits.returned->variable, ir_int(module, 0));
    ir_add_all(module, &flagged, *block);
    *block = flagged;
}

/* A constant stays one, since it may be an extent or a bound. */
static void bind(const Effects *effects, Variable *parameter, Expr *argument, Map *substitution, Block *out)
{
    Module *module = effects->points_to->module;
    bool is_steady = !set_has(&effects->written, parameter) && !is_addressed(effects->points_to, parameter);
    bool is_simple = (ir_is_constant(argument) && !argument->type->element) ||
                     (argument->variable && !set_has(&effects->written, argument->variable));
    if (is_steady && is_simple &&
        type_equal(argument->type, ir_substitute_type(module, parameter->type, substitution))) {
        map_put(module->arena, substitution, parameter, argument);
        return;
    }
    Variable *local = ir_clone_variable(module, parameter, substitution);
    local->storage = STORAGE_LOCAL;
    local->is_restrict = local->is_texture = false;
    local->direction = DIRECTION_NONE;
    ir_add_declare(module, out, local, argument);
}

static bool move_to(void *call, Stmt *stmt)
{
    stmt->location = ((const Stmt *)call)->location;
    return false;
}

void inline_call(Stmt *stmt, const Effects *effects, Block *out)
{
    Module *module = effects->points_to->module;
    const Expr *call = stmt->value;
    const Function *callee = call->function;
    if (stmt->remarks.leading.count || stmt->remarks.trailing.count)
        ir_add(module, out, ir_stmt(module, STMT_NOTHING, stmt->location))->remarks = stmt->remarks;
    stmt->remarks = (Remarks){0};
    Map substitution = {0};
    for (size_t i = 0; i < call->arguments.count; i++)
        bind(effects, callee->parameters.items[i], call->arguments.items[i], &substitution, out);
    Block body = ir_clone_block(module, callee->body, &substitution);
    /* A debugger cannot show the source of a built-in function. */
    if (callee->is_generated && callee->location.file != stmt->location.file)
        ir_search_stmts(body, move_to, stmt);

    Expr *result = NULL;
    Block all_but_last = {body.items, body.count ? body.count - 1 : 0, body.capacity};
    if (body.count && LAST(body)->kind == STMT_RETURN && !returns(all_but_last)) {
        result = LAST(body)->value;
        body = all_but_last;
    } else if (stmt->kind != STMT_EVALUATE) {
        const Type *type = ir_substitute_type(module, callee->result, &substitution);
        result = ir_add_temporary(module, out, arena_format(module->arena, "%s_result", callee->name),
                                  ir_zero(module, type));
    }
    remove_returns(module, &body, result, "returned");
    ir_add_all(module, out, body);
    if (stmt->kind != STMT_EVALUATE) {
        stmt->value = result;
        ir_add(module, out, stmt);
    }
}

static void inline_all(const Effects *effects, Block *block, ExprTest *must_inline, void *state)
{
    Module *module = effects->points_to->module;
    Block out = {0};
    EACH (Stmt, stmt, *block) {
        inline_all(effects, &stmt->body, must_inline, state);
        inline_all(effects, &stmt->otherwise, must_inline, state);
        if (stmt->value && stmt->value->function && must_inline(state, stmt->value)) {
            Block inlined = {0};
            inline_call(stmt, effects, &inlined);
            inline_all(effects, &inlined, must_inline, state);
            ir_add_all(module, &out, inlined);
        } else {
            ir_add(module, &out, stmt);
        }
    }
    *block = out;
}

typedef struct {
    Module *module;
    ExprTest *must_inline;
    void *state;
    Map verdicts; /* for each function, itself if it is to be inlined */
    size_t statements;
    int depth;
} Growth;

static bool is_over_limit(void *state, Stmt *stmt)
{
    Growth *growth = state;
    growth->statements += growth->depth > 0;
    Function *callee = stmt->value ? stmt->value->function : NULL;
    if (callee && !map_get(&growth->verdicts, callee))
        map_put(growth->module->scratch, &growth->verdicts, callee,
                growth->must_inline(growth->state, stmt->value) ? (void *)callee : growth);
    if (callee && map_get(&growth->verdicts, callee) == callee) {
        growth->depth++;
        ir_search_stmts(callee->body, is_over_limit, growth);
        growth->depth--;
    }
    return growth->statements > MAX_INLINED_STATEMENTS;
}

bool inline_calls(const Effects *effects, Block *block, ExprTest *must_inline, void *state)
{
    Growth growth = {.module = effects->points_to->module, .must_inline = must_inline, .state = state};
    if (ir_search_stmts(*block, is_over_limit, &growth))
        return false;
    inline_all(effects, block, must_inline, state);
    return true;
}
