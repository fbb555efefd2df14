// case: n=1 step=1
// case: n=50000 step=3
// Assertions that hold, in a reducing loop, in its helpers and in serial code, change nothing.
static int halved(int value)
{
    assert(value % 2 == 0);
    return value / 2;
}

kernel long assertions(int n, int step, inout int a[n])
{
    long sum = 0;
    int top = -1;
    parallel reduce(+: sum) reduce(max: top) for (int i = 0; i < n; i += step) {
        assert(a[i] >= 0);
        sum += halved(2 * a[i]);
        top = max(top, a[i]);
    }
    int scratch[n];
    for (int i = 0; i < n; i++)
        scratch[i] = halved(4 * a[i]);
    parallel for (int i = 0; i < n; i++)
        a[i] = halved(scratch[n - 1 - i]);
    return sum * 100 + top + halved(2 * n);
}
