/* The knots of one axis, from .npy or from a row or a column of CSV. */
#ifndef ANYTEX_CLI_JOB_KNOTS_H
#define ANYTEX_CLI_JOB_KNOTS_H

#include "base/report.h"

/* Stores the first `capacity` knots, and counts them all. */
bool knots_read(const char *path, double *knots, int64_t capacity, int64_t *count);

#endif
