#include "support/allocations.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

static atomic_long asked, doomed = -1, held, threads;

void allocations_refuse(long number) {
    asked = 0;
    doomed = number;
}
bool allocations_refused(void) { return doomed >= 0 && asked > doomed; }
long allocations_held(void) { return held; }

long allocations_of_threads(void) { return threads; }

static bool is_refused(void) { return atomic_fetch_add(&asked, 1) == doomed; }
static void *counted(void *memory) {
    held += memory != NULL;
    return memory;
}

/* ---- The system ---- */

#define WRAP(result, name, parameters)                                                             \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters;                                                               \
    result __wrap_##name parameters

WRAP(void *, malloc, (size_t bytes)) { return is_refused() ? NULL : counted(__real_malloc(bytes)); }
WRAP(void *, calloc, (size_t count, size_t bytes)) {
    return is_refused() ? NULL : counted(__real_calloc(count, bytes));
}
WRAP(void *, realloc, (void *memory, size_t bytes)) {
    if (is_refused())
        return NULL;
    return memory ? __real_realloc(memory, bytes) : counted(__real_realloc(NULL, bytes));
}
WRAP(char *, strdup, (const char *text)) {
    return is_refused() ? NULL : counted(__real_strdup(text));
}
WRAP(void, free, (void *memory)) {
    held -= memory != NULL;
    __real_free(memory);
}

#ifdef _WIN32
/* The C library's headers import these three, so a call goes through a pointer in `__imp_NAME`. */
#define WRAP_IMPORT(result, name, parameters)                                                      \
    extern result(*const __real___imp_##name) parameters;                                          \
    static result own_##name parameters;                                                           \
    result(*const __wrap___imp_##name) parameters = own_##name;                                    \
    static result own_##name parameters

WRAP_IMPORT(void *, _aligned_malloc, (size_t bytes, size_t alignment)) {
    return is_refused() ? NULL : counted(__real___imp__aligned_malloc(bytes, alignment));
}
WRAP_IMPORT(void, _aligned_free, (void *memory)) {
    held -= memory != NULL;
    __real___imp__aligned_free(memory);
}
WRAP_IMPORT(uintptr_t, _beginthreadex,
            (void *security, unsigned stack, unsigned (*function)(void *), void *argument,
             unsigned flags, unsigned *number)) {
    const uintptr_t thread = is_refused() ? 0
                                          : __real___imp__beginthreadex(security, stack, function,
                                                                        argument, flags, number);
    threads += thread != 0;
    return thread;
}
#else
WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t bytes)) {
    const int result = is_refused() ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
    held += result == 0;
    return result;
}
WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *how, void *(*function)(void *), void *argument)) {
    const int result =
        is_refused() ? EAGAIN : __real_pthread_create(thread, how, function, argument);
    threads += result == 0;
    return result;
}
#endif

/* ---- The drivers ---- */

enum { CUDA_HAS_NONE = 2, OPENCL_HAS_NONE = -4, OPENCL_HOST_HAS_NONE = -6 };

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations */
/* A row has a function, its parameters and arguments, the change in what is held, and its code for
 * "no memory", or 0. */
#define CALLS_WITH_A_CODE(X)                                                                       \
    X(cuDevicePrimaryCtxRetain, (void *a, int b), (a, b), 1, CUDA_HAS_NONE)                        \
    X(cuDevicePrimaryCtxRelease_v2, (int a), (a), -1, 0)                                           \
    X(cuModuleLoadData, (void *a, void *b), (a, b), 1, CUDA_HAS_NONE)                              \
    X(cuModuleUnload, (void *a), (a), -1, 0)                                                       \
    X(cuMemAlloc_v2, (void *a, size_t b), (a, b), 1, CUDA_HAS_NONE)                                \
    X(cuMemFree_v2, (uint64_t a), (a), -1, 0)                                                      \
    X(cuMemAllocHost_v2, (void *a, size_t b), (a, b), 1, CUDA_HAS_NONE)                            \
    X(cuMemFreeHost, (void *a), (a), -1, 0)                                                        \
    X(cuMemPoolCreate, (void *a, void *b), (a, b), 1, CUDA_HAS_NONE)                               \
    X(cuMemPoolDestroy, (void *a), (a), -1, 0)                                                     \
    X(cuMemAllocFromPoolAsync, (void *a, size_t b, void *c, void *d), (a, b, c, d), 1,             \
      CUDA_HAS_NONE)                                                                               \
    X(cuMemFreeAsync, (uint64_t a, void *b), (a, b), -1, 0)                                        \
    X(cuArray3DCreate_v2, (void *a, void *b), (a, b), 1, CUDA_HAS_NONE)                            \
    X(cuArrayDestroy, (void *a), (a), -1, 0)                                                       \
    X(cuTexObjectCreate, (void *a, void *b, void *c, void *d), (a, b, c, d), 1, CUDA_HAS_NONE)     \
    X(cuTexObjectDestroy, (uint64_t a), (a), -1, 0)                                                \
    X(cuSurfObjectCreate, (void *a, void *b), (a, b), 1, CUDA_HAS_NONE)                            \
    X(cuSurfObjectDestroy, (uint64_t a), (a), -1, 0)                                               \
    X(cuStreamCreate, (void *a, unsigned b), (a, b), 1, CUDA_HAS_NONE)                             \
    X(cuStreamDestroy_v2, (void *a), (a), -1, 0)                                                   \
    X(cuEventCreate, (void *a, unsigned b), (a, b), 1, CUDA_HAS_NONE)                              \
    X(cuEventDestroy_v2, (void *a), (a), -1, 0)                                                    \
    X(cuLaunchKernel,                                                                              \
      (void *a, unsigned b, unsigned c, unsigned d, unsigned e, unsigned f, unsigned g,            \
       unsigned h, void *i, void *j, void *k),                                                     \
      (a, b, c, d, e, f, g, h, i, j, k), 0, CUDA_HAS_NONE)                                         \
    X(clRetainContext, (void *a), (a), 1, 0)                                                       \
    X(clReleaseContext, (void *a), (a), -1, 0)                                                     \
    X(clRetainCommandQueue, (void *a), (a), 1, 0)                                                  \
    X(clReleaseCommandQueue, (void *a), (a), -1, 0)                                                \
    X(clRetainMemObject, (void *a), (a), 1, 0)                                                     \
    X(clReleaseMemObject, (void *a), (a), -1, 0)                                                   \
    X(clEnqueueWriteBuffer,                                                                        \
      (void *a, void *b, uint32_t c, size_t d, size_t e, void *f, uint32_t g, void *h, void *i),   \
      (a, b, c, d, e, f, g, h, i), 0, OPENCL_HAS_NONE)                                             \
    X(clEnqueueFillBuffer,                                                                         \
      (void *a, void *b, void *c, size_t d, size_t e, size_t f, uint32_t g, void *h, void *i),     \
      (a, b, c, d, e, f, g, h, i), 0, OPENCL_HAS_NONE)                                             \
    X(clEnqueueNDRangeKernel,                                                                      \
      (void *a, void *b, uint32_t c, void *d, void *e, void *f, uint32_t g, void *h, void *i),     \
      (a, b, c, d, e, f, g, h, i), 0, OPENCL_HAS_NONE)

/* These return what they make, and give the code through `code`. */
#define CALLS_WITH_AN_OBJECT(X)                                                                    \
    X(clCreateContext, (void *a, uint32_t b, void *c, void *d, void *e, int *code),                \
      (a, b, c, d, e, code), OPENCL_HOST_HAS_NONE)                                                 \
    X(clCreateCommandQueue, (void *a, void *b, uint64_t c, int *code), (a, b, c, code),            \
      OPENCL_HOST_HAS_NONE)                                                                        \
    X(clCreateBuffer, (void *a, uint64_t b, size_t c, void *d, int *code), (a, b, c, d, code),     \
      OPENCL_HAS_NONE)                                                                             \
    X(clCreateImage, (void *a, uint64_t b, void *c, void *d, void *e, int *code),                  \
      (a, b, c, d, e, code), OPENCL_HAS_NONE)

#define WITH_A_CODE(name, parameters, arguments, change, refusal)                                  \
    static int(*real_##name) parameters;                                                           \
    static int own_##name parameters {                                                             \
        const int code = refusal != 0 && is_refused() ? refusal : real_##name arguments;           \
        held += (long)(code == 0) * change;                                                        \
        return code;                                                                               \
    }
CALLS_WITH_A_CODE(WITH_A_CODE)

#define WITH_AN_OBJECT(name, parameters, arguments, refusal)                                       \
    static void *(*real_##name)parameters;                                                         \
    static void *own_##name parameters {                                                           \
        if (!is_refused())                                                                         \
            return counted(real_##name arguments);                                                 \
        *code = refusal;                                                                           \
        return NULL;                                                                               \
    }
CALLS_WITH_AN_OBJECT(WITH_AN_OBJECT)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The library finds each of a driver's functions with this. */
WRAP(bool, atx_bind, (void *library, const char *symbol, void *pointer)) {
#define ROW(name, ...) {#name, &real_##name, (void (*)(void))own_##name},
    static const struct {
        const char *symbol;
        void *real;
        void (*own)(void);
    } rows[] = {CALLS_WITH_A_CODE(ROW) CALLS_WITH_AN_OBJECT(ROW)};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (strcmp(symbol, rows[i].symbol) == 0) {
            memcpy(pointer, &rows[i].own, sizeof rows[i].own);
            return __real_atx_bind(library, symbol, rows[i].real);
        }
    return __real_atx_bind(library, symbol, pointer);
}
