/* The code that loads a row's packs, and gives each lane its elements. */
#include "passes/patches/patches.h"

/* ---- Loading them ---- */

/* A side that no lane within the range needs may lie outside the array. The pack's own start stands in for it then,
 * since a branch would keep the loads from starting together. */
static Expr *side_start(const Box *box, const Packs *packs, const Pack *pack, Part side, Expr *start)
{
    Module *module = box->module;
    const Stmt *loop = box->loops.items[0];
    int reach = pack->reach[side];
    Expr *beside = side == LEFT ? ir_binary(module, OP_SUBTRACT, start, ir_int(module, width_for(reach)))
                                : sum(module, start, ir_int(module, packs->lanes));
    if (!packs->is_ragged)
        return beside;
    Expr *innermost = sum(module, start, ir_int(module, side == LEFT ? reach - 1 : packs->lanes - reach));
    Expr *is_needed = side == LEFT ? ir_binary(module, OP_GREATER_EQUAL, innermost, loop->first)
                                   : ir_binary(module, OP_LESS, innermost, loop->bound);
    return ir_select(module, is_needed, beside, start);
}

static Expr *add_part(const Box *box, const Packs *packs, const Pack *pack, Part part, const Map *counters,
                      Block *block)
{
    static const char *const suffixes[] = {[MIDDLE] = "pack", [LEFT] = "left", [RIGHT] = "right"};
    Module *module = box->module;
    Variable *counter = box->loops.items[0]->variable;
    Expr *place = pack->head->place;
    if (part != MIDDLE) {
        Map beside = {0};
        map_put(module->arena, &beside, counter, side_start(box, packs, pack, part, ir_use(module, counter)));
        place = ir_substitute(module, place, &beside);
    }
    place = ir_substitute(module, place, counters);
    int width = width_for(pack->reach[part]);
    return add_constant(module, block, arena_format(module->arena, "%s_%s", pack->head->base->name, suffixes[part]),
                        width > 1 ? wide_place(module, place, width) : place);
}

Exprs add_pack_loads(const Box *box, const Packs *packs, const Map *counters, Block *block)
{
    Exprs values = {0};
    EACH (Pack, pack, packs->loads)
        for (Part part = MIDDLE; part < PARTS; part++) {
            Expr *value = pack->reach[part] ? add_part(box, packs, pack, part, counters, block) : NULL;
            PUSH(box->module->arena, values, value);
        }
    return values;
}

/* ---- Reading from them ---- */

typedef struct {
    const Box *box;
    const Packs *packs;
    Exprs values;
    Expr *lane, *is_wanted;
} Unpacker;

static bool is_loaded_by_every_lane(const Box *box, const Expr *place)
{
    EACH (Access, load, box->loads)
        if (ir_equal(load->written, place) && stride_on(box, load, 0) == STRIDE_NONE &&
            is_unconditional(box->body, load))
            return true;
    return false;
}

static Expr *if_wanted(const Unpacker *unpacker, Expr *place)
{
    Module *module = unpacker->box->module;
    if (!unpacker->is_wanted || is_harmless(place) || is_loaded_by_every_lane(unpacker->box, place))
        return place;
    return ir_select(module, unpacker->is_wanted, place, ir_zero(module, place->type));
}

static Expr *element_of(const Unpacker *unpacker, Expr *part, int64_t shift)
{
    Module *module = unpacker->box->module;
    Expr *index =
        ir_binary(module, shift < 0 ? OP_SUBTRACT : OP_ADD, unpacker->lane, ir_int(module, shift < 0 ? -shift : shift));
    return part->type->is_wide ? wide_lane(module, part, index) : part;
}

static Expr *unpack(void *state, Expr *place)
{
    const Unpacker *unpacker = state;
    const Packs *packs = unpacker->packs;
    Module *module = unpacker->box->module;
    const Access *load = describe_access(unpacker->box->region, place);
    Expr *alone = if_wanted(unpacker, place), *value = NULL, *lane = unpacker->lane;
    for (size_t i = 0; i < packs->loads.count; i++) {
        const Pack *pack = packs->loads.items[i];
        Expr *const *parts = &unpacker->values.items[i * PARTS];
        int64_t shift = 0;
        if (!find_shift(unpacker->box, packs, pack->head, load, &shift))
            continue;
        Expr *element = element_of(unpacker, parts[MIDDLE], shift);
        if (!shift)
            return element;
        if (shift < 0 && -shift <= pack->reach[LEFT])
            alone = element_of(unpacker, parts[LEFT], shift + width_for(pack->reach[LEFT]));
        else if (shift > 0 && shift <= pack->reach[RIGHT])
            alone = element_of(unpacker, parts[RIGHT], shift - packs->lanes);
        Expr *is_inside = shift < 0 ? ir_binary(module, OP_GREATER_EQUAL, lane, ir_int(module, -shift))
                                    : ir_binary(module, OP_LESS, lane, ir_int(module, packs->lanes - shift));
        /* A second pack has all the lanes that the first has not. */
        if (value)
            return ir_select(module, is_inside, element, value->left);
        value = ir_select(module, is_inside, element, alone);
    }
    return value ? value : alone == place ? NULL : alone;
}

Block unpacked_computation(const Box *box, const Packs *packs, Exprs values, Expr *lane, Expr *is_wanted)
{
    return rewrite_loads(box->module, box->computation, unpack, &(Unpacker){box, packs, values, lane, is_wanted});
}
