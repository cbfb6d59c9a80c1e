/* Bulk and tensor copies, which one thread hands to the copy engine. */
#include "base/hash.h"
#include "trace/shape.h"
#include "trace/warp/address.h"

enum {
    MOST_COORDINATES = 5,
    SIZE_UNIT = 16,
    USUAL_TILE_BYTES = 8192,
    MOST_TILE_BYTES = WS_MAX_ACCESS_LINES * WS_LINE_BYTES,
    TILE_PLACE_BITS = 23,
    GROUP_REACH = 256 /* instructions */
};

struct bulk_action {
    struct ws_action action;
    struct ws_value shared, mbarrier, size;
    struct ws_value global[2]; /* an address, or that of the tensor map */
    struct ws_value coordinates[MOST_COORDINATES];
    uint8_t tiles_left; /* for the same mbarrier, this one included */
    bool loads, of_tensor, computes;
};

static uint64_t global_address(const struct bulk_action *bulk, const struct ws_warp_state *warp)
{
    return (uint64_t)ws_value_in(warp, bulk->global[1], 0) << 32 |
           ws_value_in(warp, bulk->global[0], 0);
}

/* The same tile always gets the same place, so that blocks which share it share lines. */
static uint64_t tile_address(const struct bulk_action *bulk, const struct ws_warp_state *warp,
                             uint32_t bytes)
{
    uint64_t map = global_address(bulk, warp), key = 0;
    /* Blocks that build their own maps in a buffer describe the same tensors, in the same order. */
    bool own_map = ws_run_buffer_bytes(warp->run, (uint32_t)(map >> WS_BUFFER_SHIFT)) > 0;
    uint64_t tensor = own_map ? (uint64_t)bulk->loads * bulk->tiles_left : map / 64;
    uint64_t range = WS_RANGE_TENSORS + tensor % WS_TENSOR_RANGES;

    for (unsigned i = 0; i < MOST_COORDINATES; i++)
        key = ws_hash(key + ws_value_in(warp, bulk->coordinates[i], 0));
    return (range << WS_BUFFER_SHIFT) + (key >> (64 - TILE_PLACE_BITS)) * bytes;
}

/* An even share of what the mbarrier still expects; if it has not been told, as the last time. */
static uint32_t tile_bytes(const struct bulk_action *bulk, const struct ws_run *run,
                           const struct ws_mbarrier *mbarrier)
{
    uint32_t all = run->tile_bytes ? run->tile_bytes : USUAL_TILE_BYTES;

    if (mbarrier && mbarrier->bytes > 0)
        all = (uint32_t)mbarrier->bytes;
    return WS_MIN(WS_MAX(all / bulk->tiles_left / SIZE_UNIT, 1) * SIZE_UNIT, MOST_TILE_BYTES);
}

static void copy_values(const struct bulk_action *bulk, struct ws_warp_state *warp,
                        uint64_t address, uint32_t bytes)
{
    struct ws_run *run = warp->run;
    uint32_t offset = ws_value_in(warp, bulk->shared, 0) & run->shared_mask;
    size_t size = WS_MIN(bytes, run->shared_mask + 1 - offset);
    unsigned flags = ws_contents_load(run->contents, address, warp->block->shared + offset, size);

    if (bulk->of_tensor)
        ws_remark(run, WS_REMARK_GUESS, WS_OP_UTMALDG, bulk->action.pc);
    else
        ws_remark_contents(run, flags, address, bulk->action.pc);
}

static void describe(const struct bulk_action *bulk, uint64_t address, uint32_t bytes,
                     struct ws_access *access)
{
    access->space = WS_SPACE_GLOBAL;
    access->kind = bulk->loads ? WS_ACCESS_BULK_LOAD : WS_ACCESS_BULK_STORE;
    access->lane_bytes = SIZE_UNIT;
    access->bypasses_l1 = true;
    access->read_only = false;
    ws_shape_range(address, bytes, access);
}

static void check_range(const struct bulk_action *bulk, struct ws_run *run, uint64_t address,
                        uint32_t bytes)
{
    const uint64_t ends[WS_LANES] = {address, address + bytes - 1};

    if (ws_contents_outside(run->contents, ends, 3, 1))
        ws_remark_contents(run, WS_CONTENTS_OUTSIDE, address, bulk->action.pc);
}

static WS_HANDLER(run_bulk)
{
    const struct bulk_action *bulk = (const struct bulk_action *)action;
    struct ws_run *run = warp->run;
    struct ws_mbarrier *mbarrier = NULL;
    uint32_t bytes = (ws_value_in(warp, bulk->size, 0) & 0xffff) * SIZE_UNIT;
    uint64_t address = global_address(bulk, warp);

    if (!lanes || (!bytes && !bulk->of_tensor))
        return 0;
    step->mbarrier = ws_shared_offset(ws_value_in(warp, bulk->mbarrier, 0));
    if (bulk->loads && run->program->has_mbarriers)
        mbarrier = ws_mbarrier_at(warp->block, step->mbarrier);
    if (bulk->of_tensor) {
        bytes = tile_bytes(bulk, run, mbarrier);
        address = tile_address(bulk, warp, bytes);
        ws_remark(run, WS_REMARK_TENSOR_MAP, 0, action->pc);
    } else {
        check_range(bulk, run, address, bytes);
    }
    describe(bulk, address, bytes, &step->access);
    if (bulk->computes)
        copy_values(bulk, warp, address, bytes);
    if (!mbarrier)
        return WS_STEP_ACCESSED;

    if (bulk->of_tensor && mbarrier->bytes > 0)
        run->tile_bytes = bytes;
    if (!bulk->of_tensor || mbarrier->bytes > 0)
        mbarrier->bytes = (int32_t)((uint32_t)mbarrier->bytes - bytes);
    mbarrier->tiles_came |= bulk->of_tensor && bulk->tiles_left == 1;
    return WS_STEP_ACCESSED | WS_STEP_ARRIVED | ws_mbarrier_settle(warp->block, mbarrier);
}

/* Tensor loads with no other use of an mbarrier between them are taken to signal the same one. */
static unsigned count_tiles(const struct ws_binder *binder)
{
    const struct ws_program *program = binder->run->program;
    uint32_t end = WS_MIN(binder->pc + GROUP_REACH, program->kernel->insn_count);
    unsigned tiles = 1;

    for (uint32_t pc = binder->pc + 1; pc < end && tiles < UINT8_MAX; pc++) {
        if (program->sites[pc].role == WS_ROLE_MBARRIER)
            break;
        tiles += program->kernel->insns[pc].opcode == WS_OP_UTMALDG;
    }
    return tiles;
}

static struct ws_value word_of(const struct ws_binder *binder, unsigned index, unsigned word)
{
    const struct ws_operand *operand = &binder->insn->operands[index];

    if (index >= binder->insn->operand_count || word >= ws_bulk_words(binder->insn, index))
        return (struct ws_value){0};
    return ws_bind_register(binder, WS_OPERAND_UREG,
                            operand->kind == WS_OPERAND_ADDRESS ? operand->ureg : operand->reg,
                            word);
}

struct ws_action *ws_bind_bulk(struct ws_binder *binder)
{
    struct bulk_action *bulk = WS_NEW_ACTION(binder, struct bulk_action, run_bulk);

    if (!bulk)
        return NULL;
    bulk->loads = ws_spaces_written(binder->insn, WS_ROLE_BULK) != 0;
    bulk->of_tensor = ws_is_tensor_copy(binder->insn);
    bulk->computes = binder->site->computes;
    bulk->tiles_left = (uint8_t)(bulk->loads && bulk->of_tensor ? count_tiles(binder) : 1);

    unsigned shared = !bulk->loads && !bulk->of_tensor;
    bulk->shared = word_of(binder, shared, 0);
    bulk->global[0] = word_of(binder, !shared, 0);
    bulk->global[1] = word_of(binder, !shared, 1);
    bulk->size = word_of(binder, 2, 0);
    if (bulk->loads)
        bulk->mbarrier = word_of(binder, 0, 1);
    for (unsigned i = 0; bulk->of_tensor && i < MOST_COORDINATES; i++)
        bulk->coordinates[i] = word_of(binder, 0, 1U + bulk->loads + i);
    return &bulk->action;
}
