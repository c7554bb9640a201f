/* Runs of bytes to and from a file, through a codec. With NULL for the codec, they are plain. */
#ifndef ANYTEX_CLI_IO_COMPRESS_COMPRESS_H
#define ANYTEX_CLI_IO_COMPRESS_COMPRESS_H

#include "io/bytes.h"
#include "io/compress/codec.h"
#include "io/input.h"

/* Reads from where the file stands. NULL once a failure has been reported. */
byte_source *decoding_source(const codec *method, const input_file *file);

typedef struct encoding_sink {
    byte_sink sink;
    const codec *method;
    void *state;
} encoding_sink;

encoding_sink encoding_start(const codec *method, FILE *stream);

/* Ends the stream if all went well, and frees the sink. It returns whether all did. */
bool encoding_end(encoding_sink *sink, bool ok);

#endif
