/* Counts what the library takes from the system and from a GPU's driver, and refuses one request.
 * The suite is linked so that the library's calls come here. */
#ifndef TESTS_ALLOCATIONS_H
#define TESTS_ALLOCATIONS_H

#include <stdbool.h>

/* Refuses request `number`, counted from 0 and from now. With -1 it refuses none. */
void allocations_refuse(long number);

/* Whether that request has come. */
bool allocations_refused(void);

/* Blocks of memory and a driver's objects that were taken, and not given back. */
long allocations_held(void);

/* Threads that were ever started. */
long allocations_of_threads(void);

#endif
