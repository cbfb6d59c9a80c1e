/* The suites and kernels that are compiled into the program, so that it needs no files. */
#ifndef WS_VALIDATE_BUILTIN_H
#define WS_VALIDATE_BUILTIN_H

#include "base/json.h"

struct ws_builtin_file {
    const char *name; /* without its folder */
    const char *text;
};

extern const struct ws_builtin_file ws_builtin_files[]; /* generated: see part.am */
extern const size_t ws_builtin_file_count;

warpsim_status ws_builtin_text(const char *name, const char **text, warpsim_error *err);
warpsim_status ws_builtin_json(const char *name, cJSON **root, warpsim_error *err);

#endif
