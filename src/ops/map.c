#include "ops/map.h"

#include <inttypes.h>

#include "base/descriptor.h"
#include "base/formats.h"
#include "ops/formula.h"
#include "objects/texture.h"
#include "objects/view.h"
#include "objects/sampler.h"
#include "objects/texture_unit.h"
#include "objects/watch.h"

/* In one kind of coordinates, index i is at (i + half) / scale, with a scale for each grid. */
typedef struct {
    double half[ATX_MAX_RANK], output[ATX_MAX_RANK], source[ATX_MAX_RANK];
} scales;

static scales scales_of(const atx_frame *frame, atx_coords coords) {
    scales u = {0};
    for (int a = 0; a < frame->rank; a++) {
        const atx_axis *grid = &frame->axes[a];
        const double scale = coords == ATX_GRID ? 1 / grid->step : 1;
        u.half[a] = coords == ATX_GRID ? grid->origin / grid->step : coords == ATX_INDEX ? 0 : 0.5;
        u.output[a] = coords == ATX_NORMALIZED ? (double)frame->output[a] : scale;
        u.source[a] = coords == ATX_NORMALIZED ? (double)frame->source[a] : scale;
    }
    return u;
}

/* Sets the diagonal that takes each position on a grid of `from` to the same one on `to`. */
static void set_rescale(atx_step *step, int rank, const double *half, const double *from,
                        const double *to) {
    for (int a = 0; a < rank; a++) {
        double *row = ATX_ROW(step->matrix, rank, a);
        row[a] = to[a] / from[a];
        row[rank] = half[a] * (row[a] - 1);
    }
}

/* Makes one row of a user's matrix, times `scale`, a function of the index on a grid with the
 * scales `from`. */
static void lower_row(double *row, const double *given, int rank, const double *half,
                      const double *from, double scale) {
    double sum = 0;
    for (int a = 0; a < rank; a++) {
        row[a] = given[a] * scale / from[a];
        sum += half[a] * row[a];
    }
    row[rank] = given[rank] * scale + sum;
}

static int64_t matrix_size(const atx_map *map, int rank) {
    return (int64_t)(rank + (map->kind == ATX_MAP_PERSPECTIVE)) * (rank + 1);
}

static atx_status check_entries(const atx_map *map, int64_t count) {
    if (!map->matrix)
        return ATX_BAD("map.matrix is NULL; point it at %" PRId64 " numbers, row by row", count);
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(map->matrix[i]))
            return ATX_BAD("map.matrix[%" PRId64 "] is %g; every entry must be finite", i,
                           map->matrix[i]);
    return ATX_OK;
}

/* The first layer checks every matrix, so that a call fails before it writes. */
static atx_status choose_matrix(atx_map *map, const atx_frame *frame) {
    if (map->per_layer != 1 || frame->layers == 0 ||
        (map->kind != ATX_MAP_AFFINE && map->kind != ATX_MAP_PERSPECTIVE))
        return ATX_BAD("map.per_layer is %d; it may be 1 for an affine or perspective map of a "
                       "layered texture, and is otherwise 0",
                       map->per_layer);
    if (frame->layer == 0)
        ATX_TRY(check_entries(map, matrix_size(map, frame->rank) * frame->layers));
    map->matrix += matrix_size(map, frame->rank) * frame->layer;
    return ATX_OK;
}

static atx_status lower_matrix(const atx_map *map, int rank, const scales *u, atx_step *step) {
    const bool perspective = map->kind == ATX_MAP_PERSPECTIVE;
    ATX_TRY(check_entries(map, matrix_size(map, rank)));
    double *weights = ATX_ROW(step->matrix, rank, rank);
    weights[rank] = 1;
    if (perspective)
        lower_row(weights, ATX_ROW(map->matrix, rank, rank), rank, u->half, u->output, 1);
    bool flat = weights[rank] != 0;
    for (int a = 0; a < rank; a++)
        flat &= weights[a] == 0;
    step->stepwise = map->stepwise;
    step->kind = flat ? ATX_STEP_AFFINE : ATX_STEP_PERSPECTIVE;
    for (int a = 0; a < rank; a++) {
        double *row = ATX_ROW(step->matrix, rank, a);
        lower_row(row, ATX_ROW(map->matrix, rank, a), rank, u->half, u->output, u->source[a]);
        for (int column = 0; column <= rank; column++) {
            row[column] -= u->half[a] * weights[column];
            row[column] /= flat ? weights[rank] : 1;
        }
    }
    return ATX_OK;
}

static atx_status lower_field(const atx_map *map, const atx_frame *frame, atx_step *step) {
    if (!map->field)
        return ATX_BAD("map.field is NULL; pass a texture with one channel per axis");
    const atx_image *image = map->field->image;
    const atx_batch *batch = frame->batch;
    if (batch && image->device != batch->texture->image->device)
        return ATX_BAD(
            "map.field is on another device handle (%s) than the texture (%s); make both "
            "from one",
            image->device->details.name, batch->texture->image->device->details.name);
    const atx_source *source = &map->field->source;
    if (source->form.rank != frame->rank || source->outputs != frame->rank)
        return ATX_BAD("map.field has rank %d and %d channels; both must be %d, the rank "
                       "of the texture",
                       source->form.rank, source->outputs, frame->rank);
    if (source->layers > 0 && source->layers != frame->layers)
        return ATX_BAD("map.field has %d layers, and the texture has %d; give it as many, or none",
                       source->layers, frame->layers);
    ATX_TRY(atx_format_check_plain("map.field", &image->texels));
    ATX_TRY(atx_unit_refuse(source, "map.field"));
    if (batch && image->wrapped)
        ATX_TRY(atx_array_check_disjoint("output", &batch->output, "map.field", &image->texels));
    if (batch && frame->layer == 0) {
        atx_image_note_stream(map->field->image, batch->options.stream);
        ATX_TRY(atx_watch_check(map->field->image, "map.field", batch->options.stream));
    }
    ATX_TRY(atx_sampler_check_samples("map.field", &map->field->sampler));
    step->kind = ATX_STEP_FIELD;
    step->field = atx_texture_packed(map->field);
    for (int a = 0; a < frame->rank; a++) {
        step->input_scale[a] = (double)image->texels.size[a] / (double)frame->output[a];
        step->input_shift[a] = 0.5 * (step->input_scale[a] - 1);
    }
    return ATX_OK;
}

static atx_status lower_formula(const atx_map *map, const atx_frame *frame, const scales *u,
                                atx_formulas *formulas, atx_step *step) {
    if (!map->formula)
        return ATX_BAD("map.formula is NULL; pass one expression per axis, split by commas");
    if (frame->rank > ATX_LOW_RANK)
        return ATX_UNSUPPORTED("map.kind is formula, which has names for %d axes, and the texture "
                               "has %d; use a matrix or a field",
                               ATX_LOW_RANK, frame->rank);
    atx_tree tree;
    ATX_TRY(atx_formula_parse(map->formula, frame->rank, frame->source, &tree));
    for (int a = 0; a < frame->rank; a++)
        step->input_scale[a] = 1;
    return atx_formula_compile(&tree, frame->rank, u->source, formulas, step);
}

static atx_status lower_callback(const atx_map *map, int rank, const scales *u, atx_step *step) {
    if (!map->callback)
        return ATX_BAD("map.callback is NULL; pass a function");
    step->kind = ATX_STEP_CALLBACK;
    step->callback.function = (void (*)(void))map->callback;
    step->callback.user = map->user;
    for (int a = 0; a < rank; a++) {
        step->input_scale[a] = 1 / u->output[a];
        step->input_shift[a] = u->half[a] / u->output[a];
    }
    return ATX_OK;
}

/* One map as a step from the output's index to the source's. */
static atx_status lower_one(const atx_map *map, const atx_frame *frame, atx_formulas *formulas,
                            atx_step *step) {
    const int rank = frame->rank;
    const scales u = scales_of(frame, map->coords);
    memset(step, 0, sizeof *step);
    if (map->kind == ATX_MAP_AFFINE || map->kind == ATX_MAP_PERSPECTIVE)
        return lower_matrix(map, rank, &u, step);
    for (int a = 0; a < rank; a++) {
        ATX_ROW(step->matrix, rank, a)[rank] = -u.half[a];
        ATX_ROW(step->matrix, rank, rank)[a] = u.source[a];
    }
    if (map->kind == ATX_MAP_IDENTITY || map->kind == ATX_MAP_DISPLACEMENT)
        set_rescale(step, rank, u.half, u.output, u.source);
    switch (map->kind) {
    case ATX_MAP_IDENTITY: return ATX_OK;
    case ATX_MAP_FORMULA: return lower_formula(map, frame, &u, formulas, step);
    case ATX_MAP_CALLBACK: return lower_callback(map, rank, &u, step);
    default: return lower_field(map, frame, step);
    }
}

static void compose_row(double *row, const atx_step *first, int rank) {
    double composed[ATX_MAX_RANK + 1] = {0};
    composed[rank] = row[rank];
    for (int a = 0; a < rank; a++)
        for (int column = 0; column <= rank; column++)
            composed[column] += row[a] * ATX_ROW(first->matrix, rank, a)[column];
    memcpy(row, composed, sizeof *composed * (rank + 1));
}

/* Makes `step` take in the affine step before it, if it can. */
static bool absorb(atx_step *step, const atx_step *first, int rank) {
    if (!atx_step_is_matrix(step->kind)) {
        for (int a = 0; a < rank; a++)
            for (int b = 0; b < rank; b++)
                if (a != b && ATX_ROW(first->matrix, rank, a)[b] != 0)
                    return false;
        for (int a = 0; a < rank; a++) {
            step->input_shift[a] += step->input_scale[a] * ATX_ROW(first->matrix, rank, a)[rank];
            step->input_scale[a] *= ATX_ROW(first->matrix, rank, a)[a];
        }
    }
    for (int a = 0; a < rank + (step->kind == ATX_STEP_PERSPECTIVE); a++)
        compose_row(ATX_ROW(step->matrix, rank, a), first, rank);
    return true;
}

static void append(atx_chain *chain, atx_step *step, const atx_frame *frame) {
    if (chain->step_count > 0) {
        /* The step takes a position in the source as one in the output. */
        const scales u = scales_of(frame, frame->coords);
        atx_step regrid = {.kind = ATX_STEP_AFFINE};
        set_rescale(&regrid, frame->rank, u.half, u.source, u.output);
        absorb(step, &regrid, frame->rank);

        const atx_step *before = &chain->step[chain->step_count - 1];
        if (before->kind == ATX_STEP_AFFINE && !before->stepwise && !step->stepwise &&
            absorb(step, before, frame->rank))
            chain->step_count--;
    }
    chain->step[chain->step_count++] = *step;
}

static atx_status check_grid(const atx_frame *frame) {
    if (frame->coords != ATX_GRID)
        return ATX_BAD("map.coords is grid, but the texture has %s coordinates and no grid; use "
                       "those in the map too, or give the texture an origin and step",
                       atx_coords_name(frame->coords));
    for (int a = 0; a < frame->rank; a++)
        if (frame->axes[a].rules & ATX_RULE_KNOTS)
            return ATX_BAD("map.coords is grid, and axis " ATX_AN_AXIS
                           "%d has knots, so a warp cannot tell where its output's texels lie; "
                           "name index coordinates in the map, or use atx_sample at the positions",
                           a);
    return ATX_OK;
}

/* Checks map `number` of a chain, counted from 1, and fills in its kind of coordinates. */
static atx_status read_map(const atx_map *given, int number, const atx_frame *frame, atx_map *map) {
    if (number > ATX_MAX_CHAIN)
        return ATX_BAD(
            "map.next makes a chain of more than %d maps; shorten it, and check that it ends",
            ATX_MAX_CHAIN);
    ATX_TRY(atx_descriptor_read("map", given, map, sizeof *map));
    ATX_TRY(atx_check_named("map", "kind", map->kind, atx_map_kind_name));
    ATX_TRY(atx_check_named("map", "coords", map->coords, atx_coords_name));
    if (map->per_layer != 0)
        ATX_TRY(choose_matrix(map, frame));
    if (map->kind == ATX_MAP_IDENTITY &&
        (map->matrix || map->field || map->formula || map->callback))
        return ATX_BAD(
            "map.kind is 0, the identity, though the map has a matrix, field, formula or "
            "callback; set its kind");
    if (map->coords == ATX_COORDS_DEFAULT)
        map->coords = map->kind == ATX_MAP_FORMULA ? ATX_NORMALIZED : frame->coords;
    if (map->stepwise != 0 && (map->stepwise != 1 || map->kind != ATX_MAP_AFFINE ||
                               map->coords != ATX_INDEX || frame->coords != ATX_INDEX))
        return ATX_BAD("map.stepwise is %d; it may be 1 for an affine map in a texture's index "
                       "coordinates, and is otherwise 0",
                       map->stepwise);
    if (map->reserved != 0)
        return ATX_BAD("map.reserved is %d; leave it 0", map->reserved);
    return map->coords == ATX_GRID ? check_grid(frame) : ATX_OK;
}

static bool reads_own_texel(const atx_step *step, int rank) {
    bool aligned = step->kind == ATX_STEP_FIELD;
    for (int a = 0; a < rank; a++)
        aligned &= step->input_scale[a] == 1;
    return aligned;
}

/* For a field that is read only at its own centres. */
static void read_nearest(atx_view *field) {
    field->key = (field->key & ~ATX_KEY_FILTER) | atx_view_key(0, 0, ATX_NEAREST, 0);
    field->extras = 0;
    for (int a = 0; a < ATX_LOW_RANK; a++) {
        field->axis[a].filter = ATX_NEAREST;
        field->axis[a].address = ATX_CLAMP;
        field->axis[a].rules = 0;
    }
}

double atx_step_reach(const atx_step *step, int rank, int a, const int64_t *whole) {
    double reach = fabs(ATX_ROW(step->matrix, rank, a)[rank]);
    for (int b = 0; b < rank; b++)
        reach += fabs(ATX_ROW(step->matrix, rank, a)[b]) * (double)(whole[b] - 1);
    return reach;
}

bool atx_chain_is_whole(const atx_chain *chain, int rank, int first, int end) {
    bool whole = atx_chain_is_affine(chain);
    for (int i = first * (rank + 1); i < end * (rank + 1); i++)
        whole &= chain->step->matrix[i] == floor(chain->step->matrix[i]);
    return whole;
}

/* Rounding follows the size of the terms, which may cancel to a small position. */
static float slack_for(double reach, int64_t size) {
    return (float)fmin(0x1p-51 * (reach + (double)size), 1);
}

static void set_slack(atx_chain *chain, const atx_frame *frame) {
    atx_step *last = &chain->step[chain->step_count - 1];
    for (int a = 0; a < frame->rank; a++) {
        const double terms = last->kind == ATX_STEP_PERSPECTIVE
                                 ? 0
                                 : atx_step_reach(last, frame->rank, a, frame->output);
        last->slack[a] = last->stepwise ? ATX_NO_SLACK : slack_for(terms, frame->source[a]);
    }
}

static atx_status add_map(const atx_map *given, int number, const atx_frame *frame,
                          atx_lowered *lowered, atx_map *map) {
    atx_step step;
    ATX_TRY(read_map(given, number, frame, map));
    ATX_TRY(lower_one(map, frame, &lowered->chain.formulas, &step));
    if (map->kind == ATX_MAP_FORMULA && given->coords == ATX_COORDS_DEFAULT && frame->batch &&
        frame->layer == 0)
        ATX_TRY(atx_formula_check_units(map->formula, &lowered->chain, &step, frame));
    lowered->per_layer |= map->per_layer;
    lowered->from_one_map = lowered->chain.step_count == 0;
    if (lowered->from_one_map && reads_own_texel(&step, frame->rank) &&
        atx_source_copies_centres(&map->field->source)) {
        if (frame->rank <= ATX_LOW_RANK) /* a view has no other axes of its own to change */
            read_nearest(&step.field);
        lowered->aligned = *map;
    }
    append(&lowered->chain, &step, frame);
    return ATX_OK;
}

atx_status atx_map_lower(const atx_map *given, const atx_frame *frame, atx_lowered *lowered) {
    atx_chain *chain = &lowered->chain;
    chain->step_count = chain->formulas.code_size = chain->formulas.number_count = 0;
    for (int a = 0; a < ATX_JOB_RANK; a++) {
        chain->formulas.whole[a] = (atx_i32)frame->output[a];
        chain->formulas.inverse_f64[a] = 1 / (double)frame->output[a];
        chain->formulas.inverse_f32[a] = (float)chain->formulas.inverse_f64[a];
    }
    lowered->aligned = (atx_map){0};
    lowered->per_layer = false;

    int maps = 0;
    do {
        atx_map map;
        const atx_status status = add_map(given, ++maps, frame, lowered, &map);
        if (status != ATX_OK && maps > 1 && maps <= ATX_MAX_CHAIN)
            return atx_error_within(status, "in map %d of the chain: ", maps);
        ATX_TRY(status);
        given = map.next;
    } while (given);
    set_slack(chain, frame);
    return ATX_OK;
}
