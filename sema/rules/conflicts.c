/* Collects the accesses that the iterations of a parallel loop make to shared arrays. */
#include "sema/rules/conflicts.h"

/* Each access is compared with only the first few stores to its array, which keeps the check linear. */
enum { MOST_STORES = 32 };
/* For the same reason it follows only so many statements of helpers, and so many loops and branches within one another.
 */
enum { HELPER_BUDGET = 500, DEEPEST = 12 };

static bool varies(void *state, Expr *expr)
{
    const Conflicts *conflicts = state;
    const Variable *variable = expr->variable;
    if (expr->kind == EXPR_CALL)
        return !ir_is_pure_call(expr);
    if (variable && map_get(&conflicts->inner, variable))
        return !map_get(&conflicts->uniform, variable);
    return variable && (nest_reduces(conflicts->nest, variable) || map_get(&conflicts->rules->blamed, variable));
}

static bool is_uniform(Conflicts *conflicts, Expr *expr)
{
    return !ir_search_expr(expr, varies, conflicts);
}

static bool is_inner_uniform(void *state, Expr *expr)
{
    const Conflicts *conflicts = state;
    return expr->variable && map_get(&conflicts->uniform, expr->variable);
}

/* ---- Accesses ---- */

/* What `atom` is the counter times, or null unless that is the same in every iteration. */
static Expr *coefficient_of(Conflicts *conflicts, Expr *atom)
{
    Module *module = conflicts->rules->module;
    if (atom->variable == conflicts->nest->loop->variable)
        return ir_int(module, 1);
    if (atom->kind == EXPR_CONVERT && type_is_integer(atom->left->type) &&
        type_size(atom->type) >= type_size(atom->left->type))
        return coefficient_of(conflicts, atom->left);
    if (atom->kind != EXPR_BINARY || atom->op != OP_MULTIPLY)
        return NULL;
    bool is_left = is_uniform(conflicts, atom->right);
    Expr *inner = is_left || is_uniform(conflicts, atom->left)
                      ? coefficient_of(conflicts, is_left ? atom->left : atom->right)
                      : NULL;
    return inner ? ir_binary(module, OP_MULTIPLY, is_left ? inner : atom->left, is_left ? atom->right : inner) : NULL;
}

/* False unless it moves with the counter alone. */
static bool describe_subscript(Conflicts *conflicts, Expr *expr, Subscript *subscript)
{
    if (!affine_add(conflicts->rules, &subscript->value, expr, 1))
        return false;
    for (size_t i = 0; i < subscript->value.terms.count; i++) {
        Term term = subscript->value.terms.items[i];
        subscript->is_swept |=
            term.factor == 1 && term.atom->variable && map_get(&conflicts->sweeping, term.atom->variable);
        if (is_uniform(conflicts, term.atom))
            continue;
        Expr *coefficient = coefficient_of(conflicts, term.atom);
        if (!coefficient || !affine_add(conflicts->rules, &subscript->stride, coefficient, term.factor))
            return false;
    }
    return true;
}

/* Null unless the place is in a shared array, and moves with the counter alone. */
static Access *describe(Conflicts *conflicts, Expr *place)
{
    Arena *arena = conflicts->rules->arena;
    Exprs path = path_of(conflicts->rules, place);
    if (path.count == 0 || path.items[0]->left->kind != EXPR_VARIABLE || !is_uniform(conflicts, path.items[0]->left))
        return NULL;
    Access access = {.place = place, .stmt = conflicts->stmt, .is_fixed = true};
    bool is_element = false;
    EACH (Expr, step, path) {
        Subscript subscript = {.field = step->field};
        if (step->right && !describe_subscript(conflicts, step->right, &subscript))
            return NULL;
        for (size_t i = 0; i < subscript.value.terms.count; i++)
            if (ir_search_expr(subscript.value.terms.items[i].atom, is_inner_uniform, conflicts))
                access.scope = conflicts->inner_loop;
        is_element |= !step->field;
        access.is_fixed &= affine_is_zero(&subscript.stride);
        PUSH(arena, access.path, subscript);
    }
    return is_element ? arena_copy(arena, &access, sizeof access) : NULL;
}

static void collect_loads(Conflicts *conflicts, Expr *expr);

static void collect_in_path(Conflicts *conflicts, Expr *place)
{
    for (; place->kind == EXPR_INDEX || place->kind == EXPR_MEMBER; place = place->left)
        collect_loads(conflicts, place->right);
}

static void collect_loads(Conflicts *conflicts, Expr *expr)
{
    for (; expr; expr = expr->kind == EXPR_SELECT ? expr->condition : expr->left) {
        if (expr->kind == EXPR_ADDRESS) {
            collect_in_path(conflicts, expr->left);
            return;
        }
        if (expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER) {
            Access *load = conflicts->is_guarded ? NULL : describe(conflicts, expr);
            if (load)
                PUSH(conflicts->rules->arena, conflicts->loads, load);
            collect_in_path(conflicts, expr);
            return;
        }
        EACH (Expr, argument, expr->arguments)
            collect_loads(conflicts, argument);
        if (expr->kind == EXPR_BINARY && expr->op != OP_AND && expr->op != OP_OR)
            collect_loads(conflicts, expr->right);
    }
}

static void collect_store(Conflicts *conflicts, Stmt *stmt)
{
    Arena *arena = conflicts->rules->arena;
    collect_in_path(conflicts, stmt->target);
    Access *store = describe(conflicts, stmt->target);
    const Variable *array = shared_array_of(conflicts, stmt->target);
    if (!store) {
        if (!is_uniform(conflicts, stmt->target))
            check_scratch(conflicts, array);
        return;
    }
    if (store->is_fixed && store->scope && LAST(store->path).is_swept && stmt->target->left->kind != EXPR_INDEX)
        map_put(arena, &conflicts->fills, array, store);
    bool is_update = store->is_fixed && ir_search_expr(stmt->value, ir_is_equal_to, stmt->target);
    if (is_update || (store->is_fixed && !is_uniform(conflicts, stmt->value))) /* One value from all is a flag. */
        report_same_element(conflicts, store, is_update);
    if (conflicts->is_guarded)
        return;
    Accesses *stores = map_get(&conflicts->stores, ir_base(store->place));
    if (!stores) {
        stores = NEW(arena, Accesses);
        map_put(arena, &conflicts->stores, ir_base(store->place), stores);
    }
    if (stores->count < MOST_STORES)
        PUSH(arena, *stores, store);
}

static bool collect_block(Conflicts *conflicts, Block block);

static void collect_branch(Conflicts *conflicts, Block block, bool is_guarded)
{
    bool was_guarded = conflicts->is_guarded;
    conflicts->is_guarded |= is_guarded;
    conflicts->depth++;
    collect_block(conflicts, block);
    conflicts->depth--;
    conflicts->is_guarded = was_guarded;
}

/* The counter of `for (j = a; test; j = next)`, if nothing else changes it. */
static Variable *serial_counter(const Conflicts *conflicts, const Stmt *loop)
{
    if (loop->init.count != 1 || loop->advance.count != 1 || !loop->init.items[0]->value)
        return NULL;
    const Stmt *init = loop->init.items[0];
    Variable *counter = init->kind == STMT_DECLARE ? init->variable : init->target->variable;
    if (!counter || loop->advance.items[0]->target->variable != counter ||
        map_get(&conflicts->rules->sema->exposed, counter) || ir_search_stmts(loop->body, ir_assigns, counter))
        return NULL;
    return counter;
}

static bool steps_by_one(const Stmt *loop, const Variable *counter)
{
    if (loop->kind == STMT_FOR)
        return ir_is_integer(loop->step, 1) || ir_is_integer(loop->step, -1);
    const Expr *next = loop->advance.items[0]->value;
    return next->kind == EXPR_BINARY && (next->op == OP_ADD || next->op == OP_SUBTRACT) &&
           next->left->variable == counter && ir_is_integer(next->right, 1);
}

/* An inner loop whose end differs between iterations is as good as a branch. */
static void collect_loop(Conflicts *conflicts, Stmt *loop)
{
    Arena *arena = conflicts->rules->arena;
    bool is_serial = loop->kind == STMT_LOOP;
    Variable *counter = is_serial ? serial_counter(conflicts, loop) : loop->variable;
    if (!counter || !is_uniform(conflicts, is_serial ? loop->init.items[0]->value : loop->first))
        return;
    const Expr *enters = is_serial ? first_test(conflicts->rules, loop)
                                   : constant_of(conflicts->rules->sema, ir_binary(conflicts->rules->module, loop->op,
                                                                                   loop->first, loop->bound));
    Expr *test = is_serial ? loop->condition : loop->bound,
         *next = is_serial ? loop->advance.items[0]->value : loop->step;
    map_add(arena, &conflicts->inner, counter);
    map_put(arena, &conflicts->uniform, counter, counter);
    map_put(arena, &conflicts->sweeping, counter, steps_by_one(loop, counter) ? counter : NULL);
    if (!(enters && !enters->integer) && is_uniform(conflicts, next)) {
        const Stmt *outer = conflicts->inner_loop;
        conflicts->inner_loop = loop;
        collect_branch(conflicts, loop->body, !is_uniform(conflicts, test));
        conflicts->inner_loop = outer;
    }
    map_put(arena, &conflicts->uniform, counter, NULL);
}

static void note_declaration(Conflicts *conflicts, const Stmt *stmt)
{
    Rules *rules = conflicts->rules;
    Variable *variable = stmt->variable;
    map_add(rules->arena, &conflicts->inner, variable);
    bool is_same = stmt->value && map_get(&rules->sema->stable, variable) &&
                   !map_get(&rules->sema->exposed, variable) && is_uniform(conflicts, stmt->value);
    map_put(rules->arena, &conflicts->uniform, variable, is_same ? variable : NULL);
}

/* ---- Integers that the iteration works out, as in `k = i * n + j` ---- */

static void forget_sum(void *state, const Write *write)
{
    Rules *rules = state;
    if (write->target->variable && map_get(&rules->known_sums, write->target->variable))
        map_put(rules->arena, &rules->known_sums, write->target->variable, NULL);
}

static bool forget_declared_sum(void *state, Stmt *stmt)
{
    Rules *rules = state;
    if (stmt->variable && map_get(&rules->known_sums, stmt->variable))
        map_put(rules->arena, &rules->known_sums, stmt->variable, NULL);
    visit_own_writes(rules, stmt, forget_sum, rules);
    return false;
}

static void forget_sums(Conflicts *conflicts, Block block)
{
    if (conflicts->rules->known_sums.count > 0)
        ir_search_stmts(block, forget_declared_sum, conflicts->rules);
}

static void learn_sum(Conflicts *conflicts, const Variable *variable, Expr *value)
{
    Rules *rules = conflicts->rules;
    if (!variable || !type_is_integer(variable->type) || !map_get(&conflicts->inner, variable) ||
        map_get(&rules->sema->exposed, variable))
        return;
    Subscript sum = {0};
    bool is_known = value && describe_subscript(conflicts, value, &sum);
    map_put(rules->arena, &rules->known_sums, variable,
            is_known ? arena_copy(rules->arena, &sum.value, sizeof sum.value) : NULL);
}

/* ---- Branches and calls ---- */

static bool is_datum(const Expr *expr)
{
    while (expr->kind == EXPR_CONVERT)
        expr = expr->left;
    return expr->kind == EXPR_INDEX || type_is_real(expr->type);
}

/* Whether the condition is likely to come out as `outcome` in many iterations: it is a test of the data, and not one
 * for equality, or of a counter, which could pick out one. */
static bool is_broad(const Conflicts *conflicts, const Expr *condition, bool outcome)
{
    if (condition->kind == EXPR_UNARY && condition->op == OP_NOT)
        return is_broad(conflicts, condition->left, !outcome);
    if (condition->kind != EXPR_BINARY)
        return is_datum(condition);
    if (condition->op == OP_AND || condition->op == OP_OR)
        return is_broad(conflicts, condition->left, outcome) && is_broad(conflicts, condition->right, outcome);
    if (condition->op == (outcome ? OP_EQUAL : OP_NOT_EQUAL))
        return false;
    const Expr *other = is_datum(condition->left)    ? condition->right
                        : is_datum(condition->right) ? condition->left
                                                     : NULL;
    return other && (is_datum(other) || ir_is_constant(other) ||
                     (other->variable && !map_get(&conflicts->inner, other->variable)));
}

/* False unless what follows is still likely to run in many iterations. */
static bool collect_if(Conflicts *conflicts, Stmt *stmt)
{
    if (conflicts->depth >= DEEPEST) {
        forget_sums(conflicts, ir_block_of(&stmt));
        return false;
    }
    bool is_broad_if[] = {is_broad(conflicts, stmt->condition, false), is_broad(conflicts, stmt->condition, true)};
    for (int outcome = 0; outcome < 2; outcome++) {
        Block branch = outcome ? stmt->body : stmt->otherwise;
        if (is_broad_if[outcome])
            collect_branch(conflicts, branch, true);
        forget_sums(conflicts, branch);
    }
    return is_broad_if[false] && stmt->otherwise.count == 0 && stmt->body.count == 1 &&
           stmt->body.items[0]->kind == STMT_CONTINUE;
}

static void collect_call(Conflicts *conflicts, const Expr *call)
{
    Rules *rules = conflicts->rules;
    bool writes_shared = false;
    for (size_t i = 0; i < call->arguments.count; i++) {
        const Variable *parameter = call->function->parameters.items[i];
        Expr *argument = call->arguments.items[i];
        const Variable *array = shared_array_of(conflicts, argument);
        bool is_pointer = argument->type->kind == TYPE_POINTER;
        bool is_same =
            map_get(&rules->sema->stable, parameter) && is_uniform(conflicts, argument) && (array || !is_pointer);
        map_add(rules->arena, &conflicts->inner, parameter);
        map_put(rules->arena, &conflicts->uniform, parameter, is_same ? parameter : NULL);
        map_put(rules->arena, &conflicts->arguments, parameter, array);
        writes_shared |= is_same && map_get(&rules->stored, parameter);
    }
    if (!writes_shared)
        return;
    const Expr *outer = conflicts->call;
    conflicts->call = outer ? outer : call;
    collect_branch(conflicts, call->function->body, true);
    forget_sums(conflicts, call->function->body);
    conflicts->call = outer;
}

/* ---- Statements ---- */

static bool may_jump(const Conflicts *conflicts, Stmt *stmt)
{
    Block alone = ir_block_of(&stmt);
    return ir_block_escapes(alone, STMT_CONTINUE) || ir_block_escapes(alone, STMT_BREAK) ||
           (conflicts->call && ir_block_has(alone, STMT_RETURN));
}

/* False once a jump may have left the rest to a single iteration. */
static bool collect_stmt(Conflicts *conflicts, Stmt *stmt)
{
    conflicts->stmt = stmt;
    collect_loads(conflicts, stmt->value);
    if (ir_has_effect(stmt->value) && stmt->value->function)
        collect_call(conflicts, stmt->value);
    conflicts->stmt = stmt;
    switch (stmt->kind) {
    case STMT_ASSIGN:
        collect_store(conflicts, stmt);
        learn_sum(conflicts, stmt->target->variable, stmt->value);
        return true;
    case STMT_DECLARE:
        note_declaration(conflicts, stmt);
        learn_sum(conflicts, stmt->variable, stmt->value);
        return true;
    case STMT_BLOCK:
        return collect_block(conflicts, stmt->body);
    case STMT_IF:
        collect_loads(conflicts, stmt->condition);
        if (!collect_if(conflicts, stmt))
            return !may_jump(conflicts, stmt);
        conflicts->is_guarded = true;
        return true;
    default:
        forget_sums(conflicts, ir_block_of(&stmt));
        if (ir_is_loop(stmt) && conflicts->depth < DEEPEST)
            collect_loop(conflicts, stmt);
        forget_sums(conflicts, ir_block_of(&stmt));
        return !may_jump(conflicts, stmt);
    }
}

static bool collect_block(Conflicts *conflicts, Block block)
{
    EACH (Stmt, stmt, block)
        if ((conflicts->call && ++conflicts->followed > HELPER_BUDGET) || !collect_stmt(conflicts, stmt))
            return false;
    return true;
}

void check_conflicts(Rules *rules, const Nest *nest)
{
    Conflicts conflicts = {.rules = rules, .nest = nest};
    map_add(rules->arena, &conflicts.inner, nest->loop->variable);
    collect_branch(&conflicts, nest->loop->body, false);
    rules->known_sums = (Map){0};
    EACH (Access, load, conflicts.loads) {
        const Accesses *stores = map_get(&conflicts.stores, ir_base(load->place));
        for (size_t i = 0; stores && i < stores->count; i++)
            compare_accesses(&conflicts, stores->items[i], load);
    }
}
