/* Runs blocks untimed, for what they touch and for their faults. Of a long loop it runs the first
 * and the last iterations, where the extreme addresses lie. */
#ifndef WS_TRACE_VISIT_H
#define WS_TRACE_VISIT_H

#include "trace/trace.h"

struct ws_visit {
    uint64_t budget; /* warp instructions */
    /* Only the corners, and only skips that leave every value right. Else other blocks follow,
     * spread evenly, while the budget lasts. */
    bool for_faults;
    const uint64_t *only_block;  /* if given, in place of the corners */
    const uint64_t *discoveries; /* if given, stop once it stands still for a few dozen blocks */

    bool saw_all_blocks, cut_short; /* results; the last: a corner block was not run to its end */
    bool gathered;                  /* a loaded value led to an address in global memory */
};

/* The corners of the grid come first. Afterwards the run is as it was, but for the faults and
 * the strays that were seen; unless for_faults, it keeps all its remarks. */
warpsim_status ws_visit_blocks(struct ws_run *run, struct ws_visit *visit, warpsim_error *err);

#endif
