#include "trace/warp/record.h"

void ws_size_records(struct ws_run *run)
{
    const struct ws_program *program = run->program;
    size_t most[WS_MAX_LOOP_DEPTH] = {0};

    for (const struct ws_loop *loop = program->loops; loop < program->loops + program->loop_count;
         loop++) {
        size_t bytes = sizeof(struct ws_loop_record) +
                       loop->carried_count * sizeof(struct ws_carried_record) +
                       loop->watch_count * sizeof(struct ws_watch_record);

        /* A function's loops lie inside those of its callers. */
        for (unsigned depth = loop->depth; loop->records && depth < WS_MAX_LOOP_DEPTH; depth++)
            if (depth == loop->depth || loop->function)
                most[depth] =
                    WS_MAX(most[depth], (bytes + sizeof(ws_vector) - 1) / sizeof(ws_vector));
    }
    for (unsigned depth = 0; depth < WS_MAX_LOOP_DEPTH; depth++)
        run->record_at[depth + 1] = run->record_at[depth] + most[depth];
}

void ws_restart_records(struct ws_warp_state *warp, unsigned depth)
{
    struct ws_frame *frame = &warp->frames[depth];

    frame->recorded = frame->tried = 0;
    frame->until = frame->pending = 0;
    frame->recording = true;
    for (uint32_t i = 0; i < frame->loop->watch_count; i++)
        ws_watch_records(warp, depth)[i].in_a_row = 0;
}

WS_VECTORISED void ws_record_header(struct ws_warp_state *warp, unsigned depth)
{
    struct ws_frame *frame = &warp->frames[depth];
    const struct ws_loop *loop = frame->loop;
    const uint16_t *slot_of = warp->run->program->slot_of;
    struct ws_carried_record *records = ws_carried_records(warp, depth);
    uint32_t index = frame->recorded++;

    for (uint32_t i = 0; i < loop->carried_count; i++) {
        unsigned reg = loop->carried[i].reg;

        if (reg >= WS_FIRST_PRED) {
            records[i].history[index % WS_HISTORY] =
                warp->registers.predicates[reg - WS_FIRST_PRED] >> frame->witness & 1;
            continue;
        }

        const ws_vector *value = &warp->registers.slots[slot_of[reg]];
        ws_vector *kept = &records[i].at_header[index % 2];
        WS_EACH_LANE (lane)
            kept->lane[lane] = value->lane[lane];
        records[i].history[index % WS_HISTORY] = value->lane[frame->witness];
    }
    ws_loop_record(warp, depth)->signals[index % WS_HISTORY] = warp->signalled - frame->signalled;
    ws_loop_record(warp, depth)->paths[index % WS_HISTORY] =
        frame->path + (uint32_t)(warp->laps - frame->laps);
    frame->signalled = warp->signalled;
    frame->path = 0;
    frame->lap_step = warp->laps - frame->laps;
    frame->laps = warp->laps;
    frame->clock_step = warp->last_clock - frame->clock;
    frame->clock = warp->last_clock;
}

static void complete_sample(struct ws_watch_record *record, uint64_t iteration, uint32_t lanes,
                            unsigned witness)
{
    ws_vector(*words)[2] = record->words[iteration % 2];
    uint32_t difference = words[0][0].lane[witness] - words[1][0].lane[witness];
    bool follows = record->in_a_row && record->iteration + 1 == iteration;

    record->in_a_row = follows ? record->in_a_row + (record->in_a_row < UINT32_MAX) : 1;
    record->steady =
        follows && difference - record->difference == record->step ? record->steady + 1 : 0;
    record->step = difference - record->difference;
    record->difference = difference;
    record->iteration = iteration;
    record->lanes[iteration % 2] = lanes;
}

WS_VECTORISED static WS_HANDLER(run_watched)
{
    const struct ws_watch_action *watched = (const struct ws_watch_action *)action;
    unsigned depth = warp->view.depth - 1U;

    if (lanes && depth < WS_MAX_LOOP_DEPTH && warp->frames[depth].loop == watched->loop &&
        warp->frames[depth].recording) {
        struct ws_watch_record *record = &ws_watch_records(warp, depth)[watched->watch];
        uint64_t iteration = warp->view.loops[depth].iteration;

        for (unsigned side = 0; side < 2; side++)
            for (unsigned word = watched->first_word; word < watched->end_word; word++) {
                struct ws_value operand = watched->operands[side][word];
                const ws_vector *value = &warp->registers.slots[operand.slot];
                ws_vector *kept = &record->words[iteration % 2][side][word];

                WS_EACH_LANE (i)
                    kept->lane[i] = value->lane[i] + operand.number;
            }
        if (watched->completes)
            complete_sample(record, iteration, lanes, warp->frames[depth].witness);
    }
    return watched->compare->run(watched->compare, warp, lanes, step);
}

static bool bind_watch(struct ws_binder *binder, const struct ws_loop *loop, uint32_t index,
                       uint32_t pc)
{
    const struct ws_watch *watch = &loop->watches[index];

    ws_binder_seek(binder, pc);

    struct ws_watch_action *watched = WS_NEW_ACTION(binder, struct ws_watch_action, run_watched);
    if (!watched)
        return false;
    watched->compare = binder->run->actions[pc];
    watched->loop = loop;
    watched->watch = (uint8_t)index;
    watched->completes = pc == watch->pc;
    watched->first_word = watched->completes && watch->low_pc != WS_NONE;
    watched->end_word = ws_compares_pairs(binder->insn) ? 2 : watched->first_word + 1;
    for (unsigned side = 0; side < 2; side++)
        for (unsigned word = watched->first_word; word < watched->end_word; word++)
            watched->operands[side][word] =
                ws_bind_value(binder, ws_source(binder->insn, side), word - watched->first_word);
    binder->run->actions[pc] = &watched->action;
    return true;
}

bool ws_bind_watches(struct ws_binder *binder)
{
    const struct ws_program *program = binder->run->program;

    for (const struct ws_loop *loop = program->loops; loop < program->loops + program->loop_count;
         loop++)
        for (uint32_t i = 0; i < loop->watch_count; i++)
            if (!bind_watch(binder, loop, i, loop->watches[i].pc) ||
                (loop->watches[i].low_pc != WS_NONE &&
                 !bind_watch(binder, loop, i, loop->watches[i].low_pc)))
                return false;
    return true;
}

/* A value of one or two words, in one lane. */
union number {
    uint64_t bits;
    float narrow;
    double wide;
};

static union number read_number(const ws_vector *low, const ws_vector *high, unsigned lane)
{
    return (union number){low->lane[lane] | (high ? (uint64_t)high->lane[lane] << 32 : 0)};
}

static union number advance(enum ws_carried_form form, union number now, union number before,
                            union number after, uint64_t count)
{
    if (form == WS_CARRIED_FLOAT)
        now.narrow += (after.narrow - before.narrow) * (float)count;
    else if (form == WS_CARRIED_DOUBLE)
        now.wide += (after.wide - before.wide) * (double)count;
    else
        now.bits += (after.bits - before.bits) * count;
    return now;
}

static void advance_register(struct ws_warp_state *warp, unsigned depth, uint32_t index,
                             uint64_t count)
{
    const struct ws_frame *frame = &warp->frames[depth];
    const struct ws_carried *carried = &frame->loop->carried[index];
    const uint16_t *slot_of = warp->run->program->slot_of;
    const struct ws_carried_record *records = ws_carried_records(warp, depth);
    const ws_vector *lows = records[index].at_header, *highs = records[carried->partner].at_header;
    bool pair = carried->partner != index;
    ws_vector *low = &warp->registers.slots[slot_of[carried->reg]];
    ws_vector *high = &warp->registers.slots[slot_of[frame->loop->carried[carried->partner].reg]];
    unsigned before = frame->recorded % 2, after = !before;

    WS_EACH_BIT (i, carried->reg >= WS_FIRST_UREG ? WS_EVERY_LANE : warp->view.active) {
        union number moved =
            advance(carried->form, read_number(low, pair ? high : NULL, i),
                    read_number(&lows[before], pair ? &highs[before] : NULL, i),
                    read_number(&lows[after], pair ? &highs[after] : NULL, i), count);

        low->lane[i] = (uint32_t)moved.bits;
        if (pair)
            high->lane[i] = (uint32_t)(moved.bits >> 32);
    }
}

void ws_advance_carried(struct ws_warp_state *warp, unsigned depth, uint64_t count)
{
    const struct ws_frame *frame = &warp->frames[depth];

    for (uint32_t i = 0; i < frame->loop->carried_count; i++)
        if (frame->stepping[i / 64] >> i % 64 & 1)
            advance_register(warp, depth, i, count);
    for (uint32_t back = 0; back < frame->period; back++)
        warp->signalled +=
            ws_loop_record(warp, depth)->signals[(frame->recorded - 1 - back) % WS_HISTORY] *
            (uint32_t)(count / frame->period);
    warp->last_clock += frame->clock_step * count;
    warp->laps += frame->lap_step * count;
}
