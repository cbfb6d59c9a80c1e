#include "api/handles.h"
#include "api/require.h"
#include "launch/launch.h"
#include "trace/steering.h"

#include <math.h>
#include <stdlib.h>

warpsim_status warpsim_launch_set_params(warpsim_launch *launch, const void *bytes, size_t size,
                                         warpsim_error *err)
{
    WS_REQUIRE(launch, err);
    return ws_memory_map_set_params(&launch->map, bytes, size, err);
}

warpsim_status warpsim_launch_add_allocation(warpsim_launch *launch, uint64_t address,
                                             uint64_t bytes, warpsim_error *err)
{
    WS_REQUIRE(launch, err);
    return ws_stretches_add(&launch->map.allocations, (struct ws_stretch){address, bytes, NULL},
                            err);
}

warpsim_status warpsim_launch_add_contents(warpsim_launch *launch, uint64_t address,
                                           const void *data, size_t size, warpsim_error *err)
{
    WS_REQUIRE(launch, err);
    if (!data && size > 0)
        return ws_fail(err, WARPSIM_EUSAGE, "the contents are NULL");
    return ws_stretches_add(&launch->map.contents, (struct ws_stretch){address, size, data}, err);
}

warpsim_status warpsim_launch_set_symbol_address(warpsim_launch *launch, const char *symbol,
                                                 uint64_t address, warpsim_error *err)
{
    WS_REQUIRE(launch, err);
    return ws_memory_map_pin(&launch->map, symbol, address, err);
}

const warpsim_variable *warpsim_kernel_variable(const warpsim_kernel *kernel, size_t index)
{
    return kernel && index < kernel->code.variable_count ? &kernel->variables[index] : NULL;
}

void warpsim_kernel_params_read(const warpsim_kernel *kernel, unsigned char *read, size_t size)
{
    if (kernel && read)
        ws_find_params_read(&kernel->code, read, size);
}

int warpsim_kernel_heeds_contents(const warpsim_kernel *kernel)
{
    return kernel ? ws_is_steered(kernel->program, true) : 0;
}

int warpsim_kernel_is_steered(const warpsim_kernel *kernel)
{
    return kernel ? ws_is_steered(kernel->program, false) : 0;
}

warpsim_status warpsim_find_steering(const warpsim_arch *arch, const warpsim_kernel *kernel,
                                     const warpsim_launch *launch, warpsim_result **out,
                                     warpsim_error *err)
{
    *out = NULL;
    WS_REQUIRE(arch, err);
    WS_REQUIRE(kernel, err);
    WS_REQUIRE(launch, err);

    warpsim_result *result = calloc(1, sizeof *result);

    if (!result)
        return ws_hand_over(ws_no_memory(err), NULL, out);
    for (unsigned i = 0; i < WARPSIM_METRIC_COUNT_; i++)
        result->prediction.metrics[i] = NAN;
    return ws_hand_over(ws_find_steering(kernel->program, arch, launch, &result->prediction.arena,
                                         &result->steering, &result->prediction.notes, err),
                        result, out);
}

const warpsim_extent *warpsim_result_steering(const warpsim_result *result, size_t index)
{
    return result && index < result->steering.count ? &result->steering.items[index] : NULL;
}
