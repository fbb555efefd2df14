/* A target is a list of passes that removes what it cannot express, and a printer for what is left. */
#include "codegen/entries.h"
#include "codegen/files.h"

#include <string.h>

/* clang-format off */
#define PASS(name) {#name, name}

#define BEGIN                    \
    PASS(note_comments_written), \
    PASS(call_external_kernels), \
    PASS(sanitize)

#define BEGIN_ON_CPU          \
    PASS(move_large_structs), \
    PASS(split_at_barriers),  \
    BEGIN

#define BEGIN_ON_DEVICE       \
    PASS(move_large_structs), \
    BEGIN,                    \
    PASS(launch_work_items)

#define PREPARE_LOOPS           \
    PASS(find_counted_loops),   \
    PASS(check_unrolling),      \
    PASS(warn_of_serial_walks), \
    PASS(expand_initializers),  \
    PASS(normalize_loops),      \
    PASS(close_empty_ranges),   \
    PASS(check_scans),          \
    PASS(separate_device_code)

#define RESTRUCTURE_FOR_CPU     \
    PASS(tidy_serial_loops),    \
    PASS(tile_contractions),    \
    PASS(find_parallel_loops),  \
    PASS(order_loops),          \
    PASS(fuse_loops),           \
    PASS(hoist_heap_arrays),    \
    PASS(skew_sweeps)

#define MAP_TO_THREADS          \
    PASS(tile_loops),           \
    PASS(spread_short_loops),   \
    PASS(privatize_atomics),    \
    PASS(hoist_heap_arrays),    \
    PASS(lift_private_arrays),  \
    PASS(mark_safe_subscripts), \
    PASS(hoist_fixed_loads),    \
    PASS(keep_teams),           \
    PASS(map_to_threads),       \
    PASS(vectorize_outer_loops)

#define MAP_TO_LANES            \
    PASS(vectorize_maths),      \
    PASS(map_to_lanes),         \
    PASS(narrow_light_loops),   \
    PASS(prune)

#define MAP_TO_DEVICE           \
    PASS(tidy_serial_loops),    \
    PASS(map_to_blocks),        \
    PASS(find_parallel_loops),  \
    PASS(choose_axes),          \
    PASS(fuse_loops),           \
    PASS(hoist_heap_arrays),    \
    PASS(map_sums),             \
    PASS(map_to_groups),        \
    PASS(lift_private_arrays),  \
    PASS(map_to_patches),       \
    PASS(merge_deep_nests),     \
    PASS(map_to_grids),         \
    PASS(offload_serial_loops), \
    PASS(prune)

#define PLACE_ON_DEVICE         \
    PASS(share_tables),         \
    PASS(place_memory),         \
    PASS(separate_device_tables)

#define FINISH                  \
    PASS(prune),                \
    PASS(propagate_failures),   \
    PASS(manage_heap),          \
    PASS(tidy),                 \
    PASS(annotate_loops),       \
    {NULL, NULL}

static const NamedPass c_passes[]       = {BEGIN_ON_CPU, PREPARE_LOOPS, RESTRUCTURE_FOR_CPU,
                                           PASS(choose_streams), MAP_TO_THREADS, PASS(stream_stores), MAP_TO_LANES,
                                           PASS(flatten_arrays), FINISH};
static const NamedPass fortran_passes[] = {BEGIN_ON_CPU, PREPARE_LOOPS, RESTRUCTURE_FOR_CPU,
                                           MAP_TO_THREADS, MAP_TO_LANES, PASS(guard_last_values), FINISH};
static const NamedPass cuda_passes[]    = {BEGIN_ON_DEVICE, PREPARE_LOOPS, MAP_TO_DEVICE, PLACE_ON_DEVICE,
                                           PASS(flatten_arrays), PASS(read_through_textures), FINISH};
static const NamedPass opencl_passes[]  = {BEGIN_ON_DEVICE, PASS(unify_address_spaces), PREPARE_LOOPS,
                                           MAP_TO_DEVICE, PASS(pass_global_tables), PLACE_ON_DEVICE,
                                           PASS(flatten_arrays), PASS(read_through_textures),
                                           PASS(assign_address_spaces), FINISH};

static const Target targets[] = {
    {"c",       "__KCC_C__",       ".c",   NULL,  TOOL_C,       true,  false, c_passes,       print_c_target},
    {"fortran", "__KCC_FORTRAN__", ".f90", NULL,  TOOL_FORTRAN, true,  false, fortran_passes, print_fortran_target},
    {"opencl",  "__KCC_OPENCL__",  ".c",   ".cl", TOOL_C,       false, true,  opencl_passes,  print_opencl_target},
    {"cuda",    "__KCC_CUDA__",    ".cu",  ".cu", TOOL_CUDA,    false, true,  cuda_passes,    print_cuda_target},
};
/* clang-format on */

const Target *target_at(size_t index)
{
    return index < COUNT_OF(targets) ? &targets[index] : NULL;
}

const Target *target_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}

static bool dumps_after(const GenerateOptions *options, const NamedPass *pass)
{
    const char *wanted = options->dump_after;
    return wanted && (strcmp(wanted, "all") == 0 || strcmp(wanted, pass->name) == 0);
}

static bool check_dump_option(Module *module, const Target *target, const GenerateOptions *options)
{
    Text names = text_create(module->arena);
    for (const NamedPass *pass = target->passes; options->dump_after && pass->name; pass++) {
        if (dumps_after(options, pass))
            return true;
        text_format(&names, " %s", pass->name);
    }
    if (options->dump_after)
        report_error(module->context, (Location){0}, "target %s has no pass '%s'; it runs:%s", target->name,
                     options->dump_after, names.bytes);
    return !options->dump_after;
}

static bool run_passes(Module *module, const Target *target, const GenerateOptions *options)
{
    set_preferred_sizes(module, options->params);
    PassOptions pass_options = {.optimize = options->optimize > 0,
                                .restructures =
                                    options->optimize > 1 && !options->checks_bounds && !options->checks_races,
                                .params = options->params,
                                .checks_bounds = options->checks_bounds,
                                .checks_races = options->checks_races,
                                .annotates = options->annotates,
                                .has_tensor_cores = target->tool == TOOL_CUDA && options->contract,
                                .relaxes_maths = options->fast_math,
                                .has_warps = target->tool == TOOL_CUDA,
                                .has_device = target->device_suffix != NULL};
    unsigned errors_before = module->context->diagnostics.error_count;
    for (const NamedPass *pass = target->passes; pass->name; pass++) {
        pass->run(module, &pass_options);
        arena_clear(module->scratch);
        if (module->context->diagnostics.error_count > errors_before)
            return false;

        if (dumps_after(options, pass)) {
            Text text = text_create(module->arena);
            ir_dump(module, &text);
            fprintf(options->dump_stream, "# after %s\n%s\n", pass->name, text.bytes);
        }
        if (options->dump_after)
            ir_verify(module, IR_MIXED, pass->name);
    }
    ir_verify(module, IR_MAPPED, "the passes (-fdump-ir finds which)");
    if (options->tells_done || options->tells_missed)
        print_findings(module, options->tells_done, options->tells_missed, options->dump_stream);
    return true;
}

const char *generate_header(Module *module)
{
    return print_header(module, describe_kernels(module));
}

bool generate(Module *module, const Target *target, const GenerateOptions *options, Generated *generated)
{
    Lowered lowered = {module, describe_kernels(module), describe_external_kernels(module), target, options};
    *generated = (Generated){.header = print_header(module, lowered.kernels)};
    if (!check_dump_option(module, target, options) || !run_passes(module, target, options))
        return false;
    EACH (Function, function, module->functions) {
        generated->keeps_roundings |= function->keeps_roundings;
        generated->keeps_loops |= function->keeps_loops;
        generated->has_masks |= function->has_masks;
    }
    if (!options->omits_glue)
        generated->marks = link_marks(&lowered);
    return target->print(&lowered, generated);
}
