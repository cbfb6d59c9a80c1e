#include "sim/memory/l2.h"

#include "base/hash.h"
#include "sample/record.h"
#include "sample/tally.h"
#include "sim/memory/leavings.h"
#include "sim/memory/stand_ins.h"

#include <math.h>

/* Only the sum of the bytes written is kept, and that roughly. So many a sector make it whole. */
enum { COMPLETE_BYTES = 28 };

struct entry {
    uint64_t line;
    uint32_t ready, asked; /* cycles, wrapped round */
    uint16_t requester;
    uint8_t valid, dirty, last_asked;
    uint8_t written; /* bytes since it was last clean */
    uint8_t depth;   /* at which earlier launches left it dirty, or WS_DEPTHS */
    bool cleaned;    /* they left it dirty, and it went back before this launch came to it */
    bool in_flight, ever_written;
};

struct ws_l2_set {
    uint32_t tags[WS_MOST_L2_WAYS], stamps[WS_MOST_L2_WAYS]; /* a tag of 0 is none */
    uint32_t dirty;                                          /* a bit for each way */
    struct entry entries[WS_MOST_L2_WAYS];
};

/* Where a line lies in each partition. */
struct place {
    uint32_t home, set, tag;
};

bool ws_l2_init(struct ws_l2 *l2, struct ws_arena *arena, const struct ws_timing *timing,
                double cycles_per_ns, uint32_t period, double lines)
{
    unsigned together = (unsigned)timing->dram_fetch_bytes / WS_SECTOR_BYTES;

    *l2 = (struct ws_l2){
        .timing = timing,
        .period = period,
        .density = 1,
        .partitions = (uint32_t)timing->l2_partitions,
        .ways = (uint32_t)timing->l2_ways,
        .dirty_ways = (uint32_t)lround(timing->l2_ways * timing->l2_dirty_share),
        .home_shift =
            (uint32_t)ilogb(fmax(timing->l2_home_bytes / WS_LINE_BYTES / period, WS_ROW_LINES)),
        .row_window = (uint32_t)(timing->dram_write_window / period) + 2 * WS_ROW_LINES,
        .copy_window = (uint32_t)(timing->copy_merge_ns * cycles_per_ns),
        .latency = (uint32_t)(timing->l2_latency_ns * cycles_per_ns)};
    lines = fmin(timing->l2_bytes / WS_LINE_BYTES / period, lines);
    l2->sets = (uint32_t)fmax(round(lines / l2->partitions / l2->ways), 1);
    for (unsigned sectors = 0; sectors < 16; sectors++)
        for (unsigned i = 0; i < 4; i++)
            if (sectors >> i & 1)
                l2->fetched[sectors] |= (((1U << together) - 1) << i / together * together) & 15;
    l2->table = WS_NEW(arena, struct ws_l2_set, (size_t)l2->partitions * l2->sets);
    return l2->table && ws_dram_init(&l2->dram, arena, timing, period);
}

/* Consecutive lines fill the sets evenly. Each round of the sets begins at another, so that no
 * stride keeps to a few. */
static struct place place_of(const struct ws_l2 *l2, uint64_t line)
{
    uint64_t number = line / WS_ROW_LINES / l2->period * WS_ROW_LINES + line % WS_ROW_LINES,
             piece = number >> l2->home_shift;
    uint64_t group = piece / l2->partitions;
    uint64_t within = group << l2->home_shift | (number & ((1U << l2->home_shift) - 1));
    uint64_t round = within / l2->sets;

    return (struct place){(uint32_t)((piece + (ws_hash(group) >> 40)) % l2->partitions),
                          (uint32_t)((within + (ws_hash(~round) >> 32)) % l2->sets),
                          (uint32_t)(number * 0x9e3779b97f4a7c15U >> 32) | 1};
}

static struct ws_l2_set *set_in(const struct ws_l2 *l2, uint32_t partition, struct place place)
{
    return &l2->table[(size_t)partition * l2->sets + place.set];
}

static int find_way(const struct ws_l2_set *set, uint32_t tag)
{
    int found = 0;

    for (int way = 0; way < WS_MOST_L2_WAYS; way++)
        found |= set->tags[way] == tag ? way + 1 : 0;
    return found - 1;
}

static unsigned oldest_way(const struct ws_l2_set *set, uint32_t ways)
{
    uint64_t oldest = UINT64_MAX;

    for (; ways; ways &= ways - 1)
        oldest = WS_MIN(oldest, (uint64_t)set->stamps[__builtin_ctz(ways)] << 8 |
                                    (unsigned)__builtin_ctz(ways));
    return oldest & 0xff;
}

static void write_back_line(struct ws_l2 *l2, struct ws_l2_set *set, unsigned way,
                            struct ws_l2_result *result)
{
    struct entry *entry = &set->entries[way];
    unsigned filled = ws_count_sectors(entry->dirty & ~entry->valid);

    result->written_back += (float)ws_count_sectors(entry->dirty);
    result->filled += (float)filled;
    /* A fill and its write are one visit to the row, which the controller makes among the reads. */
    if (filled)
        result->write_cost += WS_MAX((float)filled, l2->dram.openings[0]);
    result->write_cost +=
        ws_dram_transfer(&l2->dram, entry->line, ws_count_sectors(entry->dirty), !filled);
    entry->valid |= entry->dirty;
    entry->dirty = entry->written = 0;
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): callers pass a real way */
    set->dirty &= ~(1U << way);
}

/* The rest of the row goes along, if it was written at about the same time. */
static void write_back(struct ws_l2 *l2, struct ws_l2_set *set, unsigned way,
                       struct ws_l2_result *result)
{
    struct place place = place_of(l2, set->entries[way].line ^ 1);
    struct ws_l2_set *other = set_in(l2, place.home, place);
    int other_way = find_way(other, place.tag);

    write_back_line(l2, set, way, result);
    if (other_way >= 0 && other->dirty >> other_way & 1 &&
        other->stamps[other_way] - set->stamps[way] + l2->row_window <= 2 * l2->row_window)
        write_back_line(l2, other, (unsigned)other_way, result);
}

static struct ws_remains remains_of(const struct ws_l2 *l2, const struct ws_l2_access *access)
{
    if (!l2->earlier)
        return (struct ws_remains){.held = l2->holds_everything, .copied = l2->holds_everything};
    return ws_find_remains(l2->earlier, l2->timing, &l2->intake,
                           ws_real_line(l2->stand_ins, access->line), l2->density,
                           access->in_first_wave ? l2->layout : 0);
}

static struct entry take_in(struct ws_l2 *l2, const struct ws_l2_access *access, bool is_copy)
{
    struct ws_remains remains = remains_of(l2, access);
    /* A read that finds a copy does not go on to the line's home, which also takes room. */
    unsigned places = is_copy && remains.copied && !access->writes ? 2 : 1;

    l2->insertions++;
    l2->intake.lines[remains.held ? remains.depth : WS_DEPTHS] += (float)(places * l2->period);
    return (struct entry){.line = access->line,
                          .valid = (is_copy ? remains.copied : remains.held) ? 15 : 0,
                          .depth =
                              remains.was_dirty && !remains.cleaned ? remains.depth : WS_DEPTHS,
                          .cleaned = remains.cleaned};
}

/* The line's way, which is made if it is absent. */
static unsigned use_line(struct ws_l2 *l2, struct ws_l2_set *set, struct place place,
                         const struct ws_l2_access *access, bool is_copy,
                         struct ws_l2_result *result)
{
    int way = find_way(set, place.tag);

    if (way < 0) {
        way = (int)oldest_way(set, (1U << l2->ways) - 1);
        if (set->dirty >> way & 1)
            write_back(l2, set, (unsigned)way, result);
        l2->evictions += set->tags[way] != 0;
        set->tags[way] = place.tag;
        set->entries[way] = take_in(l2, access, is_copy);
    }
    set->stamps[way] = ++l2->clock;
    return (unsigned)way;
}

static uint32_t cycles_to_wait(const struct entry *entry, const struct ws_l2_access *access)
{
    uint32_t left = entry->ready - access->now;

    return entry->in_flight && left <= 2 * access->fill_cycles ? WS_MIN(left, access->fill_cycles)
                                                               : 0;
}

static void fetch(struct ws_l2 *l2, struct entry *entry, const struct ws_l2_access *access,
                  struct ws_l2_result *result)
{
    unsigned absent = l2->fetched[access->sectors & ~entry->valid] & ~entry->valid;
    uint32_t wait = cycles_to_wait(entry, access);

    if (absent) {
        result->fetched += (float)ws_count_sectors(absent);
        result->fetch_cost +=
            ws_dram_transfer(&l2->dram, access->line, ws_count_sectors(absent), false);
        result->waiting += (float)ws_count_sectors(access->sectors);
        result->missed_lines++;
        entry->valid |= absent;
        entry->ready = access->now + access->fill_cycles;
        entry->in_flight = true;
    } else if (wait) {
        result->wait = WS_MAX(result->wait, wait);
        result->waiting +=
            (float)(ws_count_sectors(access->sectors) * wait) / (float)access->fill_cycles;
    }
}

static void note_requester(const struct ws_l2 *l2, const struct entry *entry,
                           const struct ws_l2_access *access, struct ws_l2_result *result)
{
    /* Pipelines of copies that share tiles keep in step, since the first pays for the misses. */
    uint32_t window = access->in_bulk ? l2->copy_window : l2->latency;
    bool recent =
        access->now - entry->asked + window <= 2 * window || cycles_to_wait(entry, access);

    if (recent && entry->requester != access->requester && access->sectors == entry->last_asked)
        result->merged += (float)(ws_count_sectors(access->sectors) *
                                  (access->in_bulk ? l2->timing->copy_merged_share
                                                   : l2->timing->l2_merged_share));
}

static void read_line(struct ws_l2 *l2, const struct ws_l2_access *access, struct place place,
                      struct ws_l2_result *result)
{
    bool is_copy = access->partition != place.home;
    struct ws_l2_set *set = set_in(l2, access->partition, place);
    struct entry *near = &set->entries[use_line(l2, set, place, access, is_copy, result)];

    if (is_copy && access->sectors & ~near->valid) {
        set = set_in(l2, place.home, place);
        struct entry *home = &set->entries[use_line(l2, set, place, access, false, result)];

        note_requester(l2, home, access, result);
        if (!(access->sectors & ~home->valid))
            result->far_hits += (float)ws_count_sectors(access->sectors);
        fetch(l2, home, access, result);
        home->asked = access->now;
        home->last_asked = access->sectors;
        home->requester = access->requester;
        near->valid |= access->sectors;
        near->ready = home->ready;
        near->in_flight = home->in_flight;
    } else {
        note_requester(l2, near, access, result);
        fetch(l2, near, access, result);
    }
    near->asked = access->now;
    near->last_asked = access->sectors;
    near->requester = access->requester;
}

/* The writer's partition keeps the line as it passes, and the others lose theirs. */
static void update_copies(struct ws_l2 *l2, const struct ws_l2_access *access, struct place place,
                          struct ws_l2_result *result)
{
    for (uint32_t partition = 0; partition < l2->partitions; partition++) {
        struct ws_l2_set *set = set_in(l2, partition, place);
        int way;

        if (partition == place.home)
            continue;
        if (partition == access->partition && !access->reads)
            set->entries[use_line(l2, set, place, access, true, result)].valid |=
                access->sectors & ~access->partial;
        else if ((way = find_way(set, place.tag)) >= 0)
            set->tags[way] = set->stamps[way] = 0;
    }
}

static void write_line(struct ws_l2 *l2, const struct ws_l2_access *access, struct place place,
                       struct ws_l2_result *result)
{
    struct ws_l2_set *set = set_in(l2, place.home, place);
    unsigned way = use_line(l2, set, place, access, false, result);
    struct entry *entry = &set->entries[way];

    if (access->reads) /* an atomic operation, which is done at the line's home */
        fetch(l2, entry, access, result);
    entry->last_asked = 0;
    if (!entry->ever_written) {
        l2->intake.written[entry->depth] += (float)l2->period;
        l2->rewritten += entry->cleaned;
        entry->ever_written = true;
    }
    result->dirtied += (float)ws_count_sectors(access->sectors & ~entry->dirty);
    entry->dirty |= access->sectors;
    entry->written = (uint8_t)WS_MIN(entry->written + access->bytes, WS_LINE_BYTES);
    entry->valid |= entry->written >= ws_count_sectors(entry->dirty) * COMPLETE_BYTES
                        ? entry->dirty
                        : access->sectors & ~access->partial;
    set->dirty |= 1U << way;
    if (ws_count_lanes(set->dirty) > l2->dirty_ways)
        write_back(l2, set, oldest_way(set, set->dirty), result);
    update_copies(l2, access, place, result);
}

void ws_l2_access(struct ws_l2 *l2, const struct ws_l2_access *access, struct ws_l2_result *result)
{
    struct place place = place_of(l2, access->line);

    if (access->writes)
        write_line(l2, access, place, result);
    else
        read_line(l2, access, place, result);
}

void ws_l2_prefetch(const struct ws_l2 *l2, const struct ws_l2_access *access)
{
    struct place place = place_of(l2, access->line);

    __builtin_prefetch(set_in(l2, place.home, place)->tags);
    __builtin_prefetch(set_in(l2, place.home, place)->stamps);
    __builtin_prefetch(set_in(l2, access->partition, place)->tags);
}

static const struct entry *find_entry(const struct ws_l2 *l2, uint32_t partition,
                                      struct place place)
{
    const struct ws_l2_set *set = set_in(l2, partition, place);
    int way = find_way(set, place.tag);

    return way < 0 ? NULL : &set->entries[way];
}

void ws_l2_foresee(const struct ws_l2 *l2, const struct ws_l2_access *access,
                   struct ws_l2_result *result)
{
    struct place place = place_of(l2, access->line);
    bool is_far = access->partition != place.home && !access->writes;
    const struct entry *entry = is_far ? find_entry(l2, access->partition, place) : NULL;

    if (is_far && (entry ? !(access->sectors & ~entry->valid) : remains_of(l2, access).copied))
        is_far = false;
    else
        entry = find_entry(l2, place.home, place);

    unsigned valid = entry ? entry->valid : remains_of(l2, access).held ? 15 : 0;
    unsigned absent = ws_count_sectors(l2->fetched[access->sectors & ~valid] & ~valid);
    if (entry && !access->writes)
        note_requester(l2, entry, access, result);
    result->fetched += (float)absent;
    result->fetch_cost += (float)absent;
    result->missed_lines += absent > 0;
    result->far_hits += is_far && !absent ? (float)ws_count_sectors(access->sectors) : 0;
    if (entry && !absent)
        result->wait = WS_MAX(result->wait, cycles_to_wait(entry, access));
}

void ws_l2_flush(struct ws_l2 *l2, struct ws_l2_result *result)
{
    for (struct ws_l2_set *set = l2->table; set < l2->table + (size_t)l2->partitions * l2->sets;
         set++)
        while (set->dirty)
            write_back(l2, set, oldest_way(set, set->dirty), result);
}

size_t ws_l2_contents(const struct ws_l2 *l2, struct ws_arena *arena, struct ws_extent *extents)
{
    size_t sets = (size_t)l2->partitions * l2->sets, count = 0;
    struct ws_held_line *lines = WS_NEW(arena, struct ws_held_line, sets * l2->ways);

    if (!lines)
        return SIZE_MAX;
    for (size_t i = 0; i < sets; i++) {
        const struct ws_l2_set *set = &l2->table[i];

        for (unsigned way = 0; way < l2->ways; way++)
            if (set->tags[way])
                lines[count++] = (struct ws_held_line){
                    .line = ws_real_line(l2->stand_ins, set->entries[way].line),
                    .stamp = set->stamps[way],
                    .dirty = set->dirty >> way & 1,
                    .is_copy = i / l2->sets != place_of(l2, set->entries[way].line).home};
    }
    return ws_describe_leavings(lines, count, l2->period, extents);
}
