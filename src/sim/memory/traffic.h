/* What each instruction's accesses meet in L2 and cost DRAM, from a sample of the launch's lines
 * replayed through a cache that is smaller by the same factor. */
#ifndef WS_SIM_MEMORY_TRAFFIC_H
#define WS_SIM_MEMORY_TRAFFIC_H

#include "sample/references.h"
#include "sim/memory/l2.h"

/* For each sector that one instruction asks of L1. */
struct ws_site_traffic {
    float waits[2]; /* sectors that wait for DRAM: [1] once a loop is repeating */
    float writes;   /* DRAM's time for what goes back to it, in sectors of a stream */
    uint8_t stream;
};

/* The instructions that use one array. */
struct ws_stream_traffic {
    double read_cost;    /* DRAM's time for each sector that waits, in sectors of a stream */
    double fetch_share;  /* sectors fetched for each of those */
    double hot_lines;    /* lines over which the resident blocks spread their atomic operations */
    double merged_share; /* of reads, those that ride on another SM's */
    double far_share;    /* of L2 hits, those that another partition serves */
    bool scattered;
    bool misses_in_runs; /* rather than one here and one there */
};

/* The lines that a launch uses, and those that it leaves in L2. */
struct ws_launch_lines {
    struct ws_extent used[WS_MOST_STREAMS], left[WS_LAUNCH_EXTENTS];
    size_t used_count, left_count;
};

struct ws_traffic {
    const struct ws_access_map *placement;
    struct ws_site_traffic *sites; /* by pc */
    struct ws_stream_traffic streams[WS_MOST_STREAMS];
    double footprint_bytes, read_bytes, write_bytes;
    double turning; /* a factor on DRAM's time, for turning its bus between reads and writes */
    bool overflows, is_one_wave;
    bool fits_easily;   /* no set of L2 comes near to full */
    double mixed_share; /* of the sectors read, those of instructions that sometimes hit and
                           sometimes miss */
    double drawn_share; /* of the bytes from DRAM, those whose addresses were drawn by chance */
    struct ws_launch_lines *lines; /* only for a launch on a device */
};

/* `earlier` is what L2 holds, or NULL for a launch alone. */
warpsim_status ws_traffic(const struct ws_job *job, const struct ws_survey *survey,
                          const struct ws_residency *earlier, struct ws_traffic *traffic);

#endif
