/* NRRD's two encodings as text: numbers, and hexadecimal bytes. */
#ifndef ANYTEX_CLI_IO_NRRD_TEXT_H
#define ANYTEX_CLI_IO_NRRD_TEXT_H

#include "io/nrrd/nrrd.h"

/* Gives whole items, from where the file stands. NULL once a failure has been reported. */
byte_source *text_source(const input_file *file, file_encoding encoding, const nrrd_type *type);

/* Writes all the parts. On failure, errno says why. */
bool text_write(FILE *stream, file_encoding encoding, grid_feed *feed);

#endif
