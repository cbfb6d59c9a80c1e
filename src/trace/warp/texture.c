/* Textures and surfaces, as accesses to one image whose lines are tiles of texels. */
#include "trace/shape.h"
#include "trace/warp/bind.h"

#include <string.h>

enum {
    MOST_DIMENSIONS = 3,
    SIDE_BITS = 13, /* coordinates wrap round here */
    TILE_WIDTH = 8,
    TILE_HEIGHT = 4
};

struct texture_action {
    struct ws_action action;
    struct ws_value coordinates[MOST_DIMENSIONS];
    uint8_t dimensions, kind, bytes;
    bool real;     /* coordinates */
    bool in_bytes; /* the first coordinate */
    bool computes;
};

static uint64_t coordinate(const struct texture_action *texture, const struct ws_warp_state *warp,
                           unsigned axis, unsigned lane)
{
    uint32_t bits = ws_value_in(warp, texture->coordinates[axis], lane);
    float real;

    memcpy(&real, &bits, sizeof real);
    if (texture->real)
        return real > 0 && real < 0x1p31F ? (uint64_t)real : 0;
    if ((int32_t)bits < 0)
        return 0;
    return axis == 0 && texture->in_bytes ? bits / texture->bytes : bits;
}

static uint64_t texel_number(const struct texture_action *texture, const struct ws_warp_state *warp,
                             unsigned lane)
{
    const uint64_t side = UINT64_C(1) << SIDE_BITS;
    uint64_t x = coordinate(texture, warp, 0, lane);

    if (texture->dimensions == 1)
        return x;
    x %= side;

    uint64_t y = coordinate(texture, warp, 1, lane) % side;
    uint64_t z = coordinate(texture, warp, 2, lane) % 1024;
    uint64_t tile = (z * side + y) / TILE_HEIGHT * (side / TILE_WIDTH) + x / TILE_WIDTH;
    return (tile * TILE_HEIGHT + y % TILE_HEIGHT) * TILE_WIDTH + x % TILE_WIDTH;
}

static WS_HANDLER(run_texture)
{
    const struct texture_action *texture = (const struct texture_action *)action;
    uint64_t addresses[WS_LANES] = {0};

    if (!lanes)
        return 0;
    WS_EACH_BIT (i, lanes)
        addresses[i] = ((uint64_t)WS_RANGE_TEXTURES << WS_BUFFER_SHIFT) +
                       texel_number(texture, warp, i) * texture->bytes;
    step->access.space = WS_SPACE_GLOBAL;
    step->access.kind = texture->kind;
    step->access.lane_bytes = texture->bytes;
    step->access.bypasses_l1 = false;
    step->access.read_only = texture->kind == WS_ACCESS_LOAD;
    ws_shape_global(warp->run->timing, addresses, lanes, &step->access);
    ws_remark(warp->run, WS_REMARK_TEXTURE, 0, action->pc);
    if (texture->computes)
        ws_guess_results(warp, action->pc, lanes);
    return WS_STEP_ACCESSED;
}

/* The coordinates are the first words of the source registers. */
static void bind_coordinates(const struct ws_binder *binder, struct texture_action *texture)
{
    const struct ws_insn *insn = binder->insn;
    unsigned found = 0;

    for (unsigned i = 0; i < insn->operand_count; i++) {
        const struct ws_operand *operand = &insn->operands[i];

        if (operand->kind == WS_OPERAND_ADDRESS ||
            (operand->kind == WS_OPERAND_OTHER && operand->value > 0)) {
            int64_t given = operand->kind == WS_OPERAND_ADDRESS ? operand->width : operand->value;

            texture->dimensions = (uint8_t)WS_MIN(given, MOST_DIMENSIONS);
        }
        if (operand->flags & WS_WRITTEN ||
            (operand->kind != WS_OPERAND_REG && operand->kind != WS_OPERAND_ADDRESS))
            continue;
        for (unsigned word = 0; word < operand->width && found < MOST_DIMENSIONS; word++)
            texture->coordinates[found++] =
                ws_bind_register(binder, WS_OPERAND_REG, operand->reg, word);
    }
    texture->dimensions = WS_MAX(texture->dimensions, 1);
    for (unsigned axis = texture->dimensions; axis < MOST_DIMENSIONS; axis++)
        texture->coordinates[axis] = (struct ws_value){0};
}

static enum ws_access_kind kind_of(enum ws_opcode opcode)
{
    if (opcode == WS_OP_SUST)
        return WS_ACCESS_STORE;
    if (opcode == WS_OP_SUATOM)
        return WS_ACCESS_ATOMIC;
    return opcode == WS_OP_SURED ? WS_ACCESS_REDUCTION : WS_ACCESS_LOAD;
}

struct ws_action *ws_bind_texture(struct ws_binder *binder)
{
    const struct ws_insn *insn = binder->insn;
    struct texture_action *texture = WS_NEW_ACTION(binder, struct texture_action, run_texture);
    bool surface = ws_opcodes[insn->opcode].form == WS_FORM_SURFACE;

    if (!texture)
        return NULL;
    bind_coordinates(binder, texture);
    texture->kind = (uint8_t)kind_of(insn->opcode);
    texture->bytes = insn->access_bytes == 12 ? 16 : WS_MAX(insn->access_bytes, 1);
    texture->real = !surface && insn->opcode != WS_OP_TLD;
    texture->in_bytes = ws_has_modifier(insn, WS_MOD_BA);
    texture->computes = binder->site->computes;
    return &texture->action;
}
