#include "glsl/request.h"

#include <inttypes.h>
#include <math.h>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/formats.h"
#include "glsl/name.h"

/* In place of a size that is not given. No rule treats an axis of this length as short. */
#define ANY_SIZE 1024

static atx_status check_flag(const char *field, int32_t value) {
    return value == 0 || value == 1 ? ATX_OK
                                    : ATX_BAD("options.%s is %d; give 1 or 0", field, value);
}

static atx_status read_options(const atx_glsl_options *given, atx_glsl_options *options) {
    ATX_TRY(atx_descriptor_read("options", given, options, sizeof *options));
    ATX_TRY(check_flag("layered", options->layered));
    ATX_TRY(check_flag("has_binding", options->has_binding));
    ATX_TRY(check_flag("slices", options->slices));
    if (options->binding < 0 || options->set < 0)
        return ATX_BAD("options.%s is %d; give 0 or more", options->set < 0 ? "set" : "binding",
                       options->set < 0 ? options->set : options->binding);
    if (!options->has_binding && options->binding != 0)
        return ATX_BAD("options.binding is %d, and options.has_binding is 0; set that to 1",
                       options->binding);
    if (!options->has_binding && options->set != 0)
        return ATX_BAD("options.set is %d, and there is no binding; give one", options->set);
    options->name = options->name ? options->name : "field";
    return atx_glsl_check_name(options->name);
}

static atx_status read_shape(atx_glsl_request *request) {
    atx_array *texels = &request->texels;
    const int layered = request->options.layered;
    if (texels->rank <= layered || texels->rank > ATX_MAX_RANK)
        return ATX_BAD("texels.rank is %d; give %d to %d", texels->rank, 1 + layered,
                       ATX_LOW_RANK + layered);
    for (int a = 0; a < texels->rank; a++)
        if (texels->size[a] < 0 || texels->size[a] > ATX_MAX_SIZE)
            return ATX_BAD("texels.size[" ATX_AN_AXIS "%d] is %" PRId64 "; give 1 to %d, or 0", a,
                           texels->size[a], ATX_MAX_SIZE);
    texels->rank -= layered;
    if (texels->rank > ATX_LOW_RANK)
        return ATX_UNSUPPORTED("the texels have %d axes, and a texture of OpenGL or Vulkan has at "
                               "most 3; make one of them the layers or the channels",
                               texels->rank);
    request->layers = layered ? texels->size[texels->rank] : 0;
    if (layered && texels->rank == ATX_LOW_RANK && request->layers == 0)
        return ATX_BAD("texels.size[3] is 0; give the count of layers, as those of a volume are "
                       "stacked along z");
    if (request->options.slices && texels->rank != ATX_LOW_RANK)
        return ATX_BAD("options.slices is for a volume, and the texels are %d-D; leave it out",
                       texels->rank);
    for (int a = 0; a < ATX_MAX_RANK; a++)
        texels->size[a] = a >= texels->rank ? 1 : texels->size[a] ? texels->size[a] : ANY_SIZE;
    return ATX_OK;
}

static atx_status read_texels(const atx_array *given, atx_glsl_request *request) {
    atx_array *texels = &request->texels;
    ATX_TRY(atx_descriptor_read("texels", given, texels, sizeof *texels));
    ATX_TRY(read_shape(request));
    if (texels->channels < 0)
        return ATX_BAD("texels.channels is %" PRId64 "; give 1 to 4", texels->channels);
    ATX_TRY(atx_format_read("texels", texels));
    if (texels->channels > ATX_GLSL_CHANNELS)
        return ATX_UNSUPPORTED("the texels have %" PRId64 " channels, and a texture of OpenGL or "
                               "Vulkan has at most 4; make them layers, or several textures",
                               texels->channels);
    if (texels->type == ATX_F64)
        return ATX_UNSUPPORTED("the texels are f64, which no texture of OpenGL or Vulkan holds; "
                               "convert them to f32");
    return ATX_OK;
}

/* Knots are refused before they are read, as the sizes that give their count may be absent. */
static atx_status read_sampler(const atx_sampler *given, atx_glsl_request *request) {
    atx_sampler *sampler = &request->sampler;
    double borders[ATX_GLSL_CHANNELS];
    ATX_TRY(atx_descriptor_read("sampler", given, sampler, sizeof *sampler));
    if (atx_sampler_has_knots(sampler))
        return ATX_UNSUPPORTED("sampler.knots is set, and GLSL has only even grids; use an origin "
                               "and step, or find the index in the shader");
    ATX_TRY(atx_sampler_read_for(given, &request->texels, 1, sampler, borders));
    for (int c = 0; c < ATX_GLSL_CHANNELS; c++)
        request->border[c] = (float)atx_sampler_border(sampler, c, request->texels.channels);
    sampler->channel_border = NULL;
    return ATX_OK;
}

static atx_status check_filters(const atx_sampler *sampler, const atx_array *texels) {
    ATX_TRY(atx_sampler_check_samples("the sampler", sampler));
    const int extras = atx_sampler_extras(sampler, texels->rank, texels->size);
    if (extras & ATX_EXTRA_MONOTONE)
        return ATX_UNSUPPORTED("the filter is pchip, which GLSL lacks; use catmull-rom or linear");
    if (extras & ATX_EXTRA_VOTES)
        return ATX_UNSUPPORTED("the filter is label, which GLSL lacks; use nearest");
    if (extras & ATX_EXTRA_SKIPS)
        return ATX_UNSUPPORTED("the sampler skips missing texels, which GLSL cannot; fill the gaps "
                               "first, or give no nodata and let missing be propagate");
    if (extras & ATX_EXTRA_TABLES)
        return ATX_UNSUPPORTED("the spline has a table's ends, as it does by default in grid "
                               "coordinates and under extrapolate, and GLSL lacks those; use the "
                               "ends address and a mode other than extrapolate, or catmull-rom");
    if (atx_sampler_uses(sampler, ATX_SPLINE) && atx_type_is_coded(texels->type))
        return ATX_UNSUPPORTED("the filter is spline, whose prefilter cannot read the type %s; "
                               "convert the texels to f32, or use catmull-rom",
                               atx_type_name(texels->type));
    return ATX_OK;
}

static atx_status check_precision(const atx_sampler *sampler, atx_type type) {
    if (sampler->precision == ATX_TEXTURE_UNIT)
        return ATX_UNSUPPORTED("sampler.precision is texture-unit, which GLSL lacks; use full, or "
                               "fast for the filter of the shader's own GPU");
    if (sampler->precision == ATX_FULL && atx_type_needs_f64(type) &&
        (sampler->filter != ATX_NEAREST || sampler->coords == ATX_GRID))
        return ATX_UNSUPPORTED(
            "the texels are %s, which the precision full %s in float64, and GLSL "
            "has only float32; convert them to f32, or use the precision fast",
            atx_type_name(type), sampler->filter == ATX_NEAREST ? "places on a grid" : "blends");
    return ATX_OK;
}

static atx_status read_axis(atx_glsl_request *request, int a) {
    /* The source itself sees to an axis of one texel. Only then can a spline extrapolate here. */
    const bool is_spline = atx_filter_is_prefiltered(atx_sampler_filter(&request->sampler, a));
    const atx_axis axis =
        atx_sampler_axis(&request->sampler, a, is_spline ? request->texels.size[a] : ANY_SIZE);
    if (!isfinite(axis.origin_f32) || !isnormal(axis.step_f32) || !isnormal(1 / axis.step_f32))
        return ATX_UNSUPPORTED("sampler.origin[" ATX_AN_AXIS
                               "%d] is %g and sampler.step[" ATX_AN_AXIS
                               "%d] is %g, which GLSL's float32 cannot hold; use other units",
                               a, axis.origin, a, axis.step);
    request->axis[a] = axis;
    return ATX_OK;
}

/* Hardware filters floats and normalized types. Unsigned counts can be held as the latter. */
static bool can_be_filtered(const atx_glsl_request *request) {
    const atx_type type = request->has_spline ? ATX_F32 : request->texels.type;
    const atx_filter filter = request->sampler.filter;
    if (filter != ATX_LINEAR && filter != ATX_BSPLINE && filter != ATX_SPLINE)
        return false;
    if (request->texels.rank == ATX_LOW_RANK &&
        (request->options.layered || request->options.slices))
        return false;
    if (atx_type_is_coded(type))
        return type == ATX_SRGB8 && request->texels.channels >= 3;
    return type == ATX_F32 || type == ATX_F16 || type == ATX_U8 || type == ATX_U16 ||
           atx_type_is_normalized(type);
}

atx_status atx_glsl_request_read(const atx_array *texels, const atx_sampler *sampler,
                                 const atx_glsl_options *options, atx_glsl_request *request) {
    ATX_NEED(texels, "an array that gives the type, rank and channels");
    *request = (atx_glsl_request){0};
    ATX_TRY(read_options(options, &request->options));
    ATX_TRY(read_texels(texels, request));
    ATX_TRY(read_sampler(sampler, request));
    ATX_TRY(check_filters(&request->sampler, &request->texels));
    ATX_TRY(check_precision(&request->sampler, request->texels.type));
    for (int a = 0; a < request->texels.rank; a++)
        ATX_TRY(read_axis(request, a));
    request->has_spline = atx_sampler_uses(&request->sampler, ATX_SPLINE);
    request->hardware_filter = request->sampler.precision == ATX_FAST && can_be_filtered(request);
    return ATX_OK;
}
