// case: n=5
// Dropping a helper's unused parameters must not convert the other arguments to the types of their neighbours.
static double second(double unused, char small, double x) { return small + x; }
static double outer(double unused, double x, bool flag) { return flag ? x : -x; }

kernel void unused_parameters(int n, in double x[n], out double y[n])
{
    parallel for (int i = 0; i < n; i++)
        y[i] = outer(1, second(2, 3, x[i]), i & 1);
}
