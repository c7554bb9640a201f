/* Expected values from the tests of SciPy, PyTorch and ONNX. They are other projects' data, so they
 * are read from cases.json in the folder ANYTEX_TEST_DATA, and not kept here. */
#ifndef TESTS_CASES_H
#define TESTS_CASES_H

#include "support/grid.h"
#include "support/target.h"

/* Checks one case, given as JSON, or returns false if the library does not have its meaning. */
typedef bool published_check(const target *t, const char *item);

/* Offers every case, and fails if fewer than `in_scope` are taken. Skips if there is no file. */
void for_published(const target *t, published_check *check, int in_scope);

/* One of a case's arrays. */
grid case_grid(const char *array, atx_type type);

#endif
