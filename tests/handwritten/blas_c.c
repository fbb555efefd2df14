/* Target c. It links no runtime. */
#define TARGET "c"
#include "checks.h"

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

int saxpy(int n, float a, const float *x, float *y)
{
    int status = check_arrays(n, sizeof *x, x, y, true);
    return status != KRT_OK ? status : run_saxpy(n, a, x, y);
}

int saxpy_on(krt_queue *queue, int n, float a, const krt_buffer *x, krt_buffer *y)
{
    int status = check_buffers(queue, n, KRT_FLOAT, sizeof(float), x, y, true);
    return status != KRT_OK ? status : run_saxpy(n, a, krt_host_address(x), krt_host_address(y));
}

int dot(int64_t n, const double *x, const double *y, double *result)
{
    int status = check_arrays(n, sizeof *x, x, y, false);
    return status != KRT_OK ? status : run_dot(n, x, y, result);
}

int dot_on(krt_queue *queue, int64_t n, const krt_buffer *x, const krt_buffer *y, double *result)
{
    int status = check_buffers(queue, n, KRT_DOUBLE, sizeof(double), x, y, false);
    return status != KRT_OK ? status : run_dot(n, krt_host_address(x), krt_host_address(y), result);
}
