typedef struct { char tag; double weight; float position[3]; bool is_live; } particle;

kernel void saxpy(int n, float a, in float x[n], inout float y[n])
{
    parallel for (int i = 0; i < n; i++)
        y[i] += a * x[i];
}

kernel double dot(long n, in double x[n], in double y[n])
{
    double sum = 0;
    parallel reduce(+: sum) for (long i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

// An intrinsic's name.
kernel void transpose(int m, int n, in int a[m][n], out int b[n][m])
{
    parallel for (int i = 0; i < m; i++)
        parallel for (int j = 0; j < n; j++)
            b[j][i] = a[i][j];
}

kernel int pick(int n, int k, in int a[n])
{
    assert(k < n);
    return a[k];
}

kernel long hoard(long count)
{
    long scratch[count];
    scratch[count - 1] = count;
    return scratch[count - 1];
}

kernel uint move(particle step, inout particle all[2], out int untouched[2])
{
    all[1].tag += step.tag;
    all[1].weight *= step.weight;
    all[1].position[2] += step.position[2];
    all[1].is_live = step.is_live;
    untouched[0] = 1;
    return 0xFFFFFFFE;
}

// Keywords that the interface uses itself, and names that the code inside it needs.
kernel int clash(int stat, int result, int mod, int thread_count)
{
    return stat * 1000 + result * 100 + mod % 7 * 10 + thread_count;
}

kernel void mark_corner(int m, int n, inout char plane[m][n])
{
    char (*row)[n] = plane + (m - 1);
    plane[m - 1][n - 1] = 1;
    row[0][n - 2] = 2;
    *(&plane[0][0] + ((long)m * n - 3)) = 3;
}
