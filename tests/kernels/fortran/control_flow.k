// case: n=1 flag=0 unused=3
// case: n=1201 flag=1 unused=3
// Jumps out of every kind of loop, guarded conditions in their headers, dropped results, and bools.
typedef struct { bool on; int count; } Switch;
typedef struct { float m[3][2]; int v[200]; Switch s[2]; } Large;

static bool odd(int v) { return v & 1; }
static int choose(bool first, int a, int b) { return first ? a : b; }
static void toggle(bool *b) { *b = !*b; }
static int count_down(int *left) { return (*left)--; }
static Switch make(int v) { return (Switch){ v > 50, v }; }
static int total(Large l) { l.v[199] += 1; return l.v[0] + l.v[199] + l.m[2][1] + l.s[1].on; }

kernel bool control_flow(int n, bool flag, int unused, in int a[n], in float spare[n][2], inout bool marks[n], out int r[n][10])
{
    parallel for (int i = 0; i < n; i++) {
        int s = 0, j = i;
        do {
            if (a[j] % 3 == 0) continue;
            if (a[j] > 90) break;
            s += a[j];
        } while (++j < n && a[j] > 10);
        r[i][0] = s * 10 + j - i;

        s = 0;
        for (j = i; j < n && a[j] != 7; j += j + 1 < n && odd(a[j + 1]) ? 2 : 1) {
            switch (a[j] % 4) {
            case 0: continue;
            case 1: if (s > 300) break;
            default: s += j - i;
            }
            if (++s > 600) break;
        }
        r[i][1] = s;

        int left = a[i] % 5;
        count_down(&left);
        odd(left);
        for (s = 0; count_down(&left) > 0;) s += 2;
        r[i][2] = s + left;
        do s++; while (0);
        while (1) if (s++ > 20) break;
        r[i][3] = s;

        bool b = a[i] > 30, c = flag || b;
        toggle(&b);
        toggle(&marks[i]);
        r[i][4] = choose(b, 1, 2) + choose(a[i] < 20 && c, 10, 20) + choose(true, 100, 0) + (b == c) * 1000;
        r[i][5] = (flag ? b : a[i] > 5) + 2 * (odd(a[i]) ? marks[i] : false) + 4 * (b ^ c) + 8 * !make(a[i]).on;
        r[i][6] = a[i] < 20 ? 1 : a[i] < 40 ? a[n - 1 - i] : a[i] < 60 ? 100 / (a[i] - 39) : -1;

        Large l = { { { 1 }, [2] = { i, a[i] } }, { a[i], [150] = 3 }, { [1] = make(a[i]) } };
        r[i][7] = total(l) + l.v[199] + total((Large){ .v = { i } });
        l = (Large){ .m = { { l.v[0], l.m[2][1] } }, .s = { l.s[1], l.s[0] } };
        r[i][8] = l.m[0][0] + 100 * l.m[0][1] + l.s[0].count + l.s[1].count;
        r[i][9] = a[i] - (a[i] - i) - -a[i] * -i / (3 * (i + 1)) % 7;
    }
    return !flag;
}
