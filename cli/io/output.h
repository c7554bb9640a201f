/* Files that are written so that a failure loses nothing. */
#ifndef ANYTEX_CLI_IO_OUTPUT_H
#define ANYTEX_CLI_IO_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

typedef struct output_file {
    const char *path; /* for messages */
    FILE *stream;
    char *target;    /* `path` with its links followed */
    char *temporary; /* NULL for a pipe or a device, which is written directly and cannot seek */
    struct output_file *companion;
    bool is_explained; /* a writer sets this when it has reported its own failure */
} output_file;

/* Opens a temporary file beside `path`, which an interrupt removes; or standard output. One may be
 * open at a time. */
bool output_open(const char *path, output_file *file);

typedef struct companion_role {
    bool is_header; /* and the first file holds the data; otherwise it is the other way round */
    bool belongs;   /* a file of that name belongs to the one that the first replaces */
} companion_role;

/* Opens a second file, such as a header's data, which shares the first one's fate. Returns its
 * stream, or NULL once the failure has been reported. It replaces only a file that belongs. */
FILE *output_add_companion(output_file *file, const char *path, companion_role role);

/* Closes the file, and gives it its name if all of it was written. If `written` is false, errno
 * says why, unless that is explained. */
bool output_close(output_file *file, bool written);

#endif
