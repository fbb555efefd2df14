// case: n=1 Merge=2 present=3 c_int=4 stat=5
// case: n=77 Merge=2 present=3 c_int=4 stat=5
// A kernel, helpers, types and variables named like the intrinsics, kinds and support procedures that the code needs.
typedef struct { int real, Real, _; } integer;
typedef struct { integer c_long; } spread;
static const int size[2] = { 4, 5 };
static int iand(int mod, int unbounded) { return mod % 7 & unbounded; }
static uint add_u32(uint thread_count) { return thread_count + 0xF0000000u; }
static int sum(int sum) { return sum + size[sum & 1]; }

kernel int merge(int n, int Merge, int present, int c_int, int stat, in int mod[n % 100], out int merge_kernel[n])
{
    int report_success = 1, status = 2, cases = 3, turn = 4, no_memory = 5, merge_k = 6, scratch[n];
    parallel for (int i = 0; i < n; i++) {
        spread reshape = { { mod[i], i, present } };
        scratch[i] = i % 2 ? Merge : c_int;
        merge_kernel[i] = iand(reshape.c_long.real, 6) + add_u32(reshape.c_long.Real) / 3 + sum(reshape.c_long._) + scratch[i];
    }
    for (int i = 0; i < 3; i++) {
        int i_2 = i;
        for (int i = 0; i < 2; i++) status += i + i_2;
        float status = i;
        turn += status;
    }
    return report_success + status * cases + turn * no_memory + merge_k + stat;
}
