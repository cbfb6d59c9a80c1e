#include "sim/sm/execute.h"

#include "sim/sm/async.h"
#include "sim/sm/copy_engine.h"
#include "sim/sm/handover.h"
#include "sim/sm/twins.h"

#include <math.h>

/* The access of one of the warp's twins, or NULL if it has no lanes. */
static const struct ws_access *access_of(struct ws_sm *sm, const struct ws_sim_warp *warp,
                                         const struct ws_sim_warp *twin, unsigned step_flags)
{
    if (!warp->replay)
        return step_flags & WS_STEP_ACCESSED ? &sm->step->access : NULL;
    if (!sm->logged)
        return NULL;

    const struct ws_recorded_access *recorded =
        ws_twin_step(warp->replay, sm->logged, (uint32_t)(twin - warp->block_slot->warps))->access;
    if (!recorded)
        return NULL;
    if (recorded->line_count)
        ws_displace(&warp->block_slot->replay.displacement, recorded, warp->replay->moved,
                    &sm->step->access);
    else
        ws_recall_access(recorded, &sm->step->access);
    return &sm->step->access;
}

/* `done` is when the twin has its result, or 0 if it gets none. */
static struct ws_service serve_twin(struct ws_sm *sm, struct ws_sim_warp *warp,
                                    struct ws_sim_warp *twin, const struct ws_cost *row,
                                    ws_cycle now, struct ws_outcome *outcome)
{
    const struct ws_timing *timing = sm->lsu.timing;
    const struct ws_access *access = access_of(sm, warp, twin, outcome->step_flags);
    struct ws_unit_use *use = ws_use_site(sm, row);
    double start = WS_MAX((double)now, twin->replayed);

    if (!access) { /* it still goes down the pipe */
        struct ws_service service = ws_lsu_passes(&sm->lsu, row->idle_passes, start, use);

        service.done = row->idle_passes ? service.accepted + timing->shared_latency_cycles : 0;
        return service;
    }
    struct ws_requester source = {(uint32_t)(row - sm->rows), warp->work, &twin->last_store,
                                  ws_is_repeating(warp->trace)};
    struct ws_service service = ws_lsu_access(&sm->lsu, access, &source, start, use);
    bool far = ws_leaves_sm(access);

    /* One warp gets only every other pass. */
    twin->replayed = service.accepted + service.passes * timing->shared_replay_cycles;
    if (row->handover)
        service.done = ws_await_handover(sm, warp->block_slot, row, access, service);
    if (sm->step->peer_sectors)
        service = ws_access_peer(sm, access, service);
    if (sm->job->exact)
        ws_tally_access(&sm->tally, access, 1);
    outcome->far |= far;
    if (access->kind == WS_ACCESS_COPY)
        warp->copies_done = WS_MAX(warp->copies_done, ws_whole(service.done));
    else if (far && ws_kind_writes(access->kind))
        warp->stores_done = WS_MAX(warp->stores_done, ws_whole(service.done));
    if (access->kind != WS_ACCESS_LOAD && access->kind != WS_ACCESS_ATOMIC)
        service.done = 0;
    return service;
}

/* Real twins soon fall into turns at a unit, so they do not wait for each other there: all are
 * served as soon as the first. */
static void use_memory(struct ws_sm *sm, struct ws_sim_warp *warp, const struct ws_cost *row,
                       ws_cycle now, struct ws_outcome *outcome)
{
    const struct ws_timing *timing = sm->lsu.timing;
    unsigned count = warp->twin_count, scoreboard = row->write_scoreboard;
    bool may_part = count > 1 && scoreboard < WS_SCOREBOARDS && !warp->results && !warp->registers;
    double accepted = 0, written = 0;

    for (unsigned i = 0; i < count; i++) {
        struct ws_sim_warp *twin = warp->twins[i];
        uint32_t flights = sm->lsu.next_flight;
        struct ws_service service = serve_twin(sm, warp, twin, row, now, outcome);

        accepted = i ? accepted : service.accepted;
        if (service.done <= 0) {
            written += accepted + timing->lsu_operand_cycles;
            continue;
        }
        service.done -= service.accepted - accepted;
        written += service.done;
        if (!may_part || !outcome->far)
            continue;
        /* Loads from beyond the SM take such unequal times that each twin waits for its own. A line
         * that another has asked for comes no later for a twin that is behind. */
        double due = sm->lsu.next_flight != flights
                         ? service.done + (double)twin->lag
                         : fmax(service.done + (double)warp->twins[0]->lag,
                                accepted + timing->l1_latency_cycles + (double)twin->lag);
        twin->loads_due[scoreboard] = WS_MAX(twin->loads_due[scoreboard], ws_whole(due));
        warp->apart |= (uint8_t)(1U << scoreboard);
    }
    ws_enqueue(sm, warp, row, accepted, outcome);
    outcome->written = may_part && outcome->far ? outcome->read : ws_whole(written / count);
}

static void shuffle(struct ws_sm *sm, struct ws_sim_warp *warp, const struct ws_cost *row,
                    ws_cycle now, struct ws_outcome *outcome)
{
    double accepted = ws_lsu_passes(&sm->lsu, 1, (double)now, ws_use_site(sm, row)).accepted;

    for (unsigned i = 1; i < warp->twin_count; i++)
        ws_lsu_passes(&sm->lsu, 1, (double)now, ws_use_site(sm, row));
    ws_enqueue(sm, warp, row, accepted, outcome);
    outcome->written = ws_whole(accepted) + row->latency;
}

static void await_results(const struct ws_sim_warp *warp, const struct ws_cost *row,
                          struct ws_outcome *outcome)
{
    const struct ws_results_due *results = &warp->results[row->queue];
    uint32_t keep = WS_MIN(row->keep, WS_RESULTS_KEPT - 1);

    ws_delay(outcome, results->at[(results->count - keep) % WS_RESULTS_KEPT],
             row->queue == WS_WGMMA_QUEUE ? WS_STALL_GMMA : WS_STALL_LONG);
}

/* The result comes after the last of its turns at the unit: one for each address or key. */
static void use_adu(struct ws_sm *sm, struct ws_sim_warp *warp, const struct ws_cost *row,
                    unsigned keys, ws_cycle now, struct ws_outcome *outcome)
{
    double pass = sm->job->arch->timing.constant_address_cycles, served = 0;

    for (unsigned i = 0; i < warp->twin_count; i++) {
        const struct ws_access *access = access_of(sm, warp, warp->twins[i], outcome->step_flags);
        double cycles = (access ? access->wavefronts : keys) * row->adu_passes * pass;
        double last_turn =
            ws_adu_occupy(&sm->adu, sm->lsu.stretch_start, (double)now, cycles) + cycles - pass;

        ws_use_site(sm, row);
        sm->sites[row - sm->rows].adu_cycles += cycles;
        if (i == 0)
            served = access ? ws_constants_ready(&sm->adu, access, last_turn) : last_turn;
    }
    outcome->read += ws_whole(served) - now;
    outcome->written += ws_whole(served) - now;
    /* The warp cannot end before that, even if nothing waits for the result. */
    warp->scoreboards[WS_SCOREBOARDS] = WS_MAX(warp->scoreboards[WS_SCOREBOARDS], ws_whole(served));
}

/* A load waits for its miss like for any result. Other instructions hold up the warp. */
static void read_constants(struct ws_sm *sm, const struct ws_cost *row, ws_cycle now,
                           struct ws_outcome *outcome)
{
    const struct ws_insn *insn = &sm->job->kernel->insns[row - sm->rows];
    ws_cycle ready = ws_whole(ws_operands_ready(&sm->adu, insn, (double)now));

    outcome->written = WS_MAX(outcome->written, ready + row->latency);
    if (row->role != WS_KIND_ADU)
        ws_delay(outcome, outcome->next_issue + ready - now, WS_STALL_SHORT);
}

/* A sleep ends at a multiple of the next power of two, so it lasts from nothing to twice as long as
 * asked. A launch that follows one of the same kernel starts at such a time. Among other launches
 * it starts at any time, so its first sleep is taken to be of the mean length. */
static ws_cycle wake_time(struct ws_sm *sm, uint32_t ns, ws_cycle now)
{
    const warpsim_arch *arch = sm->job->arch;
    double period = 1, asleep = ws_true_time(sm, now) + 1;

    while (period < fmin(ns, arch->timing.issue_longest_sleep_ns))
        period *= 2;
    period *= ws_cycles_per_ns(arch);
    if (sm->job->device && sm->first_tick <= 0)
        sm->first_tick = asleep + period / 2;

    double tick = sm->first_tick + ceil((asleep - sm->first_tick) / period) * period;
    return ws_whole(tick - sm->skipped + arch->timing.issue_wake_cycles);
}

/* The ADU counts the arrivals at all of an SM's block barriers. */
static ws_cycle arrive(struct ws_sm *sm, struct ws_sim_warp *warp, const struct ws_cost *row,
                       ws_cycle now)
{
    const struct ws_timing *timing = &sm->job->arch->timing;

    /* It queues behind the warp's memory instructions, which is what orders them. */
    double cycles = timing->barrier_warp_cycles * warp->twin_count;
    double counted =
        fmax(ws_adu_occupy(&sm->adu, sm->lsu.stretch_start, (double)now, cycles) + cycles,
             (double)ws_twins_meet(warp, now) + timing->barrier_warp_cycles);
    double queued = (double)warp->scoreboards[WS_SCOREBOARDS] - timing->lsu_operand_cycles;
    warp->block_slot->barrier_done = WS_MAX(
        warp->block_slot->barrier_done, ws_whole(WS_MAX(counted, queued) + timing->barrier_cycles));
    return warp->block_slot->barrier_done - row->overlap;
}

static void follow_control(struct ws_sm *sm, struct ws_sim_warp *warp, const struct ws_cost *row,
                           ws_cycle now, struct ws_outcome *outcome)
{
    const struct ws_timing *timing = &sm->job->arch->timing;
    unsigned flags = outcome->step_flags;
    ws_cycle released = now + ws_whole(timing->barrier_cycles);

    if (flags & WS_STEP_JUMPED) {
        outcome->hold += sm->refetch_cycles;
        ws_delay(outcome, outcome->next_issue + sm->branch_cycles - sm->refetch_cycles,
                 WS_STALL_BRANCH);
    }
    if (flags & WS_STEP_SWITCHED)
        ws_delay(outcome, outcome->next_issue + ws_whole(timing->issue_diverge_cycles),
                 WS_STALL_BRANCH);
    if (flags & WS_STEP_ARRIVED)
        released = arrive(sm, warp, row, now);
    if (flags & WS_STEP_RELEASED)
        ws_release(sm, warp, released, outcome);
    sm->faulted |= (flags & WS_STEP_FAULT) != 0;
}

void ws_execute(struct ws_sm *sm, struct ws_sim_warp *warp, const struct ws_cost *row, ws_cycle now,
                struct ws_outcome *outcome)
{
    enum {
        CONTROL =
            WS_STEP_JUMPED | WS_STEP_SWITCHED | WS_STEP_ARRIVED | WS_STEP_RELEASED | WS_STEP_FAULT
    };
    const struct ws_timing *timing = &sm->job->arch->timing;

    warp->trace->clock = (uint64_t)ws_true_time(sm, now);
    outcome->step_flags = ws_step_warp(sm, warp);
    switch (row->role) {
    case WS_KIND_MEMORY:
        use_memory(sm, warp, row, now, outcome);
        break;
    case WS_KIND_SHUFFLE:
        shuffle(sm, warp, row, now, outcome);
        break;
    case WS_KIND_ADU:
        use_adu(sm, warp, row, 1, now, outcome);
        break;
    case WS_KIND_MATCH: {
        unsigned keys = WS_MAX(sm->step->amount, 1);

        use_adu(sm, warp, row, keys, now, outcome);
        outcome->written += ws_whole((keys - 1) * timing->issue_match_key_cycles);
        break;
    }
    case WS_KIND_COMMIT:
        outcome->written = WS_MAX(now, warp->copies_done);
        outcome->far = true;
        break;
    case WS_KIND_AWAIT:
        await_results(warp, row, outcome);
        break;
    case WS_KIND_FENCE:
        ws_delay(outcome,
                 WS_MAX(now, warp->stores_done) +
                     ws_whole(sm->lsu.offchip.l2.latency + timing->l1_latency_cycles +
                              timing->l2_fence_ns * ws_cycles_per_ns(sm->job->arch)),
                 WS_STALL_MEMBAR);
        break;
    case WS_KIND_SLEEP:
        if (sm->step->amount)
            ws_delay(outcome, wake_time(sm, sm->step->amount, now), WS_STALL_SLEEPING);
        break;
    case WS_KIND_WGMMA:
    case WS_KIND_ASYNC:
        ws_execute_async(sm, warp, row, now, outcome);
        break;
    default:
        break;
    }
    if (row->reads_constants)
        read_constants(sm, row, now, outcome);
    if (outcome->step_flags & CONTROL)
        follow_control(sm, warp, row, now, outcome);
}
