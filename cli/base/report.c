/* Messages for the user. */
#include "base/report.h"

#include "base/library_error.h"
#include "base/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void report(const char *format, ...) {
    char message[8192];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    /* Text from a file or a library must not add lines, or steer the terminal. */
    for (char *c = message; *c; c++)
        *c = (unsigned char)*c < ' ' || *c == '\x7f' ? ' ' : *c;
    progress_clear();
    fprintf(stderr, "anytex: %s\n", message);
}

bool succeeded(atx_status status, const char *subject) {
    return status == ATX_OK || FAIL("%s: %s", subject, library_error().text);
}

void phrase_add(phrase *words, const char *format, ...) {
    size_t used = strlen(words->text);
    va_list values;
    va_start(values, format);
    vsnprintf(words->text + used, sizeof words->text - used, format, values);
    va_end(values);
}
