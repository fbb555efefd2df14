/* A contraction on a device. A group takes a tile of results, and goes through the steps a stage at a time:
 *
 *     global memory --fetch--> registers --store--> group memory --read--> registers --update--> accumulators
 *
 * The next stage is on its way while this one is used. Steps keep their order, and those that fill no stage come
 * straight from global memory. Spare rows and columns repeat the last, and so load only what the source does. */
#ifndef KCC_PASSES_BLOCKS_PRODUCTS_H
#define KCC_PASSES_BLOCKS_PRODUCTS_H

#include "passes/blocks/blocks.h"

/* ---- shapes.c ---- */

/* A warp is 4 threads high and 8 wide, and a group is 2 warps wide. */
enum { WARP_ROWS = 4, WARP_COLUMNS = 8, WARPS_ACROSS = 2 };

typedef struct {
    int threads, resident;
    int rows, columns, depth;    /* of a tile, and of a stage */
    int rows_each, columns_each; /* of a thread */
    bool uses_tensor_cores;
} Shape;

/* False if even the smallest tile has no room. */
bool choose_large_shape(const Mapper *mapper, const Contraction *contraction, Shape *shape);
/* For products that would leave large tiles empty, or the device idle. False if the large one is small already. */
bool choose_small_shape(const Contraction *contraction, Shape large, Shape *shape);

/* ---- One launched function ---- */

/* The rows or the columns. A thread's own lie in runs, so that its neighbours read next to it. */
typedef struct {
    const char *name;
    Range range;
    Operands operands;
    int size, each, run, gap; /* the gap is from the start of one run to the next */
    Expr *first;              /* of the tile, in the range */
    Expr *own;                /* of the thread, in the tile */
} Side;

/* A part of an operand that waits in registers. */
typedef struct {
    Variable *variable; /* stands for it in the feed's value */
    Expr *value, *registers;
    bool is_wide;
} Fetch;

/* How the threads bring one operand into group memory. Each takes some parts, of a few lanes that lie side by side. */
typedef struct {
    Side *side;
    const Operand *operand;
    VECTOR(Fetch *) fetches;
    Expr *value;
    bool is_along_steps; /* in global memory; else along the side */
    bool is_point_major; /* in group memory */
    int lanes, parts;
    Expr *point, *step;      /* of the thread's first part, in the stage */
    int point_gap, step_gap; /* to its next */
    Exprs offsets;           /* for each axis of the side, those of the parts' points */
    Expr *lines;             /* if not null, the address of each part in the first stage */
    Expr *stages;            /* the group's array */
} Feed;

typedef VECTOR(Feed *) Feeds;

typedef struct {
    Mapper *mapper;
    Module *module;
    const Fold *fold;
    Shape shape;
    Range batch, steps;
    Side rows, columns;
    Feeds feeds;
    Exprs *alignments; /* what the host must test; null if no global access is wide */

    GroupLaunch launch;
    Expr *thread, *stage_count;
    Exprs accumulators; /* arrays of the thread's rows and columns */
    Map counters;       /* as last declared */
} Product;

/* ---- feeds.c ---- */

/* Whether `lanes` elements from `place` can move at once, from each such multiple along `axis`. Notes the tests. */
bool can_move_wide(const Product *product, Expr *place, const Axis *axis, int lanes, Exprs *tests);
void plan_feeds(Product *product, Side *side);
/* Declares a number of stages in group memory, and what the thread needs to fill them. */
void declare_feeds(Product *product, Expr *stages, int padding_bytes);
Expr *staged(Module *module, const Feed *feed, Expr *stage, Expr *step, Expr *point);
void add_fetch(Product *product, Block *block, const Feed *feed, Expr *first_step);
void add_staging(Product *product, Block *block, const Feed *feed, Expr *stage);
void add_line_addresses(Product *product, Feed *feed); /* for the next, where they save work */
/* Does the work of both, past the registers and without waiting. False, and adds nothing, if CUDA cannot. */
bool add_background_copy(Product *product, Block *block, const Feed *feed, Expr *first_step, Expr *stage);

/* ---- results.c ---- */

/* Whether spare results may start as the others do. If not, they start from 0. */
bool has_harmless_prologue(const Fold *fold);
void start_results(Product *product);
/* One step for each of the thread's results. For each feed, `held` has an array of scalars or of wide values. */
void add_update(Product *product, Block *block, Exprs held, Expr *step);
void add_last_steps(Product *product);
void finish_results(Product *product);

/* ---- Two ways through the stages ---- */

/* registers.c */
void place_in_squares(Product *product);
void add_double_buffered_stages(Product *product);

/* tensor_cores.c */
bool choose_tensor_shape(const Mapper *mapper, const Contraction *contraction, Shape *shape);
Expr *has_room_for_tensor_stages(const Product *product);
void place_in_fragments(Product *product);
void add_tensor_stages(Product *product, Block *host);

#endif
