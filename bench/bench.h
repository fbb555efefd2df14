/* The benchmark: kernels that kcc built, each beside the best code that a user could call instead. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Trial Trial;

/* To add a comparison, write its function and list it in cpu_rows or gpu_rows. */
typedef struct {
    const char *kernel; /* kernels/KERNEL.k */
    const char *peer;
    int64_t n; /* 0: the one on the kernel's `// cpu:` or `// gpu:` line */
    void (*run)(const Trial *trial);
} Row;

/* Each ends with an empty row. */
extern const Row cpu_rows[], gpu_rows[];

/* A row on one target. */
struct Trial {
    const Row *row;
    const char *target;
    bool on_gpu;
    const char *source_folder;
    const char *build_folder;
    void *library;
    int64_t n;
};

/* One contestant. */
typedef struct {
    void (*call)(void *data);
    void (*wait)(void *data); /* for what `call` has queued; may be null */
    void *data;
} Side;

/* ---- main.c ---- */

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the function pointer at `address`, which must be found. */
void find_function(void *library, const char *name, void *address);

/* A parameter's value on the kernel's `// cpu:` or `// gpu:` line. */
double trial_parameter(const Trial *trial, const char *name);

/* ---- measure.c ---- */

void print_heading(void);
void print_skipped(const Trial *trial, const char *reason);

/* Times both sides in turn and prints the row. `bytes` is what one call must move. */
void compare(const Trial *trial, Side ours, Side peer, double bytes);

/* ---- data.c ---- */

/* Uniform in [-1, 1), and the same for the same seed. The caller frees it. */
float *random_floats(int64_t n, uint64_t seed);

/* These fail the run if `who` gave a wrong result. */
void check_dot(const char *who, int64_t n, const float *x, const float *y, float result);
void check_triad(const char *who, int64_t n, float s, const float *b, const float *c, const float *a);

/* ---- gpu.c ---- */

/* The GPU that the peers use, or why there is none. */
const char *describe_gpu(const char *build_folder);

#endif
