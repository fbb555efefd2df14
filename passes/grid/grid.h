/* What the files that build a grid's code share. */
#ifndef KCC_PASSES_GRID_GRID_H
#define KCC_PASSES_GRID_GRID_H

#include "passes/mapping.h"

enum { AXES = 3, LARGEST_GROUP = 256, WARP_WIDTH = 32 };
/* Few enough partial results for one group to combine quickly. Being fixed, it also fixes the order of a sum. */
enum { MOST_REDUCING_GROUPS = 4096 };

/* ---- collectives.c: what all the threads of a group do together ---- */

typedef struct {
    Module *module;
    Expr *rank, *size;              /* a thread's place in its group, and the group's size */
    bool has_warps, may_have_warps; /* on OpenCL, it depends on the device */
    /* Where a group has several teams: this one's number, and whether neighbouring threads are in different ones. */
    Expr *number;
    bool is_interleaved;
    Block declarations;
    Variables boards; /* for each type, group memory in which the threads post their values */
} Team;

Team team_for(const Mapper *mapper); /* with no rank yet */

/* Each gives a call that every thread must make. It acts as a barrier for the group's memory. */
Expr *team_reduce(Team *team, ReduceOp op, Expr *mine);
/* `before`, combined in order with the values of the lower ranks. */
Expr *team_prefix(Team *team, ReduceOp op, Expr *before, Expr *mine);
/* The lowest rank with the best value, as argmin or argmax sees it. */
Expr *team_winner(Team *team, ReduceOp op, Expr *mine);
Expr *team_broadcast(Team *team, Expr *source_rank, Expr *mine);

Variable *add_group_array(Team *team, const Type *element, int64_t count, const char *name);
void add_group_barrier(Module *module, Block *block);
/* For host code: the threads of the largest group that kcc uses on the device. */
Expr *add_whole_group_size(const Mapper *mapper, Block *host);

/* Makes a team of the whole group, which has this many axes. */
void rank_whole_group(Team *team, int axes);

/* The pieces of collectives. The function is a new one if it has no parameters yet. */
Name collective_name(Module *module, const char *what, ReduceOp op, const Type *type);
Function *collective_function(Module *module, Name name, const Type *result, const char *comment);
Expr *warp_call(Module *module, const char *snippet, const Type *result, Exprs arguments);
/* Leaves in `mine` the total of each run of `width` lanes, a power of two. */
void add_warp_reduction(Module *module, Block *block, ReduceOp op, Expr *mine, Expr *width);

/* ---- earliest.c: argmin and argmax, where the threads' iterations interleave ---- */

/* Makes each assignment of `best` also set `found_at` to `position`. */
void note_improvements(Module *module, Block *body, const Variable *best, Expr *found_at, Expr *position);
/* Gives every thread the least `found_at` among those with the best value. It is `never` if none has improved. */
Expr *add_first_found(Team *team, Block *block, ReduceOp op, Expr *mine, Expr *found_at, Expr *never);

/* ---- totals.c: a loop's plain reductions ---- */

typedef struct {
    Module *module;
    const Stmt *loop;
    Variables privates, arrays; /* for each: a thread's copy, and an array with a result from each group */
} Partials;

Variable *add_device_array(Module *module, Block *host, const Type *element, Expr *count, const char *name);
/* Declares the arrays, and in `starts` the copies, which join the substitution. */
Partials begin_totals(Module *module, const Stmt *loop, Expr *groups, const char *suffix, Block *host, Block *starts,
                      Map *substitution);
/* What every thread of the group with this number does last. */
void add_group_totals(const Partials *totals, Team *team, Expr *group, Block *block);
void combine_totals(const Partials *totals, Expr *group, Block *block); /* into the loop's own variables */
Stmt *loop_over_totals(const Partials *totals);                         /* which does that for all groups */

/* ---- nests.c ---- */

typedef struct Rounds Rounds;

typedef struct {
    Stmt *loop;
    Expr *thread, *threads; /* along this axis: the thread's place in its group, and the group's size */
    bool is_covered;        /* the host has made sure of a group for each iteration, so none needs a loop */
} Axis;

typedef struct {
    Mapper *mapper;
    Module *module;
    Stmt *loop;
    Effects effects;
    Axis axes[AXES]; /* the innermost first */
    int axis_count;
    Team team;

    /* If each iteration has a whole group: how many threads it can use, and the arrays that each group needs. */
    Expr *group_size;
    bool needs_exact_size;
    Variables scratch;

    /* What a pass may settle for itself: the launch's name, the krt_grid, the rounds along x, and what all threads do
     * last. */
    const char *suffix;
    Expr *shape;
    Rounds *rounds;
    Block ends;
} Grid;

Grid find_grid(Mapper *mapper, Stmt *loop);
bool is_known_before(const Grid *grid, Expr *expr); /* so that the host can evaluate it */
bool has_only_plain_reductions(const Stmt *loop);
bool is_order_sensitive(const Reduction *reduction); /* as a sum of reals does */
bool depends_on_order(const Stmt *loop);             /* as it has such a clause */

/* ---- axes.c ---- */

/* The threads that the nest's `tile` clauses ask a group to have along each axis. False if it has none. */
bool advised_shape(PointsTo *points_to, Stmt *outermost, int64_t shape[AXES]);

/* ---- grids.c ---- */

/* Appends the launches that stand for the grid's loop. */
void launch_nest(Grid *grid, Block *out);
Expr *expected_count(const Grid *grid, int axis); /* for the host: the iterations along it, or a guess */
Expr *expected_iterations(const Grid *grid);      /* along all axes, as a double */
Expr *group_rank(const Grid *grid);
Expr *group_rank_among(Module *module, int axes);
Expr *groups_in(Module *module, Expr *shape); /* of a krt_grid */

/* ---- strides.c ---- */

/* Each turns a loop, in place, into the iterations of one thread: of a grid, `steps` at a time, or of a group. */
void spread_over_axis(const Mapper *mapper, const Axis *place, int axis, int steps);
void spread_over_team(const Team *team, Stmt *loop);

static inline Expr *along(Module *module, BuiltinId id, int axis)
{
    return ir_builtin(module, id, NULL, EXPRS(module, ir_int(module, axis)));
}

static inline Expr *sum(Module *module, Expr *a, Expr *b)
{
    return ir_binary(module, OP_ADD, a, b);
}

static inline Expr *product(Module *module, Expr *a, Expr *b)
{
    return ir_binary(module, OP_MULTIPLY, a, b);
}

static inline Expr *is_rank(const Team *team, Expr *rank)
{
    return ir_binary(team->module, OP_EQUAL, team->rank, rank);
}

#endif
