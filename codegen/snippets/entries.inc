For the header and the entry points of every target.

//: statuses
#define KRT_OK 0
#define KRT_ERROR_EXTENT 1
#define KRT_ERROR_OVERFLOW 2
#define KRT_ERROR_NULL 3
#define KRT_ERROR_OVERLAP 4
#define KRT_ERROR_PROCESSOR 5
#define KRT_ERROR_NO_DEVICE 6
#define KRT_ERROR_MEMORY 7
#define KRT_ERROR_BUILD 8
#define KRT_ERROR_ASSERTION 9
#define KRT_ERROR_LAUNCH 10
#define KRT_ERROR_ARGUMENT 11

//: header statuses
/* Each kernel returns one of the above. Its plain form takes host arrays and waits; `_on` takes these, from krt.h. */
#ifndef KRT_HANDLES
#define KRT_HANDLES
typedef struct krt_queue krt_queue;
typedef struct krt_buffer krt_buffer;
#endif

//: KCC_ENTRY
/* An entry point must run on any processor, to be able to say that the rest cannot. */
#if defined __x86_64__ && defined __GNUC__
#define KCC_ENTRY __attribute__((target("arch=x86-64")))
#else
#define KCC_ENTRY
#endif

//: kcc_message
static _Thread_local char kcc_message[4096];

//: kcc_fail <stdarg.h> <stdio.h> statuses kcc_message
static int kcc_fail(int status, const char *kernel, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = snprintf(kcc_message, sizeof kcc_message, "%.200s: ", kernel);
    vsnprintf(kcc_message + length, sizeof kcc_message - length, format, arguments);
    va_end(arguments);
    return status;
}

//: kcc_check_processor <stddef.h> KCC_ENTRY statuses kcc_message
/* With _FORTIFY_SOURCE, libc's string functions are inline ones that need the whole instruction set. */
KCC_ENTRY static char *kcc_append(char *end, const char *text)
{
    while (*text && end < kcc_message + sizeof kcc_message - 1)
        *end++ = *text++;
    *end = '\0';
    return end;
}

KCC_ENTRY static int kcc_check_processor(const char *kernel)
{
    const char *lacking = NULL;
#if defined __x86_64__ && defined __GNUC__
#define KCC_NEEDS(feature) lacking = __builtin_cpu_supports(feature) ? lacking : feature;
#ifdef __SSE4_2__
    KCC_NEEDS("sse4.2")
#endif
#ifdef __AVX__
    KCC_NEEDS("avx")
#endif
#ifdef __AVX2__
    KCC_NEEDS("avx2") KCC_NEEDS("bmi2")
#endif
#ifdef __FMA__
    KCC_NEEDS("fma")
#endif
#ifdef __FMA4__
    KCC_NEEDS("fma4")
#endif
#ifdef __AVX512F__
    KCC_NEEDS("avx512f")
#endif
#ifdef __AVX512BW__
    KCC_NEEDS("avx512bw") KCC_NEEDS("avx512dq") KCC_NEEDS("avx512vl")
#endif
#ifdef __AVX512VBMI2__
    KCC_NEEDS("avx512vbmi2") KCC_NEEDS("avx512vpopcntdq")
#endif
#endif
    if (lacking)
        kcc_append(kcc_append(kcc_append(kcc_message, kernel), ": this processor lacks what -march chose: "), lacking);
    return lacking ? KRT_ERROR_PROCESSOR : 0;
}

//: kcc_exceeds_int <stdint.h>
static inline int kcc_exceeds_int(double exact)
{
    return exact < INT32_MIN || exact > INT32_MAX;
}

//: kcc_exceeds_long
static inline int kcc_exceeds_long(double exact)
{
    return exact < -9e18 || exact > 9e18;
}

//: kcc_failure
typedef struct {
    int status;
    const char *message;
} kcc_failure;

//: kcc_report KCC_FAILURE kcc_failure kcc_fail
static int kcc_report(const char *kernel, const kcc_failure *failures, int status)
{
    if (status < KCC_FAILURE)
        return status;
    return kcc_fail(failures[status - KCC_FAILURE].status, kernel, "%s", failures[status - KCC_FAILURE].message);
}

//: kcc_array <stddef.h> <stdint.h>
enum { KCC_READ, KCC_WRITTEN, KCC_OVERWRITTEN };

typedef struct {
    const char *name;
    const void *data;
    size_t bytes; /* of one element, until the array is measured */
    int type, use, rank;
    int64_t extents[7];
    void *device;
} kcc_array;

//: KCC_ARRAY kcc_array
#define KCC_ARRAY(name, use, rank, ...) {#name, name, sizeof *name, 0, use, rank, {__VA_ARGS__}, NULL}

//: KCC_BUFFER kcc_array
#define KCC_BUFFER(name, element, type, use, rank, ...) {#name, name, sizeof(element), type, use, rank, {__VA_ARGS__}, NULL}

//: kcc_measure kcc_array kcc_fail
static inline int kcc_measure(const char *kernel, kcc_array *array)
{
    double roughly = array->bytes;
    for (int i = 0; i < array->rank; i++) {
        if (array->extents[i] < 0)
            return kcc_fail(KRT_ERROR_EXTENT, kernel, "'%s' has a negative extent, %lld", array->name,
                            (long long)array->extents[i]);
        array->bytes *= array->extents[i];
        roughly *= array->extents[i];
    }
    return roughly > 4e18 ? kcc_fail(KRT_ERROR_OVERFLOW, kernel, "the size of '%s' overflows", array->name) : 0;
}

//: kcc_check_arrays KCC_TRY kcc_measure
static int kcc_check_arrays(const char *kernel, kcc_array *arrays, int count)
{
    for (kcc_array *a = arrays; a < arrays + count; a++) {
        KCC_TRY(kcc_measure(kernel, a));
        if (a->bytes && !a->data)
            return kcc_fail(KRT_ERROR_NULL, kernel, "'%s' is null", a->name);
        for (const kcc_array *b = arrays; b < a; b++) {
            uintptr_t a_start = (uintptr_t)a->data, b_start = (uintptr_t)b->data;
            if ((a->use != KCC_READ || b->use != KCC_READ) && a->bytes && b->bytes &&
                (a_start - b_start < b->bytes || b_start - a_start < a->bytes))
                return kcc_fail(KRT_ERROR_OVERLAP, kernel, "'%s' and '%s' overlap", b->name, a->name);
        }
    }
    return 0;
}

//: kcc_check_buffers <krt_module.h> KCC_TRY kcc_measure
static int kcc_check_buffers(const char *kernel, const char *target, const krt_queue *queue, kcc_array *arrays, int count)
{
    char why[256];
    int status = krt_check_queue(queue, target, why, sizeof why);
    for (int i = 0; i < count && status == 0; i++) {
        kcc_array *a = &arrays[i];
        const krt_buffer *buffer = (const krt_buffer *)a->data;
        size_t element = a->bytes;
        KCC_TRY(kcc_measure(kernel, a));
        status = krt_check_buffer(queue, buffer, a->name, (krt_type)a->type, element, a->bytes / element, why, sizeof why);
        for (const kcc_array *b = arrays; b < a && status == 0; b++)
            if ((a->use != KCC_READ || b->use != KCC_READ) &&
                krt_buffers_overlap(buffer, a->bytes, (const krt_buffer *)b->data, b->bytes))
                return kcc_fail(KRT_ERROR_OVERLAP, kernel, "'%s' and '%s' overlap", b->name, a->name);
    }
    return status ? kcc_fail(status, kernel, "%s", why) : 0;
}
