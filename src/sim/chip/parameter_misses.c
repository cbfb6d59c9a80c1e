#include "sim/chip/parameter_misses.h"

#include "analysis/role.h"
#include "sim/sm/cost.h"

enum { BANK_SECTORS = (UINT16_MAX + 1) / WS_SECTOR_BYTES };

double ws_parameter_miss_cycles(const struct ws_job *job, const struct ws_survey *survey)
{
    const struct ws_timing *timing = &job->arch->timing;
    uint32_t fill_bytes = (uint32_t)timing->constant_fill_bytes, misses = 0;
    bool seen[BANK_SECTORS] = {0};

    for (uint32_t pc = 0; pc < job->kernel->insn_count; pc++) {
        /* The SM follows the tags itself for indexed loads, and where the cache overflows. */
        if (survey->sites[pc].executions <= 0 || job->cost->rows[pc].reads_constants)
            continue;

        const struct ws_operand *constant =
            ws_operand_of_kind(&job->kernel->insns[pc], WS_OPERAND_CONST, 0);
        if (!constant || constant->bank || constant->reg != WS_ZERO_REG ||
            constant->ureg != WS_ZERO_REG)
            continue;

        uint32_t fill = (uint16_t)constant->value / fill_bytes;
        misses += fill > job->kernel->layout.params / fill_bytes && !seen[fill];
        seen[fill] = true;
    }
    return misses * timing->constant_miss_cycles;
}
