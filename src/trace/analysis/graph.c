#include "trace/analysis/graph.h"

#include "trace/lanes.h"

#include <stdlib.h>

/* Make room for one more item. */
static bool grow(struct ws_graph *graph, void *array, uint32_t count, uint32_t *room, size_t size)
{
    void **items = array;

    if (count < *room || graph->out_of_memory)
        return !graph->out_of_memory;

    uint32_t more = *room ? *room * 2 : 512;
    void *moved = reallocarray(*items, more, size);
    if (moved) {
        *items = moved;
        *room = more;
    }
    graph->out_of_memory = !moved;
    return moved != NULL;
}

static void *allocate(struct ws_graph *graph, size_t count, size_t size)
{
    void *memory = ws_arena_alloc(graph->arena, count, size);

    graph->out_of_memory |= !memory;
    return memory;
}

static void push(struct ws_graph *graph, uint32_t node)
{
    if (grow(graph, &graph->pending, graph->pending_count, &graph->pending_room, sizeof node))
        graph->pending[graph->pending_count++] = node;
}

static uint32_t new_node(struct ws_graph *graph, enum ws_node_kind kind, uint32_t pc, unsigned reg)
{
    if (!grow(graph, &graph->nodes, graph->node_count, &graph->node_room, sizeof *graph->nodes))
        return 0;
    graph->nodes[graph->node_count] =
        (struct ws_node){.pc = pc, .steers = WS_NONE, .reg = (uint16_t)reg, .kind = (uint8_t)kind};
    return graph->node_count++;
}

/* `user` needs the node's value. */
static void demand(struct ws_graph *graph, uint32_t index, uint32_t user)
{
    struct ws_node *node = &graph->nodes[index];
    const struct ws_node *by = &graph->nodes[user];

    if (node->computes)
        return;
    node->computes = true;
    node->steers = by->steers == WS_NONE ? by->pc : by->steers;
    node->via_memory = by->via_memory;
    push(graph, index);
}

static void add_edge(struct ws_graph *graph, uint32_t to, struct ws_edge edge)
{
    if (!edge.from ||
        !grow(graph, &graph->edges, graph->edge_count, &graph->edge_room, sizeof edge))
        return;
    edge.next = graph->nodes[to].edges;
    graph->nodes[to].edges = graph->edge_count;
    graph->edges[graph->edge_count++] = edge;
    demand(graph, edge.from, to);
}

static uint32_t insn_node(struct ws_graph *graph, uint32_t pc)
{
    if (!graph->node_at[pc])
        graph->node_at[pc] = new_node(graph, WS_NODE_INSN, pc, 0);
    return graph->node_at[pc];
}

/* The index in writers of the first write to reg at or after pc. */
static uint32_t find_writer(const struct ws_graph *graph, unsigned reg, uint32_t pc)
{
    uint32_t low = graph->first_writer[reg], high = graph->first_writer[reg + 1];

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (graph->writers[middle] < pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* That a predicate has a known value just before instruction `at`. */
struct condition {
    int predicate; /* or -1 */
    bool inverted;
    uint32_t at;
};

static struct condition guard_of(const struct ws_graph *graph, uint32_t pc)
{
    const struct ws_operand *guard = &graph->flow->kernel->insns[pc].guard;

    return (struct condition){ws_operand_id(guard, 0), (guard->flags & WS_INVERTED) != 0, pc};
}

/* Whether an earlier guard in the same block tests the same value. */
static bool same_test(const struct ws_graph *graph, struct condition early, struct condition late)
{
    if (early.predicate != late.predicate)
        return false;

    unsigned reg = (unsigned)late.predicate;
    return find_writer(graph, reg, early.at) == find_writer(graph, reg, late.at);
}

static const struct condition always = {.predicate = -1};

/* The node that gives reg just before instruction `end` of a block, for lanes that meet `known`;
 * 0 if the block does not write it. Matching guards keep a register's earlier life out. */
static uint32_t local_value(struct ws_graph *graph, unsigned reg, uint32_t block, uint32_t end,
                            struct condition known)
{
    uint32_t first = graph->flow->blocks[block].first;

    for (uint32_t i = find_writer(graph, reg, end);
         i-- > graph->first_writer[reg] && graph->writers[i] >= first;) {
        uint32_t pc = graph->writers[i];
        struct condition guard = guard_of(graph, pc);

        if (guard.predicate < 0)
            return insn_node(graph, pc);
        if (!same_test(graph, guard, known)) {
            if (!graph->merge_of[i])
                graph->merge_of[i] = new_node(graph, WS_NODE_MERGE, pc, reg);
            return graph->merge_of[i];
        }
        if (guard.inverted == known.inverted)
            return insn_node(graph, pc);
    }
    return 0;
}

/* The only block that can run just before this one, or WS_NONE. */
static uint32_t sole_predecessor(const struct ws_flow *flow, uint32_t index)
{
    const struct ws_basic_block *block = &flow->blocks[index];

    if (block->predecessors.count != 1 || flow->functions[block->function].entry == index)
        return WS_NONE;

    const struct ws_basic_block *before = &flow->blocks[block->predecessors.items[0]];
    return before->callee == WS_NONE && before->rank < block->rank ? block->predecessors.items[0]
                                                                   : WS_NONE;
}

static uint32_t entry_value(struct ws_graph *graph, unsigned reg, uint32_t block)
{
    const struct ws_flow *flow = graph->flow;

    if (!graph->entry_of[reg])
        graph->entry_of[reg] = allocate(graph, flow->block_count, sizeof(uint32_t));

    uint32_t *known = graph->entry_of[reg], at = block;
    if (!known)
        return 0;
    while (!known[at]) {
        uint32_t before = sole_predecessor(flow, at);

        if (before == WS_NONE) {
            known[at] = new_node(graph, WS_NODE_ENTRY, flow->blocks[at].first, reg);
            break;
        }
        known[at] = local_value(graph, reg, before, flow->blocks[before].last + 1, always);
        if (!known[at])
            at = before;
    }
    for (; block != at; block = sole_predecessor(flow, block))
        known[block] = known[at];
    return known[at];
}

static uint32_t value_before(struct ws_graph *graph, unsigned reg, uint32_t pc,
                             struct condition known)
{
    uint32_t block = graph->flow->block_of[pc];
    uint32_t node = local_value(graph, reg, block, pc, known);

    return node ? node : entry_value(graph, reg, block);
}

static void add_from_blocks(struct ws_graph *graph, uint32_t to, const uint32_t *blocks,
                            uint32_t count)
{
    uint16_t reg = graph->nodes[to].reg;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t end = graph->flow->blocks[blocks[i]].last + 1;
        uint32_t from = local_value(graph, reg, blocks[i], end, always);

        from = from ? from : entry_value(graph, reg, blocks[i]);
        add_edge(graph, to, (struct ws_edge){.from = from, .reg = reg, .use = WS_USE_DATA});
    }
}

/* Returns whether the value from before the call can survive it too. */
static bool add_from_callee(struct ws_graph *graph, uint32_t to, const struct ws_basic_block *call)
{
    const struct ws_flow *flow = graph->flow;
    bool any = call->callee == WS_ANY_FUNCTION;

    if (!(graph->written_in[graph->nodes[to].reg] & ws_called_functions(flow, call)))
        return true;
    for (uint32_t i = any ? 1 : call->callee; i < (any ? flow->function_count : call->callee + 1);
         i++)
        add_from_blocks(graph, to, flow->functions[i].returns.items,
                        flow->functions[i].returns.count);
    return any || ws_is_guarded(&flow->kernel->insns[call->last]);
}

static void expand_entry(struct ws_graph *graph, uint32_t node)
{
    const struct ws_flow *flow = graph->flow;
    uint32_t index = flow->block_of[graph->nodes[node].pc];
    const struct ws_basic_block *block = &flow->blocks[index];
    const struct ws_function *function = &flow->functions[block->function];

    if (function->entry == index)
        add_from_blocks(graph, node, function->callers.items, function->callers.count);
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        if (add_from_callee(graph, node, &flow->blocks[block->predecessors.items[i]]))
            add_from_blocks(graph, node, &block->predecessors.items[i], 1);
}

static void expand_merge(struct ws_graph *graph, uint32_t node)
{
    uint32_t pc = graph->nodes[node].pc;
    struct ws_edge edge = {.reg = graph->nodes[node].reg, .use = WS_USE_DATA};
    struct condition skipped = guard_of(graph, pc);

    skipped.inverted = !skipped.inverted;
    edge.from = value_before(graph, edge.reg, pc, skipped);
    add_edge(graph, node, edge);
    edge.from = insn_node(graph, pc);
    add_edge(graph, node, edge);
}

static void add_use(struct ws_graph *graph, uint32_t node, int reg, enum ws_use use,
                    unsigned sources)
{
    uint32_t pc = graph->nodes[node].pc;

    if (reg < 0)
        return;

    struct condition known = use == WS_USE_GUARD ? always : guard_of(graph, pc);
    add_edge(graph, node,
             (struct ws_edge){.from = value_before(graph, (unsigned)reg, pc, known),
                              .reg = (uint16_t)reg,
                              .use = (uint8_t)use,
                              .sources = (uint8_t)sources});
}

static void add_words(struct ws_graph *graph, uint32_t node, enum ws_operand_kind kind, uint8_t reg,
                      unsigned words)
{
    struct ws_operand operand = {.kind = (uint8_t)kind, .reg = reg};

    for (unsigned word = 0; word < words; word++)
        add_use(graph, node, ws_operand_id(&operand, word), WS_USE_ADDRESS, 0);
}

/* All of a branch's or barrier's operands steer it; of an access, all but the data. */
static void add_steering(struct ws_graph *graph, uint32_t node, const struct ws_insn *insn,
                         enum ws_role role)
{
    bool all = role >= WS_ROLE_MBARRIER && insn->opcode != WS_OP_BMOV;

    for (unsigned i = 0; i < insn->operand_count; i++) {
        const struct ws_operand *operand = &insn->operands[i];
        unsigned words = WS_MAX(operand->width, 1);

        if (operand->flags & WS_WRITTEN)
            continue;
        if (role == WS_ROLE_BULK) {
            add_words(graph, node, WS_OPERAND_UREG,
                      operand->kind == WS_OPERAND_ADDRESS ? operand->ureg : operand->reg,
                      ws_bulk_words(insn, i));
        } else if (operand->kind == WS_OPERAND_ADDRESS || operand->kind == WS_OPERAND_CONST) {
            add_words(graph, node, WS_OPERAND_REG, operand->reg,
                      operand->kind == WS_OPERAND_ADDRESS ? words : 1);
            add_words(graph, node, WS_OPERAND_UREG, operand->ureg,
                      operand->flags & WS_WIDE_UREG ? 2 : 1);
        } else if (ws_is_predicate(operand)) {
            if (role != WS_ROLE_BARRIER) /* a vote matters only if B2R's result does */
                add_use(graph, node, ws_operand_id(operand, 0), WS_USE_GUARD, 0);
        } else if (all || insn->opcode == WS_OP_BMOV ||
                   (role == WS_ROLE_TEXTURE && operand->kind == WS_OPERAND_REG &&
                    ws_opcodes[insn->opcode].form == WS_FORM_TEXTURE)) {
            add_words(graph, node, operand->kind, operand->reg, words);
        }
    }
}

static unsigned sources_naming(const struct ws_insn *insn, int reg)
{
    unsigned sources = 0, nth = 0;

    for (unsigned i = 0; i < insn->operand_count; i++) {
        const struct ws_operand *operand = &insn->operands[i];
        int first = ws_operand_id(operand, 0);

        if (operand->flags & WS_WRITTEN)
            continue;
        if (first >= 0 && reg >= first && reg < first + WS_MAX(operand->width, 1))
            sources |= 1U << nth;
        nth++;
    }
    return sources;
}

static void add_data(struct ws_graph *graph, uint32_t node, const struct ws_insn *insn,
                     enum ws_role role)
{
    bool arithmetic = role == WS_ROLE_ARITHMETIC;
    int guard = ws_operand_id(&insn->guard, 0);
    struct ws_reg_list reads;

    graph->nodes[node].guessed = arithmetic ? !ws_lanes_can_compute(insn) : role == WS_ROLE_UNKNOWN;
    if (arithmetic ? graph->nodes[node].guessed
                   : role != WS_ROLE_STORE && role != WS_ROLE_ATOMIC && role != WS_ROLE_BARRIER)
        return;
    graph->nodes[node].linearity = ws_linearity_of(insn);
    ws_insn_reads(insn, &reads);
    for (unsigned i = 0; i < reads.count; i++) {
        unsigned sources = sources_naming(insn, reads.ids[i]);

        if (sources || (arithmetic && reads.ids[i] != guard))
            add_use(graph, node, reads.ids[i], WS_USE_DATA, sources);
    }
}

/* B2R reads the outcome of the last reducing barrier before it. */
static void add_barrier_result(struct ws_graph *graph, uint32_t node)
{
    for (uint32_t pc = graph->nodes[node].pc; pc-- > 0;)
        if (graph->flow->roles[pc] == WS_ROLE_BARRIER) {
            add_edge(graph, node,
                     (struct ws_edge){.from = insn_node(graph, pc), .use = WS_USE_DATA});
            return;
        }
}

static void add_guards(struct ws_graph *graph, uint32_t node)
{
    uint32_t pc = graph->nodes[node].pc;
    const struct ws_insn *insn = &graph->flow->kernel->insns[pc];
    enum ws_role role = graph->flow->roles[pc];

    if (graph->nodes[node].has_guards)
        return;
    graph->nodes[node].has_guards = true;
    add_use(graph, node, ws_operand_id(&insn->guard, 0), WS_USE_GUARD, 0);
    if (role > WS_ROLE_UNKNOWN || insn->opcode == WS_OP_QSPC)
        add_steering(graph, node, insn, role);
}

static void drain(struct ws_graph *graph)
{
    while (graph->pending_count && !graph->out_of_memory) {
        uint32_t node = graph->pending[--graph->pending_count], pc = graph->nodes[node].pc;
        const struct ws_insn *insn = &graph->flow->kernel->insns[pc];

        if (graph->nodes[node].kind == WS_NODE_ENTRY) {
            expand_entry(graph, node);
        } else if (graph->nodes[node].kind == WS_NODE_MERGE) {
            expand_merge(graph, node);
        } else {
            add_guards(graph, node);
            add_data(graph, node, insn, graph->flow->roles[pc]);
            if (insn->opcode == WS_OP_B2R)
                add_barrier_result(graph, node);
        }
    }
}

void ws_graph_add_root(struct ws_graph *graph, uint32_t pc)
{
    uint32_t node = graph->out_of_memory ? 0 : insn_node(graph, pc);

    if (node)
        add_guards(graph, node);
    drain(graph);
}

void ws_graph_add_store(struct ws_graph *graph, uint32_t pc, uint32_t reader)
{
    uint32_t node = graph->node_at[pc];

    demand(graph, node, reader);
    graph->nodes[node].via_memory = true;
    drain(graph);
}

struct write {
    uint32_t pc, reg;
};

/* Returns every write in the kernel's order, and counts each register's in first_writer. */
static struct write *list_writes(struct ws_graph *graph, uint32_t *count)
{
    const struct ws_flow *flow = graph->flow;
    struct write *writes = NULL;
    struct ws_reg_list regs;
    uint32_t room = 0;

    for (uint32_t pc = 0; pc < flow->kernel->insn_count; pc++) {
        const struct ws_insn *insn = &flow->kernel->insns[pc];
        uint64_t function = ws_function_bit(flow->blocks[flow->block_of[pc]].function);

        if (!ws_is_guarded(insn) && insn->guard.flags & WS_INVERTED)
            continue;
        ws_insn_writes(insn, &regs);
        for (unsigned i = 0; i < regs.count && grow(graph, &writes, *count, &room, sizeof *writes);
             i++) {
            writes[(*count)++] = (struct write){pc, regs.ids[i]};
            graph->first_writer[regs.ids[i]]++;
            graph->written_in[regs.ids[i]] |= function;
        }
    }
    return writes;
}

void ws_graph_init(struct ws_graph *graph, const struct ws_flow *flow, struct ws_arena *arena)
{
    uint32_t count = 0;

    *graph = (struct ws_graph){.flow = flow, .arena = arena};
    new_node(graph, WS_NODE_INSN, 0, 0);
    if (grow(graph, &graph->edges, 0, &graph->edge_room, sizeof *graph->edges))
        graph->edges[graph->edge_count++] = (struct ws_edge){0};

    struct write *writes = list_writes(graph, &count);
    graph->node_at = allocate(graph, flow->kernel->insn_count, sizeof(uint32_t));
    graph->writers = allocate(graph, count, sizeof(uint32_t));
    graph->merge_of = allocate(graph, count, sizeof(uint32_t));
    for (unsigned reg = 1; reg <= WS_REG_IDS; reg++)
        graph->first_writer[reg] += graph->first_writer[reg - 1];
    while (!graph->out_of_memory && count-- > 0)
        graph->writers[--graph->first_writer[writes[count].reg]] = writes[count].pc;
    free(writes);
}

void ws_graph_sort(struct ws_graph *graph)
{
    const struct ws_flow *flow = graph->flow;
    uint32_t *head = allocate(graph, flow->kernel->insn_count, sizeof *head);
    uint32_t *next = allocate(graph, graph->node_count, sizeof *next), placed = 0;

    graph->order = allocate(graph, graph->node_count, sizeof(uint32_t));
    graph->first_of_rank = allocate(graph, flow->block_count + 1, sizeof(uint32_t));
    if (graph->out_of_memory)
        return;
    for (int kind = WS_NODE_MERGE; kind >= WS_NODE_ENTRY; kind--)
        for (uint32_t node = 1; node < graph->node_count; node++)
            if (graph->nodes[node].kind == kind) {
                next[node] = head[graph->nodes[node].pc];
                head[graph->nodes[node].pc] = node;
            }
    for (uint32_t rank = 0; rank < flow->block_count; rank++) {
        const struct ws_basic_block *block = &flow->blocks[flow->by_rank[rank]];

        for (uint32_t pc = block->first; pc <= block->last; pc++)
            for (uint32_t node = head[pc]; node; node = next[node])
                graph->order[placed++] = node;
        graph->first_of_rank[rank + 1] = placed;
    }
}

void ws_graph_release(struct ws_graph *graph)
{
    free(graph->nodes);
    free(graph->edges);
    free(graph->pending);
}
