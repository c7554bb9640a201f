/* Affine transforms in text files. */
#ifndef ANYTEX_CLI_JOB_TRANSFORM_H
#define ANYTEX_CLI_JOB_TRANSFORM_H

#include "base/geometry.h"

/* Reads a 4x4 matrix in RAS, or an ITK text transform, which is in LPS. The result is in RAS. */
bool transform_read(const char *path, affine *map);

#endif
