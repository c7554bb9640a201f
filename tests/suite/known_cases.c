/* Small cases that other samplers have got wrong, with their answers written out. Positions are in
 * index coordinates unless a test says otherwise. Each runs on an owned and a wrapped image. */
#include <math.h>
#include <string.h>

#include "support/scene.h"

static scene *scene_of(grid texels) {
    scene *s = scene_new();
    s->texels = texels;
    s->sampler.coords = ATX_INDEX;
    return s;
}

static scene *row_of(atx_type type, int64_t count, const double *values) {
    return scene_of(grid_of(grid_shape(type, 1, 1, &count), values));
}
#define LENGTH(...) COUNT(VALUES(__VA_ARGS__))
#define ROW(type, ...) row_of(type, LENGTH(__VA_ARGS__), VALUES(__VA_ARGS__))

static void check_results(const target *t, scene *s, const double *expected, double within) {
    for (int wrapped = 0; wrapped < 2; wrapped++) {
        s->texel_storage.wrapped = wrapped;
        context_set("%s on %s", check_test_name(), t->name);
        scene_describe(s);
        grid result = scene_run(t, s, NULL);
        for (int64_t i = 0; result.bytes && i < grid_values(&result); i++)
            check_near(__FILE__, __LINE__, grid_where(&result, i), grid_get(&result, i),
                       expected[i], within);
        grid_free(&result);
    }
}

/* Samples into the texels' type, at f32 points unless the texels are f64. */
static void check_at(const target *t, scene *s, int64_t count, const double *points,
                     const double *expected, double within) {
    atx_type type = s->texels.type == ATX_F64 ? ATX_F64 : ATX_F32;
    scene_set_points(s, grid_of(grid_shape(type, s->texels.rank, 1, &count), points),
                     s->texels.type);
    check_results(t, s, expected, within);
}

static void normalized_coordinates_keep_the_half_texel(const target *t) {
    scene *s = ROW(ATX_F32, 10, 20, 40, 80);
    s->sampler.coords = ATX_NORMALIZED;
    scene_set_output(s, SIZES(2), ATX_F32);
    check_results(t, s, VALUES(15, 60), 0);
    check_at(t, s, 1, VALUES(0.25), VALUES(15), 0);
    scene_free(s);
}

static void a_centre_takes_nothing_from_its_neighbour(const target *t) {
    scene *s = ROW(ATX_F32, 1e6, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    check_at(t, s, 1, VALUES(1), VALUES(0), 0);
    scene_free(s);
}

static void weights_are_not_rounded_to_eight_bits(const target *t) {
    scene *s = ROW(ATX_F32, 0, 1024);
    check_at(t, s, 1, VALUES(0.3), VALUES(307.2), 1024e-6);
    check_at(t, s, 1, VALUES(1.0 / 1024), VALUES(1), 0);
    scene_free(s);
    s = ROW(ATX_F32, 0, 640);
    check_at(t, s, 1, VALUES(1.0 / 128), VALUES(5), 0);
    scene_free(s);
}

static grid tens_and_units(int64_t width, int64_t height) {
    grid g = grid_zeros(grid_shape(ATX_F32, 1, 2, SIZES(width, height)));
    for (int64_t y = 0; y < height; y++)
        for (int64_t x = 0; x < width; x++)
            grid_set(&g, y * width + x, (double)(10 * y + x));
    return g;
}

static void any_pitch_can_be_wrapped(const target *t) {
    scene *s = scene_of(tens_and_units(5, 2));
    check_at(t, s, 1, VALUES(3.5, 0.5), VALUES(8.5), 0);
    scene_free(s);
}

/* Samples a wrapped or copied array at f32 index positions, into f32. */
static void sample_array(const target *t, const atx_array *texels, bool wrapped, int64_t count,
                         float *points, float *values) {
    atx_image *image = NULL;
    atx_texture *texture = NULL;
    if (CHECK_OK((wrapped ? atx_image_wrap : atx_image_create)(t->device, texels, NULL, &image)) &&
        CHECK_OK(atx_texture_create(image, &ATX_SAMPLER(.coords = ATX_INDEX), &texture)))
        CHECK_OK(atx_sample(
            texture,
            &ATX_ARRAY(.data = points, .rank = 1, .size = {count}, .channels = texels->rank),
            &ATX_ARRAY(.data = values, .rank = 1, .size = {count}), NULL));
    atx_texture_release(texture);
    atx_image_release(image);
}

static void a_sub_view_clamps_to_its_own_edges(const target *t) {
    grid parent = tens_and_units(8, 4);
    buffer memory = buffer_create(&parent, (placement){.memory = target_memory(t)});
    atx_array view = ATX_ARRAY(.data = (float *)memory.array.data + 8 + 1, .rank = 2,
                               .memory = target_memory(t), .size = {3, 2}, .stride = {4, 32});
    for (int wrapped = 0; wrapped < 2; wrapped++) {
        float values[2] = {0};
        sample_array(t, &view, wrapped, 2, (float[]){-1, 0, 5, 1}, values);
        CHECK_EQUAL(values[0], 11);
        CHECK_EQUAL(values[1], 23);
    }
    buffer_free(&memory);
    grid_free(&parent);
}

static void non_finite_positions_spare_their_neighbours(const target *t) {
    scene *s = ROW(ATX_F32, 3, 5, 9, 17, 33);
    check_at(t, s, 5, VALUES(0.5, NAN, INFINITY, -INFINITY, 1.5), VALUES(4, NAN, 33, 3, 7), 0);
    scene_free(s);
}

static void huge_positions_wrap_and_mirror(const target *t) {
    scene *s = ROW(ATX_F32, 3, 5, 9, 17, 33);
    s->sampler.address[0] = ATX_WRAP;
    check_at(t, s, 1, VALUES(0x1p32), VALUES(5), 0);
    s->sampler.address[0] = ATX_MIRROR;
    check_at(t, s, 1, VALUES(0x1p32), VALUES(17), 0);
    scene_free(s);
}

static void a_tap_of_zero_weight_has_no_effect(const target *t) {
    scene *s = ROW(ATX_F32, 4, NAN, 6);
    check_at(t, s, 3, VALUES(0, 2, 0.5), VALUES(4, 6, NAN), 0);
    scene_free(s);
    s = ROW(ATX_F32, INFINITY, INFINITY);
    check_at(t, s, 1, VALUES(0.5), VALUES(INFINITY), 0);
    scene_free(s);
}

static void a_nan_border_stays_outside(const target *t) {
    scene *s = ROW(ATX_F32, 1, 2, 3, 4, 5, 6, 7, 8);
    s->sampler.address[0] = ATX_BORDER;
    s->sampler.border = NAN;
    check_at(t, s, 4, VALUES(3.5, 0, 7, 7.25), VALUES(4.5, 1, 8, NAN), 0);
    s->sampler.filter = ATX_CATMULL_ROM;
    check_at(t, s, 5, VALUES(3.5, 0, 7, 0.5, 6.5), VALUES(4.5, 1, 8, NAN, NAN), 8 * 4e-6);
    s->sampler.filter = ATX_SPLINE;
    check_at(t, s, 4, VALUES(3.5, 1, 0.5, 6.5), VALUES(4.5, 2, NAN, NAN), 8 * 4e-6);
    scene_free(s);
}

static void a_spline_keeps_an_infinite_border(const target *t) {
    scene *s = scene_of(tens_and_units(4, 4));
    s->sampler = ATX_SAMPLER(.filter = ATX_SPLINE, .coords = ATX_INDEX,
                             .address = {ATX_BORDER, ATX_BORDER}, .border = INFINITY);
    check_at(t, s, 3, VALUES(-0.1, -0.1, 0.5, -1.5, 3.9, 4.2), VALUES(INFINITY, INFINITY, INFINITY),
             0);
    scene_free(s);
}

static void an_axis_of_one_texel_repeats(const target *t) {
    scene *s = scene_of(grid_of(grid_shape(ATX_F32, 1, 2, SIZES(3, 1)), VALUES(2, 6, 14)));
    for (atx_address mode = ATX_CLAMP; mode <= ATX_MIRROR_101; mode++) {
        s->sampler.address[0] = s->sampler.address[1] = mode;
        check_at(t, s, 1, VALUES(1.5, -7.25), VALUES(10), 0);
    }
    scene_free(s);
}

static void the_period_of_wrap_is_the_size(const target *t) {
    scene *s = ROW(ATX_F32, 2, 4, 10);
    s->sampler.address[0] = ATX_WRAP;
    check_at(t, s, 4, VALUES(2.5, 3, -0.25, 4), VALUES(6, 2, 4, 4), 0);
    check_at(t, s, 1, VALUES(-1e-9), VALUES(2), 10e-6);
    scene_free(s);
}

static void border_blends_and_fill_does_not(const target *t) {
    scene *s = ROW(ATX_F32, 20, 40);
    s->sampler.border = 100;
    s->sampler.address[0] = ATX_BORDER;
    check_at(t, s, 2, VALUES(-0.25, -0.75), VALUES(40, 80), 0);
    s->sampler.address[0] = ATX_FILL;
    check_at(t, s, 4, VALUES(-0.25, -0.75, -0.5, 1.5), VALUES(20, 100, 20, 100), 0);
    scene_free(s);
}

/* The host's pages stay untouched, and so cost nothing. Only a GPU makes an owned copy. */
static void texels_past_two_to_the_31_are_reached(const target *t) {
    const size_t slice = (size_t)2048 * 1024, bytes = slice * 1025;
    const size_t marked = slice * 1024 + 6 * 2048 + 5;
    const unsigned char mark = 200;
    atx_array texels = ATX_ARRAY(.type = ATX_U8, .memory = target_memory(t), .rank = 3,
                                 .size = {2048, 1024, 1025});
    uint64_t address = 0;
    if (t->gpu) {
        if (!gpu.allocate(&address, bytes))
            return;
        gpu.clear(address, bytes);
        gpu.upload(address + marked, &mark, 1);
        texels.data = (void *)(uintptr_t)address;
    } else {
        texels.data = pages_reserve(bytes);
        pages_open(texels.data, bytes);
        ((unsigned char *)texels.data)[marked] = mark;
    }
    for (int wrapped = !t->gpu; wrapped < 2; wrapped++) {
        context_set("the %s image", wrapped ? "wrapped" : "owned");
        float points[19][3], values[19] = {0};
        for (int i = 0; i < COUNT(values); i++)
            memcpy(points[i], (float[]){5, 6, 1023.5f}, sizeof points[i]);
        sample_array(t, &texels, wrapped, COUNT(values), (float *)points, values);
        for (int i = 0; i < COUNT(values); i++)
            CHECK_EQUAL(values[i], 100);
    }
    if (t->gpu)
        gpu.release(address);
    else
        pages_free(texels.data, bytes);
}

static void a_size_past_a_hardware_limit_works(const target *t) {
    scene *s = scene_of(grid_zeros(grid_shape(ATX_F32, 1, 3, SIZES(2, 16385, 2))));
    for (int64_t i = 0; i < grid_values(&s->texels); i++)
        grid_set(&s->texels, i, (double)(i / 2 % 16385));
    check_at(t, s, 1, VALUES(0.5, 16383.5, 0.5), VALUES(16383.5), 0);
    s->sampler.precision = s->texel_storage.hint = ATX_FAST;
    check_at(t, s, 1, VALUES(0.5, 16383.5, 0.5), VALUES(16383.5), 2.0 / 64 + 0x1p-9);
    scene_free(s);
}

static void three_channels_read_only_their_own_bytes(const target *t) {
    scene *s =
        scene_of(grid_of(grid_shape(ATX_U8, 3, 1, SIZES(2)), VALUES(0, 100, 200, 40, 20, 240)));
    for (fence side = FENCE_AFTER; side <= FENCE_BEFORE; side++) {
        s->texel_storage.place.fence = side;
        check_at(t, s, 1, VALUES(0.25), VALUES(10, 80, 210), 0);
    }
    scene_free(s);
}

static void float64_keeps_its_digits(const target *t) {
    scene *s = ROW(ATX_F64, 1, 1 + 0x1p-40);
    check_at(t, s, 1, VALUES(0.5), VALUES(1 + 0x1p-41), 0);
    scene_free(s);
    s = ROW(ATX_F64, 0, 0x1p40);
    check_at(t, s, 1, VALUES(0.5 + 0x1p-30), VALUES(0x1p39 + 1024), 0);
    scene_free(s);
}

static void wide_integers_keep_their_digits(const target *t) {
    scene *s = ROW(ATX_U32, 16777217, 4294967295);
    for (s->sampler.filter = 0; s->sampler.filter < FILTERS; s->sampler.filter++)
        if (s->sampler.filter != ATX_BSPLINE)
            check_at(t, s, 2, VALUES(0, 1), VALUES(16777217, 4294967295), 0);
    scene_free(s);
}

static void a_cubic_clamps_its_taps_and_not_its_position(const target *t) {
    scene *s = ROW(ATX_F32, 8, 24, 24, 24);
    s->sampler.filter = ATX_CATMULL_ROM;
    check_at(t, s, 1, VALUES(-0.5), VALUES(7), 24 * 4e-6);
    scene_free(s);
}

static void each_cubic_is_the_one_that_it_names(const target *t) {
    static const struct {
        atx_filter filter;
        double a, expected[2];
    } cubics[] = {
        {ATX_BSPLINE, 0, {4, 2.875}},   {ATX_CATMULL_ROM, 0, {6, 3.375}}, {ATX_KEYS, 0, {6, 3.375}},
        {ATX_KEYS, -0.75, {6, 3.5625}}, {ATX_KEYS, -0.0, {6, 3}},
    };
    scene *s = ROW(ATX_F32, 0, 0, 6, 0, 0);
    for (int i = 0; i < COUNT(cubics); i++) {
        s->sampler.filter = cubics[i].filter;
        s->sampler.keys_a = cubics[i].a;
        check_at(t, s, 2, VALUES(2, 2.5), cubics[i].expected, 6 * 4e-6);
    }
    s->sampler = ATX_SAMPLER(.filter = ATX_SPLINE, .coords = ATX_INDEX);
    check_at(t, s, 3, VALUES(1, 2, 3), VALUES(0, 6, 0), 6 * 4e-6);
    scene_free(s);
}

static void a_table_blends_along_every_axis(const target *t) {
    scene *s = scene_of(grid_zeros(grid_shape(ATX_F32, 1, 4, SIZES(2, 2, 2, 2))));
    for (int i = 0; i < 16; i++)
        grid_set(&s->texels, i, i + 16 * (i == 15));
    check_at(t, s, 1, VALUES(0.5, 0.25, 0.75, 0.5), VALUES(8.75), 0);
    scene_free(s);
}

/* ---- The examples in docs/sampling.md, which tie the oracle's reading to the text ---- */

static void address_modes_look_as_documented(const target *t) {
    static const double expected[ADDRESS_MODES][7] = {
        [ATX_CLAMP] = {1, 1, 1, 2, 3, 3, 3},  [ATX_WRAP] = {2, 3, 1, 2, 3, 1, 2},
        [ATX_MIRROR] = {2, 1, 1, 2, 3, 3, 2}, [ATX_MIRROR_101] = {3, 2, 1, 2, 3, 2, 1},
        [ATX_BORDER] = {9, 9, 1, 2, 3, 9, 9}, [ATX_FILL] = {9, 9, 1, 2, 3, 9, 9},
    };
    scene *s = ROW(ATX_F32, 1, 2, 3);
    s->sampler.border = 9;
    for (int i = 0; i < ADDRESS_MODES * FILTERS; i++) {
        s->sampler.address[0] = i % ADDRESS_MODES;
        s->sampler.filter = i / ADDRESS_MODES;
        if (s->sampler.filter != ATX_BSPLINE)
            check_at(t, s, 7, VALUES(-2, -1, 0, 1, 2, 3, 4), expected[i % ADDRESS_MODES],
                     s->sampler.filter == ATX_SPLINE ? 9 * 4e-6 : 0);
    }
    scene_free(s);
}

static void extrapolate_continues_the_edge_cells(const target *t) {
    scene *s = ROW(ATX_F32, 2, 4, 10);
    s->sampler.address[0] = ATX_EXTRAPOLATE;
    check_at(t, s, 5, VALUES(-3, 0.5, 4.5, INFINITY, -INFINITY), VALUES(-4, 3, 25, NAN, NAN), 0);
    s->texels.size[0] = 1;
    check_at(t, s, 2, VALUES(-30, 4.5), VALUES(2, 2), 0);
    scene_free(s);
}

static void a_grid_is_in_the_users_units(const target *t) {
    scene *s = ROW(ATX_F32, 2, 4, 10);
    s->sampler.coords = ATX_GRID;
    s->sampler.origin[0] = 100;
    check_at(t, s, 2, VALUES(100, 101.5), VALUES(2, 7), 0);
    s->sampler.step[0] = -4;
    check_at(t, s, 3, VALUES(104, 98, 92), VALUES(2, 3, 10), 0);
    scene_free(s);
}

static void knots_rise_or_fall_and_their_end_cells_go_on(const target *t) {
    scene *s = ROW(ATX_F32, 2, 4, 10);
    s->sampler.border = 100;
    for (int sign = -1; sign <= 1; sign += 2) {
        scene_set_knots(s, 0, VALUES(sign, 2 * sign, 10 * sign));
        const double points[] = {0.75 * sign, 1.5 * sign, 6 * sign, 14 * sign};
        s->sampler.filter = ATX_LINEAR;
        s->sampler.address[0] = ATX_EXTRAPOLATE;
        check_at(t, s, 4, points, VALUES(1.5, 3, 7, 13), 0);
        s->sampler.address[0] = ATX_BORDER;
        check_at(t, s, 4, points, VALUES(26.5, 3, 7, 55), 0);
        s->sampler.filter = ATX_NEAREST;
        check_at(t, s, 4, points, VALUES(2, 4, 10, 100), 0);
    }
    scene_free(s);
}

static void nearest_takes_the_floor_of_the_exact_position(const target *t) {
    scene *s = ROW(ATX_F32, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    s->sampler.filter = ATX_NEAREST;
    check_at(t, s, 3, VALUES(0.5, 1.5, 0.5 - 0x1p-25), VALUES(1, 2, 0), 0);
    s->sampler.coords = ATX_NORMALIZED;
    check_at(t, s, 2, VALUES(0.7f, 0.5), VALUES(6, 5), 0);
    scene_free(s);
}

static void integer_results_round_to_even_and_saturate(const target *t) {
    scene *s = ROW(ATX_F32, 0.5, 1.5, 2.5, -0.5, -1.5, 300, -300, 3e9, 5e9, -INFINITY, NAN);
    scene_set_output(s, s->texels.size, ATX_U8);
    check_results(t, s, VALUES(0, 2, 2, 0, 0, 255, 0, 255, 255, 0, 0), 0);
    s->output.type = ATX_I8;
    check_results(t, s, VALUES(0, 2, 2, 0, -2, 127, -128, 127, 127, -128, 0), 0);
    s->output.type = ATX_U32;
    check_results(t, s, VALUES(0, 2, 2, 0, 0, 300, 0, 3e9, UINT32_MAX, 0, 0), 0);
    s->output.type = ATX_I32;
    check_results(t, s, VALUES(0, 2, 2, 0, -2, 300, -300, INT32_MAX, INT32_MAX, INT32_MIN, 0), 0);
    scene_free(s);
}

const test known_case_tests[] = {
    TEST(normalized_coordinates_keep_the_half_texel, ON_ALL),
    TEST(a_centre_takes_nothing_from_its_neighbour, ON_ALL),
    TEST(weights_are_not_rounded_to_eight_bits, ON_ALL),
    TEST(any_pitch_can_be_wrapped, ON_ALL),
    TEST(a_sub_view_clamps_to_its_own_edges, ON_ALL),
    TEST(non_finite_positions_spare_their_neighbours, ON_ALL),
    TEST(huge_positions_wrap_and_mirror, ON_ALL),
    TEST(a_tap_of_zero_weight_has_no_effect, ON_ALL),
    TEST(a_nan_border_stays_outside, ON_ALL),
    TEST(a_spline_keeps_an_infinite_border, ON_ALL),
    TEST(an_axis_of_one_texel_repeats, ON_ALL),
    TEST(the_period_of_wrap_is_the_size, ON_ALL),
    TEST(border_blends_and_fill_does_not, ON_ALL),
    TEST(texels_past_two_to_the_31_are_reached, ON_ALL),
    TEST(a_size_past_a_hardware_limit_works, ON_ALL),
    TEST(three_channels_read_only_their_own_bytes, ON_ALL),
    TEST(float64_keeps_its_digits, ON_ALL),
    TEST(wide_integers_keep_their_digits, ON_ALL),
    TEST(a_cubic_clamps_its_taps_and_not_its_position, ON_ALL),
    TEST(each_cubic_is_the_one_that_it_names, ON_ALL),
    TEST(a_table_blends_along_every_axis, ON_ALL),
    TEST(address_modes_look_as_documented, ON_ALL),
    TEST(extrapolate_continues_the_edge_cells, ON_ALL),
    TEST(a_grid_is_in_the_users_units, ON_ALL),
    TEST(knots_rise_or_fall_and_their_end_cells_go_on, ON_ALL),
    TEST(nearest_takes_the_floor_of_the_exact_position, ON_ALL),
    TEST(integer_results_round_to_even_and_saturate, ON_ALL),
    {0},
};
