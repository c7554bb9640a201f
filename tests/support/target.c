/* Opens targets. */
#include "support/target.h"

#include <stdio.h>
#include <stdlib.h>

const target targets[TARGETS] = {
    {"scalar", ON_SCALAR, "cpu", "scalar", ATX_PATH_SCALAR, false, NULL},
    {"avx2", ON_AVX2, "cpu", "avx2", ATX_PATH_AVX2, false, NULL},
    {"cuda", ON_CUDA, "cuda:0", NULL, ATX_PATH_NONE, true, NULL},
};

target reference;

atx_status open_with(const char *variable, const char *value, const char *name,
                     atx_device **device) {
    setenv(variable, value, 1);
    atx_status status = atx_device_open(name, device);
    unsetenv(variable);
    return status;
}

atx_status target_open(const target *t, bool with_nvrtc, atx_device **device) {
    if (t->gpu)
        return with_nvrtc ? atx_device_open(t->device_name, device)
                          : open_with("ANYTEX_NVRTC", "off", t->device_name, device);
    char threads[16];
    snprintf(threads, sizeof threads, "%d", TARGET_THREADS);
    setenv("ANYTEX_NUM_THREADS", threads, 1);
    atx_status status = open_with("ANYTEX_ISA", t->isa, t->device_name, device);
    unsetenv("ANYTEX_NUM_THREADS");
    return status;
}
