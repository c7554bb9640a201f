/* The oracle's own reading of a formula, with the C library's functions. */
#ifndef TESTS_ORACLE_FORMULA_H
#define TESTS_ORACLE_FORMULA_H

#include "oracle/estimate.h"

/* The variables, in the order in which oracle_formula takes them. */
#define FORMULA_VARIABLES "uvwxyzWHD"

/* Evaluates the first `count` expressions of a well-formed formula. */
void oracle_formula(const char *text, const estimate *variables, double ulp, int count,
                    estimate *results);

#endif
