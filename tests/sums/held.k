// case: m=0 n=40 skip=0
// case: m=67 n=32 skip=0
// case: m=5 n=131 skip=0
// case: m=9 n=260 skip=1
// case: m=3 n=4096 skip=0
// case: m=2 n=4095 skip=0
// case: m=2 n=4097 skip=0
// case: m=2 n=8192 skip=4
// case: m=2 n=8196 skip=0
/* Rows that several loops pass over, at each side of the lengths that registers hold. */
static void mirror(int m, int n, const int from[m][n], int to[m][n])
{
    parallel for (int i = 0; i < m; i++) {
        int sum = 0;
        parallel reduce(+: sum) for (int j = 0; j < n; j++)
            sum += from[i][j];
        parallel for (int j = 0; j < n; j++)
            to[i][j] = sum;
        parallel reduce(^: sum) for (int j = 0; j < n; j++)
            sum ^= from[i][j] + j;
        parallel for (int j = 0; j < n; j++)
            to[i][j] += sum;
    }
}

kernel long held(int m, int n, int skip, in float x[m * n + skip], in float gain[n], out float y[m][n],
                 inout int a[m][n], inout int b[m][n], inout short c[m][n + 8], out int found[m],
                 inout int fixed[2][3][160])
{
    /* A stored row is read again, and each loop has a temporary of its own for the subscript. */
    parallel for (int i = 0; i < m; i++) {
        float top = -INFINITY, total = 0;
        parallel reduce(max: top) for (int j = 0; j < n; j++) {
            const int at = skip + i * n + j;
            top = max(top, x[at]);
        }
        parallel reduce(+: total) for (int k = 0; k < n; k++) {
            const int at = skip + i * n + k;
            y[i][k] = top - x[at];
            total += y[i][k];
        }
        parallel for (int j = 0; j < n; j++)
            y[i][j] *= gain[j] / total;
    }

    /* The row of `a` is stored under a test, and that of `b` is also reached between the loops. */
    long all = 0;
    parallel reduce(+: all) for (int i = 0; i < m; i++) {
        int best = -1, where = -1;
        parallel reduce(argmax: best, where) for (int j = 0; j < n; j++) {
            b[i][j] += j;
            if (c[i][j + 8] > best) {
                best = c[i][j + 8];
                where = j;
            }
        }
        found[i] = where + b[i][n / 2];
        b[i][0] = best;
        parallel reduce(+: all) for (int j = 0; j < n; j++) {
            if (a[i][j] > c[i][j + 8])
                a[i][j] = best + b[i][j];
            all += c[i][j + 8];
        }
    }

    /* The range starts within the row, which is changed in place. */
    parallel for (int i = 0; i < m; i++) {
        int sum = 0;
        parallel reduce(+: sum) for (int j = skip; j < n; j++)
            sum += c[i][j];
        parallel for (int j = skip; j < n; j++)
            c[i][j] -= sum % 100;
    }

    /* The sizes are constants, and the rows lie along two axes. */
    parallel for (int s = 0; s < 2; s++)
        parallel for (int i = 1; i < 3; i++) {
            int least = 1000;
            parallel reduce(min: least) for (int j = 0; j < 160; j++)
                least = min(least, fixed[s][i][j] + j);
            parallel for (int j = 0; j < 160; j++)
                fixed[s][i][j] -= least * (s + i);
        }

    mirror(m, n, b, b);
    return all;
}
