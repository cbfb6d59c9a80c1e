#include "sim/memory/offchip.h"

#include "base/hash.h"

#include <math.h>

void ws_offchip_share(struct ws_offchip *offchip, double sharers, double busy)
{
    const struct ws_timing *timing = offchip->timing;
    double request = offchip->cycles_per_ns * sharers, sector = WS_SECTOR_BYTES * request;

    offchip->sharers = sharers;
    offchip->l2_read_cycles = sector / timing->l2_read_gbs;
    offchip->l2_write_cycles = sector / timing->l2_write_gbs;
    offchip->l2_request_cycles = request / timing->l2_requests_per_ns;
    offchip->l2_store_cycles = request / timing->l2_stores_per_ns;
    offchip->dram_cycles = sector / (timing->dram_peak_gbs * timing->dram_read_efficiency);
    offchip->receive_cycles = WS_SECTOR_BYTES / timing->link_read_bytes *
                              (busy > timing->link_lone_sms ? timing->link_sharing_sms : 1);
}

void ws_offchip_init(struct ws_offchip *offchip, const struct ws_job *job,
                     const struct ws_traffic *traffic, double sharers)
{
    const struct ws_timing *timing = &job->arch->timing;
    double rate = ws_cycles_per_ns(job->arch);
    double written = traffic->write_bytes / fmax(traffic->read_bytes + traffic->write_bytes, 1);
    double dram_queue_ns =
        timing->dram_queue_ns + timing->dram_write_queue_ns * fmin(2 * written, 1);

    *offchip = (struct ws_offchip){
        .timing = timing,
        .lookup = {.traffic = traffic, .timing = timing},
        .cycles_per_ns = rate,
        .l2 = {.latency = timing->l2_latency_ns * rate, .queueing = timing->l2_queue_ns * rate},
        .dram = {.latency = (timing->l2_latency_ns + timing->dram_latency_ns) * rate,
                 .queueing = dram_queue_ns * rate},
    };
    offchip->l2.response = offchip->l2.latency;
    offchip->dram.response = offchip->dram.latency;
    offchip->l2_writes = offchip->l2;
    ws_offchip_share(offchip, sharers, sharers);
}

/* The root of response = latency + queueing * u / (1 - u), where u = load / response. */
static double response_to(const struct ws_level *level, double load)
{
    double gap = level->latency - load;

    return (level->latency + load + sqrt(gap * gap + 4 * level->queueing * load)) / 2;
}

/* Adds `work` cycles, and returns the time that they spend waiting. */
static double serve(struct ws_level *level, double now, double work)
{
    double elapsed = now - level->updated;

    if (elapsed > 0) {
        double drained = elapsed * level->load / level->response;
        /* The rate falls as the load does: take it halfway through, or decay freely when light. */
        if (drained > level->load / 8) {
            double queued = WS_MIN(WS_MAX(level->load - level->latency, 0), elapsed);
            double rest = level->load - queued;
            drained = level->load - rest * exp((queued - elapsed) / response_to(level, rest));
        }
        level->load -= drained;
        level->updated = now;
    }
    level->load += work;
    level->sent += work;
    level->response = response_to(level, level->load);
    return level->response - level->latency + level->updated - now;
}

/* Lines lie at different distances, and an instruction waits for the farthest: -1/2 to 1/2. */
static double farthest_of(struct ws_offchip *offchip, unsigned lines)
{
    double place = ws_next_chance(&offchip->chance);

    for (; lines > 1; lines /= 2)
        place = sqrt(place);
    return place - 0.5;
}

static double send(struct ws_offchip *offchip, unsigned lines, unsigned data_sectors, double now,
                   struct ws_unit_use *use)
{
    const struct ws_timing *timing = offchip->timing;
    double cycles =
        WS_MAX(lines * (data_sectors ? timing->link_store_cycles : timing->link_request_cycles),
               data_sectors * WS_SECTOR_BYTES / timing->link_write_bytes);
    double start = WS_MAX(now, offchip->send_free);

    use->cycles[WS_UNIT_LINK_OUT] += cycles;
    offchip->send_free = start + cycles;
    return start;
}

static struct ws_fate look_up(struct ws_offchip *offchip, const struct ws_request *request,
                              double now)
{
    return ws_look_up(&offchip->lookup, request, now, offchip->dram.response - offchip->l2.latency);
}

static double ask_l2(struct ws_offchip *offchip, double work, double now, struct ws_unit_use *use)
{
    use->cycles[WS_UNIT_L2] += work;
    return serve(&offchip->l2, now, work);
}

/* A line from DRAM passes through its home, and then through its reader's partition. A hit in the
 * other partition is a second request too. */
static double read_work(const struct ws_offchip *offchip, const struct ws_request *request,
                        const struct ws_fate *fate)
{
    const struct ws_timing *timing = offchip->timing;
    double crossing = fate->fetched / request->sectors * (1 - 1 / timing->l2_partitions);
    double passes = 1 - fate->merged_share + timing->l2_crossing_cost * WS_MIN(crossing, 1);
    double far_hits = fate->far_share * (request->lines - fate->missed_lines);

    return WS_MAX(request->sectors * offchip->l2_read_cycles * passes,
                  (request->lines * passes + far_hits * timing->l2_crossing_cost) *
                      offchip->l2_request_cycles);
}

static double ask_dram(struct ws_offchip *offchip, const struct ws_fate *fate, double now,
                       struct ws_unit_use *use)
{
    if (fate->dram_cost <= 0 && !fate->missed_lines)
        return 0;
    use->cycles[WS_UNIT_DRAM] += fate->dram_cost * offchip->dram_cycles;
    return serve(&offchip->dram, now, fate->dram_cost * offchip->dram_cycles);
}

/* What limits writes is the path between the partitions, which half of them take. Every hit in
 * another partition takes it too. Returns their wait. */
static double cross_partitions(struct ws_offchip *offchip, const struct ws_request *request,
                               const struct ws_fate *fate, double now, struct ws_unit_use *use)
{
    double sectors = request->sectors * fate->far_share * (1 - fate->merged_share);
    double work = sectors * offchip->l2_write_cycles * offchip->timing->l2_far_cost;

    use->cycles[WS_UNIT_L2_WRITES] += work;
    return serve(&offchip->l2_writes, now, work);
}

/* From sending a read to its answer, without the way back into the SM. */
static double read_latency(struct ws_offchip *offchip, const struct ws_request *request,
                           const struct ws_fate *fate, double now, struct ws_unit_use *use)
{
    const struct ws_timing *timing = offchip->timing;
    double l2_wait = ask_l2(offchip, read_work(offchip, request, fate), now, use);
    double dram_wait = ask_dram(offchip, fate, now, use);

    if (!fate->missed_lines && fate->far_share > 0)
        l2_wait = fmax(l2_wait, cross_partitions(offchip, request, fate, now, use));
    if (!fate->missed_lines)
        return offchip->l2.latency + WS_MAX(l2_wait, fate->wait) +
               (timing->l2_spread_ns * farthest_of(offchip, request->lines) +
                timing->l2_far_ns * fate->far_share) *
                   offchip->cycles_per_ns;

    use->cycles[WS_UNIT_L2_WRITES] +=
        fate->fetched * offchip->l2_write_cycles; /* L2 takes them in */
    serve(&offchip->l2_writes, now, fate->fetched * offchip->l2_write_cycles);
    /* The slowest of n with exponential tails is about ln n later than one. */
    double tail = log(fate->missed_lines / (1 - ws_next_chance(&offchip->chance) * 0.999)) - 1;
    double random_wait = WS_MIN(dram_wait * timing->dram_random_share,
                                offchip->dram.queueing * timing->dram_most_random);
    return offchip->dram.latency + WS_MAX(dram_wait, l2_wait) +
           (timing->dram_spread_ns * offchip->cycles_per_ns + random_wait) * tail;
}

double ws_offchip_read(struct ws_offchip *offchip, const struct ws_request *request, double now,
                       struct ws_unit_use *use)
{
    double sent = send(offchip, request->lines, 0, now, use);
    struct ws_fate fate = look_up(offchip, request, sent);
    double latency = read_latency(offchip, request, &fate, sent, use);
    double receiving = request->sectors * offchip->receive_cycles;

    /* Answers come out of order, so the way in is booked as if at the time of sending. */
    offchip->receive_free = WS_MAX(offchip->receive_free, sent) + receiving;
    use->cycles[WS_UNIT_LINK_IN] += receiving;
    use->l2_sectors += request->sectors * (1 - fate.merged_share);
    return WS_MAX(sent + latency, offchip->receive_free + WS_MIN(latency, offchip->l2.latency));
}

/* Writes wait in buffers, and the SM stops sending once those are full. */
static void hold_back(struct ws_offchip *offchip, const struct ws_level *level)
{
    double room_at =
        level->updated + level->load - offchip->timing->l2_write_buffering * level->latency;

    offchip->send_free = WS_MAX(offchip->send_free, room_at);
}

double ws_offchip_write(struct ws_offchip *offchip, const struct ws_request *request, double now,
                        struct ws_unit_use *use)
{
    /* A line that is written in part takes one more cycle, for its mask. */
    double sent = send(offchip, request->lines,
                       request->sectors + WS_MIN(request->partial, request->lines), now, use);
    struct ws_fate fate = look_up(offchip, request, sent);
    double sectors = request->sectors + request->partial * (offchip->timing->l2_partial_cost - 1);
    double work =
        WS_MAX(sectors * offchip->l2_write_cycles, request->lines * offchip->l2_store_cycles);
    double wait = fmax(serve(&offchip->l2_writes, sent, work),
                       ask_l2(offchip, work * offchip->timing->l2_write_share, sent, use));

    use->cycles[WS_UNIT_L2_WRITES] += work;
    use->l2_sectors += request->sectors;
    ask_dram(offchip, &fate, sent, use);
    hold_back(offchip, &offchip->l2_writes);
    hold_back(offchip, &offchip->l2);
    hold_back(offchip, &offchip->dram);
    return sent + wait + offchip->l2.latency;
}

double ws_offchip_atomic(struct ws_offchip *offchip, const struct ws_request *request,
                         double lane_ns, double now, struct ws_unit_use *use)
{
    const struct ws_timing *timing = offchip->timing;
    const struct ws_traffic *traffic = offchip->lookup.traffic;
    double hot_lines = traffic->streams[traffic->sites[request->pc].stream].hot_lines;
    unsigned passes = 0;
    double address_ns = 0;

    /* A line is served by one unit, and lanes on one address go there one after another. */
    for (unsigned i = 0; i < request->lines; i++) {
        unsigned repeats = lane_ns > 0 ? request->list[i].repeats : 1;
        address_ns += repeats * lane_ns;
        passes += ws_count_sectors(request->list[i].sectors) + repeats - 1;
    }
    double units = WS_MAX(hot_lines * WS_LINE_BYTES / timing->atomic_unit_bytes, 1);
    double contended_ns = WS_MAX(passes * timing->atomic_sector_ns / units, address_ns / hot_lines);
    double work = WS_MAX(passes / timing->atomic_sectors_per_ns, lane_ns > 0 ? contended_ns : 0) *
                  offchip->cycles_per_ns * offchip->sharers;
    double sent = send(offchip, 0, passes, now, use);
    struct ws_fate fate = look_up(offchip, request, sent);

    fate.far_share = 0;
    double latency = read_latency(offchip, request, &fate, sent, use);
    /* It is done at the line's home, wherever that is. */
    latency += timing->l2_far_ns * offchip->cycles_per_ns * (1 - 1 / timing->l2_partitions);
    offchip->atomic_free = WS_MAX(offchip->atomic_free, sent) + work;
    offchip->atomics_sent += work;
    use->l2_sectors += passes;
    use->cycles[WS_UNIT_ATOMIC] += work;
    hold_back(offchip, &offchip->l2);
    hold_back(offchip, &offchip->dram);
    offchip->send_free =
        WS_MAX(offchip->send_free,
               offchip->atomic_free - WS_MAX(timing->l2_write_buffering * offchip->l2.latency,
                                             timing->atomic_buffered * work));
    return WS_MAX(sent + latency, offchip->atomic_free);
}

/* The work is taken to have come evenly. */
static void pool_level(struct ws_level *level, double work, double from, double to)
{
    enum { PIECES = 4 };

    for (unsigned i = 0; i < PIECES && work > 0; i++)
        serve(level, from + (to - from) * (i + 0.5) / PIECES, work / PIECES);
    serve(level, to, 0);
    level->sent = 0;
}

void ws_offchip_pool(struct ws_offchip *chip, struct ws_offchip *const *sms, unsigned count,
                     double dram_cost, double from, double to)
{
    double l2 = 0, l2_writes = 0, dram = 0, atomics = 0, squares = 0;

    for (unsigned i = 0; i < count; i++) {
        const struct ws_offchip *sm = sms[i];
        double all =
            (sm->l2.sent + sm->l2_writes.sent + sm->dram.sent + sm->atomics_sent) / sm->sharers;

        l2 += sm->l2.sent / sm->sharers;
        l2_writes += sm->l2_writes.sent / sm->sharers;
        dram += sm->dram.sent / sm->sharers;
        atomics += sm->atomics_sent / sm->sharers;
        squares += all * all;
    }
    pool_level(&chip->l2, l2, from, to);
    pool_level(&chip->l2_writes, l2_writes, from, to);
    pool_level(&chip->dram, dram_cost * chip->lookup.traffic->turning * chip->dram_cycles, from,
               to);
    if (atomics > 0)
        chip->atomic_free = WS_MAX(chip->atomic_free, from) + atomics;
    /* As many SMs as sent about equally are taken to go on doing so. */
    if (squares > 0)
        chip->sharers = pow(l2 + l2_writes + dram + atomics, 2) / squares;
    for (unsigned i = 0; i < count; i++) {
        sms[i]->l2 = chip->l2;
        sms[i]->l2_writes = chip->l2_writes;
        sms[i]->dram = chip->dram;
        sms[i]->atomic_free = chip->atomic_free;
        sms[i]->atomics_sent = 0;
        ws_offchip_share(sms[i], chip->sharers, count);
    }
}

/* A level with no backlog answers within its latency, which each request has waited for already. */
static double backlog_end(const struct ws_level *level)
{
    return level->load > level->latency ? level->updated + level->load : 0;
}

double ws_offchip_drained(const struct ws_offchip *offchip)
{
    return fmax(fmax(offchip->send_free, offchip->atomic_free),
                fmax(backlog_end(&offchip->l2), backlog_end(&offchip->dram)));
}
