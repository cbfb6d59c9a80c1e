/* The instructions that steer branches and addresses, through registers and through memory. */
#ifndef WS_ANALYSIS_SLICE_H
#define WS_ANALYSIS_SLICE_H

#include "analysis/checks.h"
#include "analysis/graph.h"

enum { WS_VARIES_OTHERWISE = 1 << 3 };
enum { WS_STRIDE_BY_BLOCK = 1, WS_STRIDE_BY_ITERATION = 2 };
enum { WS_PICKS_REGION = 1, WS_PICKS_THREAD = 2 };

/* What a node's value is made of. */
struct ws_origin {
    uint64_t pointers; /* a bit, modulo 63, for each 8 bytes of parameters that may be its base */
    bool loaded;
    uint8_t
        varies; /* a bit for each axis of the grid along which it does, and WS_VARIES_OTHERWISE */
    bool by_block;   /* it may differ between blocks */
    uint8_t picks;   /* WS_PICKS_ flags: it goes by where a thread lies in the whole grid */
    bool iterates;   /* it may change in a loop */
    uint8_t strides; /* WS_STRIDE_ flags: what the distance between its lanes changes with */
};

struct ws_slice {
    struct ws_graph graph;
    const uint8_t *checks;     /* by instruction */
    struct ws_origin *origins; /* by node, for the nodes that addresses need */
};

/* False when memory runs out. Release slice->graph either way. */
bool ws_slice_build(struct ws_slice *slice, const struct ws_flow *flow, struct ws_arena *arena);
struct ws_origin ws_address_origin(const struct ws_slice *slice, uint32_t pc);
/* Of what decides the branch at pc; nothing for a range check or another instruction. */
struct ws_origin ws_branch_origin(const struct ws_slice *slice, uint32_t pc);
/* Whether the load at one pc might read what the store at the other writes. */
bool ws_may_alias(const struct ws_slice *slice, uint32_t load, uint32_t store);

#endif
