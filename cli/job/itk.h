/* ITK's text transforms (.tfm, .txt), as far as they are affine. */
#ifndef ANYTEX_CLI_JOB_ITK_H
#define ANYTEX_CLI_JOB_ITK_H

#include "base/geometry.h"

bool itk_is_transform(const char *text);

/* The map from the fixed image's world to the moving one's, in RAS. */
bool itk_read_transform(const char *path, const char *text, affine *map);

#endif
