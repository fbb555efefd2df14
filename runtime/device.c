/* Listing a backend's devices, and choosing one. */
#include "internal.h"

#include <strings.h>

Device *krt_device_add(DeviceList *list)
{
    Device *devices = realloc(list->devices, (list->count + 1) * sizeof *devices);
    if (!devices)
        return NULL;
    list->devices = devices;
    return memset(&devices[list->count++], 0, sizeof *devices);
}

/* A list that has been made never changes, so its devices keep their addresses. */
static int list_devices(const Backend *backend)
{
    DeviceList *list = &backend->state->list;
    if (list->count > 0)
        return KRT_OK;
    int status = backend->list(list);
    if (status != KRT_OK)
        list->count = 0;
    for (size_t i = 0; i < list->count; i++)
        pthread_mutex_init(&list->devices[i].lock, NULL);
    return status;
}

static bool contains_in_any_case(const char *text, const char *part)
{
    for (; *text; text++)
        if (strncasecmp(text, part, strlen(part)) == 0)
            return true;
    return false;
}

static bool device_matches(const Device *device, size_t index, const char *choice)
{
    if (choice[strspn(choice, "0123456789")] == '\0')
        return strtoull(choice, NULL, 10) == index;
    if (strcasecmp(choice, "cpu") == 0)
        return device->type == DEVICE_CPU;
    if (strcasecmp(choice, "gpu") == 0)
        return device->type == DEVICE_GPU;
    return contains_in_any_case(device->name, choice);
}

static Device *find_device(const DeviceList *list, const char *choice)
{
    for (size_t i = 0; i < list->count; i++)
        if (device_matches(&list->devices[i], i, choice))
            return &list->devices[i];
    return NULL;
}

static void describe_mismatch(const Backend *backend, const char *origin, const char *choice)
{
    const DeviceList *list = &backend->state->list;
    krt_fail(KRT_ERROR_NO_DEVICE, "no %s device: none matches %s'%s' among", backend->title, origin, choice);
    for (size_t i = 0; i < list->count; i++)
        krt_fail(KRT_ERROR_NO_DEVICE, "%s%s %zu (%s)", krt_error(), i ? "," : "", i, list->devices[i].name);
}

static bool is_given(const char *choice)
{
    return choice && *choice;
}

static int choose_device(const Backend *backend, const char *choice, Device **device)
{
    const DeviceList *list = &backend->state->list;
    const char *origin = "", *variable = getenv("KRT_DEVICE");
    if (!is_given(choice) && is_given(variable)) {
        origin = "KRT_DEVICE=";
        choice = variable;
    }
    if (!is_given(choice))
        choice = find_device(list, "gpu") ? "gpu" : "0";
    *device = find_device(list, choice);
    if (*device)
        return KRT_OK;
    describe_mismatch(backend, origin, choice);
    return KRT_ERROR_NO_DEVICE;
}

static int select_device_locked(const Backend *backend, const char *choice, Device **device)
{
    TRY(list_devices(backend));
    TRY(choose_device(backend, choice, device));
    return (*device)->context ? KRT_OK : backend->connect(*device);
}

int krt_device_select(const Backend *backend, const char *choice, Device **device)
{
    TRY(backend->start());
    pthread_mutex_lock(&backend->state->list_lock);
    int status = select_device_locked(backend, choice, device);
    pthread_mutex_unlock(&backend->state->list_lock);
    return status;
}
