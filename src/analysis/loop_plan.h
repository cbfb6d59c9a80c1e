/* What a warp must record in a loop to know how long it lasts, and to skip part of it. */
#ifndef WS_ANALYSIS_LOOP_PLAN_H
#define WS_ANALYSIS_LOOP_PLAN_H

#include "analysis/trend.h"
#include "load/kernel.h"

enum { WS_MAX_LOOP_DEPTH = 8 };

enum ws_carried_form {
    WS_CARRIED_WORD,
    WS_CARRIED_LOW, /* of a 64-bit integer, whose other word is `partner` */
    WS_CARRIED_HIGH,
    WS_CARRIED_FLOAT,
    WS_CARRIED_DOUBLE, /* the low word */
    WS_CARRIED_PREDICATE
};

/* A register of the slice that one iteration hands to the next. */
struct ws_carried {
    uint64_t depends; /* a set of carried registers */
    uint16_t reg, partner;
    uint8_t form;
    uint8_t flags;    /* ws_trend_flags */
    bool essential;   /* more than range checks need it */
    bool accumulates; /* each iteration adds to it */
};

/* A compare of values that move with the loop. */
struct ws_watch {
    uint64_t depends;
    uint32_t pc, low_pc; /* low_pc: the compare of the low words, or WS_NONE */
    uint8_t flags;
    bool exits; /* it decides whether the loop goes on */
};

struct ws_loop {
    const struct ws_loop *parent;
    uint32_t header;
    uint32_t way_out; /* where to go on when the loop is cut short; WS_NONE: nowhere */
    uint32_t function;
    uint64_t callees;
    unsigned depth; /* in its function, from 0 */

    bool synchronises, uses_mbarriers;
    bool stores;           /* values that the slice loads */
    bool solvable;         /* its watches decide every exit */
    bool records;          /* they decide at least one */
    bool polls;            /* only another thread's store can end it */
    bool awaits_blocks;    /* only another block's store can */
    bool looks_back;       /* and it tries one block after another */
    bool may_end_unseen;   /* an exit also depends on memory that others may write */
    bool patterned;        /* a branch in it follows some pattern of its counters, like i % 4 */
    bool inner_trips_vary; /* with its counters */
    bool has_inner_loops;
    bool inner_work_loaded; /* data decide whether its inner loops run, or for how long */

    struct ws_carried *carried;
    struct ws_watch *watches;
    uint32_t carried_count, watch_count;
};

/* By flow->loops. The plans go in `arena`. NULL when memory runs out. */
struct ws_loop *ws_plan_loops(const struct ws_slice *slice, struct ws_arena *arena);

/* For plan.c: number the carried registers, and later describe them. */
uint32_t ws_carried_find(struct ws_loop_body *body, uint64_t callees, uint32_t *nodes);
void ws_carried_describe(const struct ws_loop_body *body, const uint32_t *nodes,
                         struct ws_loop *loop);

#endif
