/* When a compare of two values that move by equal steps will give another result. */
#include "trace/warp/record.h"

#include <math.h>
#include <string.h>

#define NEVER UINT64_MAX

/* Wide enough for the difference of two 64-bit numbers. */
__extension__ typedef __int128 wide_int;

/* Which cases a compare tells apart. */
enum cut { BELOW_ZERO, UP_TO_ZERO, AT_ZERO, NO_CUT };

struct compare {
    enum cut cut;
    unsigned bits;
    bool is_signed, real, rough;
    uint8_t flags[2]; /* of the operands */
};

/* One lane's operands in two iterations. */
struct sample {
    uint64_t before[2], after[2];
};

static enum cut cut_of(const struct ws_insn *insn)
{
    for (unsigned i = 0; i < insn->modifier_count; i++)
        switch (insn->modifiers[i]) {
        case WS_MOD_LT:
        case WS_MOD_GE:
        case WS_MOD_LTU:
        case WS_MOD_GEU:
            return BELOW_ZERO;
        case WS_MOD_LE:
        case WS_MOD_GT:
        case WS_MOD_LEU:
        case WS_MOD_GTU:
            return UP_TO_ZERO;
        case WS_MOD_EQ:
        case WS_MOD_NE:
        case WS_MOD_EQU:
        case WS_MOD_NEU:
            return AT_ZERO;
        default:
            break;
        }
    return NO_CUT;
}

static struct compare describe(const struct ws_insn *insn, const struct ws_watch *watch)
{
    const struct ws_operand *left = ws_source(insn, 0), *right = ws_source(insn, 1);

    return (struct compare){.cut = cut_of(insn),
                            .bits = watch->low_pc != WS_NONE || ws_compares_pairs(insn) ? 64 : 32,
                            .is_signed = !ws_has_modifier(insn, WS_MOD_U32) &&
                                         !ws_has_modifier(insn, WS_MOD_U64),
                            .real = insn->opcode != WS_OP_ISETP && insn->opcode != WS_OP_UISETP,
                            .rough = watch->flags & WS_TREND_ROUGH,
                            .flags = {left ? left->flags : 0, right ? right->flags : 0}};
}

static wide_int widen(uint64_t value, unsigned bits, bool is_signed)
{
    if (bits == 32)
        return is_signed ? (wide_int)(int32_t)value : (wide_int)(uint32_t)value;
    return is_signed ? (wide_int)(int64_t)value : (wide_int)value;
}

/* The steps, each of `step`, that it takes to go further than `room`. */
static uint64_t steps_past(wide_int room, wide_int step)
{
    if (room >= (wide_int)NEVER)
        return NEVER - 1;
    return (uint64_t)room / (uint64_t)WS_MIN(step, (wide_int)NEVER) + 1;
}

/* Solve difference + k step = 0 modulo 2^bits. */
static uint64_t steps_to_equal(uint64_t difference, uint64_t step, unsigned bits)
{
    uint64_t mask = NEVER >> (64 - bits);

    difference &= mask;
    step &= mask;
    if (!step || !difference)
        return step ? 1 : NEVER;

    unsigned zeros = (unsigned)__builtin_ctzll(step);
    if ((unsigned)__builtin_ctzll(difference) < zeros)
        return NEVER;

    uint64_t odd = step >> zeros, inverse = odd; /* right in 3 bits; each round doubles that */
    for (unsigned round = 0; round < 5; round++)
        inverse *= 2 - odd * inverse;
    return (((0 - difference) & mask) >> zeros) * inverse & mask >> zeros;
}

static uint64_t integer_steps(const struct compare *compare, const struct sample *sample)
{
    unsigned bits = compare->bits;
    wide_int least = compare->is_signed ? -((wide_int)1 << (bits - 1)) : 0;
    wide_int most = least + ((wide_int)1 << bits) - 1, values[2], steps[2];
    uint64_t soonest = NEVER;

    for (unsigned side = 0; side < 2; side++) {
        values[side] = widen(sample->before[side], bits, compare->is_signed);
        steps[side] = widen(sample->after[side] - sample->before[side], bits, true);
    }

    wide_int difference = values[0] - values[1], step = steps[0] - steps[1];
    if (compare->cut == AT_ZERO)
        return steps_to_equal((uint64_t)difference, (uint64_t)step, bits);
    difference -= compare->cut == UP_TO_ZERO;
    if (difference < 0 && step > 0)
        return steps_past(-difference - 1, step);
    if (difference >= 0 && step < 0)
        return steps_past(difference, -step);

    /* They move apart, until one wraps round. */
    for (unsigned side = 0; side < 2; side++)
        if (steps[side]) {
            uint64_t wraps = steps[side] > 0 ? steps_past(most - values[side], steps[side])
                                             : steps_past(values[side] - least, -steps[side]);

            soonest = WS_MIN(soonest, wraps);
        }
    return soonest;
}

static double real_of(const struct compare *compare, uint64_t bits, unsigned side)
{
    double wide;
    float narrow;

    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &bits, sizeof narrow);
    wide = compare->bits == 64 ? wide : narrow;
    wide = compare->flags[side] & WS_ABSOLUTE ? fabs(wide) : wide;
    return compare->flags[side] & WS_NEGATED ? -wide : wide;
}

static uint64_t real_steps(const struct compare *compare, const struct sample *sample)
{
    double before = real_of(compare, sample->before[0], 0) - real_of(compare, sample->before[1], 1);
    double after = real_of(compare, sample->after[0], 0) - real_of(compare, sample->after[1], 1);
    double steps = before / (before - after);

    if (before == after || !(steps >= 0 && steps < 0x1p62))
        return NEVER;
    return (uint64_t)steps + 1;
}

static struct sample sample_of(const struct compare *compare, const struct ws_watch_record *record,
                               unsigned lane)
{
    struct sample sample;

    for (unsigned side = 0; side < 2; side++) {
        const ws_vector *after = record->words[record->iteration % 2][side];
        const ws_vector *before = record->words[!(record->iteration % 2)][side];
        bool wide = compare->bits == 64;

        sample.before[side] =
            before[0].lane[lane] | (wide ? (uint64_t)before[1].lane[lane] << 32 : 0);
        sample.after[side] = after[0].lane[lane] | (wide ? (uint64_t)after[1].lane[lane] << 32 : 0);
    }
    return sample;
}

uint64_t ws_next_flip(const struct ws_warp_state *warp, const struct ws_watch *watch,
                      const struct ws_watch_record *record, uint32_t lanes)
{
    struct compare compare = describe(&warp->run->program->kernel->insns[watch->pc], watch);
    struct sample last = {0};
    uint64_t soonest = NEVER;

    if (compare.cut == NO_CUT)
        return NEVER;
    WS_EACH_BIT (i, lanes & record->lanes[0] & record->lanes[1]) {
        struct sample sample = sample_of(&compare, record, i);

        if (soonest != NEVER && memcmp(&sample, &last, sizeof last) == 0)
            continue;
        last = sample;

        uint64_t steps =
            compare.real ? real_steps(&compare, &sample) : integer_steps(&compare, &sample);
        soonest = WS_MIN(soonest, steps);
    }
    if (soonest == NEVER)
        return NEVER;
    if (compare.rough) /* stop short, and look again */
        soonest -= soonest / 8;
    return record->iteration - 1 + WS_MIN(soonest, NEVER / 4);
}
