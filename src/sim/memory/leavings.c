#include "sim/memory/leavings.h"

#include "sample/record.h"

#include <math.h>
#include <stdlib.h>

static int by_line(const void *left, const void *right)
{
    const struct ws_held_line *a = left, *b = right;

    return (a->line > b->line) - (a->line < b->line);
}

static size_t count_extents(const struct ws_held_line *lines, size_t count, uint64_t gap)
{
    size_t extents = count > 0;

    for (size_t i = 1; i < count; i++)
        extents += lines[i].line - lines[i - 1].line > gap;
    return extents;
}

/* Returns the mean of the lines' stamps. */
static double describe(const struct ws_held_line *lines, size_t count, uint32_t period,
                       struct ws_extent *extent)
{
    double distinct = 0, copies = 0, dirty = 0, stamp = 0;

    for (size_t i = 0; i < count; i++) {
        distinct += i == 0 || lines[i].line != lines[i - 1].line;
        copies += lines[i].is_copy;
        dirty += lines[i].dirty;
        stamp += lines[i].stamp / (double)count;
    }
    extent->first = lines[0].line - WS_MIN(lines[0].line, period - 1);
    extent->end = lines[count - 1].line + period;
    extent->density = (float)fmin(distinct * period / (double)(extent->end - extent->first), 1);
    extent->copies = (float)(1 + copies / distinct);
    extent->dirty = (float)(dirty / distinct);
    return stamp;
}

size_t ws_describe_leavings(struct ws_held_line *lines, size_t count, uint32_t period,
                            struct ws_extent *extents)
{
    double stamps[WS_LAUNCH_EXTENTS];
    uint64_t gap = (uint64_t)period * WS_ROW_LINES;
    size_t found = 0;

    qsort(lines, count, sizeof *lines, by_line);
    while (count_extents(lines, count, gap) > WS_LAUNCH_EXTENTS)
        gap *= 2;
    for (size_t first = 0, end = 1; first < count; first = end++, found++) {
        struct ws_extent extent = {0};
        size_t at = found;

        while (end < count && lines[end].line - lines[end - 1].line <= gap)
            end++;
        double stamp = describe(&lines[first], end - first, period, &extent);
        for (; at > 0 && stamps[at - 1] < stamp; at--) {
            stamps[at] = stamps[at - 1];
            extents[at] = extents[at - 1];
        }
        stamps[at] = stamp;
        extents[at] = extent;
    }
    return found;
}
