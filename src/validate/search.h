/* Finds the value of one figure at which the simulator comes nearest to some measurements. */
#ifndef WS_VALIDATE_SEARCH_H
#define WS_VALIDATE_SEARCH_H

#include "base/error.h"

struct ws_search {
    double start, least, most;
    double unit; /* values are multiples of this; 0: they have three digits */
    /* The relative error that remains at `value`. It may be flat in parts, or have steps. */
    warpsim_status (*misfit)(void *context, double value, double *misfit, warpsim_error *err);
    void *context;
};

struct ws_found {
    double value, misfit, start_misfit;
    double swing; /* of the misfit over the values tried: near 0 where the figure does not matter */
};

/* Of values that fit about equally well, the nearest to the start wins. */
warpsim_status ws_search(const struct ws_search *search, struct ws_found *found,
                         warpsim_error *err);

#endif
