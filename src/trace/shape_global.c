/* Coalescing: the lines and sectors of accesses that go through the caches. */
#include "trace/shape.h"

#include "trace/lanes/simd.h"

#include <string.h>

enum {
    SECTORS = WS_LINE_BYTES / WS_SECTOR_BYTES,
    WORD_BYTES = 4,
    L1_BANKS = WS_LINE_BYTES / WORD_BYTES,
    MAX_LINES = 8 * WS_LANES, /* 32 bytes a lane of local memory */
    FILTER_WORDS = 4
};

/* The lines of a request, as its lanes are added. */
struct request {
    struct ws_line *lines;
    unsigned count, part_start;    /* lines before part_start belong to earlier parts */
    uint64_t filter[FILTER_WORDS]; /* hashes of this part's lines, to spare most searches */
    bool stores;
    uint32_t banks[MAX_LINES];           /* a bit for each word */
    uint32_t stored[MAX_LINES][SECTORS]; /* a bit for each byte */
};

WS_INLINE void begin_part(struct request *request)
{
    request->part_start = request->count;
    memset(request->filter, 0, sizeof request->filter);
}

WS_INLINE void begin(struct request *request, struct ws_access *access)
{
    request->lines = access->lines;
    request->count = 0;
    request->stores = access->kind == WS_ACCESS_STORE;
    begin_part(request);
}

WS_INLINE unsigned find_line(struct request *request, uint64_t number)
{
    unsigned hash = (unsigned)(number * UINT64_C(0x9e3779b97f4a7c15) >> 56);
    uint64_t *word = &request->filter[hash / 64], bit = UINT64_C(1) << hash % 64;

    if (*word & bit)
        for (unsigned i = request->count; i-- > request->part_start;)
            if (request->lines[i].number == number)
                return i;
    *word |= bit;
    request->lines[request->count] = (struct ws_line){.number = number};
    request->banks[request->count] = 0;
    memset(request->stored[request->count], 0, sizeof *request->stored);
    return request->count++;
}

/* Bits `first` to `last` of a word. */
WS_INLINE uint32_t bit_span(unsigned first, unsigned last)
{
    return (2U << last) - (1U << first);
}

WS_INLINE void add_bytes(struct request *request, uint64_t address, unsigned size)
{
    uint64_t number = address / WS_LINE_BYTES;

    for (unsigned first = address % WS_LINE_BYTES; size > 0; first = 0, number++) {
        unsigned last = WS_MIN(first + size, WS_LINE_BYTES) - 1, line = find_line(request, number);

        request->lines[line].sectors |= bit_span(first / WS_SECTOR_BYTES, last / WS_SECTOR_BYTES);
        request->banks[line] |= bit_span(first / WORD_BYTES, last / WORD_BYTES);
        size -= last + 1 - first;
        for (unsigned at = first; request->stores && at <= last; at = (at | 31) + 1)
            request->stored[line][at / WS_SECTOR_BYTES] |=
                bit_span(at % WS_SECTOR_BYTES, WS_MIN(last, at | 31) % WS_SECTOR_BYTES);
    }
}

/* The lanes whose bytes repeat or directly follow those of the lane before. */
WS_INLINE uint32_t find_followers(const uint64_t addresses[WS_LANES], unsigned bytes)
{
    enum { BLOCK = 8 };
    uint32_t followers = 0;

    /* There are 31 neighbours, so two runs of whole vectors overlap. */
    for (unsigned i = 1; i <= WS_LANES - BLOCK; i++) {
        uint64_t odd = (addresses[i] - addresses[i - 1]) & ~(uint64_t)bytes;

        followers |= ws_lane_if(((uint32_t)odd | (uint32_t)(odd >> 32)) == 0, i);
    }
    for (unsigned i = WS_LANES - BLOCK; i < WS_LANES; i++) {
        uint64_t odd = (addresses[i] - addresses[i - 1]) & ~(uint64_t)bytes;

        followers |= ws_lane_if(((uint32_t)odd | (uint32_t)(odd >> 32)) == 0, i);
    }
    return followers;
}

/* Adds each run of neighbouring lanes as one range, so that a coalesced warp is one step. */
WS_INLINE void add_lanes(struct request *request, const uint64_t addresses[WS_LANES],
                         uint32_t lanes, uint32_t followers, unsigned bytes)
{
    followers &= lanes & lanes << 1;
    uint32_t ends = lanes & ~(followers >> 1);

    WS_EACH_BIT (first, lanes & ~followers) {
        uint64_t last = addresses[__builtin_ctz(ends)];

        add_bytes(request, addresses[first], (unsigned)(last - addresses[first]) + bytes);
        ends &= ends - 1;
    }
}

WS_INLINE void count_atomics(struct request *request, const uint64_t addresses[WS_LANES],
                             uint32_t lanes)
{
    uint8_t on_word[2 * WS_LANES][WS_LINE_BYTES / WORD_BYTES]; /* an odd lane can span two lines */

    memset(on_word, 0, sizeof *on_word * (request->count - request->part_start));
    WS_EACH_BIT (i, lanes) {
        unsigned index = find_line(request, addresses[i] / WS_LINE_BYTES);
        struct ws_line *line = &request->lines[index];
        uint8_t repeats =
            ++on_word[index - request->part_start][addresses[i] % WS_LINE_BYTES / WORD_BYTES];

        line->lanes++;
        line->repeats = WS_MAX(line->repeats, repeats);
    }
}

/* Compute capability 1.3 moves aligned segments, and halves one only while a half is unused. */
static void widen_to_segments(struct request *request, unsigned bytes)
{
    for (unsigned i = request->part_start; i < request->count; i++) {
        uint8_t *sectors = &request->lines[i].sectors;

        if (bytes >= WORD_BYTES && (*sectors & 0x3) && (*sectors & 0xc))
            *sectors = 0xf;
    }
}

/* A pass reads one word from each bank, whichever lines they are in. Measured on an H100: lanes
 * that share wide words still take a pass for each 128 bytes that they receive. */
WS_INLINE void count_passes(const struct request *request, uint32_t lanes, struct ws_access *access)
{
    unsigned width = WS_LINE_BYTES / WS_MAX(access->lane_bytes, WORD_BYTES);
    uint32_t most = 1, total = 1, parts = 0;

    for (unsigned first = 0; first < WS_LANES; first += width)
        parts += (lanes & bit_span(first, first + width - 1)) != 0;
    if (request->count > 1) {
        uint32_t on_bank[L1_BANKS] = {0};

        for (unsigned i = 0; i < request->count; i++)
            for (unsigned bank = 0; bank < L1_BANKS; bank++)
                on_bank[bank] += ws_lane_in(request->banks[i], bank);
        total = 0;
        for (unsigned bank = 0; bank < L1_BANKS; bank++) {
            most = WS_MAX(most, on_bank[bank]);
            total += on_bank[bank];
        }
    }
    access->wavefronts = (uint16_t)WS_MAX(most, parts);
    access->ideal_wavefronts = (uint16_t)WS_MAX((total + L1_BANKS - 1) / L1_BANKS, parts);
}

WS_INLINE void finish(struct request *request, uint32_t lanes, bool banked,
                      struct ws_access *access)
{
    unsigned sectors = 0;

    for (unsigned i = 0; i < request->count; i++) {
        struct ws_line *line = &request->lines[i];
        unsigned whole = 0;

        sectors += (unsigned)__builtin_popcount(line->sectors);
        if (!request->stores)
            continue;
        for (unsigned sector = 0; sector < SECTORS; sector++)
            whole |= (unsigned)(request->stored[i][sector] == UINT32_MAX) << sector;
        line->partial = line->sectors & ~whole;
    }
    access->lanes = (uint8_t)__builtin_popcount(lanes);
    access->line_count = (uint16_t)request->count;
    access->sector_count = (uint16_t)sectors;
    access->buffer = (uint32_t)(access->lines[0].number * WS_LINE_BYTES >> WS_BUFFER_SHIFT);
    count_passes(request, lanes, access);
    if (!banked)
        access->wavefronts = access->line_count;
}

WS_INLINE unsigned lanes_per_part(enum ws_coalescing rule, unsigned bytes)
{
    if (rule == WS_COALESCE_HALF_WARP)
        return WS_LANES / 2;
    return rule == WS_COALESCE_SPLIT && bytes > WORD_BYTES ? WS_LINE_BYTES / bytes : WS_LANES;
}

WS_VECTORISED void ws_shape_global(const struct ws_timing *timing,
                                   const uint64_t addresses[WS_LANES], uint32_t lanes,
                                   struct ws_access *access)
{
    unsigned bytes = access->lane_bytes, width = lanes_per_part(timing->coalescing, bytes);
    uint32_t followers = find_followers(addresses, bytes);
    struct request request;

    begin(&request, access);
    for (unsigned first = 0; first < WS_LANES; first += width) {
        uint32_t part = lanes & bit_span(first, first + width - 1);

        begin_part(&request);
        add_lanes(&request, addresses, part, followers, bytes);
        if (access->kind == WS_ACCESS_ATOMIC || access->kind == WS_ACCESS_REDUCTION)
            count_atomics(&request, addresses, part);
        if (timing->coalescing == WS_COALESCE_HALF_WARP)
            widen_to_segments(&request, bytes);
    }
    finish(&request, lanes, timing->coalescing == WS_COALESCE_SECTORS, access);
}

WS_VECTORISED void ws_shape_local(const struct ws_timing *timing, uint64_t base,
                                  const uint32_t offsets[WS_LANES], uint32_t lanes,
                                  struct ws_access *access)
{
    unsigned bytes = WS_MIN(access->lane_bytes, WORD_BYTES);
    uint64_t addresses[WS_LANES];
    struct request request;

    WS_EACH_LANE (i)
        addresses[i] = base + (uint64_t)(offsets[i] / WORD_BYTES) * WS_LINE_BYTES +
                       (i * WORD_BYTES + (offsets[i] & (WORD_BYTES - bytes)));

    uint32_t followers = find_followers(addresses, bytes);
    begin(&request, access);
    for (unsigned done = 0; done < access->lane_bytes; done += WORD_BYTES) {
        add_lanes(&request, addresses, lanes, followers, bytes);
        WS_EACH_LANE (i)
            addresses[i] += WS_LINE_BYTES;
    }
    finish(&request, lanes, timing->coalescing == WS_COALESCE_SECTORS, access);
}

WS_VECTORISED void ws_shape_constant(const uint32_t addresses[WS_LANES], uint32_t lanes,
                                     struct ws_access *access)
{
    struct request request;
    uint16_t replays = 0;

    begin(&request, access);
    for (uint32_t left = lanes; left; replays++) {
        uint32_t address = addresses[__builtin_ctz(left)], same = 0;

        WS_EACH_LANE (i)
            same |= ws_lane_if(addresses[i] == address, i);
        left &= ~same;
        add_bytes(&request, address, access->lane_bytes);
    }
    finish(&request, lanes, false, access);
    access->wavefronts = replays;
    access->ideal_wavefronts = 1;
}

void ws_shape_range(uint64_t address, uint32_t bytes, struct ws_access *access)
{
    uint64_t first = address % WS_LINE_BYTES, end = first + WS_MAX(bytes, 1);
    uint64_t lines = (end + WS_LINE_BYTES - 1) / WS_LINE_BYTES;
    uint64_t sectors = (end + WS_SECTOR_BYTES - 1) / WS_SECTOR_BYTES - first / WS_SECTOR_BYTES;

    access->lanes = 1;
    access->buffer = (uint32_t)(address >> WS_BUFFER_SHIFT);
    access->line_count = (uint16_t)WS_MIN(lines, WS_MAX_ACCESS_LINES);
    access->sector_count = (uint16_t)WS_MIN(sectors, UINT16_MAX);
    access->wavefronts = access->ideal_wavefronts = (uint16_t)WS_MIN(lines, UINT16_MAX);
    for (unsigned i = 0; i < access->line_count; i++, first = 0, end -= WS_LINE_BYTES) {
        unsigned low = (unsigned)first, high = (unsigned)WS_MIN(end, WS_LINE_BYTES);
        unsigned partial = (unsigned)(low % WS_SECTOR_BYTES != 0) << low / WS_SECTOR_BYTES |
                           (unsigned)(high % WS_SECTOR_BYTES != 0) << high / WS_SECTOR_BYTES;

        access->lines[i] = (struct ws_line){
            .number = address / WS_LINE_BYTES + i,
            .sectors = (uint8_t)bit_span(low / WS_SECTOR_BYTES, (high - 1) / WS_SECTOR_BYTES),
            .partial = access->kind == WS_ACCESS_BULK_STORE ? (uint8_t)partial : 0,
        };
    }
}
