/* Makes a suite for one GPU from a built-in template.
 *
 * In a template's strings, $(EXPRESSION) stands for its value, and a string that is nothing else
 * becomes a number. A case may have "if", "each" (names, and values for which to repeat it) and
 * "let" (names, and one value each); the template has a "let" for all cases. A case's id is its
 * kernel, then any "id" of its own. These names describe the GPU:
 *
 *     sm, sms    compute capability, as 86; number of SMs
 *     threads    resident on one SM
 *     shared     the most shared memory of one block, in bytes
 *     l2         bytes of L2
 *     big, huge  bytes of a buffer that L2 cannot hold, and of one that it barely helps
 */
#ifndef WS_CLI_GPU_SIZING_H
#define WS_CLI_GPU_SIZING_H

#include "validate/suite.h"

/* Free the suite whatever this returns. */
warpsim_status ws_sized_suite(const char *template_name, const struct ws_device *device,
                              struct ws_suite *suite, warpsim_error *err);

#endif
