#include "sema/lowering.h"

Module *analyze(Context *context, AstUnit *unit, const SemaOptions *options)
{
    Module *module = ir_module(context, options->module_name, options->prefix, options->source_name);
    Block unused = {0}; /* Nothing at file scope may have effects; what does is refused. */
    Sema sema = {.context = context, .arena = context->arena, .module = module, .block = &unused};
    scope_open(&sema);
    EACH (AstDeclaration, declaration, unit->declarations)
        lower_declaration(&sema, declaration);
    EACH (Routine, routine, sema.routines)
        if (routine->is_defined)
            PUSH(sema.arena, module->functions, routine->function);
    if (context->diagnostics.error_count > 0)
        return NULL;
    ir_sort_functions(module);
    ir_verify(module, IR_SOURCE, "semantic analysis");
    return module;
}
