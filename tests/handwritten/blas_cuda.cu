/* Target cuda. */
#include "krt_module.h"

static __device__ int64_t first_index()
{
    return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ int64_t grid_size()
{
    return (int64_t)gridDim.x * blockDim.x;
}

static __global__ void saxpy_loop(int n, float a, const float *__restrict__ x, float *__restrict__ y)
{
    for (int64_t i = first_index(); i < n; i += grid_size())
        y[i] += a * x[i];
}

static __device__ void store_group_sum(double sum, double *to)
{
    __shared__ double sums[256];
    sums[threadIdx.x] = sum;
    for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step)
            sums[threadIdx.x] += sums[threadIdx.x + step];
    }
    if (threadIdx.x == 0)
        *to = sums[0];
}

static __global__ void dot_loop(int64_t n, const double *x, const double *y, double *partial)
{
    double sum = 0;
    for (int64_t i = first_index(); i < n; i += grid_size())
        sum += x[i] * y[i];
    store_group_sum(sum, &partial[blockIdx.x]);
}

static __global__ void dot_combine(int64_t groups, const double *partial, double *total)
{
    double sum = 0;
    for (int64_t i = threadIdx.x; i < groups; i += blockDim.x)
        sum += partial[i];
    store_group_sum(sum, total);
}

template <typename Kernel, typename... Arguments>
static int launch(krt_call *call, const char *name, Kernel kernel, krt_grid grid, Arguments... arguments)
{
    dim3 groups(grid.groups[0], grid.groups[1], grid.groups[2]);
    dim3 threads(grid.threads[0], grid.threads[1], grid.threads[2]);
    kernel<<<groups, threads, 0, (cudaStream_t)krt_call_stream(call)>>>(arguments...);
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        return krt_fail(KRT_ERROR_LAUNCH, "cannot launch %s: %s", name, cudaGetErrorString(error));
    return KRT_OK;
}

static int run_saxpy(krt_call *call, int n, float a, const float *x, float *y)
{
    return launch(call, "saxpy_loop", saxpy_loop, krt_grid_cover(call, n, 1, 1, 2, 0), n, a, x, y);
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
    status = launch(call, "dot_loop", dot_loop, grid, n, x, y, partial);
    if (status == KRT_OK)
        status =
            launch(call, "dot_combine", dot_combine, krt_grid_cover(call, groups, 1, 1, 1, 1), groups, partial, total);
    if (status == KRT_OK)
        status = krt_fetch(call, result, total, sizeof *total);
    krt_release(call, partial);
    return status;
}

#define TARGET "cuda"
#define PROGRAM NULL
#include "device_entries.h"
