#include "objects/texture_unit.h"

#include <inttypes.h>
#include <stdbool.h>

#include "anytex/detail/sample/sample.h"
#include "anytex/detail/sample/unit_settings.h"
#include "base/error.h"
#include "objects/filters.h"

#define REFUSE(format, ...)                                                                        \
    ATX_UNSUPPORTED("sampler.precision is texture-unit, and " format "; use the precision full",   \
                    __VA_ARGS__)

static atx_status check_texels(const atx_array *texels) {
    const atx_type type = texels->type;
    if (texels->rank > ATX_LOW_RANK)
        return REFUSE("the unit has no rank %d", texels->rank);
    if (texels->channels > 4)
        return REFUSE("the unit holds 4 channels, not %" PRId64, texels->channels);
    if (atx_type_is_coded(type))
        return REFUSE("the unit's bits for the type %s have not been measured",
                      atx_type_name(type));
    if (type == ATX_I8 || type == ATX_I16)
        return REFUSE("the unit reads the type %s only as %s", atx_type_name(type),
                      type == ATX_I8 ? "snorm8" : "snorm16");
    if (atx_type_is_integer(type) ? atx_type_bytes(type) > 2 : type != ATX_F32 && type != ATX_F16)
        return REFUSE("the unit does not filter the type %s", atx_type_name(type));
    for (int a = 0; a < texels->rank; a++)
        if (texels->size[a] > atx_unit_longest(texels->rank, a))
            return REFUSE("axis " ATX_AN_AXIS "%d has %" PRId64
                          " texels, where the unit takes %" PRId64,
                          a, texels->size[a], (int64_t)atx_unit_longest(texels->rank, a));
    return ATX_OK;
}

static atx_status check_address(const atx_sampler *sampler, int a) {
    const atx_address address = sampler->address[a];
    if (sampler->ties != ATX_TIES_UP || sampler->nan_is_outside)
        return REFUSE("the unit has its own rule for sampler.%s",
                      sampler->ties ? "ties" : "nan_is_outside");
    if (!atx_address_has(address, ATX_IN_HARDWARE))
        return REFUSE("the unit lacks the mode %s of sampler.address[" ATX_AN_AXIS "%d]",
                      atx_address_name(address), a);
    if (atx_address_repeats(address) && sampler->coords != ATX_NORMALIZED)
        return REFUSE(
            "the unit needs normalized coordinates for the mode %s of sampler.address[" ATX_AN_AXIS
            "%d]",
            atx_address_name(address), a);
    return ATX_OK;
}

atx_status atx_unit_check(const atx_array *texels, int levels, const atx_sampler *sampler) {
    if (sampler->filter != ATX_LINEAR && sampler->filter != ATX_NEAREST)
        return REFUSE("the unit lacks the filter %s", atx_filter_title(sampler->filter));
    if (sampler->missing != ATX_MISSING_PROPAGATE)
        return REFUSE("the unit cannot %s missing texels", atx_missing_name(sampler->missing));
    if (sampler->coords == ATX_GRID)
        return REFUSE("the unit lacks %s coordinates", atx_coords_name(sampler->coords));
    if (levels > 1)
        return REFUSE("the image has %d mip levels, whose bits have not been measured", levels);
    ATX_TRY(check_texels(texels));
    for (int a = 0; a < texels->rank; a++)
        ATX_TRY(check_address(sampler, a));
    return ATX_OK;
}

atx_status atx_unit_refuse(const atx_source *source, const char *what) {
    return source->as_texture_unit ? REFUSE("the unit has no measured bits for %s", what) : ATX_OK;
}

double atx_unit_held_border(double border, atx_type type) {
    const double scale = atx_type_is_count(type) ? atx_type_highest(type) : 1;
    return atx_f64_decode(atx_unit_border_bits((float)(border / scale), type), type);
}
