// case: n=1
// case: n=90001
// Scans whose updates need earlier stores, atomics, inner loops or one another: each effect still happens once.
kernel long scan_order(int n, inout int a[n], out long r[5][n], inout int tickets[n])
{
    long s = 0, t = 0;
    parallel scan(+: s) for (int i = 0; i < n; i++) {
        a[i] += 1;
        s += a[i];
        r[0][i] = s;
    }
    parallel scan(+: s) for (int i = 0; i < n; i++) {
        s += atomic_inc(&tickets[i]);
        r[1][i] = s;
    }
    parallel scan(+: s, t) for (int i = 0; i < n; i++) {
        s += a[i] % 2;
        t += s % 3;
        r[2][i] = t;
    }
    parallel scan(+: s) for (int i = 0; i < n; i++) {
        int digits[2] = {a[i] / 10, a[i] % 10}, j = 0;
        while (1) {
            s += digits[j];
            if (++j == 2 || digits[0] == 3)
                break;
        }
        switch (a[i] % 4) {
        case 0:
            r[3][i] = -1;
            continue;
        case 1:
            s += 5;
        default:
            s++;
        }
        r[3][i] = s;
    }
    parallel scan(+: t) for (int i = 0; i < n; i++) {
        parallel for (int j = 0; j < a[i] % 4; j++)
            for (int k = 0; k < 3; k++)
                for (int rest = a[i]; rest > 0; rest /= 7)
                    t += j + k;
        r[4][i] = t;
    }
    return s + t;
}
