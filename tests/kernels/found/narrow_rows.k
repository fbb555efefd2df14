// case: n=33 m=1
// case: n=33 m=3
// case: n=300 m=8
// With one work-item along x, PoCL 3.1 takes the innermost loop for uniform, and then runs an iteration twice.
kernel int narrow_rows(int n, int m, inout int a[n][m])
{
    int sum = 0;
    parallel reduce(+: sum) for (int i = 0; i < n; i++)
        parallel for (int j = 0; j < m; j++)
            sum += a[i][j]++;
    return sum;
}
