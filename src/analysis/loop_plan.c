#include "analysis/loop_plan.h"

#include <string.h>

/* Each costs time in the first iterations; past a few, more guards tell nothing new. */
enum { MAX_GUARD_WATCHES = 12 };

static bool is_plain_access(const struct ws_insn *insn, enum ws_role role)
{
    return ws_role_accesses(role) && role != WS_ROLE_CONSTANT &&
           !(role == WS_ROLE_LOAD && ws_has_modifier(insn, WS_MOD_STRONG));
}

/* List the loop's blocks and nodes. Returns whether it has accesses besides polling. */
static bool gather(struct ws_loop_body *body, struct ws_loop *loop)
{
    const struct ws_graph *graph = &body->slice->graph;
    const struct ws_flow *flow = graph->flow;
    const struct ws_flow_loop *shape = &flow->loops[body->loop];
    bool works = false;

    body->blocks.count = body->stores.count = 0;
    for (uint32_t rank = flow->blocks[shape->header].rank; rank <= shape->last_rank; rank++) {
        const struct ws_basic_block *block = &flow->blocks[flow->by_rank[rank]];

        if (!ws_loop_holds(flow, body->loop, flow->by_rank[rank]))
            continue;
        body->blocks.items[body->blocks.count++] = flow->by_rank[rank];
        loop->callees |= ws_called_functions(flow, block);
        WS_EACH_NODE (at, graph, block) {
            const struct ws_node *node = &graph->nodes[*at];
            const struct ws_insn *insn = &flow->kernel->insns[node->pc];
            enum ws_role role = flow->roles[node->pc];

            body->marks[*at] = body->loop + 1;
            body->trends[*at] = (struct ws_trend){0};
            body->numbers[*at] = WS_UNNUMBERED;
            if (node->kind != WS_NODE_INSN || role == WS_ROLE_ARITHMETIC)
                continue;
            if (node->computes && ws_spaces_written(insn, role)) {
                body->stores.items[body->stores.count++] = node->pc;
                loop->stores |= node->essential;
            }
            loop->synchronises |= role == WS_ROLE_BARRIER || role == WS_ROLE_MBARRIER;
            loop->uses_mbarriers |= role == WS_ROLE_MBARRIER;
            works |= is_plain_access(insn, role);
        }
    }

    return works;
}

/* From the end backwards, since that is where the test of a loop mostly stands. */
static void choose_watches(struct ws_loop_body *body, struct ws_loop *loop)
{
    const struct ws_graph *graph = &body->slice->graph;

    for (uint32_t i = body->blocks.count; i-- > 0;) {
        uint32_t rank = graph->flow->blocks[body->blocks.items[i]].rank;

        for (uint32_t at = graph->first_of_rank[rank + 1]; at-- > graph->first_of_rank[rank];) {
            uint32_t node = graph->order[at];

            if (loop->watch_count == WS_SET_BITS || !body->matters[node] ||
                !graph->nodes[node].essential || !ws_can_watch(body, node))
                continue;

            unsigned flags = ws_compared_trend(body, node).flags;
            uint32_t low = ws_low_compare(graph, node), pc = graph->nodes[node].pc;
            bool is_low = false;
            for (uint32_t j = 0; j < loop->watch_count; j++)
                is_low |= loop->watches[j].low_pc == pc;
            if (is_low || (flags & (WS_TREND_MOVES | WS_TREND_LOADED)) != WS_TREND_MOVES)
                continue;
            body->numbers[node] = (uint8_t)loop->watch_count;
            loop->watches[loop->watch_count++] =
                (struct ws_watch){.pc = pc, .low_pc = low ? graph->nodes[low].pc : WS_NONE};
        }
    }
}

static void describe_watches(const struct ws_loop_body *body, struct ws_loop *loop)
{
    for (uint32_t i = 0; i < loop->watch_count; i++) {
        struct ws_watch *watch = &loop->watches[i];
        struct ws_trend trend = ws_compared_trend(body, body->slice->graph.node_at[watch->pc]);

        watch->depends = trend.carried;
        watch->flags = trend.flags;
    }
}

/* Whether the block's last instruction can leave the loop; *to is where, or WS_NONE for an end. */
static bool leaves(const struct ws_flow *flow, uint32_t loop, const struct ws_basic_block *block,
                   uint32_t *to)
{
    enum ws_role role = flow->roles[block->last];

    *to = role == WS_ROLE_RETURN ? block->last : WS_NONE;
    for (uint32_t i = 0; i < block->successors.count; i++)
        if (!ws_loop_holds(flow, loop, block->successors.items[i])) {
            *to = flow->blocks[block->successors.items[i]].first;
            return true;
        }
    return role == WS_ROLE_EXIT || role == WS_ROLE_RETURN;
}

/* Whether the block's branch ends an inner loop, or may jump over one. */
static bool decides_inner_work(const struct ws_loop_body *body, const struct ws_basic_block *block)
{
    const struct ws_flow *flow = body->slice->graph.flow;
    uint32_t to, farthest = block->rank;

    if (block->loop != body->loop && leaves(flow, block->loop, block, &to))
        return true;
    for (uint32_t i = 0; i < block->successors.count; i++)
        farthest = WS_MAX(farthest, flow->blocks[block->successors.items[i]].rank);
    for (uint32_t rank = block->rank + 1; rank < farthest; rank++)
        if (flow->blocks[flow->by_rank[rank]].loop != block->loop)
            return true;
    return false;
}

/* Returns the watches that decide the exits. */
static uint64_t classify_exits(const struct ws_loop_body *body, struct ws_loop *loop, bool works)
{
    const struct ws_graph *graph = &body->slice->graph;
    const struct ws_flow *flow = graph->flow;
    const unsigned waits = WS_TREND_POLLED | WS_TREND_REMOTE;
    struct ws_trend all = {0};
    bool counted = false, loaded_branches = false;
    uint32_t to;

    loop->solvable = !flow->loops[body->loop].irreducible;
    for (uint32_t i = 0; i < body->blocks.count; i++) {
        const struct ws_basic_block *block = &flow->blocks[body->blocks.items[i]];
        const struct ws_trend *test = &body->trends[graph->node_at[block->last]];
        bool opaque = test->flags & (WS_TREND_MOVES | WS_TREND_LOADED);

        loop->has_inner_loops |= block->loop != body->loop;
        loaded_branches |= block->successors.count > 1 && !body->slice->checks[block->last] &&
                           test->flags & WS_TREND_LOADED && decides_inner_work(body, block);
        if (block->loop != body->loop && leaves(flow, block->loop, block, &to))
            loop->inner_trips_vary |= test->carried && !(test->flags & WS_TREND_LOADED);
        if (!leaves(flow, body->loop, block, &to)) {
            loop->patterned |=
                block->loop == body->loop && block->successors.count > 1 &&
                !body->slice->checks[block->last] &&
                (test->flags & (WS_TREND_BENT | WS_TREND_LOADED | WS_TREND_ROUGH)) == WS_TREND_BENT;
            continue;
        }
        if (to != WS_NONE && (test->flags & waits || !(all.flags & waits)))
            loop->way_out = to;
        loop->solvable &= !opaque && (test->watches || !(test->flags & waits));
        counted |= test->watches && !opaque;
        all.watches |= test->watches;
        all.flags |= test->flags;
    }
    loop->inner_work_loaded = loaded_branches && loop->has_inner_loops;
    loop->may_end_unseen = all.flags & waits;
    loop->polls = all.flags & WS_TREND_POLLED && !counted;
    loop->awaits_blocks =
        all.flags & WS_TREND_REMOTE && !works &&
        (!counted ||
         all.flags & (WS_TREND_WALKS | WS_TREND_ROUGH)); /* a clock is only its time limit */
    loop->looks_back =
        loop->awaits_blocks && all.flags & WS_TREND_WALKS && loop->way_out != WS_NONE;
    return all.watches;
}

static void prune_watches(struct ws_loop *loop, uint64_t exits)
{
    uint32_t kept = 0, guards = 0;

    for (uint32_t i = 0; i < loop->watch_count; i++) {
        struct ws_watch watch = loop->watches[i];

        watch.exits = exits >> i & 1;
        if (watch.exits || (loop->solvable &&
                            !(watch.flags & (WS_TREND_BENT | WS_TREND_LOADED | WS_TREND_ROUGH)) &&
                            guards++ < MAX_GUARD_WATCHES))
            loop->watches[kept++] = watch;
    }
    loop->watch_count = kept;
    loop->records = loop->solvable || kept > 0;
}

static bool plan_loop(struct ws_loop_body *body, struct ws_loop *loop, struct ws_arena *arena)
{
    struct ws_watch watches[WS_SET_BITS] = {0};
    uint32_t carried[WS_REG_IDS];
    bool works = gather(body, loop);

    loop->carried_count = ws_carried_find(body, loop->callees, carried);
    loop->carried = WS_NEW(arena, struct ws_carried, loop->carried_count);
    if (!loop->carried)
        return false;

    loop->watches = watches;
    body->watches_chosen = false;
    ws_trends_solve(body);
    choose_watches(body, loop);
    body->watches_chosen = true;
    ws_trends_solve(body);
    describe_watches(body, loop);
    ws_carried_describe(body, carried, loop);
    prune_watches(loop, classify_exits(body, loop, works));

    loop->watches = WS_NEW(arena, struct ws_watch, loop->watch_count);
    if (loop->watches)
        memcpy(loop->watches, watches, loop->watch_count * sizeof *watches);
    return loop->watches != NULL;
}

struct ws_loop *ws_plan_loops(const struct ws_slice *slice, struct ws_arena *arena)
{
    const struct ws_graph *graph = &slice->graph;
    const struct ws_flow *flow = graph->flow;
    struct ws_loop *loops = WS_NEW(arena, struct ws_loop, flow->loop_count);
    struct ws_loop_body body = {.slice = slice,
                                .blocks.items = WS_NEW(graph->arena, uint32_t, flow->block_count),
                                .stores.items = WS_NEW(graph->arena, uint32_t, graph->node_count),
                                .trends = WS_NEW(graph->arena, struct ws_trend, graph->node_count),
                                .numbers = WS_NEW(graph->arena, uint8_t, graph->node_count),
                                .matters = WS_NEW(graph->arena, bool, graph->node_count),
                                .marks = WS_NEW(graph->arena, uint32_t, graph->node_count)};

    if (!loops || !body.blocks.items || !body.stores.items || !body.trends || !body.numbers ||
        !body.matters || !body.marks)
        return NULL;
    ws_trends_select(graph, body.matters);
    for (body.loop = flow->loop_count; body.loop-- > 0;) {
        const struct ws_flow_loop *shape = &flow->loops[body.loop];
        const struct ws_loop *parent = shape->parent == WS_NONE ? NULL : &loops[shape->parent];

        loops[body.loop] = (struct ws_loop){.parent = parent,
                                            .header = flow->blocks[shape->header].first,
                                            .way_out = WS_NONE,
                                            .function = flow->blocks[shape->header].function,
                                            .depth = parent ? parent->depth + 1 : 0};
        if (loops[body.loop].depth < WS_MAX_LOOP_DEPTH &&
            !plan_loop(&body, &loops[body.loop], arena))
            return NULL;
    }
    return loops;
}
