/* Opens the CUDA driver and checks calls to it. */
#include "support/driver.h"

#include <dlfcn.h>
#include <string.h>

#include "support/check.h"

driver cu;

static bool find(void *library, const char *symbol, void *member) {
    void *address = dlsym(library, symbol);
    memcpy(member, &address, sizeof address);
    return CHECK(address, "the driver lacks %s", symbol);
}

bool driver_open(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!CHECK(library, "%s", dlerror()))
        return false;
    bool found = true;
#define DRIVER_FIND(member, symbol, parameters) found &= find(library, symbol, &cu.member);
    DRIVER_CALLS(DRIVER_FIND)
#undef DRIVER_FIND
    return found && CU_BARE(init(0)) && CU_BARE(device_get(&cu.device, 0)) &&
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
