/* Inputs, and the checks on results. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "bench.h"

float *random_floats(int64_t n, uint64_t seed)
{
    void *memory = NULL;
    if (posix_memalign(&memory, 64, (size_t)n * sizeof(float)) != 0)
        fail("no memory for %" PRId64 " floats", n);
    float *values = memory;
    /* In parallel, so that pages lie near the threads that will use them. */
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++) {
        uint64_t bits = ((seed << 40) + (uint64_t)i + 1) * 0x9e3779b97f4a7c15u;
        bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93u;
        bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93u;
        values[i] = (float)(bits >> 40) * 0x1p-23f - 1;
    }
    return values;
}

/* The terms have random signs, so the sum and its rounding error both scale with their 2-norm. */
void check_dot(const char *who, int64_t n, const float *x, const float *y, float result)
{
    double sum = 0, squares = 0;
#pragma omp parallel for reduction(+ : sum, squares)
    for (int64_t i = 0; i < n; i++) {
        double term = (double)x[i] * y[i];
        sum += term;
        squares += term * term;
    }
    if (!(fabs(result - sum) <= 1e-3 * sqrt(squares)))
        fail("%s: dot of %" PRId64 " elements gave %.9g, not %.9g", who, n, result, sum);
}

void check_triad(const char *who, int64_t n, float s, const float *b, const float *c, const float *a)
{
    for (int64_t i = 0; i < n; i++) {
        float expected = b[i] + s * c[i];
        if (!(fabsf(a[i] - expected) <= 1e-6f * (1 + fabsf(s))))
            fail("%s: triad gave %.9g at %" PRId64 ", not %.9g", who, a[i], i, expected);
    }
}
