/* Nests that a device runs at the speed of its memory: stencils, streams and transpositions.
 *
 * A thread takes a patch of iterations. It works them all out before it stores any, with no test between them, so its
 * loads are in flight together, and those that neighbours share are made once. The grid covers the whole nest. Where
 * the host finds that it cannot, or would leave the device idle, the plain mapping runs instead. */
#ifndef KCC_PASSES_PATCHES_H
#define KCC_PASSES_PATCHES_H

#include "passes/grid/grid.h"
#include "passes/grid/wide.h"
#include "passes/locality/locality.h"

/* ---- boxes.c ---- */

typedef struct {
    Access *access;
    Variable *value; /* stands for it in the box's `computation` */
    Variable *flag;  /* is set there if the store is made; null if it always is */
} DeferredStore;

/* A rectangular nest whose iterations only load, compute, store and reduce. */
typedef struct {
    Mapper *mapper;
    Module *module;
    Region *region;
    Stmt *outermost;
    Block loops; /* copies of the headers, in the order of the axes: x, y, z and any more */
    Block body;
    bool is_tiled; /* its pieces go to groups, not to threads */

    Block computation;              /* the body, with its stores put off */
    Accesses loads;                 /* that are left in it: the iteration has stored nothing there yet */
    VECTOR(DeferredStore *) stores; /* in the order in which they must be made */
    const Access *main_access;      /* the first store that moves along the most loops, or else such a load */
} Box;

bool find_box(Mapper *mapper, Stmt *loop, Box *box);
const char *name_on(const Box *box, size_t axis); /* of the counter, as the user knows it */
StrideKind stride_on(const Box *box, const Access *access, size_t axis);
/* Whether its ranges are constants, and too short for enough groups of so many iterations. */
bool is_too_small(const Box *box, int group_iterations);
/* Whether the computation, apart from its own loads, can do no harm with values that no iteration has. */
bool tolerates_any_values(const Box *box);
/* For each axis of the grid, as a long: how many pieces of these sizes cover the loops, from x = `origin` on. */
Exprs piece_counts(const Box *box, Expr *origin, const int sizes[AXES]);
/* Declares where the pieces with these numbers start, a value for each loop. */
Exprs add_starts(const Box *box, Block *block, Expr *origin, Expr *const numbers[AXES], const int sizes[AXES]);
/* Appends an `if` that launches `work` if `grid` has enough groups and `tests` hold. Returns its other branch. */
Block *add_launch_if(const Box *box, Block *out, const char *suffix, Expr *grid, Exprs tests, Block work);

/* ---- deferral.c ---- */

/* Gives what should stand for a load, or null. */
typedef Expr *LoadRewriter(void *state, Expr *load);
Block rewrite_loads(Module *module, Block block, LoadRewriter *rewriter,
                    void *state); /* a copy that shares variables */
/* Fills in the box's computation, loads and stores. False if some store cannot wait for the end of its iteration. */
bool defer_stores(Box *box);

/* ---- neighbours.c ---- */

/* The box of a copy of the nest, without its short inner loops. False if it has none. */
bool write_out_neighbours(const Box *box, Box *written_out);

/* ---- packs.c: wide accesses along x ---- */

typedef enum { MIDDLE, LEFT, RIGHT, PARTS } Part;

/* A wide load, and the few elements on each side that its first and last lanes need. */
typedef struct {
    Access *head;     /* what its first lane loads */
    int reach[PARTS]; /* how many elements of each part are used */
} Pack;

typedef struct {
    int lanes;
    int64_t phase;  /* a pack starts where the counter plus this is a multiple of `lanes` */
    bool is_ragged; /* a pack may hold iterations that are outside the range */
    VECTOR(Pack *) loads;
    Exprs tests;
} Packs;

int64_t column_of(const Box *box, const Access *access); /* the constant in its last subscript */
bool plan_packs(const Box *box, int lanes, Packs *packs);
/* By how many lanes `load` is past the start of the pack of `head`, if some of its lanes are in that. */
bool find_shift(const Box *box, const Packs *packs, const Access *head, const Access *load, int64_t *shift);
int width_for(int64_t reach); /* of the load of a part */

/* ---- unpacking.c ---- */

/* Declares the loads of one row, given the counters of its first lane. Gives PARTS values for each pack. */
Exprs add_pack_loads(const Box *box, const Packs *packs, const Map *counters, Block *block);
/* The computation for `lane`, with each load taken from those `values` where they have it.
 * Other loads are made only if the lane `is_wanted`, unless that is null. */
Block unpacked_computation(const Box *box, const Packs *packs, Exprs values, Expr *lane, Expr *is_wanted);

/* ---- short_ways.c ---- */

bool can_take_short_ways(const Box *box);
/* Changes and appends a copy of the computation. Gives the test that its results are right. */
Expr *add_short_ways(const Box *box, Block computation, Block *out);

/* ---- points.c: the code of one thread ---- */

typedef struct {
    const Box *box;
    Exprs starts;       /* a variable for each loop */
    int sizes[AXES];    /* iterations along each axis; along x, the lanes of a pack. In a line, y counts packs. */
    int row_spacing;    /* between those along y */
    const Packs *packs; /* or null */
} Patch;

int span_along_x(const Patch *patch); /* from its first iteration to just past its last */
/* Runs the iterations of a patch, of which at least the first along y and z are within their ranges. */
void add_patch(const Patch *patch, Block *block);
/* The same, one by one, with a test for each. */
void add_tested_points(const Patch *patch, Block *block, int unroll);

/* ---- anchors.c ---- */

/* Appends the code of a patch, with its accesses counted from pointers that it declares first. */
void add_with_anchors(const Patch *patch, Block code, Block *out);

/* ---- footprints.c: what a patch costs ---- */

enum { MUCH_ARITHMETIC = 64 }; /* an iteration of so many operations takes as long as its accesses */

int64_t operations_in(Block body); /* roughly; very many if a loop's length is not a constant */
int64_t words_loaded(const Box *box, const int sizes[AXES]); /* of registers, if each element is loaded once */
int64_t words_streamed(const Box *box); /* by an iteration, if it loaded one element of each array */

/* ---- patches.c and transposes.c. Each appends launches if it can, and returns where the plain loop belongs. ---- */

Block *launch_patches(Box *box, Block *out);
Block *launch_transposition(Box *box, Block *out);

#endif
