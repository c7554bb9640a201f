/* The nearest name to a mistyped word. */
#ifndef ANYTEX_CLI_USAGE_SUGGEST_H
#define ANYTEX_CLI_USAGE_SUGGEST_H

#include "base/report.h"

#include <stddef.h>

typedef struct suggestion {
    const char *word;
    size_t length;
    const char *best; /* NULL while no name is near enough */
    size_t distance;
} suggestion;

suggestion suggest_for(const char *word, size_t length);
void suggest_consider(suggestion *near, const char *name);

/* Such as "did you mean --size? If not, ", or nothing. */
phrase suggest_text(const suggestion *near);

#endif
