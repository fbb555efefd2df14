/* Target opencl. */
#include "krt_module.h"

static const char *const source[] = {
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#define ARRAY(name) global char *name##_base, long name##_offset\n"
    "#define UNPACK(T, name) global T *name = (global T *)(name##_base + name##_offset)\n",

    "kernel void saxpy_loop(int n, float a, ARRAY(x), ARRAY(y))\n"
    "{\n"
    "    UNPACK(const float, x);\n"
    "    UNPACK(float, y);\n"
    "    for (long i = get_global_id(0); i < n; i += get_global_size(0))\n"
    "        y[i] += a * x[i];\n"
    "}\n",

    "void store_group_sum(double sum, local double *sums, global double *to)\n"
    "{\n"
    "    int thread = get_local_id(0);\n"
    "    sums[thread] = sum;\n"
    "    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        if (thread < step)\n"
    "            sums[thread] += sums[thread + step];\n"
    "    }\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (thread == 0)\n"
    "        *to = sums[0];\n"
    "}\n",

    "kernel void dot_loop(long n, ARRAY(x), ARRAY(y), ARRAY(partial))\n"
    "{\n"
    "    UNPACK(const double, x);\n"
    "    UNPACK(const double, y);\n"
    "    UNPACK(double, partial);\n"
    "    local double sums[256];\n"
    "    double sum = 0;\n"
    "    for (long i = get_global_id(0); i < n; i += get_global_size(0))\n"
    "        sum += x[i] * y[i];\n"
    "    store_group_sum(sum, sums, &partial[get_group_id(0)]);\n"
    "}\n",

    "kernel void dot_combine(long groups, ARRAY(partial), ARRAY(total))\n"
    "{\n"
    "    UNPACK(const double, partial);\n"
    "    UNPACK(double, total);\n"
    "    local double sums[256];\n"
    "    double sum = 0;\n"
    "    for (long i = get_local_id(0); i < groups; i += get_local_size(0))\n"
    "        sum += partial[i];\n"
    "    store_group_sum(sum, sums, total);\n"
    "}\n",
    NULL,
};

static const char *const kernels[] = {"saxpy_loop", "dot_loop", "dot_combine", NULL};
static const krt_program program = {source, kernels, NULL};

static int run_saxpy(krt_call *call, int n, float a, const float *x, float *y)
{
    const krt_argument arguments[] = {KRT_VALUE(n), KRT_VALUE(a), KRT_ARRAY(x), KRT_ARRAY(y)};
    return krt_launch(call, "saxpy_loop", krt_grid_cover(call, n, 1, 1, 2, 0), 4, arguments);
}

static int run_dot(krt_call *call, int64_t n, const double *x, const double *y, double *result)
{
    krt_grid grid = krt_grid_cover(call, n, 1, 1, 4, 1024);
    int64_t groups = krt_grid_groups(grid);
    double *partial = NULL;
    int status = krt_allocate(call, (groups + 1) * sizeof *partial, &partial);
    if (status != KRT_OK)
        return status;
    double *total = partial + groups;
    const krt_argument loop[] = {KRT_VALUE(n), KRT_ARRAY(x), KRT_ARRAY(y), KRT_ARRAY(partial)};
    const krt_argument combine[] = {KRT_VALUE(groups), KRT_ARRAY(partial), KRT_ARRAY(total)};
    status = krt_launch(call, "dot_loop", grid, 4, loop);
    if (status == KRT_OK)
        status = krt_launch(call, "dot_combine", krt_grid_cover(call, groups, 1, 1, 1, 1), 3, combine);
    if (status == KRT_OK)
        status = krt_fetch(call, result, total, sizeof *total);
    krt_release(call, partial);
    return status;
}

#define TARGET "opencl"
#define PROGRAM (&program)
#include "device_entries.h"
