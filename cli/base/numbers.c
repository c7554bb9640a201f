/* The numbers in an array, whatever its type and strides. */
#include "base/numbers.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    atx_type stored, normalized;
} twins[] = {
    {ATX_U8, ATX_UNORM8}, {ATX_I8, ATX_SNORM8}, {ATX_U16, ATX_UNORM16}, {ATX_I16, ATX_SNORM16}};

atx_type stored_type(atx_type type) {
    if (type == ATX_SRGB8)
        return ATX_U8;
    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++)
        if (twins[i].normalized == type)
            return twins[i].stored;
    return type;
}

atx_type normalized_type(atx_type type) {
    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++)
        if (twins[i].stored == type)
            return twins[i].normalized;
    return type;
}

double type_highest(atx_type type) {
    switch (stored_type(type)) {
    case ATX_U8: return UINT8_MAX;
    case ATX_I8: return INT8_MAX;
    case ATX_U16: return UINT16_MAX;
    case ATX_I16: return INT16_MAX;
    case ATX_U32: return UINT32_MAX;
    case ATX_I32: return INT32_MAX;
    case ATX_F16: return 65504;
    case ATX_F32: return FLT_MAX;
    default: return DBL_MAX;
    }
}

double type_lowest(atx_type type) {
    type = stored_type(type);
    if (type == ATX_U8 || type == ATX_U16 || type == ATX_U32)
        return 0;
    return -type_highest(type) - !type_is_float(type);
}

/* Each loop below is compiled for each size or type of item. */
#define SWAP_EACH(bits)                                                                            \
    for (size_t i = 0; i < count; i++) {                                                           \
        uint##bits##_t item;                                                                       \
        memcpy(&item, (char *)items + i * sizeof item, sizeof item);                               \
        item = __builtin_bswap##bits(item);                                                        \
        memcpy((char *)items + i * sizeof item, &item, sizeof item);                               \
    }

void swap_bytes(void *items, size_t count, int item_bytes) {
    switch (item_bytes) {
    case 2: SWAP_EACH(16) break;
    case 4: SWAP_EACH(32) break;
    case 8: SWAP_EACH(64) break;
    default: break;
    }
}

static double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 0   ? ldexp(fraction, -24)
                       : exponent < 31 ? ldexp(fraction + 1024, exponent - 25)
                       : fraction      ? NAN
                                       : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

#define LOAD_EACH(type, value)                                                                     \
    for (size_t i = 0; i < count; i++) {                                                           \
        type item;                                                                                 \
        memcpy(&item, (const char *)from + (int64_t)i * stride, sizeof item);                      \
        to[i] = value;                                                                             \
    }

void numbers_load(const void *from, int64_t stride, atx_type type, size_t count, double *to) {
    switch (stored_type(type)) {
    case ATX_U8: LOAD_EACH(uint8_t, item) break;
    case ATX_I8: LOAD_EACH(int8_t, item) break;
    case ATX_U16: LOAD_EACH(uint16_t, item) break;
    case ATX_I16: LOAD_EACH(int16_t, item) break;
    case ATX_U32: LOAD_EACH(uint32_t, item) break;
    case ATX_I32: LOAD_EACH(int32_t, item) break;
    case ATX_F16: LOAD_EACH(uint16_t, half_value(item)) break;
    case ATX_F32: LOAD_EACH(float, item) break;
    default: LOAD_EACH(double, item) break;
    }
}

int64_t array_items(const atx_array *array) {
    int64_t count = array->channels;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->size[axis];
    return count;
}

/* The channels as one more axis, the fastest, with each run of axes that has no gap made one. */
typedef struct walk {
    int rank;
    int64_t size[ATX_MAX_RANK + 1], stride[ATX_MAX_RANK + 1];
} walk;

static walk walk_of(const atx_array *array) {
    walk w = {1, {1}, {atx_type_size(array->type)}};
    for (int axis = -1; axis < array->rank; axis++) {
        const int64_t size = axis < 0 ? array->channels : array->size[axis];
        const int64_t stride = axis < 0 ? array->channel_stride : array->stride[axis];
        if (size == 1)
            continue;
        if (w.size[w.rank - 1] == 1)
            w.stride[w.rank - 1] = stride;
        if (stride == w.stride[w.rank - 1] * w.size[w.rank - 1]) {
            w.size[w.rank - 1] *= size;
        } else {
            w.size[w.rank] = size;
            w.stride[w.rank++] = stride;
        }
    }
    return w;
}

bool array_is_packed(const atx_array *array) {
    int64_t bytes = atx_type_size(array->type);
    bool packed = array->channel_stride == bytes;
    bytes *= array->channels;
    for (int axis = 0; axis < array->rank; bytes *= array->size[axis++])
        packed = packed && array->stride[axis] == bytes;
    return packed;
}

#define COPY_EACH(bytes)                                                                           \
    for (size_t i = 0; i < count; i++)                                                             \
    memcpy(to + i * (bytes), from + (int64_t)i * stride, bytes)

static void copy_run(const char *from, int64_t stride, int item_bytes, size_t count, char *to) {
    if (stride == item_bytes) {
        memcpy(to, from, count * (size_t)item_bytes);
        return;
    }
    switch (item_bytes) {
    case 1: COPY_EACH(1); break;
    case 2: COPY_EACH(2); break;
    case 4: COPY_EACH(4); break;
    default: COPY_EACH(8); break;
    }
}

void array_gather(const atx_array *array, int64_t first, size_t count, void *to) {
    if (count == 0)
        return;
    const walk w = walk_of(array);
    const int item_bytes = atx_type_size(array->type);
    int64_t index[ATX_MAX_RANK + 1] = {0}, offset = 0;
    for (int a = 0; a < w.rank; first /= w.size[a++]) {
        index[a] = first % w.size[a];
        offset += index[a] * w.stride[a];
    }
    for (char *next = to; count > 0;) {
        const size_t left = (size_t)(w.size[0] - index[0]), run = left < count ? left : count;
        copy_run((const char *)array->data + offset, w.stride[0], item_bytes, run, next);
        next += run * (size_t)item_bytes;
        count -= run;
        for (int a = 0; a + 1 < w.rank; a++) {
            offset += w.stride[a + 1] - index[a] * w.stride[a];
            index[a] = 0;
            if (++index[a + 1] < w.size[a + 1])
                break;
        }
    }
}

size_t array_numbers(const atx_array *array, int64_t first, double *to) {
    const int64_t left = array_items(array) - first;
    const size_t count = left < NUMBER_BLOCK ? (size_t)left : NUMBER_BLOCK;
    double items[NUMBER_BLOCK];
    array_gather(array, first, count, items);
    numbers_load(items, atx_type_size(array->type), array->type, count, to);
    return count;
}

atx_array array_channel(const atx_array *array, int64_t channel) {
    atx_array view = *array;
    view.data = (char *)array->data + channel * array->channel_stride;
    view.channels = 1;
    view.order = ATX_ORDER_STORED;
    return view;
}

void range_add(number_range *range, const atx_array *array) {
    double block[NUMBER_BLOCK];
    const bool floats = type_is_float(array->type);
    number_range r = *range;
    if (r.finite == 0) {
        r.lowest = INFINITY;
        r.highest = -INFINITY;
    }
    size_t count;
    for (int64_t first = 0; (count = array_numbers(array, first, block)) > 0; first += count)
        for (size_t i = 0; i < count; i++) {
            const double value = block[i];
            if (!isfinite(value)) {
                ++*(isnan(value) ? &r.nans : &r.infinities);
                continue;
            }
            r.finite++;
            r.lowest = value < r.lowest ? value : r.lowest;
            r.highest = value > r.highest ? value : r.highest;
            r.fractions += floats && fabs(value) < 0x1p52 && value != (double)(int64_t)value;
        }
    *range = r;
}

int64_t take_count(const char **text, int64_t most) {
    if (!isdigit((unsigned char)**text))
        return 0;
    char *end;
    int64_t count = strtoll(*text, &end, 10);
    *text = end;
    return count <= most ? count : 0;
}

bool take_size(const char **text, int64_t size[ATX_MAX_RANK], int32_t *rank) {
    for (*rank = 1; *rank <= ATX_MAX_RANK; ++*rank, ++*text) {
        size[*rank - 1] = take_count(text, ATX_MAX_SIZE);
        if (size[*rank - 1] == 0 || tolower((unsigned char)**text) != 'x')
            return size[*rank - 1] > 0;
    }
    return false;
}

/* Every integer type fits 15 digits. */
phrase number_text(double value, bool single) {
    phrase number = {"nan"};
    int most = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= most && !isnan(value); digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        if ((single ? strtof(number.text, NULL) : strtod(number.text, NULL)) == value)
            break;
    }
    return number;
}
