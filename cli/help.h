/* The help that the command prints. */
#ifndef ANYTEX_CLI_HELP_H
#define ANYTEX_CLI_HELP_H

#include "command.h"

#include <stdio.h>

#define ANYTEX_SUMMARY "converts, resamples, warps, probes and draws pictures, volumes and tables"
#define ANYTEX_FILES                                                                               \
    "Files are PNG, JPEG, TIFF, NIfTI, NRRD, .npy, CSV or raw. An input's content picks its "      \
    "reader, and an output's extension its writer. - is standard input or output."

void help_overview(FILE *stream);
void help_command(const command *entry);

#endif
