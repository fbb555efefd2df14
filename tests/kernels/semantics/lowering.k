// case: n=1
// case: n=5
// case: n=300
// Compilers may warn of this: a case label jumps past initialisers, whose values that path does not read.
// Side effects in every position, objects that outlive their statement, and variables that have to move.
typedef struct { int a, b; } Pair;
typedef struct { int v[3]; Pair p; } Box;

static int bump(int *count, int by) { *count += by; return *count; }
static int later(int x);
static int sum(int n, const int *p) { int s = 0; while (n--) s = s * 3 + *p++; return s; }
static Box boxed(int x) { return (Box){{x, x + 1, x + 2}, .p.b = 7}; }
static int *larger(int *p, int *q) { return *p > *q ? p : q; }
static int or_default(int n, const int (*rows)[n]) { return rows ? rows[0][0] : -1; }
static void fill(Pair *p, int x) { p->a = x; p->b = -x; }

static long shrinking(int n, int a[][n])
{
    n /= 2;
    return n + sizeof a[0] + a[1][0];
}

static int loops(int n)
{
    int c = 0, s = 0;
    do {
        switch (c % 3) {
        case 0: continue;
        case 1: break;
        default: s += 100;
        }
        s += c;
    } while (bump(&c, 1) < n % 11);
    for (int i = 0, t[2] = {1, 2}; i < 7; bump(&i, t[i & 1])) {
        int i = 4;
        if (s++ & 1) continue;
        s += i;
    }
    for (int i = 9; i-- > 0;) s += i;
    while (c++, c < 20) s ^= c;
    return s + c;
}

static int cases(int x)
{
    int s = 0, *p = &s;
    switch (x % 4) {
    case 0:;
        const int base = x + 5;
        int table[2][2] = {{base, 2}, {3}}, hidden = 9;
        p = &hidden;
    case 1:
        table[1][1] = 4;
        s += table[1][1] + *p + (x % 4 ? 0 : table[0][0] + table[1][0] + base);
        break;
    default: {
        int own[x % 4];
        s = sizeof own;
    }
    }
    return s;
}

kernel void lowering(int n, out long r[32])
{
    int k = 0, c = 0, y[8] = {0};
    y[k++] += 2;
    y[k++] = n;
    y[++k] = 5;
    r[0] = sum(8, y) + k;
    r[1] = y[y[2]] = 3;
    r[2] = y[0]++ + --y[1];
    c += bump(&k, 2);
    r[3] = c = k = later(n);
    r[4] = n & 1 ? bump(&c, 3) : k++;
    r[5] = c * 100 + k;
    const int *picked = n > 2 ? (int[]){1, 2, n} : (const int[3]){[1] = 9};
    r[6] = sum(3, picked);
    r[7] = boxed(n).v[n % 3] + boxed(1).p.b + (&(Pair){n, 2})->a;
    ++*larger(&y[0], &y[1]);
    r[8] = sum(8, y);
    r[9] = loops(n);
    r[10] = cases(n) + cases(n + 1) * 100 + cases(n + 2) * 10000 + cases(n + 3) * 1000000L;

    int m = n % 5 + 2, grid[3][m], (*rows)[m] = grid;
    typedef long Row[m++];
    m += 10;
    for (int i = 0; i < 3; i++) grid[i][0] = i + 40;
    r[11] = sizeof grid + sizeof(Row) * 1000 + m * 1000000L + rows[2][0];
    r[12] = shrinking(n % 5 + 2, grid) + or_default(n % 5 + 2, grid) + or_default(1, NULL);
    int self = sizeof self;
    r[13] = self + sizeof(k++) + sizeof(n < 1) + sizeof((bool)n) + sizeof(n ? 'a' : 1.0f) + k;
    Pair pairs[] = {1, 2, {3}, [3].b = 4, 5, [0].a = n}, twin = pairs[0];
    r[14] = sizeof pairs + pairs[0].b * 100 + pairs[1].a * 1000 + pairs[3].b * 10000 + pairs[4].a * 100000 + twin.a;
    Box box = {1, 2, 3, twin};
    r[15] = box.v[2] + box.p.b * 10 + (&y[7] - (y + 2u)) + (y + 7 - 3u)[0];
    enum { SMALL, LARGE } size = LARGE;
    r[16] = (size - 2 < 0) + (LARGE - 2 < 0) * 2;

    int e, i, j;
    r[17] = frexp(n, &e) * 1024;
    r[18] = e + lround(n / 2.0) + lrintf(2.5f) + clamp(n, 3, 20L) + labs(-5000000000) + (long)scalbln(n, 3);
    r[19] = isnormal(n * 1e-310) + 2 * isnormal(1.0f * n) + 4 * isless(n, 2.0) + 8 * isunordered(NAN, 1.0 * n) + 16 * fpclassify(0.0 * n);
    long total = 0;
    Pair p;
    double whole;
    parallel reduce(+: total) for (i = n % 3; n > i; i = i + 4) {
        fill(&p, i);
        modf(i / 3.0, &whole);
        parallel for (j = 7; j > i % 9; j--) total += j;
        total += p.a * 2 + p.b + j * (long)whole;
    }
    r[20] = total;
    r[21] = i;
    parallel for (i = i - 2; i <= later(n); ++i) ;
    r[22] = i;
    assert(n > 0 && "n is positive");
}

static int later(int x) { return x * 2 + 1; }
