#include "passes/mapping.h"

Expr *cover_with_grid(Module *module, Expr *const counts[3], int per_thread, int group_limit)
{
    Function *cover = ir_support(module, "krt_grid_cover", type_opaque(module, "krt_grid"));
    cover->takes_call = true;
    return ir_call(
        module, cover,
        EXPRS(module, counts[0], counts[1], counts[2], ir_int(module, per_thread), ir_int(module, group_limit)));
}

/* A launched function leaves a failure in its last parameter, where the host looks before it goes on. */
static Expr *add_failure_word(Module *module, Expr **call, Block *out)
{
    const Type *type = type_scalar(TYPE_INT);
    Variable *word = ir_temporary(module, type_array(module, type, ir_int(module, 1)), "failure");
    Expr *failure = ir_index(module, ir_use(module, word), ir_int(module, 0));
    ir_add_declare(module, out, word, NULL);
    ir_add_assign(module, out, failure, ir_int(module, 0));

    Function *launched = (*call)->function;
    ir_add_parameter(module, launched, ir_temporary(module, type_pointer(module, type, false), "failure"));
    Exprs arguments = (*call)->arguments;
    PUSH(module->arena, arguments, ir_address(module, failure));
    *call = ir_call(module, launched, arguments);
    return failure;
}

void add_launch(Mapper *mapper, Launch launch, Block *out)
{
    Module *module = mapper->module;
    bool can_fail = launch.effects->has_assertion;
    call_twins(mapper, launch.work);
    Block body = {0};
    ir_add_all(module, &body, launch.prologue);
    if (can_fail)
        ir_add_value(module, &body, STMT_EVALUATE,
                     outline(mapper, FUNCTION_HELPER, "work", launch.work, launch.effects));
    else
        ir_add_all(module, &body, launch.work);
    ir_add_all(module, &body, launch.epilogue);

    Expr *call = outline(mapper, FUNCTION_LAUNCHED, launch.suffix, body, launch.effects);
    Expr *failure = can_fail ? add_failure_word(module, &call, out) : NULL;
    ir_add_value(module, out, STMT_LAUNCH, call)->target = launch.grid;
    if (failure)
        ir_add_value(module, out, STMT_TRY, failure);
}
