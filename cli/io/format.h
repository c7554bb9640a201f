/* Grids in files. The content picks a reader, and the name's extension picks a writer. */
#ifndef ANYTEX_CLI_IO_FORMAT_H
#define ANYTEX_CLI_IO_FORMAT_H

#include "grid.h"
#include "io/file.h"

typedef struct file_format {
    const char *extension;
    const char *signature; /* how its files start; NULL if it has no reader */

    /* Decodes a file, and may take over its bytes. `channels_last` applies to a format that does
     * not mark its channels, and to an array of two or more axes. */
    bool (*read)(input_file *file, bool channels_last, grid *values);

    /* Whether a grid of this shape and type can be written. NULL if every grid can. */
    bool (*can_hold)(const char *path, const grid *values);

    /* Writes a packed grid. On failure it reports nothing, and errno says why. */
    bool (*write)(FILE *stream, const grid *values);
} file_format;

extern const file_format png_format, npy_format, csv_format;

/* The format that a file's first bytes or its name announce, or NULL. */
const file_format *format_of_content(const input_file *file);
const file_format *format_of_name(const char *path);

/* The caller frees `values`, which starts zeroed, whether or not these work. */
bool grid_decode(input_file *file, bool channels_last, grid *values);
bool grid_read(const char *path, bool channels_last, grid *values);

/* Checks the name, shape and type, so that a command can refuse before it does the work. */
bool grid_can_write(const char *path, const grid *values);
bool grid_write(const char *path, const grid *values);

#endif
