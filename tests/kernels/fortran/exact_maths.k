// case: n=400
// The maths functions whose results are exact, at zeros, ties, infinities and NaN, with the sign of each result.
static const double edges[20] = { 0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, -0.25, 0.49999999999999994, 1, -7.75, 8388607.5,
                                  4503599627370495.5, -4503599627370497.0, 3e10, 1e30, 1e-40, INFINITY, -INFINITY, NAN };

#define ALL(T, f, to)                                                                                              \
    T x = edges[i % 20], y = edges[i / 20], whole;                                                                 \
    int exponent, quotient;                                                                                        \
    T results[] = { ceil##f(x), floor##f(x), rint##f(x), round##f(x), trunc##f(x), nearbyint##f(x), fabs##f(x),    \
                    sqrt##f(x), logb##f(x), fmod##f(x, y), remainder##f(x, y), nextafter##f(x, y), fdim##f(x, y),  \
                    isnan(y) ? 0 : copysign##f(x, y), x == y ? 0 : fmax##f(x, y), x == y ? 0 : fmin##f(x, y),      \
                    fma##f(x, y, 0.1f), ldexp##f(x, i - 200), scalbn##f(x, 3), ilogb##f(x),                        \
                    frexp##f(x, &exponent), modf##f(x, &whole), remquo##f(x, y, &quotient), -x, 0 - x, x * -y,     \
                    !!isnan(x) + 2 * !!isinf(x) + 4 * !!isfinite(x), 0, 0, 0 };                                    \
    results[27] = isfinite(x) ? exponent : 0;                                                                      \
    results[28] = whole;                                                                                           \
    results[29] = isfinite(x) && y != 0 && !isnan(y) ? quotient % 8 : 0;                                           \
    for (int k = 0; k < 30; k++) {                                                                                 \
        to[i][k] = results[k];                                                                                     \
        signs[i][k] = 2 * signs[i][k] + (!isnan(results[k]) && signbit(results[k]));                               \
    }

kernel void exact_maths(int n, out double d[n][30], out float s[n][30], inout int signs[n][30])
{
    parallel for (int i = 0; i < n; i++) {
        { ALL(double, , d) }
        { ALL(float, f, s) }
    }
}
