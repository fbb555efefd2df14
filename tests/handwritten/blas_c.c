/* Target c. */
#include "krt_module.h"

/* Below this, waking the threads costs more than they save. */
enum { PARALLEL_FROM = 32768, PARTS = 64 };

static void saxpy_range(int first, int end, float a, const float *restrict x, float *restrict y)
{
    for (int i = first; i < end; i++)
        y[i] += a * x[i];
}

static int run_saxpy(int n, float a, const float *x, float *y)
{
    if (n < PARALLEL_FROM) {
        saxpy_range(0, n, a, x, y);
        return KRT_OK;
    }
#pragma omp parallel for
    for (int64_t part = 0; part < PARTS; part++)
        saxpy_range((int)(n * part / PARTS), (int)(n * (part + 1) / PARTS), a, x, y);
    return KRT_OK;
}

static double dot_range(int64_t first, int64_t end, const double *x, const double *y)
{
    double sum = 0;
    for (int64_t i = first; i < end; i++)
        sum += x[i] * y[i];
    return sum;
}

/* The parts are added in order, so every run gives the same bits. */
static int run_dot(int64_t n, const double *x, const double *y, double *result)
{
    if (n < PARALLEL_FROM) {
        *result = dot_range(0, n, x, y);
        return KRT_OK;
    }
    double partial[PARTS];
#pragma omp parallel for
    for (int part = 0; part < PARTS; part++)
        partial[part] = dot_range(n / PARTS * part, part == PARTS - 1 ? n : n / PARTS * (part + 1), x, y);
    *result = 0;
    for (int part = 0; part < PARTS; part++)
        *result += partial[part];
    return KRT_OK;
}

#define TARGET "c"
#include "host_entries.h"
