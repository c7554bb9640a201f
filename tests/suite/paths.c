/* What atx_texture_info reports, and that each path really runs where it should. Every scene here
 * is judged too, so a path cannot pass by its name alone. */
#include <string.h>

#include "support/draw.h"
#include "support/judge.h"

static const atx_type unit_types[] = {ATX_F32,    ATX_F16,    ATX_U8,      ATX_U16,
                                      ATX_UNORM8, ATX_SNORM8, ATX_UNORM16, ATX_SNORM16};

static void check_path(const target *t, scene *s, rng *r, atx_path expected) {
    if (one_in(r, 2)) {
        draw_plain_points(s, r, 300, ATX_F32);
    } else {
        draw_output(s, r, ATX_F32, SMALL);
        draw_plain_map(s, r, ATX_MAP_AFFINE);
    }
    atx_texture_details details = scene_check(t, s);
    CHECK(details.path == expected && details.last_path == expected,
          "path is %s and last_path %s, expected %s", atx_path_name(details.path),
          atx_path_name(details.last_path), atx_path_name(expected));
    CHECK_EQUAL(details.last_fused, 0);
    CHECK_EQUAL(details.copy_bytes, 0);
    if (s->texel_storage.wrapped)
        CHECK_EQUAL(details.image_bytes, 0);
    else
        CHECK_TRUE(details.image_bytes >= (int64_t)grid_bytes(&s->texels));
}

static void draw_unit_texels(scene *s, rng *r, int number) {
    int types_count = COUNT(unit_types);
    draw_texels(s, r, unit_types[number % types_count], 1 + number / types_count % 4,
                1 + number / (types_count * 4), SMALL);
}

static void instruction_set_case(const target *t, scene *s, rng *r, int number) {
    draw_unit_texels(s, r, number);
    draw_sampler(s, r);
    s->texel_storage.wrapped = one_in(r, 2);
    check_path(t, s, r, t->cpu_path);
}

static void the_chosen_instruction_set_runs(const target *t) {
    for_cases(t, COUNT(unit_types) * 4 * RANKS, instruction_set_case);
}

static void gather_case(const target *t, scene *s, rng *r, int number) {
    atx_type type = number % TYPES;
    int most = 16 / types[type].bytes, choice = number / TYPES % 3;
    int64_t channels = choice == 0 ? 1 : choice == 1 ? most : random_int(r, 2, most);
    draw_texels(s, r, type, channels, 2 + number / (TYPES * 3), SMALL);
    draw_sampler(s, r);
    s->sampler.filter = ATX_LINEAR;
    check_path(t, s, r, ATX_PATH_GATHER);
}

static void full_precision_gathers_from_owned_images(const target *t) {
    for_cases(t, TYPES * 3 * 2, gather_case);
}

static void filter_case(const target *t, scene *s, rng *r, int number) {
    draw_unit_texels(s, r, number);
    s->sampler.precision = s->texel_storage.hint = ATX_FAST;
    s->sampler.coords = (atx_coords)random_int(r, ATX_COORDS_DEFAULT, ATX_NORMALIZED);
    s->sampler.address[0] = one_in(r, 2) ? ATX_CLAMP : ATX_BORDER;
    check_path(t, s, r, ATX_PATH_HARDWARE_FILTER);
}

static void fast_precision_filters_in_hardware(const target *t) {
    for_cases(t, COUNT(unit_types) * 4 * RANKS, filter_case);
}

static void software_case(const target *t, scene *s, rng *r, int number) {
    int rank = 1 + number % RANKS;
    atx_type type = draw_type(r);
    draw_texels(s, r, type, draw_channels(r), rank, SMALL);
    draw_sampler(s, r);
    s->texel_storage.wrapped = rank > 1 || number % 2;
    s->texel_storage.place = draw_placement(r);
    check_path(t, s, r, ATX_PATH_GPU_SOFTWARE);
}

static void wrapped_images_and_rows_take_plain_loads(const target *t) {
    for_cases(t, 24, software_case);
}

static void oversize_case(const target *t, scene *s, rng *r, int number) {
    static const int64_t sizes[][RANKS] = {{300000}, {300000, 2}, {2, 300000}, {2, 2, 70000}};
    const int64_t *size = sizes[number / 2];
    s->texels = grid_random(grid_shape(ATX_F32, 1, size[2] ? 3 : size[1] ? 2 : 1, size), r);
    s->sampler.precision = s->texel_storage.hint = number % 2 ? ATX_FAST : ATX_FULL;
    check_path(t, s, r, ATX_PATH_GPU_SOFTWARE);
}

static void sizes_past_the_unit_take_plain_loads(const target *t) {
    for_cases(t, 8, oversize_case);
}

/* Each is the most that some kind of CUDA array holds on that axis. */
static const int64_t limits[][RANKS] = {{131072},      {131072, 2},   {2, 65536},
                                        {32768, 2},    {2, 32768},    {2, 2, 2048},
                                        {16384, 2, 2}, {2, 2, 16384}, {2, 32768, 2}};

static void limit_case(const target *t, scene *s, rng *r, int number) {
    const int64_t *limit = limits[number / 4];
    int64_t size[RANKS];
    for (int axis = 0; axis < RANKS; axis++)
        size[axis] = limit[axis] + (limit[axis] > 2 && number / 2 % 2);
    s->texels = grid_random(grid_shape(ATX_F32, 1, size[2] ? 3 : size[1] ? 2 : 1, size), r);
    draw_sampler(s, r);
    s->sampler.filter = ATX_LINEAR;
    s->sampler.precision = s->texel_storage.hint = number % 2 ? ATX_FAST : ATX_FULL;
    draw_plain_points(s, r, 1000, ATX_F32);
    scene_check(t, s);
}

static void sizes_at_hardware_limits_keep_their_promise(const target *t) {
    for_cases(t, COUNT(limits) * 4, limit_case);
}

static void a_second_layout_is_reported(const target *t) {
    scene *s = scene_with_texels(ATX_F32, 1, 3, SIZES(20, 17, 9));
    draw_plain_points(s, &(rng){1}, 300, ATX_F32);
    for (atx_precision hint = ATX_FULL; hint <= ATX_FAST; hint++) {
        context_set("a texture that goes against its image's hint");
        s->texel_storage.hint = hint;
        s->sampler.precision = hint == ATX_FULL ? ATX_FAST : ATX_FULL;
        atx_texture_details details = scene_check(t, s);
        CHECK_EQUAL(details.last_path,
                    hint == ATX_FULL ? ATX_PATH_HARDWARE_FILTER : ATX_PATH_GATHER);
        CHECK_TRUE(details.copy_bytes >= (int64_t)grid_bytes(&s->texels));
    }
    scene_free(s);
}

static void details_describe_the_texture(const target *t) {
    scene *s = scene_with_texels(ATX_SNORM16, 3, 3, SIZES(7, 5, 3));
    held_texture held;
    if (hold_texture(t, &s->texels, s->texel_storage, NULL, &held)) {
        atx_texture_details details = texture_details(held.texture);
        CHECK_EQUAL(details.type, ATX_SNORM16);
        CHECK_EQUAL(details.channels, 3);
        CHECK_EQUAL(details.rank, 3);
        for (int axis = 0; axis < 3; axis++)
            CHECK_EQUAL(details.size[axis], s->texels.size[axis]);
        CHECK_TRUE(details.path != ATX_PATH_NONE);
        CHECK_EQUAL(details.last_path, ATX_PATH_NONE);
        CHECK_TRUE(details.reason[0] && memchr(details.reason, 0, sizeof details.reason));
    }
    drop_texture(&held);
    scene_free(s);
}

const test path_tests[] = {
    TEST(details_describe_the_texture, ON_ALL),
    TEST(the_chosen_instruction_set_runs, ON_CPU),
    TEST(full_precision_gathers_from_owned_images, ON_CUDA),
    TEST(fast_precision_filters_in_hardware, ON_CUDA),
    TEST(wrapped_images_and_rows_take_plain_loads, ON_CUDA),
    TEST(sizes_past_the_unit_take_plain_loads, ON_CUDA),
    TEST(a_second_layout_is_reported, ON_CUDA),
    TEST(sizes_at_hardware_limits_keep_their_promise, ON_ALL),
    {0},
};
