// case: n=503
// Every other maths function, in both precisions.
#define ALL(T, f, to)                                                                                              \
    T x = a[i] * 0.9f + 0.05f, y = a[n - 1 - i] + 1;                                                               \
    T results[] = { acos##f(x), asin##f(x), atan##f(x), cos##f(x), sin##f(x), tan##f(x), acosh##f(y + 1),          \
                    asinh##f(x), atanh##f(x), cosh##f(x), sinh##f(x), tanh##f(x), exp##f(x), exp2##f(x),           \
                    expm1##f(x), log##f(x), log10##f(x), log1p##f(x), log2##f(x), cbrt##f(-x), erf##f(x),          \
                    erfc##f(x), lgamma##f(x), tgamma##f(x), atan2##f(-x, -y), hypot##f(x, y), pow##f(x, y),        \
                    pow##f(-y, i % 4), -pow##f(x + 1, -2), pow##f(pow##f(x, y), 2), 3 / rsqrt(x) };                \
    for (int k = 0; k < 31; k++)                                                                                   \
        to[i][k] = results[k];

kernel void inexact_maths(int n, in float a[n], out double d[n][31], out float s[n][31], out double c[5])
{
    parallel for (int i = 0; i < n; i++) {
        { ALL(double, , d) }
        { ALL(float, f, s) }
    }
    c[0] = log(0.0);
    c[1] = exp(1000.0);
    c[2] = pow(-2.0, 3.0);
    c[3] = atan2(0.0, 0.0) + acos(-1.0);
    c[4] = exp(-1000.0) + 1 / sqrt(2 * M_PI);
}
