/* The resizes that have engines of their own: pictures of bytes, long lines and small slices. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "oracle/resize.h"
#include "support/cases.h"
#include "support/judge.h"
#include "support/resizing.h"

/* Long rows, many rows, many taps, enlargements, and more channels than go together. */
static void draw_picture(scene *s, rng *r, int number) {
    static const int64_t shapes[][4] = {{97, 61, 40, 23},  {45, 30, 160, 70}, {1300, 40, 310, 9},
                                        {230, 9, 700, 35}, {900, 300, 9, 4},  {60, 50, 60, 21},
                                        {33, 7, 14, 7},    {40, 3, 2, 40}};
    const int64_t *shape = shapes[number % COUNT(shapes)];
    const int64_t from[ATX_MAX_RANK] = {shape[0] + random_int(r, 0, 9), shape[1]};
    const int64_t channels =
        from[0] < 100 && one_in(r, 4) ? random_int(r, 5, 40) : random_int(r, 1, 4);
    s->texels = grid_random(grid_shape(one_in(r, 4) ? ATX_UNORM8 : ATX_U8, channels, 2, from), r);
    draw_sampler(s, r);
    draw_resize_filter(s, r, (atx_filter)random_int(r, 0, RESIZE_FILTERS - 1));
    scene_set_output(s, SIZES(shape[2], shape[3]), s->texels.type);
    s->sampler.precision = ATX_FAST;
    if (one_in(r, 2)) {
        s->sampler.channel_border = NULL;
        s->sampler.border = 0;
    }
}

static int rounded_cases; /* whose result shows that they ran in fixed point */

/* The oracle judges a spread of the values, and the portable code under `full` all of them. Black
 * and white make the most of an error in a weight. */
static void fast_bytes_case(const target *t, scene *s, rng *r, int number) {
    draw_picture(s, r, number);
    for (size_t i = 0; number % 3 == 0 && i < grid_bytes(&s->texels); i++)
        s->texels.bytes[i] = s->texels.bytes[i] < 128 ? 0 : 255;
    if (one_in(r, 2))
        draw_arrangement(s, r);
    const bool aliased = one_in(r, 5);
    check_resize(t, s, aliased);
    const atx_options options = ATX_OPTIONS(.antialias = aliased ? ATX_ANTIALIAS_OFF : 0);
    scene full = on_plain_arrays(s);
    full.sampler.precision = ATX_FULL;
    grid got = resize_on(t, s, options, NULL),
         expected = resize_on(&reference, &full, options, NULL);
    if (got.bytes && expected.bytes)
        rounded_cases += check_bytes_within_one(&got, &expected);
    check_part(t, s, r);
    grid_free(&got);
    grid_free(&expected);
}

static void a_fast_resize_of_bytes_is_within_one(const target *t) {
    rounded_cases = 0;
    for_cases(t, 160, fast_bytes_case);
    if (t->flag == ON_VECTORS && !getenv("ANYTEX_TEST_CASE"))
        CHECK(rounded_cases > 0, "no case took the fixed-point engine");
}

static void fast_constant_case(const target *t, scene *s, rng *r, int number) {
    draw_picture(s, r, number);
    const int byte = number % 3 ? (int)random_int(r, 1, 254) : 255;
    memset(s->texels.bytes, byte, grid_bytes(&s->texels));
    s->sampler.channel_border = NULL;
    s->sampler.border = grid_get(&s->texels, 0);
    scene_describe(s);
    grid result = resize_on(t, s, ATX_OPTIONS(.antialias = ATX_ANTIALIAS_ON), NULL),
         expected = grid_zeros(s->output);
    memset(expected.bytes, byte, grid_bytes(&expected));
    if (result.bytes)
        grid_check_identical(&result, &expected, "against the constant");
    grid_free(&result);
    grid_free(&expected);
}

static void a_fast_resize_of_bytes_keeps_a_constant(const target *t) {
    for_cases(t, 64, fast_constant_case);
}

static void halving_case(const target *t, scene *s, rng *r, int number) {
    const int rank = 1 + number % RANKS;
    int64_t from[ATX_MAX_RANK] = {0}, to[ATX_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        to[axis] = random_int(r, 1, axis == 0 ? 90 : 6);
        from[axis] = axis > 0 && one_in(r, 4) ? to[axis] : 2 * to[axis];
    }
    s->texels = grid_random(grid_shape(ATX_U8, 1 + number / RANKS % 5, rank, from), r);
    draw_sampler(s, r);
    s->sampler.filter = one_in(r, 4) ? ATX_LINEAR : ATX_AREA;
    scene_set_output(s, to, ATX_U8);
    if (one_in(r, 2))
        draw_arrangement(s, r);
    check_resize(t, s, true);
    check_part(t, s, r);
}

static void halving_bytes_rounds_as_any_resize_does(const target *t) {
    for_cases(t, 120, halving_case);
}

/* A long line on any axis, by a ratio whose weights repeat soon. */
static void line_case(const target *t, scene *s, rng *r, int number) {
    static const int64_t ratios[][2] = {{1, 2}, {5, 3}, {2, 1}, {7, 9}, {12, 1}};
    const int rank = 1 + number % RANKS, along = (int)random_int(r, 0, rank - 1);
    const int64_t *ratio = ratios[number % COUNT(ratios)];
    const int64_t times = random_int(r, 2600, 3500) / ratio[1];
    int64_t from[ATX_MAX_RANK] = {1, 1, 1}, to[ATX_MAX_RANK] = {1, 1, 1};
    from[along] = ratio[0] * times;
    to[along] = ratio[1] * times;
    const bool has_short_x = along > 0 && one_in(r, 2);
    if (has_short_x)
        from[0] = to[0] = random_int(r, 2, 4);
    const atx_type type = one_in(r, 2) ? ATX_U8 : draw_type(r);
    s->texels = grid_random(grid_shape(type, has_short_x ? 1 : random_int(r, 1, 3), rank, from), r);
    draw_sampler(s, r);
    draw_resize_filter(s, r, (atx_filter)random_int(r, 0, RESIZE_FILTERS - 1));
    s->sampler.precision = one_in(r, 4) ? ATX_FAST : ATX_FULL;
    scene_set_output(s, to, draw_result_type(s, r));
    if (one_in(r, 2))
        draw_arrangement(s, r);
    check_resize(t, s, one_in(r, 4));
    check_part(t, s, r);
}

static void long_lines_resize(const target *t) { for_cases(t, 90, line_case); }

/* The last axis keeps its size, as layers do. */
static void small_slices_case(const target *t, scene *s, rng *r, int number) {
    const int64_t slices = random_int(r, 4, 21);
    const int64_t from[ATX_MAX_RANK] = {random_int(r, 2, 9), random_int(r, 2, 9), slices};
    s->texels = grid_random(grid_shape(number % TYPES, random_int(r, 1, 4), 3, from), r);
    draw_sampler(s, r);
    draw_resize_filter(s, r, (atx_filter)random_int(r, 0, RESIZE_FILTERS - 1));
    s->texel_storage.wrapped = true;
    scene_set_output(s, SIZES(random_int(r, 1, 10), random_int(r, 1, 10), slices),
                     draw_result_type(s, r));
    if (one_in(r, 3))
        draw_arrangement(s, r);
    check_resize(t, s, one_in(r, 4));
}

static void many_small_slices_resize(const target *t) { for_cases(t, 120, small_slices_case); }

static void layers_of_volumes_resize_in_one_pass(const target *t) {
    scene *s = scene_with_texels(ATX_F32, 2, 4, SIZES(9, 8, 7, 5));
    s->form.layered = true;
    s->call = CALL_RESIZE;
    scene_set_output(s, SIZES(12, 5, 9, 5), ATX_F32);
    atx_texture_details details;
    grid result = scene_run(t, s, &details);
    CHECK_EQUAL(details.last_passes, 1);
    grid_free(&result);
    scene_free(s);
}

const test resize_byte_tests[] = {
    TEST(a_fast_resize_of_bytes_is_within_one, ON_ALL),
    TEST(a_fast_resize_of_bytes_keeps_a_constant, ON_ALL),
    TEST(halving_bytes_rounds_as_any_resize_does, ON_ALL),
    TEST(long_lines_resize, ON_ALL),
    TEST(many_small_slices_resize, ON_ALL),
    TEST(layers_of_volumes_resize_in_one_pass, ON_CPU),
    {0},
};
