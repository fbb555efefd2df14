/* What the files that give each iteration of a grid a work-group share.
 *
 * Every thread of the group runs the iteration's own statements, on its own copies of the scalars, and so all take the
 * same branches. Only the first, the leader, writes to what is common. An inner parallel loop is spread over them all.
 */
#ifndef KCC_PASSES_GRID_GROUP_H
#define KCC_PASSES_GRID_GROUP_H

#include "passes/grid/rounds.h"

/* One loop of an inner nest. */
typedef struct {
    Stmt *loop;
    Expr *count;
    bool is_capped; /* `count` is only the most that it can be */
} Level;

/* Directly nested parallel loops that are spread as one range. */
typedef struct {
    VECTOR(Level *) levels;
    Expr *total;
    bool is_ordered; /* each thread takes one stretch of it, as it has a scan or answers with a struct */
    bool uses_registers;
    Rounds *rounds; /* if its threads take it in rounds */
} InnerNest;

/* A read or a write of something common, since the last barrier. */
typedef struct {
    Variable *root;
    bool writes, by_leader;
} Touch;

typedef VECTOR(Touch) Touches;

typedef struct HeldRows HeldRows;

typedef struct {
    Grid *grid;
    Module *module;
    PointsTo *points_to;
    Block *body;

    VECTOR(InnerNest *) nests;
    Map nest_at;     /* by its outermost loop */
    Map definitions; /* of the variables that keep their first value */

    VariableSet own;                  /* declared by the iteration, outside the inner nests */
    VariableSet shared;               /* those of which the group has one copy */
    VariableSet scratch;              /* those of the shared that are in the device's memory */
    Map registers;                    /* for each array that is dealt out to the threads, a nest that uses it */
    Map held;                         /* for each of those, what a thread holds of it */
    int exact_size;                   /* of the group, if there is such an array; else 0 */
    bool keeps_scratch;               /* its arrays are too long for pools */
    Expr *pool_length, *slice_length; /* of each pool, and a team's part of it */
    HeldRows *held_rows;              /* if its teams keep their rows in registers */
    Variable *failure;                /* where a thread leaves its status, once one can fail alone */
} Group;

/* ---- inner_nests.c ---- */

void find_inner_nests(Group *group);
bool holds_inner_nest(const Group *group, Stmt *stmt);
/* Whether groups would do better than a thread for each iteration. */
bool is_worth_groups(const Group *group);
/* Whether the inner loops are long, and it is the grid's own loop that coalesces. */
bool walks_columns(const Group *group);
/* Where that depends on sizes, the host's test that they would not. Else null. */
Expr *too_short_for_groups(const Group *group);
void choose_group_size(Group *group);
/* Once the variables have their places. */
void plan_inner_rounds(Group *group, Block *host);

/* ---- teams.c ---- */

bool can_form_teams(const Group *group);
/* The host's test that a thread for each column would do as well. */
Expr *too_many_for_columns(const Group *group);
/* Rewrites the grid's loops for launch_nest. */
void run_in_teams(Group *group, bool by_columns, Block *host);

/* ---- held_rows.c ---- */

bool passes_over_one_range(const Group *group); /* in several short loops */
/* For such a group, whose loop is a copy. Gives the host's test that the rows can be held, or null. */
Expr *plan_held_rows(Group *group, bool has_packs, Block *host);
int held_by_each(const HeldRows *held); /* iterations, of a thread */
/* Turns the nest's loop, in place, into the iterations of one thread. */
void take_held_round(const Group *group, const InnerNest *nest, Block *before);

/* ---- team_arrays.c ---- */

/* Whether all that the iteration shares is arrays that pools can hold, if they turn out short enough. */
bool can_pool_arrays(const Group *group);
Expr *too_long_for_pools(const Group *group); /* the host's test */
/* Takes the arrays from the device's memory. Gives the team's size, grown until the slices fit. */
Expr *leave_room_for_arrays(Group *group, Expr *team_size, Expr *threads, Block *host);
/* Once the barriers are in place. */
void slice_pools(Group *group);

/* ---- sharing.c ---- */

/* Decides where each of the iteration's variables lives. False if there is no place for one. */
bool plan_sharing(Group *group);
size_t board_bytes(const Group *group);
void move_declarations(Group *group);
bool is_reduced_by_grid(const Group *group, const Variable *variable);
bool is_replicated(const Group *group, const Variable *variable);
bool is_common(const Group *group, const Variable *root); /* and written */
/* Whether it would matter if every thread ran this code. */
bool acts_once(const Group *group, Block block);
/* Whether the leader can run a statement that has others inside it, with nothing for the rest to learn. */
bool can_leave_to_leader(const Group *group, Stmt *stmt);
Block header_of(Module *module, const Stmt *stmt); /* all but its body and `otherwise` */

/* ---- registers.c ---- */

void find_register_arrays(Group *group);
int turns_of(const Group *group, const InnerNest *nest);
Variable *registers_for(Group *group, Variable *array); /* what a thread holds of it */
void use_registers(const Group *group, const InnerNest *nest, Expr *turn);

/* ---- barriers.c ---- */

Touches touches_of(const Group *group, Block block, bool by_leader);
Touches touches_joined(Module *module, Touches a, Touches b);
/* Appends a barrier if `next` could race with `pending`. Returns what is still pending. */
Touches separate(Group *group, Touches pending, Touches next, Block *out);
Touches past_group_barrier(Module *module, Touches pending);

/* ---- spread.c ---- */

/* A nest as each thread runs it: what it needs first, its own iterations, and the combining of results. */
typedef struct {
    Block before, work, collectives, results;
} Spread;

Spread spread_nest(Group *group, InnerNest *nest);

/* ---- lockstep.c ---- */

bool can_run_in_lockstep(const Group *group, Block block);
void run_in_lockstep(Group *group);

#endif
