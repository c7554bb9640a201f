#include "objects/spline.h"

#include <stdlib.h>

#include "objects/image.h"
#include "objects/filters.h"
#include "objects/sampler.h"
#include "objects/table.h"
#include "objects/watch.h"
#include "kernels/prefilter/pass.h"

/* The border is a part of the signal, so it has the texels' limit. */
static atx_status check_border(const atx_array *texels, const atx_sampler *sampler) {
    bool is_read = false;
    for (int a = 0; a < texels->rank; a++)
        is_read |= sampler->address[a] == ATX_BORDER;
    const double limit = atx_spline_limit(atx_type_needs_f64(texels->type) ? ATX_F64 : ATX_F32);
    for (int64_t c = 0; is_read && c < texels->channels; c++) {
        const double border = atx_sampler_border(sampler, c, texels->channels);
        if (isfinite(border) && fabs(border) >= limit &&
            !atx_filters_is_missing(sampler, texels->type, border))
            return ATX_BAD("sampler.border is %g, and the filter spline would overflow with a "
                           "border of %.2g or more; use the address mode fill, or a border of NaN",
                           border, limit);
    }
    return ATX_OK;
}

atx_status atx_spline_check(const atx_image *source, const atx_sampler *sampler) {
    if (atx_type_is_coded(source->texels.type))
        return ATX_UNSUPPORTED(
            "sampler.filter is spline, whose prefilter cannot read the type %s; warp the "
            "texels to f32 first, or use catmull-rom",
            atx_type_name(source->texels.type));
    for (int a = 0; a < source->texels.rank; a++)
        if (!atx_address_has(atx_sampler_axis(sampler, a, 1).address, ATX_ENDS | ATX_REPEATS))
            return ATX_UNSUPPORTED("sampler.address[" ATX_AN_AXIS
                                   "%d] is %s, which the prefilter lacks; use another mode",
                                   a, atx_address_name(sampler->address[a]));
    return check_border(&source->texels, sampler);
}

atx_extension atx_extension_of(const atx_image *source, const atx_sampler *sampler) {
    atx_extension extension = {.layered = source->layered,
                               .border = sampler->border,
                               .channel_border = sampler->channel_border};
    for (int a = 0; a < source->texels.rank - source->layered; a++) {
        const atx_axis axis = atx_sampler_axis(sampler, a, source->texels.size[a]);
        extension.address[a] = axis.address;
        extension.taps[a] =
            atx_filter_is_prefiltered(axis.filter) ? atx_filter_taps(axis.filter) : 0;
        extension.factor_rows[a] = atx_axis_has_table(&axis) ? atx_table_factor_rows(&axis) : 0;
    }
    return extension;
}

/* A missing border is no part of the signal. */
static double signal_border(const atx_image *source, const atx_sampler *sampler, double border) {
    return atx_filters_is_missing(sampler, source->texels.type, border) ? NAN : border;
}

static atx_spline *new_spline(atx_image *source, const atx_sampler *sampler) {
    const atx_extension extension = atx_extension_of(source, sampler);
    const int64_t borders = sampler->channel_border ? source->texels.channels : 0;
    int64_t count = borders;
    for (int a = 0; a < ATX_MAX_RANK; a++)
        count += (int64_t)extension.factor_rows[a] * ATX_FACTORS;
    atx_spline *spline = malloc(sizeof *spline + sizeof(double) * count);
    if (!spline)
        return NULL;
    *spline = (atx_spline){.source = source,
                           .extension = extension,
                           .has_gaps = sampler->missing == ATX_MISSING_SKIP,
                           .nodata = sampler->has_nodata ? sampler->nodata : NAN};
    double *next = spline->numbers;
    spline->extension.border = signal_border(source, sampler, sampler->border);
    spline->extension.channel_border = borders ? next : NULL;
    for (int64_t c = 0; c < borders; c++)
        *next++ = signal_border(source, sampler, sampler->channel_border[c]);
    for (int a = 0; a < ATX_MAX_RANK; a++)
        if (extension.factor_rows[a] > 0) {
            const atx_axis axis = atx_sampler_axis(sampler, a, source->texels.size[a]);
            atx_table_factor(next, &axis, atx_sampler_ends(sampler, a, axis.size),
                             sampler->knots[a]);
            spline->extension.factors[a] = next;
            next += (int64_t)extension.factor_rows[a] * ATX_FACTORS;
        }
    return spline;
}

/* Only a cubic with no extras can use a GPU's texture units. Where there are gaps, the texels
 * follow the coefficients, as channels that the image does not count. */
static atx_status new_coefficients(atx_spline *spline, const atx_sampler *sampler) {
    const atx_image *source = spline->source;
    atx_array shape = source->texels;
    const bool is_plain = sampler->filter == ATX_SPLINE &&
                          !atx_sampler_extras(sampler, shape.rank - source->layered, shape.size);
    bool is_uneven = false; /* the coefficients can then be many times the texels, and cancel */
    for (int a = 0; a < ATX_MAX_RANK; a++)
        is_uneven |= sampler->knots[a] && spline->extension.taps[a] > 0;
    shape.type = atx_type_needs_f64(shape.type) || is_uneven ? ATX_F64 : ATX_F32;
    shape.channels *= 1 + spline->has_gaps;
    const atx_image_options options =
        ATX_IMAGE_OPTIONS(.precision = sampler->precision, .layered = source->layered);
    ATX_TRY(atx_image_new(source->device, &shape, &options,
                          is_plain ? ATX_IMAGE_BLANK : ATX_IMAGE_BLANK_IN_MEMORY,
                          &spline->coefficients));
    spline->coefficients->texels.channels = source->texels.channels;
    return ATX_OK;
}

static atx_status fill_and_attach(atx_spline *spline) {
    atx_image *source = spline->source;
    atx_image_lock(source);
    const atx_status status = source->device->backend->start_spline(spline);
    if (status == ATX_OK) {
        spline->next = source->splines;
        source->splines = spline->coefficients->spline = spline;
        atomic_fetch_add(&source->references, 1);
    }
    atx_lock_release(&source->derived_lock);
    return status;
}

atx_status atx_spline_create(atx_image *source, const atx_sampler *sampler,
                             atx_image **coefficients) {
    if (source->writable)
        return ATX_UNSUPPORTED(
            "sampler.filter is spline, whose coefficients would not follow a kernel's "
            "stores to this writable image; use catmull-rom or bspline, or a read-only "
            "image and atx_image_update");
    ATX_TRY(atx_spline_check(source, sampler));
    ATX_TRY(atx_watch_check(source, "image", NULL));
    atx_spline *spline = new_spline(source, sampler);
    if (!spline)
        return ATX_OUT_OF_MEMORY("a texture");
    atx_status status = new_coefficients(spline, sampler);
    if (status == ATX_OK)
        status = fill_and_attach(spline);
    if (status != ATX_OK) {
        atx_image_release(spline->coefficients);
        free(spline);
        return status;
    }
    *coefficients = spline->coefficients;
    return ATX_OK;
}
