#define _DEFAULT_SOURCE /* NOLINT: the C library's name, which brings madvise */

#include "support/support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Under AddressSanitizer every allocation is a chunk of its own, so that overruns are seen. */
#if defined(__SANITIZE_ADDRESS__)
enum { CHUNK_SIZE = 0 };
#else
enum { CHUNK_SIZE = 8 << 20 };
#endif
enum { HUGE_PAGE = 2 << 20 };

typedef struct Chunk {
    struct Chunk *previous;
    max_align_t bytes[];
} Chunk;

struct Arena {
    Chunk *chunks;
    char *next;
    size_t left;
};

static void *allocate_or_exit(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory) {
        fputs("kcc: fatal error: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

static void *add_chunk(Arena *arena, size_t size)
{
    Chunk *chunk = allocate_or_exit(sizeof(Chunk) + size);
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

Arena *arena_create(void)
{
    Arena *arena = allocate_or_exit(sizeof(Arena));
    /* Many arenas never need more, and should not pay for a huge page. */
    arena->left = CHUNK_SIZE / 128;
    arena->next = add_chunk(arena, arena->left);
    return arena;
}

void arena_destroy(Arena *arena)
{
    while (arena->chunks) {
        Chunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        free(chunk);
    }
    free(arena);
}

/* Page faults would otherwise take half of a short compilation. */
static char *add_shared_chunk(Arena *arena)
{
    char *bytes = add_chunk(arena, CHUNK_SIZE + HUGE_PAGE);
    bytes += -(uintptr_t)bytes % HUGE_PAGE;
#ifdef MADV_HUGEPAGE
    (void)madvise(bytes, CHUNK_SIZE, MADV_HUGEPAGE);
#endif
    return bytes;
}

void *arena_allocate(Arena *arena, size_t size)
{
    if (size == 0 || size > CHUNK_SIZE / 4)
        return add_chunk(arena, size);
    size_t alignment = _Alignof(max_align_t);
    size = (size + alignment - 1) / alignment * alignment;
    if (size > arena->left) {
        arena->next = add_shared_chunk(arena);
        arena->left = CHUNK_SIZE;
    }
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

void *arena_copy(Arena *arena, const void *from, size_t size)
{
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, from, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_allocate(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

void *vector_reserve(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    *capacity = count < 2 ? 4 : 2 * count;
    void *grown = arena_allocate(arena, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}
