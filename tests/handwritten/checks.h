/* The argument checks and error text of the entry points, which no target changes. Define TARGET first. */
#ifndef CHECKS_H
#define CHECKS_H

#include <threads.h>

#include "blas.h"
#include "krt_module.h"

static thread_local char message[4096];

const char *blas_error(void)
{
    return message;
}

const char *blas_target(void)
{
    return TARGET;
}

static inline int refuse(int status, const char *reason)
{
    snprintf(message, sizeof message, "%s", reason);
    return status;
}

static inline int check_extent(int64_t n, size_t element_size)
{
    if (n < 0)
        return refuse(KRT_ERROR_EXTENT, "the extent n is negative");
    return (uint64_t)n > PTRDIFF_MAX / element_size ? refuse(KRT_ERROR_OVERFLOW, "the size of x overflows") : KRT_OK;
}

static inline int check_arrays(int64_t n, size_t element_size, const void *x, const void *y, bool writes_y)
{
    int status = check_extent(n, element_size);
    if (status != KRT_OK || n == 0)
        return status;
    if (!x || !y)
        return refuse(KRT_ERROR_NULL, "an array is null");
    size_t bytes = (size_t)n * element_size;
    if (writes_y && (uintptr_t)x < (uintptr_t)y + bytes && (uintptr_t)y < (uintptr_t)x + bytes)
        return refuse(KRT_ERROR_OVERLAP, "y overlaps x");
    return KRT_OK;
}

static inline int check_buffers(const krt_queue *queue, int64_t n, krt_type type, size_t element_size,
                                const krt_buffer *x, const krt_buffer *y, bool writes_y)
{
    int status = krt_check_queue(queue, TARGET, message, sizeof message);
    if (status == KRT_OK)
        status = check_extent(n, element_size);
    if (status == KRT_OK)
        status = krt_check_buffer(queue, x, "x", type, element_size, (size_t)n, message, sizeof message);
    if (status == KRT_OK)
        status = krt_check_buffer(queue, y, "y", type, element_size, (size_t)n, message, sizeof message);
    if (status == KRT_OK && writes_y && krt_buffers_overlap(x, (size_t)n * element_size, y, (size_t)n * element_size))
        return refuse(KRT_ERROR_OVERLAP, "y overlaps x");
    return status;
}

#endif
