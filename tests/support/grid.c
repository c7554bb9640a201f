/* Packed arrays and their values. */
#include "support/grid.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"

const type_facts types[TYPES] = {
    [ATX_F32] = {"f32", 4, true, 0, 0, 1},
    [ATX_F16] = {"f16", 2, true, 0, 0, 1},
    [ATX_F64] = {"f64", 8, true, 0, 0, 1},
    [ATX_U8] = {"u8", 1, false, 0, UINT8_MAX, 1},
    [ATX_I8] = {"i8", 1, false, INT8_MIN, INT8_MAX, 1},
    [ATX_U16] = {"u16", 2, false, 0, UINT16_MAX, 1},
    [ATX_I16] = {"i16", 2, false, INT16_MIN, INT16_MAX, 1},
    [ATX_U32] = {"u32", 4, false, 0, UINT32_MAX, 1},
    [ATX_I32] = {"i32", 4, false, INT32_MIN, INT32_MAX, 1},
    [ATX_UNORM8] = {"unorm8", 1, false, 0, UINT8_MAX, UINT8_MAX},
    [ATX_SNORM8] = {"snorm8", 1, false, -INT8_MAX, INT8_MAX, INT8_MAX},
    [ATX_UNORM16] = {"unorm16", 2, false, 0, UINT16_MAX, UINT16_MAX},
    [ATX_SNORM16] = {"snorm16", 2, false, -INT16_MAX, INT16_MAX, INT16_MAX},
    [ATX_BF16] = {"bf16", 2, true, 0, 0, 1},
};

typedef union stored {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    float f32;
    double f64;
} stored;

static double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

static uint16_t half_bits(double value) {
    int sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabs(value);
    if (isnan(value))
        return 0x7e00;
    if (magnitude >= 65520)
        return (uint16_t)(sign | 0x7c00);
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    int steps = (int)rint(ldexp(magnitude, 10 - exponent));
    return (uint16_t)(sign | ((exponent + 14) * 1024 + steps));
}

static double brain_value(uint16_t bits) { return (stored){.u32 = (uint32_t)bits << 16}.f32; }

static uint16_t brain_bits(double value) {
    if (isfinite(value)) {
        double step = value_step(ATX_BF16, fabs(value));
        value = rint(value / step) * step;
    }
    return (uint16_t)((stored){.f32 = (float)value}.u32 >> 16);
}

double value_load(atx_type type, const void *from) {
    const type_facts *t = &types[type];
    stored s = {.f64 = 0};
    memcpy(&s, from, t->bytes);
    if (type == ATX_BF16)
        return brain_value(s.u16);
    if (t->real)
        return type == ATX_F16 ? half_value(s.u16) : type == ATX_F32 ? s.f32 : s.f64;
    if (t->lowest == 0)
        return (t->bytes == 1 ? s.u8 : t->bytes == 2 ? s.u16 : s.u32) / t->unit;
    return fmax(t->bytes == 1 ? s.i8 : t->bytes == 2 ? s.i16 : s.i32, t->lowest) / t->unit;
}

void value_store(atx_type type, void *to, double value) {
    const type_facts *t = &types[type];
    stored s = {.f64 = value};
    if (type == ATX_F32) {
        s.f32 = (float)value;
    } else if (type == ATX_F16) {
        s.u16 = half_bits(value);
    } else if (type == ATX_BF16) {
        s.u16 = brain_bits(value);
    } else if (!t->real) {
        double scaled = isnan(value) ? 0 : rint(value * t->unit);
        int64_t whole = (int64_t)fmin(fmax(scaled, t->lowest), t->highest);
        if (t->bytes == 1)
            s.u8 = (uint8_t)whole;
        else if (t->bytes == 2)
            s.u16 = (uint16_t)whole;
        else
            s.u32 = (uint32_t)whole;
    }
    memcpy(to, &s, t->bytes);
}

double value_round(atx_type type, double value) {
    stored s;
    value_store(type, &s, value);
    return value_load(type, &s);
}

double value_step(atx_type type, double magnitude) {
    if (!types[type].real)
        return 1 / types[type].unit;
    if (type == ATX_F16)
        return ldexp(1, ilogb(fmax(magnitude, 0x1p-14)) - 10);
    double epsilon = type == ATX_BF16 ? 0x1p-7 : type == ATX_F32 ? FLT_EPSILON : DBL_EPSILON;
    return ldexp(epsilon, ilogb(fmax(magnitude, FLT_MIN)));
}

double value_random(atx_type type, rng *r) {
    const type_facts *t = &types[type];
    if (t->real)
        return value_round(type, random_real(r, -1, 1));
    return (double)random_int(r, (int64_t)t->lowest, (int64_t)t->highest) / t->unit;
}

grid grid_shape(atx_type type, int64_t channels, int rank, const int64_t *size) {
    grid g = {.type = type, .rank = rank, .channels = channels};
    for (int axis = 0; axis < ATX_MAX_RANK; axis++)
        g.size[axis] = axis < rank ? size[axis] : 1;
    return g;
}

grid grid_zeros(grid shape) {
    shape.bytes = allocate(grid_bytes(&shape));
    return shape;
}

grid grid_of(grid shape, const double *values) {
    grid g = grid_zeros(shape);
    for (int64_t i = 0, n = grid_values(&g); i < n; i++)
        grid_set(&g, i, values[i]);
    return g;
}

grid grid_random(grid shape, rng *r) {
    grid g = grid_zeros(shape);
    if (types[g.type].real)
        for (int64_t i = 0, n = grid_values(&g); i < n; i++)
            grid_set(&g, i, random_real(r, -1, 1));
    else
        for (size_t i = 0, n = grid_bytes(&g); i < n; i++)
            g.bytes[i] = (unsigned char)random_bits(r);
    return g;
}

static void copy_rows(const grid *whole, const int64_t *offset, const grid *part, bool to_whole) {
    size_t element_bytes = (size_t)part->channels * types[part->type].bytes;
    for (int64_t first = 0, n = grid_elements(part); first < n; first += part->size[0]) {
        int64_t index[ATX_MAX_RANK] = {0};
        grid_index(part, first, index);
        for (int axis = 0; axis < part->rank; axis++)
            index[axis] += offset[axis];
        unsigned char *big = whole->bytes + grid_element(whole, index) * element_bytes;
        unsigned char *small = part->bytes + first * element_bytes;
        memcpy(to_whole ? big : small, to_whole ? small : big, part->size[0] * element_bytes);
    }
}

grid grid_crop(const grid *whole, const int64_t *offset, const int64_t *size) {
    grid part = grid_zeros(grid_shape(whole->type, whole->channels, whole->rank, size));
    copy_rows(whole, offset, &part, false);
    return part;
}

void grid_paste(grid *whole, const int64_t *offset, const grid *part) {
    copy_rows(whole, offset, part, true);
}

void grid_free(grid *g) {
    free(g->bytes);
    g->bytes = NULL;
}

atx_array grid_array(const grid *g) {
    atx_array a =
        ATX_ARRAY(.type = g->type, .data = g->bytes, .rank = g->rank, .channels = g->channels);
    memcpy(a.size, g->size, g->rank * sizeof a.size[0]);
    return a;
}

int64_t grid_elements(const grid *g) {
    int64_t count = 1;
    for (int axis = 0; axis < g->rank; axis++)
        count *= g->size[axis];
    return count;
}

int64_t grid_values(const grid *g) { return grid_elements(g) * g->channels; }

size_t grid_bytes(const grid *g) { return (size_t)grid_values(g) * types[g->type].bytes; }

void grid_index(const grid *g, int64_t element, int64_t *index) {
    for (int axis = 0; axis < g->rank; axis++) {
        index[axis] = element % g->size[axis];
        element /= g->size[axis];
    }
}

int64_t grid_element(const grid *g, const int64_t *index) {
    int64_t element = 0;
    for (int axis = g->rank - 1; axis >= 0; axis--)
        element = element * g->size[axis] + index[axis];
    return element;
}

double grid_get(const grid *g, int64_t value) {
    return value_load(g->type, g->bytes + value * types[g->type].bytes);
}

void grid_set(grid *g, int64_t value, double number) {
    value_store(g->type, g->bytes + value * types[g->type].bytes, number);
}

void grid_describe(const grid *g) {
    context_add("%s x%" PRId64 " ", types[g->type].name, g->channels);
    for (int axis = 0; axis < g->rank; axis++)
        context_add("%s%" PRId64, axis ? "x" : "", g->size[axis]);
}

const char *grid_where(const grid *g, int64_t value) {
    static char text[256];
    int64_t index[ATX_MAX_RANK] = {0};
    grid_index(g, value / g->channels, index);
    char *end = text;
    for (int axis = 0; axis < g->rank; axis++)
        end += sprintf(end, "%s%" PRId64, axis ? ", " : "(", index[axis]);
    sprintf(end, ") channel %" PRId64, value % g->channels);
    return text;
}

static bool differ_as_allowed(atx_type type, double a, double b) {
    double smallest = type == ATX_F16 ? 0x1p-14 : type == ATX_F64 ? DBL_MIN : FLT_MIN;
    return types[type].real &&
           ((isnan(a) && isnan(b)) || (fabs(a) < smallest && fabs(b) < smallest));
}

static bool check_bytes(const grid *got, const grid *expected, const char *what, bool strict) {
    if (!CHECK(got->bytes && expected->bytes, "%s: a result is missing", what))
        return false;
    if (memcmp(got->bytes, expected->bytes, grid_bytes(got)) == 0)
        return true;
    int bytes = types[got->type].bytes;
    int64_t wrong = 0, last = 0, count = grid_values(got);
    for (int64_t i = 0; i < count; i++) {
        if (memcmp(got->bytes + i * bytes, expected->bytes + i * bytes, bytes) == 0)
            continue;
        double a = grid_get(got, i), b = grid_get(expected, i);
        if (!strict && differ_as_allowed(got->type, a, b))
            continue;
        last = i;
        if (++wrong <= 3)
            check_failed(__FILE__, __LINE__, "%s: %s is %.17g (%a), expected %.17g (%a)", what,
                         grid_where(got, i), a, a, b, b);
    }
    return CHECK(wrong == 0, "%s: %" PRId64 " of %" PRId64 " values differ, the last at %s", what,
                 wrong, count, grid_where(got, last));
}

bool grid_check_same(const grid *got, const grid *expected, const char *what) {
    return check_bytes(got, expected, what, false);
}

bool grid_check_identical(const grid *got, const grid *expected, const char *what) {
    return check_bytes(got, expected, what, true);
}
