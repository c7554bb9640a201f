#include "opencl/loader.h"

#include <stdio.h>
#include <string.h>

#include "gpu/fork.h"
#include "platform/container.h"
#include "platform/platform.h"

#ifdef __APPLE__
#define LOADER "/System/Library/Frameworks/OpenCL.framework/OpenCL"
#else
#define LOADER ATX_LIBRARY_NAME("libOpenCL.so.1", "OpenCL.dll")
#endif
#define MOST_PLATFORMS 16
#define MOST_DEVICES 64

atx_cl_functions atx_cl;

static char problem[256]; /* empty if the loader is open */
static void *devices[MOST_DEVICES];
static int device_count;
static bool is_forked;

static void note_fork(void) { is_forked = true; }

/* The program's handles belong to the OpenCL that it was linked with, or that a tool has preloaded.
 */
static void load(void) {
    void *library = atx_library_with("clGetPlatformIDs", LOADER);
    if (!library) {
        (void)snprintf(problem, sizeof problem,
                       "there is no OpenCL loader (" LOADER "); install one with your GPU's "
                       "driver, or use \"cpu\"");
        return;
    }
    atx_library_pin(); /* a buffer's destructor callback may outlast every handle */
    if (!atx_after_fork(note_fork))
        (void)snprintf(problem, sizeof problem, "there was no host memory to start OpenCL");
#define ENTRY(result, name, parameters) {"cl" #name, &atx_cl.name},
    const struct {
        const char *symbol;
        void *pointer;
    } entries[] = {ATX_CL_FUNCTIONS(ENTRY)};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        if (!atx_bind(library, entries[i].symbol, entries[i].pointer))
            (void)snprintf(problem, sizeof problem,
                           "the OpenCL loader lacks %s; update it to 1.2 or later",
                           entries[i].symbol);
}

atx_status atx_cl_start(void) {
    static atx_once once = ATX_ONCE_INIT;
    atx_run_once(&once, load);
    if (problem[0] != '\0')
        return ATX_FAIL(ATX_ERROR_NO_DEVICE, "%s", problem);
    return atx_as_no_device(atx_cl_check_process());
}

atx_status atx_cl_check_process(void) {
    return is_forked ? ATX_FAIL(ATX_ERROR_DEVICE, ATX_AFTER_FORK("OpenCL")) : ATX_OK;
}

atx_status atx_cl_status(int result, const char *function) {
    if (result == 0)
        return ATX_OK;
    if (result == ATX_CL_OUT_OF_HOST_MEMORY)
        return ATX_OUT_OF_MEMORY(function);
    if (result == ATX_CL_MEM_OBJECT_ALLOCATION_FAILURE || result == ATX_CL_INVALID_BUFFER_SIZE)
        return ATX_FAIL(ATX_ERROR_NO_MEMORY,
                        "the OpenCL device has no memory for %s; free some, wrap in place of a "
                        "copy, or work in parts",
                        function);
    return ATX_FAIL(ATX_ERROR_DEVICE, "%s failed with OpenCL's error %d", function, result);
}

uint64_t atx_cl_number(void *device, uint32_t what) {
    union {
        uint32_t u32;
        uint64_t u64;
    } number = {0};
    size_t bytes = 0;
    if (atx_cl.GetDeviceInfo(device, what, sizeof number, &number, &bytes) != 0)
        return 0;
    return bytes == sizeof number.u64 ? number.u64 : number.u32;
}

/* Listing the devices allocates nothing, as the list is kept for good. The longest texts, which
 * list extensions, have a few thousand bytes. */
enum { LONGEST_TEXT = 1 << 14 };

void atx_cl_text(int(*get) ATX_CL_INFO, void *object, uint32_t what, char *text, size_t bytes) {
    char whole[LONGEST_TEXT] = "";
    get(object, what, sizeof whole - 1, whole, NULL);
    const size_t length = strnlen(whole, bytes - 1);
    memcpy(text, whole, length);
    text[length] = '\0';
}

bool atx_cl_has_extension(void *device, const char *name) {
    char list[LONGEST_TEXT];
    atx_cl_text(atx_cl.GetDeviceInfo, device, ATX_CL_DEVICE_EXTENSIONS, list, sizeof list);
    return strstr(list, name) != NULL;
}

bool atx_cl_is_gpu(void *device) {
    return (atx_cl_number(device, ATX_CL_DEVICE_TYPE) &
            (ATX_CL_DEVICE_TYPE_GPU | ATX_CL_DEVICE_TYPE_CPU)) == ATX_CL_DEVICE_TYPE_GPU;
}

/* Kernels read structs as the host lays them out, so the device must lay them out alike. */
const char *atx_cl_obstacle(void *device) {
    char version[sizeof "OpenCL 1.2"];
    atx_cl_text(atx_cl.GetDeviceInfo, device, ATX_CL_DEVICE_VERSION, version, sizeof version);
    if (strcmp(version, "OpenCL 1.2") < 0)
        return "the OpenCL device is older than 1.2; update its driver";
    if (!atx_cl_number(device, ATX_CL_DEVICE_COMPILER_AVAILABLE))
        return "the OpenCL device has no compiler";
    if (atx_cl_number(device, ATX_CL_DEVICE_ADDRESS_BITS) != 64 || sizeof(void *) != 8 ||
        !atx_cl_number(device, ATX_CL_DEVICE_ENDIAN_LITTLE))
        return "OpenCL needs a little-endian device and host with 64-bit addresses";
    return NULL;
}

enum { GPUS, OTHERS, UNUSABLE, GROUPS };

static int group_of(void *device) {
    return atx_cl_obstacle(device) ? UNUSABLE : atx_cl_is_gpu(device) ? GPUS : OTHERS;
}

static void list_platform(void *platform, int group) {
    const uint64_t kinds =
        ATX_CL_DEVICE_TYPE_CPU | ATX_CL_DEVICE_TYPE_GPU | ATX_CL_DEVICE_TYPE_ACCELERATOR;
    void *found[MOST_DEVICES];
    uint32_t count = 0;
    if (atx_cl.GetDeviceIDs(platform, kinds, MOST_DEVICES, found, &count) != 0)
        return;
    for (uint32_t i = 0; i < count && i < MOST_DEVICES && device_count < MOST_DEVICES; i++)
        if (group_of(found[i]) == group)
            devices[device_count++] = found[i];
}

static void list_devices(void) {
    void *platforms[MOST_PLATFORMS];
    uint32_t count = 0;
    if (atx_cl.GetPlatformIDs(MOST_PLATFORMS, platforms, &count) != 0)
        return;
    for (int group = 0; group < GROUPS; group++)
        for (uint32_t i = 0; i < count && i < MOST_PLATFORMS; i++)
            list_platform(platforms[i], group);
}

atx_status atx_cl_device_at(int ordinal, void **device) {
    static atx_once once = ATX_ONCE_INIT;
    ATX_TRY(atx_cl_start());
    if (atx_container_lacks_sys()) /* PoCL would end the process */
        return ATX_FAIL(ATX_ERROR_NO_DEVICE,
                        "OpenCL's drivers need /sys; mount it, or use \"cpu\"");
    atx_run_once(&once, list_devices);
    if (device_count == 0)
        return ATX_FAIL(ATX_ERROR_NO_DEVICE,
                        "no OpenCL driver offers a device; install your GPU's, or use \"cpu\"");
    if (ordinal >= device_count)
        return ATX_FAIL(ATX_ERROR_NO_DEVICE, "OpenCL has %d device%s here, counted from 0",
                        device_count, device_count == 1 ? "" : "s");
    *device = devices[ordinal];
    return ATX_OK;
}
