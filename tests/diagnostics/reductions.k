static void add_to(int *total, int x) { *total += x; }

kernel void reduce_read(int n, in float x[n], out float y[n])
{
    float s = 0;
    parallel reduce(+: s) for (int i = 0; i < n; i++) {
        s += x[i];
        y[i] = s; // error: may only be updated inside 'reduce(+: s)', not read; did you mean 'scan'?
    }
}

kernel void wrong_updates(int n, in int a[n], in float x[n])
{
    int p = 1, d = 0, w = 0, r = 0, h = 0, lo = 0, u = 0, t = 0;
    parallel reduce(+: p, d, w, r, h, t) reduce(min: lo, u) for (int i = 0; i < n; i++) {
        p *= a[i]; // error: write it as 'p += e'
        d = a[i] - d; // error: not an update for 'reduce(+: d)'
        w = a[i]; // error: not an update
        r += x[i]; // error: an integer takes integer operands
        add_to(&h, a[i]); // error: not an update
        t += t * a[i]; // error: not an update
        if (a[i] > lo) lo = a[i]; // error: write it as 'lo = min(lo, e)'
        u = min(u, (uint)a[i]); // error: compares as 'int' does
    }
}

kernel void wrong_argmin(int n, in int a[n])
{
    int v = 0, k = 0, w = 0, l = 0;
    parallel reduce(argmin: v, k) for (int i = 0; i < n; i++)
        if (a[i] <= v) { v = a[i]; k = i; } // error: write it as 'if (e < v) { v = e; k = ...; }'
    parallel reduce(argmax: w, l) for (int i = 0; i < n; i++)
        if (a[i] > w) { w = a[i] + 1; l = i; } // error: not an update
}

kernel void wrong_variables(int n, in int a[n], inout int hist[8])
{
    float f = 0;
    int s = 0, *p = hist;
    parallel reduce(+: a) for (int i = 0; i < n; i++) ; // error: it is read-only
    parallel reduce(&: f) for (int i = 0; i < n; i++) ; // error: needs integers
    parallel reduce(+: p) for (int i = 0; i < n; i++) ; // error: it is a pointer
    parallel reduce(+: hist[0]) for (int i = 0; i < n; i++) ; // error: whole variables
    parallel reduce(+: s) reduce(max: s) for (int i = 0; i < n; i++) ; // error: name it twice
}

kernel void arrays(int n, in int a[n], inout int hist[8], inout int other[8], inout int third[8], out int y[n])
{
    int *alias = other;
    parallel reduce(+: hist, other, third) for (int i = 0; i < n; i++) {
        hist[a[i]]++;
        y[i] = hist[0]; // error: not read
        alias[a[i]]++; // error: 'alias' may point into 'other'
        third[a[i]] = third[0] + 1; // error: not an update
    }
}

kernel void nested(int n, in int a[n])
{
    int s = 0, bound = n;
    parallel reduce(+: s) for (int i = 0; i < n; i++)
        parallel reduce(max: s) for (int j = 0; j < n; j++) // error: disagrees with 'reduce(+: s)'
            s = max(s, a[j]);
    parallel reduce(+: bound) for (int i = 0; i < bound; i++) // error: bound and step must not change
        bound += a[i];
}
