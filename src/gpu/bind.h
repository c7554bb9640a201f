/* Drivers are opened at run time. */
#ifndef ANYTEX_GPU_BIND_H
#define ANYTEX_GPU_BIND_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/* Sets the function pointer at `pointer` to a library's symbol, and returns whether it has one. */
static inline bool atx_bind(void *library, const char *symbol, void *pointer) {
    void *address = dlsym(library, symbol);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

#endif
