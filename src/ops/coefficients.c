/* atx_prefilter: a spline's coefficients, in the caller's memory. */
#include "base/descriptor.h"
#include "base/formats.h"
#include "objects/sampler.h"
#include "ops/prefilter.h"
#include "objects/watch.h"

static atx_status read_coefficients(const atx_image *image, const atx_array *given, void *stream,
                                    atx_array *to) {
    ATX_TRY(
        atx_device_read_array(image->device, "coefficients", given, ATX_ROLE_TEXELS, stream, to));
    if (to->memory != image->device->backend->memory)
        return ATX_BAD("coefficients.memory is ATX_HOST; on %s, give memory of that device",
                       image->device->details.name);
    ATX_TRY(atx_check_floats("coefficients", to));
    ATX_TRY(atx_check_writable_like("coefficients", to, &image->texels));
    if (to->type == ATX_F32 && atx_type_needs_f64(image->texels.type))
        return ATX_BAD("coefficients.type is f32; for texels of %s it must be f64",
                       atx_type_name(image->texels.type));
    return image->wrapped
               ? atx_array_check_disjoint("coefficients", to, "the wrapped image", &image->texels)
               : ATX_OK;
}

/* A sampler with no spline stands for one of its degree. The coefficients are a bspline texture's,
 * which has no end conditions and no gaps. */
static atx_status read_as_spline(atx_sampler *sampler, const atx_array *layer) {
    if (!atx_sampler_uses(sampler, ATX_SPLINE))
        sampler->filter = atx_filter_row(sampler->filter) == ATX_BSPLINE
                              ? sampler->filter - ATX_BSPLINE + ATX_SPLINE
                              : ATX_SPLINE;
    for (int a = 0; a < layer->rank; a++) {
        if (sampler->address[a] == ATX_EXTRAPOLATE)
            return ATX_UNSUPPORTED(
                "sampler.address[" ATX_AN_AXIS
                "%d] is extrapolate, which atx_prefilter does not take; use another mode",
                a);
        if (sampler->ends[a] > ATX_ENDS_ADDRESS || sampler->missing != ATX_MISSING_PROPAGATE)
            return ATX_UNSUPPORTED(
                "sampler has end conditions or missing data, which atx_prefilter does not take; "
                "make a texture with the filter spline instead");
        sampler->ends[a] = ATX_ENDS_ADDRESS;
    }
    return ATX_OK;
}

atx_status atx_prefilter(atx_image *image, const atx_sampler *given, const atx_array *coefficients,
                         const atx_options *given_options) {
    ATX_NEED(image, "an image");
    const atx_array layer = atx_image_layer(image);
    atx_options options;
    atx_sampler sampler;
    atx_array to;
    double borders[ATX_INLINE_BORDERS];
    ATX_TRY(atx_options_read(given_options, &options));
    ATX_TRY(atx_sampler_read_for(given, &layer, 1, &sampler, borders));
    if (options.source_part)
        return ATX_UNSUPPORTED(
            "options.source_part is set, and the prefilter has no parts; leave it NULL");
    ATX_TRY(read_as_spline(&sampler, &layer));
    ATX_TRY(atx_spline_check(image, &sampler));
    ATX_TRY(read_coefficients(image, coefficients, options.stream, &to));
    atx_image_note_stream(image, options.stream);
    ATX_TRY(atx_watch_check(image, "image", options.stream));
    const atx_extension extension = atx_extension_of(image, &sampler);
    return image->device->backend->prefilter(image, &extension, &to, &options);
}
