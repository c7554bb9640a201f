/* atx_resize against values that were worked out by hand, or published. */
#include <stdlib.h>
#include <string.h>

#include "support/cases.h"
#include "support/json.h"
#include "support/judge.h"
#include "support/resizing.h"

static void check_values(const target *t, scene *s, bool aliased, const grid *expected,
                         double within) {
    grid result = resize_on(t, s, ATX_OPTIONS(.antialias = aliased ? ATX_ANTIALIAS_OFF : 0), NULL);
    for (int64_t i = 0; result.bytes && i < grid_values(&result); i++)
        check_near(__FILE__, __LINE__, grid_where(&result, i), grid_get(&result, i),
                   grid_get(expected, i), within);
    grid_free(&result);
}

static void known_resizes_are_exact(const target *t) {
    static const struct {
        atx_filter filter;
        bool aliased;
        int64_t from, to;
        double texels[8], expected[4];
    } cases[] = {{ATX_LINEAR, true, 4, 2, {10, 20, 40, 80}, {15, 60}},
                 {ATX_LINEAR, false, 4, 2, {10, 20, 40, 80}, {17.5, 57.5}},
                 {ATX_AREA, false, 8, 2, {0, 0, 0, 8, 0, 0, 0, 8}, {2, 2}},
                 {ATX_AREA, true, 8, 2, {0, 0, 0, 8, 0, 0, 0, 8}, {2, 2}},
                 {ATX_AREA, false, 2, 3, {2, 6}, {2, 4, 6}},
                 {ATX_NEAREST, false, 4, 2, {1, 2, 3, 4}, {2, 4}}};
    for (int i = 0; i < COUNT(cases); i++) {
        context_set("case %d", i);
        scene *s = scene_new();
        s->texels = grid_of(grid_shape(ATX_F32, 1, 1, SIZES(cases[i].from)), cases[i].texels);
        s->sampler.filter = cases[i].filter;
        scene_set_output(s, SIZES(cases[i].to), ATX_F32);
        grid expected = grid_of(s->output, cases[i].expected);
        check_values(t, s, cases[i].aliased, &expected, 0);
        grid_free(&expected);
        scene_free(s);
    }
}

/* ONNX takes positions from its scales, which need not be the ratio of the sizes, and breaks a tie
 * of `nearest` downward. Its own index coordinates show whether a case has our meaning. */
static bool has_our_positions(const scene *s, const char *item) {
    grid listed = case_grid(json_member(item, "index_coords"), ATX_F64);
    bool same = true;
    for (int64_t i = 0; i < grid_values(&listed); i++) {
        int64_t index[ATX_MAX_RANK] = {0}, axis = s->texels.rank - 1 - i % s->texels.rank;
        grid_index(&s->output, i / s->texels.rank, index);
        double p = (index[axis] + 0.5) * s->texels.size[axis] / s->output.size[axis];
        same = same && fabs(grid_get(&listed, i) + 0.5 - p) < 1e-9 &&
               (s->sampler.filter != ATX_NEAREST || p != floor(p));
    }
    grid_free(&listed);
    return same;
}

static bool check_published(const target *t, const char *item) {
    const char *params = json_member(item, "params"), *mode = json_member(params, "mode");
    if (!json_is(json_member(item, "op"), "resize") ||
        json_number(json_member(params, "exclude_outside")) != 0)
        return false;
    const char *id = json_member(item, "id");
    context_set("case %.*s", (int)(json_next(id) - id), id);
    scene *s = scene_new();
    s->texels = case_grid(json_member(item, "input"), ATX_F32);
    s->sampler.filter = json_is(mode, "cubic")    ? ATX_KEYS
                        : json_is(mode, "linear") ? ATX_LINEAR
                                                  : ATX_NEAREST;
    if (s->sampler.filter == ATX_KEYS)
        s->sampler.keys_a = json_number(json_member(params, "cubic_coeff_a"));
    grid expected = case_grid(json_member(item, "expected"), ATX_F64);
    scene_set_output(s, expected.size, ATX_F32);
    bool ours = has_our_positions(s, item);
    if (ours)
        check_values(t, s, json_number(json_member(params, "antialias")) == 0, &expected,
                     json_number(json_member(item, "atol")));
    grid_free(&expected);
    scene_free(s);
    return ours;
}

static void published_resizes_are_matched(const target *t) { for_published(t, check_published, 6); }

const test resize_known_tests[] = {
    TEST(known_resizes_are_exact, ON_ALL),
    TEST(published_resizes_are_matched, ON_ALL),
    {0},
};
