#include "sim/sm/handover.h"

#include <math.h>

/* A look-back needs every earlier block's part, and so the slowest load of all that run. That comes
 * later than the block's own, by a multiple of their wait beyond a hit in L2, which grows with each
 * doubling of the blocks on an SM. It was fitted to CUB's scans and selections on an H100 and an
 * H200. */
static double straggling(const struct ws_job *job)
{
    const double for_each_doubling = 0.8;
    double together = (double)WS_MIN(job->blocks, ws_resident_blocks(job));

    return for_each_doubling * log2(fmax(together / job->arch->sms, 1));
}

double ws_await_handover(const struct ws_sm *sm, struct ws_block_slot *block_slot,
                         const struct ws_cost *row, const struct ws_access *access,
                         struct ws_service service)
{
    const struct ws_timing *timing = sm->lsu.timing;
    const struct ws_offchip *offchip = &sm->lsu.offchip;
    double done = service.done;

    if (row->handover == WS_HANDOVER_WORD) {
        /* The next warp to succeed must have read the new value, and sent its own. */
        done = WS_MAX(done, block_slot->word_swapped + 2 * timing->shared_latency_cycles);
        block_slot->word_swapped = done;
    } else if (row->handover == WS_HANDOVER_PARTS) {
        /* Lines that hold many blocks' parts are written too often for a near copy to last. */
        done += access->line_count > 1 ? timing->l2_far_ns * offchip->cycles_per_ns : 0;
        done = WS_MAX(done, block_slot->parts_due);
    } else if (ws_leaves_sm(access)) {
        double wait = done - service.accepted - offchip->l2.latency;

        block_slot->parts_due = WS_MAX(block_slot->parts_due, done + straggling(sm->job) * wait);
    }
    return done;
}
