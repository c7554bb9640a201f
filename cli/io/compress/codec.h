/* A compression library, reduced to one call that turns some input into some output. */
#ifndef ANYTEX_CLI_IO_COMPRESS_CODEC_H
#define ANYTEX_CLI_IO_COMPRESS_CODEC_H

#include <stdbool.h>
#include <stdint.h>

/* A step moves each pointer past what it took or gave, and lowers its count. */
typedef struct codec_buffers {
    uint8_t *in, *out;
    uint32_t in_left, out_left;
    bool is_last; /* when encoding: no input follows this */
} codec_buffers;

typedef enum codec_status { CODEC_GOING, CODEC_ENDED, CODEC_FAILED } codec_status;

/* One direction of a codec, for one stream. */
typedef struct coder {
    void *(*start)(void); /* NULL without the memory */
    codec_status (*step)(void *state, codec_buffers *buffers);
    void (*end)(void *state);
} coder;

typedef struct codec {
    const char *name;
    const char *signature; /* the first two bytes of a stream */
    double best_ratio;     /* the most bytes that one stored byte can become */
    coder decoder, encoder;
} codec;

#define GZIP_SIGNATURE "\x1F\x8B"

/* Each exists only in a build that has a format which uses it. */
extern const codec gzip_codec, bzip2_codec;

/* The libraries' streams share the names of these fields. */
#define CODEC_LEND(buffers, stream)                                                                \
    ((stream)->next_in = (void *)(buffers)->in, (stream)->avail_in = (buffers)->in_left,           \
     (stream)->next_out = (void *)(buffers)->out, (stream)->avail_out = (buffers)->out_left)
#define CODEC_RETURN(buffers, stream)                                                              \
    ((buffers)->in = (uint8_t *)(stream)->next_in, (buffers)->in_left = (stream)->avail_in,        \
     (buffers)->out = (uint8_t *)(stream)->next_out, (buffers)->out_left = (stream)->avail_out)

#endif
