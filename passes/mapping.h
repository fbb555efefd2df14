/* The pieces from which the passes that map parallel loops are built. */
#ifndef KCC_PASSES_MAPPING_H
#define KCC_PASSES_MAPPING_H

#include "passes/analysis.h"

enum { MOST_LANES = 64 }; /* that hold partial results of a reduction */

/* Bounds the arrays that hold a result for each of the CPU's threads, so that they fit on the stack. */
enum { MOST_THREADS = 256 };

/* Makes ints of the bools and the narrow unsigned integers that the body of a loop over lanes declares. */
void promote_narrow_variables(PointsTo *points_to, Block block);
/* A call of a function in prelude.k. */
Expr *call_prelude(Module *module, const char *name, Exprs arguments);
/* A call of one of the target's snippets, which is pure if it gives a result. */
Expr *call_support(Module *module, const char *name, TypeKind result, Exprs arguments);
/* A module of its own, from source that is part of kcc. Its functions may be called from `module`. */
Module *compile_own_code(Module *module, const char *name, const char *source);

/* ---- Visiting ---- */

typedef struct {
    Module *module;
    const PassOptions *options;
    PointsTo *points_to;
    Function *function;
    const char *subject; /* what the loop computes, if the function has others to tell it from */
} Mapper;

const char *subject_of(const Stmt *loop); /* null if it has none */

/* Gives the body of each host function to `map_body`, if the options ask for restructuring. */
void restructure_host_code(Module *module, const PassOptions *options, void (*map_body)(Mapper *mapper, Block *body));

/* Appends to `out` what should stand in place of `loop`. */
typedef void LoopMapper(Mapper *mapper, Stmt *loop, Block *out);
/* Visits the parallel loops of host code that are not inside another. */
void map_outermost_loops(Module *module, const PassOptions *options, LoopMapper *map_loop);

/* The parallel loop that ends the body, if all that comes before it may be done again by each of its threads. */
Stmt *nested_loop(PointsTo *points_to, const Stmt *outer);

const char *counter_name(const Stmt *loop);                   /* as the user knows it */
const char *describe_range(Module *module, const Stmt *loop); /* for Stmt.range */
void make_serial(Block block);                                /* every parallel loop in it */
/* Moves a loop's first value and bound into constants before it, unless they are cheap to repeat. */
void settle_range(Module *module, Stmt *loop, Block *out);
/* The same, for whichever of the two holds an expression that `must_move`. */
void settle_range_if(Module *module, Stmt *loop, ExprTest *must_move, Block *out);
/* Makes a loop, whose first value does not change, count a long from 0 by one, and work out its old counter. */
void count_steps_instead(Module *module, Stmt *loop);
Expr *iteration_count(Module *module, const Stmt *loop); /* a long, which may be negative */
int64_t constant_trips(const Stmt *loop);                /* negative if unknown */
/* Appends a copy of the body for each of the first `trips` values of a counter that starts from a constant. */
void write_out_loop(Module *module, const Stmt *loop, int64_t trips, Block *out);
Expr *add_constant(Module *module, Block *block, const char *name, Expr *value);
/* A copy of the variable for a launch to start from, so that its own name is free there. */
Expr *add_value_before(Module *module, Block *block, Variable *variable);
/* Appends `replacement` with the remarks of `original`, in a scope of its own if it declares anything. */
void replace_stmt(Module *module, Stmt *original, Block replacement, Block *out);

/* If a loop's `init` now declares an array, which its header cannot, moves it to a new scope in `out`. Returns the
 * block in which `stmt` belongs. */
Block *open_loop_scope(Module *module, Stmt *stmt, Block *out);

/* Takes the initialiser from an array's declaration, and appends the statements that do its work. */
void spell_initializer(Module *module, Stmt *stmt, Block *out);

/* Makes each heap array that `region` declares a view of storage, and returns the storage: flat arrays that are yet to
 * be declared, with extents that are known before the code that has `effects`. Its helpers must have no heap arrays. */
Variables lift_arrays(Module *module, Block region, const Effects *effects);

/* Appends the body of the function that `stmt` calls, in its place. `effects` are those of some code around it. */
void inline_call(Stmt *stmt, const Effects *effects, Block *out);
/* The same for each statement whose value is a call that `must_inline`, and then for those that this brings in.
 * False, with nothing done, if they would come to too many statements. */
enum { MAX_INLINED_STATEMENTS = 20000 };
bool inline_calls(const Effects *effects, Block *block, ExprTest *must_inline, void *state);
/* Makes each return store its value in `result`, unless that is null, and skip the rest of `block` without a jump. */
void remove_returns(Module *module, Block *block, Expr *result, const char *flag_name);
/* Leaves no return in a loop or a switch. Those that move store their values in `result`, unless it is null. */
void move_returns_out_of_loops(Module *module, Block *block, Expr *result);

/* Leaves work-item functions only in kernels: a helper takes the value of each that it uses as a parameter. */
void pass_work_item_values(Module *module);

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

/* Makes a device function from a copy of `block`, named after the mapper's function, and returns a call of it. The
 * variables that the block needs from around it become parameters, passed by address if it writes them. `effects` are
 * those of the code that the block was made from, as the mapper's analysis saw it. */
Expr *outline(const Mapper *mapper, FunctionKind kind, const char *suffix, Block block, const Effects *effects);

/* Redirects the calls in `block` to the helpers' device twins. */
void call_twins(const Mapper *mapper, Block block);

/* ---- Running a loop as a few long parts ---- */

/* Roughly the operations in one iteration, as a double that can be evaluated before the loop. */
Expr *estimate_work(const Mapper *mapper, Stmt *loop);
/* The same for atomics alone. Where that one guesses high, this guesses low. */
Expr *estimate_atomics(const Mapper *mapper, Stmt *loop);
bool has_uneven_iterations(const Mapper *mapper, Stmt *loop);
typedef struct {
    int width;      /* 0 if it will have none */
    int break_even; /* so many iterations take as long one by one as in a strip */
    int fewest;     /* the iterations that a range needs, to run as a strip */
} StripForecast;
/* How a parallel loop that has only serial ones inside it will run in strips of vector lanes. */
StripForecast forecast_strips(const Mapper *mapper, const Stmt *loop);
/* Whether the host may work out `expr` ahead of the code that has `effects`, even if that would not. */
bool can_evaluate_before(const Effects *effects, Expr *expr);
/* The bytes of private arrays and private copies of arrays that each part needs, as a double; null if none. */
Expr *part_bytes(Module *module, const Stmt *loop);
Expr *add_bytes(Module *module, Expr *bytes, const Type *array); /* to such a sum */
bool has_scan(const Stmt *loop);
/* Splits the range into `parts` in order, each with private copies that are then combined. That works for any loop. It
 * is for a device: the result holds new parallel loops, all of them plain. */
void run_in_parts(Mapper *mapper, Stmt *loop, Expr *parts, Block *out);

/* ---- Launching ---- */

/* A call of the support function that makes a krt_grid. */
Expr *grid_from(Module *module, const char *function, Exprs arguments);
/* A krt_grid for `counts` iterations along x, y and z. A `group_limit` of 0 is none. */
Expr *cover_with_grid(Module *module, Expr *const counts[3], int per_thread, int group_limit);
/* Takes from an int for each operation, in helpers too, and is true once that is spent. */
ExprTest is_too_long;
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
/* Declares those on the device, and leaves the host's accesses to them as they are. */
void move_to_device(Module *module);
/* Appends a copy of one object to the device. */
void add_store(Module *module, Block *block, Expr *device_place, Expr *host_place);

#endif
