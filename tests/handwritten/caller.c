/* One caller for every target's library. Its queues and buffers come from its own copy of the runtime, not the
 * library's. The data are small integers, so every order of summation is exact. */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "blas.h"
#include "expect.h"
#include "krt.h"

enum { SKIPPED = 77, THREADS = 8 };

static void explain(void)
{
    fprintf(stderr, "blas_error: %s\nkrt_error: %s\n", blas_error(), krt_error());
}

static int runs_on_host(void)
{
    return strcmp(blas_target(), "c") == 0 || strcmp(blas_target(), "fortran") == 0;
}

static krt_queue *open_queue(const char *target)
{
    krt_queue *queue = NULL;
    EXPECT(krt_queue_open(target, NULL, &queue) == KRT_OK);
    return queue;
}

static krt_buffer *upload(krt_queue *queue, krt_type type, size_t count, const void *from)
{
    krt_buffer *buffer = NULL;
    EXPECT(krt_buffer_create(queue, type, count, &buffer) == KRT_OK);
    EXPECT(krt_buffer_write(buffer, 0, count, from) == KRT_OK);
    return buffer;
}

/* With `owner` null, through the plain entry. The last element of each array is beyond n, and must not be touched. */
static void try_saxpy(krt_queue *owner, krt_queue *runner, int n, float a)
{
    float *x = calloc(n + 1, sizeof *x), *y = calloc(n + 1, sizeof *y);
    EXPECT(x && y);
    for (int i = 0; i <= n; i++) {
        x[i] = (float)(i % 7 + 1);
        y[i] = (float)(i % 5);
    }
    if (owner) {
        krt_buffer *x_buffer = upload(owner, KRT_FLOAT, n + 1, x), *y_buffer = upload(owner, KRT_FLOAT, n + 1, y);
        EXPECT(saxpy_on(runner, n, a, x_buffer, y_buffer) == KRT_OK);
        krt_buffer_free(x_buffer);
        EXPECT(krt_buffer_read(y_buffer, 0, n + 1, y) == KRT_OK);
        krt_buffer_free(y_buffer);
    } else {
        EXPECT(saxpy(n, a, x, y) == KRT_OK);
    }
    for (int i = 0; i <= n; i++)
        EXPECT(y[i] == (float)(i % 5) + (i < n ? a * x[i] : 0));
    free(x);
    free(y);
}

static void try_dot(krt_queue *owner, krt_queue *runner, int n)
{
    double *x = calloc(n + 1, sizeof *x), *y = calloc(n + 1, sizeof *y), expected = 0, result = -1;
    EXPECT(x && y);
    for (int i = 0; i <= n; i++) {
        x[i] = i % 7 + 1;
        y[i] = i % 5 + 1;
        expected += i < n ? x[i] * y[i] : 0;
    }
    if (owner) {
        krt_buffer *x_buffer = upload(owner, KRT_DOUBLE, n + 1, x), *y_buffer = upload(owner, KRT_DOUBLE, n + 1, y);
        EXPECT(dot_on(runner, n, x_buffer, y_buffer, &result) == KRT_OK);
        krt_buffer_free(x_buffer);
        krt_buffer_free(y_buffer);
    } else {
        EXPECT(dot(n, x, y, &result) == KRT_OK);
    }
    EXPECT(result == expected);
    free(x);
    free(y);
}

static void *call_repeatedly(void *seed)
{
    int number = *(int *)seed;
    for (int round = 0; round < 20; round++) {
        try_saxpy(NULL, NULL, 2000 + 100 * number + round, (float)number);
        try_dot(NULL, NULL, 2100 + 100 * number + round);
    }
    return NULL;
}

static void race_on_the_first_call(void)
{
    pthread_t threads[THREADS];
    int seeds[THREADS];
    for (int i = 0; i < THREADS; i++) {
        seeds[i] = i;
        EXPECT(pthread_create(&threads[i], NULL, call_repeatedly, &seeds[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        EXPECT(pthread_join(threads[i], NULL) == 0);
}

/* Only the library's copy of the runtime has used the device so far, yet the caller's copy must refuse too. */
static void fail_in_a_forked_child(void)
{
    pid_t child = fork();
    EXPECT(child >= 0);
    if (child == 0) {
        alarm(30);
        float x = 1, y = 1;
        krt_queue *queue = NULL;
        EXPECT(saxpy(1, 2, &x, &y) == KRT_ERROR_NO_DEVICE && strstr(blas_error(), "fork") && y == 1);
        EXPECT(krt_queue_open(blas_target(), NULL, &queue) == KRT_ERROR_NO_DEVICE && strstr(krt_error(), "fork"));
        _exit(0);
    }
    int status = 0;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void try_sizes(void)
{
    static const int sizes[] = {0, 1, 3, 255, 50446, 3000001};
    krt_queue *first = open_queue(blas_target()), *second = open_queue(blas_target());
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        krt_queue *const owners[] = {NULL, first, second};
        for (int j = 0; j < 3; j++) {
            try_saxpy(owners[j], first, sizes[i], 3);
            try_dot(owners[j], first, sizes[i]);
        }
    }
    double result = -1;
    EXPECT(dot_on(first, 0, NULL, NULL, &result) == KRT_OK && result == 0);
    EXPECT(krt_queue_wait(first) == KRT_OK);
    krt_queue_close(first);
    krt_queue_close(second);
}

static void try_bad_arguments(void)
{
    const float values[] = {1, 2, 3, 4};
    krt_queue *queue = open_queue(blas_target()),
              *other = open_queue(strcmp(blas_target(), "c") == 0 ? "fortran" : "c");
    krt_buffer *x = upload(queue, KRT_FLOAT, 4, values), *y = upload(queue, KRT_FLOAT, 4, values);
    krt_buffer *integers = upload(queue, KRT_INT32, 4, values), *on_host = upload(other, KRT_FLOAT, 4, values);
    EXPECT(saxpy_on(NULL, 4, 1, x, y) == KRT_ERROR_NULL);
    EXPECT(saxpy_on(other, 4, 1, x, y) == KRT_ERROR_ARGUMENT && strstr(blas_error(), "is for target"));
    EXPECT(saxpy_on(queue, 5, 1, x, y) == KRT_ERROR_EXTENT);
    EXPECT(saxpy_on(queue, 4, 1, y, y) == KRT_ERROR_OVERLAP);
    EXPECT(saxpy_on(queue, 4, 1, integers, y) == KRT_ERROR_ARGUMENT && strstr(blas_error(), "KRT_INT32"));
    EXPECT(saxpy_on(queue, 4, 0, on_host, y) == (runs_on_host() ? KRT_OK : KRT_ERROR_ARGUMENT));
    krt_queue_close(queue);
    krt_queue_close(other);

    float after[4];
    EXPECT(krt_buffer_read(y, 0, 4, after) == KRT_OK);
    for (int i = 0; i < 4; i++)
        EXPECT(after[i] == values[i]);
    krt_buffer_free(x);
    krt_buffer_free(y);
    krt_buffer_free(integers);
    krt_buffer_free(on_host);
}

/* Asks in a child, so that this process's first call is still to come. */
static int probe_device(void)
{
    pid_t child = fork();
    EXPECT(child >= 0);
    if (child == 0) {
        int status = saxpy(0, 0, NULL, NULL);
        if (status != KRT_OK)
            fprintf(stderr, "%s: %s\n", status == KRT_ERROR_NO_DEVICE ? "skipped" : "failed", blas_error());
        _exit(status == KRT_OK ? 0 : status == KRT_ERROR_NO_DEVICE ? SKIPPED : 1);
    }
    int status = 0;
    EXPECT(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

int main(void)
{
    int status = probe_device();
    if (status != 0)
        return status;
    race_on_the_first_call();
    if (!runs_on_host())
        fail_in_a_forked_child();
    try_sizes();
    try_bad_arguments();
    printf("%s: saxpy and dot are right\n", blas_target());
    return 0;
}
