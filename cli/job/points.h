/* Lists of points, from .npy or CSV. */
#ifndef ANYTEX_CLI_JOB_POINTS_H
#define ANYTEX_CLI_JOB_POINTS_H

#include "job/source.h"

/* Reads a grid of rank 1, f32 or f64, with a channel for each axis of `input` and one for any
 * layer. The caller frees `points`, which starts zeroed, whether or not this works. */
bool points_read(const char *path, const source *input, grid *points);

#endif
