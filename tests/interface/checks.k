kernel void scale(int n, float a, in float x[n], out float y[n])
{
    parallel for (int i = 0; i < n; i++)
        y[i] = a * x[i];
}

kernel double inner(long n, in double x[n], in double y[n])
{
    double sum = 0;
    parallel reduce(+: sum) for (long i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

// Writes only some of its output, whose size can overflow.
kernel void diagonal(long m, long n, out double a[m][n])
{
    parallel for (long i = 0; i < min(m, n); i++)
        a[i][i] = 1;
}

kernel void halve(int n, inout int x[n])
{
    parallel for (int i = 0; i < n; i++) {
        assert(x[i] % 2 == 0);
        x[i] /= 2;
    }
}
