/* Finds the directly nested parallel loops that form one grid. */
#include "passes/grid/grid.h"

static bool is_repeatable(const Stmt *stmt, const Effects *inner)
{
    if (stmt->kind == STMT_NOTHING)
        return true;
    Expr *value = stmt->value;
    return stmt->kind == STMT_DECLARE && value && stmt->variable->type->kind != TYPE_ARRAY && !ir_has_effect(value) &&
           !set_has(&inner->written, stmt->variable) && is_invariant(inner, value);
}

bool has_only_plain_reductions(const Stmt *loop)
{
    EACH (Reduction, reduction, loop->reductions)
        if (!is_plain_reduction(reduction))
            return false;
    return true;
}

bool is_order_sensitive(const Reduction *reduction)
{
    return reduction->op <= REDUCE_MULTIPLY && type_is_real(type_leaf(reduction->variable->type));
}

bool depends_on_order(const Stmt *loop)
{
    EACH (Reduction, reduction, loop->reductions)
        if (is_order_sensitive(reduction))
            return true;
    return false;
}

Stmt *nested_loop(PointsTo *points_to, const Stmt *outer)
{
    Block body = outer->body;
    while (body.count && LAST(body)->kind == STMT_NOTHING)
        body.count--;
    if (!body.count || !ir_is_parallel(LAST(body)) || !has_only_plain_reductions(LAST(body)))
        return NULL;
    Stmt *inner = LAST(body);
    body.count--;
    Effects effects = effects_of(points_to, ir_block_of(&inner));
    EACH (Stmt, stmt, body)
        if (!is_repeatable(stmt, &effects))
            return NULL;
    return inner;
}

/* Of a nest deeper than the grid, the middle levels stay serial. */
Grid find_grid(Mapper *mapper, Stmt *loop)
{
    Grid grid = {.mapper = mapper, .module = mapper->module, .loop = loop, .axes = {{.loop = loop}}, .axis_count = 1};
    grid.effects = effects_of(mapper->points_to, ir_block_of(&loop));
    grid.team = team_for(mapper);
    for (Stmt *inner; (inner = nested_loop(mapper->points_to, grid.axes[0].loop));) {
        if (grid.axis_count < AXES)
            for (int axis = grid.axis_count++; axis > 0; axis--)
                grid.axes[axis] = grid.axes[axis - 1];
        grid.axes[0].loop = inner;
    }
    return grid;
}

bool is_known_before(const Grid *grid, Expr *expr)
{
    return is_harmless(expr) && is_invariant(&grid->effects, expr);
}
