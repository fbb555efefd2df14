For what the threads of a CUDA warp do together. All 32 must make each call.

//: kcc_from_partner
template <typename T> static __device__ __forceinline__ T kcc_from_partner(T value, int lane_bit)
{
    return (T)__shfl_xor_sync(~0u, value, lane_bit);
}

//: kcc_meet_warp
static __device__ __forceinline__ void kcc_meet_warp(void)
{
    __syncwarp();
}

//: kcc_from_below
template <typename T> static __device__ __forceinline__ T kcc_from_below(T value, int distance)
{
    return (T)__shfl_up_sync(~0u, value, distance);
}

//: kcc_from_lane
template <typename T> static __device__ __forceinline__ T kcc_from_lane(T value, int lane)
{
    return __shfl_sync(~0u, value, lane);
}

//: kcc_tile_state
/* Each word of a tile's state holds 32 bits of a value under one of these marks, so no fence is needed. */
enum { KCC_TILE_UNKNOWN, KCC_TILE_TOTAL, KCC_TILE_PREFIX };

//: kcc_post_tile <stdint.h> <string.h> kcc_tile_state
/* Posts the value that the warp's last thread has. */
template <typename T>
static __device__ __forceinline__ void kcc_post_tile(volatile uint64_t *states, int64_t tile, T value, bool is_prefix)
{
    const int words = sizeof(T) > 4 ? 2 : 1;
    const uint64_t mark = is_prefix ? KCC_TILE_PREFIX : KCC_TILE_TOTAL;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    for (int word = 0; word < words && threadIdx.x % 32 == 31; word++)
        states[tile * words + word] = mark << 32 | (uint32_t)(bits >> 32 * word);
}

//: kcc_await_tiles <stdint.h> <string.h> kcc_tile_state
/* Waits for the value of each thread's tile, if that is not before the first. Gives the lowest lane whose value needs no
 * earlier tile's, or 32. */
template <typename T>
static __device__ __forceinline__ int kcc_await_tiles(const volatile uint64_t *states, int64_t tile, T *value)
{
    const int words = sizeof(T) > 4 ? 2 : 1;
    uint64_t low = (uint64_t)KCC_TILE_PREFIX << 32, high = low;
    do {
        if (tile >= 0) {
            high = low = states[tile * words];
            if (words > 1)
                high = states[tile * words + 1];
        }
    } while (__any_sync(~0u, low >> 32 == KCC_TILE_UNKNOWN || low >> 32 != high >> 32));
    const uint64_t bits = high << 32 | (uint32_t)low;
    if (tile >= 0)
        memcpy(value, &bits, sizeof *value);
    const unsigned known = __ballot_sync(~0u, low >> 32 == KCC_TILE_PREFIX);
    return known ? __ffs(known) - 1 : 32;
}
