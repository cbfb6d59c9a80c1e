#include "validate/profile.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define FROM_DRIVER "documented: reported by the driver"

struct ws_value_text ws_profile_value(const warpsim_arch *arch, const char *path)
{
    const char *word = warpsim_arch_text(arch, path);
    struct ws_value_text value;

    if (word)
        snprintf(value.text, sizeof value.text, "%s", word);
    else
        snprintf(value.text, sizeof value.text, "%.15g", warpsim_arch_number(arch, path));
    return value;
}

warpsim_status ws_profile_set_number(warpsim_arch *arch, const char *path, double value,
                                     const char *origin, warpsim_error *err)
{
    char text[32];

    snprintf(text, sizeof text, "%.15g", value);
    return warpsim_arch_set(arch, path, text, origin, err);
}

warpsim_status ws_profile_take_device(warpsim_arch *arch, const struct ws_device *device,
                                      warpsim_error *err)
{
    /* Two transfers a clock, eight bits a byte. */
    double peak_gbs = round((double)device->memory_clock_khz * device->memory_bus_bits / 4e6);
    bool opts_in = device->shared_per_block_optin > device->shared_per_block;
    const struct {
        const char *path;
        double value;
        bool may_be_zero;
    } figures[] = {
        {"sm", ws_device_sm(device), false},
        {"sms", device->sms, false},
        {"limits.warps_per_sm", device->threads_per_sm / 32.0, false},
        {"limits.blocks_per_sm", device->blocks_per_sm, false},
        {"limits.threads_per_block", device->threads_per_block, false},
        {"limits.registers_per_sm", device->registers_per_sm, false},
        {"limits.registers_per_block", device->registers_per_block, false},
        {"limits.shared_per_sm", device->shared_per_sm, false},
        {"limits.shared_per_block", device->shared_per_block, false},
        {"limits.shared_per_block_optin", opts_in ? device->shared_per_block_optin : 0, true},
        {"limits.shared_reserved", device->shared_reserved, true},
        {"l2.bytes", device->l2_bytes, false},
        {"dram.peak_gbs", peak_gbs, false},
    };

    for (size_t i = 0; i < WS_COUNT(figures); i++)
        if (figures[i].value > 0 || figures[i].may_be_zero)
            WS_TRY(
                ws_profile_set_number(arch, figures[i].path, figures[i].value, FROM_DRIVER, err));
    return WARPSIM_OK;
}

/* The library adapts its nearest chip to a board that deviceQuery describes. */
static warpsim_status describe_to_library(const struct ws_device *device, warpsim_arch **out,
                                          warpsim_error *err)
{
    char text[1024];

    snprintf(text, sizeof text,
             "Device 0: \"%s\"\n"
             "CUDA Capability Major/Minor version number: %d.%d\n"
             "(%d) Multiprocessors\n"
             "GPU Max Clock rate: %d MHz\n",
             device->name, device->major, device->minor, device->sms, device->clock_khz / 1000);
    return warpsim_arch_from_device_query(text, strlen(text), 0, out, err);
}

warpsim_status ws_profile_for_gpu(const struct ws_device *device, warpsim_arch **out,
                                  warpsim_error *err)
{
    int exact = 0;

    WS_TRY(warpsim_arch_for_device(device->name, ws_device_sm(device), out, &exact, err));
    if (exact && warpsim_arch_number(*out, "sms") == device->sms)
        return WARPSIM_OK;
    warpsim_arch_free(*out);
    WS_TRY(describe_to_library(device, out, err));

    warpsim_status status = ws_profile_take_device(*out, device, err);
    if (status != WARPSIM_OK) {
        warpsim_arch_free(*out);
        *out = NULL;
    }
    return status;
}

bool ws_is_timing_field(const char *path)
{
    return strchr(path, '.') && strncmp(path, "limits.", strlen("limits.")) != 0;
}

warpsim_status ws_profile_take_timing(warpsim_arch *arch, const warpsim_arch *from,
                                      warpsim_error *err)
{
    const char *path;
    char origin[256];

    snprintf(origin, sizeof origin, "estimated: as on %s, the start of the calibration",
             warpsim_arch_text(from, "name"));
    for (size_t i = 0; (path = warpsim_arch_field(i)); i++)
        if (ws_is_timing_field(path))
            WS_TRY(warpsim_arch_set(arch, path, ws_profile_value(from, path).text, origin, err));
    return WARPSIM_OK;
}

bool ws_profile_is_built_in(const warpsim_arch *arch)
{
    const char *name = warpsim_arch_text(arch, "name"), *other, *path;
    warpsim_arch *built_in = NULL;

    for (size_t i = 0; !built_in && (other = warpsim_arch_builtin(i)); i++)
        if (strcmp(other, name) == 0 && warpsim_arch_open(name, &built_in, NULL) != WARPSIM_OK)
            return false;

    bool same = built_in != NULL;
    for (size_t i = 0; same && (path = warpsim_arch_field(i)); i++)
        same =
            strcmp(ws_profile_value(arch, path).text, ws_profile_value(built_in, path).text) == 0;
    warpsim_arch_free(built_in);
    return same;
}
