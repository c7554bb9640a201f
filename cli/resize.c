/* anytex resize: makes a picture or a volume larger or smaller. */
#include "alpha.h"
#include "command.h"
#include "io/format.h"
#include "source.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_AXES = 3 };

static bool read_size(const arguments *args, const source *input, atx_array *output) {
    if (!option_size(args, OPTION_SIZE, output->size, &output->rank))
        return false;
    return output->rank == input->texels.array.rank ||
           FAIL("--size %s is %d-D and needs a size per axis: %s", args->value[OPTION_SIZE],
                output->rank, source_rank_text(input, output->rank).text);
}

static bool read_scale(const arguments *args, const source *input, atx_array *output) {
    double factors[ATX_MAX_RANK];
    int64_t count = 0;
    if (!option_numbers(args, OPTION_SCALE, factors, ATX_MAX_RANK, &count))
        return false;
    if (count != 1 && count != output->rank)
        return FAIL("--scale has %" PRId64 " factors and needs one, or one per axis: %s", count,
                    source_rank_text(input, count).text);
    for (int axis = 0; axis < output->rank; axis++) {
        double factor = factors[count == 1 ? 0 : axis];
        double size = round(factor * (double)input->texels.array.size[axis]);
        if (!(factor > 0 && size <= ATX_MAX_SIZE))
            return FAIL("--scale: %g is not a usable factor; give one above 0 that leaves at most "
                        "%d texels on an axis",
                        factor, ATX_MAX_SIZE);
        output->size[axis] = (int64_t)fmax(size, 1);
    }
    return true;
}

static bool check_rank(const source *input) {
    const grid *texels = &input->texels;
    bool may_have_channels =
        texels->axes == AXES_ALL_SPATIAL && texels->array.rank == MOST_AXES + 1;
    return texels->array.rank <= MOST_AXES ||
           FAIL("%s: resize takes 1 to %d axes, and the input has %d (%s); %s", input->path,
                MOST_AXES, texels->array.rank, grid_size_text(texels).text,
                may_have_channels ? "add --channels if its last axis is the channels, or else use "
                                    "'anytex warp --size', which does not antialias"
                                  : "use 'anytex warp --size', which does not antialias");
}

/* --size names each axis, but --scale would blend a picture's colours without a word. */
static void warn_of_channels(const source *input, const atx_array *output) {
    const atx_array *texels = &input->texels.array;
    if (input->texels.axes == AXES_ALL_SPATIAL && texels->rank == 3 && texels->size[0] >= 2 &&
        texels->size[0] <= 4 && output->size[0] != texels->size[0])
        report("warning: --scale took the last axis from %" PRId64 " to %" PRId64
               " texels; add --channels if it is the channels",
               texels->size[0], output->size[0]);
}

static bool prepare_output(const arguments *args, const source *input, grid *output) {
    const atx_array *texels = &input->texels.array;
    atx_array *array = &output->array;
    output->axes = input->texels.axes;
    *array = ATX_ARRAY(.type = texels->type, .rank = texels->rank, .channels = texels->channels);
    return (args->value[OPTION_SIZE] ? read_size : read_scale)(args, input, array) &&
           source_result_type(args, input, &array->type) &&
           grid_can_write(args->operand[1], output) && grid_allocate(output, args->operand[1]);
}

static bool resize_plainly(const arguments *args, source *input, grid *output) {
    return source_open(args, input) &&
           succeeded(atx_resize(input->texture, &output->array, &input->options), "cannot resize");
}

/* A resize to the same size converts by the library's rules. */
static bool convert(const source *input, grid *values, grid *output) {
    atx_texture *texture = NULL;
    bool ok = texture_from_grid(input->device, values, &ATX_SAMPLER(.filter = ATX_NEAREST),
                                input->path, &texture) &&
              succeeded(atx_resize(texture, &output->array, &input->options), "cannot resize");
    atx_texture_release(texture);
    return ok;
}

static bool resize_by_alpha(const arguments *args, source *input, grid *output) {
    float opaque = alpha_of_opaque(&input->texels);
    grid weighted = *output;
    weighted.array.type = ATX_F32;
    bool ok = grid_allocate(&weighted, args->operand[1]) && alpha_premultiply(input) &&
              resize_plainly(args, input, &weighted);
    if (ok)
        alpha_divide(&weighted, opaque);
    ok = ok && convert(input, &weighted, output);
    grid_free(&weighted);
    return ok;
}

static bool resize(const arguments *args, source *input, grid *output) {
    input->options.aliased = args->value[OPTION_NO_ANTIALIAS] != NULL;
    bool by_alpha = !args->value[OPTION_NO_PREMULTIPLY] && input->sampler.filter != ATX_NEAREST &&
                    alpha_matters(&input->texels);
    return (by_alpha ? resize_by_alpha : resize_plainly)(args, input, output);
}

static bool run_resize(const arguments *args) {
    if (args->value[OPTION_SIZE] && args->value[OPTION_SCALE])
        return FAIL("--size and --scale cannot be combined; give one of them");
    if (!args->value[OPTION_SIZE] && !args->value[OPTION_SCALE])
        return FAIL("resize needs the new size; give --size WxH[xD] or --scale FACTOR");
    source input;
    grid output = {0};
    bool ok = source_read(args, args->operand[0], &input) && check_rank(&input) &&
              prepare_output(args, &input, &output) && resize(args, &input, &output);
    ok = ok && grid_write(args->operand[1], &output);
    if (ok && args->value[OPTION_SCALE])
        warn_of_channels(&input, &output.array);
    source_free(&input);
    grid_free(&output);
    return ok;
}

const command resize_command = {
    .rules = {"resize",
              {"IN", "OUT"},
              (SOURCE_OPTIONS & ~OPTION_BIT(OPTION_COORDS)) | OPTION_BIT(OPTION_SIZE) |
                  OPTION_BIT(OPTION_SCALE) | OPTION_BIT(OPTION_NO_ANTIALIAS) |
                  OPTION_BIT(OPTION_NO_PREMULTIPLY)},
    .summary = "Make a picture or a volume larger or smaller.",
    .description =
        "IN and OUT are PNG or .npy files. Give --size or --scale. An axis that shrinks is\n"
        "antialiased, under every filter but nearest. The output keeps the input's type.\n"
        "A PNG's colour is weighted by its alpha.\n",
    .examples = {"anytex resize photo.png small.png --scale 0.3 --filter lanczos",
                 "anytex resize volume.npy half.npy --size 128x128x80 --filter area",
                 "anytex resize labels.npy tall.npy --scale 1,1,2.5 --filter nearest"},
    .run = run_resize,
};
