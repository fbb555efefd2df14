// case: l=1 m=1 n=1 shift=0
// case: l=0 m=9 n=40 shift=0
// case: l=11 m=19 n=48 shift=0
// case: l=6 m=18 n=36 shift=1
// case: l=10 m=18 n=37 shift=0
// case: l=11 m=34 n=46 shift=0
// case: l=7 m=35 n=1072 shift=4
/* Stencils of two to four dimensions. `shift` moves the arrays off their alignment. */
static void relax(int m, int n, const float from[m][n], float to[m][n])
{
    parallel for (int i = 1; i < m - 1; i++)
        parallel for (int j = 1; j < n - 1; j++)
            to[i][j] = 0.2f * (from[i][j] + from[i][j - 1] + from[i][j + 1] + from[i - 1][j] + from[i + 1][j]);
}

static void diffuse(int l, int m, int n, const float u[l][m][n], float v[l][m][n])
{
    parallel for (int k = 1; k < n - 1; k++)
        parallel for (int i = 1; i < l - 1; i++)
            parallel for (int j = 1; j < m - 1; j++)
                v[i][j][k] = u[i][j][k] + 2 * u[i - 1][j][k] + 3 * u[i + 1][j][k] + 4 * u[i][j - 1][k] +
                             5 * u[i][j + 1][k] + 6 * u[i][j][k - 1] + 7 * u[i][j][k + 1];
}

kernel void stencils(int l, int m, int n, int shift, inout float a[m][n], inout float b[m][n],
                     in float u[l * m * n + 4], inout float v[l * m * n + 4], in double ghost[l + 2][m + 2][n + 2],
                     inout double next[l + 2][m + 2][n + 2], in uchar image[m][n], inout uchar blurred[m][n],
                     inout float edged[m][n], in int batch[2][l][m][n], inout int sums[2][l][m][n])
{
    relax(m, n, a, b);
    relax(m, n, b, a);
    diffuse(l, m, n, (const float (*)[m][n])&u[shift], (float (*)[m][n])&v[shift]);

    /* The stores start one element into a pack. */
    parallel for (long i = 0; i < l; i++)
        parallel for (long j = 0; j < m; j++)
            parallel for (long k = 0; k < n; k++)
                next[i + 1][j + 1][k + 1] += ghost[i][j + 1][k + 1] - ghost[i + 2][j + 1][k + 1] * ghost[i + 1][j][k + 1] +
                                             ghost[i + 1][j + 1][k + 1] / (1 + ghost[i + 1][j + 1][k + 2]);

    parallel tile(4, 16) for (int i = shift; i < m; i++)
        for (int j = 2 + shift; j < n - 2; j++)
            blurred[i][j] = (image[i][j - 2] + 2 * image[i][j] + image[i][j + 1] + image[max(i - 1, 0)][j]) / 5;

    parallel for (int i = 0; i < m; i++)
        parallel for (int j = 0; j < n; j++) {
            if (i == 0 || j == 0 || i == m - 1 || j == n - 1) {
                edged[i][j] = -1;
            } else {
                edged[i][j] *= 2;
                for (int di = -1; di <= 1; di++)
                    for (int dj = -1; dj <= 1; dj++)
                        edged[i][j] += (di + 3 * dj) * a[i + di][j + dj];
            }
        }

    parallel for (int s = 0; s < 2; s++)
        parallel for (int i = 1; i < l; i++)
            parallel for (int j = 0; j < m; j++)
                parallel for (int k = 0; k < n; k++)
                    sums[s][i][j][k] = batch[s][i][j][k] - 3 * batch[s][i - 1][j][k] + s;
}
