static int sign_of(int x)
{
    if (x != 0) return x < 0 ? -1 : 1;
} // warning: can reach its end without returning a value

static int always_returns(int x)
{
    switch (x) {
    case 0: return 1;
    default:
        while (true)
            if (x-- < 0) return 2;
    }
}

static int *dangling(void)
{
    int own = 1; // warning: may return the address of 'own'
    return &own;
}

kernel int warnings(int n, float x, inout int a[4])
{
    int local[3] = {0}, *end = &local[3];
    n /= 0; // warning: division by zero
    n <<= 32; // warning: shift count
    local[3] = 1; // warning: subscript 3 is outside the bounds of 'int[3]'
    a[-1] = 1; // warning: outside the bounds
    n += abs(x); // warning: did you mean 'fabsf'?
    x = 1e39f; // warning: beyond the range of 'float'
    n += 'ab'; // warning: multi-character
    switch (n) {
        n++; // warning: will never run
    case 0: break;
    }
    return sign_of(n) + always_returns(n) + (end - local);
}
