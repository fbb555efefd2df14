/* The rows of targets cuda and opencl, through `_on`. Each side has its own resident copy of the data. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"
#include "gpu_peers.h"
#include "runtime/krt.h"

static const GpuPeers *peers; /* null if they cannot run */
static const char *gpu_name;

const char *describe_gpu(const char *build_folder)
{
    static char text[4096];
    snprintf(text, sizeof text, "%s/gpu_peers.so", build_folder);
    void *library = dlopen(text, RTLD_NOW | RTLD_LOCAL);
    const GpuPeers *found = library ? dlsym(library, "gpu_peers") : NULL;
    const char *problem = found ? found->open(&gpu_name) : dlerror();
    if (problem) {
        snprintf(text, sizeof text, "none for the peers (%s)", problem);
        return text;
    }
    peers = found;
    return gpu_name;
}

static void check(int status)
{
    if (status != KRT_OK)
        fail("%s", krt_error());
}

/* Opens the peers' GPU by its name, since OpenCL may list others. Gives null if the row is skipped. */
static krt_queue *open_queue(const Trial *trial)
{
    krt_queue *queue = NULL;
    int status = krt_queue_open(trial->target, peers ? gpu_name : "gpu", &queue);
    if (status == KRT_ERROR_NO_DEVICE) {
        print_skipped(trial, krt_error());
        return NULL;
    }
    check(status);
    if (peers)
        return queue;
    print_skipped(trial, "the peer cannot run");
    krt_queue_close(queue);
    return NULL;
}

/* Random floats, in three places. */
typedef struct {
    float *host;
    krt_buffer *ours;
    float *peer;
} Array;

static Array make_array(krt_queue *queue, int64_t n, uint64_t seed)
{
    Array array = {.host = random_floats(n, seed)};
    check(krt_buffer_create(queue, KRT_FLOAT, (size_t)n, &array.ours));
    check(krt_buffer_write(array.ours, 0, (size_t)n, array.host));
    array.peer = peers->upload(n, array.host);
    return array;
}

static void free_array(Array array)
{
    free(array.host);
    krt_buffer_free(array.ours);
    peers->release(array.peer);
}

/* ---- dot ---- */

/* Both sides bring each result to the host, and so wait in every call. */
typedef struct {
    int (*kernel)(krt_queue *queue, int64_t n, const krt_buffer *x, const krt_buffer *y, float *result);
    const char *(*error)(void);
    krt_queue *queue;
    int64_t n;
    Array x, y;
    float our_result, peer_result;
} Dot;

static void our_dot(void *data)
{
    Dot *dot = data;
    if (dot->kernel(dot->queue, dot->n, dot->x.ours, dot->y.ours, &dot->our_result) != 0)
        fail("%s", dot->error());
}

static void cublas_dot(void *data)
{
    Dot *dot = data;
    dot->peer_result = peers->dot(dot->n, dot->x.peer, dot->y.peer);
}

static void run_dot(const Trial *trial)
{
    int64_t n = trial->n;
    Dot dot = {.queue = open_queue(trial), .n = n};
    if (!dot.queue)
        return;
    dot.x = make_array(dot.queue, n, 1);
    dot.y = make_array(dot.queue, n, 2);
    find_function(trial->library, "dot_on", &dot.kernel);
    find_function(trial->library, "dot_error", &dot.error);

    our_dot(&dot);
    check_dot(trial->target, n, dot.x.host, dot.y.host, dot.our_result);
    cublas_dot(&dot);
    check_dot(trial->row->peer, n, dot.x.host, dot.y.host, dot.peer_result);

    compare(trial, (Side){our_dot, NULL, &dot}, (Side){cublas_dot, NULL, &dot}, 2.0 * sizeof(float) * (double)n);
    free_array(dot.x);
    free_array(dot.y);
    krt_queue_close(dot.queue);
}

/* ---- triad ---- */

typedef struct {
    int (*kernel)(krt_queue *queue, int64_t n, float s, const krt_buffer *b, const krt_buffer *c, krt_buffer *a);
    const char *(*error)(void);
    krt_queue *queue;
    int64_t n;
    float s;
    Array b, c, a;
} Triad;

static void our_triad(void *data)
{
    Triad *triad = data;
    if (triad->kernel(triad->queue, triad->n, triad->s, triad->b.ours, triad->c.ours, triad->a.ours) != 0)
        fail("%s", triad->error());
}

static void wait_for_our_triad(void *data)
{
    check(krt_queue_wait(((Triad *)data)->queue));
}

static void cub_triad(void *data)
{
    Triad *triad = data;
    peers->triad(triad->n, triad->s, triad->b.peer, triad->c.peer, triad->a.peer);
}

static void wait_for_peer(void *data)
{
    (void)data;
    peers->wait();
}

static void run_triad(const Trial *trial)
{
    int64_t n = trial->n;
    Triad triad = {.queue = open_queue(trial), .n = n, .s = (float)trial_parameter(trial, "s")};
    if (!triad.queue)
        return;
    triad.b = make_array(triad.queue, n, 1);
    triad.c = make_array(triad.queue, n, 2);
    triad.a = make_array(triad.queue, n, 3);
    find_function(trial->library, "triad_on", &triad.kernel);
    find_function(trial->library, "triad_error", &triad.error);

    our_triad(&triad);
    check(krt_buffer_read(triad.a.ours, 0, (size_t)n, triad.a.host));
    check_triad(trial->target, n, triad.s, triad.b.host, triad.c.host, triad.a.host);
    cub_triad(&triad);
    peers->download(n, triad.a.peer, triad.a.host);
    check_triad(trial->row->peer, n, triad.s, triad.b.host, triad.c.host, triad.a.host);

    compare(trial, (Side){our_triad, wait_for_our_triad, &triad}, (Side){cub_triad, wait_for_peer, &triad},
            3.0 * sizeof(float) * (double)n);
    free_array(triad.a);
    free_array(triad.b);
    free_array(triad.c);
    krt_queue_close(triad.queue);
}

const Row gpu_rows[] = {
    {.kernel = "triad", .peer = "CUB", .run = run_triad},
    {.kernel = "dot", .peer = "cuBLAS", .run = run_dot},
    {0},
};
