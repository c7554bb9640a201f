/* The numbers in an array of any type, as docs/formats.md defines them. */
#include "selftest/numbers.h"

#include <math.h>
#include <string.h>

enum { ALPHA = 3 };

/* A normalized type's stored number for 1, and where a packed type keeps each channel. */
static const struct {
    uint32_t one[4];
    int shift[4];
} scaled[] = {
    [ATX_UNORM8] = {.one = {255}},
    [ATX_SNORM8] = {.one = {127}},
    [ATX_UNORM16] = {.one = {65535}},
    [ATX_SNORM16] = {.one = {32767}},
    [ATX_SRGB8] = {.one = {255}},
    [ATX_UNORM565] = {{31, 63, 31}, {11, 5, 0}},
    [ATX_UNORM555] = {{31, 31, 31}, {10, 5, 0}},
    [ATX_UNORM101010] = {{1023, 1023, 1023}, {20, 10, 0}},
    [ATX_UNORM1010102] = {{1023, 1023, 1023, 3}, {22, 12, 2, 0}},
    [ATX_UNORM2101010] = {{1023, 1023, 1023, 3}, {0, 10, 20, 30}},
};

static uint32_t stored_one(atx_type type, int channel) {
    return scaled[type].one[is_packed(type) ? channel : 0];
}

static double plain_number(atx_type type, const char *at) {
    return grid_value(&(grid){.array = ATX_ARRAY(.type = type, .data = (void *)at)}, 0, 0);
}

double number_stored(const atx_array *array, const char *texel, int channel) {
    const atx_type type = array->type;
    const char *at = texel + channel * array->channel_stride;
    if (type != ATX_BF16 && !is_packed(type))
        return plain_number(type, at);
    uint32_t word = (uint32_t)plain_number(atx_type_size(type) == 2 ? ATX_U16 : ATX_U32, at);
    if (type != ATX_BF16)
        return word >> scaled[type].shift[channel] & stored_one(type, channel);
    float value;
    word <<= 16;
    memcpy(&value, &word, sizeof value);
    return value;
}

static double light(double code) {
    return code <= 0.04045 ? code / 12.92 : pow((code + 0.055) / 1.055, 2.4);
}

double number_meant(const atx_array *array, const char *texel, int channel, bool wide) {
    const atx_type type = array->type;
    const double stored = number_stored(array, texel, channel), one = stored_one(type, channel);
    if (one == 0)
        return stored;
    const double value = fmax(stored / one, -1);
    if (type == ATX_SRGB8 && channel != ALPHA)
        return light(value);
    return wide && type != ATX_SRGB8 && !is_packed(type) ? value : (float)value;
}

double number_step(atx_type type, int channel, double largest) {
    switch (type) {
    case ATX_F64: return 0x1p-52 * largest;
    case ATX_F32: return 0x1p-23 * largest;
    case ATX_F16: return 0x1p-10 * largest;
    case ATX_BF16: return 0x1p-7 * largest;
    case ATX_SRGB8: return channel == ALPHA ? 1 / 255.0 : 1 - light(254 / 255.0);
    default: return 1 / fmax(stored_one(type, channel), 1);
    }
}
