#include "sim/memory/lookup.h"

#include <math.h>

/* A block that misses on one line of a shared tile misses on the rest. */
static const double MISS_RUN_SECTORS = 256;
static const double MOST_MERGED = 0.9;
/* Local memory has the same addresses on every SM, but not the same lines. */
enum { LOCAL_LINE_BITS = 25 };
enum { ROW_SECTORS = WS_ROW_BYTES / WS_SECTOR_BYTES };

static struct ws_fate ask_tags(struct ws_lookup *lookup, const struct ws_request *request,
                               double now, double fill_cycles)
{
    const struct ws_access *access = request->access;
    uint64_t own = access->space == WS_SPACE_LOCAL ? (uint64_t)lookup->sm << LOCAL_LINE_BITS : 0;
    struct ws_l2_access one = {
        .reads = ws_kind_reads(access->kind),
        .writes = ws_kind_writes(access->kind),
        .in_bulk = access->kind == WS_ACCESS_BULK_LOAD || access->kind == WS_ACCESS_COPY,
        .in_first_wave = lookup->traffic->is_one_wave,
        .partition = (uint8_t)(lookup->sm / 2 % lookup->queues->slices->of->partitions),
        .requester = (uint16_t)lookup->sm,
        .now = (uint32_t)(uint64_t)now,
        .fill_cycles = (uint32_t)fill_cycles + 1};
    unsigned count = one.writes ? access->line_count : request->lines;
    unsigned sector_bytes = one.writes ? ws_bytes_a_sector(access) : 0;

    for (unsigned i = 0; i < count; i++) {
        one.line = request->list[i].number + own;
        one.sectors = request->list[i].sectors;
        one.partial = request->list[i].partial;
        one.bytes = (uint8_t)(sector_bytes * ws_count_sectors(one.sectors));
        lookup->accesses[i] = one;
    }

    struct ws_l2_result result = ws_l2_request(lookup->queues, lookup->accesses, count);
    return (struct ws_fate){
        .missed_lines = result.missed_lines,
        .fetched = result.fetched,
        .dram_cost = result.fetch_cost + result.write_cost,
        .wait = result.wait,
        .far_share = result.far_hits > 0,
        .merged_share = fmin(result.merged / (double)WS_MAX(request->sectors, 1), MOST_MERGED)};
}

static void miss_at_rate(struct ws_lookup *lookup, const struct ws_request *request, unsigned index,
                         struct ws_fate *fate)
{
    const struct ws_stream_traffic *stream = &lookup->traffic->streams[index];
    double *owed = &lookup->due->owed, per_line = (double)request->sectors / request->lines;
    /* Else small requests, which cost little of what is owed, would miss more often than large
     * ones. */
    double *usual = &lookup->due->usual_sectors;
    *usual += (request->sectors - *usual) / 8;
    double least = WS_MAX(per_line * 0.75, stream->scattered ? 0 : WS_MIN(*usual, 4) * 0.75);
    bool *missing = &lookup->due->missing;

    *missing = *owed >= (*missing || !stream->misses_in_runs ? least : MISS_RUN_SECTORS);
    if (!*missing)
        return;

    /* Neighbouring lines are absent together, and paid for ahead, but a crowded L2 loses single
     * rows. What L1 spared other requests piles up, and is paid by those that do come. */
    bool by_rows = !stream->misses_in_runs && !lookup->traffic->fits_easily;
    double together = stream->scattered ? 0 : by_rows ? ROW_SECTORS : request->sectors;
    double sectors = WS_MIN(WS_MAX(*owed, together), request->sectors);
    sectors = WS_MAX(sectors, WS_MIN(*owed - MISS_RUN_SECTORS, 4 * sectors));
    *owed -= sectors;
    fate->missed_lines = (unsigned)WS_MAX(WS_MIN(sectors / per_line, request->lines), 1);
    fate->fetched = sectors * stream->fetch_share;
    fate->dram_cost += sectors * stream->read_cost;
}

struct ws_fate ws_look_up(struct ws_lookup *lookup, const struct ws_request *request, double now,
                          double fill_cycles)
{
    const struct ws_site_traffic *site = &lookup->traffic->sites[request->pc];
    const struct ws_stream_traffic *stream = &lookup->traffic->streams[site->stream];
    struct ws_fate fate;

    if (lookup->queues) {
        fate = ask_tags(lookup, request, now, fill_cycles);
    } else {
        fate = (struct ws_fate){.dram_cost = (double)site->writes * request->asked};
        if (ws_kind_reads(request->access->kind)) {
            fate.far_share = stream->far_share;
            fate.merged_share = stream->merged_share;
            miss_at_rate(lookup, request, site->stream, &fate);
        }
    }
    fate.dram_cost *= lookup->traffic->turning;
    return fate;
}
