/* Which registers an instruction needs, to steer and to compute. */
#include "analysis/reach.h"
#include "isa/lanes/lanes.h"

/* One lane does an atomic operation for the warp, and a shuffle hands out its result. What the
 * other lanes had left in that register is not read. */
static uint32_t find_source(struct ws_graph *graph, uint32_t pc, unsigned reg, enum ws_use use)
{
    const struct ws_flow *flow = graph->flow;
    const struct ws_insn *insn = &flow->kernel->insns[pc];
    uint32_t source = ws_graph_reaching(graph, reg, pc, use != WS_USE_GUARD);

    if (source && insn->opcode == WS_OP_SHFL && ws_has_modifier(insn, WS_MOD_IDX) &&
        graph->nodes[source].kind == WS_NODE_MERGE &&
        flow->roles[graph->nodes[source].pc] == WS_ROLE_ATOMIC)
        return ws_graph_insn_node(graph, graph->nodes[source].pc);
    return source;
}

static void add_use(struct ws_graph *graph, uint32_t node, int reg, enum ws_use use,
                    unsigned sources)
{
    if (reg < 0)
        return;

    ws_graph_add_edge(
        graph, node,
        (struct ws_edge){.from = find_source(graph, graph->nodes[node].pc, (unsigned)reg, use),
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
    bool all = (role >= WS_ROLE_MBARRIER && insn->opcode != WS_OP_BMOV) || ws_has_amount(insn);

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
            ws_graph_add_edge(
                graph, node,
                (struct ws_edge){.from = ws_graph_insn_node(graph, pc), .use = WS_USE_DATA});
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
    if (role > WS_ROLE_UNKNOWN || insn->opcode == WS_OP_QSPC || ws_has_amount(insn))
        add_steering(graph, node, insn, role);
}

static void drain(struct ws_graph *graph)
{
    while (graph->pending_count && !graph->out_of_memory) {
        uint32_t node = graph->pending[--graph->pending_count], pc = graph->nodes[node].pc;
        const struct ws_insn *insn = &graph->flow->kernel->insns[pc];

        if (graph->nodes[node].kind == WS_NODE_ENTRY) {
            ws_graph_expand_entry(graph, node);
        } else if (graph->nodes[node].kind == WS_NODE_MERGE) {
            ws_graph_expand_merge(graph, node);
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
    uint32_t node = graph->out_of_memory ? 0 : ws_graph_insn_node(graph, pc);

    if (node)
        add_guards(graph, node);
    drain(graph);
}

void ws_graph_add_store(struct ws_graph *graph, uint32_t pc, uint32_t reader)
{
    uint32_t node = graph->node_at[pc];

    ws_graph_demand(graph, node, reader);
    graph->nodes[node].via_memory = true;
    drain(graph);
}
