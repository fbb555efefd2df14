/* From IR to IR. Each target names the passes that it needs, in codegen/targets.c. */
#ifndef KCC_PASSES_H
#define KCC_PASSES_H

#include "ir/ir.h"

/* ---- kcc's own tuning choices ---- */

typedef struct {
    const char *name;
    int64_t usual, least, most;
    const char *candidates, *purpose;
} Param;

/* The rows of passes/params.def. */
typedef enum {
#define PARAM(id, ...) PARAM_##id,
#include "passes/params.def"
#undef PARAM
} ParamId;

const Param *param_at(size_t index); /* null past the last */

typedef struct {
    const Param *param; /* null for group-size:KERNEL=SIZE */
    int64_t value;
    const char *kernel;
    int64_t size[3];
} ParamSetting;

typedef VECTOR(ParamSetting *) ParamSettings;

void set_preferred_sizes(Module *module, ParamSettings settings);

/* ---- Passes ---- */

typedef struct {
    bool optimize;
    bool restructures; /* loops may change their order and shape */
    ParamSettings params;
    bool checks_bounds, checks_races, annotates;
    bool has_warps;        /* 32 threads can trade registers, and a group may wait for one that is running */
    bool has_tensor_cores; /* the target may, and multiplies may fuse with additions */
    bool relaxes_maths;    /* division and square roots need not be correctly rounded */
    bool has_device;       /* parallel loops become launches, rather than run on the CPU's threads */
} PassOptions;

/* A pass that refuses the program reports an error to the module's context. One that makes functions sorts them in. */
typedef void Pass(Module *module, const PassOptions *options);

/* Also lists the choice in the module, for a tuner to vary. So ask only for one that takes effect. */
int64_t param_value(Module *module, const PassOptions *options, ParamId id);

/* For -fopt-info: what was done to a loop, or what stopped more and how the user could change that. */
void note_done(Module *module, const Stmt *loop, const char *format, ...) PRINTF_LIKE(3, 4);
void note_missed(Module *module, const Stmt *loop, const char *format, ...) PRINTF_LIKE(3, 4);
void leave_untold(Block block); /* a fall-back, whose notes would seem to contradict those of the main version */
void withdraw_misses(Module *module, size_t first); /* among the findings from that one on */
void print_findings(Module *module, bool shows_done, bool shows_missed, FILE *stream);

/* ---- For every target ---- */

/* Makes each kernel of another object a helper, which calls a support function that is_external. That has parameters:
 * the kernel's, of which the arrays have directions, and then the address for its result. */
Pass call_external_kernels;
/* For -fsanitize, makes a failure of each access outside its array, and each conflict between parallel iterations. */
Pass sanitize;
/* Keeps large structs off the stack: a variable becomes an array of one, and helpers take addresses. */
Pass move_large_structs;
/* Turns each serial loop that only counts into a STMT_FOR. */
Pass find_counted_loops;
/* Refuses advice to unroll that would make too many copies of a statement. */
Pass check_unrolling;
/* Makes each parallel loop count up by one to a bound that it does not reach. */
Pass normalize_loops;
/* Makes the length of a loop over longs fit a long, however far its bound lies before its first value. */
Pass close_empty_ranges;
/* For Fortran, whose loops name the last value of the counter: none starts if that would overflow. */
Pass guard_last_values;
/* Turns the initialisers of heap arrays, and copies of large structs, into loops. */
Pass expand_initializers;
/* Makes a scan serial if its updates cannot be worked out ahead of its other effects. */
Pass check_scans;
/* Gives the code inside parallel loops its own copies of the helpers that it calls. */
Pass separate_device_code;
/* Moves the heap arrays of an iteration, and of its helpers, to the top of its outermost parallel loop's body. */
Pass lift_private_arrays;
/* Makes functions that can fail return a status. */
Pass propagate_failures;
/* Allocates and releases heap arrays. */
Pass manage_heap;
/* Removes what nothing reads or calls. */
Pass prune;
/* Remembers where the user's comments stand, for tidy. */
Pass note_comments_written;
/* Makes the code read better, and keeps its names and order from shifting when the source is edited. */
Pass tidy;
/* For -fannotate, describes each loop in a comment. */
Pass annotate_loops;

/* ---- For the CPU ---- */

/* Turns each work-item kernel into a parallel loop over its groups, in which a group's items run as loops. */
Pass split_at_barriers;
/* Gives a loop that may be too short for the threads a version in which they share the parallel loops inside it. */
Pass spread_short_loops;
/* Turns atomics that only accumulate into reductions. */
Pass privatize_atomics;
/* Allocates before a serial loop the heap arrays that each turn would. */
Pass hoist_heap_arrays;
/* Declares scalars where they are set, and makes counted loops of those with unsigned counters. */
Pass tidy_serial_loops;
/* Runs matrix products, whatever their operators, in register tiles, and matrix-vector products by several rows. */
Pass tile_contractions;
/* Marks as parallel the unmarked loops of a nest, where their iterations are provably independent. */
Pass find_parallel_loops;
/* Interchanges the loops of a nest so that the innermost walks memory in order. */
Pass order_loops;
/* Joins neighbouring parallel loops that walk the same array. */
Pass fuse_loops;
/* Takes several steps of a time loop of stencils in each pass over memory. */
Pass skew_sweeps;
/* Cuts transpositions and deep stencils into tiles that stay in the cache. */
Pass tile_loops;
/* For C: marks the loops whose stores may go past the cache. */
Pass choose_streams;
/* Sends them there, within each thread's range. */
Pass stream_stores;
/* Loads ahead of a parallel loop the fixed elements that it reads under a branch. */
Pass hoist_fixed_loads;
/* Runs a time loop in one parallel region, with a barrier after each sweep. */
Pass keep_teams;
/* Shares each outermost parallel loop among the threads, unless it is too small to gain. */
Pass map_to_threads;
/* Runs the calls of maths functions in loops over vector lanes, a strip of iterations at a time. */
Pass vectorize_maths;
/* Marks the subscripts that declared extents prove right. No later pass may change the range of a counter. */
Pass mark_safe_subscripts;
/* Runs a parallel loop that has others inside it a strip of iterations at a time, with the loop over lanes innermost.
 */
Pass vectorize_outer_loops;
/* Runs innermost parallel loops over vector lanes, and the rest serially. */
Pass map_to_lanes;
/* Advises narrower vectors for the loops over lanes that only move data. */
Pass narrow_light_loops;

/* ---- For a device ---- */

/* Makes the body of each work-item kernel a launched function. There the work-item functions that are left give an
 * item's place within its own launch. */
Pass launch_work_items;
/* Warns of serial loops that walk device arrays. It runs while the loops are still as the user marked them. */
Pass warn_of_serial_walks;
/* Runs contractions and all-pairs loops in blocks of results, whose threads fetch what they share once. */
Pass map_to_blocks;
/* Interchanges the loops of a plain nest, so that neighbouring threads walk memory in order. */
Pass choose_axes;
/* Gives large stencils, streams and transpositions versions in which a thread takes a patch of iterations. */
Pass map_to_patches;
/* Leaves no rectangular nest deeper than a grid. */
Pass merge_deep_nests;
/* Launches the loops that have scans, reduced arrays, argmin or argmax, or atomics that only accumulate. */
Pass map_sums;
/* Gives each iteration of an outermost parallel loop a work-group, if its inner parallel loops can use one. */
Pass map_to_groups;
/* Turns each outermost parallel loop into launches. */
Pass map_to_grids;
/* Runs serial loops that walk device arrays in one thread of the device. */
Pass offload_serial_loops;
/* Puts what launches use in device memory, and turns the host's accesses to it into copies. */
Pass place_memory;
/* Gives device code its own copies of the tables. */
Pass separate_device_tables;
/* Reads `texture` arrays through textures, once arrays are flat. For each element type it calls a support function
 * `T kcc_texel_T(krt_texture, int index)`, which the printer supplies. */
Pass read_through_textures;
#define TEXEL_FETCH_PREFIX "kcc_texel_"

/* Whether this declares a group's array whose memory the launch supplies, at the top of a launched function. Its extent
 * uses only parameters. Each such array starts at a multiple of WIDEST_GROUP_ACCESS bytes. */
bool is_launch_sized(const Stmt *stmt);
enum { WIDEST_GROUP_ACCESS = 16 };
Expr *group_array_bytes(Module *module, const Variable *array); /* with the padding after it */
/* `expr` with the arguments of a launch's `call` in place of its parameters. */
Expr *as_launch_gives(Module *module, const Expr *call, Expr *expr);

/* ---- For OpenCL ---- */

/* Moves to global memory what a pointer in a parallel loop could otherwise reach in two address spaces. */
Pass unify_address_spaces;
/* Makes parameters of the tables that must be in global memory, or do not fit in constant memory. */
Pass pass_global_tables;
/* Where the host gives a device a pointer into a table, makes all pointers into it point to one copy. */
Pass share_tables;
/* Works out where each pointer of device code points, with a copy of a helper for each combination. */
Pass assign_address_spaces;

/* ---- For the C family ---- */

/* Leaves no pointer to an array, and no array of run-time size with more than one dimension. */
Pass flatten_arrays;

/* ---- What callers see of a kernel ---- */

typedef struct KernelParameter KernelParameter;

struct KernelParameter {
    Variable *variable; /* a copy, which passes leave alone */
    /* Of a work-item kernel's array: the parameter before it, which is its count or an image's layout. */
    KernelParameter *count;
    bool is_written;
    bool is_overwritten; /* every element is written, and none is read first */
};

typedef VECTOR(KernelParameter *) KernelParameters;

typedef struct {
    Name name; /* as exported */
    Remarks remarks;
    KernelParameters parameters;
    const Type *result;
    Function *function;
    bool has_range; /* as its first parameter */
} Kernel;

typedef VECTOR(Kernel *) Kernels;

/* Before any pass has run. A description declares kernels and defines none, so its prototypes count as its own. */
bool is_description(const Module *module);
Kernels describe_kernels(Module *module);
Kernels describe_external_kernels(Module *module);
bool is_image(const KernelParameter *parameter);
KernelParameters in_callers_order(Arena *arena, const Kernel *kernel); /* each count after its array */
/* The support function through which the module calls the kernel that another object exports by this name. */
Name external_call_name(const Module *module, Name exported);

/* ---- For passes, and for targets that remove more ---- */

/* Moves each value that `must_hoist` into a temporary before its statement, unless it is already all that a declaration
 * or an assignment to a variable holds. A place whose address is taken, or that is written, is not a value. An `&&`,
 * `||` or `?:` that must be hoisted, or that guards something that must, becomes an `if`. */
void hoist_exprs(Module *module, Function *function, ExprTest *must_hoist, void *state);

#endif
