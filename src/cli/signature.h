/* What a C++ kernel's name tells of the arguments that it wants. */
#ifndef WS_CLI_SIGNATURE_H
#define WS_CLI_SIGNATURE_H

#include "report/memory.h"
#include "warpsim.h"

/* "--arg 'f32[COUNT]' --arg i32:VALUE", or NULL where the name does not hold the types. */
const char *ws_argument_pattern(struct ws_arena *arena, const warpsim_kernel_info *kernel);

/* Adds a sentence for each integer given for a real, and each real given for an integer. */
void ws_note_mistyped(struct ws_arena *arena, const warpsim_kernel_info *kernel,
                      const struct ws_words *args, struct ws_words *notes);

#endif
