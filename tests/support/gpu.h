/* Memory and streams on the GPU target in hand, through its own API, as a caller would use them.
 * Each call checks its own result. */
#ifndef TESTS_GPU_H
#define TESTS_GPU_H

#include <stdint.h>

#include "support/check.h"

typedef struct gpu_calls {
    bool (*open)(atx_device *device);
    bool (*allocate)(uint64_t *address, size_t bytes);
    void (*release)(uint64_t address);
    /* These three wait. */
    void (*clear)(uint64_t address, size_t bytes);
    void (*upload)(uint64_t to, const void *from, size_t bytes);
    void (*download)(void *to, uint64_t from, size_t bytes);
    void *(*stream_open)(void); /* independent of the default stream; NULL after a failure */
    void (*stream_close)(void *stream); /* waits first */
    bool (*wait)(void *stream);
    bool (*survives)(void); /* false if a kernel has broken the context */
} gpu_calls;

extern const gpu_calls cuda_calls, opencl_calls;
extern gpu_calls gpu;

#endif
