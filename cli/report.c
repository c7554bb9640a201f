/* Messages for the user. */
#include "report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void report(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("anytex: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
}

bool succeeded(atx_status status, const char *subject) {
    return status == ATX_OK || FAIL("%s: %s", subject, atx_last_error());
}

void phrase_add(phrase *words, const char *format, ...) {
    size_t used = strlen(words->text);
    va_list values;
    va_start(values, format);
    vsnprintf(words->text + used, sizeof words->text - used, format, values);
    va_end(values);
}
