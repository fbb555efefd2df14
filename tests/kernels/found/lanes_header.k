// case: n=0
// case: n=37
// gfortran 12 crashes on an OpenMP loop whose bound makes the same call twice.
kernel void lanes_header(int n, inout long a[3][n])
{
    parallel for (int row = 0; row < 3; row++)
        parallel for (ulong i = 0; i < n; i++)
            a[row][i] += row + i;
}
