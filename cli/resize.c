/* anytex resize: makes a picture or a volume larger or smaller. */
#include "command.h"
#include "io/format.h"
#include "source.h"

#include <inttypes.h>
#include <math.h>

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

static bool prepare_output(const arguments *args, const source *input, grid *output) {
    const atx_array *texels = &input->texels.array;
    atx_array *array = &output->array;
    output->axes = input->texels.axes;
    *array = ATX_ARRAY(.type = texels->type, .rank = texels->rank, .channels = texels->channels);
    return (args->value[OPTION_SIZE] ? read_size : read_scale)(args, input, array) &&
           source_result_type(args, input, &array->type) &&
           grid_can_write(args->operand[1], output) && grid_allocate(output, args->operand[1]);
}

static bool run_resize(const arguments *args) {
    if (args->value[OPTION_SIZE] && args->value[OPTION_SCALE])
        return FAIL("--size and --scale cannot be combined; give one of them");
    if (!args->value[OPTION_SIZE] && !args->value[OPTION_SCALE])
        return FAIL("resize needs the new size; give --size WxH[xD] or --scale FACTOR");
    source input;
    grid output = {0};
    bool ok = source_read(args, args->operand[0], &input) && prepare_output(args, &input, &output);
    input.options.aliased = args->value[OPTION_NO_ANTIALIAS] != NULL;
    ok = ok && source_open(args, &input) &&
         succeeded(atx_resize(input.texture, &output.array, &input.options), "cannot resize");
    source_free(&input);
    ok = ok && grid_write(args->operand[1], &output);
    grid_free(&output);
    return ok;
}

const command resize_command = {
    .rules = {"resize",
              {"IN", "OUT"},
              (SOURCE_OPTIONS & ~OPTION_BIT(OPTION_COORDS)) | OPTION_BIT(OPTION_SIZE) |
                  OPTION_BIT(OPTION_SCALE) | OPTION_BIT(OPTION_NO_ANTIALIAS)},
    .summary = "Make a picture or a volume larger or smaller.",
    .description =
        "IN and OUT are PNG or .npy files. Give --size or --scale. An axis that shrinks is\n"
        "antialiased, under every filter but nearest. The output keeps the input's type.\n",
    .examples = {"anytex resize photo.png small.png --scale 0.3 --filter lanczos",
                 "anytex resize volume.npy half.npy --size 128x128x80 --filter area",
                 "anytex resize labels.npy tall.npy --scale 1,1,2.5 --filter nearest"},
    .run = run_resize,
};
