/* What L2 holds between two launches, as stretches of addresses from the newest to the oldest. */
#ifndef WS_SIM_MEMORY_RESIDENCY_H
#define WS_SIM_MEMORY_RESIDENCY_H

#include "sample/job.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WS_LAUNCH_EXTENTS = 32, WS_MOST_EXTENTS = 256, WS_DEPTHS = 32 };

/* Its lines were last used in order of address. */
struct ws_extent {
    uint64_t first, end; /* lines */
    float density;       /* the share of them that is held */
    float copies;        /* of each */
    float dirty;         /* the share of the held ones */
    bool replaces_all;   /* its launch went through all of L2 */
    /* It did so in streams. What is held are their ends, which the next launch reaches last. */
    bool tails;
    uint32_t layout; /* that of its launch, or 0 */
};

struct ws_residency {
    struct ws_extent extents[WS_MOST_EXTENTS];
    size_t count;
};

/* Launches with the same number put the same blocks on the same SMs, until one ends. It is not 0.
 */
uint32_t ws_launch_layout(const struct ws_job *job);

/* The lines that a launch has used so far, by how deep in L2 they lay before it. A line moves
 * towards eviction only as deeper ones pass it. Those that L2 did not hold come last. */
struct ws_intake {
    float lines[WS_DEPTHS + 1], written[WS_DEPTHS + 1];
    double footprint; /* all the lines that it will use */
};

/* What has become of a line that an earlier launch left. */
struct ws_remains {
    bool held, copied;
    bool was_dirty, cleaned; /* when the launch began; and has gone back to DRAM since */
    uint8_t depth;
};

/* The launch uses a share `density` of the lines around this one; two sparse sets are taken to be
 * the same lines. `layout` is the launch's if the block runs where it did last time, or else 0. */
struct ws_remains ws_find_remains(const struct ws_residency *residency,
                                  const struct ws_timing *timing, const struct ws_intake *intake,
                                  uint64_t line, double density, uint32_t layout);
/* Of the lines in `extents`, the share that is held. */
double ws_resident_share(const struct ws_residency *residency, const struct ws_extent *extents,
                         size_t count);
/* Take in what a launch left, newest first. Returns the dirty lines from before that this forces
 * out to DRAM. */
double ws_residency_add(struct ws_residency *residency, const struct ws_timing *timing,
                        const struct ws_extent *extents, size_t count);

#endif
