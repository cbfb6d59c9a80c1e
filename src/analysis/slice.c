#include "analysis/slice.h"

#include "isa/lanes/lanes.h"

enum { STACK_POINTER = 1, POINTER_BYTES = 8 };

static uint64_t parameter_bit(const struct ws_kernel *kernel, const struct ws_operand *operand)
{
    if (operand->kind != WS_OPERAND_CONST)
        return 0;
    if (operand->bank != 0) /* the address of a __device__ variable */
        return UINT64_C(1) << 63;
    if (operand->value < kernel->layout.params)
        return 0;

    uint64_t offset = (uint64_t)operand->value - kernel->layout.params;
    for (uint32_t i = 0; i < kernel->info.param_count; i++)
        if (offset == kernel->info.params[i].offset && kernel->info.params[i].bytes < POINTER_BYTES)
            return 0;
    return UINT64_C(1) << offset / POINTER_BYTES % 63;
}

static bool names_thread(const struct ws_operand *special)
{
    return special && (special->value <= WS_SR_TID_Z || special->value == WS_SR_ZERO ||
                       (special->value >= WS_SR_LANEID && special->value <= WS_SR_GEMASK));
}

static uint8_t variation_of(const struct ws_operand *special)
{
    if (!special || special->value == WS_SR_ZERO || special->value == WS_SR_CGACTAID)
        return 0;
    return special->value >= WS_SR_CTAID_X && special->value <= WS_SR_CTAID_Z
               ? (uint8_t)(1U << (special->value - WS_SR_CTAID_X))
               : WS_VARIES_OTHERWISE;
}

/* As `i < edge` and `i == chosen` do. An unrolled loop compares its last trips with small numbers.
 */
static uint8_t picks_of(const struct ws_insn *insn, struct ws_origin inputs)
{
    bool small = false, chained = false;

    if (insn->opcode != WS_OP_ISETP || inputs.loaded || inputs.varies <= WS_VARIES_OTHERWISE)
        return 0;
    for (const struct ws_operand *one = insn->operands; one < insn->operands + insn->operand_count;
         one++) {
        small |= (one->kind == WS_OPERAND_REG && one->reg == WS_ZERO_REG) ||
                 (one->kind == WS_OPERAND_IMM && (uint32_t)one->value < WS_LANES);
        chained |=
            one->kind == WS_OPERAND_PRED && one->reg != WS_TRUE_PRED && !(one->flags & WS_WRITTEN);
    }
    if (small && (!chained || ws_has_modifier(insn, WS_MOD_EX)))
        return 0;
    return ws_has_modifier(insn, WS_MOD_EQ) || ws_has_modifier(insn, WS_MOD_NE) ? WS_PICKS_THREAD
                                                                                : WS_PICKS_REGION;
}

/* Of a product of something that differs from lane to lane, and a factor that does not. */
static uint8_t strides_of(const struct ws_slice *slice, const struct ws_node *node)
{
    enum { FACTORS = 3 }; /* the first two sources */
    bool by_lane = false;
    uint8_t strides = 0;

    WS_EACH_EDGE (edge, &slice->graph, node) {
        const struct ws_origin *factor = &slice->origins[edge->from];

        if (edge->use != WS_USE_DATA || !(edge->sources & FACTORS) || factor->loaded)
            continue;
        if (factor->varies & WS_VARIES_OTHERWISE)
            by_lane = true;
        else
            strides |= (factor->varies ? WS_STRIDE_BY_BLOCK : 0) |
                       (factor->iterates ? WS_STRIDE_BY_ITERATION : 0);
    }
    return by_lane ? strides : 0;
}

static struct ws_origin origin_of(const struct ws_slice *slice, const struct ws_node *node)
{
    const struct ws_graph *graph = &slice->graph;
    const struct ws_insn *insn = &graph->flow->kernel->insns[node->pc];
    enum ws_role role = graph->flow->roles[node->pc];
    struct ws_origin origin = {0};
    unsigned added = 0;
    bool in_loop = node->kind == WS_NODE_INSN &&
                   graph->flow->blocks[graph->flow->block_of[node->pc]].loop != WS_NONE;

    if (node->kind == WS_NODE_INSN && ws_role_accesses(role))
        return (struct ws_origin){.pointers = insn->access_bytes >= POINTER_BYTES ? UINT64_MAX : 0,
                                  .loaded = role != WS_ROLE_CONSTANT,
                                  .varies = WS_VARIES_OTHERWISE,
                                  .by_block = true};
    if (node->kind == WS_NODE_INSN) {
        const struct ws_operand *special =
            role == WS_ROLE_SPECIAL ? ws_operand_of_kind(insn, WS_OPERAND_SPECIAL, 0) : NULL;

        origin.varies = variation_of(special);
        origin.by_block = node->guessed || (role == WS_ROLE_SPECIAL && !names_thread(special));
        added = node->linearity.added;
        for (unsigned i = 0, nth = 0; i < insn->operand_count; i++)
            if (!(insn->operands[i].flags & WS_WRITTEN) && added >> nth++ & 1)
                origin.pointers |= parameter_bit(graph->flow->kernel, &insn->operands[i]);
    }
    WS_EACH_EDGE (edge, graph, node) {
        origin.loaded |= slice->origins[edge->from].loaded;
        origin.by_block |= slice->origins[edge->from].by_block;
        origin.picks |= slice->origins[edge->from].picks;
        origin.iterates |= slice->origins[edge->from].iterates ||
                           (in_loop && graph->nodes[edge->from].kind == WS_NODE_ENTRY);
        origin.strides |= edge->use != WS_USE_GUARD ? slice->origins[edge->from].strides : 0;
        origin.varies |= edge->use != WS_USE_GUARD ? slice->origins[edge->from].varies : 0;
        if (node->kind != WS_NODE_INSN || edge->sources & added)
            origin.pointers |= slice->origins[edge->from].pointers;
    }
    origin.picks |= node->kind == WS_NODE_INSN ? picks_of(insn, origin) : 0;
    origin.strides |=
        node->kind == WS_NODE_INSN && insn->opcode == WS_OP_IMAD ? strides_of(slice, node) : 0;
    return origin;
}

static void trace_origins(struct ws_slice *slice)
{
    const struct ws_graph *graph = &slice->graph;

    /* Only the nodes at the start of a block can come before their inputs. */
    for (bool changed = true, first = true; changed; first = false) {
        changed = false;
        for (uint32_t i = 0; i + 1 < graph->node_count; i++) {
            const struct ws_node *node = &graph->nodes[graph->order[i]];
            struct ws_origin *old = &slice->origins[graph->order[i]];

            if (!node->computes)
                continue;

            struct ws_origin origin = origin_of(slice, node);
            changed |=
                first || (node->kind == WS_NODE_ENTRY &&
                          (origin.pointers != old->pointers || origin.loaded != old->loaded ||
                           origin.varies != old->varies || origin.by_block != old->by_block ||
                           origin.picks != old->picks || origin.iterates != old->iterates ||
                           origin.strides != old->strides));
            *old = origin;
        }
    }
}

struct ws_origin ws_address_origin(const struct ws_slice *slice, uint32_t pc)
{
    const struct ws_graph *graph = &slice->graph;
    struct ws_origin origin = {0};

    WS_EACH_EDGE (edge, graph, &graph->nodes[graph->node_at[pc]])
        if (edge->use == WS_USE_ADDRESS) {
            origin.pointers |= slice->origins[edge->from].pointers;
            origin.loaded |= slice->origins[edge->from].loaded;
            origin.varies |= slice->origins[edge->from].varies;
            origin.strides |= slice->origins[edge->from].strides;
        }
    return origin;
}

/* A loop's own test of its counter picks nothing, but what gave it its bound may. */
static uint8_t picks_behind(const struct ws_slice *slice, uint32_t branch, uint32_t test)
{
    const struct ws_graph *graph = &slice->graph;
    uint8_t picks = 0;

    if (ws_direct_target(graph->flow->kernel, branch) > branch)
        return slice->origins[test].picks;
    WS_EACH_EDGE (edge, graph, &graph->nodes[test])
        if (edge->reg < WS_FIRST_PRED)
            picks |= slice->origins[edge->from].picks;
    return picks;
}

struct ws_origin ws_branch_origin(const struct ws_slice *slice, uint32_t pc)
{
    const struct ws_graph *graph = &slice->graph;
    struct ws_origin origin = {0};

    if (graph->flow->roles[pc] < WS_ROLE_JUMP || slice->checks[pc] != WS_CHECK_NONE)
        return origin;
    WS_EACH_EDGE (edge, graph, &graph->nodes[graph->node_at[pc]]) {
        origin.loaded |= slice->origins[edge->from].loaded;
        origin.by_block |= slice->origins[edge->from].by_block;
        origin.picks |= picks_behind(slice, pc, edge->from);
    }
    return origin;
}

/* The place of a spill or another access at a fixed offset in the frame, or NULL. */
static const struct ws_operand *frame_address(const struct ws_insn *insn)
{
    const struct ws_operand *address = ws_operand_of_kind(insn, WS_OPERAND_ADDRESS, 0);
    bool local = insn->opcode == WS_OP_LDL || insn->opcode == WS_OP_STL;

    return local && address && address->reg == STACK_POINTER && address->ureg == WS_ZERO_REG
               ? address
               : NULL;
}

static bool may_share_frame(const struct ws_flow *flow, uint32_t load, uint32_t store)
{
    const struct ws_insn *reader = &flow->kernel->insns[load];
    const struct ws_insn *writer = &flow->kernel->insns[store];
    const struct ws_operand *from = frame_address(reader), *to = frame_address(writer);

    if (!from || !to ||
        flow->blocks[flow->block_of[load]].function != flow->blocks[flow->block_of[store]].function)
        return true;
    return from->value < to->value + writer->access_bytes &&
           to->value < from->value + reader->access_bytes;
}

/* Whether a thread can come to the load after the store. */
static bool may_precede(const struct ws_flow *flow, uint32_t store, uint32_t load)
{
    const struct ws_basic_block *writer = &flow->blocks[flow->block_of[store]];
    const struct ws_basic_block *reader = &flow->blocks[flow->block_of[load]];
    uint32_t nest = writer->loop;

    if (writer->function || reader->function ||
        (writer == reader ? store < load : writer->rank < reader->rank))
        return true;
    while (nest != WS_NONE && flow->loops[nest].parent != WS_NONE)
        nest = flow->loops[nest].parent;
    return nest != WS_NONE && ws_loop_holds(flow, nest, flow->block_of[load]);
}

static bool may_share_buffer(const struct ws_slice *slice, uint32_t load, uint32_t store)
{
    const struct ws_flow *flow = slice->graph.flow;
    const struct ws_insn *reader = &flow->kernel->insns[load];
    bool sees_others =
        flow->roles[load] == WS_ROLE_ATOMIC || ws_has_modifier(reader, WS_MOD_STRONG);

    if (ws_has_modifier(reader, WS_MOD_CONSTANT) ||
        !(sees_others || may_precede(flow, store, load)))
        return false;

    uint64_t read = ws_address_origin(slice, load).pointers;
    uint64_t written = ws_address_origin(slice, store).pointers;
    return !read || !written || read & written;
}

/* A word that all threads read is a flag or a count, which no matrix tile holds. If it is one byte,
 * no array of wider elements does. */
static bool may_share_array(const struct ws_slice *slice, uint32_t load, uint32_t store)
{
    const struct ws_insn *insns = slice->graph.flow->kernel->insns, *writer = &insns[store];
    bool is_tile = writer->opcode == WS_OP_UTMALDG || writer->opcode == WS_OP_STSM;
    bool is_wider = writer->opcode == WS_OP_STS && insns[load].access_bytes == 1 &&
                    writer->access_bytes > 1 && ws_address_origin(slice, store).varies;

    return !(is_tile || is_wider) || ws_address_origin(slice, load).varies;
}

bool ws_may_alias(const struct ws_slice *slice, uint32_t load, uint32_t store)
{
    const struct ws_flow *flow = slice->graph.flow;
    unsigned spaces = ws_spaces_read(&flow->kernel->insns[load], flow->roles[load]) &
                      ws_spaces_written(&flow->kernel->insns[store], flow->roles[store]);

    return (spaces & WS_IN_SHARED && may_share_array(slice, load, store)) ||
           (spaces & WS_IN_LOCAL && may_share_frame(flow, load, store)) ||
           (spaces & WS_IN_GLOBAL && may_share_buffer(slice, load, store));
}

/* Accesses that the slice does not hold yet. */
struct outsiders {
    struct ws_indices loads, stores;
};

static void add_stores_for(struct ws_slice *slice, uint32_t load, struct ws_indices *stores)
{
    struct ws_graph *graph = &slice->graph;
    uint32_t kept = 0;

    for (uint32_t i = 0; i < stores->count; i++) {
        uint32_t store = stores->items[i];

        if (graph->nodes[graph->node_at[store]].computes)
            continue;
        if (ws_may_alias(slice, load, store))
            ws_graph_add_store(graph, store, graph->node_at[load]);
        else
            stores->items[kept++] = store;
    }
    stores->count = kept;
}

/* A store's data may itself be loaded, so go on until no more loads join. */
static void close_over_memory(struct ws_slice *slice, struct outsiders *outside)
{
    const struct ws_graph *graph = &slice->graph;
    struct ws_indices *loads = &outside->loads;

    for (bool joined = true; joined && !graph->out_of_memory;) {
        uint32_t kept = 0;

        for (uint32_t i = 0; i < loads->count; i++)
            if (graph->nodes[graph->node_at[loads->items[i]]].computes)
                add_stores_for(slice, loads->items[i], &outside->stores);
            else
                loads->items[kept++] = loads->items[i];
        joined = kept < loads->count;
        loads->count = kept;
    }
}

static bool list_accesses(const struct ws_flow *flow, struct outsiders *out, struct ws_arena *arena)
{
    uint32_t count = 0;

    for (uint32_t pc = 0; pc < flow->kernel->insn_count; pc++)
        count += ws_role_accesses(flow->roles[pc]);
    *out = (struct outsiders){.loads.items = WS_NEW(arena, uint32_t, count),
                              .stores.items = WS_NEW(arena, uint32_t, count)};
    if (!out->loads.items || !out->stores.items)
        return false;
    for (uint32_t pc = 0; pc < flow->kernel->insn_count; pc++) {
        if (!ws_role_accesses(flow->roles[pc]))
            continue;
        if (ws_spaces_read(&flow->kernel->insns[pc], flow->roles[pc]))
            out->loads.items[out->loads.count++] = pc;
        if (ws_spaces_written(&flow->kernel->insns[pc], flow->roles[pc]))
            out->stores.items[out->stores.count++] = pc;
    }
    return true;
}

static void add_roots(struct ws_slice *slice, bool of_checks)
{
    const struct ws_flow *flow = slice->graph.flow;

    for (uint32_t pc = 0; pc < flow->kernel->insn_count; pc++)
        if ((flow->roles[pc] >= WS_ROLE_UNKNOWN || ws_has_amount(&flow->kernel->insns[pc])) &&
            (slice->checks[pc] != WS_CHECK_NONE) == of_checks)
            ws_graph_add_root(&slice->graph, pc);
}

bool ws_slice_build(struct ws_slice *slice, const struct ws_flow *flow, struct ws_arena *arena)
{
    struct ws_graph *graph = &slice->graph;
    struct outsiders outside;

    ws_graph_init(graph, flow, arena);
    slice->checks = ws_find_checks(flow, arena);
    if (!slice->checks)
        return false;
    add_roots(slice, false);
    ws_graph_sort(graph);

    uint32_t sorted = graph->node_count;
    slice->origins = WS_NEW(arena, struct ws_origin, sorted);
    if (graph->out_of_memory || !slice->origins || !list_accesses(flow, &outside, arena))
        return false;
    trace_origins(slice);
    close_over_memory(slice, &outside);
    for (uint32_t i = 0; i < graph->node_count; i++)
        graph->nodes[i].essential = graph->nodes[i].computes;

    add_roots(slice, true);
    close_over_memory(slice, &outside);
    if (graph->node_count != sorted)
        ws_graph_sort(graph);
    return !graph->out_of_memory;
}
