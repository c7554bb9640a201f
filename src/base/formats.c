#include "base/formats.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

#include "anytex/detail/tables/types.h"
#include "anytex/detail/sample/view.h"
#include "base/error.h"

#define VALUES 4
#define ALPHA 3
#define ZERO ATX_SWIZZLE_ZERO
#define ONE ATX_SWIZZLE_OPAQUE

/* Where red, green, blue and alpha come from. */
static const struct {
    const char *name;
    int channels;
    int from[VALUES];
} orders[] = {
    [ATX_ORDER_STORED] = {"stored", 0, {0, 1, 2, 3}},
    [ATX_ORDER_R] = {"r", 1, {0, ZERO, ZERO, ONE}},
    [ATX_ORDER_A] = {"a", 1, {ZERO, ZERO, ZERO, 0}},
    [ATX_ORDER_RG] = {"rg", 2, {0, 1, ZERO, ONE}},
    [ATX_ORDER_RA] = {"ra", 2, {0, ZERO, ZERO, 1}},
    [ATX_ORDER_RGB] = {"rgb", 3, {0, 1, 2, ONE}},
    [ATX_ORDER_BGR] = {"bgr", 3, {2, 1, 0, ONE}},
    [ATX_ORDER_RGBA] = {"rgba", 4, {0, 1, 2, 3}},
    [ATX_ORDER_BGRA] = {"bgra", 4, {2, 1, 0, 3}},
    [ATX_ORDER_ARGB] = {"argb", 4, {1, 2, 3, 0}},
    [ATX_ORDER_ABGR] = {"abgr", 4, {3, 2, 1, 0}},
    [ATX_ORDER_RGBX] = {"rgbx", 4, {0, 1, 2, ONE}},
    [ATX_ORDER_BGRX] = {"bgrx", 4, {2, 1, 0, ONE}},
    [ATX_ORDER_INTENSITY] = {"intensity", 1, {0, 0, 0, 0}},
    [ATX_ORDER_LUMINANCE] = {"luminance", 1, {0, 0, 0, ONE}},
    [ATX_ORDER_LUMINANCE_ALPHA] = {"luminance-alpha", 2, {0, 0, 0, 1}},
};

const char *atx_order_name(atx_order order) {
    return (unsigned)order < sizeof orders / sizeof *orders ? orders[order].name : NULL;
}

int32_t atx_format_channels(atx_type type, atx_order order) {
    if (atx_type_name(type) && atx_type_is_packed(type))
        return atx_field_highest(type, ALPHA) > 0 ? VALUES : ALPHA;
    return atx_order_name(order) ? orders[order].channels : 0;
}

static atx_status check_srgb(const char *name, const atx_array *array) {
    const int alpha = orders[array->order].from[ALPHA];
    if (array->channels > VALUES)
        return ATX_BAD("%s.channels is %" PRId64
                       ", and srgb8 holds three colours and alpha at most",
                       name, array->channels);
    if (alpha != ALPHA && alpha != ONE)
        return ATX_UNSUPPORTED(
            "%s.order is %s, and srgb8 keeps alpha in its fourth channel; use rgba or "
            "bgra, with a negative channel_stride for the reverse of either",
            name, atx_order_name(array->order));
    return ATX_OK;
}

atx_status atx_format_read(const char *name, atx_array *array) {
    ATX_TRY(atx_check_named(name, "type", array->type, atx_type_name));
    ATX_TRY(atx_check_named(name, "order", array->order, atx_order_name));
    if (array->strided != 0 && array->strided != 1)
        return ATX_BAD("%s.strided is %d; give 1 or 0", name, array->strided);
    const int stored = atx_format_channels(array->type, array->order);
    const bool packed = atx_type_is_packed(array->type);
    if (packed && array->order != ATX_ORDER_STORED && orders[array->order].channels != stored)
        return ATX_BAD("%s.order is %s, and the type %s has %d channels; use an order of as many",
                       name, atx_order_name(array->order), atx_type_name(array->type), stored);
    if (stored > 0 && array->channels != 0 && array->channels != stored)
        return ATX_BAD("%s.channels is %" PRId64 ", and %s stores %d; give that, or 0", name,
                       array->channels,
                       packed ? atx_type_name(array->type) : atx_order_name(array->order), stored);
    if (packed && array->channel_stride != 0)
        return ATX_BAD("%s.channel_stride is %" PRId64
                       ", and the channels of %s share one word; leave it 0",
                       name, array->channel_stride, atx_type_name(array->type));
    if (array->channels == 0)
        array->channels = stored > 0 ? stored : 1;
    return array->type == ATX_SRGB8 ? check_srgb(name, array) : ATX_OK;
}

atx_status atx_format_check_plain(const char *name, const atx_array *array) {
    if (array->order != ATX_ORDER_STORED)
        return ATX_UNSUPPORTED(
            "%s.order is %s, but this array cannot have a channel order; leave it 0", name,
            atx_order_name(array->order));
    if (atx_type_is_coded(array->type))
        return ATX_UNSUPPORTED(
            "%s.type is %s, but this array cannot be sRGB or packed; warp it to f32 first", name,
            atx_type_name(array->type));
    return ATX_OK;
}

int64_t atx_format_values(const atx_array *texels) {
    return texels->order == ATX_ORDER_STORED ? texels->channels : VALUES;
}

int atx_order_value(atx_order order, int channel) {
    for (int value = 0; value < VALUES; value++)
        if (orders[order].from[value] == channel)
            return value;
    return -1;
}

int32_t atx_swizzle_between(atx_order texels, int64_t channels, atx_order output) {
    if (texels == output)
        return 0;
    const int outputs = output == ATX_ORDER_STORED ? VALUES : orders[output].channels;
    int32_t swizzle = ATX_SWIZZLED;
    bool same = outputs == channels;
    for (int c = 0; c < outputs; c++) {
        const int value = atx_order_value(output, c);
        int from = value < 0 ? ONE : orders[texels].from[value];
        if (texels == ATX_ORDER_STORED && value >= channels)
            from = value == ALPHA ? ONE : ZERO;
        swizzle |= from << 4 * c;
        same &= from == c;
    }
    return same ? 0 : swizzle;
}

float atx_format_opaque(atx_type type) {
    const bool is_small_count = atx_type_is_count(type) && atx_type_bytes(type) <= 2;
    return is_small_count && !atx_type_is_signed(type) ? (float)atx_type_highest(type) : 1;
}

atx_status atx_check_floats(const char *name, const atx_array *array) {
    if (array->type != ATX_F32 && array->type != ATX_F64)
        return ATX_BAD("%s.type is %s; it must be f32 or f64", name, atx_type_name(array->type));
    return atx_format_check_plain(name, array);
}

atx_status atx_check_any_floats(const char *name, const atx_array *array) {
    if (atx_type_is_integer(array->type))
        return ATX_BAD("%s.type is %s; it must be f32, f64, f16 or bf16", name,
                       atx_type_name(array->type));
    return atx_format_check_plain(name, array);
}
