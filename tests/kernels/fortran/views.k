// case: n=1 m=1
// case: n=301 m=7
// The same memory in other shapes and types.
static long trace(int n, const int square[n][n])
{
    long s = 0;
    for (int i = 0; i < n; i++) s += square[i][i];
    return s;
}

static int flat_sum(int count, const int *p) { int s = 0; for (int i = 0; i < count; i++) s += p[i]; return s; }
static int above(int m, const int *cell) { return cell[-m]; }
static int row_before(int m, const int (*row)[m], int k) { return row[-1][k]; }
static int low_byte(const uchar *p) { return p[0]; }

kernel void views(int n, int m, inout int a[n][m][m], inout uint w[n], out long r[n][8])
{
    int (*wide)[m * m] = (int (*)[m * m])a;
    uchar *bytes = (uchar *)w;
    parallel for (int i = 0; i < n; i++) {
        r[i][0] = trace(m, (const int (*)[m])wide[i]);
        wide[i][m * m - 1] += 1000;
        r[i][1] = a[i][m - 1][m - 1] + flat_sum(m * m, &a[i][0][0]);
        bytes[4 * i + 3] = 200;
        r[i][2] = w[i];
        r[i][3] = ((int *)w)[i] + low_byte((const uchar *)&w[i] + 3);
        r[i][4] = m > 1 ? above(m, &wide[i][m + 1]) + row_before(m, a[i] + 1, 2) : 0;
        float f = a[i][0][0] + 0.5f;
        r[i][5] = ((const uchar *)&f)[2] + 256 * ((const uchar *)&f)[3];
        int block[2][3] = { { 1, 2, 3 }, { 4, 5, i } };
        int (*turned)[2] = (int (*)[2])block, (*all)[2][3] = &block;
        r[i][6] = turned[2][1] * 10 + turned[1][0] + 100 * (*all)[1][0];
        r[i][7] = (bytes + 4 * i - (uchar *)w) + (&wide[i] - wide);
    }
}
