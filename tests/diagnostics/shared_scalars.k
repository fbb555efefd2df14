static void add_to(float *total, float x) { *total += x; }
static void set_if(float *p, float x) { if (x > 0) *p = x; }
static void set(float *p, float x) { *p = x; }
typedef struct { float x, y; } Point;

kernel float scalar_race(int n, in float x[n])
{
    float sum = 0;
    parallel for (int i = 0; i < n; i++)
        parallel for (int j = 0; j < n; j++)
            sum += x[i] * x[j]; // error: did you mean 'reduce(+: sum)'?
    return sum;
}

kernel void sometimes_written(int n, in float x[n], out float y[n])
{
    float last = 0;
    parallel for (int i = 0; i < n; i++) {
        if (x[i] > 0.5f) last = x[i]; // error: one may read what another wrote
        y[i] = last;
    }
}

kernel float used_after(int n, in float x[n])
{
    float last = 0;
    bool found = false;
    parallel for (int i = 0; i < n; i++) {
        last = x[i]; // error: its value is used after the loop
        if (x[i] < 0) found = true; // error: did you mean 'reduce(||: found)'?
    }
    return last + found;
}

kernel void used_in_next_step(int n, inout float x[n])
{
    float t = 0;
    for (int step = 0; step < 3; step++) {
        x[0] += t;
        parallel for (int i = 0; i < n; i++) {
            t = x[i]; // error: its value is used after the loop
            x[i] = t * t;
        }
    }
}

kernel void through_helpers(int n, inout float x[n])
{
    float a = 0, b = 0, c = 0, d = 0, *alias = &d;
    parallel for (int i = 0; i < n; i++) {
        add_to(&a, x[i]); // error: all write 'a'
        set_if(&b, x[i]); // error: all write 'b'
        set(&c, x[i]);
        *alias = x[i]; // error: a pointer outside the loop may reach it
        x[i] = b + c;
    }
}

kernel void members(int n, inout float x[n])
{
    Point whole, part = {0, 0};
    parallel for (int i = 0; i < n; i++) {
        whole.x = x[i];
        whole.y = 1;
        part.x = x[i]; // error: all write 'part'
        x[i] = whole.x * whole.y + part.y;
    }
}

kernel float clause_too_deep(int n, in float x[n][n])
{
    float s = 0;
    parallel for (int i = 0; i < n; i++)
        parallel reduce(+: s) for (int j = 0; j < n; j++)
            s += x[i][j]; // error: did you mean 'reduce(+: s)'?
    return s;
}

kernel void walking_pointer(int n, out float x[n])
{
    float *p = x;
    parallel for (int i = 0; i < n; i++)
        *p++ = i; // error: all write 'p'
}
