/* Tests and their checks. A failed check is printed and counted, and the test goes on, so that one
 * run on a borrowed machine shows every fault. Checks belong to the test's own thread. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "anytex/anytex.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#ifdef __MINGW_PRINTF_FORMAT /* MinGW's own printf, which follows C99 */
#define PRINTF_LIKE(at) __attribute__((format(__MINGW_PRINTF_FORMAT, at, (at) + 1)))
#else
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#endif

enum { ON_SCALAR = 1, ON_VECTORS = 2, ON_CUDA = 4, ON_OPENCL = 8 };
enum {
    ON_CPU = ON_SCALAR | ON_VECTORS,
    ON_GPU = ON_CUDA | ON_OPENCL,
    ON_ALL = ON_CPU | ON_GPU,
    ONCE = ON_SCALAR
};

struct target;
typedef struct test {
    const char *name; /* NULL ends a list */
    void (*run)(const struct target *);
    int targets;
} test;
#define TEST(function, targets)                                                                    \
    { #function, function, targets }

/* Each is true if the check held. */
#define CHECK(condition, ...)                                                                      \
    ((condition) ? true : (check_failed(__FILE__, __LINE__, __VA_ARGS__), false))
#define CHECK_TRUE(condition) CHECK(condition, "not true: %s", #condition)
#define CHECK_EQUAL(got, expected) check_near(__FILE__, __LINE__, #got, got, expected, 0)
#define CHECK_NEAR(got, expected, within)                                                          \
    check_near(__FILE__, __LINE__, #got, got, expected, within)
#define CHECK_OK(call) check_status(__FILE__, __LINE__, #call, call, ATX_OK, NULL)
/* The message must hold each of the words, which are split by spaces. */
#define CHECK_ERROR(call, status, words)                                                           \
    check_status(__FILE__, __LINE__, #call, call, status, words)

void check_failed(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);
bool check_near(const char *file, int line, const char *what, double got, double expected,
                double within);
bool check_status(const char *file, int line, const char *call, atx_status got, atx_status expected,
                  const char *words);

/* The context describes the case in hand. It is printed before its first failure, or at a crash. */
void context_set(const char *format, ...) PRINTF_LIKE(1);
void context_add(const char *format, ...) PRINTF_LIKE(1);
const char *context_text(void);

/* Marks the test as skipped, or as failed if ANYTEX_REQUIRE lists `need`. The caller returns. */
void check_skip(const char *need, const char *reason);

/* Starts afresh the time after which a test counts as hung. */
void check_progress(void);

/* For the runner. */
typedef enum outcome { PASSED, FAILED, SKIPPED, OUTCOMES } outcome;
void check_begin(const char *test_name);
outcome check_end(void);
const char *check_test_name(void);

/* Zeroed memory. The process ends if there is none. */
void *allocate(size_t bytes) __attribute__((returns_nonnull));

#endif
