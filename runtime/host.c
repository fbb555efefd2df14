/* The backend of targets c and fortran. Their kernels have finished when they return, so nothing is ever queued. */
#include "internal.h"

/* A cache line, and the widest vector. */
enum { HOST_ALIGNMENT = 64 };

static BackendState host_state = INITIAL_BACKEND_STATE;
static pthread_once_t host_once = PTHREAD_ONCE_INIT;

/* The host stays usable in a forked child, where a thread that held one of these locks no longer exists. */
static void host_lock_for_fork(void)
{
    pthread_mutex_lock(&host_state.list_lock);
    if (host_state.list.count > 0)
        pthread_mutex_lock(&host_state.list.devices[0].lock);
}

static void host_unlock_after_fork(void)
{
    if (host_state.list.count > 0)
        pthread_mutex_unlock(&host_state.list.devices[0].lock);
    pthread_mutex_unlock(&host_state.list_lock);
}

static void host_watch_forks(void)
{
    pthread_atfork(host_lock_for_fork, host_unlock_after_fork, host_unlock_after_fork);
}

static int host_start(void)
{
    pthread_once(&host_once, host_watch_forks);
    return KRT_OK;
}

static int host_list(DeviceList *list)
{
    Device *device = krt_device_add(list);
    if (!device)
        return krt_out_of_memory();
    snprintf(device->name, sizeof device->name, "host");
    device->type = DEVICE_CPU;
    return KRT_OK;
}

static int host_device_is_ready(Device *device)
{
    (void)device;
    return KRT_OK;
}

static int host_queue_is_ready(Queue *queue)
{
    (void)queue;
    return KRT_OK;
}

static void host_close(Queue *queue)
{
    (void)queue;
}

static int host_allocate(Queue *queue, size_t bytes, void **memory)
{
    (void)queue;
    if (posix_memalign(memory, HOST_ALIGNMENT, bytes) != 0)
        return krt_fail(KRT_ERROR_MEMORY, "out of host memory: cannot allocate %zu bytes", bytes);
    return KRT_OK;
}

static void host_release(Queue *queue, void *memory)
{
    (void)queue;
    free(memory);
}

static int host_fetch(Queue *queue, void *memory, size_t offset, size_t bytes, void *to)
{
    (void)queue;
    memmove(to, (char *)memory + offset, bytes);
    return KRT_OK;
}

static int host_store(Queue *queue, void *memory, size_t offset, size_t bytes, const void *from)
{
    (void)queue;
    memmove((char *)memory + offset, from, bytes);
    return KRT_OK;
}

const Backend krt_host_backend = {
    .title = "host",
    .state = &host_state,
    .start = host_start,
    .list = host_list,
    .connect = host_device_is_ready,
    .open = host_queue_is_ready,
    .close = host_close,
    .wait = host_queue_is_ready,
    .wait_for_device = host_device_is_ready,
    .allocate = host_allocate,
    .release = host_release,
    .fetch = host_fetch,
    .store = host_store,
};
