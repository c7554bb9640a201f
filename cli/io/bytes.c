/* Runs of plain bytes to and from a file. */
#include "io/bytes.h"

#include "base/numbers.h"
#include "base/progress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    byte_source source;
    FILE *stream;
} plain;

static bool read_plain(byte_source *source, void *to, size_t count) {
    FILE *stream = ((plain *)source)->stream;
    source->most -= (double)count;
    return fread(to, 1, count, stream) == count ||
           (ferror(stream) ? FAIL("%s: cannot read it: %s", source->path, strerror(errno))
                           : FAIL("%s: the file is truncated", source->path));
}

static void close_plain(byte_source *source) { free(source); }

byte_source *plain_source(FILE *stream, const char *path, size_t size) {
    plain *made = malloc(sizeof *made);
    if (!made) {
        report("%s: not enough memory to read it", path);
        return NULL;
    }
    const double left = (double)size - (double)ftello(stream);
    *made = (plain){{path, left > 0 ? left : 0, true, read_plain, NULL, close_plain}, stream};
    return &made->source;
}

static bool write_plain(byte_sink *sink, const void *bytes, size_t count) {
    return fwrite(bytes, 1, count, sink->stream) == count;
}

byte_sink plain_sink(FILE *stream) { return (byte_sink){stream, write_plain}; }

bool sink_array(byte_sink *sink, const atx_array *array) {
    enum { GATHERED_BYTES = 1 << 16, DIRECT_BYTES = 1 << 22 };
    char gathered[GATHERED_BYTES];
    const bool packed = array_is_packed(array);
    const int64_t item_bytes = atx_type_size(array->type), items = array_items(array);
    const int64_t step = (packed ? DIRECT_BYTES : GATHERED_BYTES) / item_bytes;
    for (int64_t first = 0; first < items; first += step) {
        const int64_t count = items - first < step ? items - first : step;
        progress_show("writing", (double)first / (double)items);
        if (!packed)
            array_gather(array, first, (size_t)count, gathered);
        if (!sink->write(sink, packed ? (const char *)array->data + first * item_bytes : gathered,
                         (size_t)(count * item_bytes)))
            return false;
    }
    return true;
}
