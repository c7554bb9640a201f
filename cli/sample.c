/* anytex sample: reads a picture, a volume or a table at a list of points. */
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
    bool with_slopes = args->value[OPTION_GRADIENT];
    atx_array *array = &values->array;
    values->axes = input->texels.axes;
    *array = ATX_ARRAY(.type = blend_type(texels->type), .rank = 1, .size = {count},
                       .channels = texels->channels * (with_slopes ? 1 + texels->rank : 1));
    if (!source_result_type(args, input, &array->type))
        return false;
    if (with_slopes && array->type != ATX_F32 && array->type != ATX_F64)
        return FAIL("--gradient gives f32 or f64; leave out --type %s", args->value[OPTION_TYPE]);
    return (!path || grid_can_write(path, values)) && grid_allocate(values, "the values");
}

/* Each of `rows` holds a point's values, and then any slopes. */
static atx_status evaluate(const source *input, const atx_array *points, const atx_array *rows) {
    atx_array values = *rows, slopes = *rows;
    values.channels = input->texels.array.channels;
    slopes.channels -= values.channels;
    if (slopes.channels == 0)
        return atx_sample(input->texture, points, &values, &input->options);
    if (rows->size[0] > 0)
        slopes.data = (char *)rows->data + values.channels * rows->channel_stride;
    return atx_gradient(input->texture, points, &values, &slopes, &input->options);
}

static bool run_sample(const arguments *args) {
    const char *path = args->value[OPTION_OUTPUT];
    source input;
    grid points = {0}, values = {0};
    bool ok = source_read(args, args->operand[0], &input) &&
              points_read(args->operand[1], &input, &points) &&
              prepare_values(args, &input, points.array.size[0], &values) &&
              source_open(args, &input) &&
              succeeded(evaluate(&input, &points.array, &values.array), "cannot sample");
    source_free(&input);
    grid_free(&points);
    /* main reports a failure to write to standard output. */
    ok = ok && (path ? grid_write(path, &values) : csv_format.write(stdout, &values));
    grid_free(&values);
    return ok;
}

const command sample_command = {
    .rules = {"sample",
              {"IN", "POINTS"},
              SOURCE_OPTIONS | EVEN_GRID_OPTIONS | OPTION_BIT(OPTION_KNOTS) |
                  OPTION_BIT(OPTION_OUTPUT) | OPTION_BIT(OPTION_GRADIENT)},
    .summary = "Read a picture, a volume or a table at a list of points.",
    .description =
        "IN is a PNG or an .npy file. POINTS is CSV, or an .npy of shape (n, rank), x first.\n"
        "Prints CSV: a row for each point, a column for each channel. Values are f32, or f64\n"
        "for an input of f64 or 32-bit integers. -o writes an .npy or .csv file instead.\n",
    .examples = {"anytex sample volume.npy points.csv",
                 "anytex sample photo.png points.npy -o colours.npy --normalize",
                 "anytex sample labels.npy points.csv --filter nearest --address fill --border -1",
                 "anytex sample table.npy states.csv --channels --knots mach.csv,-,-,- --step 5 "
                 "--gradient"},
    .run = run_sample,
};
