#include "passes/mapping.h"

static void map_loop(Mapper *mapper, Stmt *loop, Block *out)
{
    Module *module = mapper->module;
    Block block = {0};
    settle_range(module, loop, &block);
    Expr *threads = ir_builtin(module, BUILTIN_THREAD_COUNT, NULL, (Exprs){0});
    Expr *count = iteration_count(module, loop);
    Expr *is_large = call_prelude(module, "is_worth_threads", EXPRS(module, count, estimate_work(mapper, loop)));
    Expr *parts = call_prelude(module, "part_count", EXPRS(module, count, threads));
    run_in_parts(mapper, loop, ir_select(module, is_large, parts, ir_int(module, 1)), &block);
    replace_stmt(module, loop, block, out);
}

void map_to_threads(Module *module, const PassOptions *options)
{
    map_outermost_loops(module, options, map_loop);
}
