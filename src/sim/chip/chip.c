#include "sim/chip/chip.h"

#include "sim/chip/exact.h"
#include "sim/chip/last_block.h"
#include "sim/chip/parameter_misses.h"
#include "sim/chip/uneven.h"
#include "sim/chip/waves.h"
#include "sim/device.h"

#include <math.h>

/* Unequal blocks average out if the heaviest takes no more than this share of the launch, and few
 * are so light that the dispatcher cannot keep up with them. */
static const double SHORT_BLOCK = 0.04, LIGHT = 0.25, FEW = 0.03;

static bool runs_in_waves(const struct ws_job *job, const struct ws_survey *survey)
{
    const struct ws_census *census = &survey->census;
    double mean = survey->mean.tally.of[WS_WARP_INSTRUCTIONS], light = 0;

    for (unsigned i = 0; i < census->class_count; i++) {
        double entries = (double)census->totals[i].entries;
        if (survey->classes[i].tally.of[WS_WARP_INSTRUCTIONS] * census->totals[i].work <
            LIGHT * mean * entries)
            light += entries / (double)census->entries;
    }
    return light < FEW &&
           (survey->regular || survey->heaviest_work * (double)ws_resident_blocks(job) <
                                   SHORT_BLOCK * mean * (double)job->blocks);
}

void ws_memory_use(const struct ws_job *job, const struct ws_survey *survey,
                   const struct ws_chip_run *run, double cycles[WS_MEMORY_UNITS])
{
    for (unsigned unit = 0; unit < WS_MEMORY_UNITS; unit++)
        cycles[unit] = 0;
    for (uint32_t pc = 0; pc < job->kernel->insn_count; pc++) {
        const struct ws_site_use *site = &run->sites[pc];
        for (unsigned unit = 0; site->issues > 0 && unit < WS_MEMORY_UNITS; unit++)
            cycles[unit] +=
                site->use.cycles[unit] / site->issues * survey->sites[pc].executions / run->sharers;
    }
}

/* No rate may pass its peak. Buffers can take writes faster than a unit serves them for longer than
 * was simulated, and the SM that was simulated may have asked less of DRAM than the others. */
static double least_cycles(const struct ws_job *job, const struct ws_survey *survey,
                           const struct ws_traffic *traffic, const struct ws_chip_run *run)
{
    const struct ws_timing *timing = &job->arch->timing;
    double cycles[WS_MEMORY_UNITS];
    double least = (traffic->read_bytes + traffic->write_bytes) * traffic->turning /
                   (timing->dram_peak_gbs * timing->dram_read_efficiency) *
                   ws_cycles_per_ns(job->arch);

    ws_memory_use(job, survey, run, cycles);
    for (unsigned unit = WS_UNIT_L2_WRITES; unit < WS_MEMORY_UNITS && run->busy_share <= 0; unit++)
        least = fmax(least, cycles[unit]);
    return job->what_if & WARPSIM_IF_COALESCED ? 0 : least;
}

static warpsim_status run_busiest_sm(struct ws_chip_task *task)
{
    struct ws_chip_run *out = task->out;

    WS_TRY(runs_in_waves(task->job, task->survey) ? ws_run_waves(task) : ws_run_uneven(task));
    out->cycles =
        fmax(out->cycles, least_cycles(task->job, task->survey, task->shared.traffic, out));
    return ws_add_last_block(task);
}

warpsim_status ws_run_chip(const struct ws_job *job, const struct ws_survey *survey,
                           const struct ws_traffic *traffic, enum ws_detail detail,
                           struct ws_chip_run *out)
{
    uint64_t rounds = (job->blocks - 1) / job->arch->sms + 1;
    struct ws_chip_task task = {
        .job = job,
        .survey = survey,
        .earlier = job->device ? &job->device->l2 : NULL,
        .shared = {.traffic = traffic,
                   .sharers = (double)job->blocks / (double)rounds,
                   .block_slots = (uint32_t)ws_block_slots(job),
                   .sites = WS_NEW(job->arena, struct ws_site_use, job->kernel->insn_count),
                   .step = WS_NEW(job->arena, struct ws_step, 1)},
        .detail = detail,
        .out = out};

    *out = (struct ws_chip_run){.rounds = rounds,
                                .sharers = task.shared.sharers,
                                .reconciled = 1,
                                .sites = task.shared.sites};
    if (!task.shared.sites || !task.shared.step)
        return ws_no_memory(job->err);
    ws_run_reset(job->run);
    WS_TRY(job->exact ? ws_run_every_sm(&task) : run_busiest_sm(&task));
    out->cycles += ws_parameter_miss_cycles(job, survey);
    return WARPSIM_OK;
}
