/* All that the library asks of the operating system. posix.c and windows.c each give the whole. */
#ifndef ANYTEX_PLATFORM_PLATFORM_H
#define ANYTEX_PLATFORM_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
typedef void *atx_lock, *atx_condition, *atx_once, *atx_thread;
#define ATX_LOCK_INIT NULL
#define ATX_ONCE_INIT NULL
#define ATX_LIBRARY_NAME(posix, windows) windows
#else
#include <pthread.h>
typedef pthread_mutex_t atx_lock;
typedef pthread_cond_t atx_condition;
typedef pthread_once_t atx_once;
typedef pthread_t atx_thread;
#define ATX_LOCK_INIT PTHREAD_MUTEX_INITIALIZER
#define ATX_ONCE_INIT PTHREAD_ONCE_INIT
#define ATX_LIBRARY_NAME(posix, windows) posix
#endif

/* ---- Threads ---- */

void atx_lock_init(atx_lock *lock);
void atx_lock_destroy(atx_lock *lock);
void atx_lock_acquire(atx_lock *lock);
void atx_lock_release(atx_lock *lock);

void atx_condition_init(atx_condition *condition);
void atx_condition_destroy(atx_condition *condition);
void atx_condition_wait(atx_condition *condition, atx_lock *lock);
void atx_condition_wake_one(atx_condition *condition);
void atx_condition_wake_all(atx_condition *condition);

void atx_run_once(atx_once *once, void (*function)(void));

/* What a thread runs. It must outlive the thread. */
typedef struct atx_routine {
    void (*function)(void *argument);
    void *argument;
} atx_routine;

/* The thread takes none of the program's signals. */
bool atx_thread_start(atx_thread *thread, atx_routine *routine);
void atx_thread_join(atx_thread thread);
void atx_thread_yield(void);

/* Idles for some tens of nanoseconds, and keeps the processor. */
static inline void atx_thread_pause(void) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

/* Identifiers of the calling thread and process, unique among those that are alive. */
uintptr_t atx_thread_number(void);
int atx_process_number(void);

/* Has the function called in each child of fork(). Returns false if there is no memory for that. */
bool atx_after_fork(void (*function)(void));

/* The number of processors on which the calling thread may run. */
int atx_processor_count(void);

/* ---- Memory ---- */

#define ATX_CACHE_LINE 64

/* Returns memory that is aligned to a cache line, in huge pages if it is large; or NULL. */
void *atx_aligned_allocate(size_t bytes);
void atx_aligned_free(void *memory);

/* ---- Libraries, which are never closed ---- */

/* Loads a shared library, or returns NULL. */
void *atx_library_open(const char *name);

/* Returns a library of the process that has `symbol`, and loads `name` only if there is none. */
void *atx_library_with(const char *symbol, const char *name);

/* Sets the function pointer at `pointer` to a library's symbol, and returns whether it has one. */
bool atx_bind(void *library, const char *symbol, void *pointer);

/* Copies the path of the process's library number `index`, or returns false after the last. */
bool atx_library_path(int index, char *path, size_t bytes);

/* Keeps this code loaded for good, as it must be once a driver holds a pointer to it. */
void atx_library_pin(void);

/* ---- Files ---- */

/* Reads an environment variable that names a path. In a program with raised privileges it gives
 * NULL. */
const char *atx_trusted_variable(const char *name);

/* Reads a regular file of at most `most` bytes into memory that the caller frees; or gives NULL. */
char *atx_file_read(const char *path, size_t most, size_t *bytes);

/* Writes a file atomically, and makes any folders that are missing. */
void atx_file_replace(const char *path, const char *content, size_t bytes);

#endif
