/* The input of a command that samples: its file, and the texture that the options make of it. */
#include "source.h"

#include "coords.h"
#include "io/format.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static phrase rank_text(const grid *texels, int64_t wanted) {
    const atx_array *array = &texels->array;
    phrase words = {""};
    phrase_add(&words, "the input is %d-D (%s, %" PRId64 " channel%s)", array->rank,
               grid_size_text(texels).text, array->channels, plural(array->channels));
    if (texels->axes == AXES_ALL_SPATIAL && wanted <= array->rank && array->rank > 1)
        phrase_add(&words, "; add --channels if its last axis is the channels");
    else if (texels->axes == AXES_ALL_SPATIAL)
        phrase_add(&words, ", with its last axis as x since --channels is not given");
    else if (texels->axes == AXES_CHANNELS_LAST)
        phrase_add(&words, "; leave out --channels if its last axis is x");
    return words;
}

phrase source_rank_text(const source *input, int64_t wanted) {
    return rank_text(&input->texels, wanted);
}

/* Floats are already what --normalize asks for. */
static bool apply_normalize(const arguments *args, const char *subject, atx_type *type) {
    if (!args->value[OPTION_NORMALIZE])
        return true;
    *type = normalized_type(*type);
    return (*type != ATX_U32 && *type != ATX_I32) ||
           FAIL("%s: --normalize is for 8- and 16-bit integers, not %s; leave it out", subject,
                atx_type_name(*type));
}

static bool is_normalized(atx_type type) { return type >= ATX_UNORM8 && type <= ATX_SNORM16; }

bool source_result_type(const arguments *args, const source *input, atx_type *type) {
    atx_type given = input->texels.array.type;
    if (!option_choice(args, OPTION_TYPE, type))
        return false;
    if (is_normalized(*type) && given >= ATX_U8 && given <= ATX_I32)
        return FAIL(
            "--type %s holds values up to 1, and the input's are %s integers; add --normalize",
            atx_type_name(*type), atx_type_name(given));
    return apply_normalize(args, option_name(OPTION_TYPE), type);
}

static bool read_texels(const arguments *args, source *input) {
    bool channels_last = args->value[OPTION_CHANNELS];
    grid *texels = &input->texels;
    if (!grid_read(input->path, channels_last, texels))
        return false;
    if (channels_last && texels->axes == AXES_ALL_SPATIAL)
        return FAIL("%s: the array has one axis, which must be x; leave out --channels",
                    input->path);
    if (grid_count(texels) == 0 || texels->array.channels == 0)
        return FAIL("%s: the array is empty, so there is nothing to sample", input->path);
    return apply_normalize(args, input->path, &texels->array.type);
}

static bool read_address(const arguments *args, source *input) {
    atx_address *address = input->sampler.address;
    int count = 1, rank = input->texels.array.rank;
    if (!option_choices(args, OPTION_ADDRESS, address, ATX_MAX_RANK, &count))
        return false;
    if (count != 1 && count != rank)
        return FAIL("--address has %d modes and needs one, or one per axis: %s", count,
                    source_rank_text(input, count).text);
    for (int axis = count; axis < rank; axis++)
        address[axis] = address[0];
    return true;
}

static bool uses_border(const source *input) {
    for (int axis = 0; axis < input->texels.array.rank; axis++)
        if (input->sampler.address[axis] == ATX_BORDER || input->sampler.address[axis] == ATX_FILL)
            return true;
    return false;
}

static bool read_border(const arguments *args, source *input) {
    if (!args->value[OPTION_BORDER])
        return true;
    int64_t count = 0, channels = input->texels.array.channels;
    input->borders = calloc((size_t)channels, sizeof *input->borders);
    if (!input->borders)
        return FAIL("--border: not enough memory for %" PRId64 " channels", channels);
    if (!option_numbers(args, OPTION_BORDER, input->borders, channels, &count))
        return false;
    if (count != 1 && count != channels)
        return FAIL("--border has %" PRId64 " values and needs one, or one per channel: %s", count,
                    source_rank_text(input, 0).text);
    input->sampler.border = input->borders[0];
    input->sampler.channel_border = count > 1 ? input->borders : NULL;
    if (!uses_border(input))
        report("warning: --border has no effect without --address border or --address fill");
    return true;
}

static bool read_keys_a(const arguments *args, atx_sampler *sampler) {
    int64_t count = 0;
    if (!args->value[OPTION_KEYS_A])
        return true;
    if (args->value[OPTION_FILTER] && sampler->filter != ATX_KEYS)
        return FAIL("--keys-a is for the keys filter; leave out --filter %s",
                    args->value[OPTION_FILTER]);
    if (!option_numbers(args, OPTION_KEYS_A, &sampler->keys_a, 1, &count))
        return false;
    sampler->filter = ATX_KEYS;
    if (sampler->keys_a == 0)
        sampler->keys_a = -0.0; /* the library takes +0 for its default */
    return (count == 1 && isfinite(sampler->keys_a)) ||
           FAIL("--keys-a: '%s' is not one finite number; give one such as -0.75",
                args->value[OPTION_KEYS_A]);
}

bool source_read(const arguments *args, const char *path, source *input) {
    *input = (source){.path = path,
                      .sampler = ATX_SAMPLER(.coords = ATX_INDEX),
                      .options = ATX_OPTIONS(.threads = 0)};
    return option_choice(args, OPTION_FILTER, &input->sampler.filter) &&
           read_keys_a(args, &input->sampler) &&
           option_choice(args, OPTION_PRECISION, &input->sampler.precision) &&
           option_count(args, OPTION_THREADS, &input->options.threads) &&
           read_texels(args, input) && coords_read(args, input) && read_address(args, input) &&
           read_border(args, input);
}

bool texture_from_grid(atx_device *device, grid *texels, const atx_sampler *sampler,
                       const char *path, atx_texture **texture) {
    atx_device_details details = ATX_DEVICE_DETAILS();
    if (!succeeded(atx_device_info(device, &details), path))
        return false;
    bool on_cpu = details.threads > 0;
    atx_image_options options = ATX_IMAGE_OPTIONS(.precision = sampler->precision);
    atx_image *image;
    atx_status status = on_cpu ? atx_image_wrap(device, &texels->array, &options, &image)
                               : atx_image_create(device, &texels->array, &options, &image);
    if (status == ATX_ERROR_ARGUMENT || status == ATX_ERROR_UNSUPPORTED)
        return FAIL("%s: %s; %s", path, atx_last_error(), rank_text(texels, 0).text);
    if (!succeeded(status, path))
        return false;
    if (!on_cpu)
        grid_free(texels);
    bool ok = succeeded(atx_texture_create(image, sampler, texture), path);
    atx_image_release(image);
    return ok;
}

bool source_open(const arguments *args, source *input) {
    /* Compiling a formula takes longer than the one warp that it would speed up. */
    (void)setenv("ANYTEX_NVRTC", "off", 0);
    phrase subject = {""};
    if (args->value[OPTION_KNOTS])
        phrase_add(&subject, "%s with --knots %s", input->path, args->value[OPTION_KNOTS]);
    return succeeded(atx_device_open(args->value[OPTION_DEVICE], &input->device),
                     "cannot open the device") &&
           texture_from_grid(input->device, &input->texels, &input->sampler,
                             subject.text[0] ? subject.text : input->path, &input->texture);
}

void source_free(source *input) {
    atx_texture_release(input->texture);
    atx_device_release(input->device);
    free(input->borders);
    for (int axis = 0; axis < ATX_MAX_RANK; axis++)
        free(input->knots[axis]);
    grid_free(&input->texels);
}
