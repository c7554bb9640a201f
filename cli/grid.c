/* An array that owns its memory. */
#include "grid.h"

#include <inttypes.h>
#include <math.h>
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

bool grid_allocate(grid *values, const char *subject) {
    atx_array *array = &values->array;
    array->channel_stride = atx_type_size(array->type);
    int64_t bytes = array->channel_stride * array->channels;
    bool fits = true;
    for (int axis = 0; fits && axis < array->rank; axis++) {
        array->stride[axis] = bytes;
        fits = !__builtin_mul_overflow(bytes, array->size[axis], &bytes) && bytes < PTRDIFF_MAX;
    }
    array->data = values->storage = fits ? malloc(bytes ? (size_t)bytes : 1) : NULL;
    return values->storage ||
           FAIL("%s: not enough memory for %s texels of %" PRId64 " x %s; use a smaller size",
                subject, grid_size_text(values).text, array->channels, atx_type_name(array->type));
}

void grid_free(grid *values) {
    free(values->storage);
    values->array.data = values->storage = NULL;
}

size_t grid_count(const grid *values) {
    size_t count = 1;
    for (int axis = 0; axis < values->array.rank; axis++)
        count *= (size_t)values->array.size[axis];
    return count;
}

static double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 0   ? ldexp(fraction, -24)
                       : exponent < 31 ? ldexp(fraction + 1024, exponent - 25)
                       : fraction      ? NAN
                                       : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

double grid_value(const grid *values, int64_t x, int64_t channel) {
    const atx_array *array = &values->array;
    union {
        uint8_t u8;
        int8_t i8;
        uint16_t u16;
        int16_t i16;
        uint32_t u32;
        int32_t i32;
        float f32;
        double f64;
    } value;
    memcpy(&value,
           (const char *)array->data + x * array->stride[0] + channel * array->channel_stride,
           (size_t)atx_type_size(array->type));
    switch (stored_type(array->type)) {
    case ATX_U8: return value.u8;
    case ATX_I8: return value.i8;
    case ATX_U16: return value.u16;
    case ATX_I16: return value.i16;
    case ATX_U32: return value.u32;
    case ATX_I32: return value.i32;
    case ATX_F16: return half_value(value.u16);
    case ATX_F32: return value.f32;
    default: return value.f64;
    }
}

phrase grid_size_text(const grid *values) {
    phrase size = {""};
    for (int axis = 0; axis < values->array.rank; axis++)
        phrase_add(&size, "%s%" PRId64, axis ? "x" : "", values->array.size[axis]);
    return size;
}
