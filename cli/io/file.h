/* Whole files: read into memory, and written so that a failure loses nothing. */
#ifndef ANYTEX_CLI_IO_FILE_H
#define ANYTEX_CLI_IO_FILE_H

#include <stdbool.h>
#include <stdio.h>

typedef struct input_file {
    const char *path;
    char *bytes; /* followed by a zero byte, which `size` does not count */
    size_t size;
} input_file;

/* Reads a file or a pipe to its end. An empty one is an error. */
bool input_read(const char *path, input_file *file);
void input_free(input_file *file);

typedef struct output_file {
    const char *path;
    FILE *stream;
    char *target;    /* `path` with its links followed */
    char *temporary; /* NULL if the target is a pipe or a device, which is written directly */
} output_file;

/* Opens a temporary file beside `path`, which an interrupt removes. One may be open at a time. */
bool output_open(const char *path, output_file *file);

/* Closes the file, and gives it its name if all of it was written. If `written` is false, errno
 * says why. */
bool output_close(output_file *file, bool written);

#endif
