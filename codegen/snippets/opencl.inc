For OpenCL C. In an atomic, $T is its type, $S its address space, $B an unsigned type of the same size, $A the native
function, $C the compare-and-swap of that size, and $E the new value. For PTX, $P is the rest of the instruction's
name, and $R the kind of its registers.

//: doubles
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

//: exact_doubles doubles
#ifndef cl_khr_fp64
#error "This needs double precision. The compiler would take its constants for floats."
#endif

//: wide_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

//: popcount
static inline int $$($T x)
{
    return popcount(x);
}

//: ilogb
static inline int $$($T x)
{
    return isnan(x) ? INT_MIN : ilogb(x);
}

//: atomic_load
static inline $T $$($Sconst volatile $T *place)
{
    return *place;
}

//: atomic_cmpxchg
static inline $T $$($S$T *place, $T expected, $T value)
{
    return $C(place, expected, value);
}

//: atomic_native
static inline $T $$($S$T *place, $T value)
{
    return $A(place, value);
}

//: atomic_loop
static inline $T $$($S$T *place, $T value)
{
    for ($B expected = 0;;) {
        $T old = as_$T(expected);
        $B seen = $C(($S$B *)place, expected, as_$B($E));
        if (seen == expected)
            return old;
        expected = seen;
    }
}

//: atomic_real_add
static inline $T $$($S$T *place, $T value)
{
#ifdef KCC_HAS_PTX
    $T old;
    __asm__ volatile("atom.$P %0, [%1], %2;" : "=$R"(old) : "l"(place), "$R"(value) : "memory");
    return old;
#else
    for ($B expected = 0;;) {
        $B seen = $C(($S$B *)place, expected, as_$B(as_$T(expected) + value));
        if (seen == expected)
            return as_$T(seen);
        expected = seen;
    }
#endif
}

//: private_cmpxchg
static inline $T $$($T *place, $T expected, $T value)
{
    $T old = *place;
    *place = old == expected ? value : old;
    return old;
}

//: private_atomic
static inline $T $$($T *place, $T value)
{
    $T old = *place;
    *place = $E;
    return old;
}

//: clz
static inline int $$($T x)
{
    return clz(x);
}

//: kcc_half_to_float
/* A half is kept as its bits. */
static inline float kcc_half_to_float(ushort bits)
{
    return vload_half(0, (const half *)&bits);
}

//: kcc_float_to_half
static inline ushort kcc_float_to_half(float x)
{
    ushort bits;
    vstore_half_rte(x, 0, (half *)&bits);
    return bits;
}

//: kcc_double_to_half doubles kcc_float_to_half
/* The bits that a float lacks are gathered into its last, so that only the second conversion rounds. */
static inline ushort kcc_double_to_half(double x)
{
    ulong bits = as_ulong(x), lost = 0x1FFFFFFF;
    return kcc_float_to_half((float)as_double((bits | ((bits & lost) + lost)) & ~lost));
}

//: double_formats doubles
/* Without the l of %lf, PoCL rounds a double to a float. */
#pragma clang diagnostic ignored "-Wformat"

//: kcc_ordinary_reciprocal
/* Correctly rounded, unless it gives NaN or less than 1e-30. */
static inline float $$(float x)
{
#if defined KCC_HAS_PTX && !defined __FAST_RELAXED_MATH__
    float rough;
    __asm__("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(x));
    return fma(rough, fma(-x, rough, 1.0f), rough);
#else
    return 1.0f / x;
#endif
}

//: kcc_ordinary_quotient kcc_ordinary_reciprocal
/* Correctly rounded, unless it gives NaN, or it or `x` is less than 1e-30. */
static inline float $$(float x, float y)
{
#if defined KCC_HAS_PTX && !defined __FAST_RELAXED_MATH__
    const float inverse = kcc_ordinary_reciprocal(y), rough = x * inverse;
    return fma(inverse, fma(-y, rough, x), rough);
#else
    return x / y;
#endif
}

//: kcc_ordinary_sqrt
/* Correctly rounded, unless it gives NaN or less than 1e-15. */
static inline float $$(float x)
{
#if defined KCC_HAS_PTX && !defined __FAST_RELAXED_MATH__
    float inverse;
    __asm__("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    const float rough = x * inverse;
    return fma(fma(-rough, rough, x), 0.5f * fabs(inverse), rough);
#else
    return sqrt(x);
#endif
}

//: kcc_has_warps
/* A macro, so that no other device's compiler sees the barriers that it guards. */
#ifdef KCC_HAS_PTX
#define kcc_has_warps() 1
#else
#define kcc_has_warps() 0
#endif

//: kcc_shuffle
#ifdef KCC_HAS_PTX
#define KCC_SHUFFLE(way, last_lane, value, lanes) ({                                \
    union { __typeof__(+(value)) whole; int words[2]; } moved = {value};            \
    for (int word = 0; word < (int)sizeof moved.whole / 4; word++)                  \
        __asm__ volatile("shfl.sync." way ".b32 %0, %0, %1, " last_lane ", -1;"     \
                         : "+r"(moved.words[word]) : "r"(lanes));                   \
    moved.whole;                                                                    \
})
#else
#define KCC_SHUFFLE(way, last_lane, value, lanes) (value)
#endif

//: kcc_from_partner kcc_shuffle
#define kcc_from_partner(value, lane_bit) KCC_SHUFFLE("bfly", "31", value, lane_bit)

//: kcc_from_below kcc_shuffle
#define kcc_from_below(value, distance) KCC_SHUFFLE("up", "0", value, distance)

//: kcc_meet_warp
static inline void kcc_meet_warp(void)
{
#ifdef KCC_HAS_PTX
    __asm__ volatile("bar.warp.sync -1;" ::: "memory");
#endif
}
