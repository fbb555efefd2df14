kernel void same_element(int m, int n, in float a[m][n], inout float y[m], inout float z[n])
{
    parallel for (int i = 0; i < m; i++)
        parallel for (int j = 0; j < n; j++)
            y[i] += a[i][j]; // error: over 'j' updates the same element of 'y'
    parallel for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            z[j] += a[i][j]; // error: over 'i' updates the same element of 'z'
    parallel for (int i = 0; i < m; i++)
        y[0]++; // error: use 'reduce'
    float scratch[1];
    parallel for (int i = 0; i < m; i++) {
        scratch[0] = y[i]; // error: the same element of 'scratch'
        y[i] = scratch[0] * 2;
    }
}

kernel void carried(int n, inout float a[n], inout float b[n][n])
{
    parallel for (int i = 1; i < n; i++)
        a[i] = a[i - 1]; // error: loads an element of 'a' that another stores
    parallel for (int i = 0; i < n - 4; i += 2) {
        int ahead = i + 4;
        float t = a[ahead];
        a[i] = t; // error: that another stores
    }
    parallel for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++)
            b[i][j] += b[i - 1][j]; // error: that another stores
    parallel for (int i = 0; i < min(n, 4); i++)
        a[i] = a[i + 4]; // warning: that another stores
}

kernel void no_conflict(int n, int half, in int start[n + 1], inout float a[4 * n + 8], inout float b[n][8], out int flag[1])
{
    int j;
    parallel for (int i = 0; i < n; i += 2) a[i] = a[i + 1];
    parallel for (int i = 0; i < n; i++) a[2 * i] = a[2 * i + 1];
    parallel for (int i = 0; i < 4; i++) a[i] += a[i + 4];
    parallel for (int i = n; i < n + 4; i++) a[i] += a[i + 4];
    parallel for (int i = 0; i < half; i++) a[i] += a[i + half];
    parallel for (int i = 0; i < 1; i++) a[0] += 1;
    parallel for (int i = 0; i < n; i++) flag[0] = 1;
    parallel for (int i = 0; i < n; i++) if (i == 0) a[0] += 1;
    parallel for (int i = 0; i < n; i++) { if (i > 0) continue; a[0] += 1; }
    parallel for (int i = 0; i < n; i++) a[i] = n < 2 ? a[i + 1] : 0;
    parallel for (int i = 1; i < n; i++) b[i][0] = b[i - 1][1];
    parallel for (int i = 0; i < n; i++) atomic_add(&a[0], 1);
    parallel for (int i = 0; i < n; i++)
        for (int k = start[i]; k < start[i + 1]; k++) a[k] += 1;
    parallel for (int i = 0; i < n; i++) { float own[2] = {0}, *row = b[i]; own[0] += i; row[0] += own[0]; }
    parallel for (int i = 1; i < n; i++) {
        float t = 0;
        for (j = 0; j < 4; j++) t += b[i - 1][j];
        for (j = 4; j < 8; j++) b[i][j] = t;
    }
}
