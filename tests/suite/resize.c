/* atx_resize. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "oracle/resize.h"
#include "support/capture.h"
#include "support/cases.h"
#include "support/draw.h"
#include "support/judge.h"
#include "support/resizing.h"

/* ---- Random cases ---- */

static void draw_resize(scene *s, rng *r, scale how, atx_filter filter) {
    draw_texture(s, r, how);
    draw_resize_filter(s, r, filter);
    draw_new_size(s, r, draw_result_type(s, r));
}

static void any_case(const target *t, scene *s, rng *r, int number) {
    draw_resize(s, r,
                number % 19 == 0 ? LARGE
                : number % 3     ? SMALL
                                 : TINY,
                number % RESIZE_FILTERS);
    draw_arrangement(s, r);
    check_resize(t, s, one_in(r, 4));
}

static void resizes_follow_the_rules(const target *t) { for_cases(t, 400, any_case); }

static void type_pair_case(const target *t, scene *s, rng *r, int number) {
    int64_t channels = draw_channels(r);
    draw_texels(s, r, number % TYPES, channels, (int)random_int(r, 1, 2), SMALL);
    draw_sampler(s, r);
    draw_resize_filter(s, r, (atx_filter)random_int(r, 0, RESIZE_FILTERS - 1));
    draw_new_size(s, r, number / TYPES);
    draw_arrangement(s, r);
    check_resize(t, s, false);
}

static void every_type_resizes_to_every_type(const target *t) {
    for_cases(t, TYPES * TYPES, type_pair_case);
}

/* With x shrunk and the last axis grown this much, the sums go in another order. */
static void make_lopsided(scene *s) {
    int64_t size[ATX_MAX_RANK];
    memcpy(size, s->output.size, sizeof size);
    size[s->texels.rank - 1] = 5 * s->texels.size[s->texels.rank - 1];
    size[0] = 1 + s->texels.size[0] / 9;
    scene_set_output(s, size, s->output.type);
}

/* A GPU has a kernel for each of these, and in it code for each rank and storage. */
static void storage_case(const target *t, scene *s, rng *r, int number) {
    static const struct {
        atx_type type;
        int channels;
    } kinds[] = {{ATX_U8, 4},  {ATX_U8, 3},  {ATX_U8, 1},      {ATX_UNORM8, 3}, {ATX_F32, 1},
                 {ATX_F32, 3}, {ATX_F16, 4}, {ATX_UNORM16, 2}, {ATX_F64, 2},    {ATX_U8, 33}};
    int kind = number % COUNT(kinds), storage_number = number / COUNT(kinds) % 3;
    draw_texels(s, r, kinds[kind].type, kinds[kind].channels, 1 + number / COUNT(kinds) / 3, SMALL);
    draw_sampler(s, r);
    s->sampler.filter = ATX_LINEAR;
    s->texel_storage.wrapped = storage_number == 1;
    s->texel_storage.hint = s->sampler.precision = storage_number == 2 ? ATX_FAST : ATX_FULL;
    draw_new_size(s, r, kinds[kind].type);
    atx_path path = check_resize(t, s, false);
    make_lopsided(s);
    check_resize(t, s, false);
    if (!t->gpu)
        CHECK_EQUAL(path, t->cpu_path);
    else if (t->flag == ON_OPENCL)
        CHECK_EQUAL(path, ATX_PATH_GPU_SOFTWARE);
    else if (kinds[kind].channels <= 4 && kinds[kind].type != ATX_F64 && s->texels.rank > 1)
        CHECK_EQUAL(path, storage_number == 0   ? ATX_PATH_GATHER
                          : storage_number == 1 ? ATX_PATH_GPU_SOFTWARE
                                                : ATX_PATH_HARDWARE_FILTER);
}

static void every_storage_resizes(const target *t) { for_cases(t, 10 * 3 * RANKS, storage_case); }

/* These pass each list, line and ring that a back end keeps, and the staging buffer of a GPU. */
static void extreme_case(const target *t, scene *s, rng *r, int number) {
    static const struct {
        int rank;
        int64_t from[ATX_MAX_RANK], to[ATX_MAX_RANK];
    } shapes[] = {{1, {20000}, {1}},
                  {1, {9000}, {7}},
                  {2, {5000, 3}, {2, 2}},
                  {2, {1000, 9}, {8, 20}},
                  {2, {3, 2600}, {5, 2}},
                  {2, {40, 1000}, {33, 8}},
                  {3, {3, 2, 700}, {2, 3, 2}},
                  {3, {30, 120, 100}, {20, 2, 3}},
                  {2, {700, 5}, {3, 90}},
                  {3, {50, 40, 2}, {2, 7, 30}},
                  {3, {40, 3, 30}, {3, 20, 9}},
                  {3, {2, 90, 90}, {2000, 2, 1}},
                  {3, {2, 2, 2500}, {3, 3, 2}},
                  {2, {3000, 60}, {20, 70}},
                  {2, {1, 2}, {3000, 19}},
                  {2, {2, 3}, {1, 1100000}},
                  {3, {1, 1, 2}, {1, 1, 70000}}};
    static const atx_filter filters[] = {ATX_LINEAR, ATX_AREA, ATX_LANCZOS, ATX_SPLINE};
    int shape = number % COUNT(shapes);
    bool tall = shapes[shape].to[1] > 100000;
    if (tall && number >= COUNT(shapes))
        return;
    atx_type type = tall || one_in(r, 2) ? ATX_F32 : ATX_U8;
    grid texels =
        grid_shape(type, one_in(r, 2) || tall ? 1 : 3, shapes[shape].rank, shapes[shape].from);
    s->texels = grid_random(texels, r);
    draw_sampler(s, r);
    draw_resize_filter(s, r, filters[number / COUNT(shapes)]);
    scene_set_output(s, shapes[shape].to, type);
    check_resize(t, s, false);
}

static void extreme_factors_resize(const target *t) { for_cases(t, 17 * 4, extreme_case); }

/* One axis has more taps than the vector code's lists hold, in any type and arrangement. */
static void long_sum_case(const target *t, scene *s, rng *r, int number) {
    int rank = 1 + number % RANKS, longest = (int)random_int(r, 0, rank - 1);
    int64_t from[ATX_MAX_RANK] = {0}, to[ATX_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        from[axis] = axis == longest ? random_int(r, 1100, 2200) : random_int(r, 1, 4);
        to[axis] = random_int(r, 1, axis == longest ? 3 : 12);
    }
    s->texels = grid_random(grid_shape(number / RANKS % TYPES, random_int(r, 1, 6), rank, from), r);
    draw_sampler(s, r);
    draw_resize_filter(s, r, (atx_filter)random_int(r, 0, RESIZE_FILTERS - 1));
    scene_set_output(s, to, draw_result_type(s, r));
    draw_arrangement(s, r);
    check_resize(t, s, one_in(r, 8));
}

static void long_sums_resize(const target *t) { for_cases(t, RANKS * TYPES, long_sum_case); }

static void a_large_resize_reaches_host_memory(const target *t) {
    scene *s = scene_with_texels(ATX_U8, 3, 2, SIZES(500, 300));
    scene_set_output(s, SIZES(1100, 510), ATX_F32);
    s->output_place.memory = ATX_HOST;
    check_resize(t, s, false);
    scene_free(s);
}

/* A GPU takes these by passes, whose threads share out each axis in turn. */
static void large_volume_case(const target *t, scene *s, rng *r, int number) {
    const int64_t channels = 1 + number % 3 * 2;
    s->texels =
        grid_random(grid_shape(draw_type(r), channels, 3, SIZES(random_int(r, 40, 70), 45, 61)), r);
    draw_sampler(s, r);
    draw_resize_filter(s, r, number % 2 ? ATX_LINEAR : ATX_CATMULL_ROM);
    scene_set_output(s, SIZES(53, number % 4 ? 50 : 45, 57), s->texels.type);
    draw_arrangement(s, r);
    check_resize(t, s, false);
}

static void large_volumes_resize_as_on_the_cpu(const target *t) {
    for_cases(t, 12, large_volume_case);
}

/* ---- Special values, parts and twins ---- */

static void non_finite_case(const target *t, scene *s, rng *r, int number) {
    static const double specials[] = {NAN, INFINITY, -INFINITY};
    static const atx_type reals[] = {ATX_F32, ATX_F16, ATX_F64};
    atx_filter filter = number % RESIZE_FILTERS;
    draw_texels(s, r, reals[number % 3], draw_channels(r), 1 + number / 24 % RANKS, SMALL);
    draw_sampler(s, r);
    draw_resize_filter(s, r, filter == ATX_SPLINE ? ATX_BSPLINE : filter);
    for (int i = 0; i < 4; i++) {
        int64_t at = random_int(r, 0, grid_values(&s->texels) - 1);
        grid_set(&s->texels, at, PICK(r, specials));
    }
    s->sampler.border = one_in(r, 2) ? NAN : s->sampler.border;
    /* At three times the size, every third output lies on a centre. */
    int64_t size[ATX_MAX_RANK] = {0};
    for (int axis = 0; axis < s->texels.rank; axis++)
        size[axis] = one_in(r, 2) ? 3 * s->texels.size[axis] : (s->texels.size[axis] + 2) / 3;
    scene_set_output(s, size, one_in(r, 4) ? ATX_U8 : s->texels.type);
    check_resize(t, s, one_in(r, 2));
}

static void a_resize_ignores_taps_of_zero_weight(const target *t) {
    for_cases(t, 72, non_finite_case);
}

static void constant_case(const target *t, scene *s, rng *r, int number) {
    atx_filter filter = number % RESIZE_FILTERS;
    draw_resize(s, r, SMALL, filter == ATX_SPLINE ? ATX_LANCZOS : filter);
    if (number == 0) { /* too large for the portable path's patches */
        grid_free(&s->texels);
        s->texels = grid_random(grid_shape(ATX_F32, 1, 2, SIZES(500, 300)), r);
        s->sampler = ATX_SAMPLER(.filter = ATX_CATMULL_ROM);
        scene_set_output(s, SIZES(700, 410), ATX_F32);
    }
    s->output.type = s->texels.type;
    s->sampler.channel_border = NULL;
    s->sampler.border = grid_get(&s->texels, 0);
    grid expected = grid_zeros(s->output);
    for (int64_t i = 0; i < grid_values(&s->texels); i++)
        grid_set(&s->texels, i, s->sampler.border);
    for (int64_t i = 0; i < grid_values(&expected); i++)
        grid_set(&expected, i, s->sampler.border);
    scene_describe(s);
    grid result = resize_on(t, s, ATX_OPTIONS(.antialias = ATX_ANTIALIAS_ON), NULL);
    if (result.bytes)
        grid_check_same(&result, &expected, "against the constant");
    grid_free(&result);
    grid_free(&expected);
}

static void a_resize_keeps_a_constant(const target *t) { for_cases(t, 160, constant_case); }

/* Random bytes hold signalling NaNs, subnormals and the lowest snorm. */
static void bits_case(const target *t, scene *s, rng *r, int number) {
    draw_texels(s, r, number % TYPES, draw_channels(r), 1 + number / TYPES, SMALL);
    for (size_t i = 0; i < grid_bytes(&s->texels); i++)
        s->texels.bytes[i] = one_in(r, 3) ? 0xff : (unsigned char)random_bits(r);
    s->sampler.filter = ATX_NEAREST;
    draw_new_size(s, r, s->texels.type);
    scene_describe(s);
    grid result = resize_on(t, s, ATX_OPTIONS(.antialias = ATX_ANTIALIAS_ON), NULL),
         expected = grid_zeros(s->output);
    size_t bytes = (size_t)s->texels.channels * types[s->texels.type].bytes;
    for (int64_t i = 0; i < grid_elements(&expected); i++) {
        int64_t index[ATX_MAX_RANK] = {0};
        grid_index(&expected, i, index);
        for (int axis = 0; axis < expected.rank; axis++)
            index[axis] = (2 * index[axis] + 1) * s->texels.size[axis] / (2 * expected.size[axis]);
        memcpy(expected.bytes + i * bytes,
               s->texels.bytes + grid_element(&s->texels, index) * bytes, bytes);
    }
    if (result.bytes)
        grid_check_identical(&result, &expected, "against the nearest texels");
    grid_free(&result);
    grid_free(&expected);
}

static void a_nearest_resize_copies_bits(const target *t) {
    for_cases(t, TYPES * RANKS, bits_case);
}

/* A warp rounds its positions and blends in another order, so only float64 shows that they agree.
 */
static void warp_case(const target *t, scene *s, rng *r, int number) {
    atx_filter filter = number % FILTERS;
    draw_texels(s, r, ATX_F64, 1, (int)random_int(r, 1, RANKS), one_in(r, 2) ? TINY : SMALL);
    draw_sampler(s, r);
    draw_resize_filter(s, r, filter);
    s->sampler.coords = ATX_NORMALIZED;
    draw_new_size(s, r, ATX_F64);
    scene_describe(s);
    grid resized = resize_on(t, s, ATX_OPTIONS(.antialias = ATX_ANTIALIAS_OFF), NULL),
         warped = scene_run(t, s, NULL);
    bool near = resized.bytes && warped.bytes;
    for (int64_t i = 0; near && i < grid_values(&resized); i++)
        near = check_near(__FILE__, __LINE__, grid_where(&resized, i), grid_get(&resized, i),
                          grid_get(&warped, i), 1e-7); /* texels reach 6e4, and indices 200 */
    grid_free(&resized);
    grid_free(&warped);
}

static void an_aliased_resize_is_an_identity_warp(const target *t) { for_cases(t, 60, warp_case); }

static void part_case(const target *t, scene *s, rng *r, int number) {
    atx_filter filter = number % RESIZE_FILTERS;
    draw_resize(s, r, SMALL, filter);
    if (one_in(r, 3))
        make_lopsided(s);
    check_part(t, s, r);
}

static void parts_of_a_resize_agree_with_the_whole(const target *t) { for_cases(t, 96, part_case); }

/* ---- Refusals, and CUDA's graphs ---- */

static void bad_resizes_are_refused(const target *t) {
    scene *s = scene_with_texels(ATX_F32, 1, 2, SIZES(4, 4));
    grid table = grid_zeros(grid_shape(ATX_F32, 1, 4, SIZES(2, 2, 2, 2)));
    float room[16] = {0};
    atx_array good = ATX_ARRAY(.data = room, .rank = 2, .size = {2, 2}), bad = good;
    held_texture held;
    if (hold_texture(t, &s->texels, s->texel_storage, &ATX_SAMPLER(.filter = ATX_SPLINE), &held)) {
        CHECK_ERROR(atx_resize(NULL, &good, NULL), ATX_ERROR_ARGUMENT, "texture NULL");
        CHECK_ERROR(atx_resize(held.texture, NULL, NULL), ATX_ERROR_ARGUMENT, "output NULL");
        CHECK_ERROR(atx_resize(held.texture, &good, &ATX_OPTIONS(.antialias = 3)),
                    ATX_ERROR_ARGUMENT, "options.antialias 3");
        CHECK_ERROR(atx_resize(held.texture, &good,
                               &ATX_OPTIONS(.source_part = &ATX_PART(.whole = {9, 4}))),
                    ATX_ERROR_UNSUPPORTED, "options.source_part spline");
        bad.rank = 1;
        CHECK_ERROR(atx_resize(held.texture, &bad, NULL), ATX_ERROR_ARGUMENT, "output.rank 1 2");
        bad = good;
        bad.channels = 2;
        CHECK_ERROR(atx_resize(held.texture, &bad, NULL), ATX_ERROR_ARGUMENT, "output.channels 2");
        bad = good;
        bad.size[1] = 0;
        CHECK_ERROR(atx_resize(held.texture, &bad, NULL), ATX_ERROR_ARGUMENT, "output.size[1] 0");
    }
    drop_texture(&held);
    if (hold_texture(t, &s->texels, s->texel_storage, NULL, &held))
        CHECK_ERROR(atx_resize(held.texture, &good,
                               &ATX_OPTIONS(.source_part = &ATX_PART(.whole = {4, ATX_MAX_SIZE}))),
                    ATX_ERROR_ARGUMENT, "options.source_part 500000000");
    drop_texture(&held);
    if (hold_texture(t, &table, s->texel_storage, NULL, &held))
        CHECK_ERROR(atx_resize(held.texture,
                               &ATX_ARRAY(.data = room, .rank = 4, .size = {2, 2, 2, 2}), NULL),
                    ATX_ERROR_UNSUPPORTED, "rank 4 atx_sample");
    drop_texture(&held);
    grid_free(&table);
    scene_free(s);
}

static void a_graph_captures_a_resize(const target *t) {
    scene *s = scene_with_texels(ATX_U8, 3, 2, SIZES(300, 200));
    s->sampler.filter = ATX_LANCZOS;
    scene_set_output(s, SIZES(111, 70), ATX_U8);
    buffer output = buffer_blank(s->output, (placement){.memory = ATX_DEVICE});
    held_texture held;
    void *stream = gpu.stream_open();
    if (hold_texture(t, &s->texels, s->texel_storage, &s->sampler, &held) && stream &&
        capture_begin(stream)) {
        CHECK_OK(atx_resize(held.texture, &output.array, &ATX_OPTIONS(.stream = stream)));
        void *graph = capture_end(stream);
        if (buffer_check_blank(&output) && graph_run(graph, stream)) {
            grid result = buffer_read(&output);
            judge_resize(s, false, &result);
            grid_free(&result);
        }
        graph_free(graph);
    }
    gpu.stream_close(stream);
    drop_texture(&held);
    buffer_free(&output);
    scene_free(s);
}

const test resize_tests[] = {
    TEST(every_storage_resizes, ON_ALL),
    TEST(resizes_follow_the_rules, ON_ALL),
    TEST(every_type_resizes_to_every_type, ON_ALL),
    TEST(extreme_factors_resize, ON_ALL),
    TEST(long_sums_resize, ON_ALL),
    TEST(a_large_resize_reaches_host_memory, ON_GPU),
    TEST(large_volumes_resize_as_on_the_cpu, ON_GPU),
    TEST(a_resize_ignores_taps_of_zero_weight, ON_ALL),
    TEST(a_resize_keeps_a_constant, ON_ALL),
    TEST(a_nearest_resize_copies_bits, ON_ALL),
    TEST(an_aliased_resize_is_an_identity_warp, ON_ALL),
    TEST(parts_of_a_resize_agree_with_the_whole, ON_ALL),
    TEST(bad_resizes_are_refused, ON_ALL),
    TEST(a_graph_captures_a_resize, ON_CUDA),
    {0},
};
