/* The values that loads, stores and copies of the slice move. */
#include "base/hash.h"
#include "trace/warp/access.h"
#include "trace/warp/look_back.h"
#include "trace/warp/reads.h"
#include "trace/warp/turns.h"

#include <string.h>

enum { MATRIX_ROWS = 8 };

static unsigned words_of(const struct ws_access_action *access)
{
    return (access->bytes + 3U) / 4;
}

/* The shape has told of lanes outside their buffer already, with the right address. */
static void remark(const struct ws_access_action *access, struct ws_warp_state *warp,
                   unsigned flags, uint64_t address)
{
    flags &= ~(unsigned)WS_CONTENTS_OUTSIDE;
    if (flags)
        ws_remark_contents(warp->run, flags, address, access->action.pc);
}

/* An ordinary number in every format of real, packed or not. They differ, since a difference of
 * zero would fail a range check too. */
static uint32_t ordinary_real(uint64_t address)
{
    return 0x3e003e00 | ((uint32_t)(ws_hash(address) >> 32) & 0x01ff01ff);
}

static void load_global(const struct ws_access_action *load, struct ws_warp_state *warp,
                        uint32_t lanes, const uint64_t *addresses, ws_vector *const words[])
{
    struct ws_run *run = warp->run;
    uint64_t first = addresses[ws_first_lane(lanes)];

    if (load->bypasses_l1 && ws_look_back(warp, addresses, lanes, load->bytes, words))
        return;

    unsigned flags = ws_contents_read(run->contents, addresses, lanes, load->bytes, words);

    remark(load, warp, flags, first);
    if (!(flags & WS_CONTENTS_GUESSED) && !run->read_module_data) {
        const struct ws_buffer *source = ws_buffer_near(&run->bound.space, first);
        run->read_module_data = source && source->from_module;
    }
    if (load->bypasses_l1)
        ws_watch_poll(warp, load->action.pc, first);
    if (run->reads)
        ws_log_lanes(run, load->action.pc, addresses, lanes, load->bytes);
    if (!(flags & WS_CONTENTS_GUESSED) || !run->program->sites[load->action.pc].for_checks)
        return;

    /* What only range checks need is a real, and an allocation's guessed integers would fail them.
     */
    const struct ws_buffer *buffer = ws_buffer_near(&run->bound.space, first);
    for (unsigned word = 0; buffer && buffer->untyped && word < words_of(load); word++)
        WS_EACH_BIT (i, lanes)
            words[word]->lane[i] =
                ordinary_real(addresses[i] + word) >> 8 * (4 - WS_MIN(load->bytes, 4));
}

static void load_kept(const struct ws_access_action *load, struct ws_warp_state *warp,
                      enum ws_space space, uint32_t lanes, const uint64_t *addresses)
{
    uint32_t mask = load->bytes < 4 ? (1U << 8 * load->bytes) - 1 : UINT32_MAX;

    for (unsigned word = 0; word < words_of(load); word++) {
        ws_vector *result = &warp->registers.slots[load->transfer->results[word]];

        WS_EACH_BIT (i, lanes) {
            uint32_t value;

            memcpy(&value, ws_kept_bytes(warp, space, (uint32_t)addresses[i], i) + (size_t)4 * word,
                   sizeof value);
            result->lane[i] = value & mask;
        }
    }
}

void ws_load_values(const struct ws_access_action *load, struct ws_warp_state *warp,
                    enum ws_space space, uint32_t lanes)
{
    uint32_t reading = lanes & ws_passing(warp, load->reads);
    unsigned first = ws_first_lane(lanes);
    ws_vector *words[WS_MAX_WORDS];
    uint64_t addresses[WS_LANES];

    ws_addresses(warp, &load->address, addresses);
    for (unsigned word = 0; word < WS_MAX_WORDS; word++)
        words[word] = &warp->registers.slots[load->transfer->results[word]];
    if (space != WS_SPACE_GLOBAL)
        load_kept(load, warp, space, reading, addresses);
    else if (reading)
        load_global(load, warp, reading, addresses, words);

    WS_EACH_BIT (i, lanes & ~reading)
        for (unsigned word = 0; word < words_of(load); word++)
            words[word]->lane[i] = 0;
    if (load->transfer->extends_sign)
        WS_EACH_BIT (i, lanes)
            words[0]->lane[i] = (uint32_t)(load->bytes == 1 ? (int8_t)words[0]->lane[i]
                                                            : (int16_t)words[0]->lane[i]);
    warp->polled = ws_digest(warp->polled, words[0]->lane[first] + (uint32_t)addresses[first]);
}

void ws_store_values(const struct ws_access_action *store, struct ws_warp_state *warp,
                     enum ws_space space, uint32_t lanes)
{
    const ws_vector *words[WS_MAX_WORDS];
    uint64_t addresses[WS_LANES];

    ws_addresses(warp, &store->address, addresses);
    for (unsigned word = 0; word < WS_MAX_WORDS; word++)
        words[word] = &warp->registers.slots[store->transfer->sources[word]];
    if (space == WS_SPACE_GLOBAL) {
        if (store->bypasses_l1 && warp->run->program->looks_back)
            ws_publish(warp, addresses, lanes, store->bytes, words);
        ws_watch_store(warp, store->action.pc, addresses[ws_first_lane(lanes)]);
        remark(store, warp,
               ws_contents_write(warp->run->contents, addresses, lanes, store->bytes, words, false),
               addresses[ws_first_lane(lanes)]);
        return;
    }
    WS_EACH_BIT (i, lanes) {
        uint8_t *bytes = ws_kept_bytes(warp, space, (uint32_t)addresses[i], i);

        if (store->bytes < 4)
            memcpy(bytes, &words[0]->lane[i], store->bytes);
        for (unsigned word = 0; word < store->bytes / 4U; word++)
            memcpy(bytes + (size_t)4 * word, &words[word]->lane[i], 4);
    }
}

/* Lane i holds halves 2 (i % 4) and the next of row i / 4, or of that column if transposed. */
void ws_move_matrices(const struct ws_access_action *access, struct ws_warp_state *warp)
{
    const struct ws_transfer *transfer = access->transfer;
    bool loads = access->kind == WS_ACCESS_LOAD;
    uint64_t rows[WS_LANES];

    ws_addresses(warp, &access->address, rows);
    for (unsigned matrix = 0; matrix < access->matrices; matrix++) {
        uint16_t slot = loads ? transfer->results[matrix] : transfer->sources[matrix];
        uint8_t *fragment = (uint8_t *)warp->registers.slots[slot].lane;

        for (size_t half = 0; half < (size_t)MATRIX_ROWS * MATRIX_ROWS; half++) {
            size_t row = transfer->transposes ? half % MATRIX_ROWS : half / MATRIX_ROWS;
            size_t column = transfer->transposes ? half / MATRIX_ROWS : half % MATRIX_ROWS;
            uint32_t address = (uint32_t)rows[(size_t)matrix * MATRIX_ROWS + row];
            uint8_t *kept = ws_kept_bytes(warp, WS_SPACE_SHARED, address, 0) + 2 * column;

            memcpy(loads ? fragment + 2 * half : kept, loads ? kept : fragment + 2 * half, 2);
        }
    }
}

void ws_copy_values(const struct ws_copy_action *copy, struct ws_warp_state *warp, uint32_t lanes,
                    uint32_t reading)
{
    ws_vector values[WS_MAX_WORDS], *words[WS_MAX_WORDS];
    unsigned count = words_of(&copy->from);
    uint64_t addresses[WS_LANES];

    for (unsigned word = 0; word < count; word++) {
        values[word] = (ws_vector){0};
        words[word] = &values[word];
    }
    ws_addresses(warp, &copy->from.address, addresses);
    if (reading)
        load_global(&copy->from, warp, reading, addresses, words);
    ws_addresses(warp, &copy->to, addresses);
    WS_EACH_BIT (i, lanes) {
        uint8_t *bytes = ws_kept_bytes(warp, WS_SPACE_SHARED, (uint32_t)addresses[i], i);

        for (unsigned word = 0; word < count; word++)
            memcpy(bytes + (size_t)4 * word, &values[word].lane[i], 4);
    }
}
