// case: n=5003
// A helper cannot write through a const pointer, so calling it does not come between an update's read and its write.
static int weight(const int *p)
{
    assert(*p >= 0);
    return *p % 7;
}

kernel void reading_call_in_update(int n, in int x[n], inout int bins[8])
{
    parallel reduce(+: bins) for (int i = 0; i < n; i++)
        bins[x[i] % 8] = bins[x[i] % 8] + weight(&x[n - 1 - i]);
}
