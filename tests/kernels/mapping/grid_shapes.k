// case: m=0 n=5
// case: m=3 n=70001
// case: m=70001 n=3
// case: m=33 n=1025
// Every element is visited once, whichever way the nest leans, however deep it is and wherever its bounds come from.
kernel long grid_shapes(int m, int n, inout int flat[m][n], inout int deep[2][m][3][2][n], inout int ragged[m][n])
{
    parallel for (int i = 0; i < m; i++)
        parallel for (int j = 0; j < n; j++)
            flat[i][j] += i - j;
    parallel for (int a = 0; a < 2; a++)
        parallel for (int i = 0; i < m; i++)
            parallel for (int b = 2; b >= 0; b--)
                parallel for (int c = 0; c < 2; c++)
                    parallel for (long j = 0; j < n; j++)
                        deep[a][i][b][c][j] += a + 2 * b + 7 * c + j;
    long visits = 0;
    parallel reduce(+: visits) for (int i = 0; i < m; i++) {
        const int length = (i * 37 + 2) % (n + 1);
        parallel for (int j = i % 2; j < length; j++) {
            if (j % 5 == 4)
                continue;
            ragged[i][j] += length;
            visits++;
        }
    }
    // What comes before the inner loop, and its first value, are read before any of its iterations stores.
    parallel for (int i = 0; i < m; i++) {
        int pivot = flat[i][0];
        parallel for (int j = 0; j < n; j++)
            flat[i][j] -= pivot;
    }
    parallel for (int i = 0; i < m; i++)
        parallel for (int j = ragged[i][n - 1] % 2; j < n; j++)
            ragged[i][j] += 1;
    return visits;
}
