/* Opens the CUDA driver and checks calls to it. */
#include "support/driver.h"

#include <string.h>

#include "support/gpu.h"
#include "support/system.h"

#ifdef _WIN32
#define DRIVER_NAME "nvcuda.dll"
#else
#define DRIVER_NAME "libcuda.so.1"
#endif

driver cu;

static int is_missing(void) { return CU_NOT_SUPPORTED; }

/* A test fails only if it calls what the driver lacks, as the mock lacks much. */
static void find(void *library, const char *symbol, void *member) {
    void *address = library_find(library, symbol);
    memcpy(member, address ? (void *)&address : (void *)&(int (*)(void)){is_missing},
           sizeof address);
}

static bool driver_open(atx_device *device) {
    (void)device;
    void *library = library_open(DRIVER_NAME);
    if (!CHECK(library, DRIVER_NAME " did not load"))
        return false;
#define DRIVER_FIND(member, symbol, parameters) find(library, symbol, &cu.member);
    DRIVER_CALLS(DRIVER_FIND)
#undef DRIVER_FIND
    return CU_BARE(init(0)) && CU_BARE(device_get(&cu.device, 0)) &&
           CU_BARE(primary_retain(&cu.context, cu.device));
}

bool driver_check(const char *file, int line, const char *call, int result) {
    if (result == 0)
        return true;
    const char *name = NULL;
    cu.error_name(result, &name);
    check_failed(file, line, "the test's own %s gave %d (%s)", call, result, name ? name : "?");
    return false;
}

void driver_enter(void) { CU_BARE(context_push(cu.context)); }

bool driver_leave(const char *file, int line, const char *call, int result) {
    void *popped;
    cu.context_pop(&popped);
    return driver_check(file, line, call, result);
}

static bool take(uint64_t *address, size_t bytes) { return CU(allocate(address, bytes)); }
static void release(uint64_t address) { CU(release(address)); }
static bool wait_for(void *stream) { return CU(stream_wait(stream)); }
static bool survives(void) { return CU(context_wait()); }

static void clear(uint64_t address, size_t bytes) {
    if (CU(set_bytes(address, 0, bytes)))
        wait_for(NULL);
}

/* An upload from pageable memory may return before its bytes arrive. */
static void upload(uint64_t to, const void *from, size_t bytes) {
    if (CU(upload(to, from, bytes)))
        wait_for(NULL);
}

static void download(void *to, uint64_t from, size_t bytes) { CU(download(to, from, bytes)); }

static void *stream_open(void) {
    void *stream = NULL;
    return CU(stream_create(&stream, CU_NON_BLOCKING)) ? stream : NULL;
}

static void stream_close(void *stream) {
    if (stream && wait_for(stream))
        CU(stream_destroy(stream));
}

const gpu_calls cuda_calls = {driver_open, take,        release,      clear,    upload,
                              download,    stream_open, stream_close, wait_for, survives};
