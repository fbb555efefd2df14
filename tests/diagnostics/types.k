typedef struct { int a, b; } Pair;
struct later;
enum { HUGE_ONE = 1L << 40 }; // error: does not fit in an 'int'
static void nothing(void) { }
static int first(const int *p) { return p[0]; }

kernel void pointer_parameter(int n, float *x) { } // error: declare it as an array, like 'x[n]'
kernel void open_parameter(int n, float x[][4]) { } // error: needs all its extents
kernel void loaded_extent(in int n[1], out float x[n[0]]) { } // error: may only use constants and earlier scalar parameters
kernel void out_scalar(out int result) { } // error: only an array can be written
kernel Pair struct_result(void) { return (Pair){1, 2}; } // error: a kernel returns 'void' or a scalar

kernel void rank_too_few(int m, int n, in float a[m][n], out float y[m])
{
    parallel for (int i = 0; i < m; i++) {
        y[i] = a[i]; // error: is a subscript missing?
        y[i] = a[i] * 2; // error: is a subscript missing?
        y[i] = a[i][0][0]; // error: too many subscripts
        y[i] = a[i][0.5]; // error: a subscript must be an integer
    }
}

kernel int expressions(int n, float x, inout int a[n], inout int b[n][2])
{
    Pair p = {1, 2}, *q = &p;
    struct later undefined; // error: 'struct later' is not defined
    n = x % 2; // error: did you mean 'fmod'?
    n = ~x; // error: invalid operand
    n = p; // error: cannot convert 'Pair' to 'int'
    n = p->a; // error: did you mean '.'?
    n = q.a; // error: did you mean '->'?
    n = nothing(); // error: has no value
    n = first(a, a); // error: 'first' takes 1 argument, not 2
    n = first(b); // error: in argument 1 of 'first'
    n = n ? p : 1; // error: do not mix
    n + 1 = 2; // error: not a variable or an element
    b[0] = a; // error: which is an array
    q = &(n + 1); // error: has no address
    if (p) n++; // error: a condition must be a number or a pointer
    n = 09; // error: '09' is not a valid number
    n = 1e+; // error: is not a valid number
    n = 99999999999999999999; // error: too large for any integer type
    atomic_and(&x, 1); // error: a pointer to a 32- or 64-bit integer
    n = popcount(x); // error: must be an integer
    return; // error: must return a value
}

kernel void declarations(int n)
{
    int negative[-1]; // error: is negative
    int real[2.5]; // error: an extent must be an integer
    int open[]; // error: needs an extent or an initialiser
    int run_time[n] = {0}; // error: run-time extents cannot have an initialiser
    int few[2] = {1, 2, 3}; // error: too many initialisers
    int far[2] = {[2] = 1}; // error: outside the bounds
    int bare[2] = 1; // error: a list in braces
    Pair p = {[0] = 1}; // error: this designator needs an array
    static const int table[2] = {n}; // error: must be constant
    void empty; // error: 'void' has no values
}

kernel void jumps(int n)
{
    break; // error: not inside a loop or a switch
    continue; // error: not inside a loop
    switch (n) {
    case 1:
    case 2 - 1: // error: duplicate 'case 1'
    case n: // error: a case label must be a constant
        ;
        int scratch[n];
    default: // error: jumps into the scope of 'scratch'
        break;
    }
}
