/* Shorthand for tests of bad arguments. */
#ifndef TESTS_REFUSALS_H
#define TESTS_REFUSALS_H

#include "support/check.h"

#define REFUSE(call, words) CHECK_ERROR(call, ATX_ERROR_ARGUMENT, words)

/* An array in the memory of a buffer. */
#define WITHIN(b, ...) (&ATX_ARRAY(.data = (b).array.data, .memory = (b).array.memory, __VA_ARGS__))

#endif
