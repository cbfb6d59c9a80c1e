/* Which contents of global memory decide a launch's paths and addresses. */
#ifndef WS_TRACE_STEERING_H
#define WS_TRACE_STEERING_H

#include "trace/trace.h"
#include "warpsim/memory.h"

struct ws_extents {
    warpsim_extent *items;
    size_t count;
};

/* `by_checks`: the range checks of divisions and roots count too. */
bool ws_is_steered(const struct ws_program *program, bool by_checks);
void ws_find_params_read(const struct ws_kernel *kernel, unsigned char *read, size_t size);
/* The extents go in `arena`. */
warpsim_status ws_find_steering(const struct ws_program *program, const warpsim_arch *arch,
                                const warpsim_launch *launch, struct ws_arena *arena,
                                struct ws_extents *out, struct ws_notes *notes, warpsim_error *err);

#endif
