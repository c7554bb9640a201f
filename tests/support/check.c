/* Counts and prints failed checks. */
#include "support/check.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/system.h"

#ifdef __SANITIZE_ADDRESS__
enum { HANG_SECONDS = 1200 };
#else
enum { HANG_SECONDS = 120 };
#endif

enum { PRINTED_CASES = 20, PRINTED_PER_CASE = 12 };

static const char *test_name = "";
static char context[8192];
static int failed_cases, failures_in_case;
static bool skipped;

void context_set(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    failures_in_case = 0;
}

void context_add(const char *format, ...) {
    size_t used = strlen(context);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context + used, sizeof context - used, format, arguments);
    va_end(arguments);
}

const char *context_text(void) { return context; }

void check_failed(const char *file, int line, const char *format, ...) {
    bool first = failures_in_case++ == 0;
    failed_cases += first;
    if (failed_cases > PRINTED_CASES || failures_in_case > PRINTED_PER_CASE)
        return;
    if (first && context[0])
        printf("In %s\n", context);
    const char *slash = strrchr(file, '/');
    printf("  ! %s:%d: ", slash ? slash + 1 : file, line);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

bool check_near(const char *file, int line, const char *what, double got, double expected,
                double within) {
    if (got == expected || (isnan(got) && isnan(expected)) || fabs(got - expected) <= within)
        return true;
    check_failed(file, line, "%s is %.17g, expected %.17g (within %g)", what, got, expected,
                 within);
    return false;
}

static bool holds_words(const char *message, const char *words) {
    char word[64];
    for (int used; words && sscanf(words, "%63s%n", word, &used) == 1; words += used)
        if (!strstr(message, word))
            return false;
    return message[0] != '\0';
}

bool check_status(const char *file, int line, const char *call, atx_status got, atx_status expected,
                  const char *words) {
    if (got != expected) {
        check_failed(file, line, "%s gave status %d, expected %d: %s", call, got, expected,
                     got == ATX_OK ? "no error" : atx_last_error());
        return false;
    }
    if (got != ATX_OK && !holds_words(atx_last_error(), words)) {
        check_failed(file, line, "%s should name \"%s\", but says: %s", call, words ? words : "",
                     atx_last_error());
        return false;
    }
    return true;
}

static bool is_required(const char *need) {
    const char *list = getenv("ANYTEX_REQUIRE");
    while (list && *list) {
        size_t length = strcspn(list, ",");
        if (length == strlen(need) && strncmp(list, need, length) == 0)
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

void check_skip(const char *need, const char *reason) {
    if (CHECK(!is_required(need), "ANYTEX_REQUIRE lists %s, but: %s", need, reason)) {
        printf("Skipped for want of %s: %s\n", need, reason);
        skipped = true;
    }
}

void check_progress(void) { watchdog_set(HANG_SECONDS); }

void check_begin(const char *name) {
    test_name = name;
    context[0] = '\0';
    failed_cases = failures_in_case = 0;
    skipped = false;
}

outcome check_end(void) {
    if (failed_cases > PRINTED_CASES)
        printf("%d cases failed, of which the first %d are shown\n", failed_cases, PRINTED_CASES);
    return failed_cases ? FAILED : skipped ? SKIPPED : PASSED;
}

const char *check_test_name(void) { return test_name; }

void *allocate(size_t bytes) {
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!memory) {
        printf("No memory for %zu bytes\n", bytes);
        abort();
    }
    return memory;
}
