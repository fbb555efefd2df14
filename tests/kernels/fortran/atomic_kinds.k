// case: n=1
// case: n=200003
// The atomics on doubles and on unsigned integers, contended, with results that do not depend on the order.
kernel long atomic_kinds(int n, in int a[n], inout ulong u[6], inout uint w[3], out double d[4], inout long own[n])
{
    long count = 0;
    d[0] = d[1] = 0;
    d[2] = 1000;
    d[3] = -1000;
    u[1] = ULONG_MAX;
    parallel for (int i = 0; i < n; i++) {
        ulong mixed = (a[i] + i) * 0x9E3779B97F4A7C15ul;
        atomic_add(&u[0], mixed);
        atomic_min(&u[1], mixed);
        atomic_max(&u[2], mixed);
        atomic_sub(&u[3], mixed);
        atomic_xor(&u[4], mixed);
        atomic_and(&u[5], ~(1ul << a[i] % 3));
        atomic_sub(w, (uint)mixed);
        atomic_max(w + 1, (uint)mixed);
        atomic_dec(&w[2]);
        atomic_add(&d[0], a[i]);
        atomic_sub(&d[1], 0.5);
        atomic_min(&d[2], a[i] - 0.5);
        atomic_max(&d[3], a[i] + 0.5);
        atomic_inc(&count);
        long v = i;
        v = atomic_xchg(&own[i], v);
        v = atomic_cmpxchg(&own[i], i, v + atomic_load(&own[i]));
        atomic_add(&own[i], v);
    }
    return count;
}
