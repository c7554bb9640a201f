/* What stored numbers stand for: --type, --normalize, --srgb and --order. */
#ifndef ANYTEX_CLI_JOB_MEANING_H
#define ANYTEX_CLI_JOB_MEANING_H

#include "job/source.h"

/* Sets the texels' type and order, and the channels of a sample, once the file is read. */
bool meaning_of_input(const arguments *args, source *input);

/* Settles the type of a result, which comes with its channels and the command's default type. */
bool meaning_of_result(const arguments *args, const source *input, atx_array *result);

#endif
