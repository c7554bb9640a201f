/* The input of a command that samples: its file, and the texture that the options make of it. */
#include "job/source.h"

#include "base/library_error.h"
#include "job/device.h"
#include "job/filters.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ANISOTROPY = 64 };

static phrase rank_text(const grid *texels, int64_t wanted) {
    const atx_array *array = &texels->array;
    const grid layer = grid_layer(texels, 0);
    const int rank = layer.array.rank;
    phrase words = {""};
    phrase_add(&words, "the input is ");
    if (texels->layered)
        phrase_add(&words, "%" PRId64 " layer%s, each ", array->size[rank],
                   plural(array->size[rank]));
    phrase_add(&words, "%d-D (%s, %" PRId64 " channel%s)", rank, grid_size_text(&layer).text,
               array->channels, plural(array->channels));
    if (texels->axes == AXES_ALL_SPATIAL && wanted <= rank && rank > 1)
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

bool source_check_count(option_id id, const char *noun, int64_t count, const source *input) {
    return count == 1 || count == input->rank ||
           FAIL("%s has %" PRId64 " %s and needs one, or one per axis: %s", option_name(id), count,
                noun, source_rank_text(input, count).text);
}

bool source_read_choices(const arguments *args, option_id id, const char *noun, const source *input,
                         int choices[ATX_MAX_RANK]) {
    int count = 1;
    if (!option_choices(args, id, choices, ATX_MAX_RANK, &count) ||
        !source_check_count(id, noun, count, input))
        return false;
    for (int axis = count; axis < input->rank; axis++)
        choices[axis] = choices[0];
    return true;
}

grid source_result(const source *input) {
    grid result = grid_shape(&input->texels);
    result.array.channels = input->channels;
    result.array.order = ATX_ORDER_STORED;
    if (input->texels.array.order != ATX_ORDER_STORED)
        result.kind = CHANNELS_COLOUR;
    return result;
}

bool source_result_size(const arguments *args, const source *input, atx_array *result) {
    int32_t rank = input->rank;
    return option_size(args, OPTION_SIZE, result->size, &rank) &&
           (rank == input->rank ||
            FAIL("--size %s is %d-D and needs a size per axis: %s", args->value[OPTION_SIZE], rank,
                 source_rank_text(input, rank).text));
}

static bool can_average(option_id id, const source *input) {
    if (input->sampler.precision == ATX_TEXTURE_UNIT)
        return FAIL("--precision texture-unit does not average, as %s does; use --precision full",
                    option_name(id));
    return input->rank <= PICTURE_AXES || FAIL("%s takes 1 to %d axes, and %s", option_name(id),
                                               PICTURE_AXES, source_rank_text(input, 0).text);
}

bool source_add_levels(option_id id, source *input) {
    input->storage.levels = ATX_ALL_LEVELS;
    return can_average(id, input);
}

static bool repeats(const source *input) {
    bool found = false;
    for (int axis = 0; axis < input->rank; axis++)
        found |= BIT(input->sampler.address[axis]) &
                 (BIT(ATX_WRAP) | BIT(ATX_WRAP_101) | BIT(ATX_MIRROR) | BIT(ATX_MIRROR_101));
    return found;
}

/* The mean is exact without mip levels, but slow where a texture repeats into the distance. */
bool source_read_antialias(const arguments *args, source *input) {
    option_id asker = args->value[OPTION_ANTIALIAS] ? OPTION_ANTIALIAS : OPTION_ANISOTROPY;
    if (!args->value[asker] || filters_are(input, FILTERS_THAT_COPY))
        return true;
    input->options.antialias = ATX_ANTIALIAS_ON;
    if (!option_count(args, OPTION_ANISOTROPY, &input->sampler.anisotropy))
        return false;
    if (input->sampler.anisotropy > MOST_ANISOTROPY)
        return FAIL("--anisotropy: %d is too many; give 1 to %d", input->sampler.anisotropy,
                    MOST_ANISOTROPY);
    if (args->value[OPTION_ANISOTROPY] || repeats(input))
        input->storage.levels = ATX_ALL_LEVELS;
    return can_average(asker, input);
}

bool source_averaged(atx_status status, const char *subject) {
    if (status == ATX_ERROR_UNSUPPORTED && strstr(atx_last_error(), "options.antialias"))
        return FAIL("%s: %s (--no-antialias takes point samples)", subject, library_error().text);
    return succeeded(status, subject);
}

bool source_uses_border(const source *input) {
    for (int axis = 0; axis < input->rank; axis++)
        if (input->sampler.address[axis] == ATX_BORDER ||
            input->sampler.address[axis] == ATX_FILL || input->sampler.address[axis] == ATX_CROP)
            return true;
    return false;
}

/* Takes the values, and keeps what the options made of their type. */
static void hold(source *input, const grid *values) {
    const atx_array meant = input->texels.array;
    grid_free(&input->texels);
    input->texels.storage = values->storage;
    input->texels.layered = values->layered;
    input->storage.layered = values->layered;
    input->texels.array = values->array;
    input->texels.array.type = meant.type;
    input->texels.array.order = meant.order;
}

bool source_load(source *input) {
    grid values;
    if (!reader_take_whole(&input->reader, &values))
        return false;
    hold(input, &values);
    reader_close(&input->reader);
    return true;
}

bool source_next_layer(source *input) {
    grid layer;
    atx_texture_release(input->texture);
    input->texture = NULL;
    if (!reader_next_layer(&input->reader, &layer))
        return false;
    hold(input, &layer);
    return true;
}

void source_make_volume(source *input) {
    const bool has_outside = source_uses_border(input);
    for (; input->rank < WORLD_AXES; input->rank++)
        input->sampler.address[input->rank] = has_outside ? ATX_FILL : ATX_CLAMP;
    grid_pad(&input->texels, WORLD_AXES);
}

bool texture_from_grid(atx_device *device, const grid *texels, const atx_image_options *storage,
                       const atx_sampler *sampler, const char *path, atx_texture **texture) {
    atx_device_details details = ATX_DEVICE_DETAILS();
    if (!succeeded(atx_device_info(device, &details), path))
        return false;
    bool on_cpu = details.threads > 0;
    atx_image_options options = *storage;
    options.precision = sampler->precision;
    options.level_sampler = sampler;
    atx_image *image;
    atx_status status = on_cpu ? atx_image_wrap(device, &texels->array, &options, &image)
                               : atx_image_create(device, &texels->array, &options, &image);
    if (status == ATX_ERROR_ARGUMENT || status == ATX_ERROR_UNSUPPORTED)
        return FAIL("%s: %s; %s", path, library_error().text, rank_text(texels, 0).text);
    if (!succeeded(status, path))
        return false;
    bool ok = succeeded(atx_texture_create(image, sampler, texture), path);
    atx_image_release(image);
    return ok;
}

static double taps_of_sample(const source *input) {
    enum { USUAL_PROBES = 8 };
    return input->taps * (double)input->channels *
           (input->options.antialias == ATX_ANTIALIAS_ON ? USUAL_PROBES : 1);
}

bool source_open_device(const arguments *args, double samples, source *input) {
    input->storage.threads = input->options.threads;
    return input->device || device_for_job(args, samples * taps_of_sample(input), &input->device);
}

bool source_make_texture(source *input) {
    atx_texture_release(input->texture);
    input->texture = NULL;
    phrase subject = {""};
    if (input->knots_path)
        phrase_add(&subject, "%s with --knots %s", input->path, input->knots_path);
    return texture_from_grid(input->device, &input->texels, &input->storage, &input->sampler,
                             subject.text[0] ? subject.text : input->path, &input->texture);
}

void source_free(source *input) {
    atx_texture_release(input->texture);
    atx_device_release(input->device);
    free(input->borders);
    for (int axis = 0; axis < ATX_MAX_RANK; axis++)
        free(input->knots[axis]);
    reader_close(&input->reader);
    grid_free(&input->texels);
}
