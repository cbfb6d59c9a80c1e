#include "sim/sm/adu.h"

#include "analysis/role.h"

enum { BANK_SHIFT = 16, CONSTANT_BANKS = 32, BANK_SECTORS = (1 << BANK_SHIFT) / WS_SECTOR_BYTES };

bool ws_adu_init(struct ws_adu *adu, const struct ws_job *job)
{
    *adu = (struct ws_adu){.timing = &job->arch->timing};
    return ws_cache_init(&adu->constants, job->arena,
                         (uint32_t)adu->timing->constant_bytes / WS_LINE_BYTES);
}

/* The sectors of a line that come with `wanted`, when a miss fetches `fill_bytes`. */
static unsigned whole_fills(unsigned wanted, double fill_bytes)
{
    unsigned width = (unsigned)fill_bytes / WS_SECTOR_BYTES, fetched = 0;

    for (unsigned fill = (1U << width) - 1; fill < 16; fill <<= width)
        fetched |= wanted & fill ? fill : 0;
    return fetched;
}

static double line_ready(struct ws_adu *adu, uint64_t number, unsigned sectors, double now)
{
    struct ws_cached_line *line = ws_cache_line(&adu->constants, number);

    if (sectors & ~(unsigned)line->sectors) {
        line->sectors |= whole_fills(sectors, adu->timing->constant_fill_bytes);
        line->ready = now + adu->timing->constant_miss_cycles;
    }
    return WS_MAX(now, line->ready);
}

double ws_constants_ready(struct ws_adu *adu, const struct ws_access *access, double now)
{
    for (unsigned i = 0; i < access->line_count; i++)
        now = line_ready(adu, access->lines[i].number, access->lines[i].sectors, now);
    return now;
}

int32_t ws_fixed_constant_address(const struct ws_insn *insn)
{
    const struct ws_operand *constant = ws_operand_of_kind(insn, WS_OPERAND_CONST, 0);

    if (!constant || constant->reg != WS_ZERO_REG || constant->ureg != WS_ZERO_REG)
        return -1;
    return (constant->bank % CONSTANT_BANKS) << BANK_SHIFT | (uint16_t)constant->value;
}

double ws_operands_ready(struct ws_adu *adu, const struct ws_insn *insn, double now)
{
    uint32_t address = (uint32_t)ws_fixed_constant_address(insn);

    return line_ready(adu, address / WS_LINE_BYTES, 1U << address % WS_LINE_BYTES / WS_SECTOR_BYTES,
                      now);
}

static bool fixed_constants_fit(const struct ws_job *job)
{
    const struct ws_timing *timing = &job->arch->timing;
    uint32_t seen[CONSTANT_BANKS * BANK_SECTORS / 32] = {0};
    unsigned fill_bytes = (unsigned)timing->constant_fill_bytes, bytes = 0;

    for (uint32_t pc = 0; pc < job->kernel->insn_count; pc++) {
        int32_t address = ws_fixed_constant_address(&job->kernel->insns[pc]);
        uint32_t fill = (uint32_t)address / fill_bytes;

        if (address >= 0 && !(seen[fill / 32] >> fill % 32 & 1)) {
            seen[fill / 32] |= 1U << fill % 32;
            bytes += fill_bytes;
        }
    }
    return bytes <= timing->constant_bytes;
}

void ws_plan_adu(const struct ws_job *job, struct ws_cost *rows)
{
    bool fit = fixed_constants_fit(job);

    for (uint32_t pc = 0; pc < job->kernel->insn_count; pc++) {
        const struct ws_insn *insn = &job->kernel->insns[pc];
        struct ws_cost *row = &rows[pc];
        bool matches = insn->opcode == WS_OP_MATCH;

        if (row->role == WS_KIND_UNTIMED)
            continue;
        if (row->pipe == WS_PIPE_ADU && row->role != WS_KIND_SHUFFLE)
            row->adu_passes =
                matches ? WS_MAX(insn->operands[insn->operand_count - 1].width, 1) : 1;
        row->reads_constants = !fit && ws_fixed_constant_address(insn) >= 0;
        if (row->role != WS_KIND_PLAIN && row->role != WS_KIND_TRACED)
            continue;
        if (row->adu_passes && row->op_class != WS_CLASS_BARRIER)
            row->role = matches && ws_has_amount(insn) ? WS_KIND_MATCH : WS_KIND_ADU;
        else if (row->reads_constants)
            row->role = WS_KIND_TRACED;
        row->only_traced = row->role == WS_KIND_TRACED && !row->reads_constants;
    }
}
