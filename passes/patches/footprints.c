/* What a patch costs, in code and in registers. */
#include "passes/patches/patches.h"

enum { VERY_MANY = 1 << 20, LONGEST_UNROLLED = 32, MOST_ELEMENTS = 512, MATHS_OPERATIONS = 12, WORD = 4 };

static int64_t capped(int64_t count)
{
    return count < VERY_MANY ? count : VERY_MANY;
}

/* Of a loop in the body. The toolchain unrolls those that are short. */
static int64_t turns_of(const Stmt *loop)
{
    if (loop->kind != STMT_FOR || !ir_is_constant(loop->first) || !ir_is_constant(loop->bound))
        return VERY_MANY;
    double turns = ((double)loop->bound->integer - (double)loop->first->integer) / (double)loop->step->integer +
                   (loop->op == OP_LESS_EQUAL || loop->op == OP_GREATER_EQUAL);
    return turns > LONGEST_UNROLLED ? VERY_MANY : turns < 1 ? 1 : (int64_t)turns;
}

/* Subscripts are left out: the points of a patch share most of that work. */
static int64_t operations_of(const Expr *expr)
{
    if (!expr || expr->kind < EXPR_INDEX)
        return 0;
    if (expr->kind <= EXPR_ADDRESS)
        return 1;
    bool is_slow = expr->op == OP_DIVIDE || (expr->builtin && expr->builtin->family == BUILTIN_MATH);
    int64_t count = expr->function ? operations_in(expr->function->body) : is_slow ? MATHS_OPERATIONS : 1;
    for (size_t i = 0; i < COUNT_OF(expr->children); i++)
        count += operations_of(expr->children[i]);
    EACH (Expr, argument, expr->arguments)
        count += operations_of(argument);
    return capped(count);
}

int64_t operations_in(Block body)
{
    int64_t count = 0;
    EACH (Stmt, stmt, body) {
        for (size_t i = 0; i < COUNT_OF(stmt->exprs); i++)
            count += operations_of(stmt->exprs[i]);
        count += (ir_is_loop(stmt) ? turns_of(stmt) : 1) * operations_in(stmt->body) + operations_in(stmt->otherwise);
    }
    return capped(count);
}

/* ---- Registers ---- */

typedef struct {
    const Box *box;
    Accesses copies; /* of one load, at each point so far */
    int64_t strays;  /* the product of the turns of the loops along which it has no stride */
} Spread;

static void add_if_new(Module *module, Accesses *accesses, Access *access)
{
    EACH (Access, other, *accesses)
        if (other->base == access->base && other->offset.constant == access->offset.constant &&
            polynomials_equal(module, other->offset, access->offset))
            return;
    PUSH(module->arena, *accesses, access);
}

static void spread_along(Spread *spread, const Variable *counter, int64_t turns, int64_t step)
{
    Module *module = spread->box->module;
    const Accesses before = spread->copies;
    if (!ir_expr_uses(before.items[0]->place, counter) && is_steady(spread->box->region, before.items[0]->place))
        return;
    Stride stride = stride_along(spread->box->region, before.items[0], counter);
    if (stride.kind == STRIDE_IRREGULAR) {
        spread->strays = capped(spread->strays * turns);
        return;
    }
    for (int64_t turn = 1; turn < turns && spread->copies.count < MOST_ELEMENTS; turn++)
        EACH (Access, access, before) {
            Access *copy = arena_copy(module->arena, access, sizeof *access);
            copy->offset = polynomial_sum(module, access->offset, turn * step, stride.bytes);
            add_if_new(module, &spread->copies, copy);
        }
}

static bool spread_along_inner_loop(void *state, Stmt *stmt)
{
    Spread *spread = state;
    if (stmt->kind == STMT_FOR && ir_expr_uses(spread->copies.items[0]->place, stmt->variable))
        spread_along(spread, stmt->variable, turns_of(stmt), stmt->step->integer);
    return false;
}

static int64_t words_of(const Access *access)
{
    return ((int64_t)type_size(access->place->type) + WORD - 1) / WORD;
}

int64_t words_loaded(const Box *box, const int sizes[AXES])
{
    Accesses elements = {0};
    int64_t words = 0;
    EACH (Access, load, box->loads) {
        /* What all threads share need not stay in their registers. */
        if (stride_on(box, load, 0) == STRIDE_NONE || elements.count > MOST_ELEMENTS)
            continue;
        Spread spread = {.box = box, .strays = 1};
        PUSH(box->module->arena, spread.copies, load);
        ir_search_stmts(box->body, spread_along_inner_loop, &spread);
        for (size_t axis = 0; axis < AXES && axis < box->loops.count; axis++)
            spread_along(&spread, box->loops.items[axis]->variable, sizes[axis], 1);
        size_t known = elements.count;
        EACH (Access, copy, spread.copies)
            add_if_new(box->module, &elements, copy);
        words += (int64_t)(elements.count - known) * spread.strays * words_of(load);
    }
    return words;
}

int64_t words_streamed(const Box *box)
{
    Map arrays = {0};
    int64_t words = 0;
    EACH (Access, load, box->loads)
        if (load->base && stride_on(box, load, 0) != STRIDE_NONE && !map_get(&arrays, load->base)) {
            map_add(box->module->arena, &arrays, load->base);
            words += words_of(load);
        }
    return words;
}
