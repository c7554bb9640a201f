/* anytex sample: reads a picture or a volume at a list of points. */
#include "command.h"
#include "io/format.h"
#include "points.h"

/* The type in which the library blends these texels. */
static atx_type blend_type(atx_type texels) {
    return texels == ATX_F64 || texels == ATX_U32 || texels == ATX_I32 ? ATX_F64 : ATX_F32;
}

static bool prepare_values(const arguments *args, const source *input, int64_t count,
                           grid *values) {
    const atx_array *texels = &input->texels.array;
    const char *path = args->value[OPTION_OUTPUT];
    values->axes = input->texels.axes;
    values->array = ATX_ARRAY(.type = blend_type(texels->type), .rank = 1, .size = {count},
                              .channels = texels->channels);
    return source_result_type(args, input, &values->array.type) &&
           (!path || grid_can_write(path, values)) && grid_allocate(values, "the values");
}

static bool run_sample(const arguments *args) {
    const char *path = args->value[OPTION_OUTPUT];
    source input;
    grid points = {0}, values = {0};
    bool ok = source_read(args, args->operand[0], &input) &&
              points_read(args->operand[1], &input, &points) &&
              prepare_values(args, &input, points.array.size[0], &values) &&
              source_open(args, &input) &&
              succeeded(atx_sample(input.texture, &points.array, &values.array, &input.options),
                        "cannot sample");
    source_free(&input);
    grid_free(&points);
    /* main reports a failure to write to standard output. */
    ok = ok && (path ? grid_write(path, &values) : csv_format.write(stdout, &values));
    grid_free(&values);
    return ok;
}

const command sample_command = {
    .rules = {"sample", {"IN", "POINTS"}, SOURCE_OPTIONS | OPTION_BIT(OPTION_OUTPUT)},
    .summary = "Read a picture or a volume at a list of points.",
    .description =
        "IN is a PNG or an .npy file. POINTS is CSV, or an .npy of shape (n, rank), x first.\n"
        "Prints CSV: a row for each point, a column for each channel. Values are f32, or f64\n"
        "for an input of f64 or 32-bit integers. -o writes an .npy or .csv file instead.\n",
    .examples = {"anytex sample volume.npy points.csv",
                 "anytex sample photo.png points.npy -o colours.npy --normalize",
                 "anytex sample labels.npy points.csv --filter nearest --address fill --border -1"},
    .run = run_sample,
};
