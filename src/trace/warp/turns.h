/* Work that the threads of a grid can only do one after another: under a lock, in a loop of
 * compare-and-swap, or once the block before has signalled. Blocks are traced apart and their waits
 * are cut short, so this watches how long one turn takes. */
#ifndef WS_TRACE_WARP_TURNS_H
#define WS_TRACE_WARP_TURNS_H

#include "trace/warp/state.h"

/* A coherent load of the slice from global memory, with one lane's address. */
void ws_watch_poll(struct ws_warp_state *warp, uint32_t pc, uint64_t address);
/* A store of the slice to global memory, with one lane's address. */
void ws_watch_store(struct ws_warp_state *warp, uint32_t pc, uint64_t address);
/* A compare-and-swap that found what it expected, or an exchange. */
void ws_watch_swap(struct ws_warp_state *warp, uint32_t pc, uint64_t address, uint64_t old,
                   uint64_t updated);

void ws_watch_queue(struct ws_run *run, uint32_t pc, bool is_call);

#endif
