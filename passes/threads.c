#include "passes/mapping.h"

static void map_loop(Mapper *mapper, Stmt *loop, Block *out)
{
    Module *module = mapper->module;
    Block block = {0};
    settle_range(module, loop, &block);
    Expr *threads = ir_builtin(module, BUILTIN_THREAD_COUNT, NULL, (Exprs){0});
    Exprs arguments = EXPRS(module, iteration_count(module, loop), estimate_work(mapper, loop), threads);
    run_in_parts(mapper, loop, call_prelude(module, "part_count", arguments), &block);
    replace_stmt(module, loop, block, out);
}

void map_to_threads(Module *module, const PassOptions *options)
{
    map_outermost_loops(module, options, map_loop);
}
