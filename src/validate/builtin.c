#include "validate/builtin.h"

#include <string.h>

warpsim_status ws_builtin_text(const char *name, const char **text, warpsim_error *err)
{
    for (size_t i = 0; i < ws_builtin_file_count; i++) {
        if (strcmp(ws_builtin_files[i].name, name) == 0) {
            *text = ws_builtin_files[i].text;
            return WARPSIM_OK;
        }
    }
    return ws_fail(err, WARPSIM_EINPUT, "%s: no such built-in file", name);
}

warpsim_status ws_builtin_json(const char *name, cJSON **root, warpsim_error *err)
{
    const char *text = NULL;

    WS_TRY(ws_builtin_text(name, &text, err));
    return ws_json_parse(text, strlen(text), root, err);
}
