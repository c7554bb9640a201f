#include "platform/platform.h"

#include <malloc.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <psapi.h>

#include "platform/thread_local.h"

_Static_assert(sizeof(SRWLOCK) == sizeof(atx_lock) &&
                   sizeof(CONDITION_VARIABLE) == sizeof(atx_condition) &&
                   sizeof(INIT_ONCE) == sizeof(atx_once),
               "each of these is one pointer, which starts as NULL");

/* ---- Threads ---- */

void atx_lock_init(atx_lock *lock) { InitializeSRWLock((SRWLOCK *)lock); }
void atx_lock_destroy(atx_lock *lock) { (void)lock; }
void atx_lock_acquire(atx_lock *lock) { AcquireSRWLockExclusive((SRWLOCK *)lock); }
void atx_lock_release(atx_lock *lock) { ReleaseSRWLockExclusive((SRWLOCK *)lock); }

void atx_condition_init(atx_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}
void atx_condition_destroy(atx_condition *condition) { (void)condition; }
void atx_condition_wait(atx_condition *condition, atx_lock *lock) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)lock, INFINITE, 0);
}
void atx_condition_wake_one(atx_condition *condition) {
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}
void atx_condition_wake_all(atx_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void atx_run_once(atx_once *once, void (*function)(void)) {
    BOOL is_first = FALSE;
    if (InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL) && is_first) {
        function();
        InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    }
}

#if defined(__MINGW32__) && defined(__x86_64__)
/* Windows copies each module's .tls section for each thread, and lists the copies in the thread's
 * environment block. */
void *atx_copy_of_thread(void *variable) {
    extern const IMAGE_TLS_DIRECTORY _tls_used;
    extern ULONG _tls_index;
    char **copies;
    __asm__ volatile("movq %%gs:0x58, %0" : "=r"(copies));
    return copies[_tls_index] + ((uintptr_t)variable - _tls_used.StartAddressOfRawData);
}
#endif

static unsigned __stdcall run(void *given) {
    const atx_routine *routine = given;
    routine->function(routine->argument);
    return 0;
}

bool atx_thread_start(atx_thread *thread, atx_routine *routine) {
    *thread = (HANDLE)_beginthreadex(NULL, 0, run, routine, 0, NULL);
    return *thread != NULL;
}

void atx_thread_join(atx_thread thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

void atx_thread_yield(void) { SwitchToThread(); }
uintptr_t atx_thread_number(void) { return GetCurrentThreadId(); }
int atx_process_number(void) { return _getpid(); }

bool atx_after_fork(void (*function)(void)) {
    (void)function; /* Windows has no fork */
    return true;
}

int atx_processor_count(void) {
    DWORD_PTR allowed = 0, present = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    return allowed ? __builtin_popcountll(allowed)
                   : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

/* ---- Memory ---- */

void *atx_aligned_allocate(size_t bytes) { return _aligned_malloc(bytes, ATX_CACHE_LINE); }
void atx_aligned_free(void *memory) { _aligned_free(memory); }

/* ---- Libraries ---- */

/* A bare name is never sought in the current folder. */
void *atx_library_open(const char *name) {
    return LoadLibraryExA(name, NULL, strpbrk(name, "/\\") ? 0 : LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

/* Windows itself gives back a library of that name if the process has one. */
void *atx_library_with(const char *symbol, const char *name) {
    (void)symbol;
    return atx_library_open(name);
}

bool atx_bind(void *library, const char *symbol, void *pointer) {
    const FARPROC address = GetProcAddress(library, symbol);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

bool atx_library_path(int index, char *path, size_t bytes) {
    HMODULE all[1024] = {0};
    DWORD needed = 0;
    return index < (int)ARRAYSIZE(all) &&
           K32EnumProcessModules(GetCurrentProcess(), all, sizeof all, &needed) && all[index] &&
           GetModuleFileNameA(all[index], path, (DWORD)bytes);
}

void atx_library_pin(void) {
    static const char inside;
    HMODULE own = NULL;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       &inside, &own);
}

/* ---- Files ---- */

const char *atx_trusted_variable(const char *name) { return getenv(name); }

char *atx_file_read(const char *path, size_t most, size_t *bytes) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    const int64_t length = _fseeki64(file, 0, SEEK_END) == 0 ? _ftelli64(file) : 0;
    *bytes = length > 0 && (uint64_t)length <= most ? (size_t)length : 0;
    char *content = *bytes > 0 ? malloc(*bytes) : NULL;
    rewind(file);
    if (content && fread(content, 1, *bytes, file) != *bytes) {
        free(content);
        content = NULL;
    }
    (void)fclose(file);
    return content;
}

void atx_file_replace(const char *path, const char *content, size_t bytes) {
    char temporary[MAX_PATH];
    if (snprintf(temporary, sizeof temporary, "%s-%lu", path, GetCurrentThreadId()) >= MAX_PATH)
        return;
    for (char *slash = temporary; (slash = strpbrk(slash + 1, "/\\"));) {
        *slash = '\0';
        CreateDirectoryA(temporary, NULL);
        *slash = '\\';
    }
    FILE *file = fopen(temporary, "wb");
    if (!file)
        return;
    const bool written = fwrite(content, 1, bytes, file) == bytes;
    if (fclose(file) != 0 || !written || !MoveFileExA(temporary, path, MOVEFILE_REPLACE_EXISTING))
        DeleteFileA(temporary);
}
