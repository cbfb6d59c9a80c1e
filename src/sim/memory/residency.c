#include "sim/memory/residency.h"

#include "base/error.h"
#include "base/hash.h"
#include "isa/access.h"

#include <math.h>
#include <string.h>

static const double DENSE = 0.9; /* an extent that holds this share of its lines counts as whole */

static double held_lines(const struct ws_extent *extent)
{
    return (double)(extent->end - extent->first) * extent->density;
}

static double common_lines(const struct ws_extent *a, const struct ws_extent *b)
{
    uint64_t first = WS_MAX(a->first, b->first), end = WS_MIN(a->end, b->end);

    return first < end ? (double)(end - first) : 0;
}

uint32_t ws_launch_layout(const struct ws_job *job)
{
    uint64_t shape = (uint64_t)job->occupancy.warps_per_block << 16 | job->occupancy.blocks_per_sm;

    return (uint32_t)ws_hash(ws_hash(job->blocks) + shape) | 1;
}

static double passed_by(const float by_depth[WS_DEPTHS + 1], unsigned depth)
{
    double lines = by_depth[depth] / 2;

    while (++depth <= WS_DEPTHS)
        lines += by_depth[depth];
    return lines;
}

/* What a launch wrote is near only to the SM that wrote it. */
static bool has_near_copy(const struct ws_extent *extent, const struct ws_timing *timing,
                          uint64_t line, uint32_t layout)
{
    if (layout && layout == extent->layout)
        return extent->copies > 1;
    return extent->dirty <= 0 &&
           ws_hash_unit(line << 1) * (timing->l2_partitions - 1) < extent->copies - 1;
}

struct ws_remains ws_find_remains(const struct ws_residency *residency,
                                  const struct ws_timing *timing, const struct ws_intake *intake,
                                  uint64_t line, double density, uint32_t layout)
{
    const struct ws_extent *extent = residency->extents, *end = extent + residency->count;
    double capacity = timing->l2_bytes / WS_LINE_BYTES, newer = 0, newer_dirty = 0;

    for (; extent < end && line - extent->first >= extent->end - extent->first; extent++) {
        newer += held_lines(extent) * extent->copies;
        newer_dirty += held_lines(extent) * extent->dirty;
    }
    if (extent == end || ws_hash_unit(line) * fmin(density, 1) >= extent->density)
        return (struct ws_remains){.depth = WS_DEPTHS};

    double above = (double)(extent->end - line) * extent->density;
    newer += above * extent->copies;
    if (extent->tails)
        newer += (double)(extent->end - extent->first) * extent->copies - held_lines(extent);

    /* Sets fill unevenly, so some lose their lines early and some late. */
    double room = capacity * (1 + 2 * timing->l2_soft_edge * (ws_hash_unit(~line) - 0.5));
    struct ws_remains remains = {.depth =
                                     (uint8_t)fmin(newer / capacity * WS_DEPTHS, WS_DEPTHS - 1),
                                 .was_dirty = above <= held_lines(extent) * extent->dirty};

    newer_dirty += above + passed_by(intake->written, remains.depth);
    newer += passed_by(intake->lines, remains.depth);
    /* Blocks that each streamed through their own part left the end of each part. In the same
     * order, a whole launch passes between two uses of a line. */
    if (extent->tails && extent->density < DENSE && layout == extent->layout)
        newer = fmax(newer, intake->footprint * extent->copies);

    bool too_dirty = newer_dirty > room * timing->l2_dirty_share;
    double grace = remains.was_dirty && !too_dirty ? timing->l2_dirty_grace : 0;

    remains.held = newer < room * (1 + grace);
    remains.copied = newer < room && has_near_copy(extent, timing, line, layout);
    remains.cleaned = remains.was_dirty && (newer >= room || too_dirty);
    return remains;
}

double ws_resident_share(const struct ws_residency *residency, const struct ws_extent *extents,
                         size_t count)
{
    double all = 0, held = 0;

    for (const struct ws_extent *extent = extents; extent < extents + count; extent++) {
        all += held_lines(extent);
        for (size_t i = 0; i < residency->count; i++)
            held += common_lines(extent, &residency->extents[i]) *
                    fminf(extent->density, residency->extents[i].density);
    }
    return all > 0 ? fmin(held / all, 1) : 1;
}

static double dirty_lines(const struct ws_residency *residency)
{
    double dirty = 0;

    for (size_t i = 0; i < residency->count; i++)
        dirty += held_lines(&residency->extents[i]) * residency->extents[i].dirty;
    return dirty;
}

/* Puts `extent` first, and cuts its lines out of the others. */
static void push(struct ws_residency *residency, struct ws_extent extent)
{
    struct ws_extent kept[WS_MOST_EXTENTS + 2];
    double length = (double)(extent.end - extent.first), held = 0, dirty = 0;
    size_t count = 1;

    for (size_t i = 0; i < residency->count && count < WS_MOST_EXTENTS; i++) {
        struct ws_extent old = residency->extents[i], above = old, below = old;

        held += common_lines(&extent, &old) * old.density;
        dirty += common_lines(&extent, &old) * old.density * old.dirty;
        above.first = WS_MAX(old.first, extent.end);
        below.end = WS_MIN(old.end, extent.first);
        if (above.first < above.end)
            kept[count++] = above;
        if (below.first < below.end)
            kept[count++] = below;
    }
    dirty = fmax(dirty, held_lines(&extent) * extent.dirty);
    extent.density = (float)fmax(extent.density, held / length);
    extent.dirty = (float)fmin(dirty / held_lines(&extent), 1);
    kept[0] = extent;
    residency->count = WS_MIN(count, WS_MOST_EXTENTS);
    memcpy(residency->extents, kept, residency->count * sizeof *kept);
}

/* Returns the dirty lines that go. */
static double trim(struct ws_residency *residency, const struct ws_timing *timing)
{
    double room = timing->l2_bytes / WS_LINE_BYTES, dirty_room = room * timing->l2_dirty_share;
    double written = 0;
    size_t kept = 0;

    for (size_t i = 0; i < residency->count; i++) {
        struct ws_extent extent = residency->extents[i];
        double dirty = held_lines(&extent) * extent.dirty;
        double length =
            fmin((double)(extent.end - extent.first), room / extent.density / extent.copies);

        written += dirty;
        if (length < 1)
            continue;
        extent.first = extent.end - (uint64_t)length;
        room -= held_lines(&extent) * extent.copies;
        dirty = fmin(held_lines(&extent) * extent.dirty, dirty_room);
        extent.dirty = (float)(dirty / held_lines(&extent));
        dirty_room -= dirty;
        written -= dirty;
        residency->extents[kept++] = extent;
    }
    residency->count = kept;
    return fmax(written, 0);
}

double ws_residency_add(struct ws_residency *residency, const struct ws_timing *timing,
                        const struct ws_extent *extents, size_t count)
{
    double flushed = 0;

    if (count && extents->replaces_all) {
        flushed = dirty_lines(residency);
        residency->count = 0;
    }
    while (count-- > 0)
        push(residency, extents[count]);
    return flushed + trim(residency, timing);
}
