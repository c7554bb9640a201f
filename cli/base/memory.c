/* The limit on what a file or an option may make the command allocate. */
#include "base/memory.h"

#include <unistd.h>

static double given_limit;

void memory_set_limit(double bytes) { given_limit = bytes; }

/* Such as "1.5 GiB". */
static phrase bytes_text(double bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    phrase text = {""};
    phrase_add(&text, "%.4g %s", bytes, units[unit]);
    return text;
}

bool memory_allows(double bytes, const char *subject, const char *what) {
    const double limit = given_limit > 0
                             ? given_limit
                             : (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return bytes <= limit ||
           FAIL("%s: %s would take %s, more than %s, %s; %s", subject, what, bytes_text(bytes).text,
                given_limit > 0 ? "--max-memory" : "this machine's memory", bytes_text(limit).text,
                given_limit > 0 ? "raise it" : "if that is meant, raise --max-memory");
}
