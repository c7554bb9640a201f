/* gzip through zlib, in a build that lacks ISA-L. */
#include "io/bytes.h"
#include "io/compress/codec.h"

#if ANYTEX_HAVE_ZLIB && !ANYTEX_HAVE_ISAL

#include <stdlib.h>
#include <zlib.h>

enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8 };

static codec_status status_of(int status) {
    return status == Z_STREAM_END                    ? CODEC_ENDED
           : status == Z_OK || status == Z_BUF_ERROR ? CODEC_GOING
                                                     : CODEC_FAILED;
}

static void *start_decoding(void) {
    z_stream *stream = calloc(1, sizeof *stream);
    if (stream && inflateInit2(stream, GZIP_WINDOW) == Z_OK)
        return stream;
    free(stream);
    return NULL;
}

static codec_status decode(void *state, codec_buffers *buffers) {
    z_stream *stream = state;
    CODEC_LEND(buffers, stream);
    const int status = inflate(stream, Z_NO_FLUSH);
    CODEC_RETURN(buffers, stream);
    return status_of(status);
}

static void end_decoding(void *state) {
    inflateEnd(state);
    free(state);
}

static void *start_encoding(void) {
    z_stream *stream = calloc(1, sizeof *stream);
    if (stream && deflateInit2(stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                               Z_DEFAULT_STRATEGY) == Z_OK)
        return stream;
    free(stream);
    return NULL;
}

static codec_status encode(void *state, codec_buffers *buffers) {
    z_stream *stream = state;
    CODEC_LEND(buffers, stream);
    const int status = deflate(stream, buffers->is_last ? Z_FINISH : Z_NO_FLUSH);
    CODEC_RETURN(buffers, stream);
    return status_of(status);
}

static void end_encoding(void *state) {
    deflateEnd(state);
    free(state);
}

const codec gzip_codec = {"gzip",
                          GZIP_SIGNATURE,
                          BEST_DEFLATE_RATIO,
                          {start_decoding, decode, end_decoding},
                          {start_encoding, encode, end_encoding}};

#endif
