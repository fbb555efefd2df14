/* The entry points of C and Fortran, which differ only in TARGET, run_saxpy and run_dot. They link no runtime. */
#ifndef HOST_ENTRIES_H
#define HOST_ENTRIES_H

#include "checks.h"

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

#endif
