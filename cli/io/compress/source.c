/* Decodes a compressed file, which may be several streams end to end, as bgzip writes. */
#include "io/compress/compress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 1 << 18, MOST_AT_ONCE = 1 << 30 };

typedef struct decoding {
    byte_source source;
    const codec *method;
    FILE *stream;
    void *state; /* NULL between streams */
    codec_buffers buffers;
    uint8_t stored[BUFFER_BYTES];
} decoding;

static bool refill(decoding *d) {
    codec_buffers *b = &d->buffers;
    memmove(d->stored, b->in, b->in_left);
    b->in = d->stored;
    b->in_left += (uint32_t)fread(b->in + b->in_left, 1, BUFFER_BYTES - b->in_left, d->stream);
    return !ferror(d->stream) || FAIL("%s: cannot read it: %s", d->source.path, strerror(errno));
}

static bool truncated(const decoding *d) {
    return FAIL("%s: the file is truncated: its %s data end early", d->source.path,
                d->method->name);
}

static bool damaged(const decoding *d) {
    return FAIL("%s: the file is damaged: its %s data cannot be decoded, or fail their checksum",
                d->source.path, d->method->name);
}

/* ISA-L needs all of a stream's header at once. */
static bool start_stream(decoding *d) {
    if (d->buffers.in_left < BUFFER_BYTES / 2 && !refill(d))
        return false;
    if (d->buffers.in_left < 2)
        return truncated(d);
    if (memcmp(d->buffers.in, d->method->signature, 2) != 0)
        return damaged(d);
    d->state = d->method->decoder.start();
    return d->state || FAIL("%s: not enough memory to read it", d->source.path);
}

static void end_stream(decoding *d) {
    if (d->state)
        d->method->decoder.end(d->state);
    d->state = NULL;
}

static bool step(decoding *d) {
    codec_buffers *b = &d->buffers;
    if (b->in_left == 0 && !refill(d))
        return false;
    const codec_buffers before = *b;
    const codec_status status = d->method->decoder.step(d->state, b);
    if (status == CODEC_FAILED)
        return damaged(d);
    if (status == CODEC_ENDED)
        end_stream(d);
    return status == CODEC_ENDED || b->in_left != before.in_left ||
           b->out_left != before.out_left || truncated(d);
}

static bool read_decoded(byte_source *source, void *to, size_t count) {
    decoding *d = (decoding *)source;
    source->most -= (double)count;
    for (d->buffers.out = to; count > 0;) {
        const uint32_t part = d->buffers.out_left =
            count < MOST_AT_ONCE ? (uint32_t)count : MOST_AT_ONCE;
        if ((!d->state && !start_stream(d)) || !step(d))
            return false;
        count -= part - d->buffers.out_left;
    }
    return true;
}

/* The checksum comes at the stream's end. */
static bool finish(byte_source *source) {
    decoding *d = (decoding *)source;
    uint8_t unwanted[1 << 14];
    bool ok = true;
    while (ok && d->state) {
        d->buffers.out = unwanted;
        d->buffers.out_left = sizeof unwanted;
        ok = step(d);
    }
    d->buffers.out = NULL;
    return ok;
}

static void close_decoding(byte_source *source) {
    end_stream((decoding *)source);
    free(source);
}

byte_source *decoding_source(const codec *method, const input_file *file) {
    if (!method)
        return plain_source(file->stream, file->path, file->size);
    const double most = ((double)file->size - (double)ftello(file->stream)) * method->best_ratio;
    decoding *d = bytes_allocate(
        sizeof *d, (byte_source){file->path, most, false, read_decoded, finish, close_decoding});
    if (d) {
        d->method = method;
        d->stream = file->stream;
        d->buffers.in = d->stored;
    }
    return (byte_source *)d;
}
