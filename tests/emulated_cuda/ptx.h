/* The PTX instructions that generated code spells out. Each takes the operands of its asm statement, in order. */
#ifndef EMULATED_PTX_H
#define EMULATED_PTX_H

#include <math.h>
#include <stdint.h>

#include "fibres.h"

namespace ptx
{

inline void cvt_f32_f16(float &to, uint16_t from)
{
    _Float16 half;
    memcpy(&half, &from, sizeof half);
    to = (float)half;
}

inline void cvt_rn_f16_f64(uint16_t &to, double from)
{
    _Float16 half = (_Float16)from;
    memcpy(&to, &half, sizeof to);
}

inline void cvt_rn_f16_f32(uint16_t &to, float from)
{
    cvt_rn_f16_f64(to, from);
}

inline float flushed(float x)
{
    return fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x;
}

inline void rcp_approx_ftz_f32(float &to, float from)
{
    to = flushed(1 / flushed(from));
}

inline void rsqrt_approx_ftz_f32(float &to, float from)
{
    to = (float)(1 / sqrt((double)flushed(from)));
}

/* Of each 8 by 4 part of A and 4 by 8 part of B, a lane holds one element, and two of each 8 by 8 part of the sum. */
template <int ROW_PARTS, int DEPTH_PARTS> struct Fragments {
    double a[DEPTH_PARTS][ROW_PARTS], b[DEPTH_PARTS];

    double add_products(double sum, int element) const
    {
        int row = emulated::lane() / 4, column = emulated::lane() % 4 * 2 + element % 2;
        return emulated::exchange(~0u, *this, [&](auto of) {
            for (int k = 0; k < 4 * DEPTH_PARTS; k++)
                sum = fma(of(row * 4 + k % 4).a[k / 4][element / 2], of(column * 4 + k % 4).b[k / 4], sum);
            return sum;
        });
    }
};

inline void mma_sync_aligned_m8n8k4_row_col_f64_f64_f64_f64(double &c0, double &c1, double a, double b)
{
    const Fragments<1, 1> mine = {{{a}}, {b}};
    c0 = mine.add_products(c0, 0);
    c1 = mine.add_products(c1, 1);
}

inline void mma_sync_aligned_m16n8k8_row_col_f64_f64_f64_f64(double &c0, double &c1, double &c2, double &c3, double a0,
                                                             double a1, double a2, double a3, double b0, double b1)
{
    const Fragments<2, 2> mine = {{{a0, a1}, {a2, a3}}, {b0, b1}};
    double *sums[] = {&c0, &c1, &c2, &c3};
    for (int element = 0; element < 4; element++)
        *sums[element] = mine.add_products(*sums[element], element);
}

} // namespace ptx

#endif
