/* The Fortran back end's steps, in order. */
#include "codegen/fortran/fortran.h"
#include "codegen/fortran/print.h"

#include <string.h>
#include <strings.h>

typedef void FunctionStep(Lowering *lowering, Function *function);

static void run_on_each(Lowering *lowering, FunctionStep *step)
{
    EACH (Function, function, lowering->module->functions)
        step(lowering, function);
}

/* How a caller passes a pointer depends on its callee's traits, and its own traits on how it passes them. */
static void settle_pointers(Lowering *lowering, Function *function)
{
    lower_views(lowering, function);
    find_traits(lowering, function);
}

bool fortran_generate(Module *module, Text *out)
{
    const Diagnostics *diagnostics = &module->context->diagnostics;
    unsigned errors_before = diagnostics->error_count;
    Lowering lowering = {.module = module};

    run_on_each(&lowering, lower_short_circuits);
    lower_null_pointers(&lowering);
    run_on_each(&lowering, lower_pointer_results);
    if (diagnostics->error_count > errors_before)
        return false;
    run_on_each(&lowering, lower_control);
    run_on_each(&lowering, lower_local_pointers);
    lower_pointer_parameters(&lowering);
    run_on_each(&lowering, settle_pointers);
    run_on_each(&lowering, lower_large_statements);
    run_on_each(&lowering, lower_constants);
    run_on_each(&lowering, lower_lookalikes);
    run_on_each(&lowering, lower_operations);

    print_fortran_module(&lowering, out);
    return diagnostics->error_count == errors_before;
}

/* gfortran takes two C names for one if they differ only in case, so all but the first of them are numbered. */
const char *fortran_binding_name(const Module *module, const Function *kernel)
{
    unsigned namesakes = 0;
    EACH (Function, other, module->functions)
        namesakes += other->kind == FUNCTION_KERNEL && strcasecmp(other->name, kernel->name) == 0 &&
                     strcmp(other->name, kernel->name) < 0;
    const char *name = arena_format(module->arena, "%s%s_%s", module->prefix, module->name, kernel->name);
    return namesakes ? arena_format(module->arena, "kcc%u_%s", namesakes + 1, name)
                     : arena_format(module->arena, "kcc_%s", name);
}
