kernel void through_data(int n, in int x[n], out int y[n])
{
    int s = 1;
    parallel scan(+: s) for (int i = 0; i < n; i++) {
        int t = s % 7;
        s += t * x[i]; // error: depends on its own value
        y[i] = s;
    }
}

kernel void through_control(int n, in int x[n], out int y[n])
{
    int a = 0, b = 0, c = 0;
    parallel scan(+: a) for (int i = 0; i < n; i++)
        if (a < 10) y[a++] = x[i]; // error: depends on its own value
    parallel scan(+: b) for (int i = 0; i < n; i++) {
        if (b > 100) continue;
        b += x[i]; // error: depends on its own value
    }
    parallel scan(+: c) for (int i = 0; i < n; i++)
        for (int j = 0; j < 4; j++) {
            c += x[i]; // error: depends on its own value
            if (c > 9) break;
        }
}

kernel void through_memory(int n, inout int y[n])
{
    int s = 1;
    parallel scan(+: s) for (int i = 0; i < n; i++) {
        int *own = &y[i];
        *own = s;
        s += y[i]; // error: depends on its own value
    }
}

kernel void through_another(int n, out int y[n])
{
    int a = 1, b = 1;
    parallel scan(+: a, b) for (int i = 0; i < n; i++) {
        a += b; // error: depends on its own value
        b += a;
        y[i] = b;
    }
}

kernel void no_feedback(int n, inout int y[n][2], inout int z[2 * n])
{
    int s = 0, t;
    parallel scan(+: s) for (int i = 0; i < n; i++) {
        t = s;
        y[i][0] = t;
        z[2 * i] = s;
        t = y[i][1];
        for (int j = 0; j < s % 3; j++)
            if (j == 1) break;
        s += t + z[2 * i + 1];
    }
}
