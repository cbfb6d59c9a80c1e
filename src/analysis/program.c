#include "analysis/program.h"

#include "isa/lanes/lanes.h"

#include <stdlib.h>
#include <string.h>

static void assign_slots(struct ws_program *program, const struct ws_graph *graph)
{
    program->slot_count = WS_FIRST_SLOT;
    for (uint32_t i = 1; i < graph->edge_count; i++) {
        unsigned reg = graph->edges[i].reg;

        if (reg < WS_FIRST_PRED && program->slot_of[reg] == WS_SLOT_ZERO)
            program->slot_of[reg] = program->slot_count++;
    }
}

static struct ws_site describe_site(struct ws_program *program, const struct ws_slice *slice,
                                    uint32_t pc)
{
    const struct ws_flow *flow = slice->graph.flow;
    const struct ws_node *node = &slice->graph.nodes[slice->graph.node_at[pc]];
    const struct ws_basic_block *block = &flow->blocks[flow->block_of[pc]];
    const struct ws_loop *loop = block->loop == WS_NONE ? NULL : &program->loops[block->loop];
    const struct ws_insn *insn = &program->kernel->insns[pc];
    enum ws_role role = flow->roles[pc];

    struct ws_origin origin = {0}, branch = ws_branch_origin(slice, pc);

    if (ws_role_accesses(role))
        origin = ws_address_origin(slice, pc);
    while (loop && loop->depth >= WS_MAX_LOOP_DEPTH)
        loop = loop->parent;
    if (node->computes)
        program->spaces_kept |= ws_spaces_read(insn, role) | ws_spaces_written(insn, role);
    program->keeps_global_stores |= node->computes && ws_spaces_written(insn, role) & WS_IN_GLOBAL;
    program->branches_on_data |= branch.loaded;
    program->branches_by_block |= branch.by_block;
    program->singles_out_threads |= branch.picks & WS_PICKS_THREAD && !branch.loaded &&
                                    ws_direct_target(program->kernel, pc) <= pc;
    if (branch.by_block)
        program->past_block_branches = WS_MAX(program->past_block_branches, pc + 1);
    program->gathers |= origin.loaded;
    program->has_mbarriers |= role == WS_ROLE_MBARRIER;
    program->looks_back |= loop && loop->looks_back;
    return (struct ws_site){.loop = loop,
                            .steers = node->steers,
                            .function = (uint16_t)block->function,
                            .role = (uint8_t)role,
                            .computes = node->computes,
                            .check = slice->checks[pc],
                            .for_checks = node->computes && !node->essential,
                            .guessed = node->guessed,
                            .via_memory = node->via_memory,
                            .gathers = origin.loaded,
                            .common = !origin.varies,
                            .picks_threads = branch.picks && !branch.loaded,
                            .varies = origin.varies,
                            .strides = origin.strides,
                            .starts_function =
                                pc == flow->blocks[flow->functions[block->function].entry].first};
}

/* What a shared access's conflicts depend on, besides its lanes; 0 where that is not this simple.
 */
static uint64_t conflict_key(const struct ws_graph *graph, uint32_t pc)
{
    const struct ws_insn *insn = &graph->flow->kernel->insns[pc];
    const struct ws_operand *address = ws_operand_of_kind(insn, WS_OPERAND_ADDRESS, 0);
    bool plain = insn->opcode == WS_OP_LDS || insn->opcode == WS_OP_STS;
    uint64_t source = 0;

    if (!plain || !address || ws_is_guarded(insn) || insn->access_bytes < 4)
        return 0;
    WS_EACH_EDGE (edge, graph, &graph->nodes[graph->node_at[pc]])
        if (edge->use == WS_USE_ADDRESS && edge->reg == WS_FIRST_REG + address->reg)
            source = edge->from;
    return source << 32 | (uint64_t)address->reg << 24 | (uint64_t)address->scale << 16 |
           (uint64_t)insn->access_bytes << 8 | (insn->opcode == WS_OP_LDS);
}

/* Unrolled code makes many shared accesses from one register, with the same lanes. */
static void find_bank_patterns(struct ws_program *program, const struct ws_graph *graph)
{
    uint64_t keys[WS_BANK_PATTERNS] = {0};
    unsigned oldest = 0;

    for (uint32_t pc = 0; pc < program->kernel->insn_count; pc++) {
        struct ws_site *site = &program->sites[pc];
        bool moves = site->role == WS_ROLE_LOAD || site->role == WS_ROLE_STORE;
        uint64_t key = moves ? conflict_key(graph, pc) : 0;
        unsigned found = 0;

        if (site->role >= WS_ROLE_MBARRIER ||
            graph->flow->blocks[graph->flow->block_of[pc]].first == pc)
            memset(keys, 0, sizeof keys);
        if (!key)
            continue;
        while (found < WS_BANK_PATTERNS && keys[found] != key)
            found++;
        site->repeats_pattern = found < WS_BANK_PATTERNS;
        found = site->repeats_pattern ? found : oldest++ % WS_BANK_PATTERNS;
        keys[found] = key;
        site->bank_pattern = (uint8_t)(found + 1);
    }
}

static bool describe(struct ws_program *program, const struct ws_slice *slice)
{
    const struct ws_flow *flow = slice->graph.flow;
    uint32_t count = program->kernel->insn_count;

    program->loops = ws_plan_loops(slice, &program->arena);
    program->loop_count = flow->loop_count;
    program->sites = WS_NEW(&program->arena, struct ws_site, count + 1);
    program->plain = WS_NEW(&program->arena, bool, count);
    if (!program->loops || !program->sites || !program->plain)
        return false;

    assign_slots(program, &slice->graph);
    for (uint32_t pc = count; pc-- > 0;) {
        struct ws_site *site = &program->sites[pc];
        const struct ws_loop *next = site[1].loop;

        *site = describe_site(program, slice, pc);
        site->crosses = pc + 1 == count || next != site->loop || (next && next->header == pc + 1);
        program->plain[pc] = site->role < WS_ROLE_UNKNOWN && !site->computes && !site->crosses &&
                             !ws_has_amount(&program->kernel->insns[pc]);
    }
    find_bank_patterns(program, &slice->graph);
    for (uint32_t i = 1; i < flow->function_count; i++)
        program->recursive |= (flow->functions[i].callees & ws_function_bit(i)) != 0;
    return true;
}

static bool analyse(struct ws_program *program)
{
    struct ws_arena scratch = {0};
    struct ws_slice *slice = WS_NEW(&scratch, struct ws_slice, 1);
    struct ws_flow flow;
    bool done = slice && ws_flow_build(&flow, program->kernel, &scratch) &&
                ws_slice_build(slice, &flow, &scratch) && describe(program, slice) &&
                ws_find_reliance(slice, &program->arena, &program->reliance);

    if (slice)
        ws_graph_release(&slice->graph);
    ws_arena_free(&scratch);
    return done;
}

warpsim_status ws_program_new(const struct ws_kernel *kernel, struct ws_program **out,
                              warpsim_error *err)
{
    *out = NULL;
    if (kernel->insn_count == 0)
        return ws_fail(err, WARPSIM_EINPUT, "the kernel has no instructions");

    struct ws_program *program = calloc(1, sizeof *program);
    if (program)
        program->kernel = kernel;
    if (!program || !analyse(program)) {
        ws_program_free(program);
        return ws_no_memory(err);
    }
    *out = program;
    return WARPSIM_OK;
}

void ws_program_free(struct ws_program *program)
{
    if (program)
        ws_arena_free(&program->arena);
    free(program);
}

const bool *ws_program_plain(const struct ws_program *program)
{
    return program->plain;
}

bool ws_program_gathers(const struct ws_program *program, uint32_t pc)
{
    return program->sites[pc].gathers;
}
