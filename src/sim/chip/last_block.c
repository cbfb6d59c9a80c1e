#include "sim/chip/last_block.h"

#include "sim/sm/forward.h"

#include <math.h>

/* The SM that ends last tends to hold the last block of several counters. On an H200, it had those
 * of 3 to 5 of 12. */
static const double TOGETHER = 0.4;

static warpsim_status time_alone(const struct ws_job *job, const struct ws_sm_shared *shared,
                                 bool is_last, double *cycles)
{
    struct ws_sm *sm = ws_sm_new(job, shared);

    if (!sm || !(sm->forwarder = ws_forwarder_new(sm)))
        return ws_no_memory(job->err);
    ws_run_reset(job->run);
    ws_run_count_off(job->run, is_last);
    for (uint32_t block = 0; block < shared->block_slots; block++)
        WS_TRY(ws_sm_admit(sm, block, 0));
    while (sm->free_block_slots < shared->block_slots && sm->issued <= job->budget / 4)
        WS_TRY(ws_sm_run(sm, job->budget / 4));
    *cycles = sm->free_block_slots == shared->block_slots ? ws_sm_end(sm) : NAN;
    return WARPSIM_OK;
}

warpsim_status ws_add_last_block(const struct ws_chip_task *task)
{
    const struct ws_job *job = task->job;
    struct ws_count_off count_off = ws_run_counting(job->run);
    struct ws_sm_shared shared = task->shared;
    struct ws_traffic *traffic;
    double usual, last;

    if (count_off.blocks < 2)
        return WARPSIM_OK;

    double counters = (double)job->blocks / (double)count_off.blocks;
    shared.block_slots = (uint32_t)ceil(TOGETHER * fmin(counters, shared.block_slots));
    shared.sharers = fmin(fmax(counters / shared.block_slots, 1), job->arch->sms);
    shared.sites = WS_NEW(job->arena, struct ws_site_use, job->kernel->insn_count);
    shared.traffic = traffic = WS_NEW(job->arena, struct ws_traffic, 1);
    if (!shared.sites || !traffic)
        return ws_no_memory(job->err);
    /* What other SMs have just written is at its home, wherever that is. */
    *traffic = *task->shared.traffic;
    for (unsigned i = 0; i < WS_MOST_STREAMS; i++)
        traffic->streams[i].far_share = 1 - 1 / job->arch->timing.l2_partitions;
    WS_TRY(time_alone(job, &shared, false, &usual));
    WS_TRY(time_alone(job, &shared, true, &last));
    if (last > usual) {
        task->out->cycles += last - usual;
        if (shared.block_slots > 1)
            task->out->luck_share =
                fmax(task->out->luck_share, (last - usual) / task->out->cycles / 2);
        ws_note(
            job->notes,
            "The last of %llu blocks to count itself off at %s goes on alone for %.2g µs, which "
            "the counters and stalls leave out.",
            (unsigned long long)count_off.blocks, ws_place_of(job->kernel, count_off.pc).text,
            (last - usual) / job->arch->clock_mhz);
    }
    return WARPSIM_OK;
}
