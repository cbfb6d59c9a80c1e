/* Accesses that cannot end until another warp or block has handed over a value. */
#ifndef WS_SIM_SM_HANDOVER_H
#define WS_SIM_SM_HANDOVER_H

#include "sim/sm/sm.h"

/* Returns when the access ends, given the unit's `service`. */
double ws_await_handover(const struct ws_sm *sm, struct ws_block_slot *block_slot,
                         const struct ws_cost *row, const struct ws_access *access,
                         struct ws_service service);

#endif
