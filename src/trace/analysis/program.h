/* A kernel analysed once, for all its launches. */
#ifndef WS_TRACE_ANALYSIS_PROGRAM_H
#define WS_TRACE_ANALYSIS_PROGRAM_H

#include "trace/analysis/plan.h"

enum { WS_ECHOES = 8 };

/* What the trace knows about one instruction. */
struct ws_site {
    const struct ws_loop *loop; /* the innermost that is tracked, or NULL */
    uint32_t steers;            /* where it computes: a branch or access that needs its result */
    uint16_t function;
    uint8_t role, check;
    uint8_t echo;        /* from 1: shared accesses that follow the first with this number have its
                            conflicts */
    bool computes : 1;   /* its results, or what it stores, are in the slice */
    bool for_checks : 1; /* but only range checks need them */
    bool echoes : 1;     /* it is not that first */
    bool guessed : 1;
    bool via_memory : 1;
    bool gathers : 1;
    bool common : 1;  /* every thread of the grid has the same address */
    bool crosses : 1; /* the next instruction is a header, in another loop, or past the end */
    bool starts_function : 1;
};

struct ws_program {
    struct ws_arena arena;
    const struct ws_kernel *kernel;
    struct ws_site *sites;
    bool *plain;
    struct ws_loop *loops;
    uint32_t loop_count;
    uint16_t slot_of[WS_REG_IDS];
    uint16_t slot_count;
    uint8_t spaces_kept; /* WS_IN_ flags: where the slice loads or stores values */
    bool recursive, has_mbarriers;
};

#endif
