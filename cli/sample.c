/* anytex sample: reads a picture, a volume or a table at a list of points. */
#include "command.h"
#include "job/meaning.h"
#include "job/points.h"
#include "job/result.h"

/* Where to read. */
typedef struct sample_plan {
    grid points;
    double lod;
} sample_plan;

static bool read_lod(const arguments *args, source *input, double *lod) {
    int64_t count = 0;
    if (!args->value[OPTION_LOD])
        return true;
    if (args->value[OPTION_GRADIENT] || args->value[OPTION_KNOTS])
        return FAIL("--lod and %s cannot be combined; leave out one of them",
                    option_name(args->value[OPTION_GRADIENT] ? OPTION_GRADIENT : OPTION_KNOTS));
    if (!option_numbers(args, OPTION_LOD, lod, 1, &count))
        return false;
    if (count != 1 || !(*lod >= 0))
        return FAIL("--lod: '%s' is not a level; give one number from 0 up, such as 1.5",
                    args->value[OPTION_LOD]);
    return source_add_levels(OPTION_LOD, input);
}

static bool prepare_values(const arguments *args, const source *input, int64_t count,
                           const write_target *target, grid *values) {
    bool with_slopes = args->value[OPTION_GRADIENT];
    atx_array *array = &values->array;
    values->axes = input->texels.axes;
    *array = ATX_ARRAY(.type = blend_type(input->texels.array.type), .rank = 1, .size = {count},
                       .channels = input->channels);
    if (!meaning_of_result(args, input, array))
        return false;
    if (with_slopes && array->type != ATX_F32 && array->type != ATX_F64)
        return FAIL("--gradient gives f32 or f64; leave out --type %s", args->value[OPTION_TYPE]);
    array->channels *= with_slopes ? 1 + input->rank : 1;
    return grid_can_write(target, values) && grid_allocate(values, "the values");
}

/* Each of `rows` holds a point's values, and then any slopes. */
static atx_status evaluate(const source *input, sample_plan *plan, const atx_array *rows) {
    const atx_array *points = &plan->points.array;
    atx_array lod = ATX_ARRAY(.data = &plan->lod, .type = ATX_F64, .rank = 1, .size = {1});
    atx_array values = *rows, slopes = *rows;
    values.channels = input->channels;
    slopes.channels -= values.channels;
    if (input->storage.levels == ATX_ALL_LEVELS)
        return atx_sample_lod(input->texture, points, &lod, &values, &input->options);
    if (slopes.channels == 0)
        return atx_sample(input->texture, points, &values, &input->options);
    if (rows->size[0] > 0)
        slopes.data = (char *)rows->data + values.channels * rows->channel_stride;
    return atx_gradient(input->texture, points, &values, &slopes, &input->options);
}

static bool sample(const source *input, void *plan, const atx_array *rows) {
    return succeeded(evaluate(input, plan, rows), "cannot sample");
}

static bool run_sample(const arguments *args) {
    const char *path = args->value[OPTION_OUTPUT] ? args->value[OPTION_OUTPUT] : STANDARD_STREAM;
    write_target target;
    source input;
    sample_plan plan = {0};
    grid values = {0};
    bool ok = source_start(args, args->operand[0], ATX_CLAMP, &input) &&
              files_target(args, path, &csv_format, &target) && read_lod(args, &input, &plan.lod) &&
              points_read(args->operand[1], &input, &plan.points) &&
              prepare_values(args, &input, plan.points.array.size[0], &target, &values) &&
              source_load(&input) &&
              result_compute(args, &input, false,
                             &(result_call){sample, &plan, .takes_points = true}, &values);
    source_free(&input);
    grid_free(&plan.points);
    ok = ok && grid_write(&target, &values);
    grid_free(&values);
    return ok;
}

const command sample_command = {
    .rules = {"sample",
              {"IN", "POINTS"},
              .options = SOURCE_OPTIONS | EVEN_GRID_OPTIONS | OPTION_BIT(OPTION_KNOTS) |
                         OPTION_BIT(OPTION_OUTPUT) | OPTION_BIT(OPTION_GRADIENT) |
                         OPTION_BIT(OPTION_LOD)},
    .summary = "Read a picture, a volume or a table at a list of points.",
    .description =
        "IN is a PNG or an .npy file. POINTS is CSV, or an .npy of shape (n, rank), x first. "
        "Prints CSV: a row for each point, a column for each channel. Values are f32, or f64 "
        "for an input of f64 or 32-bit integers. -o writes an .npy or .csv file instead. "
        "Under --layers, each point ends with its layer.",
    .examples = {"anytex sample volume.npy points.csv",
                 "anytex sample photo.png points.npy -o colours.npy --normalize",
                 "anytex sample labels.npy points.csv --filter nearest --address fill --border -1",
                 "anytex sample table.npy states.csv --channels --knots mach.csv,-,-,- --step 5 "
                 "--gradient"},
    .run = run_sample,
};
