/* The choice of a device. */
#include "job/device.h"

#include <stdlib.h>
#include <string.h>

/* docs/command-line.md gives the reasons for these. */
static const double TAPS_A_SECOND = 2e9; /* on one thread */
static const double GPU_START_SECONDS = 2;

static bool open_named(const char *name, atx_device **device) {
    return succeeded(atx_device_open(name, device), "cannot open the device");
}

static const char *name_given(const arguments *args) {
    const char *preset = getenv("ANYTEX_DEVICE");
    return args->value[OPTION_DEVICE] ? args->value[OPTION_DEVICE]
           : preset && *preset        ? preset
                                      : NULL;
}

bool device_is_named(const arguments *args) {
    return name_given(args) && strcmp(name_given(args), "auto") != 0;
}

bool device_for_job(const arguments *args, double taps, atx_device **device) {
    /* Compiling a formula takes longer than the one warp that it would speed up. */
    (void)setenv("ANYTEX_NVRTC", "off", 0);
    if (name_given(args))
        return open_named(args->value[OPTION_DEVICE], device);
    atx_device_details cpu = ATX_DEVICE_DETAILS();
    int32_t threads = INT32_MAX;
    if (!option_count(args, OPTION_THREADS, &threads) || !open_named("cpu", device) ||
        !succeeded(atx_device_info(*device, &cpu), "cannot open the device"))
        return false;
    if (taps < GPU_START_SECONDS * TAPS_A_SECOND * (threads < cpu.threads ? threads : cpu.threads))
        return true;
    atx_device_release(*device);
    return open_named("auto", device);
}
