// case: n=1
// case: n=3000
// One helper's atomic reaches both shared memory and an iteration's own variable.
// Compilers may warn of this: nvcc does, though that path takes a plain update.
static void bump(int *p) { atomic_add(p, 2); }

kernel void atomic_anywhere(int n, inout int r[n], inout int total[1])
{
    parallel for (int i = 0; i < n; i++) {
        int own = r[i];
        bump(&own);
        bump(total);
        r[i] = own;
    }
}
