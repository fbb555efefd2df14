// case: n=1 k=1
// case: n=2003 k=0x8000000000000001
// case: n=2003 k=12345678901234567
// 64-bit unsigned arithmetic, and conversions at the edges of every type.
kernel ulong unsigned64(int n, ulong k, in int a[n], out ulong r[n][16], out double d[n][4])
{
    ulong edges[] = { 0, 1, 0x7FFFFFFFFFFFFFFF, 0x8000000000000000, 0x8000008000000001, 0x8000000000000401, ULONG_MAX };
    parallel for (int i = 0; i < n; i++) {
        ulong x = i < 49 ? edges[i % 7] : (a[i] + i) * 0x9E3779B97F4A7C15ul;
        ulong y = i < 49 ? edges[i / 7] : x * x >> a[i] % 64;
        r[i][0] = x + y;
        r[i][1] = x - y;
        r[i][2] = x * y;
        r[i][3] = y ? x / y : 0;
        r[i][4] = y ? x % y : 0;
        r[i][5] = x / k + x % k * 3;
        r[i][6] = x / 8 + x % 8 + x / 0x8000000000000000 + x % 0x8000000000000000 + (uint)x / 0x80000000u;
        r[i][7] = (x < y) + 2 * (x >= k) + 4 * (x + 1 > x) + 8 * (x * 2 / 2 == x);
        r[i][8] = -x ^ ~y;
        r[i][9] = min(x, y) + 3 * max(x, k) + popcount(x);
        r[i][10] = (ulong)(1e19 + 4096.0 * a[i]) + (ulong)(a[i] + 0.9);
        r[i][11] = (ulong)(1.8e19f - 1e17f * a[i]);
        r[i][12] = (uchar)x + (ushort)y + (ulong)(char)x + (ulong)(short)y + (ulong)(int)x;
        r[i][13] = (uchar)(a[i] * 2.5) + (ushort)(a[i] * 600.5f) + (long)x / 7 + ((long)x >> 5);
        r[i][14] = a[(uint)i] + a[(ulong)i] + a[(uchar)(i % 200)];
        r[i][15] = (x << a[i] % 64 | 1) + LONG_MIN + (a[i] > INT_MIN) + (char)-128 * a[i];
        d[i][0] = x;
        d[i][1] = (float)x;
        d[i][2] = (long)x + 0.5f;
        d[i][3] = (uchar)x * 0.5f + (bool)y;
    }
    return k * k;
}
