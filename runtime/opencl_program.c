/* Building OpenCL programs and launching their kernels.
 *
 * This uses only the queue's prefix, so a library's builds are its own, and go when it does. */
#include "internal.h"

#include "opencl_api.h"

typedef struct {
    cl_kernel kernel;
    pthread_mutex_t lock; /* a kernel holds its arguments from clSetKernelArg until it is enqueued */
} Kernel;

/* A program, built for one device in one context. Only the blank image changes once it is listed. */
struct krt_build {
    Build *next;
    const krt_program *program;
    cl_context context;
    cl_device_id device;
    cl_program binary; /* retains the context, whose address therefore names no other */
    GroupLimits limits;
    _Atomic(cl_mem) blank; /* an image, once one is needed */
    cl_mem blank_buffer;   /* under it */
    size_t kernel_count;
    Kernel kernels[];
};

/* Read without the lock, so that one thread's build does not stall the calls of others. */
static _Atomic(Build *) builds;
static pthread_mutex_t build_lock = PTHREAD_MUTEX_INITIALIZER;

static size_t count_strings(const char *const *strings)
{
    size_t count = 0;
    while (strings[count])
        count++;
    return count;
}

int krt_opencl_group_limits(void *device, GroupLimits *limits)
{
    size_t axes[64]; /* one for each dimension that the device has, which is at least 3 */
    TRY(krt_opencl_device_info(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof axes, axes));
    memcpy(limits->axes, axes, sizeof limits->axes);
    cl_ulong local_bytes = 0;
    TRY(krt_opencl_device_info(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes));
    limits->local_bytes = (size_t)local_bytes;
    return krt_opencl_device_info(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof limits->threads, &limits->threads);
}

static int append_build_log(const Build *build, int status)
{
    size_t size = 0;
    if (krt_cl.clGetProgramBuildInfo(build->binary, build->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
        return status;
    char *log = calloc(size + 1, 1);
    if (log &&
        krt_cl.clGetProgramBuildInfo(build->binary, build->device, CL_PROGRAM_BUILD_LOG, size, log, NULL) == CL_SUCCESS)
        krt_fail(status, "%s\n%s", krt_error(), log);
    free(log);
    return status;
}

/* A compiler's log says little of why `double` or an atomic is unknown. */
static void name_missing_extension(const Build *build, int status)
{
    char extensions[16384] = "", name[64];
    if (krt_cl.clGetDeviceInfo(build->device, CL_DEVICE_EXTENSIONS, sizeof extensions - 1, extensions, NULL) !=
        CL_SUCCESS)
        return;
    for (const char *const *line = build->program->source; *line; line++) {
        if (sscanf(*line, "#pragma OPENCL EXTENSION %63[^ :]", name) == 1 && !strstr(extensions, name)) {
            krt_fail(status, "the kernels use %s, but the device lacks %s",
                     strstr(name, "_fp")       ? "double precision"
                     : strstr(name, "_int64_") ? "64-bit atomics"
                                               : "an extension",
                     name);
            return;
        }
    }
}

/* NVIDIA's OpenCL takes PTX, which has what OpenCL 1.2 lacks, such as atomics for reals from compute capability 6. */
static bool has_ptx(cl_device_id device)
{
    enum { NVIDIA = 0x10DE };
    cl_uint vendor = 0, major = 0;
    if (krt_cl.clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL) != CL_SUCCESS ||
        vendor != NVIDIA)
        return false;
    return krt_cl.clGetDeviceInfo(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major, NULL) ==
               CL_SUCCESS &&
           major >= 6;
}

/* The caller frees them. */
static int choose_options(const Build *build, char **options)
{
    cl_ulong arithmetic = 0;
    TRY(krt_opencl_device_info(build->device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof arithmetic, &arithmetic));
    /* Without -w, PoCL prints a count of warnings. */
    const char *ours = arithmetic & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                           ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                           : "-cl-std=CL1.2 -w";
    const char *theirs = build->program->options ? build->program->options : "";
    const char *vendors = has_ptx(build->device) ? " -DKCC_HAS_PTX" : "";
    size_t size = strlen(ours) + strlen(vendors) + strlen(theirs) + 2;
    *options = malloc(size);
    if (!*options)
        return krt_out_of_memory();
    snprintf(*options, size, "%s%s%s%s", ours, vendors, *theirs ? " " : "", theirs);
    return KRT_OK;
}

static int build_from_source(Build *build, const char *options)
{
    const char *const *source = build->program->source;
    cl_int code = CL_SUCCESS;
    build->binary = krt_cl.clCreateProgramWithSource(build->context, (cl_uint)count_strings(source),
                                                     (const char **)source, NULL, &code);
    TRY(krt_opencl_check(code, "create the device program"));
    code = krt_cl.clBuildProgram(build->binary, 1, &build->device, options, NULL, NULL);
    int status = krt_opencl_check(code, "build the device program");
    if (status == KRT_ERROR_BUILD)
        name_missing_extension(build, status);
    return status == KRT_OK ? KRT_OK : append_build_log(build, status);
}

static int compile_program(Build *build)
{
    char *options = NULL;
    TRY(choose_options(build, &options));
    char *key = krt_binary_key(build->program->source, build->device, options);
    build->binary = key ? krt_binary_load(key, build->context, build->device, options) : NULL;
    int status = KRT_OK;
    if (!build->binary && (status = build_from_source(build, options)) == KRT_OK && key)
        krt_binary_save(key, build->binary);
    free(key);
    free(options);
    return status;
}

static int create_kernels(Build *build)
{
    for (const char *const *name = build->program->kernels; *name; name++) {
        Kernel *kernel = &build->kernels[build->kernel_count];
        cl_int code = CL_SUCCESS;
        kernel->kernel = krt_cl.clCreateKernel(build->binary, *name, &code);
        int status = krt_opencl_check(code, "create it");
        if (status != KRT_OK)
            return krt_fail(status, "kernel '%s': %s", *name, krt_error());
        pthread_mutex_init(&kernel->lock, NULL);
        build->kernel_count++;
    }
    return KRT_OK;
}

static int kernel_group_info(const Build *build, cl_kernel kernel, cl_uint property, size_t size, void *value)
{
    return krt_opencl_check(krt_cl.clGetKernelWorkGroupInfo(kernel, build->device, property, size, value, NULL),
                            "query a kernel");
}

/* A kernel that needs many registers may have smaller groups than the device. One that requires a size gets it. */
static int find_sure_threads(Build *build)
{
    build->limits.sure_threads = build->limits.threads;
    for (size_t i = 0; i < build->kernel_count; i++) {
        cl_kernel kernel = build->kernels[i].kernel;
        size_t most = 0, required[3] = {0};
        TRY(kernel_group_info(build, kernel, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most));
        TRY(kernel_group_info(build, kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required));
        if (required[0] == 0 && most > 0 && most < build->limits.sure_threads)
            build->limits.sure_threads = most;
    }
    return KRT_OK;
}

static int complete_build(Build *build)
{
    TRY(krt_opencl_group_limits(build->device, &build->limits));
    TRY(compile_program(build));
    TRY(create_kernels(build));
    return find_sure_threads(build);
}

static void discard_build(Build *build)
{
    krt_keep_error(true);
    for (size_t i = 0; i < build->kernel_count; i++) {
        krt_opencl_check(krt_cl.clReleaseKernel(build->kernels[i].kernel), "release a kernel");
        pthread_mutex_destroy(&build->kernels[i].lock);
    }
    if (build->binary)
        krt_opencl_check(krt_cl.clReleaseProgram(build->binary), "release the device program");
    krt_keep_error(false);
    free(build);
}

static int add_build(const krt_queue *queue, const krt_program *program, Build **result)
{
    Build *build = calloc(1, sizeof *build + count_strings(program->kernels) * sizeof(Kernel));
    if (!build)
        return krt_out_of_memory();
    build->program = program;
    build->context = queue->context;
    build->device = queue->device;
    int status = complete_build(build);
    if (status != KRT_OK) {
        discard_build(build);
        return status;
    }
    build->next = atomic_load(&builds);
    atomic_store(&builds, build);
    *result = build;
    return KRT_OK;
}

static Build *find_build(const krt_queue *queue, const krt_program *program)
{
    for (Build *build = atomic_load(&builds); build; build = build->next)
        if (build->program == program && build->context == queue->context && build->device == queue->device)
            return build;
    return NULL;
}

int krt_build_for(const krt_queue *queue, const krt_program *program, Build **build)
{
    *build = find_build(queue, program);
    if (*build)
        return KRT_OK;
    pthread_mutex_lock(&build_lock);
    *build = find_build(queue, program);
    int status = *build ? KRT_OK : add_build(queue, program, build);
    pthread_mutex_unlock(&build_lock);
    return status;
}

GroupLimits krt_build_limits(const Build *build)
{
    return build->limits;
}

/* Of the widest texel, since every device with images has that format. Like the build, it is never released. */
static int make_blank_image(Build *build)
{
    enum { TEXEL_BYTES = 16 };
    cl_int code = CL_SUCCESS;
    cl_mem buffer = krt_cl.clCreateBuffer(build->context, CL_MEM_READ_WRITE, TEXEL_BYTES, NULL, &code);
    TRY(krt_opencl_check(code, "create an image"));
    cl_mem image = krt_opencl_image(build->context, buffer, 1, TEXEL_BYTES, &code);
    if (!image)
        krt_opencl_check(krt_cl.clReleaseMemObject(buffer), "free device memory");
    build->blank_buffer = buffer;
    atomic_store(&build->blank, image);
    return krt_opencl_check(code, "create an image");
}

int krt_build_blank_texture(Build *build, krt_texture *texture)
{
    int status = KRT_OK;
    if (!atomic_load(&build->blank) && krt_opencl_longest_image(build->device) > 0) {
        pthread_mutex_lock(&build_lock);
        status = atomic_load(&build->blank) ? KRT_OK : make_blank_image(build);
        pthread_mutex_unlock(&build_lock);
    }
    *texture = (uintptr_t)atomic_load(&build->blank);
    return status;
}

/* ---- Launching ---- */

enum { FEWEST_GROUPS_TO_FLUSH = 64 };

static Kernel *find_kernel(Build *build, const char *name)
{
    for (size_t i = 0; build && i < build->kernel_count; i++)
        if (strcmp(build->program->kernels[i], name) == 0)
            return &build->kernels[i];
    return NULL;
}

static int set_argument(cl_kernel kernel, cl_uint *index, size_t size, const void *value)
{
    return krt_opencl_check(krt_cl.clSetKernelArg(kernel, (*index)++, size, value), "set an argument");
}

/* What stands for an empty array. PoCL 3.1 crashes if a launch's only memory is an image. */
static cl_mem empty_array(const krt_call *call, size_t count, const krt_argument *arguments)
{
    if (!atomic_load(&call->build->blank))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        Place place = {NULL, 0};
        if (arguments[i].size == 0 && krt_call_locate(call, arguments[i].pointer, &place) == KRT_OK && place.memory)
            return NULL;
    }
    return call->build->blank_buffer;
}

/* A kernel's own limits only explain a refusal: NVIDIA's driver runs larger groups than it admits to. */
static int explain_refusal(const Build *build, cl_kernel kernel, size_t threads, int status)
{
    size_t most = SIZE_MAX;
    cl_ulong bytes = 0;
    if (kernel_group_info(build, kernel, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most) != KRT_OK ||
        kernel_group_info(build, kernel, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes) != KRT_OK)
        return status;
    if (bytes > build->limits.local_bytes)
        return krt_fail(KRT_ERROR_LAUNCH, "a group needs %zu bytes of local memory, but the device allows at most %zu",
                        (size_t)bytes, build->limits.local_bytes);
    if (threads > most)
        return krt_fail(KRT_ERROR_LAUNCH, "a group has %zu items, but for this kernel the device allows at most %zu",
                        threads, most);
    return status;
}

static int enqueue_kernel(const krt_call *call, cl_kernel kernel, krt_grid grid, size_t count,
                          const krt_argument *arguments)
{
    size_t threads = grid.threads[0] * grid.threads[1] * grid.threads[2];
    if (threads > call->build->limits.threads)
        return krt_fail(KRT_ERROR_LAUNCH, "it needs a work-group of %zu, but the device allows at most %zu", threads,
                        call->build->limits.threads);
    cl_uint index = 0;
    for (size_t i = 0; i < count; i++) {
        if (arguments[i].size > 0) {
            TRY(set_argument(kernel, &index, arguments[i].size, arguments[i].pointer));
            continue;
        }
        Place place = {NULL, 0};
        TRY(krt_call_locate(call, arguments[i].pointer, &place));
        if (!place.memory)
            place.memory = empty_array(call, count, arguments);
        TRY(set_argument(kernel, &index, sizeof place.memory, &place.memory));
        TRY(set_argument(kernel, &index, sizeof place.offset, &place.offset));
    }
    size_t global[3];
    for (int axis = 0; axis < 3; axis++)
        global[axis] = grid.groups[axis] * grid.threads[axis];
    cl_int code =
        krt_cl.clEnqueueNDRangeKernel(call->queue->stream, kernel, 3, NULL, global, grid.threads, 0, NULL, NULL);
    int status = krt_opencl_check(code, "launch it");
    return code == CL_OUT_OF_RESOURCES || code == CL_INVALID_WORK_GROUP_SIZE
               ? explain_refusal(call->build, kernel, threads, status)
               : status;
}

/* Drivers differ in how they refuse too many arguments, and some take more than they admit to. */
static int fail_launch(const Build *build, const char *kernel, size_t count, const krt_argument *arguments, int status)
{
    size_t bytes = 0, most = SIZE_MAX;
    for (size_t i = 0; i < count; i++)
        bytes += arguments[i].size == 0 ? sizeof(Place) : arguments[i].pointer ? arguments[i].size : sizeof(cl_mem);
    krt_fail(status, "kernel '%s': %s", kernel, krt_error());
    if (krt_cl.clGetDeviceInfo(build->device, CL_DEVICE_MAX_PARAMETER_SIZE, sizeof most, &most, NULL) == CL_SUCCESS &&
        bytes > most)
        krt_fail(status, "%s; its arguments take %zu bytes, but the device allows at most %zu", krt_error(), bytes,
                 most);
    return status;
}

int krt_launch(krt_call *call, const char *kernel, krt_grid grid, size_t count, const krt_argument *arguments)
{
    Kernel *found = find_kernel(call->build, kernel);
    if (!found)
        return krt_fail(KRT_ERROR_ARGUMENT, "the call's program has no kernel '%s'", kernel);
    /* OpenCL may hold work back until it is flushed. A small launch would gain less by starting early than that costs.
     */
    call->must_flush = call->must_flush || krt_grid_groups(grid) >= FEWEST_GROUPS_TO_FLUSH;
    pthread_mutex_lock(&found->lock);
    int status = enqueue_kernel(call, found->kernel, grid, count, arguments);
    pthread_mutex_unlock(&found->lock);
    return status == KRT_OK ? KRT_OK : fail_launch(call->build, kernel, count, arguments, status);
}
