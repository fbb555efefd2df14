// case: n=300
// Calls in one statement that differ only in a constant's type, the sign of a zero, or a NaN.
static const long five = 5;
static const double half_of = 0.5, minus_zero = -0.0, odd[2] = { NAN, 1 };
static double keep(double x, double y) { return x * y; }

kernel void lookalike_calls(int n, in int a[n], out long r[n][5], out double d[n][7])
{
    parallel for (int i = 0; i < n; i++) {
        int k = a[i] % 32;
        bool b = i & 1;
        long far = (long)a[i] << 40;
        float f = a[i] / 7.0f;
        r[i][0] = (1u << k) + (1L << k) * 3 + (0x80000000u >> k) - (0x80000000L >> k << 1);
        r[i][1] = (i % 3 ? b : far) | min(k, b);
        r[i][2] = (b ? 1 : 0) + (b ? 1L : 0L) * far + ((b ? 1L : 0L) << 40);
        r[i][3] = ((5u + k) << 30) + ((five + k) << 30) + ((5 + k) >> 1) + ((five + k) >> 1 << 40);
        r[i][4] = (3u << k) + (3ul << k);
        d[i][0] = (b ? 0.5f : 1.0f) / 3 + (b ? 0.5 : 1.0) / 3;
        d[i][1] = sqrtf(0.5f * f) - sqrt(half_of * f);
        d[i][2] = (1 / keep(0.0, f + 1) > 0) + 2 * (1 / keep(-0.0, f + 1) > 0) + 4 * (1 / keep(minus_zero, f + 1) > 0);
        d[i][3] = fmax(NAN, f) + fmax(1000, f);
        d[i][4] = fmax(odd[0], f) + fmax(odd[1], f);
        d[i][5] = copysign(f, 0.0) - copysign(f, -0.0);
        d[i][6] = fmin(b ? NAN : f, 20) + (b ? 1.0f : f);
    }
}
