/* The state of warps and blocks, and the actions that change it. */
#ifndef WS_TRACE_WARP_STATE_H
#define WS_TRACE_WARP_STATE_H

#include "isa/lanes/simd.h"
#include "trace/warp/run.h"

enum {
    WS_CONVERGENCE_BARRIERS = 16,
    WS_CLUSTER_BARRIER = 16, /* after the block's own, and before one for each warpgroup */
    WS_BLOCK_BARRIERS = WS_CLUSTER_BARRIER + 1 + 8,
    WS_TICKET_COUNTERS = 4,
    WS_MAX_BLOCK_WARPS = 32
};

/* What parked lanes wait for; a smaller number is a convergence barrier. */
enum {
    WS_AWAITS_WARP = WS_CONVERGENCE_BARRIERS,
    WS_AWAITS_BARRIER,
    WS_AWAITS_MBARRIER,
    WS_AWAITS_NOTHING
};

/* Lanes that run together, while others have their turn. */
struct ws_path {
    uint32_t pc, lanes;
    uint32_t needs; /* the lanes that must join them, or an mbarrier's address */
    uint8_t awaits;
};

enum { WS_HISTORY = WS_LANES, WS_MAX_WORDS = 8 /* of one lane's access */ };

/* A warp's stay in a loop. */
struct ws_frame {
    const struct ws_loop *loop;
    uint32_t entered; /* lanes */
    uint32_t lanes;   /* those at the header in all recorded iterations that count */
    uint32_t recorded, tried;
    bool recording;
    uint64_t record_from; /* the iteration at which to begin again */
    uint64_t thinned;     /* the last iteration that began with fewer lanes */
    uint8_t witness;      /* the lane whose history is kept */

    /* Once solved, iterations before `until` are like the last; else it is 0. */
    uint64_t until;
    uint64_t
        stepping[(WS_REG_IDS + 63) / 64]; /* a bit for each carried register that a skip moves */
    uint64_t pending;                     /* iterations to skip at the header */
    uint32_t period;
    bool approximate, uneven, speculative, endless, abandoned;

    uint32_t idle;              /* iterations in a row that changed nothing */
    uint32_t polled, signalled; /* the warp's digests at the last header */
    uint32_t path;              /* a digest of the branches taken since */
    uint64_t laps, lap_step;
    uint64_t clock, clock_step;
};

/* The cost of a shared access, for later ones with the same bank pattern. */
struct ws_passes {
    uint16_t wavefronts, ideal_wavefronts;
    uint8_t lanes;
    uint32_t first, reach; /* the first lane's register, in bytes; how far past it lanes go */
};

/* What a warp last stored for later blocks to see, and how far it has looked back since. */
struct ws_published_part {
    uint32_t lanes;        /* 0: nothing */
    uint8_t bytes, window; /* the second: blocks that it sees at one look */
    uint64_t address, looked_at, looks;
    ws_vector words[WS_MAX_WORDS];
};

struct ws_warp_state {
    struct ws_warp view;
    struct ws_registers registers;
    struct ws_action *const *actions;
    const struct ws_loop *loop; /* of the instruction at pc */
    struct ws_block *block;
    struct ws_run *run;
    struct ws_passes passes[WS_BANK_PATTERNS + 1];
    uint32_t index, live;
    uint32_t parked_count;
    uint32_t votes, barrier_count; /* for a reducing barrier */
    bool barrier_outcome;

    uint32_t polled;    /* a digest of what the slice loaded since the last header */
    uint32_t signalled; /* a sum of digests of the mbarriers and phases that it has used */
    uint64_t laps;      /* iterations of all loops */
    uint64_t last_clock, guesses;
    uint32_t serial;

    uint8_t *local;
    ws_vector *records;
    uint32_t convergence[WS_CONVERGENCE_BARRIERS];
    struct ws_path parked[WS_LANES];
    struct ws_frame frames[WS_MAX_LOOP_DEPTH];
    struct ws_published_part part;
};

struct ws_barrier {
    uint32_t arrived, expected; /* warps; 0 expected: all that live */
    uint32_t waiting;           /* a bit for each warp */
    uint32_t arrivers;          /* likewise */
    uint32_t voters, votes;     /* threads */
    uint8_t reduction;
};

/* What a block has drawn from a counter that the whole grid shares. */
struct ws_tickets {
    uint64_t address, drawn;
};

/* The lock that a block holds, or the flag that it has waited for. */
struct ws_hold {
    enum ws_turn_kind kind;
    uint32_t pc;
    uint64_t address, unlocked; /* the lock's value before */
    uint64_t since;             /* the clock then */
    bool has_stored;
};

struct ws_block {
    struct ws_run *run;
    uint64_t index;
    uint32_t id[3], block_slot;
    uint32_t live, waiting, released; /* a bit for each warp */
    uint32_t barriers_used;
    bool stale;           /* a skip, or a loop cut short, has left wrong values */
    bool skipped_signals; /* so a producer and its consumer may be out of step */
    /* The address of the first tensor map that it used from a buffer. Scouts have one each. */
    uint64_t first_maps[WS_LANES];
    uint8_t *shared;
    struct ws_mbarriers *mbarriers; /* NULL where the code has none */
    struct ws_warp_state *warps;
    struct ws_hold hold;
    uint32_t counters_used;
    struct ws_tickets tickets[WS_TICKET_COUNTERS];
    struct ws_barrier barriers[WS_BLOCK_BARRIERS];
};

/* A predicate, or its opposite. */
struct ws_test {
    uint8_t predicate;
    int8_t flip; /* 0 or -1 */
};

/* A register plus a number, either of which may be zero. */
struct ws_value {
    uint32_t number;
    uint16_t slot;
};

/* `lanes` have passed the guard, and the warp's pc is past the instruction. Returns step flags. */
#define WS_HANDLER(name)                                                                           \
    unsigned name(WS_MAY_IGNORE const struct ws_action *action,                                    \
                  WS_MAY_IGNORE struct ws_warp_state *warp, WS_MAY_IGNORE uint32_t lanes,          \
                  WS_MAY_IGNORE struct ws_step *step)
#define WS_MAY_IGNORE __attribute__((unused))
typedef WS_HANDLER(ws_handler);

/* An instruction made ready for one launch. Each kind extends this. */
struct ws_action {
    ws_handler *run;
    uint32_t pc;
    struct ws_test guard;
    bool crosses;
};

WS_INLINE uint32_t ws_passing(const struct ws_warp_state *warp, struct ws_test test)
{
    return warp->registers.predicates[test.predicate] ^ (uint32_t)(int32_t)test.flip;
}

WS_INLINE unsigned ws_first_lane(uint32_t lanes)
{
    return (unsigned)__builtin_ctz(lanes);
}

WS_INLINE uint32_t ws_value_in(const struct ws_warp_state *warp, struct ws_value value,
                               unsigned lane)
{
    return warp->registers.slots[value.slot].lane[lane] + value.number;
}

WS_INLINE uint32_t ws_digest(uint32_t digest, uint32_t word)
{
    return (digest ^ word) * 0x9e3779b1U + (digest >> 15);
}

WS_INLINE uint32_t ws_cluster_rank(const struct ws_block *block)
{
    const uint32_t *size = block->run->cluster;
    uint32_t rank = 0;

    for (unsigned axis = 3; axis-- > 0;)
        if (size[axis] > 1)
            rank = rank * size[axis] + block->id[axis] % size[axis];
    return rank;
}

WS_INLINE bool ws_has_peers(const struct ws_run *run)
{
    return run->cluster[0] * run->cluster[1] * run->cluster[2] > 1;
}

/* The top byte of a shared address names a block of the cluster. */
WS_INLINE bool ws_is_in_peer(const struct ws_block *block, uint32_t address)
{
    return ws_has_peers(block->run) && address >> 24 != ws_cluster_rank(block);
}

/* ---- Paths (paths.c). Those that return a number return step flags. ------------------------- */

/* Send `lanes`, of those active, to `target`. */
unsigned ws_jump(struct ws_warp_state *warp, uint32_t lanes, uint32_t target);
/* Let `lanes` go on at pc later. */
void ws_park(struct ws_warp_state *warp, uint32_t lanes, uint32_t pc);
/* Whether the active lanes are the last of `needs` to come; those that waited then go on too. */
bool ws_meet(struct ws_warp_state *warp, unsigned awaits, uint32_t needs);
/* Stop the active lanes until something happens, and go over to others. */
unsigned ws_suspend(struct ws_warp_state *warp, unsigned awaits, uint32_t needs);
/* With no active lanes: take up parked ones, or else wait or end. */
unsigned ws_resume(struct ws_warp_state *warp);
/* Give other lanes a turn, if any could use one. */
unsigned ws_yield(struct ws_warp_state *warp);
unsigned ws_exit(struct ws_warp_state *warp, uint32_t lanes);

/* ---- Barriers (barrier.c) ------------------------------------------------------------------- */

/* The whole warp has come to this barrier instruction. */
unsigned ws_barrier_arrive(const struct ws_action *action, struct ws_warp_state *warp);
unsigned ws_warp_waits(struct ws_warp_state *warp);
unsigned ws_warp_ends(struct ws_warp_state *warp);
unsigned ws_release_warps(struct ws_block *block, uint32_t warps);
/* The wait at pc is ended for want of a signal that no warp of the block gives. */
void ws_remark_stand_in(struct ws_block *block, uint32_t pc);

/* ---- Loops (loops.c, record.c) -------------------------------------------------------------- */

/* Bring the warp's loops up to date with its pc, after a step with these flags. Returns all. */
unsigned ws_track_loops(struct ws_warp_state *warp, unsigned flags);

#endif
