/* OpenCL's own API, for the tests that stand for a caller. A build may lack it. */
#ifndef TESTS_OPENCL_H
#define TESTS_OPENCL_H

#if TESTS_HAVE_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "anytex/opencl.h"
#include "support/gpu.h"

/* Those of the target's first device. */
extern struct opencl {
    cl_command_queue queue;
    cl_context context;
    cl_device_id device;
} cl;

#define CL(call) CHECK_EQUAL(call, CL_SUCCESS)

/* The buffer that an address lies in. `offset` may be NULL. */
cl_mem buffer_at(const void *address, int64_t *offset);

/* The kernel of this name, or NULL after a failed check. */
cl_kernel kernel_from(atx_device *device, const char *source, const char *options,
                      const char *name);

/* Runs it on the first device's queue, and waits. */
bool run_kernel(cl_kernel kernel, size_t threads);
#endif

#endif
