/* The devices and instruction sets on which tests run. */
#ifndef TESTS_TARGET_H
#define TESTS_TARGET_H

#include "support/gpu.h"
#include "support/system.h"

typedef struct target {
    const char *name; /* on the command line and in ANYTEX_REQUIRE */
    const char *device_name;
    const char *isa;
    int flag;
    atx_path cpu_path;
    const gpu_calls *gpu; /* NULL on the CPU */
    atx_device
        *device; /* it compiles nothing for one kind of job, which would take a second each */
} target;

enum { TARGETS = 6, TARGET_THREADS = 4 };
extern const target targets[TARGETS];

/* The portable code, whose bits every target must match. Open while tests run. */
extern target reference;

/* Opens another device of this target's kind, which takes the first's memory. */
atx_status target_open(const target *t, bool compiles, atx_device **device);

bool nvrtc_is_installed(void);

/* Where the target's own arrays live. */
static inline atx_memory target_memory(const target *t) { return t->gpu ? ATX_DEVICE : ATX_HOST; }

/* Opens a device with one environment variable set for that moment. */
atx_status open_with(const char *variable, const char *value, const char *name,
                     atx_device **device);

#endif
