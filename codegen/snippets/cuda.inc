For CUDA. In an atomic, $T is its type, $W the type that CUDA's function $A takes, $B an unsigned type of the same size,
and $E the new value. CUDA's atomics cannot reach a thread's own variables, which need none.

//: KCC_ENTRY
#define KCC_ENTRY extern "C"
#define KCC_CHECK static inline
#define KCC_UNROLL

//: kcc_message
static thread_local char kcc_message[4096];

//: kcc_launched
static inline dim3 kcc_groups(krt_grid grid)
{
    return dim3(grid.groups[0], grid.groups[1], grid.groups[2]);
}

static inline dim3 kcc_threads(krt_grid grid)
{
    return dim3(grid.threads[0], grid.threads[1], grid.threads[2]);
}

/* For a launch, which must not be blamed for an error that the caller's own CUDA code has left. */
static inline cudaStream_t kcc_stream(const krt_call *context)
{
    cudaGetLastError();
    return (cudaStream_t)krt_call_stream(context);
}

static int kcc_launched(const char *kernel)
{
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess)
        return 0;
    int status = error == cudaErrorMemoryAllocation         ? KRT_ERROR_MEMORY
                 : error == cudaErrorInsufficientDriver     ? KRT_ERROR_NO_DEVICE
                 : error == cudaErrorNoKernelImageForDevice ? KRT_ERROR_PROCESSOR
                                                            : KRT_ERROR_LAUNCH;
    return krt_fail(status, "cannot launch %s: %s", kernel, cudaGetErrorString(error));
}

//: kcc_launched_groups kcc_launched
/* A kernel that needs many registers cannot have the device's largest groups. */
template <typename Kernel> static int kcc_launched_groups(const char *name, Kernel *kernel, krt_grid grid)
{
    int status = kcc_launched(name), threads = grid.threads[0] * grid.threads[1] * grid.threads[2];
    cudaFuncAttributes needs;
    if (status && cudaFuncGetAttributes(&needs, kernel) == cudaSuccess && threads > needs.maxThreadsPerBlock)
        krt_fail(status, "a group has %d items, but for this kernel the device allows at most %d", threads,
                 needs.maxThreadsPerBlock);
    cudaGetLastError();
    return status;
}

//: kcc_allow_group_memory
/* A kernel must ask for more than 48 KB in all. It asks for all that there is, so that threads agree. */
template <typename Kernel> static int kcc_allow_group_memory(Kernel *kernel, krt_grid grid)
{
    int device = 0, most = 0;
    cudaFuncAttributes needs;
    if (grid.fixed_bytes + grid.local_bytes <= 32 * 1024 || cudaFuncGetAttributes(&needs, kernel) != cudaSuccess ||
        grid.local_bytes <= (size_t)needs.maxDynamicSharedSizeBytes || cudaGetDevice(&device) != cudaSuccess ||
        cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device) != cudaSuccess)
        return 0; /* the launch reports any error */
    if (needs.sharedSizeBytes + grid.local_bytes > (size_t)most)
        return krt_fail(KRT_ERROR_LAUNCH, "a group needs %zu bytes of local memory, but the device allows at most %d",
                        needs.sharedSizeBytes + grid.local_bytes, most);
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most - (int)needs.sharedSizeBytes);
    return 0;
}

//: kcc_group_memory
extern __shared__ __align__(16) unsigned char kcc_group_memory[];

//: kcc_group_bytes
static inline __device__ unsigned kcc_group_bytes(unsigned count, unsigned size)
{
    return (count * size + 15) / 16 * 16;
}

//: abs
static inline __host__ __device__ $T $$($T x)
{
    return x > 0 ? x : -x;
}

//: popcount
static inline __host__ __device__ int $$($T x)
{
#ifdef __CUDA_ARCH__
    return __popcll(($U)x);
#else
    return __builtin_popcountll(($U)x);
#endif
}

//: kcc_not_local
/* The same address, global or shared. Unless it is hidden, nvcc warns of local ones that never get this far. */
template <typename T> static inline __device__ T *kcc_not_local(T *place)
{
    size_t offset = __isShared(place) ? __cvta_generic_to_shared(place) : __cvta_generic_to_global(place);
    asm("" : "+l"(offset));
    return (T *)(__isShared(place) ? __cvta_shared_to_generic(offset) : __cvta_global_to_generic(offset));
}

//: atomic_load
static inline __device__ $T $$(const $T *place)
{
    return *(const volatile $T *)place;
}

//: atomic_cmpxchg kcc_not_local
static inline __device__ $T $$($T *place, $T expected, $T value)
{
    if (!__isLocal(place))
        return atomicCAS(($W *)kcc_not_local(place), expected, value);
    $T old = *place;
    *place = old == expected ? value : old;
    return old;
}

//: atomic_native kcc_not_local
static inline __device__ $T $$($T *place, $T value)
{
    if (!__isLocal(place))
        return $A(($W *)kcc_not_local(place), value);
    $T old = *place;
    *place = $E;
    return old;
}

//: atomic_loop <string.h> kcc_not_local
static inline __device__ $T $$($T *place, $T value)
{
    for ($B seen = *(volatile $B *)place, expected, wanted;;) {
        $T old;
        memcpy(&old, &seen, sizeof old);
        $T updated = $E;
        if (__isLocal(place)) {
            *place = updated;
            return old;
        }
        memcpy(&wanted, &updated, sizeof wanted);
        expected = seen;
        seen = atomicCAS(($B *)kcc_not_local(place), expected, wanted);
        if (seen == expected)
            return old;
    }
}

//: clz
static inline __host__ __device__ int $$($T x)
{
#ifdef __CUDA_ARCH__
    return sizeof x == 8 ? __clzll(x) : __clz(x);
#else
    return x ? __builtin_clzll(($U)x) - 8 * (8 - (int)sizeof x) : 8 * (int)sizeof x;
#endif
}

//: kcc_unaligned <string.h>
/* A caller need not align a vector as the device does. */
template <typename T> static inline T kcc_unaligned(const void *from)
{
    T value;
    memcpy(&value, from, sizeof value);
    return value;
}

//: kcc_float_bits <stdint.h> <string.h>
static inline __host__ __device__ uint32_t kcc_float_bits(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

//: kcc_bits_float <stdint.h> <string.h>
static inline __host__ __device__ float kcc_bits_float(uint32_t bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

//: kcc_double_bits <stdint.h> <string.h>
static inline __host__ __device__ uint64_t kcc_double_bits(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

//: kcc_bits_double <stdint.h> <string.h>
static inline __host__ __device__ double kcc_bits_double(uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

//: kcc_device_half_to_float <stdint.h>
/* A half is kept as its bits. */
static inline __device__ float $$(uint16_t half)
{
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half));
    return x;
}

//: kcc_device_float_to_half <stdint.h>
static inline __device__ uint16_t $$(float x)
{
    uint16_t half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(x));
    return half;
}

//: kcc_device_double_to_half <stdint.h>
static inline __device__ uint16_t $$(double x)
{
    uint16_t half;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(half) : "d"(x));
    return half;
}

//: mixed_enums
/* As in C, the constants of every enum are ints. */
#pragma GCC diagnostic ignored "-Wenum-compare"

//: kcc_ordinary_reciprocal <math.h>
/* Correctly rounded, unless it gives NaN or less than 1e-30. */
static inline __device__ float $$(float x)
{
    float rough;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(x));
    return fmaf(rough, fmaf(-x, rough, 1.0f), rough);
}

//: kcc_ordinary_quotient kcc_ordinary_reciprocal
/* Correctly rounded, unless it gives NaN, or it or `x` is less than 1e-30. */
static inline __device__ float $$(float x, float y)
{
    const float inverse = kcc_ordinary_reciprocal(y), rough = x * inverse;
    return fmaf(inverse, fmaf(-y, rough, x), rough);
}

//: kcc_ordinary_sqrt <math.h>
/* Correctly rounded, unless it gives NaN or less than 1e-15. */
static inline __device__ float $$(float x)
{
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    const float rough = x * inverse;
    return fmaf(fmaf(-rough, rough, x), 0.5f * fabsf(inverse), rough);
}
