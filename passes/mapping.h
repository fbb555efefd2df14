/* The pieces from which the passes that map parallel loops are built. */
#ifndef KCC_PASSES_MAPPING_H
#define KCC_PASSES_MAPPING_H

#include "passes/analysis.h"

/* Bounds the arrays that hold a result for each of the CPU's threads, so that they fit on the stack. */
enum { MOST_THREADS = 256 };

/* A call of a function in prelude.k. */
Expr *call_prelude(Module *module, const char *name, Exprs arguments);

/* ---- Visiting ---- */

typedef struct {
    Module *module;
    const PassOptions *options;
    PointsTo *points_to;
    Function *function;
} Mapper;

/* Appends to `out` what should stand in place of `loop`. */
typedef void LoopMapper(Mapper *mapper, Stmt *loop, Block *out);
/* Visits the parallel loops of host code that are not inside another. */
void map_outermost_loops(Module *module, const PassOptions *options, LoopMapper *map_loop);

void make_serial(Block block); /* every parallel loop in it */
/* Moves a loop's first value and bound into constants before it, unless they are cheap to repeat. */
void settle_range(Module *module, Stmt *loop, Block *out);
Expr *iteration_count(Module *module, const Stmt *loop); /* a long, which may be negative */
Expr *add_constant(Module *module, Block *block, const char *name, Expr *value);
/* Appends `replacement` with the remarks of `original`, in a scope of its own if it declares anything. */
void replace_stmt(Module *module, Stmt *original, Block replacement, Block *out);

/* ---- Reductions ---- */

/* Whether its partial results are single numbers that may be combined in any order. */
bool is_plain_reduction(const Reduction *reduction);
/* What a private copy starts from, where the shared variable holds `current`. */
Expr *reduction_start(Module *module, ReduceOp op, Expr *current);
/* Combines a later partial result into `total`. Not for argmin and argmax. */
Stmt *add_combine(Module *module, Block *block, ReduceOp op, Expr *total, Expr *partial);

/* The statements of a scan's body that its updates need. False if they have other effects, and so cannot run twice. */
bool slice_scan(PointsTo *points_to, const Stmt *loop, Block *slice);

/* ---- Outlining ---- */

/* A function being made from a block. The variables that it needs from around the block become its parameters. */
typedef struct {
    Function *function;
    Exprs arguments;  /* for the parameters that were captured */
    Map substitution; /* what stands for each outer variable; one that is there already is not captured */
} Outline;

Outline outline_begin(const Mapper *mapper, FunctionKind kind, const char *suffix);
/* Appends a copy of `block` to the function's body. `effects` are those of the code as the mapper's analysis saw it:
 * an outer variable that it writes is passed by address. */
void outline_add(const Mapper *mapper, Outline *outline, Block block, const Effects *effects);

/* ---- Running a loop as a few long parts ---- */

/* Roughly the operations in one iteration, as a double that can be evaluated before the loop. */
Expr *estimate_work(const Mapper *mapper, Stmt *loop);
/* The bytes of private arrays and private copies of arrays that each part needs, as a double. */
Expr *part_bytes(Module *module, const Stmt *loop);
bool has_scan(const Stmt *loop);
/* Splits the range into `parts` in order, each with private copies that are then combined. That works for any loop. On
 * a device the result holds new parallel loops, all of them plain. */
void run_in_parts(Mapper *mapper, Stmt *loop, Expr *parts, Block *out);

/* ---- Launching ---- */

/* A krt_grid for `counts` iterations along x, y and z. A `group_limit` of 0 is none. */
Expr *cover_with_grid(Module *module, Expr *const counts[3], int per_thread, int group_limit);
/* Launches `prologue`, `work` and `epilogue` on `grid`. Every thread runs the epilogue, even if its work fails. */
typedef struct {
    const char *suffix;
    Expr *grid;
    Block prologue, work, epilogue;
    const Effects *effects;
} Launch;

void add_launch(Mapper *mapper, Launch launch, Block *out);

/* The roots of host code that must be in device memory. */
VariableSet find_device_roots(PointsTo *points_to);
bool is_on_device(PointsTo *points_to, const VariableSet *device_roots, Expr *place);

#endif
