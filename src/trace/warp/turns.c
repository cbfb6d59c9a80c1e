#include "trace/warp/turns.h"

/* Only the simulator keeps the clock; elsewhere a turn takes no time, and is passed over. */
static void time_turn(struct ws_warp_state *warp, struct ws_turn *turn, enum ws_turn_kind kind,
                      uint32_t pc, uint64_t since)
{
    uint64_t cycles = warp->view.clock - since;

    if (warp->view.clock > since && (turn->kind != kind || cycles < turn->cycles))
        *turn = (struct ws_turn){.kind = kind, .pc = pc, .cycles = cycles};
}

/* The blocks in a chain whose links are `step` blocks apart. */
static uint64_t chain_length(const struct ws_run *run, uint64_t step)
{
    uint64_t stride = 1;

    for (unsigned axis = 0; axis < 3; stride *= run->grid[axis++])
        if (step % stride == 0 && step < stride * run->grid[axis])
            return run->grid[axis] / (step / stride);
    return 0;
}

/* Two blocks' waits show how the flags are spaced, and so which block waits for this store. */
static uint64_t chain_through(const struct ws_block *block, uint64_t signalled)
{
    const struct ws_run *run = block->run;
    const struct ws_turn_watch *watch = &run->turns;
    int64_t blocks = (int64_t)(watch->waiters[1] - watch->waiters[0]);
    int64_t bytes = (int64_t)(watch->awaited[1] - watch->awaited[0]);
    int64_t ahead = (int64_t)(signalled - block->hold.address);

    if (watch->waiter_count < 2 || bytes % blocks)
        return 0;
    if (bytes == 0) /* one word says whose turn it is */
        return ahead == 0 && run->program->sites[block->hold.pc].common
                   ? run->grid[0] * run->grid[1] * run->grid[2]
                   : 0;

    int64_t spacing = bytes / blocks;
    return ahead % spacing == 0 && ahead / spacing > 0
               ? chain_length(run, (uint64_t)(ahead / spacing))
               : 0;
}

/* A block that has stored before, or that looks further back, lets others go on without it. */
void ws_watch_poll(struct ws_warp_state *warp, uint32_t pc, uint64_t address)
{
    const struct ws_loop *loop = warp->run->program->sites[pc].loop;
    struct ws_turn_watch *watch = &warp->run->turns;
    struct ws_block *block = warp->block;

    if (!loop || !loop->awaits_blocks || loop->parent || block->hold.has_stored)
        return;
    block->hold = (struct ws_hold){WS_TURN_CHAIN, pc, address, .since = warp->view.clock};
    if (watch->waiter_count == 0 ||
        (watch->waiter_count == 1 && watch->waiters[0] != block->index)) {
        watch->waiters[watch->waiter_count] = block->index;
        watch->awaited[watch->waiter_count++] = address;
    }
}

static void release_lock(struct ws_warp_state *warp, uint32_t pc)
{
    struct ws_turn_watch *watch = &warp->run->turns;

    watch->is_lock = true;
    time_turn(warp, &watch->shortest, WS_TURN_LOCK, pc, warp->block->hold.since);
    warp->block->hold.kind = WS_TURN_NONE;
}

void ws_watch_store(struct ws_warp_state *warp, uint32_t pc, uint64_t address)
{
    struct ws_turn_watch *watch = &warp->run->turns;
    struct ws_hold *hold = &warp->block->hold;
    uint64_t length = hold->kind == WS_TURN_CHAIN ? chain_through(warp->block, address) : 0;

    hold->has_stored = true;
    if (hold->kind == WS_TURN_LOCK && address == hold->address) {
        release_lock(warp, pc);
    } else if (length > 1) {
        time_turn(warp, &watch->shortest, WS_TURN_CHAIN, hold->pc, hold->since);
        watch->chain_length = length;
    }
}

static bool is_retried(const struct ws_program *program, uint32_t pc)
{
    return ws_has_modifier(&program->kernel->insns[pc], WS_MOD_CAS) &&
           program->sites[pc].loop->polls;
}

void ws_watch_swap(struct ws_warp_state *warp, uint32_t pc, uint64_t address, uint64_t old,
                   uint64_t updated)
{
    const struct ws_site *site = &warp->run->program->sites[pc];
    struct ws_turn_watch *watch = &warp->run->turns;
    struct ws_hold *hold = &warp->block->hold;

    if (hold->kind == WS_TURN_LOCK && address == hold->address && pc != hold->pc &&
        updated == hold->unlocked) {
        release_lock(warp, pc);
    } else if (site->loop && site->common) {
        if (is_retried(warp->run->program, pc)) {
            watch->swap_pc = pc;
            watch->swaps++;
            watch->changes += old != updated;
        }
        if (old != updated)
            *hold = (struct ws_hold){WS_TURN_LOCK, pc, address, old, warp->view.clock, true};
    } else if (hold->kind == WS_TURN_CHAIN) {
        ws_watch_store(warp, pc, address);
    }
}

struct ws_turn ws_run_turn(const struct ws_run *run)
{
    /* A maximum soon stops changing, and then costs no turns. A sum changes every time. */
    const double least_changes = 0.9;
    const struct ws_turn_watch *watch = &run->turns;
    struct ws_turn turn = watch->shortest;

    turn.chain_length = watch->chain_length;
    if (turn.kind != WS_TURN_NONE || watch->is_lock || watch->swaps < WS_LANES ||
        (double)watch->changes <= least_changes * (double)watch->swaps)
        return turn;
    return (struct ws_turn){.kind = WS_TURN_SWAP, .pc = watch->swap_pc};
}

void ws_watch_queue(struct ws_run *run, uint32_t pc, bool is_call)
{
    struct ws_queues *queues = &run->queues;

    for (unsigned i = 0; i < queues->count; i++)
        if (queues->items[i].pc == pc)
            return;
    if (queues->count < WS_MOST_QUEUES) {
        queues->items[queues->count].pc = pc;
        queues->items[queues->count++].is_call = is_call;
    }
}

const struct ws_queues *ws_run_queues(const struct ws_run *run)
{
    return &run->queues;
}
