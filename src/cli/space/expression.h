/* Integer expressions, as in C, over named values.
 *
 * Numbers: 1024, 0x400, 1e6, 48K, 1.5M (K, M and G are powers of 1024). Operators: C's binary
 * ones for arithmetic, shifts, comparison and logic; ^ and ** for powers; and Python's //, and,
 * or, not and chained comparisons. Functions: ceil_div, min, max. */
#ifndef WS_CLI_SPACE_EXPRESSION_H
#define WS_CLI_SPACE_EXPRESSION_H

#include "base/error.h"

struct ws_scope {
    /* `name` is not terminated. */
    warpsim_status (*lookup)(void *context, const char *name, size_t length, int64_t *value,
                             warpsim_error *err);
    void *context;
};

/* `scope` may be NULL. WARPSIM_EUSAGE means that the text is wrong whatever the names stand for,
 * and WARPSIM_EINPUT that these values overflow or divide by zero. */
warpsim_status ws_evaluate(const char *text, const struct ws_scope *scope, int64_t *value,
                           warpsim_error *err);

/* The length of the name, such as "TILE" or "block.x", that starts the text; or 0. */
size_t ws_name_length(const char *text);

#endif
