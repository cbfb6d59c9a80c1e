/* A scan or sort in one pass: each block publishes its own part, and then adds up those of earlier
 * blocks until it meets one that has finished doing so. Blocks are traced apart, so what a block
 * published stands for what each earlier one did, and a rule says how far back it must go. */
#ifndef WS_TRACE_WARP_LOOK_BACK_H
#define WS_TRACE_WARP_LOOK_BACK_H

#include "trace/warp/state.h"

/* A coherent store or exchange of the slice, to global memory. */
void ws_publish(struct ws_warp_state *warp, const uint64_t addresses[WS_LANES], uint32_t lanes,
                unsigned bytes, const ws_vector *const words[]);
/* A coherent load. If it asks for earlier blocks' parts, this gives them and returns true. */
bool ws_look_back(struct ws_warp_state *warp, const uint64_t addresses[WS_LANES], uint32_t lanes,
                  unsigned bytes, ws_vector *const words[]);

/* Whether the warp walks back over earlier blocks in this loop. */
static inline bool ws_is_looking_back(const struct ws_warp_state *warp, const struct ws_loop *loop)
{
    return loop->looks_back && warp->part.lanes;
}

bool ws_has_looked_far_enough(const struct ws_warp_state *warp);

#endif
