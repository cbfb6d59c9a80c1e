/* libwarpsim: how long a CUDA launch takes on a named GPU, and why.
 *
 *     warpsim_arch_open("h100", &arch, &err);
 *     warpsim_module_open("saxpy.cubin", arch, NULL, &module, &err);
 *     warpsim_kernel_load(module, "saxpy", &kernel, &err);
 *     warpsim_launch_new(&launch, &err);
 *     warpsim_launch_set_grid(launch, 4096, 1, 1);
 *     warpsim_launch_set_block(launch, 256, 1, 1);
 *     warpsim_launch_add_arg(launch, "f32[1048576]", &err);
 *     warpsim_predict(arch, kernel, launch, &result, &err);
 *     double us = warpsim_result_metric(result, WARPSIM_TIME_US);
 *
 * Failure    A function that can fail returns a status, sets its output handle to NULL and, if
 *            err is not NULL, writes the cause there. The library never prints or exits.
 * Ownership  Each handle has a _free function, which accepts NULL. Strings and structs that a
 *            handle returns belong to it. Inputs are copied unless a function says otherwise.
 * Threads    There is no global state. Any number of threads may use a handle through a const
 *            pointer at once; changing one needs exclusive access.
 * Growth     Enums and the structs that the library returns by pointer only gain members at the
 *            end, so never allocate or copy those structs. Getters by index return NULL past the
 *            last item.
 */
#ifndef WARPSIM_H
#define WARPSIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    WARPSIM_OK = 0,
    WARPSIM_EINPUT = 1,       /* a bad file, profile or argument */
    WARPSIM_EUSAGE = 2,       /* a call or option that makes no sense */
    WARPSIM_ELAUNCH = 3,      /* the launch would fail on that GPU */
    WARPSIM_EUNSUPPORTED = 4, /* valid code that warpsim cannot model */
    WARPSIM_EMISSING = 5,     /* a needed toolkit program, driver or GPU is absent */
    WARPSIM_ENOMEM = 6,
    WARPSIM_ECOMPILE = 7, /* the compiler rejected the source */
    WARPSIM_EBUDGET = 8   /* no estimate was possible within the work budget */
} warpsim_status;

typedef struct {
    char text[2048];
} warpsim_error;

const char *warpsim_version(void);

/* ---- GPUs ---------------------------------------------------------------------------------- */

typedef struct warpsim_arch warpsim_arch;

/* The names of the built-in profiles: chips and boards. */
const char *warpsim_arch_builtin(size_t index);

/* `name` is a chip or a board (case, spaces and hyphens are ignored) or the path of a profile. */
warpsim_status warpsim_arch_open(const char *name, warpsim_arch **out, warpsim_error *err);
warpsim_status warpsim_arch_parse(const char *json, size_t size, warpsim_arch **out,
                                  warpsim_error *err);
warpsim_status warpsim_arch_copy(const warpsim_arch *arch, warpsim_arch **out, warpsim_error *err);
void warpsim_arch_free(warpsim_arch *arch);

/* The built-in board that the driver calls `device_name` ("NVIDIA H200"), with *exact set to 1.
 * For any other device, the chip nearest to compute capability `sm` (86 for 8.6), with *exact set
 * to 0: its SM count, clock and memory are then another board's. `exact` may be NULL. */
warpsim_status warpsim_arch_for_device(const char *device_name, uint32_t sm, warpsim_arch **out,
                                       int *exact, warpsim_error *err);

/* A profile from the output of CUDA's deviceQuery sample, with any text around it. `index` counts
 * the devices in the text from 0. */
warpsim_status warpsim_arch_from_device_query(const char *text, size_t size, size_t index,
                                              warpsim_arch **out, warpsim_error *err);
size_t warpsim_device_query_count(const char *text, size_t size);

typedef struct {
    const char *path, *meaning;
    double least, most;         /* of a number; both 0 for text */
    const char *const *choices; /* the words allowed, ending in NULL; or NULL */
} warpsim_field_info;

/* Fields go by dotted path, such as "clock_mhz" or "l2.bytes"; docs/profiles.md explains them. */
const char *warpsim_arch_field(size_t index);
const warpsim_field_info *warpsim_arch_field_info(const char *path); /* NULL: no such field */
/* Override one field. `origin` says where the figure came from; NULL means "set by the user". */
warpsim_status warpsim_arch_set(warpsim_arch *arch, const char *path, const char *value,
                                const char *origin, warpsim_error *err);
double warpsim_arch_number(const warpsim_arch *arch, const char *path);    /* NaN: no such number */
const char *warpsim_arch_text(const warpsim_arch *arch, const char *path); /* NULL: no such text */
/* Where a figure came from; "" for a label such as "name"; NULL: no such field. */
const char *warpsim_arch_origin(const warpsim_arch *arch, const char *path);
/* The whole profile, with no parent. Release *json with warpsim_string_free(). */
warpsim_status warpsim_arch_to_json(const warpsim_arch *arch, char **json, warpsim_error *err);
void warpsim_string_free(char *text);

/* ---- Code ---------------------------------------------------------------------------------- */

typedef struct warpsim_compiler warpsim_compiler; /* how to compile source */
typedef struct warpsim_module warpsim_module;     /* a file of kernels */
typedef struct warpsim_kernel warpsim_kernel;     /* one kernel, decoded */

warpsim_status warpsim_compiler_new(warpsim_compiler **out, warpsim_error *err);
/* One word of nvcc's command line, such as "-DTILE=8". No shell sees it. */
warpsim_status warpsim_compiler_add_flag(warpsim_compiler *compiler, const char *flag,
                                         warpsim_error *err);
void warpsim_compiler_free(warpsim_compiler *compiler);

/* Compile a source or PTX file for exactly sm_`sm`, as a driver needs it, even where warpsim cannot
 * read that target's code. With `bytes` NULL the file `name` is read. `compiler` may be NULL.
 * Release *cubin with warpsim_string_free(). */
warpsim_status warpsim_compile(const void *bytes, size_t size, const char *name, uint32_t sm,
                               const warpsim_compiler *compiler, void **cubin, size_t *cubin_size,
                               warpsim_error *err);
/* The version of the nvcc on the PATH, such as "13.0.88". */
warpsim_status warpsim_toolkit_version(char *text, size_t size, warpsim_error *err);

/* Open source, PTX, a cubin, a file with fat binaries, a SASS listing or a kernel description.
 * `arch` picks the target or image; with NULL, the newest image or nvcc's default target.
 * `compiler` may be NULL. */
warpsim_status warpsim_module_open(const char *path, const warpsim_arch *arch,
                                   const warpsim_compiler *compiler, warpsim_module **out,
                                   warpsim_error *err);
/* The same from memory. `name` appears in messages, and its suffix tells source from PTX. */
warpsim_status warpsim_module_parse(const void *bytes, size_t size, const char *name,
                                    const warpsim_arch *arch, const warpsim_compiler *compiler,
                                    warpsim_module **out, warpsim_error *err);
/* The built-in example kernel that the profile names. It carries its own arguments. */
warpsim_status warpsim_module_example(const warpsim_arch *arch, warpsim_module **out,
                                      warpsim_error *err);
void warpsim_module_free(warpsim_module *module);

typedef struct {
    uint32_t offset, bytes;
} warpsim_param;

typedef struct {
    const char *name;  /* as in the binary, so mangled unless extern "C" */
    const char *image; /* where the code came from, in words: "sm_86 image of libfoo.so" */
    uint32_t sm;       /* 86 for sm_86; 0 for a description */
    uint32_t registers, static_shared_bytes, local_bytes, barriers;
    uint32_t max_threads; /* from __launch_bounds__, or 0 */
    uint32_t param_count;
    const warpsim_param *params;
} warpsim_kernel_info;

const warpsim_kernel_info *warpsim_module_kernel(const warpsim_module *module, size_t index);

/* `name` is mangled or plain, or NULL where the module has one kernel. The kernel does not need
 * the module afterwards. */
warpsim_status warpsim_kernel_load(const warpsim_module *module, const char *name,
                                   warpsim_kernel **out, warpsim_error *err);
const warpsim_kernel_info *warpsim_kernel_describe(const warpsim_kernel *kernel);
/* The cubin that the kernel came from, for the driver; NULL for a listing or a description. */
const void *warpsim_kernel_cubin(const warpsim_kernel *kernel, size_t *size);
/* Replace the register count or static shared memory (negative: keep). A listing may lack both. */
void warpsim_kernel_set_resources(warpsim_kernel *kernel, int registers, int static_shared_bytes);
void warpsim_kernel_free(warpsim_kernel *kernel);

/* ---- Launches ------------------------------------------------------------------------------ */

typedef struct warpsim_launch warpsim_launch;

typedef enum {
    WARPSIM_OPT_SHARED_BYTES, /* dynamic shared memory; default 0 */
    WARPSIM_OPT_COLD_CACHE,   /* 1: L2 starts empty; default 0: the same launch has just run */
    WARPSIM_OPT_EXACT,        /* 1: no sampling and no skipping */
    WARPSIM_OPT_BUDGET,       /* most warp instructions to run; 0: the default */
    WARPSIM_OPT_CARVEOUT,     /* preferred shared memory in percent; default -1: no preference */
    WARPSIM_OPT_CACHE_CONFIG, /* as cudaFuncCache: 0 none, 1 shared, 2 L1, 3 equal */
    WARPSIM_OPT_EXPLAIN,      /* 1: also gather stalls and the cost of each instruction */
    WARPSIM_OPT_TIMELINE,     /* 1: also gather spans */
    WARPSIM_OPT_WHAT_IF,      /* a set of warpsim_what_if flags */
    WARPSIM_OPT_COUNT_
} warpsim_option;

/* Costs to leave out, to learn what removing them would gain. */
typedef enum {
    WARPSIM_IF_NO_BANK_CONFLICTS = 1,
    WARPSIM_IF_COALESCED = 2,
    WARPSIM_IF_NO_ATOMIC_CONTENTION = 4
} warpsim_what_if;

/* One block of one thread, with no arguments. */
warpsim_status warpsim_launch_new(warpsim_launch **out, warpsim_error *err);
warpsim_status warpsim_launch_copy(const warpsim_launch *launch, warpsim_launch **out,
                                   warpsim_error *err);
void warpsim_launch_free(warpsim_launch *launch);

void warpsim_launch_set_grid(warpsim_launch *launch, uint64_t x, uint64_t y, uint64_t z);
void warpsim_launch_set_block(warpsim_launch *launch, uint64_t x, uint64_t y, uint64_t z);
const uint64_t *warpsim_launch_grid(const warpsim_launch *launch);  /* x, y, z */
const uint64_t *warpsim_launch_block(const warpsim_launch *launch); /* x, y, z */
warpsim_status warpsim_launch_set(warpsim_launch *launch, warpsim_option option, int64_t value,
                                  warpsim_error *err);
int64_t warpsim_launch_get(const warpsim_launch *launch, warpsim_option option);

/* Append an argument as the command line writes it: "i32:7", "f32[1024]:zero", "{i32:4,f32[8]}". */
warpsim_status warpsim_launch_add_arg(warpsim_launch *launch, const char *text, warpsim_error *err);
/* Append a scalar or a struct by its bytes. */
warpsim_status warpsim_launch_add_bytes(warpsim_launch *launch, const void *bytes, size_t size,
                                        warpsim_error *err);
/* Append a pointer to `count` elements of `type` ("f32"). `data` is borrowed for as long as the
 * launch and its copies live; NULL means that the contents are not given. */
warpsim_status warpsim_launch_add_buffer(warpsim_launch *launch, const char *type, uint64_t count,
                                         const void *data, warpsim_error *err);
/* Give a __constant__ or __device__ variable its contents, written as a scalar or a buffer. */
warpsim_status warpsim_launch_set_symbol(warpsim_launch *launch, const char *symbol,
                                         const char *text, warpsim_error *err);
/* The same from bytes, which are copied. */
warpsim_status warpsim_launch_set_symbol_bytes(warpsim_launch *launch, const char *symbol,
                                               const void *bytes, size_t size, warpsim_error *err);

/* What it takes to run the same launch on a real GPU. */
typedef struct {
    const char *type;   /* "f32" */
    const char *symbol; /* the variable that it fills, or NULL for an argument's buffer */
    uint64_t count, bytes;
    int contents_given;
} warpsim_buffer_info;

const warpsim_buffer_info *warpsim_launch_buffer(const warpsim_launch *launch, size_t index);
/* Write `size` bytes of the contents that predictions use, starting at byte `offset`. */
void warpsim_launch_read_buffer(const warpsim_launch *launch, size_t index, uint64_t offset,
                                void *out, size_t size);
/* Lay the arguments out as the kernel's parameter block, with buffer i at addresses[i]. `out`
 * must reach the end of the last parameter. */
warpsim_status warpsim_launch_pack(const warpsim_launch *launch, const warpsim_kernel *kernel,
                                   const uint64_t *addresses, void *out, size_t size,
                                   warpsim_error *err);

/* ---- Results ------------------------------------------------------------------------------- */

typedef struct warpsim_result warpsim_result;

warpsim_status warpsim_predict(const warpsim_arch *arch, const warpsim_kernel *kernel,
                               const warpsim_launch *launch, warpsim_result **out,
                               warpsim_error *err);

/* Predict kernels[i] with launches[i] on `threads` threads (0: one for each core). Each job gets
 * its own status, result and, if errors is not NULL, message; none depends on the threads. */
void warpsim_predict_batch(const warpsim_arch *arch, size_t count,
                           const warpsim_kernel *const *kernels,
                           const warpsim_launch *const *launches, unsigned threads,
                           warpsim_status *statuses, warpsim_result **results,
                           warpsim_error *errors);

/* Occupancy alone: the result has the metrics from WARPSIM_REGISTERS to WARPSIM_LARGEST_BLOCK
 * and the limiters. Of `launch`, the grid, block, shared memory and cache options count. */
warpsim_status warpsim_occupancy(const warpsim_arch *arch, const warpsim_kernel *kernel,
                                 const warpsim_launch *launch, warpsim_result **out,
                                 warpsim_error *err);
warpsim_status warpsim_occupancy_of(const warpsim_arch *arch, uint32_t registers,
                                    uint32_t static_shared_bytes, uint32_t barriers,
                                    const warpsim_launch *launch, warpsim_result **out,
                                    warpsim_error *err);
void warpsim_result_free(warpsim_result *result);

typedef enum {
    WARPSIM_TIME_US,
    WARPSIM_TIME_LOW_US,
    WARPSIM_TIME_HIGH_US,
    WARPSIM_CYCLES,
    WARPSIM_WAVES,
    WARPSIM_LAUNCH_OVERHEAD_US, /* the part of the time that an empty launch takes too */
    WARPSIM_ACHIEVED_OCCUPANCY,
    WARPSIM_ACTIVE_SMS,
    WARPSIM_SIMULATED_INSTRUCTIONS, /* the work that the prediction took */

    WARPSIM_REGISTERS,
    WARPSIM_BLOCKS_PER_SM,
    WARPSIM_WARPS_PER_SM,
    WARPSIM_THEORETICAL_OCCUPANCY,
    WARPSIM_SHARED_BYTES_PER_BLOCK, /* as charged: rounded up, with the reserve */
    WARPSIM_CARVEOUT_BYTES,
    WARPSIM_LARGEST_BLOCK,

    /* Counters, for the whole launch. */
    WARPSIM_WARP_INSTRUCTIONS,
    WARPSIM_THREAD_INSTRUCTIONS,
    WARPSIM_GLOBAL_LOAD_REQUESTS,
    WARPSIM_GLOBAL_LOAD_SECTORS,
    WARPSIM_GLOBAL_STORE_REQUESTS,
    WARPSIM_GLOBAL_STORE_SECTORS,
    WARPSIM_GLOBAL_LOAD_LINES,
    WARPSIM_GLOBAL_STORE_BYTES,
    WARPSIM_SHARED_WAVEFRONTS,
    WARPSIM_L2_SECTORS,
    WARPSIM_DRAM_READ_BYTES,
    WARPSIM_DRAM_WRITE_BYTES,
    WARPSIM_SHARED_CONFLICT_WAVEFRONTS, /* those beyond what the bytes need */

    WARPSIM_FOOTPRINT_BYTES, /* distinct global memory touched */
    WARPSIM_L2_OVERFLOWS,    /* 1 where the footprint does not stay in L2 */
    WARPSIM_BLOCKS_ON_BUSIEST_SM,
    WARPSIM_METRIC_COUNT_
} warpsim_metric;

/* Its JSON key, such as "time_us"; NULL for a metric that this version lacks. */
const char *warpsim_metric_name(warpsim_metric metric);
double warpsim_result_metric(const warpsim_result *result, warpsim_metric metric); /* or NaN */

/* Each limit that ties: "warps", "blocks", "registers", "shared" or "barriers". */
const char *warpsim_result_limiter(const warpsim_result *result, size_t index);
const char *warpsim_result_assumption(const warpsim_result *result, size_t index);
const char *warpsim_result_bottleneck(const warpsim_result *result); /* a sentence */
/* One word for it: "latency", "issue", "dispatch", "launch", or the name of a unit. */
const char *warpsim_result_bound_by(const warpsim_result *result);
/* Warps on a scheduler of the busiest SM at the start; -1 past the last scheduler. */
int warpsim_result_scheduler_warps(const warpsim_result *result, size_t scheduler);

typedef struct {
    const char *name;    /* Nsight Compute's: "long_scoreboard", "pipe_fma", "dram" */
    const char *meaning; /* in plain words */
    double share;        /* 0 to 1 */
} warpsim_share;

/* How busy each pipe and memory level is, on the busiest SM, busiest first. */
const warpsim_share *warpsim_result_unit(const warpsim_result *result, size_t index);
/* With WARPSIM_OPT_EXPLAIN: how the warps spent their cycles, largest first. They sum to 1. */
const warpsim_share *warpsim_result_stall(const warpsim_result *result, size_t index);

typedef struct {
    uint32_t offset;  /* in bytes from the kernel's start */
    uint32_t line;    /* 0 without line information */
    const char *file; /* or NULL */
    const char *text;
    double executions;                   /* by warps, over the launch */
    double active_lanes;                 /* mean */
    double time_share;                   /* of all warp cycles, those spent waiting to issue it */
    const char *stall;                   /* the main reason for that */
    double sectors, ideal_sectors;       /* per request, for global and local memory; else 0 */
    double wavefronts, ideal_wavefronts; /* per request, for shared memory; else 0 */
} warpsim_instruction;

/* With WARPSIM_OPT_EXPLAIN: the kernel's instructions, in order. */
const warpsim_instruction *warpsim_result_instruction(const warpsim_result *result, size_t index);

typedef struct {
    double start_us, end_us;
    uint64_t block; /* linear index in the grid */
    uint32_t sm;
    uint32_t slot;      /* block spans: the place on the SM; warp spans: the warp in its block */
    uint32_t scheduler; /* warp spans */
    uint64_t blocks;    /* block spans: how many blocks, one after another, this one stands for */
    double issue_share; /* warp spans: the share of these cycles in which the warp issued */
    const char *stall;  /* warp spans: what it mostly did otherwise */
} warpsim_span;

/* With WARPSIM_OPT_TIMELINE: blocks over the SMs, and the busiest SM's warps. Both are bounded. */
const warpsim_span *warpsim_result_block_span(const warpsim_result *result, size_t index);
const warpsim_span *warpsim_result_warp_span(const warpsim_result *result, size_t index);

#ifdef __cplusplus
}
#endif
#endif
