#include "base/json.h"

#include <ctype.h>
#include <errno.h>

static warpsim_status syntax_error(const char *text, const char *at, warpsim_error *err)
{
    size_t line = 1, column = 1;

    for (; text < at; text++) {
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + 1;
    }
    return ws_fail(err, WARPSIM_EINPUT,
                   "line %zu, column %zu: not valid UTF-8 JSON (it allows no comments, trailing "
                   "commas or NaN), or nested over %d deep",
                   line, column, CJSON_NESTING_LIMIT);
}

warpsim_status ws_json_parse(const char *text, size_t size, cJSON **root, warpsim_error *err)
{
    const char *end = text;

    errno = 0; /* cJSON has no other way to tell a failed allocation from bad text */
    cJSON *tree = cJSON_ParseWithLengthOpts(text, size, &end, 0);
    warpsim_status status = WARPSIM_OK;

    while (tree && end < text + size && (isspace((unsigned char)*end) || *end == '\0'))
        end++;
    if (!tree && errno == ENOMEM)
        status = ws_no_memory(err);
    else if (!tree || end < text + size)
        status = syntax_error(text, end, err);
    else if (!cJSON_IsObject(tree))
        status = ws_fail(err, WARPSIM_EINPUT, "want a JSON object at the top");

    if (status != WARPSIM_OK)
        cJSON_Delete(tree);
    *root = status == WARPSIM_OK ? tree : NULL;
    return status;
}
