/* Which loops a warp is in, and what happens at their headers. */
#include "trace/warp/look_back.h"
#include "trace/warp/record.h"

enum {
    SOLVE_EVERY = 16,     /* iterations, when nobody asks: recording stops once a loop is solved */
    MOST_RECORDED = 48,   /* in vain, before a rest as long as the loop so far */
    YIELD_AFTER = 2,      /* idle iterations, before other lanes get a turn */
    LOOKS_AT_A_FLAG = 2,  /* which only another block can set */
    PATIENT_POLLS = 4096, /* idle iterations, while another warp may yet end the wait */
    HASTY_POLLS = 8       /* the same where none is left, or a wait was cut short before */
};

static bool is_within(const struct ws_loop *inner, const struct ws_loop *outer)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

/* Whether the warp can be at this site without having left the loop. */
static bool can_hold(const struct ws_loop *loop, const struct ws_site *site)
{
    if (site->function == loop->function)
        return is_within(site->loop, loop);
    return (loop->callees & ws_function_bit(site->function)) != 0;
}

static void enter(struct ws_warp_state *warp, const struct ws_loop *loop, bool resumes)
{
    unsigned depth = warp->view.depth++;
    struct ws_frame *frame = &warp->frames[depth];
    uint32_t lanes = warp->view.active;

    if (resumes && frame->loop == loop && !(lanes & ~frame->entered))
        return;
    warp->view.loops[depth] = (struct ws_loop_visit){
        .header = loop->header, .serial = ++warp->serial, .synchronises = loop->synchronises};
    frame->loop = loop;
    frame->entered = frame->lanes = lanes;
    frame->witness = (uint8_t)(lanes ? ws_first_lane(lanes) : 0);
    frame->idle = 0;
    frame->period = 1;
    frame->abandoned = frame->endless = false;
    frame->recording = false;
    frame->until = frame->pending = frame->thinned = 0;
    frame->record_from = loop->solvable ? 0 : WS_SPECULATION_ITERATIONS;
    if (warp->view.pc == loop->header && loop->solvable) {
        ws_restart_records(warp, depth);
        ws_record_header(warp, depth);
    }
}

/* Returns how many of the warp's loops it has been in all along. */
static unsigned follow(struct ws_warp_state *warp, bool switched)
{
    const struct ws_site *site = &warp->run->program->sites[warp->view.pc];
    const struct ws_loop *entering[WS_MAX_LOOP_DEPTH], *top = NULL;
    unsigned kept = 0, count = 0;

    while (kept < warp->view.depth && can_hold(warp->frames[kept].loop, site))
        top = warp->frames[kept++].loop;
    for (const struct ws_loop *loop = site->loop; loop && loop != top; loop = loop->parent)
        entering[count++] = loop;
    warp->view.depth = (uint8_t)kept;
    while (count-- > 0 && warp->view.depth < WS_MAX_LOOP_DEPTH)
        enter(warp, entering[count], switched && warp->view.pc != entering[count]->header);
    warp->loop = site->loop;
    return kept;
}

static void skip_now(struct ws_warp_state *warp, unsigned depth)
{
    struct ws_frame *frame = &warp->frames[depth];

    ws_advance_carried(warp, depth, frame->pending);
    warp->block->stale |= frame->approximate;
    warp->block->skipped_signals |= frame->loop->uses_mbarriers;
    warp->view.loops[depth].iteration += frame->pending;
    frame->pending = 0;
}

static bool goes_on_waiting(const struct ws_warp_state *warp, unsigned depth)
{
    const struct ws_frame *frame = &warp->frames[depth];
    const struct ws_block *block = warp->block;
    bool alone = !(block->live & ~block->waiting & ~(1U << warp->index));
    bool hasty = alone || warp->run->remarked >> WS_REMARK_SPIN & 1;

    if (ws_is_looking_back(warp, frame->loop) && warp->part.looks)
        return !ws_has_looked_far_enough(warp);
    if (frame->loop->awaits_blocks)
        return warp->view.loops[depth].iteration < LOOKS_AT_A_FLAG;
    return frame->idle < (hasty ? HASTY_POLLS : PATIENT_POLLS);
}

/* Returns step flags if the warp went over to other lanes. */
static unsigned check_progress(struct ws_warp_state *warp, unsigned depth)
{
    struct ws_frame *frame = &warp->frames[depth];
    uint32_t polled = ws_digest(warp->polled, warp->view.active);

    frame->idle = polled == frame->polled ? frame->idle + 1 : 0;
    frame->polled = polled;
    warp->polled = 0;
    if (goes_on_waiting(warp, depth))
        return frame->idle % (YIELD_AFTER + 1) == YIELD_AFTER ? ws_yield(warp) : 0;
    ws_remark(warp->run, WS_REMARK_SPIN, 0, frame->loop->header);
    frame->abandoned = true;
    return 0;
}

static void learn(struct ws_warp_state *warp, unsigned depth)
{
    struct ws_frame *frame = &warp->frames[depth];
    const uint64_t *iteration = &warp->view.loops[depth].iteration;
    uint32_t lanes = warp->view.active;

    if (lanes & ~frame->lanes || !ws_lane_in(lanes, frame->witness)) {
        frame->witness = (uint8_t)ws_first_lane(lanes);
        frame->record_from = frame->until ? 0 : frame->record_from;
        frame->until = frame->pending = 0;
        frame->recording = false;
    }
    if (lanes != frame->lanes)
        frame->thinned = *iteration;
    frame->lanes = lanes;
    if (frame->pending)
        skip_now(warp, depth);
    if (!frame->recording && *iteration >= frame->record_from)
        ws_restart_records(warp, depth);
    if (!frame->recording)
        return;
    ws_record_header(warp, depth);
    if (frame->recorded % SOLVE_EVERY == 0)
        ws_solve_loop(warp, depth);
    if (frame->recording && frame->recorded == MOST_RECORDED) {
        frame->recording = false;
        frame->record_from = 2 * *iteration;
    }
}

/* The warp has come round to the header of its innermost loop. Returns step flags, with
 * WS_STEP_JUMPED if it is now somewhere else. */
static unsigned iterate(struct ws_warp_state *warp)
{
    unsigned depth = warp->view.depth - 1U;
    struct ws_frame *frame = &warp->frames[depth];
    const struct ws_loop *loop = frame->loop;
    unsigned flags = 0;

    warp->laps++;
    warp->view.loops[depth].iteration++;
    if ((loop->polls || loop->awaits_blocks) && !loop->uses_mbarriers)
        flags = check_progress(warp, depth);
    if (flags)
        return flags;
    if (frame->abandoned && loop->way_out == WS_NONE)
        return WS_STEP_JUMPED | ws_exit(warp, warp->view.active);
    if (frame->abandoned)
        return ws_jump(warp, warp->view.active, loop->way_out);
    if (loop->records)
        learn(warp, depth);
    return WS_STEP_ITERATED;
}

unsigned ws_track_loops(struct ws_warp_state *warp, unsigned flags)
{
    const struct ws_program *program = warp->run->program;

    for (;;) {
        while (warp->view.pc == program->kernel->insn_count && warp->view.active)
            flags |= ws_exit(warp, warp->view.active);
        if (warp->view.exited) {
            flags |= warp->view.depth ? WS_STEP_LOOP_CHANGED : 0;
            warp->view.depth = 0;
            return flags;
        }

        const struct ws_loop *loop = program->sites[warp->view.pc].loop;
        unsigned depth = warp->view.depth, kept = depth;
        if (loop != warp->loop || (depth && !loop))
            kept = follow(warp, flags & WS_STEP_SWITCHED);
        else if (loop && (loop->patterned || loop->inner_trips_vary) && flags & WS_STEP_JUMPED)
            warp->frames[depth - 1].path += ws_digest(warp->view.pc, warp->view.active);
        if (kept != depth || kept != warp->view.depth)
            flags |= WS_STEP_LOOP_CHANGED;
        if (kept < warp->view.depth && warp->view.active && loop && loop->header == warp->view.pc &&
            ws_is_looking_back(warp, loop) && ws_has_looked_far_enough(warp)) {
            ws_remark(warp->run, WS_REMARK_SPIN, 0, loop->header);
            flags |= ws_jump(warp, warp->view.active, loop->way_out);
            continue;
        }
        if (!loop || loop->header != warp->view.pc || kept != warp->view.depth ||
            warp->frames[kept - 1].loop != loop || !warp->view.active)
            return flags;

        unsigned more = iterate(warp);
        flags |= more;
        if (!(more & WS_STEP_JUMPED) || (more & WS_STEP_SWITCHED && warp->view.pc == loop->header))
            return flags;
    }
}

/* A producer and its consumers would fall out of step if each were skipped by itself. A pipeline
 * that all warps share can be skipped, but is followed for its true addresses unless it is long. */
static bool is_tied_to_others(const struct ws_warp_state *warp, unsigned depth)
{
    enum { LONG_PIPELINE = 1024 };
    const struct ws_frame *frame = &warp->frames[depth];

    if (!frame->loop->uses_mbarriers || frame->endless)
        return false;
    WS_EACH_BIT (i, warp->block->live) {
        const struct ws_warp_state *other = &warp->block->warps[i];

        if (other->view.depth <= depth || other->frames[depth].loop != frame->loop)
            return true;
    }
    return frame->until < LONG_PIPELINE;
}

struct ws_loop_outlook ws_loop_outlook(struct ws_warp *warp, unsigned depth)
{
    struct ws_warp_state *state = (struct ws_warp_state *)warp;
    const struct ws_frame *frame = &state->frames[depth];
    struct ws_loop_outlook outlook = {.period = 1};

    if (depth >= warp->depth)
        return outlook;
    ws_solve_loop(state, depth);
    if (!frame->until || frame->abandoned || is_tied_to_others(state, depth))
        return outlook;

    uint64_t next = warp->loops[depth].iteration + frame->pending + 1;
    outlook.ahead = frame->until > next && !frame->endless ? frame->until - next : 0;
    outlook.period = frame->period;
    outlook.approximate = frame->approximate;
    outlook.uneven = frame->uneven;
    outlook.endless = frame->endless;
    return outlook;
}

void ws_loop_skip(struct ws_warp *warp, unsigned depth, uint64_t count)
{
    struct ws_warp_state *state = (struct ws_warp_state *)warp;
    struct ws_frame *frame = &state->frames[depth];

    if (depth >= warp->depth || !frame->until || !count)
        return;
    if (frame->speculative)
        ws_remark(state->run, WS_REMARK_SPECULATION, 0, frame->loop->header);
    frame->pending += count;
    if (warp->pc == frame->loop->header && warp->active == frame->lanes)
        skip_now(state, depth);
}

void ws_loop_abandon(struct ws_warp *warp, unsigned depth)
{
    struct ws_warp_state *state = (struct ws_warp_state *)warp;

    if (depth < warp->depth)
        state->block->stale = state->frames[depth].abandoned = true;
}
