/* bzip2, which NRRD may use, through libbz2. */
#include "io/compress/codec.h"

#if ANYTEX_HAVE_NRRD

#include <bzlib.h>
#include <stdlib.h>

enum {
    BLOCK_SIZE = 9,      /* in 100,000 bytes */
    BEST_RATIO = 4600000 /* a block of 46 MB, from a header of over ten bytes */
};

static codec_status status_of(int status) {
    return status == BZ_STREAM_END ? CODEC_ENDED : status >= BZ_OK ? CODEC_GOING : CODEC_FAILED;
}

static void *start_decoding(void) {
    bz_stream *stream = calloc(1, sizeof *stream);
    if (stream && BZ2_bzDecompressInit(stream, 0, 0) == BZ_OK)
        return stream;
    free(stream);
    return NULL;
}

static codec_status decode(void *state, codec_buffers *buffers) {
    bz_stream *stream = state;
    CODEC_LEND(buffers, stream);
    const int status = BZ2_bzDecompress(stream);
    CODEC_RETURN(buffers, stream);
    return status_of(status);
}

static void end_decoding(void *state) {
    BZ2_bzDecompressEnd(state);
    free(state);
}

static void *start_encoding(void) {
    bz_stream *stream = calloc(1, sizeof *stream);
    if (stream && BZ2_bzCompressInit(stream, BLOCK_SIZE, 0, 0) == BZ_OK)
        return stream;
    free(stream);
    return NULL;
}

static codec_status encode(void *state, codec_buffers *buffers) {
    bz_stream *stream = state;
    CODEC_LEND(buffers, stream);
    const int status = BZ2_bzCompress(stream, buffers->is_last ? BZ_FINISH : BZ_RUN);
    CODEC_RETURN(buffers, stream);
    return status_of(status);
}

static void end_encoding(void *state) {
    BZ2_bzCompressEnd(state);
    free(state);
}

const codec bzip2_codec = {"bzip2",
                           "BZ",
                           BEST_RATIO,
                           {start_decoding, decode, end_decoding},
                           {start_encoding, encode, end_encoding}};

#endif
