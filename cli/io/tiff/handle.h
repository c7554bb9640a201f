/* libtiff on one of our streams, with its messages kept from standard error. */
#ifndef ANYTEX_CLI_IO_TIFF_HANDLE_H
#define ANYTEX_CLI_IO_TIFF_HANDLE_H

#include "io/format.h"

typedef struct tiff_handle {
    struct tiff *tiff;
    FILE *stream;
    const input_file *file; /* NULL when writing */
    void *map;
    size_t decoded;        /* bytes, since the map was last let go */
    int cause;             /* errno, from the first call on the stream that failed */
    bool met_end;          /* a read went past the end of the file */
    phrase error, warning; /* the first of each, since tiff_forget_messages */
} tiff_handle;

/* `mode` is libtiff's. A handle starts with its stream and file, and must not be moved. Close it
 * whether or not this works. It reports nothing. */
bool tiff_open(tiff_handle *handle, const char *mode);
void tiff_close(tiff_handle *handle);

void tiff_forget_messages(tiff_handle *handle);

/* Reports why a read failed, and is false. */
bool tiff_damaged(const tiff_handle *handle);

/* Follows the decoding of so many bytes, so that a mapped file does not build up in memory. */
bool tiff_count_decoded(tiff_handle *handle, size_t bytes);

#endif
