/* A program with one launch's arguments and memory. */
#ifndef WS_TRACE_WARP_RUN_H
#define WS_TRACE_WARP_RUN_H

#include "analysis/program.h"
#include "launch/contents.h"
#include "launch/launch.h"
#include "trace/trace.h"

/* Address ranges (address >> WS_BUFFER_SHIFT) beyond those of the buffers. */
enum {
    WS_RANGE_LOCAL = WS_MAX_RANGES + 1,
    WS_RANGE_DRIVER, /* the workspace of a cooperative launch */
    WS_RANGE_TEXTURES,
    WS_RANGE_TENSORS /* the first of WS_MOST_TENSORS */
};

/* The generic address of the kernel's parameters. */
#define WS_PARAMS_ADDRESS (((uint64_t)WS_RANGE_DRIVER << WS_BUFFER_SHIFT) + (UINT64_C(1) << 32))

/* The high words of generic addresses that lie in other spaces. */
enum { WS_SHARED_WINDOW = 0x7f0000, WS_LOCAL_WINDOW = 0x7f0001 };
/* That of the workspace, through which a grid synchronises. */
enum { WS_WORKSPACE_WINDOW = WS_RANGE_DRIVER << (WS_BUFFER_SHIFT - 32) };

enum ws_remark_kind {
    WS_REMARK_DATA,     /* detail: the buffer, from 1 */
    WS_REMARK_CONSTANT, /* detail: the variable */
    WS_REMARK_NO_BANK,  /* detail: the bank */
    WS_REMARK_GUESS,    /* detail: the opcode */
    WS_REMARK_OUTSIDE,  /* detail: the buffer, from 1; 0: none */
    WS_REMARK_UNKNOWN,  /* detail: a hash of the name */
    WS_REMARK_OVERLAY,
    WS_REMARK_SPIN,
    WS_REMARK_SPECULATION,
    WS_REMARK_DEADLOCK,
    WS_REMARK_OUT_OF_STEP,
    WS_REMARK_EXTERNAL,
    WS_REMARK_JUMP,
    WS_REMARK_TEXTURE,
    WS_REMARK_TENSOR_MAP,
    WS_REMARK_CLUSTER,
    WS_REMARK_CLOCK,
    WS_REMARK_TICKETS,
    WS_REMARK_SWAP_LOOP,
    WS_REMARK_ZEROED,
    WS_REMARK_ALIAS,

    WS_REMARK_TRAP,
    WS_REMARK_ASSERT,
    WS_REMARK_MISALIGNED,
    WS_REMARK_PAST_SHARED,
    WS_REMARK_SHARED_PADDING,
    WS_REMARK_KINDS,
    WS_FIRST_FAULT_REMARK = WS_REMARK_TRAP
};

/* Something that was assumed, and the first instruction for which it was. */
struct ws_remark {
    enum ws_remark_kind kind;
    uint32_t detail, pc;
};

enum { WS_MAX_REMARKS = 24 };

/* A fault that no guess led to. */
struct ws_failure {
    bool found;
    enum ws_remark_kind kind;
    uint32_t pc, block[3], thread[3], lane, bytes;
    uint64_t address;
};

/* Offsets in a block's shared memory. Both ends are UINT32_MAX where its size is not known. */
struct ws_shared_bounds {
    uint32_t start, given_end; /* of the static and dynamic bytes together */
    uint32_t allocated_end;    /* past this, an access faults */
    uint32_t dynamic_bytes;
};

/* What turns.c has seen of all blocks. */
struct ws_turn_watch {
    struct ws_turn shortest;
    uint64_t waiters[2], awaited[2],
        chain_length; /* two blocks, and the addresses that they poll */
    unsigned waiter_count;
    uint32_t swap_pc;
    uint64_t swaps, changes; /* that succeeded; and of those, that changed the word */
    bool is_lock;
};

struct ws_run {
    struct ws_arena arena;
    const struct ws_program *program;
    const struct ws_timing *timing;
    struct ws_bound_launch bound;
    struct ws_contents *contents;
    struct ws_action **actions; /* by pc */
    struct ws_shape_cache *shapes;
    struct ws_read_log *reads; /* NULL unless steering is being looked for */

    uint64_t grid[3], resident_blocks;
    uint32_t cluster[3], block[3], threads, warps, sms;
    ws_vector *thread_ids; /* x, y and z for each warp */
    uint32_t shared_mask;  /* one less than the bytes kept for a block */
    bool has_shared;
    struct ws_shared_bounds shared;
    bool lanes_are_blocks;                   /* for scouts: nothing is uniform across a warp */
    uint32_t frame_bytes;                    /* local memory of a thread */
    uint32_t local_mask;                     /* one less than the bytes kept of it */
    struct ws_tile_places *tile_places;      /* NULL where the code copies no tiles */
    bool follows_leader;                     /* see ws_block_start() */
    size_t record_at[WS_MAX_LOOP_DEPTH + 1]; /* in a warp's records, in vectors, by depth */

    struct ws_remark remarks[WS_MAX_REMARKS];
    unsigned remark_count;
    uint32_t remarked;     /* a bit for each kind */
    bool read_module_data; /* the slice loaded a variable's initial value */
    bool guessed;          /* some value of the slice may differ on a GPU */
    struct ws_turn_watch turns;
    struct ws_queues queues;
    struct ws_count_off count_off;
    bool defers_last_block, place_is_given, is_last; /* see ws_run_count_off() */
    struct ws_failure failure;
    uint32_t fault_pc;
    uint32_t grid_barrier_pc; /* or WS_NONE */

    /* Range checks that whole warps passed, while none has failed and their values are still
     * computed. */
    uint32_t checks_passed;
    bool checks_failed, checks_needed;
};

/* Each kind and detail is kept once. */
void ws_remark(struct ws_run *run, enum ws_remark_kind kind, uint32_t detail, uint32_t pc);
/* For ws_contents_flags, after the instruction at pc touched `address`. */
void ws_remark_contents(struct ws_run *run, unsigned flags, uint64_t address, uint32_t pc);

/* Put in constant bank 0 what the driver does. */
void ws_fill_driver_constants(struct ws_run *run, uint32_t dynamic_shared);
/* For a launch over real memory: where the workspace of a cooperative launch, a copy of bank 0 and
 * the __constant__ variables lie. */
void ws_place_driver_memory(struct ws_run *run, uint64_t workspace, uint64_t own_bank,
                            uint64_t variables);
/* A word of a constant bank for the slice. `pc` reads it. */
uint32_t ws_constant(struct ws_run *run, unsigned bank, uint32_t offset, uint32_t pc);
/* Fails where the word belongs to a parameter that has no argument. */
warpsim_status ws_check_argument(const struct ws_run *run, uint32_t offset, uint32_t pc,
                                 warpsim_error *err);

#endif
