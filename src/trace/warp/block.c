/* Blocks, and stepping their warps. */
#include "trace/warp/mbarrier.h"

enum { WIDEST_ACCESS = 32 }; /* kept memory has this much slack, so only an address is masked */

static bool furnish_warp(struct ws_warp_state *warp, struct ws_block *block, uint32_t index)
{
    struct ws_run *run = block->run;
    const struct ws_program *program = run->program;
    size_t vectors = program->slot_count + run->record_at[WS_MAX_LOOP_DEPTH];

    warp->block = block;
    warp->run = run;
    warp->index = index;
    warp->actions = run->actions;
    warp->registers.slots = WS_NEW(&run->arena, ws_vector, vectors);
    if (!warp->registers.slots)
        return false;
    warp->records = warp->registers.slots + program->slot_count;
    warp->registers.predicates[WS_TRUE_PRED] = WS_EVERY_LANE;
    warp->registers.predicates[WS_PREDICATES - 1] = WS_EVERY_LANE;
    if (!(program->spaces_kept & WS_IN_LOCAL))
        return true;
    warp->local =
        WS_NEW(&run->arena, uint8_t, (size_t)WS_LANES * (run->local_mask + 1) + WIDEST_ACCESS);
    return warp->local != NULL;
}

struct ws_block *ws_block_new(struct ws_run *run)
{
    const struct ws_program *program = run->program;
    struct ws_block *block = WS_NEW(&run->arena, struct ws_block, 1);
    size_t shared = program->spaces_kept & WS_IN_SHARED ? run->shared_mask + WIDEST_ACCESS : 0;

    if (!block)
        return NULL;
    block->run = run;
    block->warps = WS_NEW(&run->arena, struct ws_warp_state, run->warps);
    block->shared = WS_NEW(&run->arena, uint8_t, shared);
    block->mbarriers = program->has_mbarriers ? ws_mbarriers_new(run) : NULL;
    if (!block->warps || !block->shared || (program->has_mbarriers && !block->mbarriers))
        return NULL;
    for (uint32_t i = 0; i < run->warps; i++)
        if (!furnish_warp(&block->warps[i], block, i))
            return NULL;
    return block;
}

static uint32_t low_bits(uint32_t count)
{
    return count >= 32 ? UINT32_MAX : (1U << count) - 1;
}

/* Registers and memory keep what the last block left, as they do on the chip. */
static void start_warp(struct ws_warp_state *warp)
{
    warp->live = low_bits(warp->run->threads - warp->index * WS_LANES);
    warp->view.pc = 0;
    warp->view.active = warp->live;
    warp->view.exited = warp->view.waiting = false;
    warp->view.depth = 0;
    warp->loop = NULL;
    warp->parked_count = 0;
    warp->votes = 0;
    warp->part.lanes = 0;
    warp->last_clock = 0;
    warp->guesses = (warp->block->index * WS_MAX_BLOCK_WARPS + warp->index) << 32;
    if (warp->run->program->sites[0].loop)
        ws_track_loops(warp, 0);
}

void ws_block_start(struct ws_block *block, uint64_t index, uint32_t block_slot)
{
    const struct ws_run *run = block->run;
    uint64_t row = index / run->grid[0];

    block->index = index;
    block->block_slot = block_slot;
    block->id[0] = (uint32_t)(index - row * run->grid[0]);
    block->id[2] = (uint32_t)(row / run->grid[1]);
    block->id[1] = (uint32_t)(row - block->id[2] * run->grid[1]);
    /* Where one block sends the others their work, they could not run alone, so it runs for each.
     */
    for (unsigned axis = 0; run->follows_leader && axis < 3; axis++)
        block->id[axis] -= block->id[axis] % run->cluster[axis];
    if (block->run->tile_places)
        memset(block->first_maps, 0, sizeof block->first_maps);
    block->live = low_bits(run->warps);
    block->waiting = block->released = 0;
    block->hold = (struct ws_hold){0};
    block->stale = block->skipped_signals = false;
    WS_EACH_BIT (i, block->barriers_used)
        block->barriers[i] = (struct ws_barrier){0};
    block->barriers_used = block->counters_used = 0;
    if (block->mbarriers)
        ws_mbarriers_clear(block->mbarriers);
    for (uint32_t i = 0; i < run->warps; i++)
        start_warp(&block->warps[i]);
}

struct ws_warp *ws_block_warp(struct ws_block *block, uint32_t warp)
{
    return &block->warps[warp].view;
}

static unsigned finish_step(struct ws_warp_state *warp, unsigned flags, bool crosses,
                            struct ws_step *step)
{
    if ((crosses || flags & (WS_STEP_JUMPED | WS_STEP_SWITCHED | WS_STEP_EXITED)) &&
        !(flags & WS_STEP_FAULT))
        flags = ws_track_loops(warp, flags);
    if (flags & WS_STEP_RELEASED) {
        step->released = warp->block->released;
        warp->block->released = 0;
    }
    return flags;
}

unsigned ws_step(struct ws_warp *warp, struct ws_step *step)
{
    struct ws_warp_state *state = (struct ws_warp_state *)warp;
    const struct ws_action *action = state->actions[warp->pc++];
    uint32_t lanes = warp->active & ws_passing(state, action->guard);
    unsigned flags = action->run(action, state, lanes, step);

    if (flags & ~(unsigned)WS_STEP_ACCESSED || action->crosses)
        return finish_step(state, flags, action->crosses, step);
    return flags;
}
