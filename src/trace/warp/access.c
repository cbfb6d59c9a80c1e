#include "trace/warp/access.h"

#include "trace/warp/faults.h"
#include "trace/warp/shapes.h"

#define ACCESS ((const struct ws_access_action *)action)

WS_INLINE void describe(const struct ws_access_action *access, enum ws_space space,
                        struct ws_access *out)
{
    out->space = (uint8_t)space;
    out->kind = access->kind;
    out->lane_bytes = access->bytes;
    out->bypasses_l1 = access->bypasses_l1;
    out->read_only = access->read_only;
}

static WS_HANDLER(run_global)
{
    lanes &= ws_passing(warp, ACCESS->reads);
    if (!lanes)
        return 0;
    describe(ACCESS, WS_SPACE_GLOBAL, &step->access);
    ws_access_global(warp, &ACCESS->address, lanes, action->pc, &step->access);
    return WS_STEP_ACCESSED;
}

static WS_HANDLER(run_shared)
{
    if (!lanes)
        return 0;
    describe(ACCESS, WS_SPACE_SHARED, &step->access);
    if (ACCESS->counts_alike)
        step->access.kind = WS_ACCESS_STORE;

    uint32_t reach = ws_access_shared(warp, &ACCESS->address, lanes, ACCESS->matrices, action->pc,
                                      &step->access);
    step->access.kind = ACCESS->kind;
    warp->passes[ACCESS->bank_pattern] = (struct ws_passes){
        step->access.wavefronts, step->access.ideal_wavefronts, step->access.lanes,
        warp->registers.slots[ACCESS->address.low].lane[ws_first_lane(lanes)]
            << ACCESS->address.shift,
        reach};
    return WS_STEP_ACCESSED;
}

static WS_HANDLER(run_same_pattern)
{
    const struct ws_passes *passes = &warp->passes[ACCESS->bank_pattern];
    struct ws_access *access = &step->access;
    uint32_t first =
        ws_shared_offset(passes->first + (uint32_t)ws_address_base(warp, &ACCESS->address));

    if (first & (ACCESS->bytes - 1U) || first + passes->reach > warp->run->shared.given_end)
        ws_check_shared(warp, &ACCESS->address, lanes, ACCESS->bytes, action->pc);
    describe(ACCESS, WS_SPACE_SHARED, access);
    access->lanes = passes->lanes;
    access->wavefronts = passes->wavefronts;
    access->ideal_wavefronts = passes->ideal_wavefronts;
    access->sector_count = access->line_count = 0;
    return WS_STEP_ACCESSED;
}

static WS_HANDLER(run_local)
{
    if (!lanes)
        return 0;
    describe(ACCESS, WS_SPACE_LOCAL, &step->access);
    ws_access_local(warp, &ACCESS->address, lanes, action->pc, &step->access);
    return WS_STEP_ACCESSED;
}

static ws_handler *const shapers[] = {
    [WS_SPACE_GLOBAL] = run_global, [WS_SPACE_LOCAL] = run_local, [WS_SPACE_SHARED] = run_shared};

static void move_values(const struct ws_access_action *access, struct ws_warp_state *warp,
                        enum ws_space space, uint32_t lanes)
{
    if (access->matrices)
        ws_move_matrices(access, warp);
    else if (access->kind == WS_ACCESS_LOAD)
        ws_load_values(access, warp, space, lanes);
    else if (access->kind == WS_ACCESS_STORE)
        ws_store_values(access, warp, space, lanes);
    else
        ws_update_values(access, warp, space, lanes);
}

/* The shape comes first, since a load may overwrite its own address. */
static WS_HANDLER(run_with_values)
{
    unsigned flags = ACCESS->shape(action, warp, lanes, step);

    if (lanes)
        move_values(ACCESS, warp, ACCESS->space, lanes);
    if (ACCESS->transfer->spins) /* a pass to read and one to write, whatever the conflicts */
        step->access.wavefronts = step->access.ideal_wavefronts *= 2;
    return flags;
}

static uint32_t count_peer_sectors(const struct ws_action *action, const struct ws_warp_state *warp,
                                   uint32_t lanes)
{
    uint32_t sectors[WS_LANES], count = 0;

    WS_EACH_BIT (i, lanes) {
        uint32_t address = (uint32_t)ws_address_in(warp, &ACCESS->address, i), found = 0;

        sectors[count] = address / WS_SECTOR_BYTES;
        while (sectors[found] != sectors[count])
            found++;
        count += found == count && ws_is_in_peer(warp->block, address);
    }
    return count;
}

/* Where lanes lie in different spaces, the step tells of the last of them. */
static WS_HANDLER(run_generic)
{
    uint32_t in_space[WS_COUNT(shapers)] = {0};
    unsigned flags = 0;

    WS_EACH_BIT (i, lanes)
        in_space[ws_generic_space(ws_address_in(warp, &ACCESS->address, i))] |= 1U << i;
    step->peer_sectors =
        ws_has_peers(warp->run) ? count_peer_sectors(action, warp, in_space[WS_SPACE_SHARED]) : 0;
    for (unsigned space = WS_COUNT(shapers); space-- > 0;) {
        flags |= shapers[space](action, warp, in_space[space], step);
        if (in_space[space] && ACCESS->transfer)
            move_values(ACCESS, warp, space, in_space[space]);
    }
    return flags;
}

/* Lanes that do not read still write zeros to shared memory. */
static WS_HANDLER(run_copy)
{
    const struct ws_copy_action *copy = (const struct ws_copy_action *)action;
    struct ws_access *access = &step->access;

    if (!lanes)
        return 0;
    if (!run_global(action, warp, lanes, step)) {
        describe(ACCESS, WS_SPACE_GLOBAL, access);
        access->lanes = 0;
        access->sector_count = access->line_count = 0;
    }
    ws_access_shared(warp, &copy->to, lanes, 0, action->pc, access);
    if (ACCESS->transfer)
        ws_copy_values(copy, warp, lanes, lanes & ws_passing(warp, ACCESS->reads));
    return WS_STEP_ACCESSED;
}

static enum ws_access_kind kind_of(const struct ws_insn *insn, enum ws_role role)
{
    const struct ws_operand *result = ws_result(insn, false);

    switch (role) {
    case WS_ROLE_LOAD:
        return WS_ACCESS_LOAD;
    case WS_ROLE_STORE:
        return WS_ACCESS_STORE;
    case WS_ROLE_COPY:
        return WS_ACCESS_COPY;
    case WS_ROLE_PREFETCH:
        return WS_ACCESS_PREFETCH;
    default:
        return (result && result->reg != WS_ZERO_REG) || ws_has_modifier(insn, WS_MOD_CAST)
                   ? WS_ACCESS_ATOMIC
                   : WS_ACCESS_REDUCTION;
    }
}

static unsigned space_of(const struct ws_insn *insn, enum ws_role role)
{
    unsigned spaces = ws_spaces_read(insn, role);

    spaces = spaces ? spaces : ws_spaces_written(insn, role);
    if (spaces == WS_IN_GENERIC)
        return WS_GENERIC;
    return spaces ? (unsigned)__builtin_ctz(spaces) : WS_SPACE_GLOBAL;
}

static const struct ws_transfer *bind_transfer(struct ws_binder *binder)
{
    const struct ws_insn *insn = binder->insn;
    struct ws_transfer *transfer = WS_NEW(&binder->run->arena, struct ws_transfer, 1);
    unsigned results = 0, sources = 0;

    if (!transfer)
        return NULL;
    for (unsigned word = 0; word < WS_MAX_WORDS; word++)
        transfer->results[word] = WS_SLOT_DISCARD;
    for (unsigned i = 0; i < insn->operand_count; i++) {
        const struct ws_operand *operand = &insn->operands[i];

        if (operand->kind != WS_OPERAND_REG && operand->kind != WS_OPERAND_UREG)
            continue;
        for (unsigned word = 0; word < operand->width; word++)
            if (operand->flags & WS_WRITTEN && results < WS_MAX_WORDS)
                transfer->results[results++] = ws_bind_target(binder, operand, word).slot;
            else if (!(operand->flags & WS_WRITTEN) && sources < WS_MAX_WORDS)
                transfer->sources[sources++] = ws_bind_value(binder, operand, word).slot;
    }
    transfer->extends_sign = ws_has_modifier(insn, WS_MOD_S8) || ws_has_modifier(insn, WS_MOD_S16);
    transfer->transposes = ws_has_modifier(insn, WS_MOD_MT88);
    if (binder->site->role == WS_ROLE_ATOMIC)
        ws_bind_atomic(binder, transfer);
    return transfer;
}

static void bind_manner(const struct ws_binder *binder, struct ws_access_action *access)
{
    const struct ws_insn *insn = binder->insn;
    const struct ws_operand *last = &insn->operands[WS_MAX(insn->operand_count, 1) - 1];
    enum ws_role role = binder->site->role;

    access->space = (uint8_t)space_of(insn, role);
    access->kind = (uint8_t)kind_of(insn, role);
    access->bytes = insn->access_bytes ? insn->access_bytes : 4;
    access->reads = ws_bind_test(last->flags & WS_WRITTEN ? NULL : last);
    access->read_only = ws_has_modifier(insn, WS_MOD_CONSTANT);
    access->bypasses_l1 = ws_is_coherent(insn) || ws_has_modifier(insn, WS_MOD_BYPASS) ||
                          ws_has_modifier(insn, WS_MOD_PF2);
    access->counts_alike = ws_has_modifier(insn, WS_MOD_POPC);
    if (ws_opcodes[insn->opcode].form == WS_FORM_FRAGMENTS)
        access->matrices =
            ws_has_modifier(insn, WS_MOD_4) ? 4 : 1 + ws_has_modifier(insn, WS_MOD_2);
}

static ws_handler *shaper_for(const struct ws_binder *binder, unsigned space)
{
    if (binder->site->repeats_pattern && binder->run->timing->bank_rule != WS_BANKS_KEPLER)
        return run_same_pattern;
    return space == WS_GENERIC ? run_generic : shapers[space];
}

struct ws_action *ws_bind_access(struct ws_binder *binder)
{
    const struct ws_insn *insn = binder->insn;
    bool copies = binder->site->role == WS_ROLE_COPY;
    struct ws_access_action *access = ws_new_action(
        binder, copies ? sizeof(struct ws_copy_action) : sizeof(struct ws_access_action), run_copy);

    if (!access)
        return NULL;
    bind_manner(binder, access);
    access->address = ws_bind_address(binder, ws_operand_of_kind(insn, WS_OPERAND_ADDRESS, copies));
    if (binder->site->computes) {
        access->transfer = bind_transfer(binder);
        if (!access->transfer)
            return NULL;
    }
    if (copies)
        ((struct ws_copy_action *)access)->to =
            ws_bind_address(binder, ws_operand_of_kind(insn, WS_OPERAND_ADDRESS, 0));
    access->bank_pattern = binder->site->bank_pattern;
    access->shape = copies ? run_copy : shaper_for(binder, access->space);
    access->action.run = access->transfer && !copies && access->space != WS_GENERIC
                             ? run_with_values
                             : access->shape;
    return &access->action;
}

void ws_drop_values(struct ws_action *action)
{
    struct ws_access_action *access = (struct ws_access_action *)action;

    access->transfer = NULL;
    action->run = access->shape;
}
