/* Statements, and the clauses of loops. */
#ifndef KCC_IR_STMT_H
#define KCC_IR_STMT_H

#include "ir/expr.h"

typedef enum {
    REDUCE_ADD,
    REDUCE_MULTIPLY,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_BIT_AND,
    REDUCE_BIT_OR,
    REDUCE_BIT_XOR,
    REDUCE_AND,
    REDUCE_OR,
    REDUCE_ARGMIN,
    REDUCE_ARGMAX,
} ReduceOp;

const char *reduce_op_spelling(ReduceOp op);

/* One variable of a clause. The loop's body keeps the updates as they were written: each is right for a private copy.
 * The variable is a scalar, an array, or a parameter that is `declared` as an array. */
typedef struct {
    ReduceOp op;
    bool is_scan;
    Variable *variable;
    Variables companions; /* of argmin and argmax */
    bool was_atomic; /* a pass made it of atomics, so partial results may be shared out and combined in any order */
} Reduction;

typedef enum {
    SCHEDULE_SERIAL,
    SCHEDULE_PARALLEL, /* as the user marked it; mapping replaces it by the others, or by a launch */
    SCHEDULE_THREADS,  /* over the CPU's threads: the body is one call */
    SCHEDULE_LANES,    /* over vector lanes: what the body declares is private */
    SCHEDULE_TEAM,     /* of a STMT_EVALUATE: all the CPU's threads make the call at once, and it cannot fail */
} Schedule;

typedef enum {
    STMT_NOTHING, /* carries remarks alone */
    /* variable = value, which may be null; in scope to the end of the block. manage_heap moves `otherwise` to each way
     * out of that. */
    STMT_DECLARE,
    STMT_ASSIGN,   /* target = value, of the same type; not of arrays */
    STMT_EVALUATE, /* value, a call; in a launched function, its failure goes to `target` */
    STMT_BLOCK,    /* body, as a scope */
    STMT_IF,       /* if (condition) body else otherwise */
    /* for (init; condition; advance) body, or do body while (condition) if tests_last. A null condition is true. `init`
     * declares or assigns scalars and pointers, `advance` assigns, and neither makes a call that is not pure. */
    STMT_LOOP,
    /* for (variable = first; variable op bound; variable += step) body, where op is < <= > >= or !=. The loop declares
     * the variable, which nothing else assigns. `first` has its type, `bound` the type that they are compared in, and
     * `step` is an int or a long. Neither bound nor step changes while the loop runs. Every loop but a parallel one
     * that has not been normalised has a constant step, a signed counter of the bound's type, and an op other than !=.
     * Between choose_streams and stream_stores, a parallel one may have a `condition` on which it stores past the
     * cache.
     */
    STMT_FOR,
    STMT_SWITCH, /* on value, a promoted integer; body holds only cases */
    STMT_CASE,   /* labels, is_default; body falls through unless it jumps. Variables are not shared between cases. */
    STMT_BREAK,  /* as in C, of the nearest loop or switch */
    STMT_CONTINUE,
    STMT_RETURN, /* value, or null */
    /* condition, message: the text of the condition. If it has a `status` to fail with, the message is all that there
     * is to say, and its {0} {1} {2} stand for the longs `first`, `bound` and `step`, which may be null. */
    STMT_ASSERT,
    STMT_BARRIER, /* orders the group's memory, and if `is_global` the device's */

    /* Passes alone make the rest. */
    STMT_ALLOCATE, /* declares variable, an array on the heap, or runs `otherwise`, which returns */
    STMT_RELEASE,  /* variable */
    STMT_TRY,      /* evaluates value, an int and usually a call, and returns it unless it is 0 */
    STMT_LAUNCH,   /* value, a call of a FUNCTION_LAUNCHED, on the grid in `target`; fails as STMT_TRY does */
} StmtKind;

/* As in an expression, what walks read comes first. */
struct Stmt {
    StmtKind kind;
    Schedule schedule;
    Variable *variable;
    union {
        struct {
            Expr *target, *value, *condition, *first, *bound, *step;
        };
        Expr *exprs[6];
    };
    union {
        struct {
            Block init, body, advance, otherwise;
        };
        Block blocks[4];
    };
    Location location;
    Remarks remarks;
    const char *message;
    int status;
    Exprs labels; /* constants of the switch's type */
    bool is_default, tests_last, is_global;

    Op op;
    VECTOR(Reduction *) reductions;
    bool reuses_storage; /* the iterations of one thread keep a private array in the same place, and so take turns */
    bool is_uneven;      /* its iterations differ in cost, so threads take them a few at a time */
    bool is_leftover;    /* it runs only the few iterations that a quicker form leaves */
    bool is_untold;      /* -fopt-info describes another version of it instead */
    bool stays_scalar;   /* the toolchain would only slow the loop by vectorising it */
    /* A pass has given the loop its order and shape, and later ones only map it. Of an `if`: its branches are versions
     * of the same work, of which the first is the plainest. */
    bool is_arranged;
    VECTOR(int64_t) tile;
    int lanes;                   /* advice on how many a vector should have; 0 for none */
    int least_work;              /* the operations that an iteration counts for, where threads are weighed */
    int unroll;                  /* 0: no advice; UNROLL_FULLY; or a count */
    const char *range, *mapping; /* of a loop that was parallel: its bounds in the source, and how it runs now */
};

enum { UNROLL_FULLY = -1 };

Stmt *ir_stmt(Module *module, StmtKind kind, Location location);
/* Each appends a statement to `block`, and returns it. Values are coerced and conditions tested. */
Stmt *ir_add(Module *module, Block *block, Stmt *stmt);
Stmt *ir_add_declare(Module *module, Block *block, Variable *variable, Expr *value);
Stmt *ir_add_assign(Module *module, Block *block, Expr *target, Expr *value);
Stmt *ir_add_value(Module *module, Block *block, StmtKind kind, Expr *value); /* evaluate, return, try... */
Stmt *ir_add_if(Module *module, Block *block, Expr *condition);
void ir_add_break_if(Module *module, Block *block, Expr *condition, Location location);
Stmt *ir_add_for(Module *module, Block *block, Variable *counter, Expr *first, Expr *end); /* serial, <, step 1 */
void ir_add_all(Module *module, Block *block, Block more);
/* Declares a temporary that holds `value`, and returns its use. */
Expr *ir_add_temporary(Module *module, Block *block, const char *name, Expr *value);
void ir_add_comment(Module *module, Remarks *remarks, const char *text); /* after the other leading ones */

bool ir_is_loop(const Stmt *stmt);
bool ir_is_parallel(const Stmt *stmt);
/* As its own variable, or as a companion. */
bool reduction_names(const Reduction *reduction, const Variable *variable);
bool ir_clauses_name(const Stmt *loop, const Variable *variable);
bool ir_loop_reduces(const Stmt *loop, const Variable *variable); /* companions do not count */
bool ir_is_conditional(const Expr *expr);                         /* it may skip an operand */
/* Tests for a search. */
bool ir_is_stmt(void *wanted, Stmt *stmt);
bool ir_is_equal_to(void *wanted, Expr *expr);
bool ir_assigns(void *variable, Stmt *stmt);
bool ir_is_address(void *unused, Expr *expr);
bool ir_block_ends_in_jump(Block block);

#endif
