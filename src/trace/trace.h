/* Warps run one instruction at a time, for their paths and addresses. Only instructions that
 * steer a branch, a guard of a memory access or an address compute their values.
 *
 *     program   a kernel analysed once: its slice and its loops
 *     run       a program with a launch's arguments and memory
 *     block     the state of one thread block; reused for block after block
 *
 * The caller picks which warp steps next, so the simulator and the survey share this code.
 * Stepping never allocates. */
#ifndef WS_TRACE_TRACE_H
#define WS_TRACE_TRACE_H

#include "analysis/program.h"
#include "arch/arch.h"
#include "isa/access.h"
#include "load/kernel.h"
#include "trace/async_step.h"
#include "warpsim/launch.h"

struct ws_run;
struct ws_block;

/* Fails, naming the parameter, where one that matters has no argument. */
warpsim_status ws_run_new(const struct ws_program *program, const warpsim_arch *arch,
                          const warpsim_launch *launch, struct ws_run **out, warpsim_error *err);
/* How many blocks the whole GPU holds at once. Unless it is told, one for each SM. */
void ws_run_set_resident(struct ws_run *run, uint64_t blocks);
/* Forget what blocks stored, as at the start of the launch. */
void ws_run_reset(struct ws_run *run);
/* Why a step returned WS_STEP_FAULT. */
warpsim_status ws_run_fault(const struct ws_run *run, warpsim_error *err);

/* For messages: "`LDG.E R2, [R4.64]` at 0x70 (x.cu:12)". */
struct ws_place {
    char text[256];
};

struct ws_place ws_place_of(const struct ws_kernel *kernel, uint32_t pc);

enum ws_turn_kind { WS_TURN_NONE, WS_TURN_LOCK, WS_TURN_SWAP, WS_TURN_CHAIN };

/* Something that the grid's threads do one after another. */
struct ws_turn {
    enum ws_turn_kind kind;
    uint32_t pc;           /* the lock's release, the swap, or the chain's wait */
    uint64_t cycles;       /* the shortest turn that was timed, or 0 */
    uint64_t chain_length; /* in blocks */
};

struct ws_turn ws_run_turn(const struct ws_run *run);

enum { WS_MOST_QUEUES = 32 };

/* Instructions at which warps are served one after another. */
struct ws_queues {
    struct {
        uint32_t pc;
        bool is_call; /* of a function of the driver; else an arrival at the grid's barrier */
    } items[WS_MOST_QUEUES];
    unsigned count;
};

const struct ws_queues *ws_run_queues(const struct ws_run *run);

/* A counter to which each of so many blocks adds 1 when its results are out, to find the last. */
struct ws_count_off {
    uint64_t blocks; /* 0 while none has been met */
    uint32_t pc;
};

struct ws_count_off ws_run_counting(const struct ws_run *run);
/* Until the next reset, blocks find that they are the last, or else the first. Without this, none
 * is the last unless the run is exact. */
void ws_run_count_off(struct ws_run *run, bool as_last);

/* Whether, going by the warps so far, a block's path may depend on when it and others run. */
bool ws_run_depends_on_timing(const struct ws_run *run);

/* Whether one block may need to see what another did. */
bool ws_run_blocks_communicate(const struct ws_run *run);
/* Add what another run of the same launch assumed, and the fault that it met. */
void ws_run_take_remarks(struct ws_run *run, const struct ws_run *other);

/* WARPSIM_ELAUNCH if a warp so far did what ends a launch with an error, whatever was guessed. */
warpsim_status ws_run_failure(const struct ws_run *run, const char *gpu, warpsim_error *err);
/* Whether a warp so far came to a barrier of the whole grid, and where. */
bool ws_run_syncs_grid(const struct ws_run *run, struct ws_place *where);

/* Kinds of thing that the trace could not check. */
enum ws_unchecked {
    WS_UNCHECKED_DATA = 1 << 0, /* guessed data steered a branch or an address */
    WS_UNCHECKED_TEXTURE = 1 << 1,
    WS_UNCHECKED_OPCODE = 1 << 2,
    WS_UNCHECKED_DEADLOCK = 1 << 3,  /* a wait that nothing would end was broken */
    WS_UNCHECKED_SWAP_LOOP = 1 << 4, /* retries that other blocks cause are not in the time */
    WS_UNCHECKED_SPIN = 1 << 5,      /* a wait for another thread's store was cut short */
    WS_UNCHECKED_CALL = 1 << 6,      /* printf, malloc and the like, whose time is rough */
    WS_UNCHECKED_PATH = 1 << 7,      /* a jump, a loop's end or a block's share of a queue */
    WS_UNCHECKED_TENSOR_MAP = 1 << 8
};

/* Say what was assumed so far. Returns a set of ws_unchecked flags. */
unsigned ws_run_notes(const struct ws_run *run, struct ws_notes *notes);
uint32_t ws_run_threads(const struct ws_run *run); /* of a block */
/* Whether some buffer's contents were given byte by byte, so that anything may lie anywhere. */
bool ws_run_has_ordered_data(const struct ws_run *run);
void ws_run_free(struct ws_run *run);

enum { WS_MOST_TENSORS = 61 };

/* The addresses that are made up for a tensor whose map is not known. */
struct ws_stand_in {
    uint64_t first, end;
    uint64_t real, room; /* where it really starts, and the bytes from there on; 0 if unknown */
};

bool ws_run_copies_tiles(const struct ws_run *run);
/* The tensor, from 1, of which the instruction last copied a tile; or 0. */
unsigned ws_run_tensor_at(const struct ws_run *run, uint32_t pc);
struct ws_stand_in ws_run_stand_in(const struct ws_run *run, unsigned tensor);

/* A loop that a warp is in. */
struct ws_loop_visit {
    uint32_t header;    /* pc of its first instruction */
    uint32_t serial;    /* differs each time the warp enters a loop */
    uint64_t iteration; /* finished so far, skipped ones included */
    bool synchronises;  /* holds a block barrier or an mbarrier wait */
};

/* The part of a warp that callers see. */
struct ws_warp {
    uint32_t pc;     /* index of the next instruction */
    uint32_t active; /* lanes that will run it, before its guard */
    bool exited;
    bool waiting;   /* at a barrier or an mbarrier; do not step it until it is released */
    uint8_t depth;  /* loops[0] is the outermost; deeper ones than the limit are not tracked */
    uint64_t clock; /* the cycle that clock reads see, if the caller keeps it up */
    struct ws_loop_visit loops[WS_MAX_LOOP_DEPTH];
};

/* Whether it is past the first iteration of some loop that it is in. */
static inline bool ws_is_repeating(const struct ws_warp *warp)
{
    bool repeating = false;

    for (unsigned depth = 0; depth < warp->depth; depth++)
        repeating |= warp->loops[depth].iteration > 0;
    return repeating;
}

/* The block belongs to the run. NULL when memory runs out. */
struct ws_block *ws_block_new(struct ws_run *run);
/* Begin block `index` (x fastest). `block_slot` numbers the places of resident blocks on an SM, and
 * gives each its own local memory. */
void ws_block_start(struct ws_block *block, uint64_t index, uint32_t block_slot);
struct ws_warp *ws_block_warp(struct ws_block *block, uint32_t warp);

enum ws_step_flag {
    WS_STEP_JUMPED = 1,    /* the next instruction is not the one after this */
    WS_STEP_SWITCHED = 2,  /* the warp split, or went over to other lanes */
    WS_STEP_ACCESSED = 4,  /* at least one lane touched memory: see access */
    WS_STEP_ARRIVED = 8,   /* at a block barrier or an mbarrier, waiting or not */
    WS_STEP_RELEASED = 16, /* warps stopped waiting, perhaps this one: see released */
    WS_STEP_EXITED = 32,   /* the warp's last lane ended */
    WS_STEP_ITERATED = 64, /* it finished an iteration of its innermost loop and begins another */
    WS_STEP_LOOP_CHANGED = 128, /* it entered or left a loop */
    WS_STEP_FAULT = 256         /* it cannot go on: see ws_run_fault() */
};

struct ws_step {
    uint32_t released; /* a bit for each warp of the block */
    uint32_t amount;   /* see ws_has_amount(): nanoseconds of sleep, or distinct keys to match */
    uint32_t
        peer_sectors; /* of a generic access, in the shared memory of the cluster's other blocks */
    struct ws_async_step async;
    struct ws_access access;
};

/* Run the instruction at warp->pc. Returns ws_step_flags; only the fields they name are set. */
unsigned ws_step(struct ws_warp *warp, struct ws_step *step);

/* How much of loops[depth] can be skipped. */
struct ws_loop_outlook {
    uint64_t ahead;   /* whole iterations, after the present one and any pending skip, that the
                       * active lanes will all go round; 0 while that is unknown */
    uint32_t period;  /* skip a multiple of this */
    bool approximate; /* values that steer the warp would be stale after a skip */
    bool uneven;      /* iterations not yet run may differ in work without limit, or end the loop */
    bool endless;     /* nothing that changes can end it */
};

struct ws_loop_outlook ws_loop_outlook(struct ws_warp *warp, unsigned depth);
/* The iterations that each active lane has yet to begin, if counters alone end the loop. */
bool ws_loop_trips_left(const struct ws_warp *warp, unsigned depth, uint64_t *left);
/* Skip `count` iterations (at most `ahead`) when the warp next reaches the loop's header, or at
 * once if it stands there. Warps that synchronise in the loop must all skip the same count. */
void ws_loop_skip(struct ws_warp *warp, unsigned depth, uint64_t count);
/* For a loop that outlasts the budget: make the warp take the loop's next exit. */
void ws_loop_abandon(struct ws_warp *warp, unsigned depth);

#endif
