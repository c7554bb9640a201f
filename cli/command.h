/* The commands. Each lives in the file of its name, and main.c lists them. */
#ifndef ANYTEX_CLI_COMMAND_H
#define ANYTEX_CLI_COMMAND_H

#include "options.h"

typedef struct command {
    syntax rules;
    const char *summary;     /* one line */
    const char *description; /* whole lines */
    const char *examples[5]; /* the first also stands in the general help */
    bool (*run)(const arguments *args);
} command;

extern const command warp_command, resize_command, sample_command, render_command, devices_command,
    selftest_command;

#endif
