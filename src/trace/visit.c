#include "trace/visit.h"

#include "trace/warp/run.h"

enum {
    CORNERS = 8,
    QUIET_BLOCKS = 48,
    TURN_STEPS = 4096 /* a warp that spins must let the others run */
};

struct visitor {
    struct ws_run *run;
    struct ws_block *block;
    uint64_t steps;
    bool exact_skips;
    bool gathered;
    bool finished; /* the last block ran to its end */
    struct ws_step step;
};

static void skip_to_last_iteration(const struct visitor *visitor, struct ws_warp *warp)
{
    unsigned depth = warp->depth - 1U;
    uint64_t iteration = warp->loops[depth].iteration;

    /* Asking costs about as much as an iteration. */
    if (iteration > 8 && iteration % 8 != 0)
        return;

    struct ws_loop_outlook outlook = ws_loop_outlook(warp, depth);
    if (outlook.ahead > 1 && !(outlook.approximate && visitor->exact_skips))
        ws_loop_skip(warp, depth, (outlook.ahead - 1) / outlook.period * outlook.period);
}

/* Returns the last step's flags. */
static unsigned take_turn(struct visitor *visitor, struct ws_warp *warp)
{
    const bool *plain = ws_program_plain(visitor->run->program);
    uint64_t end = visitor->steps + TURN_STEPS;
    unsigned flags = 0;

    while (!(flags & (WS_STEP_ITERATED | WS_STEP_EXITED | WS_STEP_FAULT)) && !warp->waiting &&
           visitor->steps < end) {
        for (visitor->steps++; plain[warp->pc]; warp->pc++)
            visitor->steps++;

        bool gathers = ws_program_gathers(visitor->run->program, warp->pc);
        flags = ws_step(warp, &visitor->step);
        visitor->gathered |=
            gathers && flags & WS_STEP_ACCESSED && visitor->step.access.space == WS_SPACE_GLOBAL;
    }
    if (flags & WS_STEP_ITERATED && warp->depth)
        skip_to_last_iteration(visitor, warp);
    return flags;
}

static warpsim_status visit_block(struct visitor *visitor, uint64_t index, uint64_t last_step,
                                  warpsim_error *err)
{
    ws_block_start(visitor->block, index, 0);
    visitor->finished = false;
    while (!visitor->finished && visitor->steps < last_step) {
        visitor->finished = true;
        for (uint32_t i = 0; i < visitor->run->warps; i++) {
            struct ws_warp *warp = ws_block_warp(visitor->block, i);

            if (warp->exited || warp->waiting)
                continue;
            visitor->finished = false;
            if (take_turn(visitor, warp) & WS_STEP_FAULT)
                return ws_run_fault(visitor->run, err);
        }
    }
    return WARPSIM_OK;
}

/* Each corner once, where an axis has one block. Returns how many there are. */
static unsigned list_corners(const uint64_t grid[3], uint64_t corners[CORNERS])
{
    unsigned count = 1;
    uint64_t stride = 1;

    corners[0] = 0;
    for (unsigned axis = 0; axis < 3; stride *= grid[axis++]) {
        if (grid[axis] == 1)
            continue;
        for (unsigned i = 0; i < count; i++)
            corners[count + i] = corners[i] + (grid[axis] - 1) * stride;
        count *= 2;
    }
    return count;
}

/* A step that reaches every block once, and spreads the first few evenly: near the golden section,
 * and with no factor in common with their number. */
static uint64_t spreading_step(uint64_t blocks)
{
    for (uint64_t step = (uint64_t)((double)blocks * 0.618);; step++) {
        uint64_t a = blocks, b = step;

        while (b) {
            uint64_t rest = a % b;

            a = b;
            b = rest;
        }
        if (a == 1)
            return step;
    }
}

/* All but the first block, at most. `seen` counts those that ran to their end. */
static warpsim_status visit_others(struct visitor *visitor, const struct ws_visit *visit,
                                   uint64_t blocks, uint64_t *seen, warpsim_error *err)
{
    uint64_t step = spreading_step(blocks), index = 0;

    for (unsigned quiet = 0;
         *seen + 1 < blocks && visitor->steps < visit->budget && quiet < QUIET_BLOCKS;) {
        uint64_t known = visit->discoveries ? *visit->discoveries : 0;

        index = (index + step) % blocks;
        WS_TRY(visit_block(visitor, index, visit->budget, err));
        *seen += visitor->finished;
        quiet = visit->discoveries && *visit->discoveries == known ? quiet + 1 : 0;
    }
    return WARPSIM_OK;
}

static warpsim_status visit_grid(struct visitor *visitor, struct ws_visit *visit,
                                 warpsim_error *err)
{
    const uint64_t *grid = visitor->run->grid;
    uint64_t corners[CORNERS], blocks = grid[0] * grid[1] * grid[2], seen = 0;
    unsigned count = visit->only_block ? 1 : list_corners(grid, corners);

    if (visit->only_block)
        corners[0] = *visit->only_block;
    for (unsigned i = 0; i < count; i++) {
        WS_TRY(visit_block(visitor, corners[i], visitor->steps + visit->budget / count, err));
        visit->cut_short |= !visitor->finished;
    }
    if (!visit->for_faults && blocks > count)
        WS_TRY(visit_others(visitor, visit, blocks, &seen, err));
    visit->saw_all_blocks = !visit->cut_short && (blocks == count || seen + 1 == blocks);
    return WARPSIM_OK;
}

/* A visit skips in its own way, so what it assumed says nothing of the time. */
static void forget_all_but_faults(struct ws_run *run, const struct ws_run *before)
{
    unsigned seen = run->remark_count;

    run->remark_count = before->remark_count;
    run->remarked = before->remarked;
    for (unsigned i = before->remark_count; i < seen; i++) {
        struct ws_remark remark = run->remarks[i];

        if (remark.kind >= WS_FIRST_FAULT_REMARK || remark.kind == WS_REMARK_OUTSIDE)
            ws_remark(run, remark.kind, remark.detail, remark.pc);
    }
    run->checks_passed = before->checks_passed;
    run->checks_failed = before->checks_failed;
}

warpsim_status ws_visit_blocks(struct ws_run *run, struct ws_visit *visit, warpsim_error *err)
{
    struct visitor visitor = {
        .run = run, .block = ws_block_new(run), .exact_skips = visit->for_faults};
    const struct ws_run before = *run;

    if (!visitor.block)
        return ws_no_memory(err);

    warpsim_status status = visit_grid(&visitor, visit, err);
    visit->gathered = visitor.gathered;
    ws_run_reset(run);
    if (visit->for_faults)
        forget_all_but_faults(run, &before);
    return status;
}
