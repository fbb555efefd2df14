For CUDA's products of doubles.

//: kcc_has_group_memory
static inline bool kcc_has_group_memory(int bytes)
{
    int device = 0, most = 0;
    return cudaGetDevice(&device) == cudaSuccess &&
           cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device) == cudaSuccess &&
           bytes <= most;
}

//: kcc_start_copy <cuda_pipeline_primitives.h>
static __device__ __forceinline__ void kcc_start_copy(double *shared, const double *global, int bytes)
{
    __pipeline_memcpy_async(shared, global, bytes);
}

//: kcc_kept_address <stdint.h>
/* The compiler cannot see through it, and so keeps it in a register. */
static __device__ __forceinline__ uint64_t kcc_kept_address(const double *place)
{
    uint64_t address = (uint64_t)place;
    asm("" : "+l"(address));
    return address;
}

//: kcc_along_line <stdint.h>
static __device__ __forceinline__ const double *kcc_along_line(uint64_t address, int steps)
{
    return (const double *)address + steps;
}

//: kcc_close_copies <cuda_pipeline_primitives.h>
/* Ends a batch of this thread's copies. */
static __device__ __forceinline__ void kcc_close_copies()
{
    __pipeline_commit();
}

//: kcc_await_copies <cuda_pipeline_primitives.h>
/* Waits for all but the latest batches. */
static __device__ __forceinline__ void kcc_await_copies(int batches)
{
    __pipeline_wait_prior(batches);
}

//: kcc_add_fragment <math.h>
/* A warp adds `sign` times the product of 16 by 8 and 8 by 8 elements of shared memory to its sums. Thread 4g + q holds
 * columns 2q and 2q + 1, of row g in `upper` and of row g + 8 in `lower`. */
static __device__ __forceinline__ void kcc_add_fragment(double *upper, double *lower, int sign, const double *a,
                                                        int a_row, int a_step, const double *b, int b_column,
                                                        int b_step)
{
    const int g = threadIdx.x % 32 / 4, q = threadIdx.x % 4;
#if __CUDA_ARCH__ >= 800
    a += g * a_row + q * a_step;
    b += g * b_column + q * b_step;
    const double a0 = a[0], a1 = a[8 * a_row], a2 = a[4 * a_step], a3 = a[8 * a_row + 4 * a_step];
    const double b0 = sign < 0 ? -b[0] : b[0], b1 = sign < 0 ? -b[4 * b_step] : b[4 * b_step];
#if __CUDA_ARCH__ >= 900
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
                 : "d"(a0), "d"(a1), "d"(a2), "d"(a3), "d"(b0), "d"(b1));
#else
#pragma unroll
    for (int part = 0; part < 4; part++) {
        double *sums = part % 2 ? lower : upper;
        const double left = part == 0 ? a0 : part == 1 ? a1 : part == 2 ? a2 : a3, right = part < 2 ? b0 : b1;
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                     : "+d"(sums[0]), "+d"(sums[1])
                     : "d"(left), "d"(right));
    }
#endif
#else
#pragma unroll 1
    for (int step = 0; step < 8; step++) {
#pragma unroll
        for (int column = 0; column < 2; column++) {
            const double right = sign * b[(2 * q + column) * b_column + step * b_step];
            upper[column] = fma(a[g * a_row + step * a_step], right, upper[column]);
            lower[column] = fma(a[(g + 8) * a_row + step * a_step], right, lower[column]);
        }
    }
#endif
}
