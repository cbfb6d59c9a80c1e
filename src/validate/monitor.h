/* Reads a GPU's clock through NVML, which comes with the driver. It changes no setting. */
#ifndef WS_VALIDATE_MONITOR_H
#define WS_VALIDATE_MONITOR_H

#include <stdbool.h>
#include <stddef.h>

struct ws_monitor {
    void *device; /* NULL where NVML is absent or does not know the GPU */
    int (*clock)(void *device, int which, unsigned *mhz);
    int (*throttle_reasons)(void *device, unsigned long long *reasons);
    int (*driver_version)(char *text, unsigned size);
};

/* Measuring goes on without NVML, so this cannot fail. $WARPSIM_LIBNVML names another library. */
void ws_monitor_open(struct ws_monitor *monitor, const char *pci_bus_id);

double ws_monitor_clock_mhz(const struct ws_monitor *monitor); /* 0: unknown */
/* Whether power or heat holds the clock down. */
bool ws_monitor_throttled(const struct ws_monitor *monitor);
/* Such as "470.256.02"; empty where unknown. */
void ws_monitor_driver_version(const struct ws_monitor *monitor, char *text, size_t size);

#endif
