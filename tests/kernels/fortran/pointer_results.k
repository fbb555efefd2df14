// case: n=1
// case: n=1501
// Pointers that are returned, null, walked backwards, or aimed at members and at one another's memory.
typedef struct { int key; int v[3]; double weight; } Item;
static const int table[4] = { 3, 1, 4, 1 };

static const int *largest(const int *p, int n)
{
    const int *best = p;
    for (p++; --n > 0; p++)
        if (*p > *best) best = p;
    return best;
}

static int *find(int *p, int n, int value)
{
    for (int i = 0; i < n; i++)
        if (p[i] % 5 == value) return p + i;
    return NULL;
}

static int *checked(int *p, int k) { assert(k >= 0); return p + k; }
static void maybe_store(int *p, int v) { if (p) *p = v; }
static int back(const int *end, int n) { int s = 0; while (n--) s = 3 * s + *--end; return s; }
static int behind(const int *p, int k) { return p[-k]; }
static int relay(const int *p, int k) { return behind(p, k) + p[0]; }
static int clobber(int *to, const int *from) { int before = from[0]; to[0] += 7; return from[0] - before; }
static int shifted(int *to, const int *from, int k) { to[0] = 1; int before = from[-k]; to[0] = 2; return from[-k] - before; }
static int pair(const int p[2]) { return p[0] * 100 + p[1]; }
static void twice(int n, int *p) { for (int i = 0; i < n; i++) p[i] *= 2; }

kernel void pointer_results(int n, inout int a[n][6], out long r[n][16])
{
    parallel for (int i = 0; i < n; i++) {
        const int *top = largest(a[i], 6);
        r[i][0] = top - a[i];
        r[i][1] = top > a[i] ? top[-1] : -1;
        r[i][2] = *largest(table + i % 3, 2);
        int *hit = find(a[i], 6, 2);
        r[i][3] = hit ? hit - a[i] : -1;
        r[i][4] = (hit == NULL) + 2 * !find(a[i], 3, 1);
        maybe_store(hit, 1000);
        maybe_store(NULL, 1);
        r[i][5] = back(a[i] + 6, 6) + back(&a[i][3], 2);
        r[i][6] = relay(&a[i][4], i % 5);
        r[i][7] = clobber(&a[i][1], &a[i][i % 2]);
        int own[5] = { 0 };
        r[i][8] = shifted(own + 1, own + 3, i % 3);

        Item item = { i, { 1, 2, 3 }, 0.5 }, other = item;
        Item *which = i % 2 ? &item : &other;
        int *member = i % 3 ? &which->key : which->v + 1;
        *member += 50;
        twice(1, &item.key);
        twice(2, which->v + 1);
        r[i][9] = item.key * 1000 + item.v[1] + 7 * other.key + pair(other.v + 1);

        int k = i % 4, *frozen = &a[i][k];
        k++;
        r[i][10] = frozen[0] + frozen[1] * k;
        int square[2][2] = { { 1, 0 }, { 0, 1 } }, *walk = square[i % 2];
        walk = &square[walk[0]][walk[1]];
        r[i][11] = walk - &square[0][0];
        int (*row)[2] = square;
        row += i % 2;
        r[i][12] = (*row)[0] + 10 * (row - square) + 100 * pair(*row);
        r[i][13] = largest(a[i], 6) == largest(a[i] + 1, 5);
        int lone = i, *p = &lone;
        r[i][14] = p[i - lone] + largest(&lone, 1)[0];
    }
    for (int i = 0; i < n; i++) {
        int *p = checked(a[i], 3);
        int *source = a[i], *copy = source, *kept = copy;
        source = a[n - 1 - i];
        copy = source;
        r[i][15] = p[-2] + *checked(p, 1) + 1000 * kept[0] + 1000000L * copy[1];
    }
}
