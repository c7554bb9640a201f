/* What --precision texture-unit refuses. The library checks the sizes. */
#include "job/unit.h"

#define REFUSE(format, ...)                                                                        \
    FAIL("--precision texture-unit " format " use --precision full", __VA_ARGS__)

enum { UNIT_CHANNELS = 4 };

static bool accepts_texels(const source *input) {
    const atx_array *texels = &input->texels.array;
    const char *name = atx_type_name(texels->type);
    if (input->rank > PICTURE_AXES || texels->channels > UNIT_CHANNELS)
        return FAIL("--precision texture-unit takes up to %d axes and %d channels, so use "
                    "--precision full: %s",
                    PICTURE_AXES, UNIT_CHANNELS, source_rank_text(input, 0).text);
    switch (texels->type) {
    case ATX_I8:
    case ATX_I16: return REFUSE("reads %s only as -1 to 1; add --normalize, or", name);
    case ATX_U32:
    case ATX_I32:
    case ATX_F64: return REFUSE("does not filter %s; save %s as float32, or", name, input->path);
    default: return true;
    }
}

static bool accepts_sampler(const source *input) {
    const atx_sampler *sampler = &input->sampler;
    for (atx_filter filter = 0; atx_filter_name(filter); filter++)
        if (input->filters & BIT(filter) && filter != ATX_LINEAR && filter != ATX_NEAREST)
            return REFUSE("lacks the filter %s; choose linear or nearest, or",
                          atx_filter_name(filter));
    if (sampler->filter == ATX_PER_AXIS)
        return REFUSE("has one filter for all axes; give %s one, or", option_name(OPTION_FILTER));
    if (sampler->coords == ATX_GRID)
        return REFUSE("lacks %s coordinates, which --origin, --step and --knots give;",
                      atx_coords_name(sampler->coords));
    for (int axis = 0; axis < input->rank; axis++) {
        atx_address address = sampler->address[axis];
        bool repeats = address == ATX_WRAP || address == ATX_MIRROR;
        if (!repeats && address != ATX_CLAMP && address != ATX_BORDER)
            return REFUSE("lacks --address %s; choose clamp, border, wrap or mirror, or",
                          atx_address_name(address));
        if (repeats && sampler->coords != ATX_NORMALIZED)
            return REFUSE("takes --address %s only with --coords normalized; give that, or",
                          atx_address_name(address));
    }
    return true;
}

bool unit_accepts(const arguments *args, const source *input) {
    if (input->sampler.precision != ATX_TEXTURE_UNIT)
        return true;
    for (option_id id = OPTION_GRADIENT; id <= OPTION_HESSIAN; id++)
        if (args->value[id])
            return REFUSE("gives no derivatives; leave out %s, or", option_name(id));
    if (input->sampler.missing == ATX_MISSING_SKIP)
        return REFUSE("cannot skip missing texels; leave out %s, or",
                      option_name(args->value[OPTION_NODATA] ? OPTION_NODATA : OPTION_MISSING));
    if (input->texels.array.type == ATX_SRGB8)
        return REFUSE("does not decode sRGB; leave out %s, or", option_name(OPTION_SRGB));
    return accepts_texels(input) && accepts_sampler(input);
}
