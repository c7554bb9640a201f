/* gzip through ISA-L, which is several times quicker than zlib. */
#include "io/bytes.h"
#include "io/compress/codec.h"

#if ANYTEX_HAVE_ISAL

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

static void *start_decoding(void) {
    struct inflate_state *stream = calloc(1, sizeof *stream);
    if (stream) {
        isal_inflate_init(stream);
        stream->crc_flag = ISAL_GZIP;
    }
    return stream;
}

static codec_status decode(void *state, codec_buffers *buffers) {
    struct inflate_state *stream = state;
    CODEC_LEND(buffers, stream);
    const int status = isal_inflate(stream);
    CODEC_RETURN(buffers, stream);
    return status != ISAL_DECOMP_OK                   ? CODEC_FAILED
           : stream->block_state == ISAL_BLOCK_FINISH ? CODEC_ENDED
                                                      : CODEC_GOING;
}

static void *start_encoding(void) {
    struct isal_zstream *stream = calloc(1, sizeof *stream + ISAL_DEF_LVL2_DEFAULT);
    if (stream) {
        isal_deflate_init(stream);
        stream->gzip_flag = IGZIP_GZIP;
        stream->level = 2;
        stream->level_buf = (uint8_t *)(stream + 1);
        stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
    }
    return stream;
}

static codec_status encode(void *state, codec_buffers *buffers) {
    struct isal_zstream *stream = state;
    CODEC_LEND(buffers, stream);
    stream->end_of_stream = buffers->is_last;
    const int status = isal_deflate(stream);
    CODEC_RETURN(buffers, stream);
    return status != COMP_OK                            ? CODEC_FAILED
           : stream->internal_state.state == ZSTATE_END ? CODEC_ENDED
                                                        : CODEC_GOING;
}

const codec gzip_codec = {"gzip",
                          GZIP_SIGNATURE,
                          BEST_DEFLATE_RATIO,
                          {start_decoding, decode, free},
                          {start_encoding, encode, free}};

#endif
