/* The rows of targets c and fortran, through the plain entry points. Both sides use the same arrays. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

/* ---- dot ---- */

typedef struct {
    int (*kernel)(int64_t n, const float *x, const float *y, float *result);
    const char *(*error)(void);
    float (*sdot)(int n, const float *x, int x_step, const float *y, int y_step);
    int64_t n;
    float *x, *y, our_result, peer_result;
} Dot;

static void our_dot(void *data)
{
    Dot *dot = data;
    if (dot->kernel(dot->n, dot->x, dot->y, &dot->our_result) != 0)
        fail("%s", dot->error());
}

static void openblas_dot(void *data)
{
    Dot *dot = data;
    dot->peer_result = dot->sdot((int)dot->n, dot->x, 1, dot->y, 1);
}

static void run_dot(const Trial *trial)
{
    void *openblas = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!openblas) {
        print_skipped(trial, dlerror());
        return;
    }
    int64_t n = trial->n;
    Dot dot = {.n = n, .x = random_floats(n, 1), .y = random_floats(n, 2)};
    find_function(trial->library, "dot", &dot.kernel);
    find_function(trial->library, "dot_error", &dot.error);
    find_function(openblas, "cblas_sdot", &dot.sdot);

    our_dot(&dot);
    check_dot(trial->target, n, dot.x, dot.y, dot.our_result);
    openblas_dot(&dot);
    check_dot(trial->row->peer, n, dot.x, dot.y, dot.peer_result);

    compare(trial, (Side){our_dot, NULL, &dot}, (Side){openblas_dot, NULL, &dot}, 2.0 * sizeof(float) * (double)n);
    free(dot.x);
    free(dot.y);
}

/* ---- triad ---- */

typedef struct {
    int (*kernel)(int64_t n, float s, const float *b, const float *c, float *a);
    const char *(*error)(void);
    int64_t n;
    float s, *b, *c, *a;
} Triad;

static void our_triad(void *data)
{
    Triad *triad = data;
    if (triad->kernel(triad->n, triad->s, triad->b, triad->c, triad->a) != 0)
        fail("%s", triad->error());
}

static void openmp_triad(void *data)
{
    const Triad *triad = data;
    int64_t n = triad->n;
    float s = triad->s, *a = triad->a, *b = triad->b, *c = triad->c;
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++)
        a[i] = b[i] + s * c[i];
}

static void run_triad(const Trial *trial)
{
    int64_t n = trial->n;
    Triad triad = {.n = n, .s = (float)trial_parameter(trial, "s")};
    triad.b = random_floats(n, 1);
    triad.c = random_floats(n, 2);
    triad.a = random_floats(n, 3);
    find_function(trial->library, "triad", &triad.kernel);
    find_function(trial->library, "triad_error", &triad.error);

    our_triad(&triad);
    check_triad(trial->target, n, triad.s, triad.b, triad.c, triad.a);
    memset(triad.a, 0, (size_t)n * sizeof(float));
    openmp_triad(&triad);
    check_triad(trial->row->peer, n, triad.s, triad.b, triad.c, triad.a);

    compare(trial, (Side){our_triad, NULL, &triad}, (Side){openmp_triad, NULL, &triad},
            3.0 * sizeof(float) * (double)n);
    free(triad.a);
    free(triad.b);
    free(triad.c);
}

const Row cpu_rows[] = {
    {.kernel = "dot", .peer = "OpenBLAS", .n = 16, .run = run_dot},
    {.kernel = "dot", .peer = "OpenBLAS", .n = 4096, .run = run_dot},
    {.kernel = "dot", .peer = "OpenBLAS", .run = run_dot},
    {.kernel = "dot", .peer = "OpenBLAS", .n = 32 << 20, .run = run_dot},
    {.kernel = "triad", .peer = "OpenMP loop", .n = 16, .run = run_triad},
    {.kernel = "triad", .peer = "OpenMP loop", .run = run_triad},
    {0},
};
