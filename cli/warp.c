/* anytex warp: fills a new picture or volume from positions in another. */
#include "command.h"
#include "job/changes.h"
#include "job/channels.h"
#include "job/meaning.h"
#include "job/result.h"
#include "job/start.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The map that the options describe, and what it points to. */
typedef struct warp_plan {
    atx_map first;      /* what the library is given */
    atx_map matrix_map; /* follows a displacement */
    double *matrices;
    double turn[PICTURE_AXES * (PICTURE_AXES + 1)]; /* the matrix of --rotate */
    const char *field_path;                         /* of a field or a displacement, or NULL */
    grid field;
    bool assumes_normalized; /* of a formula, for which the user gave no coordinates */
} warp_plan;

static bool check_one_map(const arguments *args) {
    for (option_id a = OPTION_ROTATE; a <= OPTION_FORMULA; a++) {
        for (option_id b = a + 1; b <= OPTION_FORMULA; b++) {
            bool chain =
                b == OPTION_DISPLACEMENT && (a == OPTION_AFFINE || a == OPTION_PERSPECTIVE);
            if (args->value[a] && args->value[b] && !chain)
                return FAIL("%s and %s cannot be combined; give one map, or --displacement with "
                            "one matrix",
                            option_name(a), option_name(b));
        }
    }
    return true;
}

/* Where semicolons split groups of several numbers, each group is a row. A transposed matrix has
 * the right count, so only this can show it. */
static bool check_rows(const arguments *args, option_id id, int columns) {
    const char *text = args->value[id], *gap = " \t\r\n,";
    for (int row = 1, count = 0; strchr(args->value[id], ';') && *text; count = 0, row++) {
        for (text += strspn(text, gap); *text && *text != ';'; text += strspn(text, gap), count++)
            text += strcspn(text, " \t\r\n,;");
        if (count > 1 && count != columns && (row > 1 || text[strspn(text, "; \t\r\n")]))
            return FAIL("%s: row %d has %d numbers and needs %d, the last of them the shift",
                        option_name(id), row, count, columns);
        text += *text == ';';
    }
    return true;
}

/* Whether it is the last row of an affine map's square matrix. */
static bool ends_as_affine(const double *row, int64_t rank) {
    for (int64_t i = 0; i <= rank; i++)
        if (row[i] != (i == rank))
            return false;
    return true;
}

static bool read_matrix(const arguments *args, option_id id, const source *input, warp_plan *plan) {
    int64_t count = 0, rank = input->rank, extra_rows = id == OPTION_PERSPECTIVE;
    int64_t each = (rank + extra_rows) * (rank + 1),
            most = each * (input->layers ? input->layers : 1);
    plan->matrices = calloc((size_t)(most + rank + 1), sizeof *plan->matrices);
    if (!plan->matrices)
        return FAIL("%s: not enough memory for %" PRId64 " numbers", option_name(id), most);
    if (access(args->value[id], F_OK) == 0 && !option_is_numbers(args, id))
        return FAIL("%s: %s is a file, and warp takes the numbers themselves; for a transform in "
                    "the world, use anytex resample",
                    option_name(id), args->value[id]);
    if (!option_numbers(args, id, plan->matrices, most + rank + 1, &count))
        return false;
    for (int64_t i = 0; i < count && i < most; i++)
        if (!isfinite(plan->matrices[i]))
            return FAIL("%s: entry %" PRId64 " of the matrix is %g; every entry must be finite",
                        option_name(id), i + 1, plan->matrices[i]);
    if (!extra_rows && count != most && count == each + rank + 1 &&
        ends_as_affine(plan->matrices + each, rank))
        count = each;
    plan->matrix_map = ATX_MAP(.kind = extra_rows ? ATX_MAP_PERSPECTIVE : ATX_MAP_AFFINE,
                               .matrix = plan->matrices, .per_layer = count > each);
    if (count == each || count == most)
        return check_rows(args, id, (int)rank + 1);
    int64_t wanted = ATX_MAX_RANK;
    while (wanted > 0 && count != (wanted + extra_rows) * (wanted + 1))
        wanted--;
    return FAIL("%s has %" PRId64 " number%s and needs %" PRId64 " row%s of %" PRId64 "%s, as %s",
                option_name(id), count, plural(count), rank + extra_rows, plural(rank + extra_rows),
                rank + 1, input->layers ? ", once or for each layer" : "",
                source_rank_text(input, wanted).text);
}

static bool read_field(const arguments *args, option_id id, const source *input, warp_plan *plan) {
    const char *path = plan->field_path = args->value[id];
    const read_options options = files_reading_other(args, true);
    plan->first = ATX_MAP(.kind = id == OPTION_FIELD ? ATX_MAP_FIELD : ATX_MAP_DISPLACEMENT);
    if (!grid_read(path, &options, &plan->field))
        return false;
    const atx_array *field = &plan->field.array;
    int rank = input->rank;
    bool layered = input->layers && field->rank == rank + 1;
    if ((field->rank != rank && !layered) || field->channels != rank)
        return FAIL("%s: the field is %d-D with %" PRId64 " component%s in its last axis, and "
                    "must be %d-D with %d, as %s",
                    path, field->rank, field->channels, plural(field->channels), rank, rank,
                    source_rank_text(input, field->channels).text);
    if (layered && field->size[rank] != input->layers)
        return FAIL("%s: the field has %" PRId64 " layer%s and the input has %" PRId64
                    "; give one for each, or a field with no axis for layers",
                    path, field->size[rank], plural(field->size[rank]), input->layers);
    if (id == OPTION_DISPLACEMENT && plan->field.place.kind == GEOMETRY_WORLD)
        report("warning: %s: warp takes the field in the input's coordinates; for one in "
               "millimetres, as ITK writes, use 'anytex resample'",
               path);
    return grid_count(&plan->field) > 0 || FAIL("%s: the field is empty", path);
}

/* Counts the expressions, so that a wrong count can suggest --channels. The library finds every
 * other fault, unbalanced parentheses among them. */
static bool read_formula(const arguments *args, const source *input, warp_plan *plan) {
    const char *formula = args->value[OPTION_FORMULA];
    bool named = args->value[OPTION_COORDS] || input->sampler.coords == ATX_GRID;
    atx_coords coords = named ? input->sampler.coords : ATX_NORMALIZED;
    plan->first = ATX_MAP(.kind = ATX_MAP_FORMULA, .formula = formula, .coords = coords);
    plan->assumes_normalized = !named;
    int count = 1, depth = 0;
    for (const char *at = formula; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        count += *at == ',' && depth == 0;
    }
    return count == input->rank || depth != 0 ||
           FAIL("--formula has %d expression%s and needs one per axis, split by commas: %s", count,
                plural(count), source_rank_text(input, count).text);
}

static bool read_map(const arguments *args, const source *input, warp_plan *plan) {
    if (args->value[OPTION_FORMULA])
        return read_formula(args, input, plan);
    if (args->value[OPTION_FIELD])
        return read_field(args, OPTION_FIELD, input, plan);

    option_id matrix = args->value[OPTION_PERSPECTIVE] ? OPTION_PERSPECTIVE : OPTION_AFFINE;
    if (args->value[matrix] && !read_matrix(args, matrix, input, plan))
        return false;
    if (args->value[OPTION_DISPLACEMENT]) {
        if (!read_field(args, OPTION_DISPLACEMENT, input, plan))
            return false;
        plan->first.next = args->value[matrix] ? &plan->matrix_map : NULL;
    } else if (args->value[matrix]) {
        plan->first = plan->matrix_map;
    } else {
        /* In normalized coordinates the identity stretches the input over the output. */
        plan->first = ATX_MAP(.kind = ATX_MAP_IDENTITY, .coords = ATX_NORMALIZED);
    }
    return true;
}

/* Quarter turns are exact, so that they copy texels. */
static void find_sine_and_cosine(double degrees, double *sine, double *cosine) {
    static const double sines[] = {0, 1, 0, -1, 0};
    int quarters;
    const double rest = remquo(degrees, 90, &quarters) * (M_PI / 180);
    const double s = sines[quarters & 3], c = sines[(quarters & 3) + 1];
    *sine = s * cos(rest) + c * sin(rest);
    *cosine = c * cos(rest) - s * sin(rest);
}

/* Rows run down the display. A volume turns about z, and texels that are not square keep their
 * shape. */
static bool read_rotation(const arguments *args, const source *input, const atx_array *output,
                          warp_plan *plan) {
    const int rank = input->rank;
    double degrees = 0, sine, cosine;
    int64_t count = 0;
    if (!option_numbers(args, OPTION_ROTATE, &degrees, 1, &count))
        return false;
    if (count != 1 || !isfinite(degrees))
        return FAIL("--rotate: '%s' is not an angle; give one number of degrees, such as -2.5",
                    args->value[OPTION_ROTATE]);
    if (rank < 2 || rank > PICTURE_AXES)
        return FAIL("--rotate takes 2 or 3 axes, and %s", source_rank_text(input, 2).text);
    find_sine_and_cosine(degrees, &sine, &cosine);
    const double aspect =
        geometry_spacing(&input->texels.place, 1) / geometry_spacing(&input->texels.place, 0);
    const double turn[PICTURE_AXES][PICTURE_AXES] = {
        {cosine, -sine * aspect, 0}, {sine / aspect, cosine, 0}, {0, 0, 1}};
    for (int r = 0; r < rank; r++) {
        double *row = plan->turn + (ptrdiff_t)r * (rank + 1);
        row[rank] = (double)(input->texels.array.size[r] - 1) / 2;
        for (int c = 0; c < rank; c++) {
            row[c] = turn[r][c];
            row[rank] -= row[c] * (double)(output->size[c] - 1) / 2;
        }
    }
    plan->first = ATX_MAP(.kind = ATX_MAP_AFFINE, .matrix = plan->turn, .coords = ATX_INDEX);
    return true;
}

/* From the indices of a grid of these sizes to coordinates. */
static affine to_coordinates(const source *input, atx_coords coords, const int64_t *size) {
    const atx_sampler *sampler = &input->sampler;
    affine map = affine_scaling(1, 1, 1);
    for (int axis = 0; coords != ATX_INDEX && axis < input->rank; axis++) {
        const double step = coords == ATX_NORMALIZED ? 1 / (double)size[axis]
                            : coords == ATX_GRID && sampler->step[axis] != 0 ? sampler->step[axis]
                                                                             : 1;
        map.m[axis][axis] = step;
        map.m[axis][WORLD_AXES] = coords == ATX_GRID ? sampler->origin[axis] : step / 2;
    }
    return map;
}

static void record_map(const source *input, const atx_map *map, const grid *output) {
    const int rank = input->rank;
    const atx_coords coords = map->coords ? map->coords : input->sampler.coords;
    affine to_input = affine_scaling(1, 1, 1), to_index;
    if (map->kind != ATX_MAP_AFFINE || map->per_layer || rank > WORLD_AXES) {
        changes_record(input, output,
                       coords == ATX_NORMALIZED ? changes_stretch(input, output) : to_input,
                       map->kind == ATX_MAP_IDENTITY ? 0 : CHANGED_POSE | CHANGED_MAP);
        return;
    }
    for (int r = 0; r < rank; r++)
        for (int c = 0; c <= rank; c++)
            to_input.m[r][c < rank ? c : WORLD_AXES] = map->matrix[r * (rank + 1) + c];
    (void)affine_invert(to_coordinates(input, coords, input->texels.array.size), &to_index);
    to_input = affine_product(
        to_index, affine_product(to_input, to_coordinates(input, coords, output->array.size)));
    changes_record(input, output, to_input, CHANGED_POSE);
}

static bool describe_output(const arguments *args, const source *input, warp_plan *plan,
                            grid *output) {
    *output = source_result(input);
    atx_array *array = &output->array;
    for (int axis = 0; plan->field_path && axis < input->rank; axis++)
        array->size[axis] = plan->field.array.size[axis];
    if (!source_result_size(args, input, array) ||
        (args->value[OPTION_ROTATE] && !read_rotation(args, input, array, plan)))
        return false;
    if (plan->first.coords == ATX_NORMALIZED)
        output->place =
            geometry_stretched(output->place, input->rank, input->texels.array.size, array->size);
    if (!meaning_of_result(args, input, array))
        return false;
    record_map(input, &plan->first, output);
    return true;
}

static bool open_field(const source *input, warp_plan *plan) {
    atx_image_options storage = ATX_IMAGE_OPTIONS(.layered = plan->field.array.rank > input->rank);
    atx_sampler sampler = ATX_SAMPLER(.filter = ATX_LINEAR, .address = {ATX_CLAMP});
    return !plan->field_path || plan->first.field ||
           texture_from_grid(input->device, &plan->field, &storage, &sampler, plan->field_path,
                             &plan->first.field);
}

/* The library checks that a formula's results look normalized, if its coords are the default. */
static bool warp(const source *input, void *context, const atx_array *output) {
    warp_plan *plan = context;
    if (!open_field(input, plan))
        return false;
    atx_map map = plan->first;
    if (plan->assumes_normalized)
        map.coords = ATX_COORDS_DEFAULT;
    const atx_status status = atx_warp(input->texture, &map, output, &input->options);
    if (status != ATX_OK && atx_last_error_details()->cause == ATX_CAUSE_FORMULA_COORDS)
        return FAIL("--formula puts nearly every position outside the input, as its results are "
                    "normalized (0 to 1); add --coords index if they are indices, or --coords "
                    "normalized if this is meant");
    return succeeded(status, "cannot warp");
}

static bool run_warp(const arguments *args) {
    if (!check_one_map(args))
        return false;
    source input;
    warp_plan plan = {0};
    grid output = {0};
    write_target target;
    bool ok =
        source_start(SOURCE_OF_GRID, args, ATX_CLAMP, &input) &&
        (!args->value[OPTION_ROTATE] || channels_are_settled(args, &input)) &&
        source_read_antialias(args, &input) && read_map(args, &input, &plan) &&
        describe_output(args, &input, &plan, &output) &&
        result_prepare(args, &input, &output, &target) &&
        result_compute(args, &input, true, &(result_call){.run = warp, .context = &plan}, &output);
    free(plan.matrices);
    atx_texture_release(plan.first.field);
    grid_free(&plan.field);
    source_free(&input);
    ok = ok && result_write(&input, &target, &output);
    grid_free(&output);
    return ok;
}

const command warp_command = {
    .rules = {"warp",
              {"IN", "OUT"},
              .options =
                  OPTIONS(SOURCE_OPTIONS, WRITE_OPTIONS, EVEN_GRID_OPTIONS, ANTIALIAS_OPTIONS,
                          OPTION_SIZE, OPTION_ROTATE, OPTION_AFFINE, OPTION_PERSPECTIVE,
                          OPTION_FIELD, OPTION_DISPLACEMENT, OPTION_FORMULA, OPTION_ALPHA)},
    .summary = "Turn or warp a picture or a volume, by a matrix, a field or a formula.",
    .description =
        "A map takes each output position, x first, to the input position that is read there. With "
        "no map, the input is stretched to --size. "
        "The output keeps the input's type. Its default size is the field's, else the input's. "
        "With layers, a matrix or a field may be given once, or for each layer in turn.",
    .examples =
        {"anytex warp in.png out.png --size 1000x500 "
         "--formula 'u + 0.03*sin(20*v), v + 0.02*sin(30*u)'",
         "anytex warp photo.jpg level.jpg --rotate -2.5 --filter catmull-rom",
         "anytex warp in.png crop.png --size 200x100 --affine '1 0 40; 0 1 25'",
         "anytex warp in.png view.png --perspective '1 0.4 0; 0 2 0; 0 0.002 1' --antialias --srgb",
         "anytex warp rgb.npy out.png --channels --displacement flow.npy --address mirror",
         "anytex warp volume.npy slice.npy --size 256x256x1 "
         "--affine '1 0 0 0; 0 1 0 0; 0 0 1 80.5'"},
    .run = run_warp,
};
