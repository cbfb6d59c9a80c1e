#include "trace/warp/reads.h"

void ws_log_read(struct ws_run *run, uint32_t pc, uint64_t address, uint64_t bytes)
{
    const struct ws_buffer *buffer = ws_buffer_holding(&run->bound.space, address, 1);

    if (!buffer)
        return;

    struct ws_read_log *log = run->reads;
    struct ws_read_span **link = &log->by_buffer[buffer - run->bound.space.buffers];
    uint64_t offset = address - buffer->address;

    while (*link && (*link)->pc != pc)
        link = &(*link)->next;
    if (!*link) {
        *link = WS_NEW(&run->arena, struct ws_read_span, 1);
        log->out_of_memory |= !*link;
        if (!*link)
            return;
        **link = (struct ws_read_span){.pc = pc, .first = offset};
        log->span_count++;
    }

    uint64_t margin =
        (WS_MAX((*link)->end, (*link)->first) - (*link)->first) / WS_SPAN_MARGIN_SHARE;
    log->discoveries += offset + margin < (*link)->first || offset + bytes > (*link)->end + margin;
    (*link)->first = WS_MIN((*link)->first, offset);
    (*link)->end = WS_MAX((*link)->end, offset + bytes);
}

void ws_log_lanes(struct ws_run *run, uint32_t pc, const uint64_t addresses[WS_LANES],
                  uint32_t lanes, unsigned bytes)
{
    uint64_t first = UINT64_MAX, last = 0;

    WS_EACH_BIT (i, lanes) {
        first = WS_MIN(first, addresses[i]);
        last = WS_MAX(last, addresses[i]);
    }
    if (last - first < UINT32_MAX &&
        ws_buffer_holding(&run->bound.space, first, last - first + bytes)) {
        ws_log_read(run, pc, first, last - first + bytes);
        return;
    }
    WS_EACH_BIT (i, lanes)
        ws_log_read(run, pc, addresses[i], bytes);
}
