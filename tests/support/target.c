/* Opens targets. */
#include "support/target.h"

#include <stdio.h>
#include <stdlib.h>

#include "anytex/opencl.h"

const target targets[TARGETS] = {
    {"scalar", "cpu", "scalar", ON_SCALAR, ATX_PATH_SCALAR, NULL, NULL},
    {"avx2", "cpu", "avx2", ON_VECTORS, ATX_PATH_AVX2, NULL, NULL},
    {"avx512", "cpu", "avx512", ON_VECTORS, ATX_PATH_AVX512, NULL, NULL},
    {"neon", "cpu", "neon", ON_VECTORS, ATX_PATH_NEON, NULL, NULL},
    {"cuda", "cuda:0", NULL, ON_CUDA, ATX_PATH_NONE, &cuda_calls, NULL},
    {"opencl", "opencl:0", NULL, ON_OPENCL, ATX_PATH_NONE, &opencl_calls, NULL},
};

target reference;
gpu_calls gpu;

atx_status open_with(const char *variable, const char *value, const char *name,
                     atx_device **device) {
    setenv(variable, value, 1);
    atx_status status = atx_device_open(name, device);
    unsetenv(variable);
    return status;
}

static atx_status open_opencl(const target *t, bool compiles, atx_device **device) {
    atx_cl_queue queue = NULL;
    if (t->device)
        CHECK_OK(atx_opencl_queue(t->device, &queue));
    compiles = compiles || getenv("ANYTEX_TEST_SPECIALIZE");
    setenv("ANYTEX_OPENCL_SPECIALIZE", compiles ? "always" : "never", 1);
    const atx_status status =
        queue ? atx_opencl_device_adopt(queue, device) : atx_device_open(t->device_name, device);
    unsetenv("ANYTEX_OPENCL_SPECIALIZE");
    return status;
}

atx_status target_open(const target *t, bool compiles, atx_device **device) {
    if (t->flag == ON_OPENCL)
        return open_opencl(t, compiles, device);
    if (t->gpu)
        return compiles ? atx_device_open(t->device_name, device)
                        : open_with("ANYTEX_NVRTC", "off", t->device_name, device);
    char threads[16];
    snprintf(threads, sizeof threads, "%d", TARGET_THREADS);
    setenv("ANYTEX_NUM_THREADS", threads, 1);
    atx_status status = open_with("ANYTEX_ISA", t->isa, t->device_name, device);
    unsetenv("ANYTEX_NUM_THREADS");
    return status;
}

bool nvrtc_is_installed(void) {
    static const char *const names[] = {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12",
                                        "/usr/local/cuda/lib64/libnvrtc.so"};
    for (int i = 0; i < COUNT(names); i++)
        if (library_open(names[i]))
            return true;
    return false;
}
