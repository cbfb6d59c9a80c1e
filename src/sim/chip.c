#include "sim/chip.h"

#include "base/hash.h"
#include "sim/forward.h"
#include "sim/observer.h"

#include <math.h>

enum { MOST_WAVES = 64, UNDEALT_WAVES = 3 };

/* Instructions to spend on waves: always, where their pace has not settled, and at the most. */
static const double LEAST_EFFORT = 20000, USUAL_EFFORT = 45000, MOST_EFFORT = 400000;
static const double UNEVEN_EFFORT = 10, IRREGULAR_EFFORT = 4; /* times the least */
static const double USUAL_WAVES = 12, SETTLED = 0.003;

/* The blocks that the simulated SMs are to run. */
struct roster {
    const struct ws_job *job;
    uint64_t count, next;
    uint64_t rounds, seats, column;   /* the fast path: block = round * SMs + column */
    double least_effort, most_effort; /* instructions to spend on finding the pace */
    double paces[2];                  /* as found a wave ago, and two */
    double interval, free_at;         /* of the chip's dispatcher, in cycles */
};

/* The SM's work when a block was admitted. */
struct milestone {
    double time, work;
};

static double head_start(const warpsim_arch *arch)
{
    return arch->timing.launch_head_start_us * arch->clock_mhz;
}

static uint64_t roster_block(const struct roster *roster, uint64_t index)
{
    uint64_t sms = roster->job->arch->sms, last_wave = roster->count - roster->seats;

    if (roster->job->exact)
        return index;
    if (index < roster->seats || roster->count == roster->rounds)
        return index * sms + roster->column;
    if (index >= last_wave)
        return (index + roster->rounds - roster->count) * sms + roster->column;

    /* Spread over the middle of the grid, and over all columns, as the SMs' queues mix them. */
    double share = fmod(0.5 + WS_GOLDEN * (double)(index - roster->seats), 1);
    uint64_t round =
        roster->seats + (uint64_t)(share * (double)(roster->rounds - 2 * roster->seats));
    return round * sms + ws_hash(index) % sms;
}

static void plan_roster(struct roster *roster, const struct ws_survey *survey)
{
    const struct ws_job *job = roster->job;
    uint64_t sms = job->arch->sms, seats = roster->seats;
    bool even = ws_loads_schedulers_evenly(job, seats);

    /* Where schedulers get unequal shares, the pattern takes several waves to come round. */
    roster->least_effort =
        (even ? 1 : UNEVEN_EFFORT) * LEAST_EFFORT * (survey->regular ? 1 : IRREGULAR_EFFORT);
    roster->most_effort = MOST_EFFORT;
    if (even && survey->regular)
        roster->most_effort =
            fmin(fmax(USUAL_EFFORT, USUAL_WAVES * survey->steps_per_block * (double)seats),
                 roster->most_effort);

    /* Whole waves are left out, so that the last is as full as it really is. */
    roster->count = WS_MIN(roster->rounds, 2 * seats + (roster->rounds - 1) % seats + 1);
    roster->interval *= (double)sms;

    uint64_t fullest_columns = (job->blocks - 1) % sms + 1;
    roster->column = fullest_columns / 2;
    if (!survey->regular) {
        roster->column = survey->heaviest % sms;
        if (roster->column >= fullest_columns && roster->rounds > seats)
            roster->column = fullest_columns - 1;
        if (roster->column >= fullest_columns)
            roster->count = --roster->rounds;
    }
    roster->free_at += roster->interval * (double)(fullest_columns - 1) / (double)sms;
}

static void admit(struct roster *roster, struct ws_sm *sm, struct ws_chip_run *out)
{
    uint64_t block = roster_block(roster, roster->next++);

    sm->blocks_waiting = roster->count - roster->next;
    if (roster->job->exact && roster->next > ws_resident_blocks(roster->job)) {
        /* A dispatcher with nothing to do cannot save up its time. */
        roster->free_at =
            fmax(roster->free_at, ws_sm_seat_ready(sm) - roster->interval * roster->job->arch->sms);
    }
    ws_sm_admit(sm, block, roster->free_at);
    roster->free_at += roster->interval;
    if (!roster->job->exact)
        for (unsigned i = 0; sm->work <= 0 && i < WS_MOST_SCHEDULERS; i++)
            out->first_warps[i] = __builtin_popcount(sm->schedulers[i].occupied);
}

/* Cycles for each instruction while the SM was kept full, over whole waves. */
static double steady_pace(const struct roster *roster, const struct milestone *milestones)
{
    uint64_t seats = roster->seats, last = roster->next - 1;
    uint64_t waves = (last - WS_MIN(seats, last)) / seats;
    double time = 0, work = 0;

    if (waves == 0)
        return milestones[last].time / fmax(milestones[last].work, 1);
    waves -= waves / 3; /* the first still show the cold start */
    for (uint64_t end = last; end + seats > last && end >= seats + waves * seats; end--) {
        time += milestones[end].time - milestones[end - waves * seats].time;
        work += milestones[end].work - milestones[end - waves * seats].work;
    }
    return time / fmax(work, 1);
}

/* As the last wave is about to begin, put another before it unless the pace is known. */
static void extend_roster(struct roster *roster, const struct ws_sm *sm,
                          const struct milestone *milestones)
{
    if (roster->next + roster->seats != roster->count || roster->count == roster->rounds ||
        roster->count > (MOST_WAVES - 1) * roster->seats)
        return;

    double pace = steady_pace(roster, milestones);
    double unrest = fmax(fabs(roster->paces[0] / pace - 1), fabs(roster->paces[1] / pace - 1));
    double effort =
        (double)sm->issued * (double)(roster->count + roster->seats) / (double)roster->next;

    roster->paces[1] = roster->paces[0];
    roster->paces[0] = pace;
    if (effort < (unrest > SETTLED ? roster->most_effort : roster->least_effort))
        roster->count += roster->seats;
}

static warpsim_status run_busiest_sm(struct roster *roster, struct ws_sm *sm,
                                     const struct ws_survey *survey, struct ws_chip_run *out)
{
    const struct ws_job *job = roster->job;
    struct milestone *milestones = WS_NEW(job->arena, struct milestone, MOST_WAVES * roster->seats);
    uint64_t limit = job->budget - WS_MIN(survey->steps, job->budget / 2);
    double mean_work = survey->total.of[WS_WARP_INSTRUCTIONS] / (double)job->blocks;

    if (!milestones)
        return ws_no_memory(job->err);
    while (sm->issued <= limit &&
           (roster->next < roster->count || sm->free_seats < sm->seat_count)) {
        if (!sm->free_seats || roster->next == roster->count) {
            WS_TRY(ws_sm_run(sm, limit));
            continue;
        }
        milestones[roster->next] = (struct milestone){ws_true_time(sm, sm->now), ws_sm_work(sm)};
        extend_roster(roster, sm, milestones);
        admit(roster, sm, out);
    }
    out->cut_short = sm->free_seats < sm->seat_count || roster->next < roster->count;
    out->issued = sm->issued;

    double work = ws_sm_work(sm), time = out->cut_short ? ws_true_time(sm, sm->now) : ws_sm_end(sm);
    for (unsigned i = 0; i < sm->seat_count; i++)
        sm->warp_cycles += sm->seats[i].live * time;
    out->mean_warps = sm->warp_cycles / fmax(time, 1);
    out->cycles = time;
    out->instructions = work * (double)job->blocks / (double)roster->next;
    if (out->cut_short) {
        out->cycles *=
            fmax(fmax(mean_work * (double)roster->rounds, survey->heaviest_work) / work, 1);
        return WARPSIM_OK;
    }
    if (roster->rounds <= roster->seats)
        return WARPSIM_OK;

    /* Blocks go to whichever SM has room, so each ends up with about its share of the work. */
    double missing = survey->regular
                         ? work / (double)roster->count * (double)(roster->rounds - roster->count)
                         : mean_work * (double)roster->rounds - work;
    if (!survey->regular && roster->count == roster->rounds)
        missing = fmax(missing, 0);
    out->gap_cycles = fmax(missing * steady_pace(roster, milestones), -time / 2);
    out->gap_rounds = roster->rounds - roster->count;
    out->gap_at =
        milestones[roster->count - WS_MIN(roster->seats, roster->count - roster->seats)].time;
    out->cycles += out->gap_cycles;

    /* The dispatcher must also have started the last block. */
    double dispatched = roster->interval * (double)job->blocks / job->arch->sms;
    double tail = time - milestones[roster->count - 1].time;
    if (roster->free_at > milestones[roster->count - 1].time)
        tail = fmax(time - (roster->free_at - roster->interval), 0);
    out->dispatch_bound = dispatched > 0.95 * (out->cycles - tail);
    if (out->gap_rounds)
        out->cycles = fmax(out->cycles, dispatched - head_start(job->arch) + tail);
    return WARPSIM_OK;
}

/* Buffers can take writes faster than a unit serves them for longer than was simulated. */
static double busiest_shared_unit(const struct ws_job *job, const struct ws_survey *survey,
                                  const struct ws_chip_run *run)
{
    double most = 0;

    for (unsigned unit = WS_UNIT_L2_WRITES; unit < WS_MEMORY_UNITS; unit++) {
        double cycles = 0;
        for (uint32_t pc = 0; pc < job->kernel->insn_count; pc++)
            if (run->sites[pc].issues > 0)
                cycles += run->sites[pc].use.cycles[unit] / run->sites[pc].issues *
                          survey->sites[pc].executions;
        most = fmax(most, cycles / run->sharers);
    }
    return most;
}

static warpsim_status run_in_full(struct ws_sm *sm, struct ws_chip_run *out)
{
    uint64_t before = sm->issued, budget = sm->job->exact_budget;

    WS_TRY(ws_sm_run(sm, before + budget - out->issued));
    out->issued += sm->issued - before;
    if (out->issued > budget)
        return ws_fail(sm->job->err, WARPSIM_EBUDGET,
                       "the launch had not ended when the budget of %llu instructions ran out",
                       (unsigned long long)budget);
    return WARPSIM_OK;
}

/* Equal blocks go round the SMs in order, so all but the last few waves can be dealt out ahead and
 * run one SM at a time, which keeps the host's caches warm. */
static warpsim_status deal_equal_blocks(struct roster *roster, struct ws_sm **sms, unsigned count,
                                        struct ws_chip_run *out)
{
    uint64_t rounds = roster->rounds - WS_MIN(roster->rounds, UNDEALT_WAVES * roster->seats);

    for (unsigned i = 0; i < count; i++) {
        for (uint64_t round = 0; round < rounds; round++) {
            uint64_t block = round * count + i;
            ws_sm_admit(sms[i], block, roster->free_at + roster->interval * (double)block);
            if (!sms[i]->free_seats)
                WS_TRY(run_in_full(sms[i], out));
        }
    }
    roster->next = rounds * count;
    roster->free_at += roster->interval * (double)roster->next;
    return WARPSIM_OK;
}

/* SMs meet only at the dispatcher, so each runs alone until it has a seat to fill. */
static warpsim_status run_every_sm(struct roster *roster, struct ws_sm **sms, unsigned count,
                                   struct ws_chip_run *out)
{
    double *asks = WS_NEW(roster->job->arena, double, count), warp_cycles = 0;

    if (!asks)
        return ws_no_memory(roster->job->err);
    for (unsigned i = 0; roster->next && i < count; i++)
        asks[i] = ws_sm_seat_ready(sms[i]);
    while (roster->next < roster->count) {
        unsigned first = 0;
        for (unsigned i = 1; i < count; i++)
            first = asks[i] < asks[first] ? i : first;
        admit(roster, sms[first], out);
        if (!sms[first]->free_seats)
            WS_TRY(run_in_full(sms[first], out));
        asks[first] = fmax(ws_sm_seat_ready(sms[first]), roster->free_at);
    }
    for (unsigned i = 0; i < count; i++) {
        struct ws_sm *sm = sms[i];
        while (sm->free_seats < sm->seat_count)
            WS_TRY(run_in_full(sm, out));
        out->cycles = fmax(out->cycles, ws_sm_end(sm));
        warp_cycles += sm->warp_cycles / fmax(ws_sm_end(sm), 1);
        sm->tally.of[WS_WARP_INSTRUCTIONS] = (double)sm->issued;
        sm->tally.of[WS_THREAD_INSTRUCTIONS] = (double)sm->thread_instructions;
        for (unsigned counter = 0; counter < WS_COUNTERS; counter++)
            out->tally.of[counter] += sm->tally.of[counter];
    }
    for (unsigned i = 0; i < roster->seats * roster->job->occupancy.warps_per_block; i++)
        out->first_warps[i % roster->job->arch->schedulers]++;
    out->mean_warps = warp_cycles / count;
    out->dispatch_bound = roster->interval * (double)roster->count > 0.95 * out->cycles;
    return WARPSIM_OK;
}

warpsim_status ws_run_chip(const struct ws_job *job, const struct ws_survey *survey,
                           const struct ws_traffic *traffic, enum ws_watch watch,
                           struct ws_chip_run *out)
{
    const warpsim_arch *arch = job->arch;
    uint64_t rounds = (job->blocks - 1) / arch->sms + 1;
    unsigned count = job->exact ? (unsigned)WS_MIN(job->blocks, arch->sms) : 1;
    struct roster roster = {.job = job,
                            .count = job->blocks,
                            .free_at = -head_start(arch),
                            .rounds = rounds,
                            .seats = WS_MIN(rounds, job->occupancy.blocks_per_sm),
                            .interval = arch->timing.launch_block_ns * ws_cycles_per_ns(arch)};
    struct ws_sm_shared shared = {
        .traffic = traffic,
        .sharers = (double)job->blocks / (double)rounds,
        .seats = (uint32_t)roster.seats,
        .sites = WS_NEW(job->arena, struct ws_site_use, job->kernel->insn_count),
        .step = WS_NEW(job->arena, struct ws_step, 1)};
    struct ws_sm **sms = WS_NEW(job->arena, struct ws_sm *, count);

    *out = (struct ws_chip_run){.rounds = rounds, .sharers = shared.sharers, .sites = shared.sites};
    if (!shared.sites || !shared.step || !sms)
        return ws_no_memory(job->err);
    for (unsigned i = 0; i < count; i++)
        if (!(sms[i] = ws_sm_new(job, &shared)))
            return ws_no_memory(job->err);
    if (watch != WS_WATCH_NOTHING &&
        !(out->observer = sms[0]->observer = ws_observer_new(sms[0], watch == WS_WATCH_TIMELINE)))
        return ws_no_memory(job->err);

    ws_run_reset(job->run);
    if (job->exact && survey->regular)
        WS_TRY(deal_equal_blocks(&roster, sms, count, out));
    if (job->exact)
        return run_every_sm(&roster, sms, count, out);
    if (!(sms[0]->forwarder = ws_forwarder_new(sms[0])))
        return ws_no_memory(job->err);
    plan_roster(&roster, survey);
    WS_TRY(run_busiest_sm(&roster, sms[0], survey, out));
    out->cycles = fmax(out->cycles, busiest_shared_unit(job, survey, out));
    return WARPSIM_OK;
}
