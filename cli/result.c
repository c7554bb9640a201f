/* Fills a command's result from its source, by way of f32 where alpha or sRGB calls for it. */
#include "result.h"

#include "alpha.h"

enum { SRGB_ALPHA = 3 };

/* The library's sRGB type has alpha in its fourth channel only, which grey with alpha does not. */
static bool has_stray_alpha(const atx_array *array) {
    int alpha = alpha_channel(array);
    return array->type == ATX_SRGB8 && alpha >= 0 && alpha != SRGB_ALPHA;
}

/* The library's prefilter does not read sRGB. */
static bool is_srgb_spline(const source *input) {
    return input->texels.array.type == ATX_SRGB8 && input->sampler.filter == ATX_SPLINE;
}

/* The identity warp converts by the library's rules. */
static bool copy_on(atx_device *cpu, const source *input, atx_array from, atx_array to) {
    from.order = to.order = ATX_AS_STORED;
    grid borrowed = {.array = from};
    atx_texture *texture = NULL;
    atx_options options = ATX_OPTIONS(.threads = input->options.threads);
    bool ok = texture_from_grid(cpu, &borrowed, &ATX_IMAGE_OPTIONS(.levels = 1),
                                &ATX_SAMPLER(.filter = ATX_NEAREST), input->path, &texture) &&
              succeeded(atx_warp(texture, NULL, &to, &options), "cannot convert");
    atx_texture_release(texture);
    return ok;
}

static atx_array one_channel(const atx_array *array, int channel) {
    atx_array plane = *array;
    plane.data = (char *)array->data + channel * array->channel_stride;
    plane.channels = 1;
    if (array->type == ATX_SRGB8 && channel == alpha_channel(array))
        plane.type = ATX_UNORM8;
    return plane;
}

/* Changes the type of the stored channels. */
static bool convert(const source *input, const atx_array *from, const atx_array *to) {
    atx_device *cpu;
    if (!succeeded(atx_device_open("cpu", &cpu), "cannot open the CPU"))
        return false;
    bool apart = has_stray_alpha(from) || has_stray_alpha(to);
    bool ok = apart || copy_on(cpu, input, *from, *to);
    for (int c = 0; ok && apart && c < from->channels; c++)
        ok = copy_on(cpu, input, one_channel(from, c), one_channel(to, c));
    atx_device_release(cpu);
    return ok;
}

static bool allocate_floats(const grid *like, const char *subject, grid *floats) {
    *floats = *like;
    floats->array.type = ATX_F32;
    return grid_allocate(floats, subject);
}

static bool decode_texels(source *input) {
    grid stored = input->texels;
    bool ok = allocate_floats(&stored, input->path, &input->texels) &&
              convert(input, &stored.array, &input->texels.array);
    grid_free(&stored);
    return ok;
}

bool result_compute(const arguments *args, source *input, bool by_alpha, result_call call,
                    void *context, grid *result) {
    by_alpha = by_alpha && !args->value[OPTION_NO_PREMULTIPLY] && alpha_matters(&input->texels);
    float opaque = alpha_of_opaque(&input->texels);
    if ((by_alpha || has_stray_alpha(&input->texels.array) || is_srgb_spline(input)) &&
        !decode_texels(input))
        return false;
    if (by_alpha)
        alpha_premultiply(input, opaque);
    if (!source_open(args, input))
        return false;
    if ((!by_alpha && !has_stray_alpha(&result->array)) || grid_count(result) == 0)
        return call(input, context, &result->array);

    grid floats;
    bool ok = allocate_floats(result, "the result", &floats) && call(input, context, &floats.array);
    if (ok && by_alpha)
        alpha_divide(&floats, opaque);
    ok = ok && convert(input, &floats.array, &result->array);
    grid_free(&floats);
    return ok;
}
