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

static inline cudaStream_t kcc_stream(const krt_call *context)
{
    return (cudaStream_t)krt_call_stream(context);
}

static int kcc_launched(const char *kernel)
{
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        return krt_fail(KRT_ERROR_LAUNCH, "cannot launch %s: %s", kernel, cudaGetErrorString(error));
    return 0;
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

//: atomic_load
static inline __device__ $T $$(const $T *place)
{
    return *(const volatile $T *)place;
}

//: atomic_cmpxchg
static inline __device__ $T $$($T *place, $T expected, $T value)
{
    if (!__isLocal(place))
        return atomicCAS(($W *)place, expected, value);
    $T old = *place;
    *place = old == expected ? value : old;
    return old;
}

//: atomic_native
static inline __device__ $T $$($T *place, $T value)
{
    if (!__isLocal(place))
        return $A(($W *)place, value);
    $T old = *place;
    *place = $E;
    return old;
}

//: atomic_loop <string.h>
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
        seen = atomicCAS(($B *)place, expected, wanted);
        if (seen == expected)
            return old;
    }
}
