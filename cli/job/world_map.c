/* The map of a resampling. The library's displacement spans the output's extent and is in its
 * indices, so a field on any other grid is reached through coordinates in which both hold. */
#include "job/world_map.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

/* What the float32 numbers of a header cannot tell apart, in texels. */
#define TOLERANCE 1e-4

static bool add_step(const arguments *args, const char *name, bool inverted, const source *input,
                     world_map *map) {
    const read_options options = files_reading_other(args, true);
    transform *file = &map->steps[map->count++].file;
    if (!transform_read(name, &options, inverted, file))
        return false;
    const int64_t count = file->matrices.count, layers = grid_layers(&input->texels);
    map->has_field |= count == 0;
    if (count > 1 && count != layers)
        return FAIL("%s: the file holds %" PRId64 " matrices, and %s has %" PRId64
                    " volume%s; give one matrix, or one for each volume",
                    file->path, count, input->path, layers, plural(layers));
    return file->kind != CONVENTION_FSL || count == 0 || args->value[OPTION_LIKE] ||
           FAIL("%s: FSL's matrix is in the voxels of its reference; give that with --like",
                file->path);
}

static bool read_steps(const arguments *args, const source *input, world_map *map) {
    const char *matrix = args->value[OPTION_WORLD_AFFINE];
    const char *field = args->value[OPTION_WORLD_DISPLACEMENT];
    if (args->repeat_count > 0 && (matrix || field))
        return FAIL("%s cannot be mixed with a list of transforms, as their order would be "
                    "unclear; give its file to --transform",
                    option_name(matrix ? OPTION_WORLD_AFFINE : OPTION_WORLD_DISPLACEMENT));
    if (args->value[OPTION_INVERT] && !matrix)
        return FAIL("--invert needs --affine; in place of --transform, use --inverse-transform");
    if (matrix && access(matrix, F_OK) != 0 && option_is_numbers(args, OPTION_WORLD_AFFINE))
        return FAIL("--affine: resample takes a file, and not the numbers themselves; save them "
                    "as four rows of four, or for a matrix in texels use anytex warp");
    bool ok = (!field || add_step(args, field, false, input, map)) &&
              (!matrix || add_step(args, matrix, args->value[OPTION_INVERT], input, map));
    for (int i = 0; ok && i < args->repeat_count; i++)
        ok = add_step(args, args->repeats[i].value, args->repeats[i].id == OPTION_INVERSE_TRANSFORM,
                      input, map);
    return ok;
}

static affine inverse_of(affine map) {
    (void)affine_invert(map, &map);
    return map;
}

/* Whether no index of a grid of this size moves. */
static bool is_identity(affine map, const int64_t *size) {
    double most = 0;
    for (int r = 0; r < WORLD_AXES; r++)
        for (int c = 0; c <= WORLD_AXES; c++)
            most += fabs(map.m[r][c] - (r == c)) * (c < WORLD_AXES ? (double)size[c] : 1);
    return most < TOLERANCE;
}

static bool is_oblique(const grid *scan) {
    const affine upright =
        affine_product(affine_lps(), convention_from_index(CONVENTION_AFNI, scan));
    return scan->place.kind == GEOMETRY_WORLD &&
           !is_identity(affine_product(geometry_from_world(&scan->place), upright),
                        (int64_t[]){1, 1, 1});
}

/* Coordinates that depend on a scan cannot be left midway, as the scan there is not known. */
static bool check_mixture(const world_map *map, const grid *input, const grid *reference) {
    for (int i = 1; i < map->count; i++) {
        const transform *a = &map->steps[i - 1].file, *b = &map->steps[i].file;
        const convention most = a->kind > b->kind ? a->kind : b->kind;
        if (a->kind != b->kind &&
            (most == CONVENTION_FSL ||
             (most == CONVENTION_AFNI && (is_oblique(input) || is_oblique(reference)))))
            return FAIL("%s and %s cannot be joined, as %s coordinates depend on the scan between "
                        "them; convert one to the other's convention",
                        a->path, b->path, most == CONVENTION_FSL ? "FSL's" : "AFNI's oblique");
    }
    return true;
}

/* A field with no geometry spans the output. */
static void place_field(const grid *reference, const affine *to_reference, const world_map *map,
                        map_step *step) {
    const grid *vectors = &step->file.field.vectors;
    double steps[WORLD_AXES];
    for (int a = 0; a < WORLD_AXES; a++)
        steps[a] = (double)vectors->array.size[a] / (double)map->size[a];
    const affine to_field = affine_regrid(WORLD_AXES, map->size, vectors->array.size, steps);
    const affine from_output =
        affine_product(convention_from_index(step->file.kind, reference), *to_reference);
    step->from_span = affine_product(convention_from_index(step->file.kind, vectors), to_field);
    if (vectors->place.kind == GEOMETRY_NONE ||
        is_identity(affine_product(inverse_of(step->from_span), from_output), map->size))
        step->from_span = from_output;
    step->to_span = inverse_of(step->from_span);
    field_make_displacements(&step->file.field,
                             affine_product(step->from_span, inverse_of(to_field)), step->to_span);
}

bool world_map_read(const arguments *args, source *input, const grid *reference, const grid *output,
                    world_map *map) {
    if (!read_steps(args, input, map) || !check_mixture(map, &input->texels, reference))
        return false;
    const affine to_reference =
        affine_product(geometry_from_world(&reference->place), geometry_to_world(&output->place));
    const convention first = map->steps[0].file.kind;
    const convention last = map->count > 0 ? map->steps[map->count - 1].file.kind : first;
    map->is_placed = input->texels.place.kind == GEOMETRY_WORLD;
    memcpy(map->size, output->array.size, sizeof map->size);
    map->from_output = first <= CONVENTION_RAS
                           ? geometry_to_world(&output->place)
                           : affine_product(convention_from_index(first, reference), to_reference);
    map->to_input = inverse_of(convention_from_index(last, &input->texels));
    for (map_step *step = map->steps; step < map->steps + map->count; step++) {
        if (step->file.matrices.count == 0)
            place_field(reference, &to_reference, map, step);
        input->sampler.nan_is_outside |= isnan(step->file.field.border) != 0;
    }
    return world_map_chain(NULL, 0, map);
}

/* With no matrix, the link is the field. */
static bool add_link(world_map *map, int *links, const affine *matrix, atx_texture *texture) {
    const int i = (*links)++;
    if (i == ATX_MAX_CHAIN)
        return FAIL("there are too many fields; give two, or three if the first transform is a "
                    "field on the output's grid");
    if (matrix)
        map->matrices[i] = *matrix;
    map->chain[i] = matrix ? ATX_MAP(.kind = ATX_MAP_AFFINE, .matrix = map->matrices[i].m[0])
                           : ATX_MAP(.kind = ATX_MAP_DISPLACEMENT, .field = texture);
    if (i > 0)
        map->chain[i - 1].next = &map->chain[i];
    return true;
}

static bool open_field(atx_device *device, map_step *step) {
    const vector_field *field = &step->file.field;
    const atx_sampler sampler =
        ATX_SAMPLER(.address = {field->address, field->address, field->address},
                    .border = field->border);
    return !device || step->texture ||
           texture_from_grid(device, &field->vectors, &ATX_IMAGE_OPTIONS(.levels = 1), &sampler,
                             step->file.path, &step->texture);
}

/* Matrices that stand together are multiplied into one. */
bool world_map_chain(atx_device *device, int64_t layer, world_map *map) {
    affine pending = map->from_output, before = affine_scaling(1, 1, 1);
    int links = 0;
    for (map_step *step = map->steps; step < map->steps + map->count; step++) {
        const matrix_list *list = &step->file.matrices;
        if (step > map->steps && map->is_placed &&
            convention_is_lps(step->file.kind) != convention_is_lps(step[-1].file.kind))
            pending = affine_product(affine_lps(), pending);
        if (list->count > 0) {
            pending = affine_product(list->items[list->count > 1 ? layer : 0], pending);
            continue;
        }
        pending = affine_product(step->to_span, pending);
        before = affine_product(pending, before);
        if (!open_field(device, step) ||
            !(is_identity(pending, map->size) || add_link(map, &links, &pending, NULL)) ||
            !add_link(map, &links, NULL, step->texture))
            return false;
        pending = step->from_span;
    }
    pending = affine_product(map->to_input, pending);
    map->linear = affine_product(pending, before);
    return add_link(map, &links, &pending, NULL);
}

bool world_map_reduces(const world_map *map) {
    bool reduces = false;
    for (int axis = 0; axis < WORLD_AXES; axis++)
        reduces |= sqrt(affine_dot_columns(&map->linear, axis, axis)) > 1 + TOLERANCE;
    return reduces;
}

void world_map_free(world_map *map) {
    for (map_step *step = map->steps; step < map->steps + map->count; step++) {
        atx_texture_release(step->texture);
        transform_free(&step->file);
    }
}
