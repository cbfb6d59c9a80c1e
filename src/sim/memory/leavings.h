/* From the sampled lines that a launch leaves in L2 to a few stretches of addresses. */
#ifndef WS_SIM_MEMORY_LEAVINGS_H
#define WS_SIM_MEMORY_LEAVINGS_H

#include "sim/memory/residency.h"

struct ws_held_line {
    uint64_t line;
    uint32_t stamp; /* of its last use */
    bool dirty, is_copy;
};

/* Sorts the lines, each of which stands for `period`. Returns how many extents it made: up to
 * WS_LAUNCH_EXTENTS, newest first. */
size_t ws_describe_leavings(struct ws_held_line *lines, size_t count, uint32_t period,
                            struct ws_extent *extents);

#endif
