/* Each thread's last failure. The text is on the heap, since a build log has no bound. */
#include "internal.h"

#include <stdarg.h>

static pthread_once_t message_once = PTHREAD_ONCE_INIT;
static pthread_key_t message_key;
static bool has_message_key;

static _Thread_local bool lost_message;
static _Thread_local bool keeps_message;

static void create_message_key(void)
{
    has_message_key = pthread_key_create(&message_key, free) == 0;
}

static char *stored_message(void)
{
    pthread_once(&message_once, create_message_key);
    return has_message_key ? pthread_getspecific(message_key) : NULL;
}

/* Takes ownership of `text`, which may be null. */
static void set_message(char *text)
{
    char *previous = stored_message();
    lost_message = !text || !has_message_key || pthread_setspecific(message_key, text) != 0;
    free(lost_message ? text : previous);
}

int krt_fail(int status, const char *format, ...)
{
    if (keeps_message)
        return status;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : malloc((size_t)length + 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    set_message(text);
    return status;
}

const char *krt_error(void)
{
    if (lost_message)
        return "a failure, with no memory to describe it";
    const char *text = stored_message();
    return text ? text : "";
}

int krt_out_of_memory(void)
{
    krt_fail(KRT_ERROR_MEMORY, "out of host memory");
    return KRT_ERROR_MEMORY;
}

int krt_relay(int status, const char *(*error)(void))
{
    if (status != KRT_OK && error != krt_error)
        krt_fail(status, "%s", error());
    return status;
}

void krt_keep_error(bool keep)
{
    keeps_message = keep;
}
