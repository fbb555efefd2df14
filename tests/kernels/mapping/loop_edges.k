// case: n=0 top=2147483647
// case: n=7 top=2147483647
// case: n=40000 top=2147483647
// Ranges that end at the largest int, that end by wrapping, or whose types differ.
kernel long loop_edges(int n, int top, inout int r[5][n])
{
    parallel for (int i = top - n; i < top; i++)
        r[0][top - 1 - i] += i % 1000;
    parallel for (size_t i = n - 1; i < n; i--)
        r[1][i] += 1;
    parallel for (uint i = n - 1; i != -1u; i--)
        r[2][i] += 2;
    parallel for (uchar i = 250; i != 4; i++)
        if (i < n)
            r[3][i] += 3;
    parallel for (int i = 0; i < (size_t)n; i += 3)
        r[4][i] += 4;
    long sum = 0;
    parallel reduce(+: sum) for (int i = top - n; i < top; i++)
        sum += i;
    parallel reduce(+: sum) for (long i = LONG_MAX - n; i < LONG_MAX; i++)
        sum += i % 1000;
    parallel reduce(+: sum) for (int i = 5; i < -top; i++)
        sum += 1000;
    parallel reduce(+: sum) for (int i = 9; i < 4; i++)
        sum += 1000;
    return sum;
}
