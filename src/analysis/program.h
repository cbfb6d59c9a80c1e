/* A kernel analysed once, for all its launches. */
#ifndef WS_ANALYSIS_PROGRAM_H
#define WS_ANALYSIS_PROGRAM_H

#include "analysis/loop_plan.h"
#include "analysis/reliance.h"

enum { WS_BANK_PATTERNS = 8 };

/* What the trace knows about one instruction. */
struct ws_site {
    const struct ws_loop *loop; /* the innermost that is tracked, or NULL */
    uint32_t steers;            /* where it computes: a branch or access that needs its result */
    uint16_t function;
    uint8_t role, check;
    uint8_t varies, strides; /* of its address, as in ws_origin */
    uint8_t bank_pattern; /* from 1: shared accesses that follow the first with this number have its
                     conflicts */
    bool computes : 1;    /* its results, or what it stores, are in the slice */
    bool for_checks : 1;  /* but only range checks need them */
    bool repeats_pattern : 1; /* it is not that first */
    bool guessed : 1;
    bool via_memory : 1;
    bool gathers : 1;
    bool common : 1;  /* every thread of the grid has the same address */
    bool crosses : 1; /* the next instruction is a header, in another loop, or past the end */
    bool starts_function : 1;
    bool picks_threads : 1; /* a branch by their place in the whole grid */
};

struct ws_program {
    struct ws_arena arena;
    const struct ws_kernel *kernel;
    struct ws_site *sites;
    bool *plain;
    struct ws_reliance reliance;
    struct ws_loop *loops;
    uint32_t loop_count;
    uint16_t slot_of[WS_REG_IDS];
    uint16_t slot_count;
    uint8_t spaces_kept; /* WS_IN_ flags: where the slice loads or stores values */
    bool recursive, has_mbarriers;
    bool looks_back;                          /* one of its loops does */
    bool keeps_global_stores;                 /* what it stores there may steer it later */
    bool branches_on_data, branches_by_block; /* what decides its branches, range checks apart */
    uint32_t past_block_branches;             /* no branch from this pc on goes by the block */
    bool singles_out_threads;                 /* one thread's loop may have a bound of its own */
    bool gathers;                             /* some address depends on loaded data */
};

/* Read-only once built, so that threads share it. It borrows the kernel. */
warpsim_status ws_program_new(const struct ws_kernel *kernel, struct ws_program **out,
                              warpsim_error *err);
void ws_program_free(struct ws_program *program);

/* One flag for each instruction. A plain one computes nothing that matters, touches no memory and
 * neither ends in nor leads out of a loop's header: the caller may do pc++ instead of ws_step(). */
const bool *ws_program_plain(const struct ws_program *program);
/* Whether the address of the memory instruction at pc depends on loaded data. */
bool ws_program_gathers(const struct ws_program *program, uint32_t pc);

#endif
