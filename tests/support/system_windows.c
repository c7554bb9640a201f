#include "support/system.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

#include "support/check.h"

int setenv(const char *name, const char *value, int replaces) {
    return replaces || !getenv(name) ? _putenv_s(name, value) : 0;
}

int unsetenv(const char *name) { return _putenv_s(name, ""); }

/* Whether one character, `?` or a set in brackets matches `letter`. Moves the pattern past it. */
static bool matches_letter(const char **pattern, char letter) {
    const char *first = (*pattern)++, *end = *first == '[' ? strchr(first, ']') : NULL;
    if (!end)
        return *first == '?' || *first == letter;
    *pattern = end + 1;
    const bool is_negated = first[1] == '!';
    for (const char *low = first + 1 + is_negated, *high; low < end; low = high + 1) {
        high = low[1] == '-' && low + 2 < end ? low + 2 : low;
        if (*low <= letter && letter <= *high)
            return !is_negated;
    }
    return is_negated;
}

int fnmatch(const char *pattern, const char *name, int flags) {
    if (*pattern == '*')
        return fnmatch(pattern + 1, name, flags) && (!*name || fnmatch(pattern, name + 1, flags));
    if (!*pattern || !*name)
        return *pattern != *name;
    return !matches_letter(&pattern, *name) || fnmatch(pattern, name + 1, flags);
}

/* ---- Memory ---- */

size_t page_bytes(void) {
    SYSTEM_INFO facts;
    GetSystemInfo(&facts);
    return facts.dwPageSize;
}

uint64_t machine_memory_bytes(void) {
    MEMORYSTATUSEX facts = {.dwLength = sizeof facts};
    GlobalMemoryStatusEx(&facts);
    return facts.ullTotalPhys;
}

static void *granted(void *result) {
    if (!result)
        abort();
    return result;
}

void *pages_reserve(size_t bytes) {
    return granted(VirtualAlloc(NULL, bytes, MEM_RESERVE, PAGE_NOACCESS));
}

void pages_open(void *pages, size_t bytes) {
    if (bytes > 0)
        granted(VirtualAlloc(pages, bytes, MEM_COMMIT, PAGE_READWRITE));
}

void pages_free(void *pages, size_t bytes) {
    (void)bytes;
    VirtualFree(pages, 0, MEM_RELEASE);
}

/* ---- This process ---- */

const char *program_path(void) {
    static char path[MAX_PATH];
    GetModuleFileNameA(NULL, path, sizeof path);
    for (char *slash = path; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return path;
}

void *library_open(const char *name) { return LoadLibraryA(name); }

void *library_find(void *library, const char *symbol) {
    const FARPROC function = GetProcAddress(library, symbol);
    void *address;
    memcpy(&address, &function, sizeof address);
    return address;
}

static DWORD_PTR processor_mask(void) {
    DWORD_PTR allowed = 0, present = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    return allowed;
}

int processors_allowed(void) { return __builtin_popcountll(processor_mask()); }

bool keep_to_one_processor(bool keeps) {
    static DWORD_PTR allowed;
    if (keeps)
        allowed = processor_mask();
    return SetProcessAffinityMask(GetCurrentProcess(), keeps ? allowed & -allowed : allowed);
}

static void (*report_end)(bool is_hung);

static void end(bool is_hung, DWORD status) {
    if (report_end)
        report_end(is_hung);
    TerminateProcess(GetCurrentProcess(), status); /* NOLINT(bugprone-signal-handler) */
}

static _Atomic ULONGLONG deadline; /* in milliseconds, or 0 */

static DWORD WINAPI watch(void *unused) {
    (void)unused;
    for (ULONGLONG due = 0; due == 0 || GetTickCount64() < due; due = deadline)
        Sleep(1000);
    end(true, WAIT_TIMEOUT);
    return 0;
}

unsigned watchdog_set(unsigned seconds) {
    static HANDLE watcher;
    if (!watcher)
        watcher = granted(CreateThread(NULL, 0, watch, NULL, 0, NULL));
    const ULONGLONG now = GetTickCount64(), before = deadline;
    deadline = seconds ? now + 1000ULL * seconds : 0;
    return before > now ? (unsigned)((before - now + 999) / 1000) : 0;
}

static LONG WINAPI end_by_exception(EXCEPTION_POINTERS *exception) {
    end(false, exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_CONTINUE_SEARCH;
}

static void end_by_signal(int number) { end(false, (DWORD)number); }

void on_fatal_end(void (*report)(bool is_hung)) {
    static const int fatal[] = {SIGSEGV, SIGILL, SIGFPE, SIGABRT};
    report_end = report;
    SetUnhandledExceptionFilter(end_by_exception);
    for (int i = 0; i < COUNT(fatal); i++)
        signal(fatal[i], end_by_signal);
}

/* ---- Other processes ---- */

/* A worker finds the name of the shared memory in this variable. */
#define MEMORY_NAME "ANYTEX_WORKERS_MEMORY"

void *workers_prepare(size_t bytes, void (*work)(void *memory)) {
    const bool is_worker = getenv(MEMORY_NAME) != NULL;
    char name[32];
    snprintf(name, sizeof name, "anytex-suite-%lu", GetCurrentProcessId());
    setenv(MEMORY_NAME, name, 0);
    HANDLE mapping = granted(CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0,
                                                (DWORD)bytes, getenv(MEMORY_NAME)));
    void *memory = granted(MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, bytes));
    if (is_worker) {
        work(memory);
        exit(EXIT_SUCCESS);
    }
    return memory;
}

int worker_run(void) {
    STARTUPINFOA how = {.cb = sizeof how,
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                        .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION worker;
    if (!CreateProcessA(program_path(), GetCommandLineA(), NULL, NULL, TRUE, 0, NULL, NULL, &how,
                        &worker))
        return -1;
    DWORD status = EXIT_FAILURE;
    WaitForSingleObject(worker.hProcess, INFINITE);
    GetExitCodeProcess(worker.hProcess, &status);
    CloseHandle(worker.hThread);
    CloseHandle(worker.hProcess);
    return (int)status;
}

bool has_fork(void) {
    check_skip("fork", "Windows has none");
    return false;
}

bool check_in_fork(bool (*body)(void *argument), void *argument, unsigned seconds) {
    (void)body, (void)argument, (void)seconds;
    return has_fork();
}
