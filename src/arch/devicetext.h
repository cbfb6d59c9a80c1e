/* Reads the figures of one device out of deviceQuery's text, in the wordings of CUDA 2 to 13. */
#ifndef WS_ARCH_DEVICETEXT_H
#define WS_ARCH_DEVICETEXT_H

#include "base/error.h"

enum ws_device_figure {
    WS_DEVICE_MAJOR,
    WS_DEVICE_MINOR,
    WS_DEVICE_SMS,
    WS_DEVICE_CLOCK_MHZ,
    WS_DEVICE_MEMORY_MHZ,
    WS_DEVICE_BUS_BITS,
    WS_DEVICE_L2_BYTES,
    WS_DEVICE_SHARED_PER_BLOCK,
    WS_DEVICE_SHARED_PER_SM,
    WS_DEVICE_REGISTERS_PER_BLOCK,
    WS_DEVICE_THREADS_PER_SM,
    WS_DEVICE_THREADS_PER_BLOCK,
    WS_DEVICE_BLOCK_X,
    WS_DEVICE_BLOCK_Y,
    WS_DEVICE_BLOCK_Z,
    WS_DEVICE_GRID_X,
    WS_DEVICE_GRID_Y,
    WS_DEVICE_GRID_Z,
    WS_DEVICE_FIGURE_COUNT
};

struct ws_device_text {
    char name[128];                         /* empty if the text lacks the device's first line */
    double figures[WS_DEVICE_FIGURE_COUNT]; /* NaN where the text lacks one */
};

/* Fill in `device` from the one at `index`, and return how many the text has. */
size_t ws_device_text_read(const char *text, size_t size, size_t index,
                           struct ws_device_text *device);

#endif
