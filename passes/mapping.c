#include "passes/mapping.h"

static bool find_stored_array(void *subject, Stmt *stmt)
{
    const Expr *place = stmt->target;
    if (stmt->value && stmt->value->builtin && stmt->value->builtin->family == BUILTIN_ATOMIC)
        place = stmt->value->arguments.items[0];
    const Variable *array = place ? ir_base(place) : NULL;
    if (array && array->type->element)
        *(const char **)subject = array->name;
    return *(const char **)subject != NULL;
}

/* Numbering the loops instead would rename every later one when another is added. */
const char *subject_of(const Stmt *loop)
{
    const char *subject = loop->reductions.count ? loop->reductions.items[0]->variable->name : NULL;
    if (!subject)
        ir_search_stmts(loop->body, find_stored_array, &subject);
    return subject;
}

static size_t count_outermost_loops(Block block)
{
    size_t count = 0;
    EACH (Stmt, stmt, block)
        count += ir_is_parallel(stmt) ? 1 : count_outermost_loops(stmt->body) + count_outermost_loops(stmt->otherwise);
    return count;
}

static void map_block(Mapper *mapper, Block *block, LoopMapper *map_loop, bool has_several)
{
    Block out = {0};
    EACH (Stmt, stmt, *block) {
        if (ir_is_parallel(stmt)) {
            mapper->subject = has_several ? subject_of(stmt) : NULL;
            map_loop(mapper, stmt, &out);
            continue;
        }
        map_block(mapper, &stmt->body, map_loop, has_several);
        map_block(mapper, &stmt->otherwise, map_loop, has_several);
        ir_add(mapper->module, &out, stmt);
    }
    *block = out;
}

void restructure_host_code(Module *module, const PassOptions *options, void (*map_body)(Mapper *mapper, Block *body))
{
    if (!options->restructures)
        return;
    Mapper mapper = {.module = module, .options = options, .points_to = points_to_analyze(module)};
    EACH (Function, function, module->functions) {
        mapper.function = function;
        if (!function->on_device)
            map_body(&mapper, &function->body);
    }
    ir_sort_functions(module);
}

void map_outermost_loops(Module *module, const PassOptions *options, LoopMapper *map_loop)
{
    Mapper mapper = {.module = module, .options = options, .points_to = points_to_analyze(module)};
    EACH (Function, function, module->functions) {
        mapper.function = function;
        if (!function->on_device)
            map_block(&mapper, &function->body, map_loop, count_outermost_loops(function->body) > 1);
    }
    ir_sort_functions(module);
}

static bool make_loop_serial(void *state, Stmt *stmt)
{
    (void)state;
    if (ir_is_parallel(stmt)) {
        stmt->schedule = SCHEDULE_SERIAL;
        stmt->reductions.count = 0;
    }
    return false;
}

void make_serial(Block block)
{
    ir_search_stmts(block, make_loop_serial, NULL);
}

Expr *add_constant(Module *module, Block *block, const char *name, Expr *value)
{
    Expr *constant = ir_add_temporary(module, block, name, value);
    constant->variable->is_const = true;
    return constant;
}

Expr *add_value_before(Module *module, Block *block, Variable *variable)
{
    return add_constant(module, block, arena_format(module->arena, "%s_before", variable->name),
                        ir_use(module, variable));
}

void settle_range_if(Module *module, Stmt *loop, ExprTest *must_move, Block *out)
{
    const char *name = loop->variable->name;
    if (ir_search_expr(loop->first, must_move, NULL))
        loop->first = add_constant(module, out, arena_format(module->arena, "%s_first", name), loop->first);
    if (ir_search_expr(loop->bound, must_move, NULL))
        loop->bound = add_constant(module, out, arena_format(module->arena, "%s_end", name), loop->bound);
}

void settle_range(Module *module, Stmt *loop, Block *out)
{
    settle_range_if(module, loop, may_trap, out);
}

Expr *iteration_count(Module *module, const Stmt *loop)
{
    const Type *wide = type_scalar(TYPE_LONG);

    return ir_binary(module, OP_SUBTRACT, ir_convert(module, loop->bound, wide), loop->first);
}

void replace_stmt(Module *module, Stmt *original, Block replacement, Block *out)
{
    bool declares = false;
    EACH (Stmt, stmt, replacement) {
        declares |= stmt->kind == STMT_DECLARE;
        stmt->location = original->location;
    }
    Stmt *first = replacement.items[0];
    if (declares) {
        first = ir_add(module, out, ir_stmt(module, STMT_BLOCK, original->location));
        first->body = replacement;
    } else {
        ir_add_all(module, out, replacement);
    }
    first->remarks = (Remarks){original->remarks.blank_line_before, original->remarks.leading, {0}};
}

Block *open_loop_scope(Module *module, Stmt *stmt, Block *out)
{
    bool declares_array = false;
    EACH (Stmt, part, stmt->init)
        declares_array |= part->variable && part->variable->type->kind == TYPE_ARRAY;
    if (!declares_array)
        return out;
    Stmt *scope = ir_add(module, out, ir_stmt(module, STMT_BLOCK, stmt->location));
    scope->body = stmt->init;
    stmt->init = (Block){0};
    return &scope->body;
}

int64_t constant_trips(const Stmt *loop)
{
    if (loop->kind != STMT_FOR || !ir_is_constant(loop->first) || !ir_is_constant(loop->bound))
        return -1;
    int64_t first = loop->first->integer, bound = loop->bound->integer, step = loop->step->integer;
    if (first < INT32_MIN || first > INT32_MAX || bound < INT32_MIN || bound > INT32_MAX)
        return -1;
    int64_t distance = (step > 0 ? bound - first : first - bound) + (loop->op != OP_LESS && loop->op != OP_GREATER);
    return distance > 0 ? (distance - 1) / (step > 0 ? step : -step) + 1 : 0;
}

void write_out_loop(Module *module, const Stmt *loop, int64_t trips, Block *out)
{
    for (int64_t trip = 0; trip < trips; trip++) {
        Map substitution = {0};
        map_put(module->arena, &substitution, loop->variable,
                ir_integer(module, loop->variable->type, loop->first->integer + trip * loop->step->integer));
        ir_add_all(module, out, ir_clone_block(module, loop->body, &substitution));
    }
}
