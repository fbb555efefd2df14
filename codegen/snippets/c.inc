What the whole C family can share. In a built-in, $T is its type, $U that type unsigned, and $F "f" for float.

//: KCC_TRY
#define KCC_TRY(call)            \
    do {                         \
        int kcc_failed = (call); \
        if (kcc_failed)          \
            return kcc_failed;   \
    } while (0)

//: KCC_FAILURE
/* Statuses from here on stand for the rows of kcc_failures. */
#define KCC_FAILURE 100

//: kcc_product <stdint.h>
/* Negative if either factor is, or if the product is too large for any array. */
static inline int64_t kcc_product(int64_t a, int64_t b)
{
    return a < 0 || b < 0 || (double)a * b > 4e18 ? -1 : a * b;
}

//: min
static inline $T $$($T a, $T b)
{
    return b < a ? b : a;
}

//: max
static inline $T $$($T a, $T b)
{
    return a < b ? b : a;
}

//: abs
static inline $T $$($T x)
{
    return x > 0 ? x : -x;
}

//: rsqrt <math.h>
static inline $T $$($T x)
{
    return 1 / sqrt$F(x);
}

//: popcount
static inline int $$($T x)
{
    int count = 0;
    for ($U bits = x; bits; bits &= bits - 1)
        count++;
    return count;
}
