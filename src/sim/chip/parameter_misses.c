#include "sim/chip/parameter_misses.h"

#include "sim/sm/adu.h"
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

        uint32_t address = (uint32_t)ws_fixed_constant_address(&job->kernel->insns[pc]);
        if (address > UINT16_MAX)
            continue;

        uint32_t fill = address / fill_bytes;
        misses += fill > job->kernel->layout.params / fill_bytes && !seen[fill];
        seen[fill] = true;
    }
    return misses * timing->constant_miss_cycles;
}
