/* The library's latest error, in the command's terms. */
#ifndef ANYTEX_CLI_BASE_LIBRARY_ERROR_H
#define ANYTEX_CLI_BASE_LIBRARY_ERROR_H

typedef struct library_message {
    char text[4096];
} library_message;

/* As atx_last_error, with options in place of C's fields: "--ends for y" for "sampler.ends[1]". */
library_message library_error(void);

#endif
