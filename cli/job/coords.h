/* The options that say where a source's texels lie. */
#ifndef ANYTEX_CLI_JOB_COORDS_H
#define ANYTEX_CLI_JOB_COORDS_H

#include "job/source.h"

/* Sets the sampler's coordinates, origin, step and knots, once the texels are read. */
bool coords_read(const arguments *args, source *input);

#endif
