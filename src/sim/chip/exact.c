#include "sim/chip/exact.h"

#include "sim/chip/groups.h"

#include <math.h>

/* SMs run this many cycles at a time, which is less than any answer from L2 takes. With nothing
 * sent and no block to start, the stretches grow. */
static const double STRETCH = 256, LONGEST_STRETCH = 4096;
/* A warm-up of this many times L2's capacity leaves the same there as the whole launch does. */
static const double TURNED_OVER = 2.5;
enum { SLACK = 4 };

struct chip {
    const struct ws_chip_task *task;
    struct ws_sm_groups groups;
    struct ws_sm **sms;       /* theirs */
    struct ws_offchip **busy; /* of those that have a block */
    double *asks;             /* when each can take a block */
    uint64_t *blocks_run;
    unsigned count;
    struct ws_l2_slices l2;
    struct ws_offchip queues;
    uint64_t next, issued, budget;
    double now, free_at; /* true times; the second is the dispatcher's */
};

/* Each block goes to the SM that has been asking longest. A slot is free only some time after its
 * block has ended, so all that will be free before `until` are known. */
static warpsim_status dispatch(struct chip *chip, double until)
{
    const struct ws_job *job = chip->task->job;
    double interval = ws_dispatch_interval(job->arch);

    for (; chip->next < job->blocks && chip->free_at < until; chip->next++) {
        unsigned first = 0;

        for (unsigned i = 1; i < chip->count; i++)
            first = chip->asks[i] < chip->asks[first] ? i : first;
        struct ws_sm *sm = chip->sms[first];
        if (chip->asks[first] >= until)
            break;
        /* It can hand out one round of blocks ahead of their slots' being free. */
        if (chip->blocks_run[first]++ >= sm->block_slot_count)
            chip->free_at = fmax(chip->free_at, chip->asks[first] - interval * job->arch->sms);
        if (ws_sm_admit(sm, chip->next, fmax(chip->free_at, chip->now)) != WARPSIM_OK)
            return ws_no_memory(job->err);
        chip->free_at += interval;
        chip->asks[first] =
            sm->free_block_slots ? fmax(ws_sm_block_slot_ready(sm), chip->free_at) : INFINITY;
    }
    return WARPSIM_OK;
}

/* Sets `quiet` if no SM sent anything. */
static warpsim_status run_stretch(struct chip *chip, double until, bool *quiet)
{
    double skipped = chip->sms[0]->skipped;
    unsigned busy = 0;

    for (unsigned i = 0; i < chip->count; i++)
        if (ws_sm_is_busy(chip->sms[i]))
            chip->busy[busy++] = &chip->sms[i]->lsu.offchip;
    WS_TRY(ws_sm_groups_run(&chip->groups, until, chip->budget - chip->issued));
    if ((chip->issued += chip->groups.issued) > chip->budget)
        return ws_fail(chip->task->job->err, WARPSIM_EBUDGET,
                       "the launch had not ended when the budget of %llu instructions ran out",
                       (unsigned long long)chip->budget);
    *quiet = true;
    for (unsigned i = 0; i < chip->count; i++) {
        *quiet &= chip->sms[i]->lsu.offchip.l2.sent <= 0;
        if (chip->sms[i]->free_block_slots && !isfinite(chip->asks[i]))
            chip->asks[i] = ws_sm_block_slot_ready(chip->sms[i]);
    }
    ws_offchip_pool(&chip->queues, chip->busy, busy,
                    ws_l2_settle(&chip->l2, chip->groups.queues, chip->groups.count),
                    chip->now - skipped, until - skipped);
    return WARPSIM_OK;
}

/* The next time at which anything happens; infinite at the end. */
static double next_event(const struct chip *chip)
{
    double next = INFINITY;

    for (unsigned i = 0; i < chip->count; i++) {
        if (ws_sm_is_busy(chip->sms[i]))
            next = WS_MIN(next, ws_true_time(chip->sms[i], chip->sms[i]->now));
        if (chip->next < chip->task->job->blocks)
            next = WS_MIN(next, WS_MAX(chip->asks[i], chip->free_at));
    }
    return next;
}

static warpsim_status run_blocks_from(struct chip *chip, uint64_t first)
{
    const struct ws_job *job = chip->task->job;
    double stretch = STRETCH;

    chip->next = first;
    chip->issued = 0;
    chip->now = 0;
    chip->free_at = ws_dispatch_time(job->arch, 0);
    chip->queues.sharers = chip->task->shared.sharers;
    for (unsigned i = 0; i < chip->count; i++) {
        chip->asks[i] = (double)i - chip->count;
        chip->blocks_run[i] = 0;
        ws_offchip_share(&chip->sms[i]->lsu.offchip, chip->queues.sharers, chip->count);
    }
    while (isfinite(chip->now)) {
        double until = chip->now + stretch;
        bool quiet = false;

        WS_TRY(dispatch(chip, until));
        WS_TRY(run_stretch(chip, until, &quiet));
        stretch = quiet && chip->next == job->blocks ? fmin(2 * stretch, LONGEST_STRETCH) : STRETCH;
        chip->now = fmax(until, next_event(chip));
    }
    return WARPSIM_OK;
}

static double end_of_launch(const struct chip *chip)
{
    double end = 0;

    for (unsigned i = 0; i < chip->count; i++)
        end = fmax(end, fmax(chip->sms[i]->last_end,
                             chip->sms[i]->lsu.offchip.send_free + chip->sms[i]->skipped));
    return fmax(end, ws_offchip_drained(&chip->queues) + chip->sms[0]->skipped);
}

/* The SMs' own clocks go on, but true time begins again. Of the caches only L2 stays. */
static void begin_next_launch(struct chip *chip)
{
    const struct ws_job *job = chip->task->job;
    double gap =
        end_of_launch(chip) + 2 * LONGEST_STRETCH + job->arch->timing.launch_turnaround_cycles;

    chip->task->out->simulated += chip->issued;
    chip->l2.read_sectors = chip->l2.written_sectors = 0;
    ws_sm_groups_reset(&chip->groups);
    for (unsigned i = 0; i < chip->count; i++) {
        struct ws_sm *sm = chip->sms[i];

        sm->skipped -= ceil(gap);
        sm->issued = sm->thread_instructions = 0;
        sm->tally = (struct ws_tally){0};
        sm->last_end = sm->warp_cycles = 0;
        ws_cache_age(&sm->lsu.l1, sm->lsu.l1.capacity);
    }
}

static void collect(const struct chip *chip)
{
    const struct ws_job *job = chip->task->job;
    struct ws_chip_run *out = chip->task->out;
    double most_issued = 1, busy = 0;

    out->cycles = end_of_launch(chip);
    out->simulated += chip->issued;
    out->dram_read_bytes = chip->l2.read_sectors * WS_SECTOR_BYTES;
    out->dram_write_bytes = chip->l2.written_sectors * WS_SECTOR_BYTES;
    for (unsigned i = 0; i < chip->count; i++) {
        struct ws_sm *sm = chip->sms[i];

        out->mean_warps += sm->warp_cycles / fmax(sm->last_end, 1) / chip->count;
        sm->tally.of[WS_WARP_INSTRUCTIONS] = (double)sm->issued;
        sm->tally.of[WS_THREAD_INSTRUCTIONS] = (double)sm->thread_instructions;
        for (unsigned counter = 0; counter < WS_COUNTERS; counter++)
            out->tally.of[counter] += sm->tally.of[counter];
        busy += sm->last_end / chip->count;
        if ((double)sm->issued > most_issued && !chip->task->survey->regular) {
            most_issued = (double)sm->issued;
            out->rounds = chip->blocks_run[i];
            out->sharers = (double)chip->issued / most_issued;
        }
    }
    if (!chip->task->survey->regular)
        out->busy_share = busy / fmax(out->cycles, 1);
    for (unsigned i = 0; i < ws_block_slots(job) * job->occupancy.warps_per_block; i++)
        out->first_warps[i % job->arch->schedulers]++;
    out->dispatch_bound =
        ws_dispatch_interval(job->arch) * (double)job->blocks > 0.95 * out->cycles;
}

/* What fits L2 easily is all there when a launch is repeated, so it needs no warm-up. */
static warpsim_status run_launch(struct chip *chip, bool fits_easily)
{
    const struct ws_chip_task *task = chip->task;
    const struct ws_job *job = task->job;
    double bytes = task->shared.traffic->footprint_bytes;
    bool warm = !job->cold && !task->earlier;

    if (!ws_l2_slices_init(&chip->l2, job->arena, &job->arch->timing, ws_cycles_per_ns(job->arch),
                           fits_easily ? SLACK * bytes / WS_SECTOR_BYTES : INFINITY))
        return ws_no_memory(job->err);
    for (unsigned i = 0; i < chip->l2.count; i++) {
        chip->l2.of[i].earlier = task->earlier;
        chip->l2.of[i].layout = ws_launch_layout(job);
        chip->l2.of[i].holds_everything = warm && fits_easily;
    }
    if (warm && !fits_easily) {
        double share = fmin(TURNED_OVER * job->arch->timing.l2_bytes / fmax(bytes, 1), 1);
        uint64_t blocks =
            WS_MAX((uint64_t)ceil(share * (double)job->blocks), ws_resident_blocks(job));

        WS_TRY(run_blocks_from(chip, job->blocks - WS_MIN(blocks, job->blocks)));
        begin_next_launch(chip);
    }
    if (!ws_attach_observer(task, chip->sms[0]))
        return ws_no_memory(job->err);
    return run_blocks_from(chip, 0);
}

static bool evicted_much(const struct ws_l2_slices *l2)
{
    uint64_t evictions = 0, insertions = 0;

    for (unsigned i = 0; i < l2->count; i++) {
        evictions += l2->of[i].evictions;
        insertions += l2->of[i].insertions;
    }
    return evictions > insertions / 16;
}

static warpsim_status run_chip(struct chip *chip)
{
    const struct ws_job *job = chip->task->job;
    bool fits_easily = chip->task->shared.traffic->fits_easily;

    chip->sms = chip->groups.sms;
    chip->count = chip->groups.sm_count;
    chip->busy = WS_NEW(job->arena, struct ws_offchip *, chip->count);
    chip->asks = WS_NEW(job->arena, double, chip->count);
    chip->blocks_run = WS_NEW(job->arena, uint64_t, chip->count);
    if (!chip->busy || !chip->asks || !chip->blocks_run)
        return ws_no_memory(job->err);
    ws_offchip_init(&chip->queues, job, chip->task->shared.traffic, 1);
    WS_TRY(run_launch(chip, fits_easily));
    if (fits_easily && evicted_much(&chip->l2)) { /* the sample was wrong */
        chip->sms[0]->observer = NULL;
        begin_next_launch(chip);
        WS_TRY(run_launch(chip, false));
    }
    collect(chip);
    return WARPSIM_OK;
}

warpsim_status ws_run_every_sm(const struct ws_chip_task *task)
{
    struct chip chip = {.task = task, .budget = task->job->exact_budget};
    warpsim_status status = ws_sm_groups_init(&chip.groups, task, &chip.l2);

    if (status == WARPSIM_OK)
        status = run_chip(&chip);
    ws_sm_groups_free(&chip.groups);
    return status;
}
