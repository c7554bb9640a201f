/* NRRD's two encodings as text. */
#include "io/nrrd/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { LONGEST_NUMBER = 400, HEX_LINE_BYTES = 32 };

typedef struct text_reader {
    byte_source source;
    FILE *stream;
    const nrrd_type *type;
    size_t done; /* items */
} text_reader;

static bool is_gap(int c) { return isspace(c) || c == ','; }

static int next_mark(FILE *stream) {
    int c = getc_unlocked(stream);
    while (is_gap(c))
        c = getc_unlocked(stream);
    return c;
}

static bool ended(const text_reader *r) {
    return ferror(r->stream) ? FAIL("%s: cannot read it: %s", r->source.path, strerror(errno))
                             : FAIL("%s: the file is truncated", r->source.path);
}

static bool read_hex(byte_source *source, void *to, size_t count) {
    const text_reader *r = (text_reader *)source;
    for (uint8_t *next = to; count-- > 0; next++) {
        const int high = next_mark(r->stream), low = next_mark(r->stream);
        if (low == EOF)
            return ended(r);
        if (!isxdigit(high) || !isxdigit(low))
            return FAIL("%s: the file is damaged: its data are not all hexadecimal", source->path);
        *next = (uint8_t)strtol((char[]){(char)high, (char)low, 0}, NULL, 16);
    }
    return true;
}

/* An integer may be written as 3.0. A 64-bit one past 2^53 stays past it, to be refused later. */
static bool store_number(const char *word, const nrrd_type *type, char *to) {
    char *end;
    const double real = strtod(word, &end);
    const bool is_whole = !*end && real == floor(real);
    if (type->type == ATX_F64) {
        memcpy(to, &real, sizeof real);
    } else if (type->type == ATX_F32) {
        memcpy(to, &(float){strtof(word, NULL)}, sizeof(float));
    } else if (is_whole && (type->is_64_bit || (real >= type_lowest(type->type) &&
                                                real <= type_highest(type->type)))) {
        const int64_t whole = fabs(real) < 0x1p53 ? (int64_t)real : INT64_MAX;
        const size_t bytes = (size_t)nrrd_item_bytes(type);
        memcpy(to, (const char *)&whole + (host_is_little_endian() ? 0 : sizeof whole - bytes),
               bytes);
    } else {
        return false;
    }
    return !*end;
}

static bool read_numbers(byte_source *source, void *to, size_t count) {
    text_reader *r = (text_reader *)source;
    for (size_t at = 0; at < count; at += (size_t)nrrd_item_bytes(r->type), r->done++) {
        char word[LONGEST_NUMBER + 1];
        size_t length = 0;
        int c = next_mark(r->stream);
        for (; c != EOF && !is_gap(c) && length < LONGEST_NUMBER; c = getc_unlocked(r->stream))
            word[length++] = (char)(c ? c : '?');
        word[length] = '\0';
        if (length == 0)
            return ended(r);
        if (length == LONGEST_NUMBER || !store_number(word, r->type, (char *)to + at))
            return FAIL("%s: the file is damaged: item %zu, '%.40s', is not a number of type %s",
                        source->path, r->done + 1, word, r->type->name);
    }
    return true;
}

static bool finish(byte_source *source) {
    return next_mark(((text_reader *)source)->stream) == EOF ||
           FAIL("%s: the file is damaged: it holds more data than its sizes call for",
                source->path);
}

/* A number takes at least a digit and a gap, and a byte two digits. */
byte_source *text_source(const input_file *file, file_encoding encoding, const nrrd_type *type) {
    const bool is_hex = encoding == ENCODING_HEX;
    const double pairs = ceil(((double)file->size - (double)ftello(file->stream)) / 2);
    text_reader *r = bytes_allocate(
        sizeof *r, (byte_source){file->path, pairs * (is_hex ? 1 : nrrd_item_bytes(type)), false,
                                 is_hex ? read_hex : read_numbers, finish, bytes_release});
    if (r) {
        r->stream = file->stream;
        r->type = type;
    }
    return (byte_source *)r;
}

static bool write_hex(byte_sink *sink, const void *bytes, size_t count) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < count; i++) {
        const uint8_t byte = ((const uint8_t *)bytes)[i];
        putc_unlocked(digits[byte >> 4], sink->stream);
        putc_unlocked(digits[byte & 15], sink->stream);
        if ((i + 1) % HEX_LINE_BYTES == 0 || i + 1 == count)
            putc_unlocked('\n', sink->stream);
    }
    return !ferror(sink->stream);
}

bool text_write(FILE *stream, file_encoding encoding, grid_feed *feed) {
    if (encoding == ENCODING_HEX)
        return feed_into(feed, &(byte_sink){stream, write_hex});
    for (const atx_array *part; (part = feed_next(feed));)
        if (!write_as_text(stream, part, ' ', part->size[0] * part->channels))
            return false;
    return true;
}
