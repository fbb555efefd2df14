/* Calls the kernels of blas.k. The same text serves every target:
 *
 *     kcc -target=opencl blas.k main.c -o blas && ./blas
 */
#include <stdio.h>

#include "blas.h"

enum { N = 1000000 };

static float x[N], y[N];
static double u[N], v[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        x[i] = (float)i;
        y[i] = 1;
        u[i] = i;
        v[i] = 0.5;
    }
    double product = 0;
    int status = saxpy(N, 2, x, y);
    if (status == 0)
        status = dot(N, u, v, &product);
    if (status != 0) {
        fprintf(stderr, "%s\n", blas_error());
        return status == KRT_ERROR_NO_DEVICE ? 2 : 1;
    }
    printf("%-8s saxpy: %.0f %.0f %.0f ... %.0f   dot: %.0f\n", blas_target(), y[0], y[1], y[2], y[N - 1], product);
    return 0;
}
