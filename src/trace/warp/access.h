/* Loads, stores, atomics and asynchronous copies. */
#ifndef WS_TRACE_WARP_ACCESS_H
#define WS_TRACE_WARP_ACCESS_H

#include "trace/warp/address.h"

enum { WS_GENERIC = WS_SPACE_CONSTANT + 1 };

/* What an instruction of the slice needs to move values. Slots are by word. */
struct ws_transfer {
    uint16_t results[WS_MAX_WORDS], sources[WS_MAX_WORDS];
    struct ws_destination flag; /* an atomic's predicate */
    uint8_t operation, number;  /* an atomic's */
    bool extends_sign, transposes;
    bool spins;          /* a swap in shared memory, which bank conflicts make fail */
    bool draws_tickets;  /* from a counter that the whole grid shares */
    uint64_t counts_off; /* the blocks that do so here, or 0 */
};

struct ws_access_action {
    struct ws_action action;
    struct ws_address address;
    struct ws_test reads; /* other lanes get zeros */
    uint8_t space, kind, bytes, matrices;
    uint8_t bank_pattern;
    bool bypasses_l1, read_only;
    bool counts_alike;                  /* lanes on one address are one operation */
    ws_handler *shape;                  /* all but moving the values */
    const struct ws_transfer *transfer; /* NULL outside the slice */
};

struct ws_copy_action {
    struct ws_access_action from;
    struct ws_address to;
};

/* From now on the access moves no values. */
void ws_drop_values(struct ws_action *action);
void ws_bind_atomic(const struct ws_binder *binder, struct ws_transfer *transfer);
/* What an atomic of one or two words leaves in memory. A swap stores `other`. */
uint64_t ws_atomic_result(const struct ws_transfer *transfer, bool wide, uint64_t old,
                          uint64_t value, uint64_t other);

/* `lanes` all lie in `space`. */
void ws_load_values(const struct ws_access_action *load, struct ws_warp_state *warp,
                    enum ws_space space, uint32_t lanes);
void ws_store_values(const struct ws_access_action *store, struct ws_warp_state *warp,
                     enum ws_space space, uint32_t lanes);
void ws_update_values(const struct ws_access_action *atomic, struct ws_warp_state *warp,
                      enum ws_space space, uint32_t lanes);
void ws_move_matrices(const struct ws_access_action *access, struct ws_warp_state *warp);
void ws_copy_values(const struct ws_copy_action *copy, struct ws_warp_state *warp, uint32_t lanes,
                    uint32_t reading);

#endif
