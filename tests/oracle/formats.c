#include "oracle/formats.h"

#include <math.h>
#include <string.h>

/* A letter for each stored channel. */
static const char *const letters[ALL_ORDERS] = {
    [ATX_ORDER_STORED] = "",     [ATX_ORDER_R] = "R",
    [ATX_ORDER_A] = "A",         [ATX_ORDER_RG] = "RG",
    [ATX_ORDER_RA] = "RA",       [ATX_ORDER_RGB] = "RGB",
    [ATX_ORDER_BGR] = "BGR",     [ATX_ORDER_RGBA] = "RGBA",
    [ATX_ORDER_BGRA] = "BGRA",   [ATX_ORDER_ARGB] = "ARGB",
    [ATX_ORDER_ABGR] = "ABGR",   [ATX_ORDER_RGBX] = "RGBX",
    [ATX_ORDER_BGRX] = "BGRX",   [ATX_ORDER_INTENSITY] = "I",
    [ATX_ORDER_LUMINANCE] = "L", [ATX_ORDER_LUMINANCE_ALPHA] = "LA",
};

static const struct packing {
    atx_type word;
    int channels, bits[4], lowest_bit[4];
} packings[ALL_TYPES] = {
    [ATX_UNORM565] = {ATX_U16, 3, {5, 6, 5}, {11, 5, 0}},
    [ATX_UNORM555] = {ATX_U16, 3, {5, 5, 5}, {10, 5, 0}},
    [ATX_UNORM101010] = {ATX_U32, 3, {10, 10, 10}, {20, 10, 0}},
    [ATX_UNORM1010102] = {ATX_U32, 4, {10, 10, 10, 2}, {22, 12, 2, 0}},
    [ATX_UNORM2101010] = {ATX_U32, 4, {10, 10, 10, 2}, {0, 10, 20, 30}},
};

static int stored_channel(atx_order order, int value) {
    for (int c = 0; letters[order][c]; c++) {
        char letter = letters[order][c];
        if (letter == "RGBA"[value] || letter == 'I' || (letter == 'L' && value < 3))
            return c;
    }
    return value == 3 ? GIVES_ONE : GIVES_ZERO;
}

int order_value(atx_order order, int channel) {
    if (order == ATX_ORDER_STORED)
        return channel;
    for (int value = 0; value < 4; value++)
        if (stored_channel(order, value) == channel)
            return value;
    return GIVES_ONE;
}

int order_source(atx_order texels, int64_t channels, atx_order result, int channel) {
    if (texels == result)
        return channel;
    int value = order_value(result, channel);
    if (value == GIVES_ONE)
        return GIVES_ONE;
    if (texels != ATX_ORDER_STORED)
        return stored_channel(texels, value);
    return value < channels ? value : value == 3 ? GIVES_ONE : GIVES_ZERO;
}

int format_fixed_channels(texel_format f) {
    return format_is_packed(f) ? packings[f.coded].channels : (int)strlen(letters[f.order]);
}

bool format_is_valid(texel_format f) {
    if (f.order == ATX_ORDER_STORED)
        return true;
    int alpha = stored_channel(f.order, 3);
    if (f.coded == ATX_SRGB8)
        return alpha == 3 || alpha == GIVES_ONE;
    return format_fixed_channels(f) == (int)strlen(letters[f.order]);
}

grid format_shape(texel_format f, grid shape) {
    int fixed = format_fixed_channels(f);
    shape.bytes = NULL;
    shape.channels = format_is_packed(f) ? 1 : fixed ? fixed : shape.channels;
    if (f.coded)
        shape.type = format_is_packed(f) ? packings[f.coded].word : ATX_U8;
    return shape;
}

int64_t format_channels(texel_format f, const grid *stored) {
    return format_is_packed(f) ? packings[f.coded].channels : stored->channels;
}

atx_array format_array(texel_format f, atx_array array) {
    array.type = f.coded ? f.coded : array.type;
    array.order = f.order;
    if (format_is_packed(f))
        array.channels = array.channel_stride = 0;
    return array;
}

double srgb_light(double byte) {
    double v = byte / 255;
    return v <= 0.04045 ? v / 12.92 : pow((v + 0.055) / 1.055, 2.4);
}

double srgb_byte(double light) {
    return 255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055);
}

bool code_is_srgb(texel_format f, const grid *stored, int64_t value) {
    return f.coded == ATX_SRGB8 && value % stored->channels < 3;
}

uint32_t code_highest(texel_format f, int64_t value) {
    const struct packing *p = &packings[f.coded];
    return p->channels ? (1u << p->bits[value % p->channels]) - 1 : 255;
}

uint32_t code_at(texel_format f, const grid *stored, int64_t value) {
    const struct packing *p = &packings[f.coded];
    if (!p->channels)
        return stored->bytes[value];
    uint32_t word = (uint32_t)grid_get(stored, value / p->channels);
    return word >> p->lowest_bit[value % p->channels] & code_highest(f, value);
}

uint32_t code_unused_bits(texel_format f, const grid *stored, int64_t element) {
    const struct packing *p = &packings[f.coded];
    uint32_t word = p->channels ? (uint32_t)grid_get(stored, element) : 0;
    for (int c = 0; c < p->channels; c++)
        word &= ~(code_highest(f, c) << p->lowest_bit[c]);
    return word;
}

grid format_decode(texel_format f, const grid *stored) {
    grid plain =
        grid_zeros(grid_shape(ATX_F64, format_channels(f, stored), stored->rank, stored->size));
    for (int64_t i = 0, n = grid_values(&plain); i < n; i++)
        grid_set(&plain, i,
                 !f.coded                     ? grid_get(stored, i)
                 : code_is_srgb(f, stored, i) ? srgb_light(code_at(f, stored, i))
                                              : (double)code_at(f, stored, i) / code_highest(f, i));
    return plain;
}

static double saturated(double value) { return isnan(value) ? 0 : fmin(fmax(value, 0), 1); }

bool format_allows(texel_format f, const grid *stored, int64_t value, double low, double high) {
    if (!f.coded) {
        double got = grid_get(stored, value);
        low = value_round(stored->type, low);
        return isnan(low) ? isnan(got) : low <= got && got <= value_round(stored->type, high);
    }
    double code = code_at(f, stored, value), highest = code_highest(f, value);
    if (code_is_srgb(f, stored, value))
        return srgb_byte(saturated(low)) - 0.51 <= code &&
               code <= srgb_byte(saturated(high)) + 0.51;
    /* The product may be rounded to float32 on its way. */
    return rint(saturated(low) * highest * (1 - 0x1p-24)) <= code &&
           code <= rint(saturated(high) * highest * (1 + 0x1p-24));
}
