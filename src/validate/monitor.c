#include "validate/monitor.h"

#include <dlfcn.h>
#include <stdlib.h>

/* From nvml.h. */
enum {
    CLOCK_SM = 1,
    SW_POWER_CAP = 0x4,
    HW_SLOWDOWN = 0x8,
    SW_THERMAL_SLOWDOWN = 0x20,
    HW_THERMAL_SLOWDOWN = 0x40,
    HW_POWER_BRAKE_SLOWDOWN = 0x80
};

void ws_monitor_open(struct ws_monitor *monitor, const char *pci_bus_id)
{
    const char *chosen = getenv("WARPSIM_LIBNVML");
    void *library = dlopen(chosen && *chosen ? chosen : "libnvidia-ml.so.1", RTLD_NOW);

    *monitor = (struct ws_monitor){0};
    if (!library)
        return;
    int (*init)(void) = dlsym(library, "nvmlInit_v2");
    int (*find)(const char *, void **) = dlsym(library, "nvmlDeviceGetHandleByPciBusId_v2");
    monitor->clock = dlsym(library, "nvmlDeviceGetClockInfo");
    monitor->throttle_reasons = dlsym(library, "nvmlDeviceGetCurrentClocksThrottleReasons");
    monitor->driver_version = dlsym(library, "nvmlSystemGetDriverVersion");
    if (!init || !find || init() != 0 || find(pci_bus_id, &monitor->device) != 0)
        monitor->device = NULL;
}

double ws_monitor_clock_mhz(const struct ws_monitor *monitor)
{
    unsigned mhz = 0;

    if (!monitor->device || !monitor->clock || monitor->clock(monitor->device, CLOCK_SM, &mhz) != 0)
        return 0;
    return mhz;
}

bool ws_monitor_throttled(const struct ws_monitor *monitor)
{
    unsigned long long reasons = 0;

    return monitor->device && monitor->throttle_reasons &&
           monitor->throttle_reasons(monitor->device, &reasons) == 0 &&
           reasons & (SW_POWER_CAP | HW_SLOWDOWN | SW_THERMAL_SLOWDOWN | HW_THERMAL_SLOWDOWN |
                      HW_POWER_BRAKE_SLOWDOWN);
}

void ws_monitor_driver_version(const struct ws_monitor *monitor, char *text, size_t size)
{
    if (!monitor->device || !monitor->driver_version ||
        monitor->driver_version(text, (unsigned)size) != 0)
        text[0] = '\0';
}
