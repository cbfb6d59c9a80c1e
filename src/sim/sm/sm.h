/* One streaming multiprocessor, and the blocks on it. Its stages are blocks.c and issue.c. */
#ifndef WS_SIM_SM_SM_H
#define WS_SIM_SM_SM_H

#include "sample/record_pool.h"
#include "sim/sm/adu.h"
#include "sim/sm/lsu.h"
#include "sim/sm/scheduler.h"
#include "sim/sm/stalls.h"

enum { WS_MOST_SCHEDULERS = 4, WS_RESULTS_KEPT = 16 };

/* When the latest results counted by one scoreboard arrive. */
struct ws_results_due {
    ws_cycle at[WS_RESULTS_KEPT];
    uint32_t count;
};

struct ws_sim_warp {
    struct ws_warp *trace;
    struct ws_replayed_warp *replay; /* NULL where the warp is traced as it is timed */
    uint32_t logged_pc;              /* of the replay's next step; else 0 */
    uint8_t twin_count;              /* itself included; 0 where another warp stands for it */
    uint8_t apart;                   /* scoreboards that count the twins' loads_due */
    uint64_t work;                   /* instructions issued or skipped */
    ws_cycle ready_at;
    struct ws_block_slot *block_slot;
    uint8_t scheduler, slot;
    uint8_t held_by;          /* enum ws_stall: what set ready_at */
    uint8_t long_scoreboards; /* those last raised by a trip through L1 */
    uint32_t number;          /* on the SM */
    ws_cycle scoreboards[WS_NO_SCOREBOARD + 1];
    double replayed; /* when its last access has had all its passes over the banks */
    struct ws_last_store last_store;
    ws_cycle copies_done, stores_done, bulk_stores_read, wgmma_done;
    ws_cycle *registers; /* with ws_kernel_cost.dependences: when each is ready, and why not */
    struct ws_results_due *results; /* with ws_kernel_cost.counts_results: by scoreboard */
    struct ws_sim_warp *twins[WS_MOST_SCHEDULERS];
    ws_cycle lag; /* behind the warp that stands for it */
    ws_cycle loads_due[WS_SCOREBOARDS];
};

/* The place of one resident block. */
struct ws_block_slot {
    struct ws_block *trace; /* made when first needed */
    struct ws_replayed_block replay;
    struct ws_sim_warp *warps;
    uint64_t block;
    uint32_t live; /* warps; 0 when the slot is free */
    ws_cycle free_at;
    ws_cycle barrier_done, cluster_barrier_done;
    double parts_due;    /* when the blocks just before it will have published their parts */
    double word_swapped; /* when a swap of the word that all its threads update last succeeded */
};

/* One instruction, summed over its issues. */
struct ws_site_use {
    double issues;
    double product_cycles; /* of all the tensor cores, where the cost row cannot say */
    struct ws_unit_use use;
    double adu_cycles;
};

struct ws_sm {
    const struct ws_job *job;
    const struct ws_cost *rows;
    struct ws_scheduler schedulers[WS_MOST_SCHEDULERS];
    struct ws_lsu lsu;
    struct ws_async_state async;
    struct ws_block_slot *block_slots;
    struct ws_sim_warp *warps;
    uint32_t block_slot_count, free_block_slots, warp_count, next_scheduler, next_turn;
    uint32_t issue_cycles, queue_depth, branch_cycles, refetch_cycles;
    double launcher_free;
    struct ws_adu adu;
    struct ws_fetch *fetch; /* NULL where the code fits the instruction caches */

    ws_cycle now;
    ws_cycle pause_at; /* a run stops before this cycle */
    double skipped;    /* cycles: the true time is now + skipped */
    double first_tick; /* of the timer that ends sleeps */
    uint64_t issued, thread_instructions;
    uint64_t spared; /* of those issued, the ones that a twin issued for others */
    double work;     /* instructions issued or skipped, of the blocks that have ended */
    double last_end, warp_cycles; /* true times */
    uint64_t blocks_waiting;      /* that this SM has yet to be given */
    bool block_ended, faulted;
    bool skipped_roughly; /* iterations were skipped that may differ from those run */

    struct ws_tally tally;
    struct ws_site_use *sites;
    struct ws_record_pool *records;      /* NULL: trace every block */
    struct ws_forwarder *forwarder;      /* NULL: skip nothing */
    struct ws_observer *observer;        /* or NULL */
    struct ws_step *step;                /* scratch */
    const struct ws_logged_step *logged; /* likewise: of a replayed step, or NULL */
};

/* What the SMs of one simulation have in common. */
struct ws_sm_shared {
    const struct ws_traffic *traffic;
    double sharers;
    uint32_t block_slots;
    struct ws_site_use *sites;
    struct ws_step *step;
};

struct ws_sm *ws_sm_new(const struct ws_job *job, const struct ws_sm_shared *shared);

static inline double ws_true_time(const struct ws_sm *sm, ws_cycle time)
{
    return (double)time + sm->skipped;
}

/* The true time from which a free slot can take a block. */
double ws_sm_block_slot_ready(const struct ws_sm *sm);
/* Give a block a slot, no sooner than the true time `time`. */
warpsim_status ws_sm_admit(struct ws_sm *sm, uint64_t block, double time);
/* Run until a block ends, until sm->pause_at, or until sm->issued passes `limit`. */
warpsim_status ws_sm_run(struct ws_sm *sm, uint64_t limit);
/* Instructions issued or skipped so far. */
double ws_sm_work(const struct ws_sm *sm);
/* The true time at which the last block had ended and its writes were served. */
double ws_sm_end(const struct ws_sm *sm);

/* For the stages. */
void ws_sm_warp_exited(struct ws_sm *sm, struct ws_sim_warp *warp, ws_cycle now);
/* Make a warp that is not asleep wait for its next instruction, from `earliest` on. */
void ws_sm_resume(struct ws_sm *sm, struct ws_sim_warp *warp, ws_cycle earliest, enum ws_stall why);

#endif
