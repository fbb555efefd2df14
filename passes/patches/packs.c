/* Finds the accesses of a box that can be wide. A neighbour along x comes from the same pack, shifted by a lane. */
#include "passes/patches/patches.h"

int64_t column_of(const Box *box, const Access *access)
{
    return access->place->kind == EXPR_INDEX ? polynomial_of(box->module, access->place->right).constant : 0;
}

static bool add_extent_tests(const Box *box, Variable *array, Expr *extent, const Access *load, int lanes, Exprs *tests)
{
    Module *module = box->module;
    extent = resolved(box->region, extent);
    if (!extent || !is_harmless(extent) || !is_invariant(&box->region->effects, extent))
        return false;
    add_test(module, tests, is_multiple(module, polynomial_of(module, extent), lanes));
    add_test(module, tests,
             is_aligned(module, ir_index(module, ir_use(module, array), ir_int(module, 0)),
                        lanes * (int64_t)type_size(load->place->type)));
    return true;
}

/* The parameter, or the array from the top of the function, that a root stands for. Else null. */
static Variable *array_in_view(const Mapper *mapper, const Variable *root)
{
    EACH (Variable, parameter, mapper->function->parameters)
        if (parameter->declared && argument_root(mapper->points_to, parameter) == root &&
            !is_reassigned(mapper->points_to, parameter))
            return parameter;
    EACH (Stmt, stmt, mapper->function->body) {
        if (stmt->body.count)
            break;
        if (stmt->variable == root && root->type->kind == TYPE_ARRAY)
            return stmt->variable;
    }
    return NULL;
}

/* A ragged pack is loaded whole, so what holds it must not end inside one: its row, or failing that, each array that
 * its pointer may be in, as when a time loop swaps two. */
static bool add_room_tests(const Box *box, const Access *load, int lanes, Exprs *tests)
{
    const Expr *holder = load->place->left;
    const Type *row = holder->type->kind == TYPE_ARRAY ? holder->type : holder->variable ? load->base->declared : NULL;
    if (row)
        return add_extent_tests(box, load->base, row->extent, load, lanes, tests);
    Variables roots = place_roots(box->mapper->points_to, load->place);
    EACH (Variable, root, roots) {
        Variable *array = array_in_view(box->mapper, root);
        const Type *type = !array ? NULL : array->declared ? array->declared : array->type;
        if (!type || type_leaf(type) != load->place->type ||
            !add_extent_tests(box, array, ir_leaf_count(box->module, type), load, lanes, tests))
            return false;
    }
    return roots.count > 0;
}

static bool starts_pack(const Box *box, Packs *packs, const Access *access)
{
    Module *module = box->module;
    if (access->place->kind != EXPR_INDEX || (column_of(box, access) - packs->phase) % packs->lanes)
        return false;
    Access shifted = *access;
    shifted.offset.constant -= packs->phase * (int64_t)type_size(access->place->type);
    Exprs tests = {0};
    if (!add_wide_tests(box->region, &shifted, box->loops.items[0]->variable, packs->lanes, &tests) ||
        access->base->is_texture ||
        (packs->is_ragged && !access->is_store && !add_room_tests(box, access, packs->lanes, &tests)) ||
        ir_is_integer(all_of(module, tests), false))
        return false;
    EACH (Expr, test, tests)
        add_test(module, &packs->tests, test);
    return true;
}

bool find_shift(const Box *box, const Packs *packs, const Access *head, const Access *load, int64_t *shift)
{
    int64_t size = (int64_t)type_size(head->place->type);
    Polynomial apart = polynomial_sum(box->module, load->offset, -1, head->offset);
    *shift = apart.constant / size;
    return load->base == head->base && load->place->type == head->place->type && !apart.terms.count &&
           !apart.may_wrap && apart.constant % size == 0 && *shift > -packs->lanes && *shift < packs->lanes;
}

static bool is_in_pack(const Box *box, const Packs *packs, const Access *load)
{
    int64_t shift = 0;
    EACH (Pack, pack, packs->loads)
        if (find_shift(box, packs, pack->head, load, &shift))
            return true;
    return false;
}

static void add_if_pack(const Box *box, Packs *packs, Access *head)
{
    Arena *arena = box->module->arena;
    if (!is_in_pack(box, packs, head) && starts_pack(box, packs, head))
        PUSH(arena, packs->loads, arena_copy(arena, &(Pack){head, {[MIDDLE] = packs->lanes}}, sizeof(Pack)));
}

/* A stencil may leave out its centre, which can be loaded all the same if it lies between two neighbours. */
static void add_if_centre(const Box *box, Packs *packs, Accesses loads, const Access *right)
{
    Module *module = box->module;
    int64_t past = (column_of(box, right) - packs->phase) & (packs->lanes - 1), shift = 0;
    if (!past || right->place->kind != EXPR_INDEX || is_in_pack(box, packs, right))
        return;
    Expr *column = ir_binary(module, OP_SUBTRACT, right->place->right, ir_int(module, past));
    Access *centre = describe_access(box->region, ir_index(module, right->place->left, column));
    EACH (Access, left, loads)
        if (find_shift(box, packs, centre, left, &shift) && shift < 0)
            add_if_pack(box, packs, centre);
}

/* The one pack that has some lanes of the load, or null. */
static Pack *only_pack_of(const Box *box, const Packs *packs, const Access *load, int64_t *shift)
{
    Pack *only = NULL;
    EACH (Pack, pack, packs->loads) {
        int64_t apart = 0;
        if (!find_shift(box, packs, pack->head, load, &apart))
            continue;
        if (only)
            return NULL;
        only = pack;
        *shift = apart;
    }
    return only;
}

int width_for(int64_t reach)
{
    int width = 1;
    while (width < reach)
        width *= 2;
    return width;
}

static void extend_sides(const Box *box, Packs *packs, const Access *load)
{
    int64_t shift = 0;
    Pack *pack = only_pack_of(box, packs, load, &shift);
    int reach = (int)(shift < 0 ? -shift : shift);
    Part side = shift < 0 ? LEFT : RIGHT;
    if (pack && reach > pack->reach[side] &&
        (width_for(reach) == reach || add_room_tests(box, pack->head, packs->lanes, &packs->tests)))
        pack->reach[side] = reach;
}

/* The end of a long line is left to a thread that tests each iteration. In each row of a nest, that would be slow. */
static bool has_ragged_rows(const Box *box, const Packs *packs)
{
    const Stmt *loop = box->loops.items[0];
    const Type *row = box->main_access->place->left->type;
    return box->loops.count > 1 &&
           !(ir_is_integer(loop->first, 0) && !packs->phase && row->extent && ir_equal(loop->bound, row->extent));
}

bool plan_packs(const Box *box, int lanes, Packs *packs)
{
    *packs = (Packs){.lanes = lanes, .phase = column_of(box, box->main_access) & (lanes - 1)};
    packs->is_ragged = has_ragged_rows(box, packs);
    EACH (DeferredStore, store, box->stores)
        if (store->flag || !starts_pack(box, packs, store->access))
            return false;
    Accesses certain = {0};
    EACH (Access, load, box->loads)
        if (is_unconditional(box->body, load)) {
            PUSH(box->module->arena, certain, load);
            add_if_pack(box, packs, load);
        }
    EACH (Access, load, certain)
        add_if_centre(box, packs, certain, load);
    EACH (Access, load, certain)
        extend_sides(box, packs, load);

    /* A load that is left no longer coalesces. */
    int balance = (int)box->stores.count;
    EACH (Access, load, box->loads)
        if (!load->base || ir_expr_uses(load->place, box->loops.items[0]->variable))
            balance += is_in_pack(box, packs, load) ? 1 : -1;
    return balance > 0;
}
