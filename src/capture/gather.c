#include "capture/gather.h"

#include "capture/bind.h"
#include "capture/folder.h"
#include "warpsim/memory.h"

#include <string.h>

#define ADDRESS_LIMIT (UINT64_C(1) << 49)

enum {
    LOWEST_ADDRESS = 1 << 16,
    MOST_MISSES = 32, /* in a row: then the words are numbers that only look like pointers */
    MOST_ALLOCATIONS = 1 << 14,
    MOST_ROUNDS = 6,
    SAMPLES = 16,
    SAMPLE_BYTES = 4096,
    ALWAYS_WHOLE_BYTES = 2 * SAMPLES * SAMPLE_BYTES,
    MOST_PLAIN_BYTES = 8 << 20, /* reading far more would change what the launch finds in L2 */
    MAP_ALIGNMENT = 16,
    LARGE_VARIABLE_BYTES = 256
};

/* The first of the items, which start with an address and a length, to end after `address`. */
static size_t first_after(const struct ws_record_list *list, size_t item_bytes, uint64_t address)
{
    size_t low = 0, high = list->count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        const uint64_t *item = (const void *)((const char *)list->items + middle * item_bytes);

        if (item[0] + item[1] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static warpsim_status insert(struct ws_arena *arena, struct ws_record_list *list, size_t at,
                             const void *item, size_t item_bytes, warpsim_error *err)
{
    if (!ws_record_append(arena, list, item_bytes))
        return ws_no_memory(err);

    char *place = (char *)list->items + at * item_bytes;
    memmove(place + item_bytes, place, (list->count - 1 - at) * item_bytes);
    memcpy(place, item, item_bytes);
    return WARPSIM_OK;
}

static warpsim_status follow_pointer(struct ws_gatherer *gatherer, uint64_t address, bool *found,
                                     warpsim_error *err)
{
    struct ws_record_list *list = &gatherer->record.allocations;
    const struct ws_saved_allocation *known = list->items;
    size_t at = first_after(list, sizeof *known, address);
    struct ws_saved_allocation added;

    *found = at < list->count && known[at].address <= address;
    if (*found || list->count == MOST_ALLOCATIONS ||
        !gatherer->memory.find_allocation(gatherer->memory.context, address, &added.address,
                                          &added.bytes))
        return WARPSIM_OK;

    uint64_t end =
        WS_MIN(added.address + added.bytes, at < list->count ? known[at].address : ADDRESS_LIMIT);
    if (at)
        added.address = WS_MAX(added.address, known[at - 1].address + known[at - 1].bytes);
    added.bytes = end - added.address;
    *found = added.address <= address && address < end;
    return *found ? insert(&gatherer->arena, list, at, &added, sizeof added, err) : WARPSIM_OK;
}

static warpsim_status find_maps(struct ws_gatherer *gatherer, const struct ws_saved_bytes *bytes,
                                bool in_params, uint64_t address, warpsim_error *err)
{
    struct ws_record_list *maps = &gatherer->record.maps;
    bool found;

    for (size_t at = 0; gatherer->memory.find_map && at + WARPSIM_TENSOR_MAP_BYTES <= bytes->size;
         at += MAP_ALIGNMENT) {
        struct ws_saved_map map = {.place = address + at, .in_params = in_params};

        if (!gatherer->memory.find_map(gatherer->memory.context, (const char *)bytes->at + at,
                                       &map.map))
            continue;
        WS_TRY(insert(&gatherer->arena, maps, maps->count, &map, sizeof map, err));
        WS_TRY(follow_pointer(gatherer, map.map.address, &found, err));
    }
    return WARPSIM_OK;
}

static warpsim_status scan(struct ws_gatherer *gatherer, const struct ws_saved_bytes *bytes,
                           bool in_params, uint64_t address, warpsim_error *err)
{
    size_t misses = 0;
    uint64_t word;
    bool found;

    for (size_t at = -address % sizeof word;
         at + sizeof word <= bytes->size && (in_params || misses < MOST_MISSES);
         at += sizeof word) {
        memcpy(&word, (const char *)bytes->at + at, sizeof word);
        if (word < LOWEST_ADDRESS || word >= ADDRESS_LIMIT)
            continue;
        WS_TRY(follow_pointer(gatherer, word, &found, err));
        misses = found ? 0 : misses + 1;
    }
    return bytes->size <= WS_MIB ? find_maps(gatherer, bytes, in_params, address, err) : WARPSIM_OK;
}

/* Not the compiler's strings, nor the empty objects that C++ headers define by the dozen. */
static bool matters(const warpsim_kernel *kernel, const warpsim_variable *variable)
{
    if (variable->name[0] == '$' || strncmp(variable->name, "__unnamed_", 10) == 0 ||
        (variable->bytes <= 1 && strncmp(variable->name, "_ZN", 3) == 0))
        return false;
    return variable->constant || variable->bytes >= LARGE_VARIABLE_BYTES ||
           warpsim_kernel_is_steered(kernel);
}

bool ws_needs_memory(const warpsim_kernel *kernel)
{
    const warpsim_variable *variable;

    for (size_t i = 0; (variable = warpsim_kernel_variable(kernel, i)); i++)
        if (matters(kernel, variable))
            return true;
    return warpsim_kernel_heeds_contents(kernel);
}

static warpsim_status add_variable(struct ws_gatherer *gatherer, const warpsim_variable *variable,
                                   warpsim_error *err)
{
    const warpsim_memory_source *memory = &gatherer->memory;
    struct ws_record_list *list = &gatherer->record.variables;
    struct ws_saved_variable saved = {.name = variable->name};
    uint64_t bytes;

    if (!memory->find_variable(memory->context, variable->name, &saved.address, &bytes))
        return WARPSIM_OK;
    if (variable->constant) {
        size_t size = WS_MIN(bytes, variable->bytes);
        void *contents = ws_arena_alloc(&gatherer->arena, size + 1, 1);

        if (!contents)
            return ws_no_memory(err);
        if (!size || !memory->read || !memory->read(memory->context, saved.address, contents, size))
            return WARPSIM_OK;
        saved.contents = (struct ws_saved_bytes){.at = contents, .size = size};
        WS_TRY(scan(gatherer, &saved.contents, false, saved.address, err));
    }
    return insert(&gatherer->arena, list, list->count, &saved, sizeof saved, err);
}

warpsim_status ws_gather_roots(struct ws_gatherer *gatherer, warpsim_error *err)
{
    const warpsim_kernel *kernel = gatherer->memory.find_variable ? gatherer->kernel : NULL;
    const warpsim_variable *variable;

    WS_TRY(scan(gatherer, &gatherer->record.params, true, 0, err));
    for (size_t i = 0; kernel && (variable = warpsim_kernel_variable(kernel, i)); i++)
        if (matters(kernel, variable))
            WS_TRY(add_variable(gatherer, variable, err));
    return WARPSIM_OK;
}

/* From the middle of each piece, since an extent's ends may belong to its neighbours. */
static uint64_t sample_offset(const struct ws_saved_run *run, uint64_t index)
{
    uint64_t piece = ws_piece_bytes(run);

    return index * piece + piece / SAMPLE_BYTES / 2 * SAMPLE_BYTES;
}

void ws_sample_run(struct ws_saved_run *run)
{
    char *bytes = (char *)run->contents.at;

    if (run->samples || run->bytes <= ALWAYS_WHOLE_BYTES)
        return;
    run->samples = SAMPLES;
    run->contents.size = SAMPLES * SAMPLE_BYTES;
    for (uint64_t i = 0; i < SAMPLES; i++)
        memmove(bytes + i * SAMPLE_BYTES, bytes + sample_offset(run, i), SAMPLE_BYTES);
}

/* Leaves run->contents.at NULL where the memory cannot be read. */
static warpsim_status read_run(struct ws_gatherer *gatherer, struct ws_saved_run *run,
                               warpsim_error *err)
{
    size_t size = run->samples ? run->samples * SAMPLE_BYTES : run->bytes;
    char *bytes = ws_arena_alloc(&gatherer->arena, size, 1);
    const warpsim_memory_source *memory = &gatherer->memory;
    bool whole = true;

    if (!bytes)
        return ws_no_memory(err);
    run->contents = (struct ws_saved_bytes){.size = size};
    if (!run->samples)
        whole = memory->read(memory->context, run->address, bytes, size);
    for (uint64_t i = 0; whole && i < run->samples; i++)
        whole = memory->read(memory->context, run->address + sample_offset(run, i),
                             bytes + i * SAMPLE_BYTES, SAMPLE_BYTES);
    run->contents.at = whole ? bytes : NULL;
    return WARPSIM_OK;
}

static warpsim_status keep_run(struct ws_gatherer *gatherer, const struct ws_saved_run *run,
                               warpsim_error *err)
{
    struct ws_record_list *runs = &gatherer->record.runs;

    if (!run->contents.at)
        return WARPSIM_OK;
    WS_TRY(insert(&gatherer->arena, runs, first_after(runs, sizeof *run, run->address), run,
                  sizeof *run, err));
    gatherer->leads += !run->samples && ws_looks_like_indices(run->contents.at, run->contents.size);
    return run->samples ? WARPSIM_OK : scan(gatherer, &run->contents, false, run->address, err);
}

warpsim_status ws_gather_run(struct ws_gatherer *gatherer, struct ws_saved_run run,
                             warpsim_error *err)
{
    WS_TRY(read_run(gatherer, &run, err));
    return keep_run(gatherer, &run, err);
}

bool ws_looks_like_indices(const void *bytes, size_t size)
{
    size_t small = 0, counted = 0;
    int32_t word;

    for (size_t at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        counted += word != 0;
        small += word != 0 && word > -(1 << 20) && word < 1 << 28;
    }
    return 20 * small >= 9 * counted; /* half of a pointer is small */
}

static bool has_many_zeros(const void *bytes, size_t size)
{
    enum { RARE = 1024 }; /* one word in so many holds up few warps */
    size_t zeros = 0;
    uint32_t word;

    for (size_t at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        zeros += word == 0;
    }
    return zeros * RARE * sizeof word > size;
}

/* A sample serves for reals and hashes, where it is their spread that steers. An index that
 * repeated would shrink the footprint, so indices are kept whole for far longer. What only range
 * checks see is guessed to be ordinary numbers, and needs saving only if it is not. */
static warpsim_status add_stretch(struct ws_gatherer *gatherer, uint64_t address, uint64_t bytes,
                                  const warpsim_extent *extent, warpsim_error *err)
{
    struct ws_saved_run run = {.address = address,
                               .bytes =
                                   WS_MIN(bytes, (uint64_t)WS_MOST_SAMPLE_REPEATS * SAMPLE_BYTES),
                               .samples = bytes > ALWAYS_WHOLE_BYTES ? SAMPLES : 0};

    WS_TRY(read_run(gatherer, &run, err));
    if (extent->only_checks && run.contents.at &&
        !has_many_zeros(run.contents.at, run.contents.size))
        return WARPSIM_OK;
    if (!run.samples || extent->only_checks)
        return keep_run(gatherer, &run, err);

    bool indices = run.contents.at && ws_looks_like_indices(run.contents.at, run.contents.size);
    uint64_t *budget = indices ? &gatherer->budget.indices : &gatherer->budget.values;
    uint64_t most = !indices && extent->no_gathers ? MOST_PLAIN_BYTES : WS_MAX_DATA_BYTES;
    if (bytes > WS_MIN(*budget, most) || (extent->only_branches && !indices))
        return keep_run(gatherer, &run, err);
    *budget -= bytes;
    run.samples = 0;
    return ws_gather_run(gatherer, run, err);
}

/* Only the parts that no run has yet. */
static warpsim_status add_extent(struct ws_gatherer *gatherer, const warpsim_extent *extent,
                                 warpsim_error *err)
{
    const struct ws_record_list *list = &gatherer->record.runs;

    for (uint64_t at = extent->address, end = at + extent->bytes; at < end;) {
        size_t index = first_after(list, sizeof(struct ws_saved_run), at);
        struct ws_saved_run next = {.address = end};

        if (index < list->count)
            next = ((const struct ws_saved_run *)list->items)[index];
        if (next.address > at)
            WS_TRY(add_stretch(gatherer, at, WS_MIN(next.address, end) - at, extent, err));
        at = next.address + next.bytes;
    }
    return WARPSIM_OK;
}

/* A launch that cannot be traced is still saved, and fails when it is predicted. */
static warpsim_status trace_once(struct ws_gatherer *gatherer, warpsim_error *err)
{
    const warpsim_extent *extent;
    warpsim_result *result = NULL;
    warpsim_launch *launch;
    warpsim_status status =
        ws_bind_record(&gatherer->record, gatherer->kernel, NULL, &gatherer->arena, &launch, err);

    if (status == WARPSIM_OK)
        status = warpsim_find_steering(gatherer->arch, gatherer->kernel, launch, &result, err);
    for (size_t i = 0; status == WARPSIM_OK && (extent = warpsim_result_steering(result, i)); i++)
        status = add_extent(gatherer, extent, err);
    warpsim_result_free(result);
    warpsim_launch_free(launch);
    return status == WARPSIM_ENOMEM ? status : WARPSIM_OK;
}

warpsim_status ws_gather_steering(struct ws_gatherer *gatherer, warpsim_error *err)
{
    size_t before = SIZE_MAX;

    if (!gatherer->kernel || !gatherer->memory.read ||
        !warpsim_kernel_heeds_contents(gatherer->kernel))
        return WARPSIM_OK;
    for (int round = 0; round < MOST_ROUNDS && before != gatherer->leads; round++) {
        before = gatherer->leads;
        WS_TRY(trace_once(gatherer, err));
    }
    return WARPSIM_OK;
}
