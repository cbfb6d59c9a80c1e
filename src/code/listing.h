/* Saved output of cuobjdump -sass and of nvdisasm. */
#ifndef WS_CODE_LISTING_H
#define WS_CODE_LISTING_H

#include "code/catalog.h"

bool ws_is_listing(struct ws_text text);
warpsim_status ws_add_listing(warpsim_module *module, struct ws_text text, warpsim_error *err);

#endif
