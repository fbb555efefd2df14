#include "passes/patches/patches.h"

static bool may_skip_a_store(const Box *box)
{
    EACH (DeferredStore, store, box->stores)
        if (store->flag)
            return true;
    return false;
}

static void map_loop(Mapper *mapper, Stmt *loop, Block *out)
{
    Box box;
    Block choice = {0}, *plain = &choice;
    if (find_box(mapper, loop, &box)) {
        if (!loop->reductions.count)
            plain = launch_transposition(&box, &choice);
        if (!choice.count)
            plain = launch_patches(&box, &choice);
    }
    if (!choice.count) {
        ir_add(mapper->module, out, loop);
        return;
    }
    /* Only small nests are left, and there a thread's steps would each wait for the test of the one before. */
    loop->is_leftover = box.loops.count > 1 && may_skip_a_store(&box);
    ir_add(mapper->module, plain, loop);
    replace_stmt(mapper->module, loop, choice, out);
    loop->remarks = (Remarks){.trailing = loop->remarks.trailing};
}

void map_to_patches(Module *module, const PassOptions *options)
{
    if (options->restructures)
        map_outermost_loops(module, options, map_loop);
}
