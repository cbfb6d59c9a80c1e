#include "trace/warp/look_back.h"

#include <math.h>

/* A block's life, in looks. It was fitted to CUB's scans and sorts on an H100 and an H200. */
static const double LOOKS_IN_A_LIFE = 16;

void ws_publish(struct ws_warp_state *warp, const uint64_t addresses[WS_LANES], uint32_t lanes,
                unsigned bytes, const ws_vector *const words[])
{
    struct ws_published_part *part = &warp->part;
    unsigned first = ws_first_lane(lanes);

    part->address = addresses[first];
    part->looked_at = part->looks = 0;
    part->lanes = lanes;
    part->bytes = (uint8_t)bytes;
    for (unsigned word = 0; word * 4 < bytes; word++)
        WS_EACH_LANE (i)
            part->words[word].lane[i] = words[word]->lane[ws_lane_in(lanes, i) ? i : first];
}

bool ws_look_back(struct ws_warp_state *warp, const uint64_t addresses[WS_LANES], uint32_t lanes,
                  unsigned bytes, ws_vector *const words[])
{
    struct ws_published_part *part = &warp->part;
    const struct ws_address_space *space = &warp->run->bound.space;
    uint64_t address = addresses[ws_first_lane(lanes)];

    if (!part->lanes || bytes != part->bytes || address >= part->address ||
        ws_buffer_near(space, address) != ws_buffer_near(space, part->address))
        return false;
    part->looks += address != part->looked_at;
    part->looked_at = address;
    /* Where one lane speaks for a block, each lane looks at another block. */
    part->window = (uint8_t)(__builtin_popcount(part->lanes) == 1 ? __builtin_popcount(lanes) : 1);
    for (unsigned word = 0; word * 4 < bytes; word++)
        WS_EACH_BIT (i, lanes)
            words[word]->lane[i] = part->words[word].lane[i];
    return true;
}

/* Of blocks that start together, the finished ones grow by one more window with each look. A later
 * block must pass those that started during its own walk. */
static double mean_looks(const struct ws_run *run, unsigned window)
{
    double blocks = (double)(run->grid[0] * run->grid[1] * run->grid[2]);
    double together = fmin(blocks, (double)run->resident_blocks), windows = together / window;
    double at_first = sqrt(2 * windows) + 0.5, later = 1 + windows / LOOKS_IN_A_LIFE;

    return later + (at_first - later) * together / blocks;
}

bool ws_has_looked_far_enough(const struct ws_warp_state *warp)
{
    const struct ws_published_part *part = &warp->part;

    return part->looks > 0 && (part->looks * part->window >= warp->block->index ||
                               (double)part->looks >= round(mean_looks(warp->run, part->window)));
}
