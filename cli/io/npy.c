/* NumPy's .npy format: versions 1 to 3 are read, and version 1 is written. */
#include "io/format.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SIGNATURE "\x93NUMPY"
enum {
    SIGNATURE_BYTES = sizeof SIGNATURE - 1,
    LENGTH_OFFSET = SIGNATURE_BYTES + 2, /* after the version */
    ALIGNMENT = 64,
    LONGEST_HEADER = 1 << 16,
    MAX_AXES = ATX_MAX_RANK + 1
};

/* NumPy's type codes, less the byte order. Those after f8 are only read. */
static const struct dtype {
    char code[3];
    atx_type type;
} dtypes[] = {{"u1", ATX_U8},  {"i1", ATX_I8},  {"u2", ATX_U16}, {"i2", ATX_I16},
              {"u4", ATX_U32}, {"i4", ATX_I32}, {"f2", ATX_F16}, {"f4", ATX_F32},
              {"f8", ATX_F64}, {"b1", ATX_U8},  {"u8", ATX_U32}, {"i8", ATX_I32}};

typedef struct header {
    atx_type type;
    bool is_64_bit, swapped, fortran_order;
    int axes;
    int64_t shape[MAX_AXES];
} header;

static const char *skip_space(const char *text) { return text + strspn(text, " \t\n"); }

static bool is_quote(char c) { return c == '\'' || c == '"'; }

/* The text after `key` and its colon in a Python dictionary; empty if the key is absent. */
static const char *value_of(const char *dictionary, const char *key) {
    const char *found = strstr(dictionary, key);
    if (!found || !is_quote(found[strlen(key)]))
        return "";
    const char *colon = skip_space(found + strlen(key) + 1);
    return *colon == ':' ? skip_space(colon + 1) : "";
}

static bool damaged(const char *path, const char *key) {
    return FAIL("%s: the .npy header is damaged: it has no valid '%s'", path, key);
}

static bool parse_type(const char *path, const char *text, header *head) {
    if (*text == '[')
        return FAIL("%s: the array is structured; save one field, or a plain array", path);
    if (!is_quote(*text))
        return damaged(path, "descr");
    const char *name = text + 1;
    const char *code = name + strspn(name, "<>|=");
    for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++) {
        if (strncmp(code, dtypes[i].code, 2) == 0 && is_quote(code[2])) {
            head->type = dtypes[i].type;
            head->is_64_bit = code[1] - '0' > atx_type_size(head->type);
            head->swapped = *name == (host_is_little_endian() ? '>' : '<');
            return true;
        }
    }
    int length = 0;
    while (length < 16 && isgraph((unsigned char)name[length]) && !is_quote(name[length]))
        length++;
    return FAIL("%s: the type '%.*s' is not a boolean, an integer or a float of up to 64 bits; "
                "convert it with astype()",
                path, length, name);
}

static bool parse_order(const char *path, const char *text, header *head) {
    head->fortran_order = strncmp(text, "True", 4) == 0;
    return head->fortran_order || strncmp(text, "False", 5) == 0 || damaged(path, "fortran_order");
}

static bool parse_shape(const char *path, const char *text, int most_axes, header *head) {
    if (*text != '(')
        return damaged(path, "shape");
    for (text = skip_space(text + 1); *text != ')';) {
        if (!isdigit((unsigned char)*text))
            return damaged(path, "shape");
        if (head->axes == most_axes)
            return FAIL("%s: the array has more than %d axes; save a part of it%s", path, most_axes,
                        most_axes < MAX_AXES ? ", or add --channels if a ninth is the channels"
                                             : "");
        char *end;
        head->shape[head->axes++] = strtoll(text, &end, 10);
        text = skip_space(end + (*end == 'L')); /* Python 2 marks long integers */
        if (*text != ',' && *text != ')')
            return damaged(path, "shape");
        text = skip_space(text + (*text == ','));
    }
    return head->axes > 0 || FAIL("%s: the array is a single number; give it an axis", path);
}

/* Leaves the file at the first item. */
static bool read_dictionary(input_file *file, char *dictionary) {
    const unsigned char *bytes = (const unsigned char *)file->head;
    int version = bytes[SIGNATURE_BYTES];
    size_t start = LENGTH_OFFSET + (version == 1 ? 2 : 4), length = 0;
    if (file->size >= start) {
        if (version < 1 || version > 3)
            return FAIL("%s: .npy version %d is unknown; save it as version 1, 2 or 3", file->path,
                        version);
        for (size_t i = start; i-- > LENGTH_OFFSET;)
            length = length << 8 | bytes[i];
    }
    if (file->size < start || length > file->size - start)
        return FAIL("%s: the file is truncated: it ends inside its header", file->path);
    if (length == 0 || length > LONGEST_HEADER ||
        fseeko(file->stream, (off_t)start, SEEK_SET) != 0 ||
        fread(dictionary, 1, length, file->stream) != length || dictionary[length - 1] != '\n')
        return FAIL("%s: the .npy header is damaged: it does not end where it says", file->path);
    dictionary[length - 1] = '\0';
    return true;
}

static bool read_npy(input_file *file, const read_options *options, grid *values, payload *rest) {
    char dictionary[LONGEST_HEADER];
    header head = {0};
    if (!read_dictionary(file, dictionary) ||
        !parse_type(file->path, value_of(dictionary, "descr"), &head) ||
        !parse_order(file->path, value_of(dictionary, "fortran_order"), &head) ||
        !parse_shape(file->path, value_of(dictionary, "shape"),
                     options->channels_last ? MAX_AXES : ATX_MAX_RANK, &head))
        return false;
    const int rank = options->channels_last && head.axes > 1 ? head.axes - 1 : head.axes;
    values->axes = rank < head.axes ? AXES_CHANNELS_LAST : AXES_ALL_SPATIAL;
    values->array = ATX_ARRAY(.type = head.type, .rank = rank,
                              .channels = rank < head.axes ? head.shape[rank] : 1);
    for (int axis = 0; axis < rank; axis++)
        values->array.size[axis] = head.shape[rank - 1 - axis];
    *rest = (payload){.bytes = plain_source(file->stream, file->path, file->size),
                      .swapped = head.swapped,
                      .is_64_bit = head.is_64_bit,
                      .channel_place = head.fortran_order ? rank : 0,
                      .reversed = head.fortran_order};
    return rest->bytes;
}

static phrase dictionary_of(const grid *values) {
    const atx_array *array = &values->array;
    const struct dtype *dtype = dtypes;
    while (dtype->type != stored_type(array->type))
        dtype++;
    const char *order = atx_type_size(array->type) == 1 ? "|" : host_is_little_endian() ? "<" : ">";
    phrase dictionary = {""};
    phrase_add(&dictionary, "{'descr': '%s%s', 'fortran_order': False, 'shape': (", order,
               dtype->code);
    for (int axis = array->rank; axis-- > 0;)
        phrase_add(&dictionary, "%" PRId64 ", ", array->size[axis]);
    if (array->channels != 1)
        phrase_add(&dictionary, "%" PRId64, array->channels);
    phrase_add(&dictionary, "), }");
    return dictionary;
}

static bool write_npy(output_file *file, const write_target *target, const grid *values,
                      grid_feed *feed) {
    (void)target;
    phrase dictionary = dictionary_of(values);
    const int start = LENGTH_OFFSET + 2;
    int length = (start + (int)strlen(dictionary.text) + ALIGNMENT) / ALIGNMENT * ALIGNMENT - start;
    byte_sink sink = plain_sink(file->stream);
    return fprintf(file->stream, SIGNATURE "%c%c%c%c%-*s\n", 1, 0, length % 256, length / 256,
                   length - 1, dictionary.text) > 0 &&
           feed_into(feed, &sink);
}

static bool is_npy(const input_file *file) { return INPUT_STARTS(file, SIGNATURE); }

const file_format npy_format = {.name = ".npy",
                                .extensions = {".npy"},
                                .recognises = is_npy,
                                .read = read_npy,
                                .streams = always_streams,
                                .write = write_npy};
