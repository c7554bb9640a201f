#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "platform/thread_local.h"

_Static_assert(ATX_SPAN_AXIS == 1 && ATX_SPAN_INDEX == 2 && ATX_SPAN_TEXEL == 3,
               "a mark in a format is the byte of its span's kind");

static ATX_THREAD_LOCAL atx_failure each_latest;
#define latest ATX_OF_THREAD(each_latest)

atx_failure *atx_last_failure(void) { return &latest; }
const char *atx_last_error(void) { return latest.message; }
const atx_error_details *atx_last_error_details(void) { return &latest.details; }

/* The length of the prefix that a name of the C interface starts with, or 0. */
static int prefix_length(const char *name) {
    static const char *const prefixes[] = {"sampler.", "options.", "atx_"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return (int)strlen(prefixes[i]);
    return 0;
}

/* Prints the first `bytes` of a format, less its marks, and returns the message's length. */
static int print(atx_failure *failure, const char *format, size_t bytes, va_list arguments) {
    char plain[ATX_MESSAGE_BYTES] = "";
    for (size_t i = 0, used = 0; i < bytes && used < sizeof plain - 1; i++)
        if ((unsigned char)format[i] > ATX_SPAN_TEXEL)
            plain[used++] = format[i];
    va_list copy;
    va_copy(copy, arguments);
    (void)vsnprintf(failure->message, sizeof failure->message, plain, copy);
    va_end(copy);
    return (int)strlen(failure->message);
}

static void add_span(atx_failure *failure, atx_span span) {
    atx_error_details *details = &failure->details;
    if (span.length > 0 && span.start + span.length < ATX_MESSAGE_BYTES &&
        details->span_count < ATX_MAX_SPANS)
        details->span[details->span_count++] = span;
}

/* The format places the spans, so a user's text that a message quotes never has one. */
void atx_set_error(const char *format, ...) {
    atx_failure made = {0}, head; /* not `latest`, whose message may be an argument */
    va_list arguments;
    va_start(arguments, format);
    print(&made, format, strlen(format), arguments);
    for (size_t i = 0; format[i]; i++) {
        const int mark = (unsigned char)format[i] <= ATX_SPAN_TEXEL ? format[i] : ATX_SPAN_PREFIX;
        if (!mark && !prefix_length(format + i) && strncmp(format + i, "%s", 2) != 0)
            continue;
        const int start = print(&head, format, i, arguments);
        const char *text = made.message + start;
        const int length =
            mark ? print(&head, format, i + strcspn(format + i, "ds") + 1, arguments) - start
                 : prefix_length(text);
        add_span(&made, (atx_span){strtoll(text, NULL, 10), mark, start, length});
        i += mark != 0; /* past the % of the marked conversion */
    }
    va_end(arguments);
    latest = made;
}

atx_status atx_error_within(atx_status status, const char *format, ...) {
    const atx_failure inner = latest;
    va_list arguments;
    va_start(arguments, format);
    const int shift = print(&latest, format, strlen(format), arguments);
    va_end(arguments);
    strncat(latest.message, inner.message, sizeof latest.message - 1 - (size_t)shift);
    latest.details.span_count = 0;
    for (int i = 0; i < inner.details.span_count; i++) {
        atx_span span = inner.details.span[i];
        span.start += shift;
        add_span(&latest, span);
    }
    return status;
}

atx_status atx_error_because(atx_cause cause, atx_status status) {
    latest.details.cause = cause;
    return status;
}

atx_status atx_check_named(const char *owner, const char *field, int value,
                           const char *(*name_of)(int)) {
    if (name_of(value))
        return ATX_OK;
    char names[256] = "";
    for (int known = 0; name_of(known); known++) {
        const size_t used = strlen(names);
        (void)snprintf(names + used, sizeof names - used, "%s%s", known ? ", " : "",
                       name_of(known));
    }
    return ATX_BAD("%s.%s is %d; use the constant for one of: %s", owner, field, value, names);
}
