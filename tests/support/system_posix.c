#include "support/system.h"

#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/check.h"

/* ---- Memory ---- */

size_t page_bytes(void) { return sysconf(_SC_PAGESIZE); }
uint64_t machine_memory_bytes(void) { return (uint64_t)sysconf(_SC_PHYS_PAGES) * page_bytes(); }

static void *map(size_t bytes, int access, int flags) {
    void *pages = mmap(NULL, bytes, access, flags | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    return pages;
}

void *pages_reserve(size_t bytes) { return map(bytes, PROT_NONE, MAP_PRIVATE | MAP_NORESERVE); }

void pages_open(void *pages, size_t bytes) {
    if (mprotect(pages, bytes, PROT_READ | PROT_WRITE) != 0)
        abort();
}

void pages_free(void *pages, size_t bytes) { munmap(pages, bytes); }

/* ---- This process ---- */

const char *program_path(void) {
    static char path[PATH_MAX];
    if (readlink("/proc/self/exe", path, sizeof path - 1) <= 0)
        abort();
    return path;
}

void *library_open(const char *name) { return dlopen(name, RTLD_LAZY); }
void *library_find(void *library, const char *symbol) { return dlsym(library, symbol); }

int processors_allowed(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 0;
}

bool keep_to_one_processor(bool keeps) {
    static cpu_set_t allowed;
    if (!keeps)
        return sched_setaffinity(0, sizeof allowed, &allowed) == 0;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return false;
    cpu_set_t one;
    CPU_ZERO(&one);
    for (int cpu = 0; CPU_COUNT(&one) == 0; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            CPU_SET(cpu, &one);
    return sched_setaffinity(0, sizeof one, &one) == 0;
}

unsigned watchdog_set(unsigned seconds) { return alarm(seconds); }

static void (*report_end)(bool is_hung);

static void end_by_signal(int number) {
    report_end(number == SIGALRM);
    raise(number);
}

void on_fatal_end(void (*report)(bool is_hung)) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGALRM};
    const struct sigaction action = {.sa_handler = end_by_signal, .sa_flags = SA_RESETHAND};
    report_end = report;
    for (int i = 0; i < COUNT(fatal); i++)
        sigaction(fatal[i], &action, NULL);
}

/* ---- Other processes ---- */

static void (*workers_work)(void *memory);
static void *workers_memory;

void *workers_prepare(size_t bytes, void (*work)(void *memory)) {
    workers_work = work;
    workers_memory = map(bytes, PROT_READ | PROT_WRITE, MAP_SHARED);
    return workers_memory;
}

static int status_of(pid_t child) {
    int status = -1;
    if (child > 0)
        waitpid(child, &status, 0);
    return status;
}

int worker_run(void) {
    const pid_t child = fork();
    if (child == 0) {
        workers_work(workers_memory);
        exit(EXIT_SUCCESS);
    }
    return status_of(child);
}

bool has_fork(void) { return true; }

bool check_in_fork(bool (*body)(void *argument), void *argument, unsigned seconds) {
    const pid_t child = fork();
    if (child == 0) {
        watchdog_set(seconds);
        context_set("the child");
        _exit(body(argument) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    const int status = status_of(child);
    return CHECK(status == 0, "the child's wait status is 0x%x", (unsigned)status);
}
