/* Runs of bytes to and from a file, plain or compressed. */
#ifndef ANYTEX_CLI_IO_BYTES_H
#define ANYTEX_CLI_IO_BYTES_H

#include "base/report.h"

#include <stdio.h>

enum { BEST_DEFLATE_RATIO = 1032 }; /* 258 bytes from two bits */

/* A kind of source starts with this, and its functions report their failures. */
typedef struct byte_source byte_source;
struct byte_source {
    const char *path; /* for messages */
    double most;      /* the most bytes that can be left */
    bool is_exact;    /* just so many are left */
    /* Fills `to`. A file that ends first is truncated. */
    bool (*read)(byte_source *source, void *to, size_t count);
    /* After the last read: makes any check that comes at the end. It may be NULL. */
    bool (*finish)(byte_source *source);
    void (*close)(byte_source *source);
};

/* For a kind of source: zeroed memory of its size that starts with `start`, or NULL once a failure
 * has been reported; and a `close` that just frees that. */
void *bytes_allocate(size_t size, byte_source start);
void bytes_release(byte_source *source);

/* Refuses a source that cannot hold the bytes which its header claims. */
bool bytes_suffice(const byte_source *source, double claimed);

bool bytes_skip(byte_source *source, int64_t count);

/* Reads `stream` from where it stands, in a file of `size` bytes, and leaves it open. NULL once a
 * failure has been reported. */
byte_source *plain_source(FILE *stream, const char *path, size_t size);

/* A kind of sink starts with this. Its functions report nothing, and errno says why they failed. */
typedef struct byte_sink byte_sink;
struct byte_sink {
    FILE *stream;
    bool (*write)(byte_sink *sink, const void *bytes, size_t count);
};

byte_sink plain_sink(FILE *stream);

/* Writes the items of an array of any strides in packed order, in this machine's byte order. */
bool sink_array(byte_sink *sink, const atx_array *array);

/* Writes them as numbers, with `gap` between them and so many to a line. */
bool write_as_text(FILE *stream, const atx_array *array, char gap, int64_t line_items);

#endif
