/* The part of the CUDA driver API that the runtime uses, so that it builds with no CUDA headers. A test includes this
 * after <cuda.h>, and compares the two. */
#ifndef KRT_CUDA_API_H
#define KRT_CUDA_API_H

#include <stddef.h>

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;

/* clang-format off */
#define CUDA_CONSTANTS(X) \
    X(CUDA_SUCCESS, 0) \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
    X(CU_STREAM_DEFAULT, 0)

/* The names are those of the symbols, which <cuda.h> reaches through macros. */
#define CUDA_FUNCTIONS(X) \
    X(CUresult, cuInit, (unsigned)) \
    X(CUresult, cuGetErrorString, (CUresult, const char **)) \
    X(CUresult, cuDeviceGetCount, (int *)) \
    X(CUresult, cuDeviceGet, (CUdevice *, int)) \
    X(CUresult, cuDeviceGetName, (char *, int, CUdevice)) \
    X(CUresult, cuDeviceTotalMem_v2, (size_t *, CUdevice)) \
    X(CUresult, cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice)) \
    X(CUresult, cuCtxPushCurrent_v2, (CUcontext)) \
    X(CUresult, cuCtxPopCurrent_v2, (CUcontext *)) \
    X(CUresult, cuCtxSynchronize, (void)) \
    X(CUresult, cuStreamCreate, (CUstream *, unsigned)) \
    X(CUresult, cuStreamDestroy_v2, (CUstream)) \
    X(CUresult, cuStreamSynchronize, (CUstream)) \
    X(CUresult, cuMemAlloc_v2, (CUdeviceptr *, size_t)) \
    X(CUresult, cuMemFree_v2, (CUdeviceptr)) \
    X(CUresult, cuMemAllocHost_v2, (void **, size_t)) \
    X(CUresult, cuMemFreeHost, (void *)) \
    X(CUresult, cuMemcpyHtoDAsync_v2, (CUdeviceptr, const void *, size_t, CUstream)) \
    X(CUresult, cuMemcpyDtoHAsync_v2, (void *, CUdeviceptr, size_t, CUstream))
/* clang-format on */

#ifndef CUDA_VERSION
typedef unsigned CUresult;
#define X(name, value) name = (value),
enum { CUDA_CONSTANTS(X) };
#undef X
#endif

typedef struct {
#define X(result, name, parameters) result(*name) parameters;
    CUDA_FUNCTIONS(X)
#undef X
} CudaApi;

#endif
