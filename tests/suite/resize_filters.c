/* atx_resize with degrees, a filter for each axis, labels and missing texels. */
#include "support/cases.h"
#include "support/draw_filters.h"
#include "support/judge.h"
#include "support/resizing.h"

enum { FOR_AVERAGES = WITHOUT_RULES | WITHOUT_ENDS | WITHOUT_PCHIP };

static void feature_case(const target *t, scene *s, rng *r, int number) {
    static const feature features[] = {DEGREES, LANCZOS, MIXTURE, EXTRAPOLATION,
                                       LABELS,  LABELS,  GAPS,    GAPS};
    const feature what = features[number % COUNT(features)];
    const int rank = (int)random_int(r, 1, RANKS);
    const scale how = number % 37 == 4 && rank > 1 ? LARGE : one_in(r, 5) ? TINY : SMALL;
    draw_featured_texture(s, r, what, rank, how, FOR_AVERAGES);
    if (what == GAPS && s->sampler.filter == ATX_NEAREST)
        s->sampler.filter = ATX_AREA;
    draw_new_size(s, r, draw_result_type(s, r));
    draw_arrangement(s, r);
    check_resize(t, s, one_in(r, 4));
}

static void filters_resize_by_the_rules(const target *t) { for_cases(t, 280, feature_case); }

static void feature_part_case(const target *t, scene *s, rng *r, int number) {
    const int rank = (int)random_int(r, 1, RANKS);
    draw_featured_texture(s, r, number % FEATURES, rank, SMALL, FOR_AVERAGES | WITHOUT_SPLINE);
    draw_new_size(s, r, draw_result_type(s, r));
    check_part(t, s, r);
}

static void filters_resize_in_parts(const target *t) { for_cases(t, 64, feature_part_case); }

/* With nothing to average, it is an identity warp in normalized coordinates. */
static void piece_case(const target *t, scene *s, rng *r, int number) {
    const int rank = (int)random_int(r, 1, RANKS);
    s->texels = grid_random(grid_shape(number % 3 ? ATX_F32 : ATX_U8, 2, rank, SIZES(9, 7, 6)), r);
    draw_sampler(s, r);
    s->sampler.filter = number % 2 ? ATX_PCHIP : ATX_SPLINE;
    s->sampler.address[0] = ATX_CLAMP;
    s->sampler.ends[0] = number % 2 ? 0 : one_in(r, 2) ? ATX_ENDS_NATURAL : ATX_ENDS_NOT_A_KNOT;
    const bool shrinks = number % 4 < 2;
    scene_set_output(s, shrinks ? SIZES(5, 11, 4) : SIZES(20, 7, 13), ATX_F32);
    step *identity = scene_add(s, ATX_MAP_AFFINE, ATX_NORMALIZED);
    for (int a = 0; a < rank; a++)
        identity->matrix[a * (rank + 2)] = 1;
    scene_describe(s);
    grid result = resize_on(t, s, ATX_OPTIONS(.antialias = shrinks ? ATX_ANTIALIAS_OFF : 0), NULL);
    judge_by_oracle(s, &result);
    judge_by_reference(s, &result);
    grid_free(&result);
}

static void filters_of_pieces_resize_without_averaging(const target *t) {
    for_cases(t, 24, piece_case);
}

const test resize_filter_tests[] = {
    TEST(filters_resize_by_the_rules, ON_ALL),
    TEST(filters_resize_in_parts, ON_ALL),
    TEST(filters_of_pieces_resize_without_averaging, ON_ALL),
    {0},
};
