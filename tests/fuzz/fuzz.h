/* What libFuzzer calls. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <anytex/anytex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(int condition, const char *what) {
    if (condition)
        return;
    (void)fprintf(stderr, "not true: %s (%s)\n", what, atx_last_error());
    abort();
}
#define REQUIRE(condition) require(!!(condition), #condition)

/* A call may work, or refuse with a reason. */
static inline int works(atx_status status) {
    REQUIRE(status == ATX_OK || (status <= ATX_ERROR_NO_MEMORY && atx_last_error()[0] != '\0'));
    return status == ATX_OK;
}

static inline atx_device *cpu(void) {
    static atx_device *device;
    REQUIRE(device || atx_device_open("cpu", &device) == ATX_OK);
    return device;
}

static inline char *text_of(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    REQUIRE(text);
    return memcpy(text, data, size);
}

#endif
