/* Divergence. Lanes that part run one group after another, the latest first, and join again only
 * where an instruction makes them wait for each other. */
#include "trace/warp/state.h"

#include <string.h>

enum { CHANGED_PATH = WS_STEP_JUMPED | WS_STEP_SWITCHED };

void ws_park(struct ws_warp_state *warp, uint32_t lanes, uint32_t pc)
{
    warp->parked[warp->parked_count++] =
        (struct ws_path){.pc = pc, .lanes = lanes, .awaits = WS_AWAITS_NOTHING};
    warp->view.active &= ~lanes;
}

static struct ws_path unpark(struct ws_warp_state *warp, uint32_t index)
{
    struct ws_path path = warp->parked[index];

    for (warp->parked_count--; index < warp->parked_count; index++)
        warp->parked[index] = warp->parked[index + 1];
    return path;
}

static unsigned depth_at(const struct ws_warp_state *warp, uint32_t pc)
{
    const struct ws_loop *loop = warp->run->program->sites[pc].loop;

    return loop ? loop->depth + (loop->header != pc || pc < warp->view.pc) : 0;
}

/* Lanes that stay in a loop go first, so that it runs to its end in one stay. */
unsigned ws_jump(struct ws_warp_state *warp, uint32_t lanes, uint32_t target)
{
    uint32_t others = warp->view.active & ~lanes;

    if (!others) {
        warp->view.pc = target;
        return WS_STEP_JUMPED;
    }
    if (depth_at(warp, target) <= depth_at(warp, warp->view.pc)) {
        ws_park(warp, lanes, target);
        return WS_STEP_SWITCHED;
    }
    ws_park(warp, others, warp->view.pc);
    warp->view.pc = target;
    return CHANGED_PATH;
}

static uint32_t lanes_waiting(const struct ws_warp_state *warp, unsigned awaits, uint32_t needs)
{
    uint32_t lanes = 0;

    for (uint32_t i = 0; i < warp->parked_count; i++)
        if (warp->parked[i].awaits == awaits && warp->parked[i].needs == needs)
            lanes |= warp->parked[i].lanes;
    return lanes;
}

/* Those that waited at the active lanes' own instruction become one group with them. */
static void free_waiting(struct ws_warp_state *warp, unsigned awaits, uint32_t needs)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < warp->parked_count; i++) {
        struct ws_path path = warp->parked[i];

        if (path.awaits == awaits && path.needs == needs) {
            path.awaits = WS_AWAITS_NOTHING;
            if (path.pc == warp->view.pc) {
                warp->view.active |= path.lanes;
                continue;
            }
        }
        warp->parked[kept++] = path;
    }
    warp->parked_count = kept;
}

bool ws_meet(struct ws_warp_state *warp, unsigned awaits, uint32_t needs)
{
    if (!warp->parked_count)
        return true;
    if (needs & warp->live & ~warp->view.active & ~lanes_waiting(warp, awaits, needs))
        return false;
    free_waiting(warp, awaits, needs);
    return true;
}

static bool can_go_on(const struct ws_warp_state *warp, const struct ws_path *path)
{
    if (path->awaits >= WS_AWAITS_MBARRIER)
        return path->awaits == WS_AWAITS_NOTHING;
    return !(path->needs & warp->live & ~lanes_waiting(warp, path->awaits, path->needs));
}

static unsigned take_up(struct ws_warp_state *warp, uint32_t index)
{
    struct ws_path path = unpark(warp, index);

    warp->view.pc = path.pc;
    warp->view.active = path.lanes;
    if (path.awaits < WS_AWAITS_MBARRIER)
        free_waiting(warp, path.awaits, path.needs);
    if (path.awaits == WS_AWAITS_BARRIER)
        return CHANGED_PATH | ws_barrier_arrive(warp->actions[path.pc - 1], warp);
    return CHANGED_PATH;
}

/* The latest parked path that can go on. Failing that, of those whose wait has a number less than
 * `below`, the one with the weakest kind of wait. */
static uint32_t choose_path(const struct ws_warp_state *warp, unsigned below)
{
    uint32_t fallback = WS_NONE;

    for (uint32_t i = warp->parked_count; i-- > 0;) {
        unsigned awaits = warp->parked[i].awaits;

        if (can_go_on(warp, &warp->parked[i]))
            return i;
        if (awaits < below) {
            below = awaits < WS_CONVERGENCE_BARRIERS ? 0 : awaits;
            fallback = i;
        }
    }
    return fallback;
}

unsigned ws_resume(struct ws_warp_state *warp)
{
    if (!warp->parked_count)
        return ws_warp_ends(warp);

    uint32_t index = choose_path(warp, 0);
    if (index != WS_NONE)
        return take_up(warp, index);
    for (uint32_t i = warp->parked_count; i-- > 0;)
        if (warp->parked[i].awaits == WS_AWAITS_MBARRIER) {
            unsigned flags = warp->view.pc == warp->parked[i].pc ? 0 : CHANGED_PATH;

            warp->view.pc = warp->parked[i].pc;
            return flags | ws_warp_waits(warp);
        }
    /* The groups wait for each other. The chip too gives up on reconverging then. */
    return take_up(warp, choose_path(warp, WS_AWAITS_MBARRIER));
}

unsigned ws_suspend(struct ws_warp_state *warp, unsigned awaits, uint32_t needs)
{
    struct ws_path path = {warp->view.pc, warp->view.active, needs, (uint8_t)awaits};
    uint32_t at = 0;

    while (at < warp->parked_count &&
           (warp->parked[at].pc != path.pc || warp->parked[at].awaits != awaits ||
            warp->parked[at].needs != needs))
        at++;
    if (at < warp->parked_count)
        warp->parked[at].lanes |= path.lanes;
    else
        warp->parked[warp->parked_count++] = path;
    warp->view.active = 0;
    return ws_resume(warp);
}

unsigned ws_yield(struct ws_warp_state *warp)
{
    uint32_t index = choose_path(warp, WS_AWAITS_WARP);

    if (index == WS_NONE)
        return 0;
    memmove(&warp->parked[1], &warp->parked[0], warp->parked_count++ * sizeof *warp->parked);
    warp->parked[0] = (struct ws_path){
        .pc = warp->view.pc, .lanes = warp->view.active, .awaits = WS_AWAITS_NOTHING};
    return take_up(warp, index + 1);
}

unsigned ws_exit(struct ws_warp_state *warp, uint32_t lanes)
{
    warp->live &= ~lanes;
    warp->view.active &= ~lanes;
    return warp->view.active ? 0 : ws_resume(warp);
}
