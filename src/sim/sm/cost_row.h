/* What one instruction costs on one GPU. */
#ifndef WS_SIM_SM_COST_ROW_H
#define WS_SIM_SM_COST_ROW_H

#include "sim/sm/async_cost.h"

enum {
    WS_TICKS = 16, /* pipes count in sixteenths of a cycle */
    WS_BANKS = 2,
    WS_WGMMA_QUEUE = WS_SCOREBOARDS /* wgmma groups are counted like one more scoreboard */
};

/* What issuing an instruction takes, beyond a slot and a pipe. */
enum ws_issue_kind {
    WS_KIND_PLAIN,   /* nothing: the trace need not see it either */
    WS_KIND_TRACED,  /* the trace steps it */
    WS_KIND_MEMORY,  /* goes through the load/store unit */
    WS_KIND_SHUFFLE, /* likewise, for one pass */
    WS_KIND_ADU,     /* goes through that unit: once, or for each address of an indexed constant */
    WS_KIND_MATCH,   /* likewise, for each distinct key */
    WS_KIND_COMMIT,  /* closes a group of asynchronous copies */
    WS_KIND_AWAIT,   /* waits until at most `keep` results of queue `queue` are outstanding */
    WS_KIND_FENCE,   /* waits for the warp's stores */
    WS_KIND_SLEEP,
    WS_KIND_WGMMA,
    WS_KIND_ASYNC,  /* for the copy engine, an mbarrier or the cluster */
    WS_KIND_UNTIMED /* traced, and free */
};

/* How an access takes part in handing a value from thread to thread. */
enum ws_handover {
    WS_HANDOVER_NONE,
    WS_HANDOVER_WORD,  /* all threads swap one word of shared memory, each until it succeeds */
    WS_HANDOVER_INPUT, /* any other load of a kernel that looks back */
    WS_HANDOVER_PARTS  /* it reads what earlier blocks have published */
};

struct ws_cost {
    uint8_t role, op_class;
    uint8_t pipe, second_pipe;
    bool holds_both_pipes;
    bool in_step; /* its pipe stands still while a bank conflict holds up the scheduler */
    uint16_t interval, second_interval; /* in ticks */
    uint16_t backlog; /* ticks of work that may be waiting for the pipe when it issues */
    uint16_t latency;
    uint8_t stall; /* least cycles to the warp's next issue */
    bool yield;
    bool pairs; /* the warp's next instruction may issue in the same cycle */
    uint8_t wait_mask, write_scoreboard, read_scoreboard;
    uint8_t hold;    /* cycles for which it then holds up the scheduler */
    uint8_t overlap; /* a barrier: cycles of what follows it that pass while it waits */
    uint8_t slots;   /* issue slots */
    /* Cycles of each register bank: [1] straight after the warp's last issue, when the reuse cache
     * holds what that one flagged; [0] otherwise. */
    uint8_t bank_cycles[2][WS_BANKS];
    uint8_t bank_slack[2][WS_BANKS]; /* it issues once a bank is busy for no longer than this */
    uint8_t queue, keep;             /* WS_KIND_AWAIT */
    bool idle_passes;     /* WS_KIND_MEMORY: it takes a pass over the banks even with no lanes */
    bool adds_floats;     /* WS_KIND_MEMORY: an atomic that does */
    uint8_t handover;     /* WS_KIND_MEMORY */
    bool reads_constants; /* at a fixed address, where the kernel has more than the cache holds */
    bool only_traced;     /* a replay passes it like a plain one, unless its log says more */
    uint8_t adu_passes;
    struct ws_async_cost async;
};

/* Only instructions of fixed latency read their operands as they issue. */
static inline bool ws_reads_at_issue(enum ws_class op_class)
{
    return (op_class >= WS_CLASS_FP32 && op_class <= WS_CLASS_FP64) || op_class == WS_CLASS_TENSOR;
}

#endif
