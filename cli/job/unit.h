/* What --precision texture-unit refuses. */
#ifndef ANYTEX_CLI_JOB_UNIT_H
#define ANYTEX_CLI_JOB_UNIT_H

#include "job/source.h"

/* Refuses what the library would, in the words of the options. Other precisions pass. */
bool unit_accepts(const arguments *args, const source *input);

#endif
