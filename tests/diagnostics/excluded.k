// What the language leaves out is refused by name.
union number { int i; float f; }; // error: unions are not in the kernel language
struct flags { int low : 3; }; // error: bit-fields
struct view {
    int length;
    float *data; // error: pointers are never stored in a struct
};
int counter; // error: mutable file-scope variables
typedef int (*callback)(int); // error: function pointers

// Each of those was one mistake, however often it is used.
static int uses_them(union number u, struct flags f, struct view v, callback c)
{
    return u.i + f.low + v.length + counter + c(1);
}

static int factorial(int k)
{
    return k < 2 ? 1 : k * factorial(k - 1); // error: recursion is not in the kernel language: 'factorial' calls itself
}

static int is_odd(int k);
static int is_even(int k) { return k == 0 || is_odd(k - 1); }
static int is_odd(int k) { return k != 0 && is_even(k - 1); } // error: 'is_odd' calls 'is_even', which leads back

static int sum_all(int count, ...) { return count; } // error: functions with '...'

kernel void uses_goto(int n, inout int a[n])
{
    if (n == 0) goto done; // error: 'goto' is not in the kernel language
    a[0] = 1;
done:;
}

kernel void case_in_loop(int n, inout int r[n])
{
    parallel for (int i = 0; i < n; i++) {
        switch (r[i] % 2) {
        case 0: do { r[i] += 1;
        case 1:      r[i] += 100; // error: 'case' label inside a nested statement
                } while (r[i] < 500);
        }
    }
}

kernel int others(int n, inout float a[n])
{
    static int calls = 0; // error: mutable 'static' variables
    calls += n;
    long double wide = 1; // error: 'long double'
    a[0] = 1.0L; // error: 'long double'
    a[1] = sqrtl(2); // error: 'long double'
    float _Complex z; // error: '_Complex'
    float *heap = malloc(n); // error: 'malloc' is not in the kernel language
    float *rows[2]; // error: pointers are never stored in an array
    float *made = (float *)4096; // error: pointers are never made from numbers
    long address = (long)a; // error: pointers are never made from numbers
    char text[] = "abc"; // error: string literals are for 'printf' only
    float deep[1][1][1][1][1][1][1][1]; // error: at most 7 dimensions
    n = factorial; // error: function pointers
    return calls;
}
