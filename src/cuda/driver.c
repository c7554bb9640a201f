#include "cuda/driver.h"

#include <stdio.h>
#include <string.h>

#include "gpu/fork.h"

#define DRIVER ATX_LIBRARY_NAME("libcuda.so.1", "nvcuda.dll")

atx_driver atx_cu;

static char problem[256]; /* empty if the driver is loaded */

static bool is_forked;

static void note_fork(void) { is_forked = true; }

static void load(void) {
    void *library = atx_library_open(DRIVER);
    if (!library) {
        (void)snprintf(problem, sizeof problem,
                       "there is no NVIDIA driver (" DRIVER "); install one, or use \"cpu\"");
        return;
    }
    if (!atx_after_fork(note_fork))
        (void)snprintf(problem, sizeof problem, "there was no host memory to start CUDA");
#define QUOTE(name) #name
#define ENTRY(name) {QUOTE(name), &atx_cu.name},
    const struct {
        const char *symbol;
        void *pointer;
    } entries[] = {ATX_DRIVER_FUNCTIONS(ENTRY)};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        if (!atx_bind(library, entries[i].symbol, entries[i].pointer))
            (void)snprintf(problem, sizeof problem, "the NVIDIA driver lacks %s; update it",
                           entries[i].symbol);
}

atx_status atx_driver_start(void) {
    static atx_once once = ATX_ONCE_INIT;
    atx_run_once(&once, load);
    if (problem[0] != '\0')
        return ATX_FAIL(ATX_ERROR_NO_DEVICE, "%s", problem);
    ATX_TRY(atx_as_no_device(atx_driver_check_process()));
    const CUresult result = atx_cu.cuInit(0);
    /* A driver that something else started in the parent gives this code. */
    if (result == CUDA_ERROR_NOT_INITIALIZED)
        return ATX_FAIL(ATX_ERROR_NO_DEVICE, "cuInit failed; " ATX_AFTER_FORK("CUDA"));
    return atx_as_no_device(atx_driver_status(result, "cuInit"));
}

atx_status atx_driver_check_process(void) {
    return is_forked ? ATX_FAIL(ATX_ERROR_DEVICE, ATX_AFTER_FORK("CUDA")) : ATX_OK;
}

atx_status atx_driver_status(CUresult result, const char *function) {
    if (result == CUDA_SUCCESS)
        return ATX_OK;
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return ATX_FAIL(ATX_ERROR_NO_MEMORY,
                        "the GPU has no memory for %s; free some, wrap in place of a copy, or work "
                        "in parts",
                        function);
    const char *name = NULL, *text = NULL;
    atx_cu.cuGetErrorName(result, &name);
    atx_cu.cuGetErrorString(result, &text);
    return ATX_FAIL(ATX_ERROR_DEVICE, "%s failed with %s (%d): %s", function,
                    name ? name : "an unknown error", (int)result, text ? text : "no description");
}
