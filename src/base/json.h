/* JSON text to a cJSON tree, with errors that say where. */
#ifndef WS_BASE_JSON_H
#define WS_BASE_JSON_H

#include "base/error.h"

#include <cJSON.h>

/* Parse one JSON object. The caller releases *root with cJSON_Delete(). */
warpsim_status ws_json_parse(const char *text, size_t size, cJSON **root, warpsim_error *err);

#endif
