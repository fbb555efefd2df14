/* Usage: caller TARGET SCENARIO. Compiled once, and run against each target's build of checks.k. */
#define _XOPEN_SOURCE 700

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <krt.h>

#include "checks.h"

/* Large enough that every target spreads the work. */
enum { N = 300001, THREADS = 8, HALVE_ASSERTION_LINE = 25, FORK_SECONDS = 60 };

#define EXPECT(condition) expect(condition, #condition, __LINE__)

static void expect(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    fprintf(stderr, "caller.c:%d: expected %s\nlibrary: %s\nruntime: %s\n", line, condition, checks_error(),
            krt_error());
    _exit(EXIT_FAILURE);
}

static float *ramp(size_t count)
{
    float *values = malloc(count * sizeof *values);
    EXPECT(values != NULL);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)i;
    return values;
}

static bool is_ramp_times(const float *values, size_t count, float factor)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] != factor * (float)i)
            return false;
    return true;
}

/* The status of a call whose results, if it succeeded, were right. */
static int checked_scale(float factor)
{
    float *x = ramp(N), *y = ramp(N);
    int status = scale(N, factor, x, y);
    EXPECT(is_ramp_times(x, N, 1) && is_ramp_times(y, N, status == 0 ? factor : 1));
    free(x);
    free(y);
    return status;
}

static bool runs_on_host(void)
{
    return strcmp(checks_target(), "c") == 0 || strcmp(checks_target(), "fortran") == 0;
}

/* ---- The plain entries ---- */

static void plain(void)
{
    EXPECT(checked_scale(2) == 0);
    double x[] = {1, 2, 3}, y[] = {4, 5, 6}, result = -1;
    EXPECT(inner(3, x, y, &result) == 0 && result == 32);
    EXPECT(inner(3, x, x, &result) == 0 && result == 14); /* arrays that are only read may overlap */
    EXPECT(inner(0, NULL, NULL, &result) == 0 && result == 0);
    EXPECT(scale(0, 2, NULL, NULL) == 0);

    double a[2][3] = {{7, 7, 7}, {7, 7, 7}};
    EXPECT(diagonal(2, 3, &a[0][0]) == 0);
    EXPECT(a[0][0] == 1 && a[0][1] == 7 && a[0][2] == 7 && a[1][0] == 7 && a[1][1] == 1 && a[1][2] == 7);
    EXPECT(diagonal(INT64_MAX, 0, NULL) == 0);

    float halves[] = {0, 1, 9, 9};
    EXPECT(scale(2, 3, halves, halves + 2) == 0 && halves[2] == 0 && halves[3] == 3); /* touching is not overlapping */
}

static void refusals(void)
{
    float *x = ramp(8), *y = ramp(8);
    double u[] = {1, 2}, result = -1;
    EXPECT(scale(-1, 2, x, y) == KRT_ERROR_EXTENT && strstr(checks_error(), "scale"));
    EXPECT(inner(-1, u, u, &result) == KRT_ERROR_EXTENT && strstr(checks_error(), "inner"));
    EXPECT(diagonal(-1, -1, u) == KRT_ERROR_EXTENT);
    EXPECT(diagonal(INT64_C(1) << 32, INT64_C(1) << 32, u) == KRT_ERROR_OVERFLOW);
    EXPECT(diagonal(INT64_C(1) << 31, INT64_C(1) << 31, u) == KRT_ERROR_OVERFLOW); /* only in bytes */
    EXPECT(scale(8, 2, NULL, y) == KRT_ERROR_NULL);
    EXPECT(scale(8, 2, x, NULL) == KRT_ERROR_NULL);
    EXPECT(inner(2, u, u, NULL) == KRT_ERROR_NULL);
    EXPECT(scale(8, 2, y, y) == KRT_ERROR_OVERLAP);
    EXPECT(scale(4, 2, y, y + 3) == KRT_ERROR_OVERLAP);
    EXPECT(scale(4, 2, y + 3, y) == KRT_ERROR_OVERLAP);
    EXPECT(is_ramp_times(x, 8, 1) && is_ramp_times(y, 8, 1) && u[0] == 1 && u[1] == 2 && result == -1);
    EXPECT(checked_scale(2) == 0);
    free(x);
    free(y);
}

static void assertion(void)
{
    int odd[] = {2, 3, 4}, even[] = {2, 4, 6};
    char place[32];
    snprintf(place, sizeof place, "checks.k:%d", HALVE_ASSERTION_LINE);
    EXPECT(halve(3, odd) == KRT_ERROR_ASSERTION && strstr(checks_error(), place));
    EXPECT(halve(3, even) == 0 && even[0] == 1 && even[1] == 2 && even[2] == 3);
}

static void no_device(void)
{
    for (int attempt = 0; attempt < 2; attempt++)
        EXPECT(checked_scale(2) == KRT_ERROR_NO_DEVICE && *checks_error());
}

static void wrong_processor(void)
{
    EXPECT(checked_scale(2) == KRT_ERROR_PROCESSOR && *checks_error());
}

/* ---- Queues and buffers ---- */

static krt_queue *open_queue(void)
{
    krt_queue *queue = NULL;
    EXPECT(krt_queue_open(checks_target(), NULL, &queue) == 0);
    return queue;
}

static krt_buffer *upload(krt_queue *queue, krt_type type, size_t count, const void *values)
{
    krt_buffer *buffer = NULL;
    EXPECT(krt_buffer_create(queue, type, count, &buffer) == 0 && krt_buffer_write(buffer, 0, count, values) == 0);
    return buffer;
}

static void on_queue(void)
{
    krt_queue *queue = open_queue();
    float *values = ramp(N);
    krt_buffer *x = upload(queue, KRT_FLOAT, N, values), *y = upload(queue, KRT_FLOAT, N, values);
    EXPECT(scale_on(queue, N, 2, x, y) == 0 && scale_on(queue, N, 4, y, x) == 0 && krt_queue_wait(queue) == 0);
    EXPECT(krt_buffer_read(x, 0, N, values) == 0 && is_ramp_times(values, N, 8));

    double result = -1;
    krt_buffer *u = upload(queue, KRT_DOUBLE, 3, (double[]){1, 2, 3});
    EXPECT(inner_on(queue, 3, u, u, &result) == 0 && result == 14);
    EXPECT(inner_on(queue, 2, u, u, &result) == 0 && result == 5); /* a buffer may be larger than the array */
    krt_buffer_free(u);
    krt_buffer_free(x);
    krt_buffer_free(y);
    krt_queue_close(queue);
    free(values);
}

static void refusals_on_queue(void)
{
    krt_queue *queue = open_queue();
    float *values = ramp(8);
    krt_buffer *x = upload(queue, KRT_FLOAT, 8, values), *y = upload(queue, KRT_FLOAT, 8, values);
    krt_buffer *integers = upload(queue, KRT_INT32, 8, values);
    EXPECT(scale_on(NULL, 8, 2, x, y) == KRT_ERROR_NULL);
    EXPECT(scale_on(queue, -1, 2, x, y) == KRT_ERROR_EXTENT);
    EXPECT(scale_on(queue, 9, 2, x, y) == KRT_ERROR_EXTENT);
    EXPECT(scale_on(queue, 8, 2, NULL, y) == KRT_ERROR_NULL);
    EXPECT(scale_on(queue, 8, 2, y, y) == KRT_ERROR_OVERLAP);
    EXPECT(scale_on(queue, 8, 2, integers, y) == KRT_ERROR_ARGUMENT && strstr(checks_error(), "KRT_INT32"));
    if (!runs_on_host()) {
        krt_queue *host = NULL;
        EXPECT(krt_queue_open("c", NULL, &host) == 0);
        krt_buffer *on_host = upload(host, KRT_FLOAT, 8, values);
        EXPECT(scale_on(host, 8, 2, x, y) == KRT_ERROR_ARGUMENT);
        EXPECT(scale_on(queue, 8, 2, on_host, y) == KRT_ERROR_ARGUMENT);
        krt_buffer_free(on_host);
        krt_queue_close(host);
    }
    EXPECT(krt_queue_wait(queue) == 0 && krt_buffer_read(y, 0, 8, values) == 0 && is_ramp_times(values, 8, 1));
    krt_buffer_free(integers);
    krt_buffer_free(x);
    krt_buffer_free(y);
    krt_queue_close(queue);
    free(values);
}

/* ---- Threads and processes ---- */

static void *fail_in_inner(void *unused)
{
    double result;
    EXPECT(!*checks_error());
    EXPECT(inner(-1, NULL, NULL, &result) != 0 && strstr(checks_error(), "inner"));
    return unused;
}

static void error_per_thread(void)
{
    EXPECT(scale(-1, 2, NULL, NULL) != 0);
    pthread_t other;
    EXPECT(pthread_create(&other, NULL, fail_in_inner, NULL) == 0 && pthread_join(other, NULL) == 0);
    EXPECT(strstr(checks_error(), "scale") && !strstr(checks_error(), "inner"));
}

static void *race(void *start)
{
    pthread_barrier_wait(start);
    for (int round = 1; round <= 4; round++) {
        double x[] = {round, 1}, result = 0;
        EXPECT(checked_scale((float)round) == 0);
        EXPECT(inner(2, x, x, &result) == 0 && result == round * round + 1);
    }
    return NULL;
}

/* They race on the library's first call. */
static void many_threads(void)
{
    pthread_barrier_t start;
    pthread_t threads[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, race, &start) == 0);
    for (int i = 0; i < THREADS; i++)
        EXPECT(pthread_join(threads[i], NULL) == 0);
}

/* A device does not survive a fork, so there the child may get an error. It may never hang. */
static void fork_after_a_call(void)
{
    EXPECT(checked_scale(2) == 0);
    pid_t child = fork();
    if (child == 0) {
        alarm(FORK_SECONDS);
        EXPECT(checked_scale(4) == 0 || (!runs_on_host() && *checks_error()));
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    EXPECT(checked_scale(8) == 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"plain", plain},
        {"refusals", refusals},
        {"assertion", assertion},
        {"no_device", no_device},
        {"wrong_processor", wrong_processor},
        {"on_queue", on_queue},
        {"refusals_on_queue", refusals_on_queue},
        {"error_per_thread", error_per_thread},
        {"many_threads", many_threads},
        {"fork_after_a_call", fork_after_a_call},
    };
    EXPECT(argc == 3 && strcmp(checks_target(), argv[1]) == 0);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[2], scenarios[i].name) == 0) {
            scenarios[i].run();
            return EXIT_SUCCESS;
        }
    }
    fprintf(stderr, "caller: no scenario '%s'\n", argv[2]);
    return EXIT_FAILURE;
}
