/* Makes a program ready to run with one launch. */
#include "load/target.h"
#include "trace/warp/aliases.h"
#include "trace/warp/bind.h"
#include "trace/warp/record.h"
#include "trace/warp/shapes.h"

#include <stdlib.h>

enum {
    RESERVED_SHARED = 1024,
    UNKNOWN_SHARED = 48 * 1024, /* a listing may not say how much it uses */
    MOST_SHARED = 256 * 1024,
    UNKNOWN_FRAME = 4096,
    MOST_LOCAL_KEPT = 8192
};

static uint32_t power_of_two(uint64_t least, uint32_t most)
{
    uint32_t power = 64;

    while (power < least && power < most)
        power *= 2;
    return power;
}

static void size_memory(struct ws_run *run, uint32_t dynamic_shared)
{
    const struct ws_kernel *kernel = run->program->kernel;
    uint64_t shared = kernel->params_known ? kernel->info.static_shared_bytes : UNKNOWN_SHARED;
    bool unbounded = kernel->info.local_bytes == 0 || run->program->recursive;

    run->shared_mask = power_of_two(shared + RESERVED_SHARED + dynamic_shared, MOST_SHARED) - 1;
    run->has_shared = shared + dynamic_shared > 0;
    run->frame_bytes = (kernel->info.local_bytes + (unbounded ? UNKNOWN_FRAME : 0) + 15) / 16 * 16;
    run->local_mask = power_of_two(run->frame_bytes, MOST_LOCAL_KEPT) - 1;
}

/* The hardware checks an access against what it allocated, which is rounded up. */
static struct ws_shared_bounds bound_shared(const struct ws_kernel *kernel,
                                            const struct ws_limits *limits, uint32_t dynamic)
{
    if (!kernel->cubin.data || kernel->shared_replaced)
        return (struct ws_shared_bounds){0, UINT32_MAX, UINT32_MAX, dynamic};

    uint32_t start = ws_shared_start(kernel->info.sm), unit = WS_MAX(limits->shared_unit, 1);
    uint32_t bytes = kernel->info.static_shared_bytes + dynamic;
    return (struct ws_shared_bounds){
        .start = start,
        .given_end = start + bytes,
        .allocated_end = ws_align_up(WS_MAX(start, limits->shared_reserved) + bytes, unit),
        .dynamic_bytes = dynamic};
}

static bool number_threads(struct ws_run *run)
{
    uint32_t id[3] = {0};

    run->thread_ids = WS_NEW(&run->arena, ws_vector, (size_t)3 * run->warps);
    if (!run->thread_ids)
        return false;
    for (uint32_t thread = 0; thread < run->threads; thread++) {
        for (unsigned axis = 0; axis < 3; axis++)
            run->thread_ids[thread / WS_LANES * 3 + axis].lane[thread % WS_LANES] = id[axis];
        for (unsigned axis = 0; axis < 3 && ++id[axis] == run->block[axis]; axis++)
            id[axis] = 0;
    }
    return true;
}

static warpsim_status take_shape(struct ws_run *run, const warpsim_launch *launch,
                                 warpsim_error *err)
{
    const uint64_t most = (uint64_t)WS_MAX_BLOCK_WARPS * WS_LANES;
    uint64_t threads = 1;

    for (unsigned axis = 0; axis < 3; axis++) {
        run->grid[axis] = WS_MAX(launch->grid[axis], 1);
        run->block[axis] = (uint32_t)WS_MIN(launch->block[axis], most + 1);
        run->cluster[axis] = (uint32_t)WS_MAX(WS_MAX(run->program->kernel->cluster[axis],
                                                     launch->options[WARPSIM_OPT_CLUSTER_X + axis]),
                                              1);
        threads *= run->block[axis];
    }
    if (threads == 0 || threads > most)
        return ws_fail(err, WARPSIM_ELAUNCH, "a block has 1 to %u threads", (unsigned)most);

    run->threads = (uint32_t)threads;
    run->warps = (run->threads + WS_LANES - 1) / WS_LANES;
    return WARPSIM_OK;
}

/* A file may hold zeros or infinities anywhere; made-up contents are alike throughout. */
static bool has_real_data(const struct ws_bound_launch *bound)
{
    for (uint32_t i = 0; i < bound->space.buffer_count; i++)
        if (bound->space.buffers[i].data && bound->space.buffers[i].info.contents_given &&
            !bound->space.buffers[i].from_module)
            return true;
    return false;
}

static bool sends_work_to_peers(const struct ws_run *run)
{
    const struct ws_program *program = run->program;

    for (uint32_t pc = 0; ws_has_peers(run) && pc < program->kernel->insn_count; pc++)
        if (program->kernel->insns[pc].opcode == WS_OP_STAS && program->sites[pc].computes)
            return true;
    return false;
}

static warpsim_status prepare(struct ws_run *run, const warpsim_launch *launch, warpsim_error *err)
{
    uint32_t dynamic_shared = (uint32_t)launch->options[WARPSIM_OPT_SHARED_BYTES];

    WS_TRY(take_shape(run, launch, err));
    WS_TRY(ws_launch_bind(launch, run->program->kernel, &run->bound, err));
    size_memory(run, dynamic_shared);
    ws_fill_driver_constants(run, dynamic_shared);
    ws_size_records(run);
    run->follows_leader = sends_work_to_peers(run);
    ws_remark_aliases(run);

    run->defers_last_block = !launch->options[WARPSIM_OPT_EXACT];
    run->checks_needed = launch->options[WARPSIM_OPT_EXACT] || has_real_data(&run->bound);
    run->contents = ws_contents_new(&run->bound.space);
    run->shapes = ws_shape_cache_new(&run->arena, run->timing);
    if (!run->contents || !run->shapes || !number_threads(run))
        return ws_no_memory(err);
    return ws_bind_actions(run, err);
}

warpsim_status ws_run_new(const struct ws_program *program, const warpsim_arch *arch,
                          const warpsim_launch *launch, struct ws_run **out, warpsim_error *err)
{
    struct ws_run *run = calloc(1, sizeof *run);

    *out = NULL;
    if (!run)
        return ws_no_memory(err);
    run->program = program;
    run->timing = &arch->timing;
    run->shared = bound_shared(program->kernel, &arch->limits,
                               (uint32_t)launch->options[WARPSIM_OPT_SHARED_BYTES]);
    run->grid_barrier_pc = WS_NONE;
    run->resident_blocks = run->sms = WS_MAX(arch->sms, 1);

    warpsim_status status = prepare(run, launch, err);
    if (status == WARPSIM_OK)
        *out = run;
    else
        ws_run_free(run);
    return status;
}

void ws_run_set_resident(struct ws_run *run, uint64_t blocks)
{
    run->resident_blocks = blocks;
}

void ws_run_reset(struct ws_run *run)
{
    run->place_is_given = false;
    ws_contents_reset(run->contents);
}

uint32_t ws_run_threads(const struct ws_run *run)
{
    return run->threads;
}

bool ws_run_has_ordered_data(const struct ws_run *run)
{
    const struct ws_program *program = run->program;
    /* A capture has the contents of many more kernels than files are given for. Scouts are worth
     * their time where those shape the work, and not by way of shared memory, which they miss. */
    bool captured = run->bound.space.contents.count && program->reliance.shapes_work &&
                    !(program->spaces_kept & WS_IN_SHARED);

    return captured || run->read_module_data || has_real_data(&run->bound);
}

void ws_run_free(struct ws_run *run)
{
    if (!run)
        return;
    ws_contents_free(run->contents);
    ws_bound_launch_release(&run->bound);
    ws_arena_free(&run->arena);
    free(run);
}
