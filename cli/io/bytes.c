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

void *bytes_allocate(size_t size, byte_source start) {
    byte_source *made = calloc(1, size);
    if (made)
        *made = start;
    else
        report("%s: not enough memory to read it", start.path);
    return made;
}

void bytes_release(byte_source *source) { free(source); }

byte_source *plain_source(FILE *stream, const char *path, size_t size) {
    const double left = (double)size - (double)ftello(stream);
    plain *made = bytes_allocate(sizeof *made, (byte_source){path, left > 0 ? left : 0, true,
                                                             read_plain, NULL, bytes_release});
    if (made)
        made->stream = stream;
    return (byte_source *)made;
}

bool bytes_suffice(const byte_source *source, double claimed) {
    return claimed <= source->most ||
           FAIL("%s: the file is truncated, or its header is damaged: that claims %.0f bytes of "
                "data, and the file %s %.0f",
                source->path, claimed, source->is_exact ? "holds" : "cannot hold more than",
                source->most);
}

bool bytes_skip(byte_source *source, int64_t count) {
    char unwanted[1 << 14];
    bool ok = bytes_suffice(source, (double)count);
    for (; ok && count > 0; count -= (int64_t)sizeof unwanted)
        ok = source->read(source, unwanted,
                          count < (int64_t)sizeof unwanted ? (size_t)count : sizeof unwanted);
    return ok;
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

bool write_as_text(FILE *stream, const atx_array *array, char gap, int64_t line_items) {
    double block[NUMBER_BLOCK];
    size_t count;
    for (int64_t done = 0; !ferror(stream) && (count = array_numbers(array, done, block)) > 0;) {
        progress_show("writing", (double)done / (double)array_items(array));
        for (size_t i = 0; i < count; i++) {
            fputs(value_text(block[i], array->type).text, stream);
            fputc(++done % line_items ? gap : '\n', stream);
        }
    }
    return !ferror(stream);
}
