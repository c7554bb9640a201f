#include "support/judge_levels.h"

#include "oracle/levels.h"
#include "support/draw_form.h"
#include "support/judge.h"

/* About how many taps the oracle reads for one result, and for how many elements at most. */
enum { ORACLE_TAPS = 20000, ORACLE_ELEMENTS = 40 };

grid read_level(const scene *s, atx_image *image, int level) {
    grid texels = level_shape(&s->texels, scene_rank(s), level);
    atx_image *one = NULL;
    if (CHECK_OK(atx_image_level(image, level, &one))) {
        texels = grid_zeros(texels);
        atx_array array = format_array(s->form.format, grid_array(&texels));
        if (!CHECK_OK(atx_image_read(one, NULL, &array, NULL)))
            grid_free(&texels);
    }
    atx_image_release(one);
    return texels;
}

static double texels_per_unit(const scene *s, int axis) {
    return s->sampler.coords == ATX_NORMALIZED ? (double)s->texels.size[axis]
           : s->sampler.coords == ATX_GRID     ? 1 / step_of(&s->sampler, axis)
                                               : 1;
}

static int anisotropy_of(const scene *s) {
    return s->sampler.anisotropy ? s->sampler.anisotropy : 16;
}

static footprint footprint_of_point(const scene *s, int levels, int64_t element, estimate *index) {
    int rank = s->texels.rank;
    for (int axis = 0; axis < rank; axis++) {
        bool centred = s->sampler.coords == ATX_GRID || s->sampler.coords == ATX_INDEX;
        double p = grid_get(&s->points, element * rank + axis) - s->sampler.origin[axis];
        index[axis] = exactly(p * texels_per_unit(s, axis) - (centred ? 0 : 0.5));
    }
    int64_t first = element % grid_elements(&s->detail) * s->detail.channels;
    if (s->call == CALL_LOD)
        return footprint_of_lod(grid_get(&s->detail, first), levels);
    double derivatives[RANKS * RANKS] = {0};
    for (int i = 0; i < rank * rank; i++)
        derivatives[i] = grid_get(&s->detail, first + i) * texels_per_unit(s, i % rank);
    return footprint_of_derivatives(derivatives, 0, rank, levels, anisotropy_of(s));
}

static footprint footprint_of_output(const scene *s, int levels, int64_t element, estimate *index) {
    int rank = s->texels.rank;
    int64_t at[ATX_MAX_RANK] = {0};
    double derivatives[RANKS * RANKS] = {0}, error = 0;
    warp w = scene_warp(s);
    w.wide = true;
    grid_index(&s->output, element, at);
    oracle_map(&w, at, index);
    for (int b = 0; b < rank; b++) {
        double steps[2][RANKS] = {{0}}, length[2] = {0}, apart = 0;
        for (int side = 0; side < 2; side++) {
            estimate there[ATX_MAX_RANK];
            int sign = 2 * side - 1;
            at[b] += sign;
            oracle_map(&w, at, there);
            at[b] -= sign;
            for (int a = 0; a < rank; a++) {
                steps[side][a] = sign * (there[a].value - index[a].value);
                length[side] = hypot(length[side], steps[side][a]);
                error = fmax(error, there[a].error + index[a].error);
            }
        }
        /* A step off the output does not count. */
        if (at[b] == 0 || at[b] == s->output.size[b] - 1)
            length[at[b] > 0] = INFINITY;
        for (int a = 0; a < rank; a++) {
            derivatives[b * rank + a] = steps[length[1] < length[0]][a];
            apart = hypot(apart, steps[1][a] - steps[0][a]);
        }
        /* Where the steps are as long as each other, either may serve. */
        if (fabs(length[1] - length[0]) <=
            2 * rank * error + 4 * ULP32 * fmin(length[0], length[1]))
            error = fmax(error, apart);
    }
    return footprint_of_derivatives(derivatives, error, rank, levels, anisotropy_of(s));
}

/* Returns the taps that it read. */
static int64_t judge_element(const scene *s, const reading *levels, int count, const grid *result,
                             int64_t element) {
    estimate index[ATX_MAX_RANK] = {0};
    range allowed[MAX_CHANNELS];
    footprint f = s->points.bytes ? footprint_of_point(s, count, element, index)
                                  : footprint_of_output(s, count, element, index);
    bool wide_result =
        result->type == ATX_F64 || result->type == ATX_U32 || result->type == ATX_I32;
    double ulp = wide_result && blends_in_f64(s->texels.type, result->type) ? ULP64 : ULP32;
    for (int axis = 0; axis < s->texels.rank; axis++)
        index[axis].error += 4 * ulp * fabs(s->sampler.origin[axis] * texels_per_unit(s, axis));
    oracle_footprint(levels, &f, index, ulp, allowed);
    for (int64_t c = 0, at = element * result->channels; c < result->channels; c++, at++) {
        judge_count(allowed[c]);
        CHECK(range_allows(allowed[c], result->type, grid_get(result, at)),
              "oracle: %s is %.12g, expected %.12g to %.12g: level %d + %g, %dx%dx%d probes round "
              "index %.9g %.9g %.9g",
              grid_where(result, at), grid_get(result, at), allowed[c].low, allowed[c].high,
              f.level, f.share.value, f.count[0], f.count[1], f.count[2], index[0].value,
              index[1].value, index[2].value);
    }
    return scene_taps(s) * result->channels * f.count[0] * f.count[1] * f.count[2]
           << s->texels.rank;
}

static void judge_spread(const scene *s, atx_image *image, int count, const grid *result) {
    grid texels[ATX_MAX_LEVELS] = {{0}};
    reading levels[ATX_MAX_LEVELS] = {{0}};
    bool ready = true;
    for (int k = 0; k < count && ready; k++) {
        texels[k] = read_level(s, image, k);
        ready = texels[k].bytes != NULL;
        levels[k] = (reading){.texels = &texels[k],
                              .sampler = &s->sampler,
                              .coords = ATX_INDEX,
                              .result = result->type};
        if (ready)
            reading_open(&levels[k]);
    }
    rng r = {(uint64_t)grid_values(result)};
    for (int64_t n = 0, spent = 0; ready && n < ORACLE_ELEMENTS && spent < ORACLE_TAPS; n++)
        spent +=
            judge_element(s, levels, count, result, random_int(&r, 0, grid_elements(result) - 1));
    for (int k = 0; k < count; k++) {
        reading_close(&levels[k]);
        grid_free(&texels[k]);
    }
}

void check_probed_scene(const target *t, const scene *s) {
    scene_describe(s);
    rig r;
    grid result = s->output;
    if (rig_open(&r, t, s))
        result = rig_run(&r, NULL);
    if (result.bytes) {
        judge_spread(s, r.source.image, texture_details(r.source.texture).levels, &result);
        judge_by_reference(s, &result);
    }
    grid_free(&result);
    rig_close(&r);
}

void check_probed_call(const target *t, scene *s, rng *r, call_kind call) {
    draw_pyramid(s, r, false);
    if (s->sampler.filter != ATX_NEAREST && one_in(r, 8))
        s->sampler.precision = ATX_FAST;
    draw_probed_call(s, r, call, one_in(r, 6) ? ATX_F64 : draw_result_type(s, r));
    if (call == CALL_ANTIALIASED && one_in(r, 6))
        draw_map(s, r, !t->gpu && one_in(r, 2) ? ATX_MAP_CALLBACK : ATX_MAP_AFFINE);
    check_probed_scene(t, s);
}
