#include "report/warps.h"

#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_warps(const warpsim_span *a, const warpsim_span *b)
{
    return a->block != b->block ? COMPARE(a->block, b->block) : COMPARE(a->slot, b->slot);
}

static int by_warp(const void *left, const void *right)
{
    const warpsim_span *a = *(const warpsim_span *const *)left;
    const warpsim_span *b = *(const warpsim_span *const *)right;

    return compare_warps(a, b) ? compare_warps(a, b) : COMPARE(a->start_us, b->start_us);
}

static int by_scheduler(const void *left, const void *right)
{
    const struct ws_warp_life *a = left, *b = right;

    if (a->scheduler != b->scheduler)
        return COMPARE(a->scheduler, b->scheduler);
    if (a->start_us != b->start_us)
        return COMPARE(a->start_us, b->start_us);
    return compare_warps(a->spans[0], b->spans[0]);
}

static struct ws_warp_lives gather(struct ws_arena *arena, const warpsim_result *result)
{
    struct ws_warp_lives lives = {0};
    const warpsim_span **spans = NULL, *span;
    size_t count = 0;

    while ((span = warpsim_result_warp_span(result, count)))
        WS_APPEND(arena, spans, count, span);
    if (!spans)
        return lives;
    qsort((void *)spans, count, sizeof(const warpsim_span *), by_warp);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_warps(spans[i - 1], spans[i]) != 0)
            WS_APPEND(arena, lives.items, lives.count,
                      (struct ws_warp_life){.spans = &spans[i],
                                            .start_us = spans[i]->start_us,
                                            .scheduler = spans[i]->scheduler});
        lives.items[lives.count - 1].span_count++;
        lives.items[lives.count - 1].end_us = spans[i]->end_us;
        lives.schedulers = WS_MAX(lives.schedulers, spans[i]->scheduler + 1);
    }
    qsort(lives.items, lives.count, sizeof *lives.items, by_scheduler);
    return lives;
}

struct ws_warp_lives ws_lay_out_warps(struct ws_arena *arena, const warpsim_result *result)
{
    struct ws_warp_lives lives = gather(arena, result);
    double *busy_until = WS_MAKE(arena, double, lives.count + 1);

    while (warpsim_result_scheduler_warps(result, lives.schedulers) >= 0)
        lives.schedulers++;
    lives.rows = WS_MAKE(arena, size_t, lives.schedulers + 1);
    for (size_t i = 0; i < lives.count; i++) {
        struct ws_warp_life *life = &lives.items[i];
        size_t *rows = &lives.rows[life->scheduler];

        while (life->row < *rows && busy_until[life->row] > life->start_us)
            life->row++;
        busy_until[life->row] = life->end_us;
        life->opens_row = life->row == *rows;
        *rows += life->opens_row;
    }
    for (size_t i = 0; i < lives.schedulers; i++)
        lives.rows[i] = WS_MAX(lives.rows[i], 1);
    return lives;
}
