kernel void headers(int n, float x, inout int a[n])
{
    parallel for (int i = 1; i < n; i *= 2) a[i] = 0; // error: step must add to its counter 'i'
    parallel for (int i = 0; i < n; i += 0) a[i] = 0; // error: must not be zero
    parallel for (int i = 0; i < n; i--) a[i] = 0; // error: leads away from its bound
    parallel for (int i = 0; i * i < n; i++) a[i] = 0; // error: must compare its counter 'i' with a bound
    parallel for (int i = 0; i < n - i; i++) a[i] = 0; // error: the bound of a parallel loop must not change
    parallel for (int i = 0; i < n--; i++) a[i] = 0; // error: the bound of a parallel loop must not change
    parallel for (int i = 0; i < x; i++) a[i] = 0; // error: must be an integer
    parallel for (float f = 0; f < 1; f++) ; // error: the counter of a parallel loop must be an integer
    parallel for (int i = 0, j = 0; i < n; i++) a[i] = j; // error: one counter
    parallel for (;;) ; // error: one counter
    parallel tile(n) for (int i = 0; i < n; i++) a[i] = 0; // error: a tile's size must be a constant
    parallel for (int i = 0; i < n; i++)
        parallel for (i = 0; i < n; i++) ; // error: the counter of an outer parallel loop
}

kernel void leaving(int n, inout int a[n])
{
    parallel for (int i = 0; i < n; i++) {
        for (int j = 0; j < 3; j++)
            if (a[i] == j) break;
        if (a[i] == 0) break; // error: 'break' cannot leave a parallel loop
        if (a[i] == 1) return; // error: 'return' cannot leave a parallel loop
        a[i]++;
    }
}

static void skip(int *i) { *i += 1; }

kernel void changing(int n, int step, inout int a[n])
{
    parallel for (int i = 0; i < n; i++)
        i += a[i]; // error: cannot assign to 'i', the counter of a parallel loop
    parallel for (int i = 0; i < n; i++)
        skip(&i); // error: the counter of a parallel loop
    parallel for (int i = 0; i < n; i += step)
        step = 2; // error: bound and step must not change
}

kernel float typo_clause(int n, in float x[n])
{
    float s = 0;
    parallel redcue(+: s) for (int i = 0; i < n; i++) // error: did you mean 'reduce'?
        s += x[i];
    return s;
}
