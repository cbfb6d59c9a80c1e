/* The report of calibrate, for a terminal and a script. */
#ifndef WS_CLI_GPU_FIGURES_H
#define WS_CLI_GPU_FIGURES_H

#include "cli/gpu/verdict.h"
#include "validate/solve.h"

struct ws_calibration {
    const char *output;
    struct ws_figure *figures;
    size_t count;
    double error_before;
    struct ws_verdict after; /* the microbenchmarks beside the new profile */
};

void ws_calibration_print(FILE *out, const struct ws_calibration *calibration);
cJSON *ws_calibration_json(const struct ws_calibration *calibration);

#endif
