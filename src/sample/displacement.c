#include "sample/displacement.h"

#include "base/hash.h"
#include "isa/lanes/simd.h"

enum { COPY_SHIFT = 41, COPY_BITS = 16 }; /* copies lie above every real line */

static uint64_t copy_for(uint64_t key)
{
    return ws_hash(key) >> (64 - COPY_BITS) << COPY_SHIFT;
}

/* Blocks that the scouts found at few places share them, as the heads of attention do. */
static uint64_t place_of_block(const struct ws_anchor *anchor, uint64_t number)
{
    unsigned few_places = (unsigned)__builtin_popcount(anchor->probed.lanes) * 2 / 3;
    unsigned lane = (WS_LANES - 1 - number) % WS_LANES;

    if (anchor->places > few_places || !anchor->probed.lanes)
        return number;
    while (!ws_lane_in(anchor->probed.lanes, lane))
        lane = (lane + 1) % WS_LANES;
    return anchor->probed.of[lane];
}

void ws_displace_block(struct ws_displacement *displacement, const struct ws_access_map *placement,
                       uint64_t number, uint32_t block_slot, bool first_use)
{
    displacement->placement = placement;
    displacement->own_copy = copy_for(number);
    displacement->turn = first_use ? 0 : ws_hash(number);
    for (unsigned i = 0; i < placement->anchor_count; i++) {
        const struct ws_anchor *anchor = &placement->anchors[i];

        displacement->copies[i] =
            copy_for(anchor->kind == WS_ANCHOR_LOCAL    ? block_slot
                     : anchor->kind == WS_ANCHOR_LINEAR ? (anchor->slope != 0 ? number : 0)
                                                        : place_of_block(anchor, number));
    }
}

static void move_by_sectors(const struct ws_recorded_access *recorded, uint64_t lines,
                            unsigned sectors, struct ws_access *access)
{
    struct ws_line *out = access->lines;

    for (const struct ws_line *line = recorded->lines;
         line < recorded->lines + recorded->line_count; line++) {
        unsigned wanted = (unsigned)line->sectors << sectors;
        unsigned partial = (unsigned)line->partial << sectors;

        for (uint64_t number = line->number + lines; wanted;
             number++, wanted >>= 4, partial >>= 4) {
            if (!(wanted & 15))
                continue;
            if (out == access->lines || out[-1].number != number)
                *out++ = (struct ws_line){number, 0, 0, line->lanes, line->repeats};
            out[-1].sectors |= wanted & 15;
            out[-1].partial |= partial & 15;
        }
    }
    access->line_count = (uint16_t)(out - access->lines);
}

static void turn_gather(const struct ws_line_span *span, uint64_t turn, struct ws_access *access)
{
    uint64_t length = span->last - span->first + 1, by = turn % length;

    for (struct ws_line *line = access->lines; line < access->lines + access->line_count; line++)
        line->number += line->number + by > span->last ? by - length : by;
}

void ws_displace(const struct ws_displacement *displacement,
                 const struct ws_recorded_access *recorded, const int64_t *moved,
                 struct ws_access *access)
{
    const struct ws_access_map *placement = displacement->placement;
    unsigned index = recorded->line_count ? placement->site_at[recorded->pc] : 0;
    const struct ws_memory_site *site = index ? &placement->sites[index - 1] : NULL;
    uint64_t turn = displacement->turn;
    double bytes = 0;

    ws_recall_access(recorded, access);
    for (unsigned i = 0; i < recorded->sweep_count; i++) {
        int64_t iterations = moved[recorded->sweeps[i].sample->depth];

        if (!recorded->erratic)
            bytes += recorded->sweeps[i].stride * (double)iterations;
        else if (iterations)
            turn = ws_hash(turn + (uint64_t)iterations);
    }

    int64_t sectors = (int64_t)bytes >> 5;
    uint64_t lines = (uint64_t)(sectors >> 2);
    if (site)
        lines += site->scatter ? 0 : displacement->copies[site->anchor];
    else if (recorded->space != WS_SPACE_CONSTANT)
        lines += displacement->own_copy;
    if (sectors & 3) {
        move_by_sectors(recorded, lines, sectors & 3, access);
    } else {
        for (unsigned i = 0; i < recorded->line_count; i++) {
            access->lines[i] = recorded->lines[i];
            access->lines[i].number += lines;
        }
    }
    if (site && site->scatter && turn)
        turn_gather(&placement->streams[site->stream], turn, access);
}
