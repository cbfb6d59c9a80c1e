/* A GPU, as its profile describes it. */
#ifndef WS_ARCH_ARCH_H
#define WS_ARCH_ARCH_H

#include "arch/timing.h"
#include "base/error.h"

#include <stdbool.h>

/* "validation" */
enum ws_validation {
    WS_VALIDATION_DOCUMENTS, /* "documents" */
    WS_VALIDATION_PUBLISHED, /* "published": checked against published times */
    WS_VALIDATION_MEASURED   /* "measured" */
};

struct ws_limits {
    uint32_t warps_per_sm, blocks_per_sm;
};

struct warpsim_arch {
    const char *name;    /* "name": "h100" */
    const char *chip;    /* "chip": "gh100" */
    const char *title;   /* "title": "H100 SXM" */
    const char *example; /* "example": the built-in kernel to run when there is no file */
    enum ws_validation validation;
    uint32_t sm;         /* "sm": compute capability, 90 for 9.0 */
    uint32_t sms;        /* "sms" */
    uint32_t schedulers; /* "schedulers": on each SM, 1 to 4 */
    double clock_mhz;    /* "clock_mhz": under load */
    struct ws_limits limits;
    struct ws_timing timing;
};

#endif
