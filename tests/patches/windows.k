// case: l=9 m=17 n=48 first=3
// case: l=12 m=21 n=40 first=4
// case: l=13 m=18 n=39 first=3
// case: l=12 m=35 n=260 first=7
/* Stencils that reach past both ends of a pack, up to the first and last elements of their arrays. */
kernel void windows(int l, int m, int n, int first, in float a[m][n], inout float b[m][n], in int u[l][m][n],
                    inout int v[l][m][n], in short padded[m + 4][n + 8], out short c[m][n], in double line[m * n],
                    inout double smooth[m * n])
{
    double spare[m * n];
    parallel for (int i = 0; i < m - 1; i++)
        parallel for (int j = first; j < n - first; j++)
            b[i][j] = a[i][j - 3] + 2 * a[i][j] + 3 * a[i][j - 1] + 4 * a[i + 1][j] + 5 * a[i + 1][j + 3] +
                      (j < n - 9 ? a[i + 1][j + 2] : 0) + (j > 8 ? a[i + 1][j - 2] : 0);

    /* No row's own column is loaded. */
    parallel for (int i = 1; i < m; i++)
        parallel for (int j = 1; j < n - 2; j++)
            b[i][j] += a[i][j - 1] - 2 * a[i][j + 2] + 3 * a[i - 1][j - 1] - 5 * a[i - 1][j + 2];

    parallel for (int i = 2; i < l - 2; i++)
        parallel for (int j = 1; j < m - 1; j++)
            parallel for (int k = 2; k < n - 2; k++) {
                int sum = 0;
                for (int r = 1; r <= 2; r++)
                    sum = 3 * sum + u[i - r][j - 1][k - r] - u[i + r][j + 1][k + r] +
                          u[i - r][j - 1][k] * u[i + r][j + 1][k];
                v[i][j][k] = sum;
            }

    parallel for (int i = 0; i < m; i++)
        parallel for (int j = 0; j < n; j++) {
            int sum = 0;
            for (int di = 0; di < 2; di++)
                for (int dj = 0; dj < 4; dj++)
                    sum += (di + 2 * dj) * padded[i + di][j + dj];
            c[i][j] = sum;
        }

    /* The pointers have no extents of their own. */
    parallel for (int i = 0; i < m * n; i++)
        spare[i] = line[i];
    double *now = spare, *next = smooth;
    for (int step = 0; step < 2; step++) {
        parallel for (int i = 1; i < m - 1; i++)
            parallel for (int j = 1; j < n - 1; j++)
                next[i * n + j] =
                    now[i * n + j - 1] + 2 * now[i * n + j + 1] - now[(i - 1) * n + j] * now[(i + 1) * n + j];
        double *old = now;
        now = next;
        next = old;
    }
    parallel for (int i = 0; i < m * n; i++)
        smooth[i] += now[i];

    /* The only whole pack of each row is the second. */
    parallel for (int i = 0; i < m; i++)
        parallel for (int j = 0; j < n; j++)
            c[i][j] += padded[i + 3][j + 8] - 2 * padded[i + 3][j + 3] + 3 * padded[i + 4][j + 8];

    parallel for (int i = first; i < m * n - 3; i++)
        smooth[i] += line[i - 3] + 2 * line[i - 2] + 3 * line[i] + 4 * line[i + 1];
}
