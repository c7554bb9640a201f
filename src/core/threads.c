/* How many threads the library may use. */
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/error.h"
#include "core/pool.h"

static int allowed_processors(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online < 1 ? 1 : online < ATX_MAX_THREADS ? (int)online : ATX_MAX_THREADS;
}

atx_status atx_count_threads(int *usual, int *most) {
    *usual = *most = allowed_processors();
    const char *asked = getenv("ANYTEX_NUM_THREADS");
    if (!asked || asked[0] == '\0')
        return ATX_OK;
    char *end = NULL;
    const long threads = strtol(asked, &end, 10);
    if (*end != '\0' || threads < 1 || threads > ATX_MAX_THREADS)
        return ATX_BAD("ANYTEX_NUM_THREADS is \"%.64s\"; give a count from 1 to %d, or unset it",
                       asked, ATX_MAX_THREADS);
    *usual = (int)threads;
    *most = *most < *usual ? *usual : *most;
    return ATX_OK;
}
