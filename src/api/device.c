#include "sim/device.h"
#include "api/handles.h"
#include "api/require.h"

#include <math.h>
#include <stdlib.h>

warpsim_status warpsim_device_new(const warpsim_arch *arch, warpsim_device **out,
                                  warpsim_error *err)
{
    *out = NULL;
    WS_REQUIRE(arch, err);
    *out = calloc(1, sizeof **out);
    if (!*out)
        return ws_no_memory(err);
    (*out)->arch = arch;
    return WARPSIM_OK;
}

warpsim_status warpsim_device_predict(warpsim_device *device, const warpsim_kernel *kernel,
                                      const warpsim_launch *launch, warpsim_result **out,
                                      warpsim_error *err)
{
    *out = NULL;
    WS_REQUIRE(device, err);
    WS_REQUIRE(kernel, err);
    WS_REQUIRE(launch, err);

    warpsim_result *result = calloc(1, sizeof *result);
    WS_TRY(ws_hand_over(result ? ws_predict(device->arch, device, &kernel->code, kernel->program,
                                            launch, &result->prediction, err)
                               : ws_no_memory(err),
                        result, out));
    warpsim_device_advance(device, *out);
    return WARPSIM_OK;
}

warpsim_status warpsim_device_copy(const warpsim_device *device, warpsim_device **out,
                                   warpsim_error *err)
{
    *out = NULL;
    WS_REQUIRE(device, err);
    WS_TRY(warpsim_device_new(device->arch, out, err));
    **out = *device;
    return WARPSIM_OK;
}

/* Returns how many pieces the extents fall into. */
static size_t move_extents(const struct ws_extent *extents, size_t count, const warpsim_move *moves,
                           size_t move_count, struct ws_extent pieces[WS_MOST_EXTENTS])
{
    static const warpsim_move none = {0, 0};
    size_t made = 0;

    if (!moves || !move_count) {
        moves = &none;
        move_count = 1;
    }
    for (const struct ws_extent *extent = extents; extent < extents + count; extent++) {
        for (size_t i = move_count; i-- > 0 && made < WS_MOST_EXTENTS;) {
            uint64_t shift = moves[i].to / WS_LINE_BYTES - moves[i].from / WS_LINE_BYTES;
            struct ws_extent piece = *extent;

            if (i > 0)
                piece.first = WS_MAX(piece.first, moves[i].from / WS_LINE_BYTES);
            if (i + 1 < move_count)
                piece.end = WS_MIN(piece.end, moves[i + 1].from / WS_LINE_BYTES);
            if (piece.first >= piece.end)
                continue;
            piece.first += shift;
            piece.end += shift;
            pieces[made] = piece;
            made += piece.first < piece.end;
        }
    }
    return made;
}

void warpsim_device_advance_moved(warpsim_device *device, const warpsim_result *result,
                                  const warpsim_move *moves, size_t count)
{
    const struct ws_launch_lines *lines = device && result ? result->prediction.lines : NULL;
    struct ws_extent pieces[WS_MOST_EXTENTS];

    if (lines)
        ws_residency_add(&device->l2, &device->arch->timing, pieces,
                         move_extents(lines->left, lines->left_count, moves, count, pieces));
}

double warpsim_device_resident_moved(const warpsim_device *device, const warpsim_result *result,
                                     const warpsim_move *moves, size_t count)
{
    const struct ws_launch_lines *lines = device && result ? result->prediction.lines : NULL;
    struct ws_extent pieces[WS_MOST_EXTENTS];

    if (!lines)
        return NAN;
    return ws_resident_share(&device->l2, pieces,
                             move_extents(lines->used, lines->used_count, moves, count, pieces));
}

void warpsim_device_advance(warpsim_device *device, const warpsim_result *result)
{
    warpsim_device_advance_moved(device, result, NULL, 0);
}

double warpsim_device_resident(const warpsim_device *device, const warpsim_result *result)
{
    return warpsim_device_resident_moved(device, result, NULL, 0);
}

void warpsim_device_touch(warpsim_device *device, uint64_t address, uint64_t bytes, int written)
{
    uint64_t first = address / WS_LINE_BYTES;
    struct ws_extent extent = {.first = first,
                               .end = first + bytes / WS_LINE_BYTES + 1,
                               .density = 1,
                               .copies = 1,
                               .dirty = written != 0};

    if (device && bytes)
        ws_residency_add(&device->l2, &device->arch->timing, &extent, 1);
}

void warpsim_device_free(warpsim_device *device)
{
    free(device);
}
