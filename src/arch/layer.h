/* One profile file laid over what its parent gave: the values, and the origin of each. */
#ifndef WS_ARCH_LAYER_H
#define WS_ARCH_LAYER_H

#include "arch/arch.h"

#include <cJSON.h>

warpsim_status ws_layer_apply(warpsim_arch *arch, const cJSON *root, warpsim_error *err);

#endif
