/* A thread takes a loop's iterations in rounds. It loads all that a round needs into registers, runs the round's
 * iterations, and stores their results. Each step of a round is a pack of neighbouring iterations, so that one wide
 * access serves them, and neighbouring threads have neighbouring packs. */
#ifndef KCC_PASSES_GRID_ROUNDS_H
#define KCC_PASSES_GRID_ROUNDS_H

#include "passes/grid/grid.h"
#include "passes/grid/wide.h"

/* An element that moves with the counter, and that every iteration is sure to touch. */
typedef struct {
    const Access *access;
    bool is_loaded, is_stored, is_wide;
} Stream;

struct Rounds {
    Module *module;
    VECTOR(Stream *) streams; /* the elements that go through registers */
    int lanes, steps;         /* iterations in a pack, and packs in a round */
    int single_steps;         /* in a round whose packs have one lane */
    bool keeps_order;         /* which thread has which iteration may depend on sizes, but not on addresses */
    bool loads_ahead;         /* each round starts the loads of the next */
    Expr *has_packs;          /* the host's test that packs suit the rows */
    Expr *is_aligned;         /* and that they can then be moved whole */
};

/* ---- streams.c ---- */

/* Once for all the loops in a nest, which may be many. */
const Region *analyze_launched(const Grid *grid);

/* For `loop`, which is the launched nest or inside it. A round holds about `most_bytes`, in at most `most_steps`. A
 * pack has one lane if more would spoil the coalescing of any access, unless the loop has a scan. */
Rounds *plan_rounds(const Mapper *mapper, const Region *launched, Stmt *loop, int most_steps, int most_bytes);
/* The same, with the sizes that suit add_sweep. */
Rounds *plan_sweep(const Mapper *mapper, const Region *launched, const Stmt *nest, Stmt *loop);
bool has_narrow_pack(const Rounds *rounds); /* of elements smaller than a word */
/* Whether some load moves with an outer loop's counter, once the definitions are substituted. */
bool has_own_load(const Rounds *rounds, const Map *definitions, const Variable *counter);
/* Evaluates the tests in host code. */
void settle_rounds(Rounds *rounds, Block *host);

/* ---- rounds.c ---- */

typedef struct {
    const Rounds *rounds;
    const Stmt *loop;
    int lanes, steps;
    Expr *first;  /* the thread's first iteration, as a long */
    Expr *stride; /* the iterations from one step to the next */
    Expr *left;   /* and from the first to the end, as an int; null if the round is whole */
    Expr *is_wide;
    Exprs held; /* for each stream, unless the round is a single iteration */
} Round;

void declare_round(Round *round, bool starts_zero, Block *block); /* its registers */
void load_round(const Round *round, Block *block);
void begin_round(Round *round, Block *block); /* does both */
/* Gives the block that runs for each step. */
Block *add_round_steps(const Round *round, Block *block, Expr **step);
/* A copy of `body`, which is the loop's or a slice of it, for each iteration of one pack that exists. */
void add_pack(const Round *round, Expr *step, Block body, const Map *substitution, Block *block);
void end_round(const Round *round, Block *block);

/* Who shares a loop: the threads of a team, in each of some groups. */
typedef struct {
    Expr *rank, *size, *group, *groups;
} Sweepers;

/* Turns a loop, in place, into the rounds of one thread. The thread meets its iterations in order. */
void sweep(const Rounds *rounds, Sweepers sweepers, Stmt *loop);

/* ---- subtotals.c ---- */

/* Appends `steps`, which are a round's copies of the loop's body, and may change them. */
void add_with_subtotals(Module *module, const Stmt *loop, Block steps, Block *out);

#endif
