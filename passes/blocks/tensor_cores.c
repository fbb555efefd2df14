/* Takes the steps of a sum of products of doubles on CUDA's tensor cores, which fuse and round as its other cores do.
 * For floats they do not. A warp owns 64 by 32 results, and copies run two stages ahead of it. */
#include "passes/blocks/products.h"

/* What one instruction multiplies. Of each 8 by 8 results, a thread holds two that lie side by side. */
enum { FRAGMENT_ROWS = 16, FRAGMENT_COLUMNS = 8, FRAGMENT_DEPTH = 8, SQUARE = 8 };
enum { EACH_WAY = 8, ROWS_OF_WARP = 64, COLUMNS_OF_WARP = 32, DEPTH = 16 };
/* With four spare elements in each line, the threads that read together meet in no bank. */
enum { PADDING = 4 };

static bool multiplies_operands(const Contraction *contraction, const Expr *a, const Expr *b)
{
    const Variable *row = contraction->row_operands.items[0]->variable;
    const Variable *column = contraction->column_operands.items[0]->variable;
    return (a->variable == row && b->variable == column) || (a->variable == column && b->variable == row);
}

static bool is_product(const Contraction *contraction, const Expr *expr)
{
    return expr->kind == EXPR_BINARY && expr->op == OP_MULTIPLY &&
           multiplies_operands(contraction, expr->left, expr->right);
}

static bool sums_products(const Contraction *contraction)
{
    if (contraction->fold.accumulators.count != 1 || contraction->row_operands.count != 1 ||
        contraction->column_operands.count != 1)
        return false;
    const Variable *sum = contraction->fold.accumulators.items[0]->variable;
    const Expr *next = contraction->fold.accumulators.items[0]->next;
    if (next->type->kind != TYPE_DOUBLE)
        return false;
    if (ir_is_builtin(next, BUILTIN_FMA))
        return next->arguments.items[2]->variable == sum &&
               multiplies_operands(contraction, next->arguments.items[0], next->arguments.items[1]);
    if (next->kind != EXPR_BINARY || (next->op != OP_ADD && next->op != OP_SUBTRACT))
        return false;
    return (next->left->variable == sum && is_product(contraction, next->right)) ||
           (next->op == OP_ADD && next->right->variable == sum && is_product(contraction, next->left));
}

bool choose_tensor_shape(const Mapper *mapper, const Contraction *contraction, Shape *shape)
{
    if (!mapper->options->has_tensor_cores || !sums_products(contraction))
        return false;
    *shape = (Shape){.threads = 2 * WARPS_ACROSS * WARP,
                     .resident = 2,
                     .rows = 2 * ROWS_OF_WARP,
                     .columns = WARPS_ACROSS * COLUMNS_OF_WARP,
                     .depth = DEPTH,
                     .rows_each = EACH_WAY,
                     .columns_each = EACH_WAY,
                     .uses_tensor_cores = true};
    return true;
}

static int stages_in_flight(const Product *product)
{
    return (int)param_value(product->module, product->mapper->options, PARAM_TENSOR_STAGES);
}

/* As if both operands lay along the steps, which takes more padding. */
Expr *has_room_for_tensor_stages(const Product *product)
{
    Module *module = product->module;
    int elements = stages_in_flight(product) * (product->shape.rows + product->shape.columns) * (DEPTH + PADDING);
    return ir_call(module, ir_support(module, "kcc_has_group_memory", type_scalar(TYPE_BOOL)),
                   EXPRS(module, ir_int(module, elements * (int64_t)sizeof(double))));
}

static Expr *corner_of_warp(const Product *product, const Side *side)
{
    Module *module = product->module;
    Expr *warp = by(module, product->thread, OP_DIVIDE, WARP);
    return side == &product->rows
               ? by(module, by(module, warp, OP_DIVIDE, WARPS_ACROSS), OP_MULTIPLY, ROWS_OF_WARP)
               : by(module, by(module, warp, OP_REMAINDER, WARPS_ACROSS), OP_MULTIPLY, COLUMNS_OF_WARP);
}

void place_in_fragments(Product *product)
{
    Module *module = product->module;
    Side *rows = &product->rows, *columns = &product->columns;
    Block *work = &product->launch.work;
    rows->run = 1;
    columns->run = 2;
    rows->gap = columns->gap = SQUARE;
    int across = SQUARE / columns->run;
    Expr *row = by(module, by(module, product->thread, OP_REMAINDER, WARP), OP_DIVIDE, across);
    Expr *column = by(module, by(module, product->thread, OP_REMAINDER, across), OP_MULTIPLY, columns->run);
    rows->own = add_constant(module, work, "own_row", plus(module, corner_of_warp(product, rows), row));
    columns->own = add_constant(module, work, "own_column", plus(module, corner_of_warp(product, columns), column));
}

/* Past the end, the last stage is copied again: a branch would keep the copies from mingling with the arithmetic. */
static void add_copies(Product *product, Block *block, Expr *stage, int in_flight)
{
    Module *module = product->module;
    Expr *source = clamped(module, (Range){.count = product->stage_count}, stage, 1);
    Expr *first_step = add_constant(module, block, "first_step", by(module, source, OP_MULTIPLY, DEPTH));
    Expr *place = add_constant(module, block, "vacant", by(module, stage, OP_REMAINDER, in_flight));
    Block stores = {0};
    EACH (Feed, feed, product->feeds)
        if (!add_background_copy(product, block, feed, first_step, place)) {
            add_fetch(product, block, feed, first_step);
            add_staging(product, &stores, feed, place);
        }
    ir_add_all(module, block, stores);
    add_primitive(module, block, "kcc_close_copies", (Exprs){0});
}

static void add_fragments(Product *product, Block *block, Expr *now, int step)
{
    Module *module = product->module;
    Expr *down = enter_unrolled(module, &block, "down", ROWS_OF_WARP / FRAGMENT_ROWS);
    Expr *across = enter_unrolled(module, &block, "across", COLUMNS_OF_WARP / FRAGMENT_COLUMNS);
    Exprs arguments = {0};
    for (int half = 0; half < 2; half++) {
        Expr *row = ir_index(module, product->accumulators.items[0],
                             by(module, by(module, down, OP_MULTIPLY, 2), OP_ADD, half));
        Expr *pair = ir_address(module, ir_index(module, row, by(module, across, OP_MULTIPLY, 2)));
        PUSH(module->arena, arguments, pair);
    }
    const Expr *next = product->fold->accumulators.items[0]->next;
    Expr *sign = ir_int(module, next->kind == EXPR_BINARY && next->op == OP_SUBTRACT ? -1 : 1);
    PUSH(module->arena, arguments, sign);
    EACH (Feed, feed, product->feeds) {
        Expr *offset = feed->side == &product->rows ? by(module, down, OP_MULTIPLY, FRAGMENT_ROWS)
                                                    : by(module, across, OP_MULTIPLY, FRAGMENT_COLUMNS);
        Expr *corner =
            staged(module, feed, now, ir_int(module, step), plus(module, corner_of_warp(product, feed->side), offset));
        Expr *pitch = corner->left->type->extent, *one = ir_int(module, 1);
        Exprs layout = EXPRS(module, ir_address(module, corner), feed->is_point_major ? pitch : one,
                             feed->is_point_major ? one : pitch);
        EACH (Expr, argument, layout)
            PUSH(module->arena, arguments, argument);
    }
    add_primitive(module, block, "kcc_add_fragment", arguments);
}

void add_tensor_stages(Product *product, Block *host)
{
    Module *module = product->module;
    Block *work = &product->launch.work, *block = work;
    int in_flight = stages_in_flight(product);
    /* The launch supplies the memory, since a kernel may not declare so much. */
    declare_feeds(product, add_constant(module, host, "in_flight", ir_int(module, in_flight)),
                  PADDING * sizeof(double));
    EACH (Feed, feed, product->feeds)
        add_line_addresses(product, feed);
    Expr *stage = enter_loop(module, &block, "stage", ir_int(module, in_flight - 1), UNROLL_FULLY);
    add_copies(product, block, stage, in_flight);
    start_results(product);

    block = work;
    stage = enter_loop(module, &block, "stage", product->stage_count, 1);
    LAST(*work)->remarks.blank_line_before = true;
    add_primitive(module, block, "kcc_await_copies", EXPRS(module, ir_int(module, in_flight - 2)));
    add_barrier(module, block);
    Expr *now = add_constant(module, block, "now", by(module, stage, OP_REMAINDER, in_flight));
    for (int step = 0; step < DEPTH; step += FRAGMENT_DEPTH) {
        add_fragments(product, block, now, step);
        if (step == 0)
            add_copies(product, block, by(module, stage, OP_ADD, in_flight - 1), in_flight);
    }
    add_primitive(module, work, "kcc_await_copies", EXPRS(module, ir_int(module, 0)));
}
