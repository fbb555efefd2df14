/* The interface of this module, written by hand as kcc should write it. It is the same for every target.
 *
 *     kernel void saxpy(int n, float a, in float x[n], inout float y[n])
 *     {
 *         parallel for (int i = 0; i < n; i++)
 *             y[i] += a * x[i];
 *     }
 *
 *     kernel double dot(long n, in double x[n], in double y[n])
 *     {
 *         double sum = 0;
 *         parallel reduce(+: sum) for (long i = 0; i < n; i++)
 *             sum += x[i] * y[i];
 *         return sum;
 *     }
 */
#ifndef BLAS_H
#define BLAS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct krt_queue krt_queue;
typedef struct krt_buffer krt_buffer;

#pragma GCC visibility push(default)

int saxpy(int n, float a, const float *x, float *y);
int saxpy_on(krt_queue *queue, int n, float a, const krt_buffer *x, krt_buffer *y);

int dot(int64_t n, const double *x, const double *y, double *result);
int dot_on(krt_queue *queue, int64_t n, const krt_buffer *x, const krt_buffer *y, double *result);

const char *blas_error(void);
const char *blas_target(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
