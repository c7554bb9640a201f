/* The part of the CUDA driver that the tests call themselves, opened at run time. */
#ifndef TESTS_DRIVER_H
#define TESTS_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CU_NON_BLOCKING = 1, CU_CAPTURE_GLOBAL = 0, CU_CAPTURE_ACTIVE = 1, CU_NOT_SUPPORTED = 801 };

/* Member, symbol, parameters. Handles are pointers, and device addresses 64-bit integers. */
#define DRIVER_CALLS(X)                                                                            \
    X(init, "cuInit", (unsigned))                                                                  \
    X(error_name, "cuGetErrorName", (int, const char **))                                          \
    X(device_get, "cuDeviceGet", (int *, int))                                                     \
    X(primary_retain, "cuDevicePrimaryCtxRetain", (void **, int))                                  \
    X(context_create, "cuCtxCreate_v2", (void **, unsigned, int))                                  \
    X(context_destroy, "cuCtxDestroy_v2", (void *))                                                \
    X(context_push, "cuCtxPushCurrent_v2", (void *))                                               \
    X(context_pop, "cuCtxPopCurrent_v2", (void **))                                                \
    X(context_current, "cuCtxGetCurrent", (void **))                                               \
    X(context_wait, "cuCtxSynchronize", (void))                                                    \
    X(allocate, "cuMemAlloc_v2", (uint64_t *, size_t))                                             \
    X(release, "cuMemFree_v2", (uint64_t))                                                         \
    X(set_bytes, "cuMemsetD8_v2", (uint64_t, unsigned char, size_t))                               \
    X(upload, "cuMemcpyHtoD_v2", (uint64_t, const void *, size_t))                                 \
    X(download, "cuMemcpyDtoH_v2", (void *, uint64_t, size_t))                                     \
    X(copy_async, "cuMemcpyDtoDAsync_v2", (uint64_t, uint64_t, size_t, void *))                    \
    X(stream_create, "cuStreamCreate", (void **, unsigned))                                        \
    X(stream_destroy, "cuStreamDestroy_v2", (void *))                                              \
    X(stream_wait, "cuStreamSynchronize", (void *))                                                \
    X(launch_host, "cuLaunchHostFunc", (void *, void (*)(void *), void *))                         \
    X(capture_begin, "cuStreamBeginCapture_v2", (void *, int))                                     \
    X(capture_end, "cuStreamEndCapture", (void *, void **))                                        \
    X(capture_status, "cuStreamIsCapturing", (void *, int *))                                      \
    X(graph_instantiate, "cuGraphInstantiateWithFlags", (void **, void *, unsigned long long))     \
    X(graph_launch, "cuGraphLaunch", (void *, void *))                                             \
    X(graph_destroy, "cuGraphDestroy", (void *))                                                   \
    X(executable_destroy, "cuGraphExecDestroy", (void *))                                          \
    X(module_load, "cuModuleLoadData", (void **, const void *))                                    \
    X(module_load_file, "cuModuleLoad", (void **, const char *))                                   \
    X(module_unload, "cuModuleUnload", (void *))                                                   \
    X(module_function, "cuModuleGetFunction", (void **, void *, const char *))                     \
    X(launch, "cuLaunchKernel",                                                                    \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,       \
       void **, void **))

typedef struct driver {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration */
#define DRIVER_MEMBER(member, symbol, parameters) int(*member) parameters;
    DRIVER_CALLS(DRIVER_MEMBER)
#undef DRIVER_MEMBER
    int device;
    void *context; /* the one in which CU works: the primary context, unless a test changes it */
} driver;
extern driver cu;

/* Checks a call, made with cu.context current. Between calls no context is, so that the library
 * cannot lean on one. */
#define CU(call) (driver_enter(), driver_leave(__FILE__, __LINE__, #call, cu.call))
/* Checks a call, made in whatever context is current. */
#define CU_BARE(call) driver_check(__FILE__, __LINE__, #call, cu.call)

void driver_enter(void);
bool driver_leave(const char *file, int line, const char *call, int result);
bool driver_check(const char *file, int line, const char *call, int result);

#endif
