/* A thread that walks a long row or column by itself, as for a sum whose order is fixed, would wait for each load. It
 * takes the loop in rounds instead, which keep the order, and have a line or two of loads in flight. */
#include "passes/locality/locality.h"
#include "passes/sums/sums.h"

enum { LONGEST_SHORT_LOOP = 64, MOST_STEPS = 32 };

static bool is_long_walk(Module *module, const Stmt *stmt)
{
    return stmt->kind == STMT_FOR && stmt->op == OP_LESS && ir_is_integer(stmt->step, 1) && !stmt->unroll &&
           !has_constant_count(stmt, LONGEST_SHORT_LOOP) && is_harmless(iteration_count(module, stmt)) &&
           !ir_block_escapes(stmt->body, STMT_BREAK);
}

bool run_with_long_walks(Mapper *mapper, Stmt *loop, Block *out)
{
    Module *module = mapper->module;
    Effects effects = effects_of(mapper->points_to, loop->body);
    if (loop->is_arranged || !effects.has_loop || effects.has_parallel_loop || effects.has_heap_array ||
        effects.has_atomic || !has_only_plain_reductions(loop))
        return false;
    const Region *region = region_analyze(mapper->points_to, ir_block_of(&loop));
    VECTOR(Rounds *) plans = {0};
    Block walks = {0};
    EACH (Stmt, stmt, loop->body) {
        if (!is_long_walk(module, stmt))
            continue;
        int bytes = (int)param_value(module, mapper->options, PARAM_WALK_BYTES);
        Rounds *rounds = plan_rounds(mapper, region, stmt, MOST_STEPS, bytes);
        /* What all threads read alike is in the cache. */
        if (has_own_load(rounds, &region->definitions, loop->variable)) {
            rounds->loads_ahead = true;
            PUSH(module->arena, plans, rounds);
            ir_add(module, &walks, stmt);
        }
    }
    Expr *zero = ir_int(module, 0), *one = ir_int(module, 1);
    for (size_t i = 0; i < walks.count; i++) {
        note_done(module, walks.items[i], "a thread loads several steps at once, and keeps their order");
        settle_rounds(plans.items[i], out);
        sweep(plans.items[i], (Sweepers){zero, one, zero, one}, walks.items[i]);
    }
    if (walks.count)
        ir_add(module, out, copy_of_loop(mapper, loop));
    return walks.count > 0;
}
