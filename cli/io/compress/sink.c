/* Writes a compressed file, as one stream. */
#include "io/compress/compress.h"

#include <errno.h>

enum { BUFFER_BYTES = 1 << 16, MOST_AT_ONCE = 1 << 30 };

static bool encode(encoding_sink *e, codec_buffers buffers) {
    uint8_t coded[BUFFER_BYTES];
    if (!e->state)
        e->state = e->method->encoder.start();
    for (codec_status status = CODEC_GOING;
         buffers.is_last ? status != CODEC_ENDED : buffers.in_left > 0;) {
        buffers.out = coded;
        buffers.out_left = sizeof coded;
        status = e->state ? e->method->encoder.step(e->state, &buffers) : CODEC_FAILED;
        if (status == CODEC_FAILED) {
            errno = ENOMEM;
            return false;
        }
        const size_t count = sizeof coded - buffers.out_left;
        if (fwrite(coded, 1, count, e->sink.stream) != count)
            return false;
    }
    return true;
}

static bool write_encoded(byte_sink *sink, const void *bytes, size_t count) {
    for (size_t done = 0; done < count; done += MOST_AT_ONCE) {
        const size_t part = count - done < MOST_AT_ONCE ? count - done : MOST_AT_ONCE;
        if (!encode((encoding_sink *)sink,
                    (codec_buffers){.in = (uint8_t *)bytes + done, .in_left = (uint32_t)part}))
            return false;
    }
    return true;
}

encoding_sink encoding_start(const codec *method, FILE *stream) {
    return (encoding_sink){method ? (byte_sink){stream, write_encoded} : plain_sink(stream), method,
                           NULL};
}

bool encoding_end(encoding_sink *sink, bool ok) {
    uint8_t nothing = 0;
    ok = ok && (!sink->method || encode(sink, (codec_buffers){.in = &nothing, .is_last = true}));
    const int cause = errno;
    if (sink->method && sink->state)
        sink->method->encoder.end(sink->state);
    errno = cause;
    return ok;
}
