/* A cubin's constant banks and variables. */
#ifndef WS_CODE_DATA_H
#define WS_CODE_DATA_H

#include "code/elf.h"

/* Copy into the kernel those that the code in section `code` can reach. */
warpsim_status ws_read_data(const struct ws_elf *elf, uint32_t code, struct ws_kernel *kernel,
                            warpsim_error *err);

#endif
