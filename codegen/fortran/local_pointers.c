/* A Fortran pointer cannot move along its target. So a pointer variable that does becomes a base and an integer offset,
 * and a base that never changes is then replaced by the array that it points to:
 *
 *     for (p = a + i; p != a + n; p++) s += *p;      becomes      for (p = i; p != n; p++) s += a[p];
 */
#include "codegen/fortran/lower.h"

typedef struct {
    Lowering *lowering;
    Module *module;
    Map offsets;      /* from a pointer to the place that holds its offset */
    Map changed;      /* the variables that may change after their declarations */
    Map first_values; /* of pointers */
    Map substitution;
    bool has_grown;
} Pointers;

/* The pointer variable that `stmt` declares or assigns. */
static Variable *pointer_set_by(const Stmt *stmt)
{
    Variable *variable = stmt->kind == STMT_DECLARE  ? stmt->variable
                         : stmt->kind == STMT_ASSIGN ? stmt->target->variable
                                                     : NULL;
    return variable && variable->type->kind == TYPE_POINTER ? variable : NULL;
}

static bool takes_reference(Pointers *pointers, const Expr *call, size_t index)
{
    return call->function && traits_of(pointers->lowering, call->function->parameters.items[index])->is_pointer;
}

/* ---- Which variables change ---- */

static bool has_constant_path(const Expr *expr)
{
    for (; expr; expr = expr->left)
        if (expr->kind == EXPR_INDEX && !ir_is_constant(expr->right))
            return false;
    return true;
}

static bool restates_first_value(Pointers *pointers, const Stmt *stmt)
{
    return stmt->kind == STMT_ASSIGN && pointer_set_by(stmt) && has_constant_path(stmt->value) &&
           !is_fortran_pointer(pointers->lowering, ir_base(stmt->value)) &&
           ir_equal(stmt->value, map_get(&pointers->first_values, stmt->target->variable));
}

static void note_change(Pointers *pointers, const Variable *variable)
{
    if (variable)
        map_add(pointers->module->arena, &pointers->changed, variable);
}

static bool note_addresses(void *pointers, Expr *expr)
{
    if (expr->kind == EXPR_ADDRESS)
        note_change(pointers, ir_holder(expr->left));
    for (size_t i = 0; i < expr->arguments.count; i++)
        if (takes_reference(pointers, expr, i))
            note_change(pointers, ir_base(expr->arguments.items[i]));
    return false;
}

static bool note_changes(void *state, Stmt *stmt)
{
    Pointers *pointers = state;
    if (stmt->kind == STMT_DECLARE && is_pointer(stmt->value))
        map_put(pointers->module->arena, &pointers->first_values, stmt->variable, stmt->value);
    if (stmt->kind == STMT_ASSIGN && !restates_first_value(pointers, stmt))
        note_change(pointers, ir_holder(stmt->target));
    return ir_search_own_exprs(stmt, note_addresses, pointers);
}

static void find_changes(Pointers *pointers, Block body)
{
    pointers->changed = pointers->first_values = (Map){0};
    ir_search_stmts(body, note_changes, pointers);
}

/* ---- A dummy argument cannot be assigned, so a local stands in for one that is ---- */

static void copy_changed_parameters(Pointers *pointers, Function *function)
{
    Module *module = pointers->module;
    Block body = {0};
    Map substitution = {0};
    EACH (Variable, parameter, function->parameters) {
        if (parameter->type->kind != TYPE_POINTER || is_fortran_pointer(pointers->lowering, parameter) ||
            !map_get(&pointers->changed, parameter))
            continue;
        Expr *copy = ir_add_temporary(module, &body, parameter->name, ir_use(module, parameter));
        map_put(module->arena, &substitution, parameter, copy);
    }
    if (!body.count)
        return;
    ir_add_all(module, &body, ir_clone_block(module, function->body, &substitution));
    function->body = body;
}

/* ---- Which pointers need an offset ---- */

static void give_offset(Pointers *pointers, const Variable *pointer)
{
    Module *module = pointers->module;
    if (map_get(&pointers->offsets, pointer))
        return;
    Variable *offset = ir_temporary(module, type_scalar(TYPE_LONG), "%s_at", pointer->name);
    map_put(module->arena, &pointers->offsets, pointer, ir_use(module, offset));
    pointers->has_grown = true;
}

/* A pointer that is passed by reference takes its offset along. */
static void add_offset_parameters(Pointers *pointers, Function *function)
{
    Module *module = pointers->module;
    EACH (Variable, parameter, function->parameters) {
        if (!is_fortran_pointer(pointers->lowering, parameter))
            continue;
        const Type *type = type_pointer(module, type_scalar(TYPE_LONG), false);
        Variable *offset = ir_add_parameter(module, function, ir_temporary(module, type, "%s_at", parameter->name));
        offset->is_restrict = true;
        map_put(module->arena, &pointers->offsets, parameter, ir_dereference(module, ir_use(module, offset)));
    }
}

static bool offset_references(void *pointers, Expr *expr)
{
    for (size_t i = 0; i < expr->arguments.count; i++)
        if (takes_reference(pointers, expr, i))
            give_offset(pointers, ir_base(expr->arguments.items[i]));
    return false;
}

static bool offset_moved_pointer(void *state, Stmt *stmt)
{
    Pointers *pointers = state;
    Variable *pointer = pointer_set_by(stmt);
    if (!pointer || !stmt->value)
        return false;
    SplitPointer split = split_pointer(pointers->module, stmt->value, pointer->type->element);
    bool inherits = split.base->variable && map_get(&pointers->offsets, split.base->variable) &&
                    type_equal(split.base->type->element, pointer->type->element);
    if (inherits || !ir_is_integer(split.offset, 0))
        give_offset(pointers, pointer);
    return false;
}

/* ---- Splitting them ---- */

static Expr *pass_offsets(Pointers *pointers, Expr *expr)
{
    Module *module = pointers->module;
    Exprs arguments = ir_exprs(module, expr->arguments.count, expr->arguments.items);
    for (size_t i = 0; i < expr->arguments.count; i++) {
        if (!takes_reference(pointers, expr, i))
            continue;
        Variable *pointer = ir_base(arguments.items[i]);
        arguments.items[i] = ir_use(module, pointer);
        PUSH(module->arena, arguments, ir_address(module, map_get(&pointers->offsets, pointer)));
    }
    return arguments.count == expr->arguments.count ? expr : ir_call(module, expr->function, arguments);
}

static Expr *add_offset(void *state, Expr *expr)
{
    Pointers *pointers = state;
    Module *module = pointers->module;
    Expr *offset = expr->variable ? map_get(&pointers->offsets, expr->variable) : NULL;
    if (offset)
        return ir_address(module, ir_index(module, expr, offset));
    return expr->function ? pass_offsets(pointers, expr) : fold_path(module, expr);
}

/* Both parts are computed from the pointer as it was. */
static void assign_parts(Module *module, Block *out, Variable *pointer, Expr *offset, SplitPointer value)
{
    bool base_needs_offset = ir_expr_uses(value.base, ir_base(offset));
    if (base_needs_offset)
        value.offset = ir_add_temporary(module, out, "offset", value.offset);
    else
        ir_add_assign(module, out, offset, value.offset);
    if (value.base->variable != pointer)
        ir_add_assign(module, out, ir_use(module, pointer), value.base)->value = value.base;
    if (base_needs_offset)
        ir_add_assign(module, out, offset, value.offset);
}

static void split_stmt(void *state, Stmt *stmt, Block *out)
{
    Pointers *pointers = state;
    Module *module = pointers->module;
    Variable *pointer = pointer_set_by(stmt);
    Expr *offset = pointer ? map_get(&pointers->offsets, pointer) : NULL;
    ir_rewrite_own_exprs(module, stmt, add_offset, pointers);
    if (!offset) {
        ir_add(module, out, stmt);
    } else if (stmt->kind == STMT_ASSIGN) {
        size_t first = out->count;
        assign_parts(module, out, pointer, offset, split_pointer(module, stmt->value, pointer->type->element));
        move_remarks(out->items[first], stmt);
    } else {
        SplitPointer value =
            stmt->value ? split_pointer(module, stmt->value, pointer->type->element) : (SplitPointer){0};
        ir_add(module, out, stmt)->value = value.base;
        ir_add_declare(module, out, offset->variable, value.offset);
    }
}

/* ---- Replacing the bases that never change ---- */

static bool may_change(void *state, Expr *expr)
{
    const Pointers *pointers = state;
    return expr->kind == EXPR_INDEX || expr->kind == EXPR_CALL ||
           (expr->variable && map_get(&pointers->changed, expr->variable));
}

static bool is_steady_path(const Pointers *pointers, const Expr *path)
{
    while (path->kind == EXPR_ADDRESS || path->kind == EXPR_INDEX || path->kind == EXPR_MEMBER)
        path = path->left;
    return path->variable && !(is_pointer(path) && map_get(&pointers->changed, path->variable));
}

/* The same path, through subscripts that keep the values that they have now. */
static Expr *freeze_path(Pointers *pointers, Expr *path, const Variable *pointer, Block *out)
{
    Module *module = pointers->module;
    if (!path->left)
        return path;
    Expr *frozen = ir_copy(module, path);
    frozen->left = freeze_path(pointers, path->left, pointer, out);
    if (ir_search_expr(path->right, may_change, pointers))
        frozen->right =
            ir_add_temporary(module, out, arena_format(module->arena, "%s_row", pointer->name), path->right);
    return frozen;
}

static Expr *replace_base(void *state, Expr *expr)
{
    Pointers *pointers = state;
    Expr *base = expr->variable ? map_get(&pointers->substitution, expr->variable) : NULL;
    return base ? base : fold_path(pointers->module, expr);
}

static void remove_base(Pointers *pointers, Stmt *stmt, Block *out)
{
    Variable *pointer = stmt->variable;
    Expr *base = strip_casts(stmt->value);
    if (map_get(&pointers->changed, pointer) || !type_equal(base->type->element, pointer->type->element) ||
        !is_steady_path(pointers, base))
        return;
    size_t first = out->count;
    map_put(pointers->module->arena, &pointers->substitution, pointer, freeze_path(pointers, base, pointer, out));
    if (out->count > first)
        move_remarks(out->items[first], stmt);
    *stmt = (Stmt){.kind = STMT_NOTHING, .remarks = stmt->remarks};
    const Expr *offset = map_get(&pointers->offsets, pointer);
    if (offset && !pointer->is_generated) {
        offset->variable->name = pointer->name;
        offset->variable->is_generated = false;
    }
}

static void replace_bases(void *state, Stmt *stmt, Block *out)
{
    Pointers *pointers = state;
    Variable *pointer = pointer_set_by(stmt);
    if (pointer && map_get(&pointers->substitution, pointer))
        *stmt = (Stmt){.kind = STMT_NOTHING, .remarks = stmt->remarks};
    ir_rewrite_own_exprs(pointers->module, stmt, replace_base, pointers);
    if (pointer && stmt->kind == STMT_DECLARE && stmt->value)
        remove_base(pointers, stmt, out);
    ir_add(pointers->module, out, stmt);
}

static Expr *fold_paths(void *module, Expr *expr)
{
    return fold_path(module, expr);
}

void lower_local_pointers(Lowering *lowering, Function *function)
{
    Pointers pointers = {.lowering = lowering, .module = lowering->module};
    ir_rewrite_exprs(pointers.module, function->body, fold_paths, pointers.module);
    find_changes(&pointers, function->body);
    copy_changed_parameters(&pointers, function);

    add_offset_parameters(&pointers, function);
    ir_search_exprs(function->body, offset_references, &pointers);
    do {
        pointers.has_grown = false;
        ir_search_stmts(function->body, offset_moved_pointer, &pointers);
    } while (pointers.has_grown);
    ir_expand_stmts(&function->body, split_stmt, &pointers);

    find_changes(&pointers, function->body);
    ir_expand_stmts(&function->body, replace_bases, &pointers);
}
