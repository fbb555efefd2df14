// case: n=3 zero=0
// case: n=300 zero=0
// Constants that a Fortran compiler would refuse or warn of, if it were shown them.
// Compilers may warn of this: gcc does of the source itself.
static const int two = 2, none = 0;
static const uint top = 0x80000000u;
static const double third = 1.0 / 3, tiny = 1e-300;
static const int small[3] = { 5, 0, INT_MIN };
static const float odd[5] = { INFINITY, -INFINITY, NAN, 0x1p-149f, -0.0f };
static const char narrow[3] = { -128, 127, -1 };
static const bool truths[3] = { true, false, true };
static const float long_odd[400] = { INFINITY, -1.5f, [200] = NAN, -INFINITY, FLT_MAX, 0x1p-140f, [399] = -0.0f };
static const long rows[60][3][2] = { { { LONG_MIN, 1L << 40 } }, [7] = { [2] = { -1, LONG_MAX } } };
static const struct { short s; uint u[2]; bool b; } many[100] = { { -32768, { 0xFFFFFFFF }, true }, [98] = { 1 } };

kernel void constant_traps(int n, int zero, in int a[n], out double d[n][16], out long r[n][12])
{
    parallel for (int i = 0; i < n; i++) {
        d[i][0] = 1.0 / 0.0 * (i - 1);
        d[i][1] = -1.0f / none;
        d[i][2] = DBL_MAX * two;
        d[i][3] = tiny * tiny + (float)tiny;
        d[i][4] = (float)(1 / tiny);
        d[i][5] = 0.0 / 0.0;
        d[i][6] = sqrt(-1.0) + sqrt(2.0) / 2;
        d[i][7] = odd[i % 5] + odd[0] * odd[3];
        d[i][8] = 1 / odd[i % 5];
        d[i][9] = 1 / long_odd[i < 2 ? i : i < 6 ? 198 + i : 399];
        d[i][10] = a[i] / 0.0f + fmod(a[i], 0);
        d[i][11] = 1 / (-0.0 * a[i]) + FLT_MIN / 8;
        d[i][12] = -third * a[i] - -third * two + a[i] * -third;
        d[i][13] = fmax(NAN, a[i]) + fmin(INFINITY, a[i]) + max(-INFINITY, a[i]);
        d[i][14] = a[i] / (two * third) / 7 * (1 / two);
        d[i][15] = 0x1p-1074 * a[i] + DBL_MIN / two;
        r[i][0] = zero ? 1 / none + a[i] % none + small[0] / small[1] : 7 / two;
        r[i][1] = zero ? (a[i] << 40) + (a[i] >> -1) + small[3] + a[-1] : small[0] / two;
        r[i][2] = top + top + top / two + (char)top + (short)(two * 20000);
        r[i][3] = (long)small[2] + small[i % 3] / 2 + narrow[i % 3] + truths[i % 3] + truths[0];
        r[i][4] = rows[i % 60][i % 3][i % 2] + (rows[7][2][i % 2] >> 8) * (i == 1);
        r[i][5] = many[i % 100].s + (long)many[i % 100].u[0] + many[i % 100].b;
        r[i][6] = zero ? (int)1e30 + (int)(third * 1e30) : (int)(third * 10);
        int v[4] = { 1, 2, 3, a[i] }, s = 0;
        for (int j = 0; j < 4; j++) {
            if (j > 0) s += v[j - 1];
            if (j < 3) s += 10 * v[j + 1];
        }
        for (int j = 0; j <= i; j++)
            if (j) s += a[j - 1];
        for (int j = 5; j < two; j++) s = 0;
        for (int j = 0; j > 3; j--) s = 0;
        r[i][7] = s;
        char c = -128;
        short h = -32768;
        r[i][8] = (long)c * h + (a[i] == INT_MIN) + (INT_MAX - a[i]);
        switch (a[i] < 50 ? INT_MIN : INT_MAX) {
        case INT_MIN: r[i][9] = 1; break;
        case INT_MAX: r[i][9] = 2;
        }
        r[i][10] = abs(-two) + min(two, 7) + popcount(top) + (two > 1 && !none) + (two ? 3 : 4);
        r[i][11] = (two << 30) + (-two >> 1) + ~two + two % 2;
    }
}
