/* What an exact case should give, by plain float64 arithmetic that shares nothing with the library.
 */
#ifndef ANYTEX_CLI_SELFTEST_REFERENCE_H
#define ANYTEX_CLI_SELFTEST_REFERENCE_H

#include "selftest/trial.h"

typedef struct expectation {
    double value;
    double bound; /* on the error, as docs/sampling.md gives it for the case's precision */
} expectation;

expectation reference_value(const trial *test, size_t index, int channel);

#endif
