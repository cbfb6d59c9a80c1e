#include "sim/sm/cost.h"

#include "analysis/role.h"
#include "load/target.h"
#include "sim/sm/adu.h"
#include "sim/sm/banks.h"
#include "sim/sm/pipes.h"

bool ws_is_substitute(const warpsim_arch *arch, const struct ws_kernel *kernel)
{
    return kernel->info.sm && !ws_target_runs((struct ws_target){.sm = kernel->info.sm}, arch->sm);
}

static void plan_await(const struct ws_insn *insn, unsigned queue, struct ws_cost *row)
{
    row->role = WS_KIND_AWAIT;
    row->queue = (uint8_t)queue;
    for (unsigned i = 0; i < insn->operand_count; i++) {
        if (insn->operands[i].kind == WS_OPERAND_IMM)
            row->keep = (uint8_t)insn->operands[i].value;
        else if (insn->operands[i].kind == WS_OPERAND_SET)
            row->wait_mask |= (uint8_t)(insn->operands[i].value & ((1 << WS_SCOREBOARDS) - 1));
    }
}

/* Thread indices are kept beside shared memory, and reading one takes a pass over its banks. */
static bool reads_thread_index(const struct ws_insn *insn)
{
    const struct ws_operand *source = &insn->operands[1];

    return insn->opcode == WS_OP_S2R && source->kind == WS_OPERAND_SPECIAL &&
           source->value <= WS_SR_TID_Z;
}

static void plan_role(const struct ws_insn *insn, bool plain, struct ws_cost *row)
{
    if (insn->untimed)
        row->role = WS_KIND_UNTIMED;
    else if (row->async.unit != WS_ASYNC_NONE && insn->op_class != WS_CLASS_WGMMA)
        row->role = WS_KIND_ASYNC;
    else if (insn->opcode == WS_OP_LDGDEPBAR)
        row->role = WS_KIND_COMMIT;
    else if (insn->opcode == WS_OP_DEPBAR && insn->operands[0].kind == WS_OPERAND_SCOREBOARD)
        plan_await(insn, insn->operands[0].reg % WS_SCOREBOARDS, row);
    else if (insn->opcode == WS_OP_WARPGROUP && ws_has_modifier(insn, WS_MOD_DEPBAR))
        plan_await(insn, WS_WGMMA_QUEUE, row);
    else if (insn->opcode == WS_OP_MEMBAR && !ws_has_modifier(insn, WS_MOD_CTA))
        row->role = WS_KIND_FENCE;
    else if (insn->opcode == WS_OP_NANOSLEEP && ws_has_amount(insn))
        row->role = WS_KIND_SLEEP;
    else if (insn->op_class == WS_CLASS_WGMMA)
        row->role = WS_KIND_WGMMA;
    else if (insn->op_class == WS_CLASS_MEMORY || insn->op_class == WS_CLASS_TEXTURE)
        row->role = WS_KIND_MEMORY;
    else if (insn->op_class == WS_CLASS_SHUFFLE || reads_thread_index(insn))
        row->role = WS_KIND_SHUFFLE;
    else
        row->role = plain ? WS_KIND_PLAIN : WS_KIND_TRACED;
}

/* Yielding costs a cycle only from Volta on. */
static void plan_control_code(const struct ws_control *control, bool lowered, struct ws_cost *row)
{
    row->stall = (uint8_t)WS_MAX(control->stall, control->yield && !lowered ? 2 : 1);
    row->pairs = control->pairs;
    row->yield = control->yield;
    row->wait_mask |= control->wait_mask;
    row->write_scoreboard = control->write_scoreboard;
    row->read_scoreboard = control->read_scoreboard;
}

/* What a warp waits for the branch unit, beyond the stall count and the cost of a jump. */
static double resolve_cycles(const struct ws_timing *timing, const struct ws_insn *insn)
{
    switch (insn->opcode) {
    case WS_OP_BSYNC:
        return timing->issue_converge_cycles;
    case WS_OP_YIELD:
        return timing->issue_yield_cycles;
    case WS_OP_RET:
    case WS_OP_BRX:
    case WS_OP_JMX:
        return timing->issue_indirect_cycles;
    default:
        return 0;
    }
}

static enum ws_handover handover_of(const struct ws_program *program, uint32_t pc)
{
    const struct ws_insn *insn = &program->kernel->insns[pc];
    const struct ws_site *site = &program->sites[pc];

    if (insn->opcode == WS_OP_ATOMS && ws_has_modifier(insn, WS_MOD_SPIN) && site->common)
        return WS_HANDOVER_WORD;
    if (!program->looks_back || site->role != WS_ROLE_LOAD ||
        !(ws_spaces_read(insn, site->role) & WS_IN_GLOBAL))
        return WS_HANDOVER_NONE;
    return ws_is_coherent(insn) ? WS_HANDOVER_PARTS : WS_HANDOVER_INPUT;
}

/* Arithmetic that follows a barrier issues before the warp blocks. Returns its cycles. */
static uint16_t cycles_deferred(const struct ws_job *job, const struct ws_cost *rows, uint32_t pc)
{
    unsigned issued_at = rows[pc].stall;

    while (issued_at < job->arch->timing.barrier_defer_cycles && ++pc < job->kernel->insn_count &&
           !rows[pc].wait_mask && ws_reads_at_issue(rows[pc].op_class))
        issued_at += rows[pc].stall;
    return (uint16_t)issued_at;
}

warpsim_status ws_kernel_cost_new(const struct ws_job *job, const struct ws_kernel_cost **out)
{
    const struct ws_kernel *kernel = job->kernel;
    const struct ws_timing *timing = &job->arch->timing;
    const bool *plain = ws_program_plain(job->program);
    bool substitute = ws_is_substitute(job->arch, kernel);
    bool scheduled = kernel->has_control_codes && !substitute;
    const struct ws_family *family = ws_family_of(kernel->info.sm);
    bool lowered = family->is_lowered;
    struct ws_kernel_cost *plan = WS_NEW(job->arena, struct ws_kernel_cost, 1);
    struct ws_cost *rows = WS_NEW(job->arena, struct ws_cost, kernel->insn_count + 1);

    if (!plan || !rows)
        return ws_no_memory(job->err);
    for (uint32_t pc = 0; pc < kernel->insn_count; pc++) {
        const struct ws_insn *insn = &kernel->insns[pc];
        struct ws_cost *row = &rows[pc];

        row->stall =
            insn->op_class == WS_CLASS_BRANCH ? (uint8_t)timing->issue_branch_wait_cycles : 1;
        row->write_scoreboard = row->read_scoreboard = WS_NO_SCOREBOARD;
        WS_TRY(ws_plan_pipe(job, insn, (substitute && !lowered) || !kernel->info.sm, row));
        row->async = ws_plan_async(job, pc);
        plan_role(insn, plain[pc], row);
        row->idle_passes = insn->opcode == WS_OP_LDS || insn->opcode == WS_OP_STS;
        row->adds_floats = row->role == WS_KIND_MEMORY && ws_has_modifier(insn, WS_MOD_RN);
        row->handover = handover_of(job->program, pc);
        plan->counts_results |= row->role == WS_KIND_AWAIT;
        row->pairs = timing->issue_width >= 2 && row->slots == 1 &&
                     row->op_class != WS_CLASS_BRANCH && row->op_class != WS_CLASS_BARRIER;
        if (scheduled)
            plan_control_code(&insn->control, lowered, row);
        row->stall = (uint8_t)(row->stall + resolve_cycles(timing, insn));
    }
    for (uint32_t pc = 0; pc < kernel->insn_count; pc++)
        if (rows[pc].op_class == WS_CLASS_BARRIER)
            rows[pc].overlap =
                (uint8_t)(scheduled ? cycles_deferred(job, rows, pc) - rows[pc].stall : 0);
    if (scheduled && family->marks_reuse && timing->issue_register_banks > 0)
        (lowered ? ws_plan_bank_holds : ws_plan_banks)(job, rows);
    ws_plan_adu(job, rows);
    plan->rows = rows;
    plan->scheduled = scheduled;
    *out = plan;
    if (scheduled && !lowered)
        return WARPSIM_OK;
    /* Kepler's control codes leave results of variable latency to the hardware. */
    plan->dependences = ws_find_dependences(job, &plan->register_ids);
    return plan->dependences ? WARPSIM_OK : ws_no_memory(job->err);
}
