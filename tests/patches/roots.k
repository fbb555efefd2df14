// case: m=16 n=0 first=0
// case: m=16 n=64 first=0
// case: m=17 n=1000 first=5
// case: m=19 n=3001 first=131
/* Bodies with enough arithmetic to take the short way to reciprocals and roots, where some operands are extreme. */
static float inverses(float x)
{
    if (x == 3)
        return 0;
    return 1 / x + 1 / (x + 1) + (x > 0.5f ? 1 / (x - 0.5f) : sqrtf(1 / (x + 2)));
}

static float operand(float x, int kind)
{
    if (kind > 4)
        return x;
    return kind == 0 ? 0 : kind == 1 ? x * 1e-39f : kind == 2 ? x * 3e38f : kind == 3 ? -x * 1e-39f : INFINITY;
}

kernel void roots(int m, int n, int first, in float x[n], in int kinds[n], inout float y[n], inout float grid[m][n])
{
    parallel for (int i = first; i < n; i++) {
        const float value = operand(x[i], kinds[i]);
        y[i] += inverses(value) * sqrtf(x[i]);
    }
    parallel for (int i = 0; i < m; i++)
        parallel for (int j = 0; j < n; j++)
            grid[i][j] = inverses(operand(grid[i][j], kinds[j]));
}
