/* The limit on what a file or an option may make the command allocate. */
#ifndef ANYTEX_CLI_BASE_MEMORY_H
#define ANYTEX_CLI_BASE_MEMORY_H

#include "base/report.h"

/* Replaces the default, which is the machine's memory. */
void memory_set_limit(double bytes);

/* Refuses so many bytes for `what` of `subject`, such as "its texels", if they pass the limit. */
bool memory_allows(double bytes, const char *subject, const char *what);

#endif
