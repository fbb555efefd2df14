/* Target fortran: the C entry points of blas_fortran.f90. */
#include <stdint.h>

int run_saxpy(int n, float a, const float *x, float *y);
int run_dot(int64_t n, const double *x, const double *y, double *result);

#define TARGET "fortran"
#include "host_entries.h"
