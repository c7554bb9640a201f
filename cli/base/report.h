/* Messages for the user. A function in the command line that returns false has already said why. */
#ifndef ANYTEX_CLI_BASE_REPORT_H
#define ANYTEX_CLI_BASE_REPORT_H

#include <anytex/anytex.h>
#include <stdbool.h>

/* Prints "anytex: " and the message as one line on stderr. */
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Reports, and is false. A macro, so that static analysis sees the result. */
#define FAIL(...) (report(__VA_ARGS__), false)

/* Whether a library call worked. If not, reports the library's message after `subject`. */
bool succeeded(atx_status status, const char *subject);

/* A short piece of a message, passed by value. */
typedef struct phrase {
    char text[256];
} phrase;

/* Adds to the end of a phrase, and cuts off what does not fit. */
void phrase_add(phrase *words, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The ending of a regular noun after this count. */
static inline const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

#endif
