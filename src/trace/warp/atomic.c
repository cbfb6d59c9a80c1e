/* The values of atomic operations, one lane after another. */
#include "trace/warp/access.h"
#include "trace/warp/look_back.h"
#include "trace/warp/reads.h"
#include "trace/warp/turns.h"

#include <string.h>

enum operation { ADD, MIN, MAX, INC, DEC, AND, OR, XOR, EXCHANGE, SWAP, TRY_SWAP, COUNT, ARRIVE };
enum number { UNSIGNED, SIGNED, REAL, PACKED };

/* The first that an instruction has decides. */
static const struct {
    uint16_t modifier;
    uint8_t operation;
} operations[] = {
    {WS_MOD_POPC, COUNT},    {WS_MOD_ARRIVE, ARRIVE}, {WS_MOD_LDGSTSBAR, ARRIVE},
    {WS_MOD_MIN, MIN},       {WS_MOD_MAX, MAX},       {WS_MOD_INC, INC},
    {WS_MOD_DEC, DEC},       {WS_MOD_AND, AND},       {WS_MOD_OR, OR},
    {WS_MOD_XOR, XOR},       {WS_MOD_EXCH, EXCHANGE}, {WS_MOD_CAS, SWAP},
    {WS_MOD_CAST, TRY_SWAP},
};

static uint64_t block_count(const struct ws_run *run)
{
    return run->grid[0] * run->grid[1] * run->grid[2];
}

/* A block fences its results before it counts itself off. The counter serves the blocks that differ
 * along the axes which its address ignores. */
static uint64_t blocks_counting_off(const struct ws_binder *binder)
{
    enum { FENCE_REACH = 64 };
    const struct ws_insn *insns = binder->run->program->kernel->insns;
    uint64_t blocks = 1;
    bool fenced = false;

    for (uint32_t pc = binder->pc - WS_MIN(binder->pc, FENCE_REACH); pc < binder->pc; pc++)
        fenced |= insns[pc].opcode == WS_OP_MEMBAR;
    for (unsigned axis = 0; axis < 3; axis++)
        blocks *= binder->site->varies >> axis & 1 ? 1 : binder->run->grid[axis];
    return fenced && !binder->site->loop && !(binder->site->varies & WS_VARIES_OTHERWISE) ? blocks
                                                                                          : 0;
}

void ws_bind_atomic(const struct ws_binder *binder, struct ws_transfer *transfer)
{
    const struct ws_insn *insn = binder->insn;

    for (size_t i = WS_COUNT(operations); i-- > 0;)
        if (ws_has_modifier(insn, operations[i].modifier))
            transfer->operation = operations[i].operation;
    if (ws_has_modifier(insn, WS_MOD_S32) || ws_has_modifier(insn, WS_MOD_S64))
        transfer->number = SIGNED;
    else if (ws_has_modifier(insn, WS_MOD_F32) || ws_has_modifier(insn, WS_MOD_F64))
        transfer->number = REAL;
    else if (ws_has_modifier(insn, WS_MOD_RN))
        transfer->number = PACKED;

    bool counts = transfer->number <= SIGNED &&
                  (transfer->operation == ADD || transfer->operation == INC) &&
                  transfer->results[0] != WS_SLOT_DISCARD;
    transfer->draws_tickets = counts && block_count(binder->run) > 1 && binder->site->common;
    transfer->counts_off = counts ? blocks_counting_off(binder) : 0;
    transfer->spins = ws_has_modifier(insn, WS_MOD_SPIN);
    transfer->flag = ws_bind_target(binder, ws_result(insn, true), 0);
}

static uint64_t add_reals(uint64_t a, uint64_t b, bool wide)
{
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } x = {a}, y = {b};

    if (wide)
        x.wide += y.wide;
    else
        x.narrow += y.narrow;
    return x.bits;
}

static bool is_less(uint64_t a, uint64_t b, enum number number, bool wide)
{
    if (number == UNSIGNED)
        return a < b;
    return wide ? (int64_t)a < (int64_t)b : (int32_t)a < (int32_t)b;
}

/* An mbarrier of sm_80. The high word counts up, so the last arrival carries into the phase bit;
 * the low word holds 2^30 less the count to start again from. */
static uint64_t arrive(uint64_t old)
{
    uint32_t state = (uint32_t)(old >> 32) + 1, low = (uint32_t)old;

    if (state << 1 == 0)
        state |= (low - 0x40000000) & 0x7fffffff;
    return (uint64_t)state << 32 | low;
}

uint64_t ws_atomic_result(const struct ws_transfer *transfer, bool wide, uint64_t old,
                          uint64_t value, uint64_t other)
{
    switch (transfer->operation) {
    case MIN:
        return is_less(value, old, transfer->number, wide) ? value : old;
    case MAX:
        return is_less(old, value, transfer->number, wide) ? value : old;
    case INC:
        return old >= value ? 0 : old + 1;
    case DEC:
        return old == 0 || old > value ? value : old - 1;
    case AND:
        return old & value;
    case OR:
        return old | value;
    case XOR:
        return old ^ value;
    case EXCHANGE:
        return value;
    case SWAP:
    case TRY_SWAP:
        return old == value ? other : old;
    case COUNT:
        return old + 1;
    case ARRIVE:
        return arrive(old);
    default:
        if (transfer->number == PACKED) /* one of its terms stands in for a sum of halves */
            return value;
        return transfer->number == REAL ? add_reals(old, value, wide) : old + value;
    }
}

static bool is_swap(const struct ws_transfer *transfer)
{
    return transfer->operation == SWAP || transfer->operation == EXCHANGE;
}

static uint64_t operand_in(const struct ws_warp_state *warp, const uint16_t *slots, bool wide,
                           unsigned lane)
{
    const ws_vector *registers = warp->registers.slots;

    return registers[slots[0]].lane[lane] |
           (wide ? (uint64_t)registers[slots[1]].lane[lane] << 32 : 0);
}

/* A word that the whole grid updates is a counter, a lock or a total, and those start as zero. */
static unsigned load_old(const struct ws_access_action *atomic, struct ws_run *run,
                         uint64_t address, uint64_t *old)
{
    size_t bytes = WS_MIN(atomic->bytes, sizeof *old);
    unsigned flags = ws_contents_load(run->contents, address, old, bytes);
    bool starts_as_zero = atomic->transfer->draws_tickets || is_swap(atomic->transfer);

    if (flags != WS_CONTENTS_GUESSED || !starts_as_zero ||
        !run->program->sites[atomic->action.pc].common)
        return flags;
    *old = 0;
    ws_remark(run, WS_REMARK_ZEROED, 0, atomic->action.pc);
    return ws_contents_store(run->contents, address, old, bytes, false);
}

/* Returns the old value. */
static uint64_t update(const struct ws_access_action *atomic, struct ws_warp_state *warp,
                       enum ws_space space, unsigned lane, uint64_t value)
{
    const struct ws_transfer *transfer = atomic->transfer;
    uint64_t address = ws_address_in(warp, &atomic->address, lane), old = 0;
    size_t bytes = WS_MIN(atomic->bytes, sizeof old);
    bool wide = bytes == sizeof old;
    uint8_t *kept = NULL;
    unsigned flags = 0;

    if (space == WS_SPACE_GLOBAL) {
        flags = load_old(atomic, warp->run, address, &old);
    } else {
        kept = ws_kept_bytes(warp, space, (uint32_t)address, lane);
        memcpy(&old, kept, bytes);
    }

    uint64_t other = operand_in(warp, &transfer->sources[1 + wide], wide, lane);
    uint64_t updated = ws_atomic_result(transfer, wide, old, value, other);
    if (kept)
        memcpy(kept, &updated, bytes);
    else if (updated != old)
        flags |= ws_contents_store(warp->run->contents, address, &updated, bytes, false);
    if (!kept && is_swap(transfer) && (transfer->operation == EXCHANGE || old == value))
        ws_watch_swap(warp, atomic->action.pc, address, old, updated);
    if (flags)
        ws_remark_contents(warp->run, flags, address, atomic->action.pc);
    warp->polled = ws_digest(warp->polled, (uint32_t)(old + address));
    return old;
}

static struct ws_tickets *tickets_at(struct ws_block *block, uint64_t address)
{
    for (uint32_t i = 0; i < block->counters_used; i++)
        if (block->tickets[i].address == address)
            return &block->tickets[i];

    struct ws_tickets *tickets =
        &block->tickets[WS_MIN(block->counters_used, WS_TICKET_COUNTERS - 1)];
    block->counters_used += block->counters_used < WS_TICKET_COUNTERS;
    *tickets = (struct ws_tickets){.address = address};
    return tickets;
}

/* Blocks run apart, and each would have a work queue or an output list to itself. So it gets only
 * the numbers that it would get if all blocks drew in turn. */
static void draw_tickets(const struct ws_access_action *atomic, struct ws_warp_state *warp,
                         uint32_t lanes)
{
    const struct ws_transfer *transfer = atomic->transfer;
    struct ws_run *run = warp->run;
    ws_vector *registers = warp->registers.slots;
    uint64_t address = ws_address_in(warp, &atomic->address, ws_first_lane(lanes));
    uint64_t amounts[WS_LANES], next = 0, wanted = 0;
    struct ws_tickets *tickets = tickets_at(warp->block, address);
    bool counts = transfer->operation == INC;

    ws_remark_contents(run, load_old(atomic, run, address, &next), address, atomic->action.pc);
    ws_remark(run, WS_REMARK_TICKETS, 0, atomic->action.pc);
    if (address >> 32 == WS_WORKSPACE_WINDOW)
        ws_watch_queue(run, atomic->action.pc, false);
    WS_EACH_BIT (i, lanes) {
        amounts[i] = operand_in(warp, transfer->sources, atomic->bytes >= 8, i);
        wanted += counts ? 1 : amounts[i];
    }
    uint64_t per_drawer =
        run->follows_leader ? run->cluster[0] * run->cluster[1] * run->cluster[2] : 1;
    next +=
        tickets->drawn * (block_count(run) / per_drawer) + warp->block->index / per_drawer * wanted;
    tickets->drawn += wanted;
    WS_EACH_BIT (i, lanes) {
        registers[transfer->results[0]].lane[i] =
            (uint32_t)(counts ? next % ((uint32_t)amounts[i] + UINT64_C(1)) : next);
        registers[transfer->results[1]].lane[i] = (uint32_t)(next >> 32);
        next += counts ? 1 : amounts[i];
    }
    warp->polled = ws_digest(warp->polled, (uint32_t)next);
}

/* A swap that will be tried again does not wait out bank conflicts. One lane on each bank goes, of
 * the lanes that share a pass, and the others fail. */
static uint32_t first_on_each_bank(const struct ws_access_action *atomic,
                                   const struct ws_warp_state *warp, uint32_t lanes)
{
    unsigned banks = WS_LINE_BYTES / atomic->bytes;
    uint32_t taken = 0, first = 0;

    WS_EACH_BIT (i, lanes) {
        uint32_t bank = 1U << (ws_address_in(warp, &atomic->address, i) / atomic->bytes % banks +
                               i / banks * banks);

        first |= ws_lane_if(!(taken & bank), i);
        taken |= bank;
    }
    return first;
}

static void publish_exchanged(const struct ws_access_action *atomic, struct ws_warp_state *warp,
                              uint32_t lanes)
{
    const ws_vector *registers = warp->registers.slots;
    const uint16_t *sources = atomic->transfer->sources;
    uint64_t addresses[WS_LANES];

    ws_addresses(warp, &atomic->address, addresses);
    ws_publish(warp, addresses, lanes, WS_MIN(atomic->bytes, sizeof(uint64_t)),
               (const ws_vector *[]){&registers[sources[0]], &registers[sources[1]]});
}

static void update_values(const struct ws_access_action *atomic, struct ws_warp_state *warp,
                          enum ws_space space, uint32_t lanes)
{
    const struct ws_transfer *transfer = atomic->transfer;
    ws_vector *registers = warp->registers.slots;
    uint32_t succeeded = 0;

    if (warp->run->reads && space == WS_SPACE_GLOBAL)
        WS_EACH_BIT (i, lanes)
            ws_log_read(warp->run, atomic->action.pc, ws_address_in(warp, &atomic->address, i),
                        atomic->bytes);
    if (transfer->operation == SWAP && space == WS_SPACE_GLOBAL &&
        warp->run->program->sites[atomic->action.pc].loop)
        ws_remark(warp->run, WS_REMARK_SWAP_LOOP, 0, atomic->action.pc);
    if (transfer->draws_tickets && space == WS_SPACE_GLOBAL) {
        draw_tickets(atomic, warp, lanes);
        return;
    }

    if (transfer->operation == EXCHANGE && space == WS_SPACE_GLOBAL &&
        warp->run->program->looks_back)
        publish_exchanged(atomic, warp, lanes);

    uint32_t served = transfer->spins && space == WS_SPACE_SHARED
                          ? first_on_each_bank(atomic, warp, lanes)
                          : lanes;
    WS_EACH_BIT (i, lanes) {
        uint64_t value = operand_in(warp, transfer->sources, atomic->bytes >= 8, i);
        uint64_t result = ws_lane_in(served, i) ? update(atomic, warp, space, i, value) : ~value;

        if (transfer->operation == TRY_SWAP)
            result = result == value;
        succeeded |= ws_lane_if(transfer->operation != TRY_SWAP || result, i);
        registers[transfer->results[0]].lane[i] = (uint32_t)result;
        registers[transfer->results[1]].lane[i] = (uint32_t)(result >> 32);
    }
    ws_set_predicate(warp, transfer->flag, lanes, succeeded);
}

void ws_update_values(const struct ws_access_action *atomic, struct ws_warp_state *warp,
                      enum ws_space space, uint32_t lanes)
{
    const struct ws_transfer *transfer = atomic->transfer;
    struct ws_run *run = warp->run;

    update_values(atomic, warp, space, lanes);
    if (transfer->counts_off < 2 || space != WS_SPACE_GLOBAL || __builtin_popcount(lanes) != 1 ||
        run->grid_barrier_pc != WS_NONE)
        return;

    uint32_t *place = &warp->registers.slots[transfer->results[0]].lane[ws_first_lane(lanes)];
    uint32_t last = (uint32_t)transfer->counts_off - 1;

    if (run->place_is_given)
        *place = run->is_last ? last : 0;
    else if (*place == last && run->defers_last_block && !run->reads)
        *place = 0;
    run->count_off = (struct ws_count_off){transfer->counts_off, atomic->action.pc};
}

struct ws_count_off ws_run_counting(const struct ws_run *run)
{
    return run->count_off;
}

void ws_run_count_off(struct ws_run *run, bool as_last)
{
    run->place_is_given = true;
    run->is_last = as_last;
}
