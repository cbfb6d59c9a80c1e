/* Measures a suite's cases on a GPU, in two passes. A case that fails, faults or hangs gets its
 * `unmeasured` problem, and a fresh worker goes on with the next. */
#ifndef WS_VALIDATE_MEASURE_H
#define WS_VALIDATE_MEASURE_H

#include "validate/suite.h"

enum { WS_PASSES = 2 };

struct ws_measuring {
    double timeout_s; /* the longest silence of the GPU */
    /* Called after each case of each pass. A failure ends the run. */
    warpsim_status (*progress)(void *context, const struct ws_case *one, size_t done, size_t total,
                               warpsim_error *err);
    void *context;
};

/* The suite has its device and kernels. Where it has predictions too, they keep long launches
 * from a GPU with a watchdog. Earlier measurements are dropped. */
warpsim_status ws_measure(struct ws_suite *suite, const struct ws_measuring *how,
                          warpsim_error *err);

/* The median SM clock over the measured cases; 0 where it is unknown. */
warpsim_status ws_measured_clock(const struct ws_suite *suite, double *mhz, warpsim_error *err);

#endif
