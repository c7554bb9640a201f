/* A progress bar on standard error. It shows only on a terminal, once the command has run for a
 * moment. */
#ifndef ANYTEX_CLI_BASE_PROGRESS_H
#define ANYTEX_CLI_BASE_PROGRESS_H

#include <stdbool.h>

/* Says how far the present step has come, from 0 to 1. It is cheap enough to call for each row. */
void progress_show(const char *step, double done);

/* The same for a step that has steps within it, which stay silent until progress_clear. */
void progress_show_outer(const char *step, double done);

/* Takes the bar off the screen. */
void progress_clear(void);

#endif
