// case: n=1 m=1
// case: n=700 m=40
// case: n=9 m=3000
// Arrays too big for the stack in iterations and their helpers, and pointers that reach several kinds of memory.
static const int table[2] = {40, 50};

static int window(int m, int seed)
{
    const int size = m + 1;
    int work[size][2];
    for (int j = 0; j < size; j++)
        work[j][0] = work[j][1] = seed + j;
    return work[m][1] - work[m / 2][0];
}

static int twice(int m, int seed) { return window(m, seed) + window(2 * m, seed); }

static int either(const int *given, int which)
{
    int own = which * 3;
    const int *p = which % 2 ? given : &own;
    return *p;
}

static const int *pick(const int *a, const int *b, int which)
{
    if (which)
        return a;
    return b;
}

kernel void private_memory(int n, int m, in int a[n], out int r[n][5], inout long bins[4][m])
{
    int outer = 9;
    parallel for (int i = 0; i < n; i++) {
        int big[1500] = {1, [1499] = 2};
        big[a[i]] += i;
        r[i][0] = big[0] + big[a[i]] + big[1499] + twice(m, a[i]);
        if (m > 1) {
            int guarded[100 / (m - 1) + 1];
            guarded[0] = i;
            r[i][0] += guarded[0];
        }
    }
    parallel for (int i = 0; i < n; i++) {
        int mine = i, count = 0;
        r[i][1] = either(&a[i], i) + either(table, i + 1);
        r[i][2] = *pick(&mine, &outer, a[i] % 2) + *pick(table + 1, a, i % 2);
        parallel for (int j = 0; j < a[i]; j++)
            atomic_add(&count, j);
        r[i][3] = count;
        r[i][4] = &count == &a[i];
    }
    parallel reduce(+: bins) for (int i = 0; i < n; i++)
        parallel for (int j = 0; j < 4; j++)
            bins[j / 2][a[i] % m] += j;
}
