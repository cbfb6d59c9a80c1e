#include "sim/chip/uneven.h"

#include "base/hash.h"
#include "sample/price.h"
#include "sim/chip/dispatcher.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_PLACED = 1 << 15, MOST_LISTED = 4096, HALVINGS = 14, MIXED_ENTRIES = 4 };
static const double EFFORT = 150000;   /* instructions to simulate */
static const double LONG_SHARE = 0.25; /* of the launch's time */
static const double MOST_CORRECTION = 64, HINDRANCE = 0.3;

/* A block of the SM that ends last. */
struct listed_block {
    size_t item;
    double instructions;
};

struct uneven {
    const struct ws_chip_task *task;
    struct ws_dispatcher *dispatcher;
    struct ws_priced_block *prices; /* of the grid's blocks, or of an even sample of them */
    struct ws_dispatch grid, list;
    struct sm_load {
        double end, demand, blocks;
    } * sms;
    unsigned last_sm;
    struct listed_block *listed;
    double *model_ends; /* of the listed blocks on the whole chip, in order */
    double *ends;       /* of each, as simulated */
    double others_pace; /* the other SMs' work in a cycle, over that of the last */
};

static uint64_t block_of(const struct uneven *uneven, size_t item)
{
    const struct ws_job *job = uneven->task->job;

    const struct ws_census *census = &uneven->task->survey->census;
    size_t count = uneven->grid.count;

    if (census->stride == 1)
        return item * (job->blocks / count) + ws_hash(item) % (job->blocks / count);
    /* Each entry stands for several items. They go round a few entries,
     * so that one heavy entry does not become a row of heavy blocks. */
    uint64_t entry = item * census->entries / count + item % MIXED_ENTRIES;
    return ws_census_block(
        census, WS_MIN(WS_MAX(entry, MIXED_ENTRIES / 2) - MIXED_ENTRIES / 2, census->entries - 1));
}

static struct ws_block_size size_of(const struct uneven *uneven, size_t item)
{
    const struct ws_survey *survey = uneven->task->survey;

    return ws_block_size(survey, ws_census_entry(&survey->census, block_of(uneven, item)));
}

static bool price_grid(struct uneven *uneven)
{
    const struct ws_job *job = uneven->task->job;
    const struct ws_survey *survey = uneven->task->survey;
    uint64_t seen = survey->census.work ? survey->census.entries : 0;
    size_t count = (size_t)WS_MIN(
        job->blocks, WS_MAX(seen, (uint64_t)(LEAST_PLACED * job->effort->timed_share)));

    uneven->prices = WS_NEW(job->arena, struct ws_priced_block, count);
    uneven->grid =
        (struct ws_dispatch){.blocks = uneven->prices,
                             .count = count,
                             .sms = (unsigned)WS_MIN(job->arch->sms, count),
                             .interval = ws_dispatch_interval(job->arch),
                             .factors = {1, 1},
                             .placed = WS_NEW(job->arena, struct ws_placed_block, count)};
    if (!uneven->prices || !uneven->grid.placed)
        return false;
    for (size_t i = 0; i < count; i++) {
        struct ws_price price = ws_price_block(job, survey, size_of(uneven, i));
        double cycles = sqrt(price.alone * price.alone + price.demand * price.demand) + 1;

        uneven->prices[i] =
            (struct ws_priced_block){(float)cycles, (float)(price.demand / cycles),
                                     (float)ws_dispatch_time(job->arch, (double)i), false};
    }
    return true;
}

/* Where only a sample of the grid was placed, the time until its last block starts stands for more.
 */
static double grid_cycles(const struct uneven *uneven)
{
    const struct ws_dispatch *grid = &uneven->grid;

    return grid->end +
           grid->last_start * ((double)uneven->task->job->blocks / (double)grid->count - 1);
}

/* Of SMs that end at about the same time, the one with the most to do is the likeliest to be last,
 * since prices know little of how blocks hinder each other. Also measures how unequally the SMs are
 * used. */
static void find_last_sm(struct uneven *uneven)
{
    const struct ws_dispatch *grid = &uneven->grid;
    struct ws_chip_run *out = uneven->task->out;
    double all = 0, busy = 0, latest = -1;

    for (unsigned i = 0; i < grid->sms; i++)
        uneven->sms[i] = (struct sm_load){0};
    for (size_t i = 0; i < grid->count; i++) {
        struct sm_load *sm = &uneven->sms[grid->placed[i].sm];

        sm->end = WS_MAX(sm->end, grid->placed[i].end);
        sm->demand += (double)uneven->prices[i].cycles * uneven->prices[i].load;
        sm->blocks++;
    }
    for (unsigned i = 0; i < grid->sms; i++) {
        const struct sm_load *sm = &uneven->sms[i];

        busy += sm->end;
        all += sm->demand;
        if (sm->end + HINDRANCE * sm->demand > latest) {
            latest = sm->end + HINDRANCE * sm->demand;
            uneven->last_sm = i;
        }
    }
    const struct sm_load *last = &uneven->sms[uneven->last_sm];
    out->rounds =
        (uint64_t)(last->blocks * (double)uneven->task->job->blocks / (double)grid->count);
    out->sharers = fmin(fmax(all / fmax(last->demand, 1e-9), 1), grid->sms);
    out->busy_share = 1 - (grid->end - busy / grid->sms) / grid_cycles(uneven);
    uneven->others_pace = fmin(out->sharers * grid->end / busy, 1);
}

static int earlier_first(const void *left, const void *right)
{
    const double *a = left, *b = right;

    return (*a > *b) - (*a < *b);
}

/* The cycles of price for each block that is listed; 0 where all can be. Heavy blocks skip their
 * loops, so they cost about as much to simulate as the survey found. */
static double listing_step(const struct uneven *uneven)
{
    const struct ws_dispatch *grid = &uneven->grid;
    const struct ws_survey *survey = uneven->task->survey;
    double share = survey->run_per_block / fmax(survey->mean.tally.of[WS_WARP_INSTRUCTIONS], 1);
    double count = 0, cycles = 0, effort = 0, squares = 0;

    for (size_t i = 0; i < grid->count; i++) {
        if (grid->placed[i].sm != uneven->last_sm)
            continue;
        count++;
        cycles += uneven->prices[i].cycles;
        squares += (double)uneven->prices[i].cycles * uneven->prices[i].cycles;
        effort += size_of(uneven, i).instructions * share;
    }
    /* Of blocks that differ widely, the heavy ones are those that count. */
    double weighty = cycles * cycles / squares;
    const struct ws_effort *level = uneven->task->job->effort;
    double allowed = EFFORT * level->timed_share;
    double wanted =
        fmax(weighty * allowed / effort, 2 * level->timed_waves * uneven->task->shared.block_slots);

    wanted = fmin(wanted, MOST_LISTED / 2.0);
    return count <= wanted || (effort <= allowed && count < MOST_LISTED) ? 0 : cycles / wanted;
}

/* A block's chance of being listed goes by its price, so long ones always are. */
static bool list_blocks(struct uneven *uneven)
{
    struct ws_arena *arena = uneven->task->job->arena;
    const struct ws_dispatch *grid = &uneven->grid;
    size_t room = WS_MIN(uneven->task->out->rounds + 1, MOST_LISTED), count = 0;
    struct ws_priced_block *prices = WS_NEW(arena, struct ws_priced_block, room);
    double step = listing_step(uneven), owed = step / 2;

    uneven->listed = WS_NEW(arena, struct listed_block, room);
    uneven->model_ends = WS_NEW(arena, double, room);
    uneven->ends = WS_NEW(arena, double, room);
    uneven->list = (struct ws_dispatch){.blocks = prices,
                                        .sms = 1,
                                        .factors = {1, 1},
                                        .placed = WS_NEW(arena, struct ws_placed_block, room)};
    if (!prices || !uneven->listed || !uneven->model_ends || !uneven->ends || !uneven->list.placed)
        return false;
    for (size_t i = 0; i < grid->count; i++) {
        uneven->prices[i].is_long =
            grid->placed[i].end - grid->placed[i].start > LONG_SHARE * grid->end;
        if (grid->placed[i].sm != uneven->last_sm || count == room)
            continue;
        owed += fmin(uneven->prices[i].cycles, step);
        if (owed < step && !uneven->prices[i].is_long)
            continue;
        owed = fmax(owed - step, 0);
        prices[count] = uneven->prices[i];
        prices[count].ready = step > 0 ? 0 : prices[count].ready;
        uneven->model_ends[count] = grid->placed[i].end;
        uneven->listed[count++] = (struct listed_block){i, size_of(uneven, i).instructions};
    }
    uneven->list.count = count;
    qsort(uneven->model_ends, count, sizeof *uneven->model_ends, earlier_first);
    return true;
}

/* Blocks that wait for memory get equal shares of it, however many of them an SM holds. */
static double sharers_by_blocks(const struct uneven *uneven, double from, double to)
{
    double all = 0, own = 0;

    for (size_t i = 0; i < uneven->grid.count; i++) {
        const struct ws_placed_block *block = &uneven->grid.placed[i];
        double cycles = fmax(fmin(block->end, to) - fmax(block->start, from), 0);

        all += cycles;
        own += block->sm == uneven->last_sm ? cycles : 0;
    }
    return own > 0 ? all / own : INFINITY;
}

/* The SM shares L2 and DRAM with as many others as the model has busy until its next block ends. */
static void share_memory(const struct uneven *uneven, struct ws_sm *sm, size_t ended)
{
    size_t next = WS_MIN(ended, uneven->list.count - 1);
    double to = uneven->model_ends[next], from = next ? uneven->model_ends[next - 1] : 0, busy = 0;

    for (unsigned i = 0; i < uneven->grid.sms; i++)
        busy += fmin(fmax((uneven->sms[i].end - from + 1) / (to - from + 1), 0), 1);

    double sharers = busy * uneven->others_pace;
    if (uneven->task->shared.traffic->is_one_wave)
        sharers = fmin(sharers, sharers_by_blocks(uneven, from, to));
    ws_offchip_share(&sm->lsu.offchip, fmax(sharers, 1), busy);
}

static warpsim_status run_list(struct uneven *uneven, struct ws_sm *sm, size_t *in_slot)
{
    const struct ws_chip_task *task = uneven->task;
    uint64_t limit = ws_lone_sm_limit(task);
    size_t next = 0, ended = 0;

    while (sm->issued <= limit && ended < uneven->list.count) {
        bool admits = sm->free_block_slots && next < uneven->list.count;

        if (admits) {
            sm->blocks_waiting = uneven->list.count - next - 1;
            WS_TRY(ws_admit_to_lone_sm(task, sm, block_of(uneven, uneven->listed[next].item),
                                       uneven->list.blocks[next].ready));
            next++;
        } else {
            share_memory(uneven, sm, ended);
            WS_TRY(ws_sm_run(sm, limit));
        }
        /* A slot holds one more than the index of its block. */
        for (unsigned i = 0; i < sm->block_slot_count; i++) {
            if (sm->block_slots[i].live && !in_slot[i]) {
                in_slot[i] = next;
            } else if (!sm->block_slots[i].live && in_slot[i]) {
                uneven->ends[in_slot[i] - 1] = ws_true_time(sm, sm->block_slots[i].free_at) -
                                               task->job->arch->timing.launch_turnaround_cycles;
                in_slot[i] = 0;
                ended++;
            }
        }
    }
    return WARPSIM_OK;
}

/* Set the factor on the long blocks, or on the others, so that the last of them ends as simulated.
 */
static void correct_prices(struct uneven *uneven, bool is_long)
{
    struct ws_dispatch *list = &uneven->list;
    double low = -log(MOST_CORRECTION), high = -low, simulated = -1;

    for (size_t i = 0; i < list->count; i++)
        if (list->blocks[i].is_long == is_long)
            simulated = fmax(simulated, uneven->ends[i] * uneven->task->out->reconciled);
    if (simulated < 0) {
        list->factors[is_long] = list->factors[!is_long];
        return;
    }
    for (unsigned i = 0; i < HALVINGS; i++) {
        double modelled = 0;

        list->factors[is_long] = exp((low + high) / 2);
        ws_dispatch(uneven->dispatcher, list);
        for (size_t block = 0; block < list->count; block++)
            if (list->blocks[block].is_long == is_long)
                modelled = fmax(modelled, list->placed[block].end);
        *(modelled > simulated ? &high : &low) = (low + high) / 2;
    }
}

/* No placing beats the longest block, or all blocks spread evenly. */
static double luck_share(const struct uneven *uneven)
{
    const struct ws_dispatch *grid = &uneven->grid;
    double longest = 0;

    for (size_t i = 0; i < grid->count; i++)
        longest = fmax(longest, grid->blocks[i].cycles * grid->factors[grid->blocks[i].is_long]);
    return fmax(1 - fmax(longest / grid_cycles(uneven), uneven->task->out->busy_share), 0);
}

static void conclude(struct uneven *uneven, struct ws_sm *sm)
{
    const struct ws_chip_task *task = uneven->task;
    struct ws_chip_run *out = task->out;
    double time = ws_finish_lone_sm(task, sm, uneven->ends[uneven->list.count - 1] <= 0);
    double counted = 0, timed = fmax(ws_sm_work(sm), 1);

    for (size_t i = 0; i < uneven->list.count; i++)
        counted += uneven->listed[i].instructions;
    out->instructions = task->survey->total.of[WS_WARP_INSTRUCTIONS] * timed / fmax(counted, 1);
    if (out->cut_short) {
        ws_dispatch(uneven->dispatcher, &uneven->list);
        out->cycles = grid_cycles(uneven) * time * fmax(counted / timed, 1) / uneven->list.end;
        return;
    }
    if (sm->skipped_roughly && !task->survey->cut_short)
        out->reconciled = counted / timed;
    for (unsigned round = 0; round < 4; round++)
        correct_prices(uneven, round % 2 == 0);
    ws_dispatch(uneven->dispatcher, &uneven->list);
    uneven->grid.factors[0] = uneven->list.factors[0];
    uneven->grid.factors[1] = uneven->list.factors[1];
    ws_dispatch(uneven->dispatcher, &uneven->grid);
    find_last_sm(uneven);
    out->cycles = grid_cycles(uneven) + time * out->reconciled - uneven->list.end;
    out->luck_share = luck_share(uneven);
    out->dispatch_bound = uneven->grid.interval * (double)task->job->blocks > 0.9 * out->cycles;
    out->placed = uneven->grid.count == task->job->blocks ? uneven->grid.placed : NULL;
}

warpsim_status ws_run_uneven(const struct ws_chip_task *task)
{
    const struct ws_job *job = task->job;
    struct uneven uneven = {.task = task,
                            .dispatcher = ws_dispatcher_new(job),
                            .sms = WS_NEW(job->arena, struct sm_load, job->arch->sms)};
    size_t *in_slot = WS_NEW(job->arena, size_t, task->shared.block_slots);
    struct ws_sm *sm = ws_new_lone_sm(task);

    if (!uneven.dispatcher || !uneven.sms || !in_slot || !sm || !price_grid(&uneven))
        return ws_no_memory(job->err);
    ws_dispatch(uneven.dispatcher, &uneven.grid);
    find_last_sm(&uneven);
    if (!list_blocks(&uneven))
        return ws_no_memory(job->err);
    WS_TRY(run_list(&uneven, sm, in_slot));
    conclude(&uneven, sm);
    return WARPSIM_OK;
}
