/* A barrier goes between two accesses of the same variable, if one writes and different threads may make them. */
#include "passes/grid/group.h"

static void add_access(Module *module, Touches *accesses, Touch access)
{
    for (size_t i = 0; i < accesses->count; i++)
        if (accesses->items[i].root == access.root && accesses->items[i].by_leader == access.by_leader) {
            accesses->items[i].writes |= access.writes;
            return;
        }
    PUSH(module->arena, *accesses, access);
}

/* To copy or offset a pointer reads its subscripts, but not what it points to. */
static Block without_pointer_moves(Module *module, Block block)
{
    Expr *pointer = block.count == 1 && block.items[0]->kind <= STMT_ASSIGN ? block.items[0]->value : NULL;
    if (!pointer || pointer->type->kind != TYPE_POINTER || !ir_base(pointer))
        return block;
    Block subscripts = {0};
    for (; !pointer->variable; pointer = pointer->left)
        if (pointer->right)
            ir_add_value(module, &subscripts, STMT_EVALUATE, pointer->right);
    return subscripts;
}

Touches touches_of(const Group *group, Block block, bool by_leader)
{
    Touches accesses = {0};
    VariableSet touched = touched_by(group->points_to, without_pointer_moves(group->module, block));
    Effects effects = effects_of(group->points_to, block);
    EACH (Variable, root, touched.list)
        if (is_common(group, root))
            PUSH(group->module->arena, accesses, (Touch){root, set_has(&effects.written, root), by_leader});
    if (group->failure && effects.has_assertion)
        PUSH(group->module->arena, accesses, (Touch){group->failure, true, by_leader});
    return accesses;
}

Touches touches_joined(Module *module, Touches a, Touches b)
{
    Touches both = {0};
    for (size_t i = 0; i < a.count; i++)
        PUSH(module->arena, both, a.items[i]);
    for (size_t i = 0; i < b.count; i++)
        add_access(module, &both, b.items[i]);
    return both;
}

Touches past_group_barrier(Module *module, Touches pending)
{
    Touches left = {0};
    for (size_t i = 0; i < pending.count; i++)
        if (pending.items[i].root->storage != STORAGE_GROUP)
            PUSH(module->arena, left, pending.items[i]);
    return left;
}

static bool races(Touch a, Touch b)
{
    return a.root == b.root && (a.writes || b.writes) && !(a.by_leader && b.by_leader);
}

Touches separate(Group *group, Touches pending, Touches next, Block *out)
{
    bool is_needed = false, is_global = false;
    for (size_t i = 0; i < pending.count; i++)
        for (size_t j = 0; j < next.count; j++)
            if (races(pending.items[i], next.items[j])) {
                is_needed = true;
                is_global |= next.items[j].root->storage != STORAGE_GROUP;
            }
    if (!is_needed)
        return pending;
    ir_add(group->module, out, ir_stmt(group->module, STMT_BARRIER, (Location){0}))->is_global = is_global;
    group->grid->effects.shares_memory |= is_global;
    return is_global ? (Touches){0} : past_group_barrier(group->module, pending);
}
