/* Expressions inside a kernel's arguments: "f32[N*N]", "i32:size.x", "i32[64]:random(N)". */
#ifndef WS_CLI_SPACE_ARGUMENT_H
#define WS_CLI_SPACE_ARGUMENT_H

#include "cli/space/space.h"

/* The argument with each expression worked out. The rest is left for the library to read. */
warpsim_status ws_expand_argument(struct ws_combination *combination, const char *text,
                                  struct ws_arena *arena, const char **expanded,
                                  warpsim_error *err);

#endif
