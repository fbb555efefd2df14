// case: n=1 seed=3
// case: n=3000 seed=5
// Scalars, small arrays, parameters and tables that serial code shares with parallel loops.
typedef struct { int count; double weight; } Tally;
static const int primes[5] = {2, 3, 5, 7, 11};

static long total(int n, const int *values)
{
    long sum = 0;
    parallel reduce(+: sum) for (int i = 0; i < n; i++)
        sum += values[i];
    return sum;
}

static int *larger(int *p, int *q) { return *p > *q ? p : q; }
static int first_over(int n, const int *a, int limit)
{
    for (int i = 0; i < n; i++)
        if (a[i] > limit)
            return i;
    return -1;
}

kernel long host_memory(int n, int seed, inout int a[n], out long r[8], out double whole[1])
{
    int hits = 0, small[3] = {seed, 2}, big[2000] = {[7] = 4, 5};
    Tally tally = {1, 0.5};
    parallel for (int i = 0; i < n; i++) {
        if (a[i] % 2)
            atomic_inc(&hits);
        atomic_add(&seed, small[i % 3] + big[i % 2000] + tally.count);
    }
    r[0] = hits;
    r[1] = seed;
    r[2] = total(5, primes) + total(3, small) + total(1, &hits) + primes[n % 5];
    *larger(&hits, &a[0]) += 1000;
    r[3] = hits + first_over(n, a, 90);
    r[4] = atomic_xchg(&a[n - 1], 17) + atomic_max(&hits, 5000);
    int steps = 0, i;
    for (i = 0; i < n && a[i] != 99; i++)
        steps += a[i] % 3;
    r[5] = steps * 10000L + i;
    for (int t = 0; a[0] < 2000; a[0] += 700, t++) {
        if (t == 1)
            continue;
        parallel for (int j = 1; j < n; j++)
            a[j] += t + a[0];
    }
    do {
        parallel for (int j = 0; j < n; j++)
            a[j] /= 2;
        if (a[0] % 2)
            continue;
        steps++;
    } while (a[0] > 10);
    r[6] = steps;
    r[7] = 100 * modf(a[0] / 4.0, &whole[0]);
    return hits;
}
