/* The commands. Each lives in the file of its name, and main.c lists them. */
#ifndef ANYTEX_CLI_COMMAND_H
#define ANYTEX_CLI_COMMAND_H

#include "usage/arguments.h"

enum { MAX_EXAMPLES = 6 };

typedef struct command {
    syntax rules;
    const char *summary;                /* one line */
    const char *description;            /* paragraphs, each on one line */
    const char *examples[MAX_EXAMPLES]; /* the first also stands in the general help */
    bool (*run)(const arguments *args);
} command;

extern const command info_command, convert_command, resample_command, warp_command, resize_command,
    sample_command, render_command, glsl_command, devices_command, selftest_command, manual_command,
    completion_command;

/* All of them, and then NULL. */
extern const command *const commands[];

#endif
