/* NumPy's .npy format: versions 1 to 3 are read, in place, and version 1 is written. */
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
    int item_bytes; /* in the file: more than the type's for 64-bit integers */
    bool swapped, fortran_order;
    int axes;
    int64_t shape[MAX_AXES];
    size_t count; /* of items */
    char *data;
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
            head->item_bytes = code[1] - '0';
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

/* Counts the items, and checks that the file holds them all. */
static bool check_size(const input_file *file, header *head) {
    size_t held = file->size - (size_t)(head->data - file->bytes);
    int64_t bytes = head->item_bytes;
    bool empty = false;
    for (int axis = 0; axis < head->axes; axis++) {
        /* An empty array's strides must fit too. */
        if (head->shape[axis] == 0)
            empty = true;
        else if (__builtin_mul_overflow(bytes, head->shape[axis], &bytes))
            return FAIL("%s: the .npy header is damaged: it claims more than any file can hold",
                        file->path);
    }
    if (!empty && (uint64_t)bytes > held)
        return FAIL("%s: the file is truncated: its header claims %" PRId64
                    " bytes of data, and it holds %zu",
                    file->path, bytes, held);
    head->count = empty ? 0 : (size_t)(bytes / head->item_bytes);
    return true;
}

static bool parse_header(input_file *file, int most_axes, header *head) {
    const unsigned char *bytes = (const unsigned char *)file->bytes;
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
    char *dictionary = file->bytes + start;
    head->data = dictionary + length;
    if (length == 0 || head->data[-1] != '\n')
        return FAIL("%s: the .npy header is damaged: it does not end where it says", file->path);
    head->data[-1] = '\0';
    return parse_type(file->path, value_of(dictionary, "descr"), head) &&
           parse_order(file->path, value_of(dictionary, "fortran_order"), head) &&
           parse_shape(file->path, value_of(dictionary, "shape"), most_axes, head) &&
           check_size(file, head);
}

static void swap_bytes(const header *head) {
    for (size_t i = 0; i < head->count; i++) {
        char *low = head->data + i * (size_t)head->item_bytes;
        for (char *high = low + head->item_bytes - 1; low < high; low++, high--) {
            char byte = *low;
            *low = *high;
            *high = byte;
        }
    }
}

static int64_t wide_item(const header *head, size_t index) {
    int64_t value;
    memcpy(&value, head->data + index * sizeof value, sizeof value);
    return value;
}

/* Turns 64-bit integers into 32-bit ones if all fit, else into f64 if that holds them exactly. */
static bool narrow_integers(const char *path, header *head) {
    bool is_signed = head->type == ATX_I32;
    const int64_t exact = INT64_C(1) << 53;
    for (size_t i = 0; i < head->count; i++) {
        int64_t value = wide_item(head, i);
        if (value > exact || value < (is_signed ? -exact : 0))
            return FAIL("%s: item %zu is a 64-bit integer beyond 2^53, which no texel type holds "
                        "exactly; convert the array with astype(float)",
                        path, i);
        if (is_signed ? value < INT32_MIN || value > INT32_MAX : value > UINT32_MAX)
            head->type = ATX_F64;
    }
    for (size_t i = 0; i < head->count; i++) {
        double real = (double)wide_item(head, i);
        uint32_t low = (uint32_t)wide_item(head, i);
        if (head->type == ATX_F64)
            memcpy(head->data + i * sizeof real, &real, sizeof real);
        else
            memcpy(head->data + i * sizeof low, &low, sizeof low);
    }
    return true;
}

/* Either order becomes strides, so neither needs a copy. */
static void describe(const header *head, bool channels_last, grid *values) {
    int rank = channels_last && head->axes > 1 ? head->axes - 1 : head->axes;
    int64_t stride = atx_type_size(head->type);
    atx_array *array = &values->array;
    *array = ATX_ARRAY(.type = head->type, .data = head->data, .rank = rank, .channels = 1,
                       .channel_stride = stride);
    for (int step = 0; step < head->axes; step++) {
        int axis = head->fortran_order ? step : head->axes - 1 - step;
        if (axis == rank) {
            array->channels = head->shape[axis];
            array->channel_stride = stride;
        } else {
            array->size[rank - 1 - axis] = head->shape[axis];
            array->stride[rank - 1 - axis] = stride;
        }
        stride *= head->shape[axis];
    }
    values->axes = rank < head->axes ? AXES_CHANNELS_LAST : AXES_ALL_SPATIAL;
}

static bool read_npy(input_file *file, bool channels_last, grid *values) {
    header head = {0};
    if (!parse_header(file, channels_last ? MAX_AXES : ATX_MAX_RANK, &head))
        return false;
    if (head.swapped)
        swap_bytes(&head);
    if (head.item_bytes > atx_type_size(head.type) && !narrow_integers(file->path, &head))
        return false;
    describe(&head, channels_last, values);
    values->storage = file->bytes;
    file->bytes = NULL;
    return true;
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
    if (array->channels > 1 || values->axes == AXES_CHANNELS_LAST)
        phrase_add(&dictionary, "%" PRId64, array->channels);
    phrase_add(&dictionary, "), }");
    return dictionary;
}

static bool write_npy(FILE *stream, const grid *values) {
    phrase dictionary = dictionary_of(values);
    const int start = LENGTH_OFFSET + 2;
    int length = (start + (int)strlen(dictionary.text) + ALIGNMENT) / ALIGNMENT * ALIGNMENT - start;
    size_t texel_bytes = (size_t)values->array.stride[0], count = grid_count(values);
    return fprintf(stream, SIGNATURE "%c%c%c%c%-*s\n", 1, 0, length % 256, length / 256, length - 1,
                   dictionary.text) > 0 &&
           fwrite(values->array.data, texel_bytes, count, stream) == count;
}

const file_format npy_format = {
    .extension = ".npy", .signature = SIGNATURE, .read = read_npy, .write = write_npy};
