#include "trace/steering.h"

#include "trace/visit.h"
#include "trace/warp/reads.h"

#include <stdlib.h>

enum { DEFAULT_BUDGET = 400000 };

bool ws_is_steered(const struct ws_program *program, bool by_checks)
{
    for (uint32_t pc = 0; pc < program->kernel->insn_count; pc++) {
        const struct ws_site *site = &program->sites[pc];

        if (site->computes && (by_checks || !site->for_checks) && ws_role_accesses(site->role) &&
            (site->role == WS_ROLE_BULK ||
             ws_spaces_read(&program->kernel->insns[pc], site->role) & WS_IN_GLOBAL))
            return true;
    }
    return false;
}

static warpsim_extent widen(const struct ws_read_span *span, const struct ws_buffer *buffer,
                            const struct ws_visit *visit, bool moves)
{
    uint64_t margin = visit->saw_all_blocks ? 0 : (span->end - span->first) / WS_SPAN_MARGIN_SHARE;
    uint64_t first = (span->first - WS_MIN(span->first, margin)) / WS_LINE_BYTES * WS_LINE_BYTES;
    uint64_t end = (span->end + margin + WS_LINE_BYTES - 1) / WS_LINE_BYTES * WS_LINE_BYTES;

    end = visit->cut_short && moves ? buffer->info.bytes : WS_MIN(end, buffer->info.bytes);
    return (warpsim_extent){.address = buffer->address + first, .bytes = end - first};
}

static int by_address(const void *left, const void *right)
{
    const warpsim_extent *a = left, *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

/* Joins those that meet, and returns how many are left. */
static size_t merge(warpsim_extent *items, size_t count)
{
    size_t kept = 0;

    qsort(items, count, sizeof *items, by_address);
    for (size_t i = 0; i < count; i++) {
        warpsim_extent *last = kept ? &items[kept - 1] : NULL;

        if (!last || items[i].address > last->address + last->bytes) {
            items[kept++] = items[i];
            continue;
        }
        last->bytes = WS_MAX(last->bytes, items[i].address + items[i].bytes - last->address);
        last->only_branches &= items[i].only_branches;
        last->only_checks &= items[i].only_checks;
    }
    return kept;
}

static void list_extents(const struct ws_run *run, const struct ws_visit *visit,
                         struct ws_extents *out)
{
    const struct ws_address_space *space = &run->bound.space;
    bool only_branches = !run->program->reliance.shapes_work;

    for (uint32_t i = 0; i < space->zone_count; i++) {
        const struct ws_buffer *buffer = space->zones[i].buffer;
        warpsim_extent *items = out->items + out->count;
        size_t count = 0;

        for (const struct ws_read_span *span = run->reads->by_buffer[buffer - space->buffers]; span;
             span = span->next) {
            const struct ws_site *site = &run->program->sites[span->pc];
            bool moves = !site->common || site->role != WS_ROLE_ATOMIC;

            items[count] = widen(span, buffer, visit, moves);
            items[count].only_branches = only_branches || site->for_checks;
            items[count].no_gathers = !visit->gathered;
            items[count++].only_checks = site->for_checks;
        }
        out->count += merge(items, count);
    }
}

static warpsim_status trace_reads(struct ws_run *run, uint64_t budget, struct ws_arena *arena,
                                  struct ws_extents *out, warpsim_error *err)
{
    struct ws_visit visit = {.budget = budget ? budget : DEFAULT_BUDGET};

    run->reads = WS_NEW(&run->arena, struct ws_read_log, 1);
    if (!run->reads)
        return ws_no_memory(err);
    run->reads->by_buffer =
        WS_NEW(&run->arena, struct ws_read_span *, run->bound.space.buffer_count + 1);
    if (!run->reads->by_buffer)
        return ws_no_memory(err);
    visit.discoveries = &run->reads->discoveries;
    WS_TRY(ws_visit_blocks(run, &visit, err));

    out->items = WS_NEW(arena, warpsim_extent, run->reads->span_count + 1);
    if (!out->items || run->reads->out_of_memory)
        return ws_no_memory(err);
    list_extents(run, &visit, out);
    return WARPSIM_OK;
}

warpsim_status ws_find_steering(const struct ws_program *program, const warpsim_arch *arch,
                                const warpsim_launch *launch, struct ws_arena *arena,
                                struct ws_extents *out, struct ws_notes *notes, warpsim_error *err)
{
    struct ws_run *run;

    if (!ws_is_steered(program, true))
        return WARPSIM_OK;
    WS_TRY(ws_run_new(program, arch, launch, &run, err));

    warpsim_status status =
        trace_reads(run, (uint64_t)launch->options[WARPSIM_OPT_BUDGET], arena, out, err);
    ws_run_notes(run, notes);
    ws_run_free(run);
    return status == WARPSIM_OK && notes->out_of_memory ? ws_no_memory(err) : status;
}
