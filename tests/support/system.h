/* What the suite asks of the operating system, beyond C and pthreads. system_posix.c and
 * system_windows.c each give the whole. */
#ifndef TESTS_SYSTEM_H
#define TESTS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef _WIN32
/* As in POSIX, but that an empty value removes the variable. */
int setenv(const char *name, const char *value, int replaces);
int unsetenv(const char *name);
int fnmatch(const char *pattern, const char *name, int flags);
#else
#include <fnmatch.h>
#endif

/* ---- Memory ---- */

size_t page_bytes(void);
uint64_t machine_memory_bytes(void);

/* Pages that fault until they are opened, and then hold zeros and cost nothing until written. */
void *pages_reserve(size_t bytes);
void pages_open(void *pages, size_t bytes);
void pages_free(void *pages, size_t bytes);

/* ---- This process ---- */

const char *program_path(void);

void *library_open(const char *name);
void *library_find(void *library, const char *symbol);

int processors_allowed(void);

/* Keeps the process to one of its processors, or with false gives the others back. */
bool keep_to_one_processor(bool keeps);

/* Ends the process as hung in that many seconds, or never with 0. Returns those that were left. */
unsigned watchdog_set(unsigned seconds);

/* Has `report` called just before a crash in any thread, or the watchdog, ends the process. */
void on_fatal_end(void (*report)(bool is_hung));

/* ---- Other processes ---- */

/* Returns zeroed memory that is shared with the workers. Where there is no fork, a worker is the
 * program started afresh, which does its work inside this call. */
void *workers_prepare(size_t bytes, void (*work)(void *memory));

/* Runs one worker to its end, and returns 0 or the system's status for its failure. */
int worker_run(void);

/* Whether the system has fork. If not, the test is marked as skipped, and the caller returns. */
bool has_fork(void);

/* Checks that `body` returns true within that many seconds, in a forked child. */
bool check_in_fork(bool (*body)(void *argument), void *argument, unsigned seconds);

#endif
