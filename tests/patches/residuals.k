// case: l=1 m=2 n=40
// case: l=6 m=19 n=48
// case: l=11 m=18 n=37
// case: l=10 m=35 n=300
/* Stencils that also reduce, that loop over their neighbours, or whose spare lanes must not gather or divide. */
kernel long residuals(int l, int m, int n, in int a[m][n], inout int b[m][n], in int u[l][m][n], inout int v[l][m][n],
                      in int table[100], out int change[1])
{
    int worst = 7;
    long total = 1;
    parallel reduce(max: worst) reduce(+: total) for (int i = 1; i < m - 1; i++)
        parallel for (int j = 1; j < n - 1; j++) {
            b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
            worst = max(worst, abs(b[i][j] - a[i][j]));
            if (a[i][j] < 10)
                continue;
            total += b[i][j];
        }
    change[0] = worst;

    parallel for (int i = 1; i < m - 1; i++)
        parallel for (int j = 1; j < n - 1; j++) {
            int sum = b[i][j];
            for (int di = -1; di <= 1; di++)
                for (int dj = 0; dj < 3; dj++) {
                    const int neighbour = a[i + di][j + dj - 1];
                    sum = 2 * sum + table[3 * di + dj + 3] * neighbour;
                }
            b[i][j] = sum;
        }

    parallel reduce(+: total) for (int i = 1; i < l; i++)
        parallel reduce(+: total) for (int j = 0; j < m; j++)
            parallel reduce(+: total) for (int k = 1; k < n - 2; k++)
                total += u[i][j][k] * u[i - 1][j][k];

    parallel for (int i = 1; i < l - 1; i++)
        parallel for (int j = 0; j < m; j++)
            parallel for (int k = 1; k < n - 2; k++)
                v[i][j][k] = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j][k] + table[u[i][j][k - 1]] * table[0];

    parallel for (int i = 1; i < l - 1; i++)
        parallel for (int j = 0; j < m; j++)
            parallel for (int k = 1; k < n; k++)
                v[i][j][k] += (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j][k]) / k;
    return total;
}
