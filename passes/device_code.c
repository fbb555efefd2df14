/* A helper that is called from inside a parallel loop is compiled differently from the same helper outside one. */
#include "passes/mapping.h"

/* On the CPU, most helpers can serve both. */
static bool needs_twin(const Mapper *mapper, const Function *function)
{
    if (mapper->options->has_device)
        return true;
    Effects effects = effects_of(mapper->points_to, function->body);
    return effects.has_parallel_loop || effects.has_heap_array;
}

static Expr *call_twin(void *state, Expr *expr)
{
    const Mapper *mapper = state;
    Module *module = mapper->module;
    Function *callee = expr->function;
    if (!callee || callee->on_device || callee->kind == FUNCTION_SUPPORT ||
        (!callee->twin && !needs_twin(mapper, callee)))
        return expr;
    if (!callee->twin) {
        callee->twin = ir_clone_function(module, callee);
        callee->twin->kind = FUNCTION_HELPER;
        callee->twin->on_device = true;
        call_twins(mapper, callee->twin->body);
    }
    return ir_at(module, ir_call(module, callee->twin, expr->arguments), expr->location);
}

void call_twins(const Mapper *mapper, Block block)
{
    ir_rewrite_exprs(mapper->module, block, call_twin, (void *)mapper);
}

static void separate_loop(Mapper *mapper, Stmt *loop, Block *out)
{
    call_twins(mapper, loop->body);
    ir_add(mapper->module, out, loop);
}

void separate_device_code(Module *module, const PassOptions *options)
{
    map_outermost_loops(module, options, separate_loop);
}
