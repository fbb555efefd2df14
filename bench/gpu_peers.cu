#include <cstdio>
#include <cstdlib>

#include <cub/device/device_transform.cuh>
#include <cublas_v2.h>
#include <cuda/functional>

#include "gpu_peers.h"

static cudaStream_t stream;
static cublasHandle_t cublas;

static void fail(const char *reason)
{
    fprintf(stderr, "bench: a GPU peer failed: %s\n", reason);
    exit(EXIT_FAILURE);
}

static void check(cudaError_t status)
{
    if (status != cudaSuccess)
        fail(cudaGetErrorString(status));
}

static void check(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        fail(cublasGetStatusString(status));
}

static const char *open_device(const char **device_name)
{
    static cudaDeviceProp properties;
    cudaError_t status = cudaGetDeviceProperties(&properties, 0);
    if (status != cudaSuccess)
        return cudaGetErrorString(status);
    check(cudaStreamCreate(&stream));
    check(cublasCreate(&cublas));
    check(cublasSetStream(cublas, stream));
    *device_name = properties.name;
    return nullptr;
}

static void wait_for_stream()
{
    check(cudaStreamSynchronize(stream));
}

static float *upload(int64_t n, const float *from)
{
    float *device = nullptr;
    check(cudaMalloc(&device, n * sizeof(float)));
    check(cudaMemcpyAsync(device, from, n * sizeof(float), cudaMemcpyHostToDevice, stream));
    wait_for_stream();
    return device;
}

static void download(int64_t n, const float *device, float *to)
{
    check(cudaMemcpyAsync(to, device, n * sizeof(float), cudaMemcpyDeviceToHost, stream));
    wait_for_stream();
}

static void release(float *device)
{
    check(cudaFree(device));
}

struct TriadElement {
    float s;
    __host__ __device__ float operator()(float b, float c) const
    {
        return b + s * c;
    }
};

static void triad(int64_t n, float s, const float *b, const float *c, float *a)
{
    /* Without this promise CUB may not use its fastest way, bulk copies to shared memory. */
    auto element = cuda::proclaim_copyable_arguments(TriadElement{s});
    check(cub::DeviceTransform::Transform(cuda::std::make_tuple(b, c), a, n, element, stream));
}

static float dot(int64_t n, const float *x, const float *y)
{
    float result = 0;
    check(cublasSdot(cublas, (int)n, x, 1, y, 1, &result));
    return result;
}

extern "C" const GpuPeers gpu_peers = {open_device, upload, download, release, wait_for_stream, triad, dot};
