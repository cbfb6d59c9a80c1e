/* Launches on an H100 that one mechanism bounds. */
#ifndef WS_TESTS_SIM_WORKLOADS_H
#define WS_TESTS_SIM_WORKLOADS_H

#include "sim/predict.h"

/* Each is the members of a struct scenario, so that more can follow. */
#define WORKLOAD(cubin, name, blocks, threads, arguments)                                          \
    .arch = "h100", .file = cubin ".sm_90.cubin", .kernel = (name), .grid = {blocks},              \
    .block = {threads}, .args = (arguments)

#define SQUARINGS(blocks, threads)                                                                 \
    WORKLOAD("scheduler", "square_chain", blocks, threads, "i32:3 i32[1048576] i32:10000")
#define EMPTY(blocks) WORKLOAD("scheduler", "empty", blocks, 32, NULL)

/* Each warp makes 1024 loads of floats from shared memory. An SM has 32 warps. */
#define BANKS(stride)                                                                              \
    WORKLOAD("shared", "banks_f32", 528, 256, "f32[135168] i32:" #stride " i32:1024")

/* Copies 16 bytes for each element. */
#define COPY(elements)                                                                             \
    WORKLOAD("stream", "copy16", (elements) / 256, 256,                                            \
             "i32:" #elements " f32[268435456] f32[268435456]")

/* 2^23 threads each copy one float. `name` is "strided_read" or "strided_write". */
#define STRIDED(name, stride)                                                                      \
    WORKLOAD("stream", name, 32768, 256, "i32:" #stride " f32[268435456] f32[268435456]")

/* 2^22 threads each add 1 to a random bin in global memory. */
#define HISTOGRAM(bins)                                                                            \
    WORKLOAD("shared", "histogram_global", 16384, 256,                                             \
             "i32[4194304]:random(" #bins ") i32[" #bins "]")

#endif
