// y = a * x + y
kernel void saxpy(int n, float a, in float x[n], inout float y[n])
{
    parallel for (int i = 0; i < n; i++)
        y[i] += a * x[i];
}

// The inner product of x and y.
kernel double dot(long n, in double x[n], in double y[n])
{
    double sum = 0;
    parallel reduce(+: sum) for (long i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}
