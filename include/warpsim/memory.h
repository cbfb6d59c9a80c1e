/* A launch as a program makes it: raw parameters, and memory at its true addresses. Part of
 * <warpsim.h>. */
#ifndef WARPSIM_MEMORY_H
#define WARPSIM_MEMORY_H

#include "result.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The kernel's whole parameter block, instead of arguments. It may be longer than the kernel
 * needs. Pointers in it, and in contents, are plain addresses. */
warpsim_status warpsim_launch_set_params(warpsim_launch *launch, const void *bytes, size_t size,
                                         warpsim_error *err);

/* Memory that the kernel may use, below address 2^49. Its size costs nothing. Allocations may come
 * in any order; predicting fails if two overlap. */
warpsim_status warpsim_launch_add_allocation(warpsim_launch *launch, uint64_t address,
                                             uint64_t bytes, warpsim_error *err);
/* What allocations hold at these addresses when the launch starts. `data` is borrowed for as long
 * as the launch and its copies live. These too come in any order and must not overlap. All other
 * contents are guessed, and the result says so where that matters. */
warpsim_status warpsim_launch_add_contents(warpsim_launch *launch, uint64_t address,
                                           const void *data, size_t size, warpsim_error *err);
/* Where a __device__ variable lies. Outside every allocation it keeps its initialiser, under any
 * contents given for those addresses. A variable that the kernel does not use is ignored. */
warpsim_status warpsim_launch_set_symbol_address(warpsim_launch *launch, const char *symbol,
                                                 uint64_t address, warpsim_error *err);

typedef struct {
    const char *name;
    uint64_t bytes;
    int constant; /* 1: __constant__; 0: __device__ */
} warpsim_variable;

/* The variables that the kernel can reach. */
const warpsim_variable *warpsim_kernel_variable(const warpsim_kernel *kernel, size_t index);
/* Set read[i] to 1 if the code may read byte i of the parameter block, and else to 0. */
void warpsim_kernel_params_read(const warpsim_kernel *kernel, unsigned char *read, size_t size);
/* 1 if values that it loads from global memory may decide a branch or an address. With 0, it needs
 * no contents: at most a division or a root takes its slow path for unusual ones. */
int warpsim_kernel_is_steered(const warpsim_kernel *kernel);
/* 1 if it is steered, or if such a slow path may depend on what it loads. */
int warpsim_kernel_heeds_contents(const warpsim_kernel *kernel);

typedef struct {
    uint64_t address, bytes; /* within one allocation, variable or buffer */
    int only_branches;       /* 1: its contents decide no address and no loop's length */
    int only_checks;         /* 1: they decide only whether a division or a root goes slowly */
    int no_gathers;          /* 1: in the blocks traced, no contents led to a global address */
} warpsim_extent;

/* Find the memory whose contents steer the launch, without timing it. The result has extents and
 * assumptions, and no metrics. It traces the grid's corners, and then other blocks while they show
 * anything new; an extent spans all that one instruction loaded from one allocation. Contents may
 * lead to further contents, so add those that it asks for and call it again until nothing is new.
 */
warpsim_status warpsim_find_steering(const warpsim_arch *arch, const warpsim_kernel *kernel,
                                     const warpsim_launch *launch, warpsim_result **out,
                                     warpsim_error *err);
/* In order of address. They do not overlap. */
const warpsim_extent *warpsim_result_steering(const warpsim_result *result, size_t index);

#ifdef __cplusplus
}
#endif
#endif
