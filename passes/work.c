/* A rough count of operations, to tell a loop that is worth waking threads for from one that is not. */
#include "passes/mapping.h"

/* A loop of unknown length counts as long: threads woken in vain cost a microsecond, and idle ones a factor. */
enum { UNKNOWN_TRIPS = 1000 };
/* In operations on one vector lane. A serial loop seldom has lanes. */
enum { MATHS_COST = 60, DIVISION_COST = 8, STORE_COST = 5, SERIAL_FACTOR = 8 };

/* `operations` times `trips`, which is null or a double. Only the heaviest term of a sum is kept. */
typedef struct {
    double operations;
    Expr *trips;
    double guess; /* at trips */
} Work;

typedef struct {
    Module *module;
    const Effects *effects;
    Map arguments; /* of the call being followed */
    unsigned *calls_left;
    Work work;
} Estimator;

static Work sum_of(Work a, Work b)
{
    if (ir_equal(a.trips, b.trips))
        return (Work){a.operations + b.operations, a.trips, a.guess};
    return a.operations * a.guess < b.operations * b.guess ? b : a;
}

static Work work_of_block(const Estimator *outer, Block block);

static Work work_of_call(const Estimator *caller, Expr *call)
{
    if (!*caller->calls_left)
        return (Work){UNKNOWN_TRIPS, NULL, 1};
    --*caller->calls_left;
    Estimator callee = *caller;
    callee.arguments = (Map){0};
    for (size_t i = 0; i < call->function->parameters.count; i++)
        if (is_harmless(call->arguments.items[i]))
            map_put(caller->module->arena, &callee.arguments, call->function->parameters.items[i],
                    ir_substitute(caller->module, call->arguments.items[i], &caller->arguments));
    return work_of_block(&callee, call->function->body);
}

static bool add_expr(void *state, Expr *expr)
{
    Estimator *estimator = state;
    Work work = {expr->kind >= EXPR_INDEX && expr->kind != EXPR_CONVERT, NULL, 1};
    if (expr->function)
        work = work_of_call(estimator, expr);
    else if (expr->builtin && expr->builtin->family != BUILTIN_GENERIC)
        work.operations = MATHS_COST;
    else if (expr->kind == EXPR_BINARY && (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER))
        work.operations = DIVISION_COST;
    estimator->work = sum_of(estimator->work, work);
    return false;
}

static Expr *known_trips(const Estimator *estimator, const Stmt *loop)
{
    if (loop->kind != STMT_FOR)
        return NULL;
    Module *module = estimator->module;
    Expr *first = ir_substitute(module, loop->first, &estimator->arguments);
    Expr *bound = ir_substitute(module, loop->bound, &estimator->arguments);
    bool up = loop->step->integer > 0;
    Expr *high = up ? bound : first, *low = up ? first : bound;
    if (!is_harmless(high) || !is_harmless(low) || !is_invariant(estimator->effects, high) ||
        !is_invariant(estimator->effects, low))
        return NULL;
    /* A constant start matters little, unless the whole loop is short. */
    if (ir_is_constant(low) && !ir_is_constant(high))
        return high;
    const Type *wide = type_scalar(TYPE_LONG);
    return ir_binary(module, OP_SUBTRACT, ir_convert(module, high, wide), low);
}

static Work repeated(const Estimator *estimator, const Stmt *loop, Work body)
{
    Module *module = estimator->module;
    Expr *trips = known_trips(estimator, loop);
    if (!ir_is_parallel(loop) && !body.trips)
        body.operations *= SERIAL_FACTOR;
    if (!trips || ir_is_constant(trips)) {
        body.operations *= trips ? (double)(trips->integer > 0 ? trips->integer : 1) : UNKNOWN_TRIPS;
        return body;
    }
    trips = ir_convert(module, trips, type_scalar(TYPE_DOUBLE));
    return (Work){body.operations, body.trips ? ir_binary(module, OP_MULTIPLY, body.trips, trips) : trips,
                  body.guess * UNKNOWN_TRIPS};
}

static Work work_of_block(const Estimator *outer, Block block)
{
    Estimator estimator = *outer;
    estimator.work = (Work){0, NULL, 1};
    EACH (Stmt, stmt, block) {
        ir_search_own_exprs(stmt, add_expr, &estimator);
        if (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_INDEX)
            estimator.work = sum_of(estimator.work, (Work){STORE_COST, NULL, 1});
        Work inner = sum_of(work_of_block(outer, stmt->body), work_of_block(outer, stmt->otherwise));
        estimator.work = sum_of(estimator.work, ir_is_loop(stmt) ? repeated(outer, stmt, inner) : inner);
    }
    return estimator.work;
}

Expr *estimate_work(const Mapper *mapper, Stmt *loop)
{
    Module *module = mapper->module;
    Effects effects = effects_of(mapper->points_to, ir_block_of(&loop));
    /* Helpers that each call the next twice would otherwise take exponential time. */
    unsigned calls_left = 1000;
    Work work =
        work_of_block(&(Estimator){.module = module, .effects = &effects, .calls_left = &calls_left}, loop->body);
    Expr *operations = ir_real(module, type_scalar(TYPE_DOUBLE), work.operations < 1e18 ? work.operations : 1e18);
    return work.trips ? ir_binary(module, OP_MULTIPLY, operations, work.trips) : operations;
}
