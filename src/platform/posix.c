#include "platform/platform.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

#define HUGE_PAGE ((size_t)2 << 20)

/* ---- Threads ---- */

void atx_lock_init(atx_lock *lock) { pthread_mutex_init(lock, NULL); }
void atx_lock_destroy(atx_lock *lock) { pthread_mutex_destroy(lock); }
void atx_lock_acquire(atx_lock *lock) { pthread_mutex_lock(lock); }
void atx_lock_release(atx_lock *lock) { pthread_mutex_unlock(lock); }

void atx_condition_init(atx_condition *condition) { pthread_cond_init(condition, NULL); }
void atx_condition_destroy(atx_condition *condition) { pthread_cond_destroy(condition); }
void atx_condition_wait(atx_condition *condition, atx_lock *lock) {
    pthread_cond_wait(condition, lock);
}
void atx_condition_wake_one(atx_condition *condition) { pthread_cond_signal(condition); }
void atx_condition_wake_all(atx_condition *condition) { pthread_cond_broadcast(condition); }

void atx_run_once(atx_once *once, void (*function)(void)) { pthread_once(once, function); }

static void *run(void *given) {
    const atx_routine *routine = given;
    routine->function(routine->argument);
    return NULL;
}

/* Signals that a fault raises, such as SIGSEGV, cannot be blocked, and are left alone. */
bool atx_thread_start(atx_thread *thread, atx_routine *routine) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const bool started = pthread_create(thread, NULL, run, routine) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void atx_thread_join(atx_thread thread) { pthread_join(thread, NULL); }
void atx_thread_yield(void) { sched_yield(); }
uintptr_t atx_thread_number(void) { return (uintptr_t)pthread_self(); }

/* getpid() is a system call, which would be a tenth of a tiny batch call. 0 stands for unknown. */
static atomic_int process_number;
static bool sees_forks;

static void forget_process(void) { process_number = 0; }
static void watch_forks(void) { sees_forks = atx_after_fork(forget_process); }

int atx_process_number(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const int known = process_number;
    if (known != 0)
        return known;
    pthread_once(&once, watch_forks);
    const int number = getpid();
    if (sees_forks)
        process_number = number;
    return number;
}

bool atx_after_fork(void (*function)(void)) { return pthread_atfork(NULL, NULL, function) == 0; }

int atx_processor_count(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online < 1 ? 1 : (int)online;
}

/* ---- Memory ---- */

void *atx_aligned_allocate(size_t bytes) {
    const bool huge = bytes >= 2 * HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, huge ? HUGE_PAGE : ATX_CACHE_LINE, bytes) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (huge)
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

void atx_aligned_free(void *memory) { free(memory); }

/* ---- Libraries ---- */

void *atx_library_open(const char *name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }

/* A handle that stands for RTLD_DEFAULT, as that may itself be NULL. */
static char whole_process;

void *atx_library_with(const char *symbol, const char *name) {
    return dlsym(RTLD_DEFAULT, symbol) ? &whole_process : atx_library_open(name);
}

bool atx_bind(void *library, const char *symbol, void *pointer) {
    void *address = dlsym(library == &whole_process ? RTLD_DEFAULT : library, symbol);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

#ifdef __APPLE__
bool atx_library_path(int index, char *path, size_t bytes) {
    const char *name = _dyld_get_image_name((uint32_t)index);
    (void)snprintf(path, bytes, "%s", name ? name : "");
    return name != NULL;
}
#else
typedef struct {
    int to_skip;
    char *path;
    size_t bytes;
} library_search;

static int visit_library(struct dl_phdr_info *library, size_t bytes, void *given) {
    (void)bytes;
    library_search *search = given;
    if (search->to_skip-- > 0)
        return 0;
    (void)snprintf(search->path, search->bytes, "%s", library->dlpi_name);
    return 1;
}

bool atx_library_path(int index, char *path, size_t bytes) {
    path[0] = '\0';
    return dl_iterate_phdr(visit_library, &(library_search){index, path, bytes});
}
#endif

/* The static library may be a part of any shared one, so no flag of the linker's can do this. */
void atx_library_pin(void) {
    Dl_info own;
    if (dladdr(&whole_process, &own))
        (void)dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* ---- Files ---- */

const char *atx_trusted_variable(const char *name) {
#ifdef __APPLE__
    return issetugid() ? NULL : getenv(name);
#else
    return secure_getenv(name);
#endif
}

char *atx_file_read(const char *path, size_t most, size_t *bytes) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat facts;
    const bool fits = fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size > 0 &&
                      (uint64_t)facts.st_size <= most;
    *bytes = fits ? (size_t)facts.st_size : 0;
    char *content = fits ? malloc(*bytes) : NULL;
    if (content && read(file, content, *bytes) != (ssize_t)*bytes) {
        free(content);
        content = NULL;
    }
    close(file);
    return content;
}

void atx_file_replace(const char *path, const char *content, size_t bytes) {
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s-XXXXXX", path) >= PATH_MAX)
        return;
    for (char *slash = temporary; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(temporary, S_IRWXU);
        *slash = '/';
    }
    const int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return;
    const bool written = write(file, content, bytes) == (ssize_t)bytes;
    if (close(file) != 0 || !written || rename(temporary, path) != 0)
        unlink(temporary);
}
