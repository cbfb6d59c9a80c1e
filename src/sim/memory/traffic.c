#include "sim/memory/traffic.h"

#include "base/hash.h"
#include "sim/memory/footprint.h"
#include "sim/memory/stand_ins.h"

#include <math.h>

/* Shares of L2: a footprint with all its copies that leaves every set room; and one whose start is
 * long gone by its end. */
static const double ROOMY = 0.7, TURNED_OVER = 2.5;
/* Misses come in runs if one makes the same block's next this much more likely. */
static const double CLUSTERED = 0.3;
enum { FOLLOWED_BLOCKS = 256 };
enum { SLACK = 2 }; /* times the lines in use, for a cache that need not evict */

/* Sums over the sampled references of one instruction. */
struct site_sums {
    double sectors;
    struct ws_l2_result result;
};

/* Whether a block's references to one stream fare alike. */
struct clustering {
    double pairs, misses, after_miss, miss_after_miss;
};

struct model {
    const struct ws_job *job;
    const struct ws_survey *survey;
    struct ws_references references;
    struct ws_footprint footprint;
    struct ws_stand_ins stand_ins;
    struct ws_extent used[WS_MOST_STREAMS];
    struct ws_l2 l2;
    struct site_sums *sums;
    double (*waiting)[2]; /* by site, as sampled: in first iterations and in later ones */
    struct clustering clustering[WS_MOST_STREAMS];
    struct last_read {
        uint32_t block;
        uint64_t row;
        bool waited;
    } * last_reads; /* by stream, then block */
    double cache_lines;
    bool whole; /* all blocks were replayed */
};

/* Each launch starts its first wave on the same SMs, and later blocks wherever there is room. */
static unsigned partition_of(const struct model *model, uint32_t block, unsigned launch)
{
    uint64_t key = block < model->job->arch->sms ? block : (uint64_t)launch << 32 | block;

    return (unsigned)(ws_hash(key) >> 40) % model->l2.partitions;
}

static void follow_block(struct model *model, const struct ws_reference *reference, bool waited)
{
    unsigned stream = model->references.placement->sites[reference->touch.site].stream;
    struct last_read *last =
        &model->last_reads[stream * FOLLOWED_BLOCKS + reference->block % FOLLOWED_BLOCKS];
    struct clustering *sums = &model->clustering[stream];
    uint64_t row = reference->touch.line / WS_ROW_LINES;

    if (last->block == reference->block + 1 && last->row != row) {
        sums->pairs++;
        sums->misses += waited;
        sums->after_miss += last->waited;
        sums->miss_after_miss += last->waited && waited;
    }
    *last = (struct last_read){reference->block + 1, row, waited};
}

static bool is_clustered(const struct clustering *sums)
{
    double usual = sums->misses / fmax(sums->pairs, 1);

    return sums->miss_after_miss / fmax(sums->after_miss, 1) > usual + CLUSTERED * (1 - usual);
}

/* References of blocks before `first_counted` only fill the cache. */
static void replay(struct model *model, unsigned launch, size_t first, uint64_t first_counted)
{
    const struct ws_references *references = &model->references;
    const struct ws_timing *timing = &model->job->arch->timing;
    double fill_cycles = timing->dram_latency_ns * ws_cycles_per_ns(model->job->arch);
    uint64_t first_wave = model->whole ? ws_resident_blocks(model->job) : 0;
    struct ws_l2_result ignored = {0};

    for (size_t i = first; i < references->count; i++) {
        const struct ws_touch *touch = &references->items[i].touch;
        uint32_t block = references->items[i].block;
        enum ws_access_kind kind = references->placement->sites[touch->site].kind;
        struct site_sums *sums = &model->sums[touch->site];
        struct ws_l2_access access = {
            .line = touch->line,
            .sectors = touch->sectors,
            .partial = touch->partial,
            .bytes = touch->bytes,
            .reads = ws_kind_reads(kind),
            .writes = ws_kind_writes(kind),
            .in_bulk = kind == WS_ACCESS_BULK_LOAD || kind == WS_ACCESS_COPY,
            .in_first_wave = block < first_wave,
            .partition = (uint8_t)partition_of(model, block, launch),
            .requester = (uint16_t)(block % UINT16_MAX),
            /* Launches lie far apart in time. */
            .now = (uint32_t)(uint64_t)fminf(touch->time, 0x1p62F) + (launch << 30),
            .fill_cycles = (uint32_t)fill_cycles + 1};

        float waiting = sums->result.waiting;

        model->l2.density = model->used[references->placement->sites[touch->site].stream].density;
        ws_l2_access(&model->l2, &access, block < first_counted ? &ignored : &sums->result);
        if (block < first_counted)
            continue;
        sums->sectors += ws_count_sectors(touch->sectors);
        model->waiting[touch->site][touch->repeating] += sums->result.waiting - waiting;
        if (access.reads)
            follow_block(model, &references->items[i], sums->result.waiting > waiting);
    }
}

/* A warm launch finds what the same launch left. Near L2's capacity that takes two to settle. */
static void replay_launches(struct model *model, bool warm)
{
    const struct ws_references *references = &model->references;
    double turns = model->footprint.lines / fmax(model->cache_lines, 1);

    if (!model->whole) {
        replay(model, 0, 0, references->blocks / 3);
        return;
    }
    if (warm && turns < 1)
        replay(model, 2, 0, UINT64_MAX);
    if (warm)
        replay(model, 1, (size_t)((double)references->count * fmax(1 - TURNED_OVER / turns, 0)),
               UINT64_MAX);
    replay(model, 0, 0, 0);
}

static void add_result(struct ws_l2_result *to, const struct ws_l2_result *from, double weight)
{
    float factor = (float)weight;

    to->fetched += factor * from->fetched;
    to->fetch_cost += factor * from->fetch_cost;
    to->dirtied += factor * from->dirtied;
    to->written_back += factor * from->written_back;
    to->filled += factor * from->filled;
    to->write_cost += factor * from->write_cost;
    to->far_hits += factor * from->far_hits;
    to->merged += factor * from->merged;
    to->waiting += factor * from->waiting;
}

/* From sums over the sample to sums over the launch. A site that the sample missed fares like the
 * rest of its stream. */
static void scale_to_launch(struct model *model, struct site_sums *streams, struct site_sums *all)
{
    const struct ws_access_map *placement = model->references.placement;
    struct site_sums sampled[WS_MOST_STREAMS][2] = {0};

    for (uint32_t i = 0; i < placement->site_count; i++) {
        struct site_sums *pool =
            &sampled[placement->sites[i].stream][ws_kind_writes(placement->sites[i].kind)];
        pool->sectors += model->sums[i].sectors;
        add_result(&pool->result, &model->sums[i].result, 1);
    }
    for (uint32_t i = 0; i < placement->site_count; i++) {
        const struct ws_memory_site *site = &placement->sites[i];
        const struct ws_site_sectors *replayed = &model->references.sites[i];
        struct site_sums seen = model->sums[i].sectors > 0
                                    ? model->sums[i]
                                    : sampled[site->stream][ws_kind_writes(site->kind)];
        struct site_sums *sums = &model->sums[i];

        *sums = (struct site_sums){
            .sectors = model->survey->sites[site->pc].sectors *
                       (replayed->asked > 0 ? replayed->touched / replayed->asked : 1)};
        add_result(&sums->result, &seen.result, sums->sectors / fmax(seen.sectors, 1));
        streams[site->stream].sectors += ws_kind_reads(site->kind) ? sums->sectors : 0;
        add_result(&streams[site->stream].result, &sums->result, 1);
        add_result(&all->result, &sums->result, 1);
    }
}

/* Part of a launch shows its steady state only if the whole overflows L2. */
static double overflowing_share(const struct model *model)
{
    double copies = (double)model->l2.insertions / fmax(model->footprint.sampled_lines, 1);
    double excess =
        model->footprint.lines * fmin(copies, model->l2.partitions) / fmax(model->cache_lines, 1) -
        1;

    return fmin(fmax(0.5 + excess / (2 * model->job->arch->timing.l2_soft_edge), 0), 1);
}

/* Factors on the sums. */
struct corrections {
    double reads;
    double write_cost; /* for each sector that becomes dirty */
    double stray_cost; /* of write-backs in a launch that dirties nothing, for each one fetched */
};

static struct corrections settle_totals(const struct model *model, const struct ws_l2_result *all,
                                        double old_dirty_sectors, bool warm,
                                        struct ws_traffic *traffic)
{
    double steady = model->whole ? 1 : overflowing_share(model);
    double written = model->whole ? all->written_back + old_dirty_sectors
                                  : fmax(steady * all->dirtied, old_dirty_sectors);
    /* What its own lines cost says nothing of earlier launches', unless it dirties as many. */
    double own = fmin(all->dirtied / fmax(written, 1), 1);
    double fills = all->written_back > 0 ? own * all->filled / all->written_back : 0;
    double cost = all->written_back > 0 ? 1 + own * (all->write_cost / all->written_back - 1) : 1;
    double reads = warm ? steady : 1;

    /* DRAM must supply whatever L2 cannot have held. */
    double least =
        model->footprint.read_sectors - (model->job->cold && !model->job->device
                                             ? 0
                                             : model->job->arch->timing.l2_bytes / WS_SECTOR_BYTES);
    if (all->fetched > 0 && all->fetched * reads < 0.9 * least)
        reads = least / all->fetched;
    traffic->read_bytes = (all->fetched * reads + written * fills) * WS_SECTOR_BYTES;
    traffic->write_bytes = written * WS_SECTOR_BYTES;
    traffic->overflows = warm ? traffic->read_bytes + traffic->write_bytes >
                                    model->footprint.sectors * WS_SECTOR_BYTES / 2
                              : overflowing_share(model) > 0.5;
    if (all->dirtied >= written / 2)
        return (struct corrections){reads, written * cost / fmax(all->dirtied, 1), 0};
    return (struct corrections){reads, 0, written * cost / fmax(all->fetched * reads, 1)};
}

static void describe_streams(const struct model *model, const struct site_sums *sums,
                             struct corrections corrections, struct ws_traffic *traffic)
{
    const struct ws_timing *timing = &model->job->arch->timing;
    double read_share = traffic->read_bytes / fmax(traffic->read_bytes + traffic->write_bytes, 1);

    /* The bus turns round most often when reads and writes are equal. */
    traffic->turning = 1 + (timing->dram_read_efficiency / timing->dram_mixed_efficiency - 1) * 4 *
                               read_share * (1 - read_share);
    for (unsigned i = 0; i < WS_MOST_STREAMS; i++) {
        const struct ws_l2_result *result = &sums[i].result;
        const struct ws_stream_footprint *footprint = &model->footprint.streams[i];
        double waits = fmax(result->waiting, 1e-9);

        traffic->streams[i] = (struct ws_stream_traffic){
            .read_cost = (result->fetch_cost + result->fetched * corrections.stray_cost) / waits,
            .fetch_share = result->fetched / waits,
            .hot_lines = fmax(footprint->hot_lines, 1),
            .merged_share = result->merged / fmax(sums[i].sectors, 1),
            .far_share = fmin(result->far_hits / fmax(sums[i].sectors - result->waiting, 1), 1),
            .misses_in_runs = is_clustered(&model->clustering[i])};
    }
}

/* A loop's first load often misses where its later ones, which come after the neighbours' first,
 * do not. */
static void part_waits(const struct model *model, uint32_t site, double mean, float waits[2])
{
    const struct ws_site_sectors *sectors = &model->references.sites[site];
    const double *sampled = model->waiting[site];
    double first = sectors->asked > 0 ? sectors->asked_first / sectors->asked : 0;

    waits[0] = waits[1] = (float)mean;
    if (first <= 0 || first > 0.99 || sampled[0] + sampled[1] <= 0)
        return;
    waits[0] = (float)fmin(mean * sampled[0] / (sampled[0] + sampled[1]) / first, fmax(mean, 1));
    waits[1] = (float)((mean - first * waits[0]) / (1 - first));
}

static void describe_sites(const struct model *model, struct corrections corrections,
                           struct ws_traffic *traffic)
{
    const struct ws_access_map *placement = model->references.placement;
    double read = 0, mixed = 0;

    for (uint32_t i = 0; i < placement->site_count; i++) {
        const struct ws_memory_site *site = &placement->sites[i];
        const struct ws_l2_result *result = &model->sums[i].result;
        struct ws_stream_traffic *stream = &traffic->streams[site->stream];
        double asked = fmax(model->survey->sites[site->pc].sectors, 1e-9);

        traffic->sites[site->pc] = (struct ws_site_traffic){
            {0}, (float)(result->dirtied * corrections.write_cost / asked), site->stream};
        part_waits(model, i, result->waiting * corrections.reads / asked,
                   traffic->sites[site->pc].waits);
        if (ws_kind_reads(site->kind) && model->sums[i].sectors > 0) {
            double missing = fmin(result->waiting * corrections.reads / model->sums[i].sectors, 1);
            read += model->sums[i].sectors;
            mixed += model->sums[i].sectors * 2 * sqrt(missing * (1 - missing));
        }
        if (!site->scatter)
            continue;
        stream->scattered = true;
        stream->misses_in_runs = false;
        stream->merged_share = 0;
        traffic->drawn_share +=
            result->fetched * corrections.reads * WS_SECTOR_BYTES / fmax(traffic->read_bytes, 1);
    }
    traffic->mixed_share = mixed / fmax(read, 1);
}

static void find_used_lines(struct model *model)
{
    uint64_t period = model->references.period;

    for (unsigned i = 0; i < WS_MOST_STREAMS; i++) {
        const struct ws_stream_footprint *stream = &model->footprint.streams[i];
        uint64_t first = ws_real_line(&model->stand_ins, stream->first);
        uint64_t end = ws_real_line(&model->stand_ins, stream->last) + period * WS_ROW_LINES;

        model->used[i] = (struct ws_extent){
            .first = first,
            .end = end,
            .density = (float)(stream->lines * (double)period / (double)(end - first)),
            .copies = 1};
    }
}

/* Of its insertions: a launch that evicts so many of its own lines has replaced all older ones. */
static const double TURNOVER_EVICTIONS = 0.05;

/* Returns the dirty sectors of earlier launches that this one forces out, or -1 without memory. */
static double note_lines(const struct model *model, const struct ws_residency *earlier,
                         struct ws_traffic *traffic)
{
    const struct ws_job *job = model->job;
    struct ws_launch_lines *lines = traffic->lines = WS_NEW(job->arena, struct ws_launch_lines, 1);
    struct ws_residency *after = WS_NEW(job->arena, struct ws_residency, 1);

    if (!lines || !after ||
        (lines->left_count = ws_l2_contents(&model->l2, job->arena, lines->left)) == SIZE_MAX)
        return -1;
    for (unsigned i = 0; i < WS_MOST_STREAMS; i++)
        if (model->used[i].density > 0)
            lines->used[lines->used_count++] = model->used[i];

    bool streams = model->l2.evictions > TURNOVER_EVICTIONS * (double)model->l2.insertions &&
                   !traffic->fits_easily;
    bool replaces_all = streams;
    for (uint32_t i = 0; i < model->references.placement->site_count; i++)
        streams &= !model->references.placement->sites[i].scatter;
    for (size_t i = 0; i < lines->left_count; i++) {
        lines->left[i].tails = streams;
        lines->left[i].replaces_all = replaces_all;
        lines->left[i].layout = model->l2.layout;
    }
    *after = *earlier;
    return (ws_residency_add(after, &job->arch->timing, lines->left, lines->left_count) +
            (replaces_all ? 0 : model->l2.rewritten * model->l2.period)) *
           WS_LINE_BYTES / WS_SECTOR_BYTES;
}

static bool run_model(struct model *model, const struct ws_residency *earlier,
                      struct ws_traffic *traffic)
{
    const struct ws_job *job = model->job;
    const struct ws_timing *timing = &job->arch->timing;
    struct site_sums streams[WS_MOST_STREAMS] = {0}, all = {0};
    struct ws_l2_result flushed = {0};
    bool warm = !earlier && !job->cold;

    model->whole = model->references.blocks == job->blocks;
    model->sums = WS_NEW(job->arena, struct site_sums, model->references.placement->site_count);
    model->waiting =
        ws_arena_alloc(job->arena, model->references.placement->site_count, sizeof *model->waiting);
    model->last_reads = WS_NEW(job->arena, struct last_read,
                               (size_t)model->references.placement->stream_count * FOLLOWED_BLOCKS);
    if (!model->sums || !model->waiting || !model->last_reads ||
        !ws_measure_footprint(job, model->survey, &model->references, &model->footprint))
        return false;
    traffic->footprint_bytes = model->footprint.sectors * WS_SECTOR_BYTES;
    traffic->fits_easily =
        model->footprint.lines * timing->l2_partitions < ROOMY * model->cache_lines &&
        model->footprint.lines < ROOMY * timing->l2_dirty_share * model->cache_lines;
    if (!ws_l2_init(&model->l2, job->arena, timing, ws_cycles_per_ns(job->arch),
                    model->references.period,
                    traffic->fits_easily
                        ? SLACK * model->footprint.sampled_lines + job->effort->sampled_lines
                        : INFINITY))
        return false;
    model->l2.earlier = earlier;
    /* The blocks before the replayed ones have brought in the rest of the footprint. */
    model->l2.intake.lines[WS_DEPTHS] =
        (float)(model->footprint.lines - model->footprint.sampled_lines * model->references.period);
    model->l2.intake.footprint = model->footprint.lines;
    model->l2.layout = ws_launch_layout(job);
    model->l2.stand_ins = &model->stand_ins;
    if (!ws_find_stand_ins(job, &model->references, &model->stand_ins))
        return false;
    find_used_lines(model);
    model->l2.holds_everything = warm && traffic->fits_easily;
    if (traffic->fits_easily)
        model->l2.dirty_ways = model->l2.ways;
    replay_launches(model, warm && !traffic->fits_easily);
    scale_to_launch(model, streams, &all);

    double old_dirty = earlier ? note_lines(model, earlier, traffic) : 0;
    if (old_dirty < 0)
        return false;
    if (traffic->fits_easily) /* what little the smaller cache evicted, the real one keeps */
        all.result.written_back = 0;
    /* Part of a launch may end before any line goes back, yet its lines show what that will cost.
     */
    if (!model->whole && all.result.written_back < all.result.dirtied / 4)
        ws_l2_flush(&model->l2, &flushed);
    if (flushed.written_back > 0) {
        all.result.written_back = flushed.written_back;
        all.result.filled = flushed.filled;
        all.result.write_cost = flushed.write_cost;
    }
    struct corrections corrections = settle_totals(model, &all.result, old_dirty, warm, traffic);
    describe_streams(model, streams, corrections, traffic);
    describe_sites(model, corrections, traffic);
    return true;
}

warpsim_status ws_traffic(const struct ws_job *job, const struct ws_survey *survey,
                          const struct ws_residency *earlier, struct ws_traffic *traffic)
{
    struct model model = {
        .job = job, .survey = survey, .cache_lines = job->arch->timing.l2_bytes / WS_LINE_BYTES};

    *traffic = (struct ws_traffic){
        .sites = WS_NEW(job->arena, struct ws_site_traffic, job->kernel->insn_count),
        .is_one_wave = job->blocks <= ws_resident_blocks(job)};
    WS_TRY(ws_sample_references(job, survey, &model.references));
    traffic->placement = model.references.placement;
    return traffic->sites && run_model(&model, earlier, traffic) ? WARPSIM_OK
                                                                 : ws_no_memory(job->err);
}
