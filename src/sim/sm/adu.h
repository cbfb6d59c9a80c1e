/* The unit that an SM's schedulers share for constants, special registers, barriers and matches:
 * the ADU of Nsight Compute. It serves in order. Times are cycles. */
#ifndef WS_SIM_SM_ADU_H
#define WS_SIM_SM_ADU_H

#include "sim/sm/cache.h"
#include "sim/sm/cost_row.h"

struct ws_adu {
    const struct ws_timing *timing;
    double free_at;
    struct ws_cache constants;
};

bool ws_adu_init(struct ws_adu *adu, const struct ws_job *job);

/* Books the unit for `cycles`, and returns when they begin. It counts as idle only up to
 * `stretch_start`, as the stages of struct ws_lsu do. */
static inline double ws_adu_occupy(struct ws_adu *adu, double stretch_start, double now,
                                   double cycles)
{
    double start = WS_MAX(adu->free_at, stretch_start);

    adu->free_at = start + cycles;
    return WS_MAX(start, now);
}

/* When the constant cache has all that an access at `now` wants. */
double ws_constants_ready(struct ws_adu *adu, const struct ws_access *access, double now);
/* The same for the instruction's operands at fixed addresses. */
double ws_operands_ready(struct ws_adu *adu, const struct ws_insn *insn, double now);

/* Sets adu_passes and reads_constants in rows that have their pipe and role. */
void ws_plan_adu(const struct ws_job *job, struct ws_cost *rows);

/* The bank and, in the low 16 bits, the offset of the instruction's constant operand; -1 unless it
 * has a fixed one. */
int32_t ws_fixed_constant_address(const struct ws_insn *insn);

#endif
