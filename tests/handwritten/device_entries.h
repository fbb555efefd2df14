/* The entry points of OpenCL and CUDA, which differ only in TARGET, PROGRAM, run_saxpy and run_dot. */
#ifndef DEVICE_ENTRIES_H
#define DEVICE_ENTRIES_H

#include "checks.h"

static int finish(krt_call *call, int status)
{
    status = krt_call_end(call, status);
    return status == KRT_OK ? KRT_OK : refuse(status, krt_error());
}

int saxpy(int n, float a, const float *x, float *y)
{
    int status = check_arrays(n, sizeof *x, x, y, true);
    if (status != KRT_OK)
        return status;
    krt_call call;
    float *device_x = NULL, *device_y = NULL;
    status = krt_call_begin(&call, TARGET, NULL, PROGRAM);
    if (status == KRT_OK)
        status = krt_stage(&call, x, n * sizeof *x, KRT_COPY_IN, &device_x);
    if (status == KRT_OK)
        status = krt_stage(&call, y, n * sizeof *y, KRT_COPY_IN | KRT_COPY_OUT, &device_y);
    if (status == KRT_OK)
        status = run_saxpy(&call, n, a, device_x, device_y);
    return finish(&call, status);
}

int saxpy_on(krt_queue *queue, int n, float a, const krt_buffer *x, krt_buffer *y)
{
    int status = check_buffers(queue, n, KRT_FLOAT, sizeof(float), x, y, true);
    if (status != KRT_OK)
        return status;
    krt_call call;
    float *device_x = NULL, *device_y = NULL;
    status = krt_call_begin(&call, TARGET, queue, PROGRAM);
    if (status == KRT_OK)
        status = krt_bind(&call, x, &device_x);
    if (status == KRT_OK)
        status = krt_bind(&call, y, &device_y);
    if (status == KRT_OK)
        status = run_saxpy(&call, n, a, device_x, device_y);
    return finish(&call, status);
}

int dot(int64_t n, const double *x, const double *y, double *result)
{
    int status = check_arrays(n, sizeof *x, x, y, false);
    if (status != KRT_OK)
        return status;
    krt_call call;
    double *device_x = NULL, *device_y = NULL;
    status = krt_call_begin(&call, TARGET, NULL, PROGRAM);
    if (status == KRT_OK)
        status = krt_stage(&call, x, n * sizeof *x, KRT_COPY_IN, &device_x);
    if (status == KRT_OK)
        status = krt_stage(&call, y, n * sizeof *y, KRT_COPY_IN, &device_y);
    if (status == KRT_OK)
        status = run_dot(&call, n, device_x, device_y, result);
    return finish(&call, status);
}

int dot_on(krt_queue *queue, int64_t n, const krt_buffer *x, const krt_buffer *y, double *result)
{
    int status = check_buffers(queue, n, KRT_DOUBLE, sizeof(double), x, y, false);
    if (status != KRT_OK)
        return status;
    krt_call call;
    double *device_x = NULL, *device_y = NULL;
    status = krt_call_begin(&call, TARGET, queue, PROGRAM);
    if (status == KRT_OK)
        status = krt_bind(&call, x, &device_x);
    if (status == KRT_OK)
        status = krt_bind(&call, y, &device_y);
    if (status == KRT_OK)
        status = run_dot(&call, n, device_x, device_y, result);
    return finish(&call, status);
}

#endif
