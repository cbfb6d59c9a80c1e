/* L2's tags. Each line has a home in one partition, and an SM of another reaches it through a copy
 * in its own. A set evicts its least recently used line, and writes back its oldest dirty one when
 * too many are dirty. A write fetches nothing unless it leaves part of a sector unwritten. */
#ifndef WS_SIM_MEMORY_L2_H
#define WS_SIM_MEMORY_L2_H

#include "sim/memory/dram.h"
#include "sim/memory/residency.h"

enum { WS_MOST_L2_WAYS = 16 };

struct ws_l2 {
    const struct ws_timing *timing;
    uint32_t period; /* it stands for one row in so many, all with the same remainder */
    uint32_t partitions, ways, dirty_ways, sets, home_shift;
    struct ws_l2_set *table; /* by partition, then set */
    struct ws_dram dram;
    uint32_t clock, row_window; /* accesses */
    uint8_t fetched[16];        /* for each set of sectors, those that DRAM delivers with them */
    uint32_t copy_window;       /* cycles within which bulk copies of one line can merge */
    uint32_t latency;           /* cycles of a hit */

    /* What was there before the first access: everything, or what `earlier` says, or nothing. */
    bool holds_everything;
    const struct ws_residency *earlier;
    struct ws_intake intake;
    uint32_t layout;  /* of this launch */
    double rewritten; /* lines of earlier launches that went back, and are dirty again */
    const struct ws_stand_ins *stand_ins;
    double density; /* of the lines that the present access's array uses */
    uint64_t insertions, evictions;
};

struct ws_l2_access {
    uint64_t line;
    uint8_t sectors, partial, bytes;
    bool reads, writes, in_bulk;
    bool in_first_wave; /* whose blocks run on the same SMs in each launch */
    uint8_t partition;  /* of the SM */
    uint16_t requester;
    uint32_t now, fill_cycles; /* a miss's data is there after that many */
};

/* Sums over accesses. Costs are DRAM's time, in sectors of a stream. */
struct ws_l2_result {
    float fetched, fetch_cost;                       /* sectors */
    float dirtied, written_back, filled, write_cost; /* a fill completes a sector that goes back */
    float far_hits;                                  /* sectors that another partition served */
    float merged;  /* sectors that rode on a request which another had just made */
    float waiting; /* sectors asked for that wait for DRAM, each by the share of a miss that it
                      waits */
    uint32_t missed_lines, wait; /* the longest of those waits, in cycles */
};

/* With room for at least `lines` of the sampled ones, if the real cache has. False when memory runs
 * out. */
bool ws_l2_init(struct ws_l2 *l2, struct ws_arena *arena, const struct ws_timing *timing,
                double cycles_per_ns, uint32_t period, double lines);
void ws_l2_access(struct ws_l2 *l2, const struct ws_l2_access *access, struct ws_l2_result *result);
/* Of a read: how it would fare, with nothing changed. The cost of a fetch is that of a stream. */
void ws_l2_foresee(const struct ws_l2 *l2, const struct ws_l2_access *access,
                   struct ws_l2_result *result);
/* Have the host's cache fetch the tags that the access will need. */
void ws_l2_prefetch(const struct ws_l2 *l2, const struct ws_l2_access *access);
/* Write back every dirty line. */
void ws_l2_flush(struct ws_l2 *l2, struct ws_l2_result *result);
/* Up to WS_LAUNCH_EXTENTS, newest first. SIZE_MAX when memory runs out. */
size_t ws_l2_contents(const struct ws_l2 *l2, struct ws_arena *arena, struct ws_extent *extents);

#endif
