/* The precision texture-unit. tests/texture_unit holds atx_sample to the hardware; these hold every
 * other call, layout and target to the portable code's atx_sample. */
#include <math.h>
#include <string.h>

#include "support/draw.h"
#include "support/judge.h"
#include "support/probing.h"

static const atx_type unit_types[] = {ATX_F32,    ATX_F16,    ATX_U8,      ATX_U16,
                                      ATX_UNORM8, ATX_SNORM8, ATX_UNORM16, ATX_SNORM16};

static void draw_unit_sampler(scene *s, rng *r) {
    static const atx_address modes[] = {ATX_CLAMP, ATX_BORDER, ATX_WRAP, ATX_MIRROR};
    draw_sampler(s, r);
    s->sampler.precision = ATX_TEXTURE_UNIT;
    for (int a = 0; a < s->texels.rank; a++)
        s->sampler.address[a] =
            modes[random_int(r, 0, s->sampler.coords == ATX_NORMALIZED ? 3 : 1)];
}

static void draw_unit_texture(scene *s, rng *r, scale how) {
    const bool common = one_in(r, 3); /* those with kernels of their own */
    const atx_type type = !common ? PICK(r, unit_types) : one_in(r, 2) ? ATX_F32 : ATX_UNORM8;
    const int64_t channels = !common ? random_int(r, 1, 4) : type == ATX_F32 ? 1 : 4;
    draw_texels(s, r, type, channels, (int)random_int(r, 1, RANKS), how);
    draw_unit_sampler(s, r);
}

static void any_call_case(const target *t, scene *s, rng *r, int number) {
    const scale how = draw_scale(r);
    draw_unit_texture(s, r, how);
    if (number % 4 == 0)
        draw_special_texels(s, r);
    draw_call(s, r, draw_result_type(s, r), how);
    draw_arrangement(s, r);
    scene_check_bits(t, s);
}

static void unit_bits_are_the_same_for_every_call_and_layout(const target *t) {
    for_cases(t, 600, any_call_case);
}

/* A matrix of eighths, on a size that is a power of two, has positions that float32 holds. */
static void exact_warp_case(const target *t, scene *s, rng *r, int number) {
    (void)number;
    s->texels = grid_random(grid_shape(PICK(r, unit_types), 4, 2, SIZES(16, 8)), r);
    draw_unit_sampler(s, r);
    step *map = scene_add(s, ATX_MAP_AFFINE, ATX_TEXEL);
    for (int i = 0; i < 6; i++)
        map->matrix[i] = (double)random_int(r, -12, 12) / 8;
    scene_set_output(s, SIZES(21, 9), ATX_F32);
    scene_describe(s);
    grid warped = scene_run(t, s, NULL);

    grid points = grid_zeros(grid_shape(ATX_F32, 2, 2, s->output.size));
    for (int64_t i = 0; i < grid_values(&points); i++) {
        const int64_t x = i / 2 % 21, y = i / 2 / 21, size = s->texels.size[i % 2];
        const double *row = map->matrix + i % 2 * 3;
        const double at = row[0] * ((double)x + 0.5) + row[1] * ((double)y + 0.5) + row[2];
        grid_set(&points, i, from_normalized(at / (double)size, s->sampler.coords, size));
    }
    s->steps = 0;
    scene_set_points(s, points, ATX_F32);
    judge_by_reference(s, &warped);
    grid_free(&warped);
}

static void a_unit_warp_samples_at_its_positions(const target *t) {
    for_cases(t, 60, exact_warp_case);
}

static const struct {
    int call, channels;
    atx_type type; /* or -1 for any, under any filter */
} kernel_calls[] = {{SAMPLE, 1, -1},         {SAMPLE_V, 4, -1},      {MANY, 1, -1},
                    {MANY_V, 4, -1},         {EVAL_F32, 4, -1},      {EVAL_F64, 4, -1},
                    {TYPED_F32, 1, ATX_F32}, {TYPED_U8_V, 4, ATX_U8}};

static void kernel_case(const target *t, scene *s, rng *r, int number) {
    const int which = number % COUNT(kernel_calls), width = kernel_calls[which].channels;
    const bool typed = kernel_calls[which].type >= 0;
    const int rank = (int)random_int(r, 1, RANKS);
    draw_texels(s, r, typed ? kernel_calls[which].type : PICK(r, unit_types), width, rank, SMALL);
    draw_unit_sampler(s, r);
    s->sampler.filter = typed ? ATX_LINEAR : s->sampler.filter;
    s->texel_storage = (keeping){.wrapped = one_in(r, 3), .place = draw_placement(r)};
    draw_plain_points(s, r, 200, ATX_F32);
    grid numbers = probe_rows(PROBE_NUMBERS(rank), 200), results = probe_rows(width, 200);
    for (int64_t i = 0; i < grid_values(&s->points); i++) {
        const float number_given = (float)(grid_get(&s->points, i) / PROBE_FACTOR);
        grid_set(&numbers, i / rank * PROBE_NUMBERS(rank) + i % rank, number_given);
        grid_set(&s->points, i, number_given * PROBE_FACTOR);
    }
    scene_describe(s);
    probe p = {.call = kernel_calls[which].call, .rank = rank, .width = width};
    context_add("\n    call %d", p.call);
    held_texture held;
    if (hold_texture(t, &s->texels, s->texel_storage, &s->sampler, &held) &&
        CHECK_OK(atx_texture_view(held.texture, &p.views[0]))) {
        p.views[1] = p.views[0];
        run_probe(t, p, &numbers, &results); /* the rule is exact, so a build with no FMA is too */
        grid got = grid_zeros(s->output);
        for (int64_t i = 0; i < grid_values(&got); i++)
            grid_set(&got, i, grid_get(&results, i));
        judge_by_reference(s, &got);
        grid_free(&got);
    }
    drop_texture(&held);
    grid_free(&numbers);
    grid_free(&results);
}

static void a_kernel_has_the_units_bits(const target *t) { for_cases(t, 240, kernel_case); }

static double sampled_border(const target *t, atx_type type, double border) {
    scene *s = scene_with_texels(type, 1, 2, SIZES(4, 4));
    s->sampler = ATX_SAMPLER(.precision = ATX_TEXTURE_UNIT, .address = {ATX_BORDER, ATX_BORDER},
                             .border = border);
    scene_set_points(s, grid_of(grid_shape(ATX_F32, 2, 1, SIZES(1)), VALUES(-3, 1)), ATX_F32);
    grid result = scene_run(t, s, NULL);
    const double value = result.bytes ? grid_get(&result, 0) : NAN;
    grid_free(&result);
    scene_free(s);
    return value;
}

/* The values are those of an H200. */
static void the_units_border_is_rounded_to_the_texel_type(const target *t) {
    CHECK_EQUAL(sampled_border(t, ATX_F32, 0.3), 0.3F);
    CHECK_EQUAL(sampled_border(t, ATX_F16, 0.3), 1228 / 4096.0);
    CHECK_EQUAL(sampled_border(t, ATX_F16, -1e9), -65504);
    CHECK_EQUAL(sampled_border(t, ATX_UNORM8, 12.5000002 / 255), (float)(12 / 255.0));
    CHECK_EQUAL(sampled_border(t, ATX_UNORM8, 0.303), (float)(77 / 255.0));
    CHECK_EQUAL(sampled_border(t, ATX_UNORM8, 7), 1);
    CHECK_EQUAL(sampled_border(t, ATX_SNORM16, -0.3), (float)(-9830 / 32767.0));
    CHECK_EQUAL(sampled_border(t, ATX_U8, 99.6), 100);
}

/* Layers and orders are around the rule, and not part of it. */
static void the_unit_takes_layers_and_orders(const target *t) {
    rng r = {5};
    enum { POINTS = 50, LAYERS = 3 };
    grid stack = grid_random(grid_shape(ATX_UNORM8, 4, 3, SIZES(6, 5, LAYERS)), &r);
    const double borders[] = {0.2, 0.4, 0.6, 0.8}, stored_borders[] = {0.6, 0.4, 0.2, 0.8};
    atx_sampler sampler = ATX_SAMPLER(.precision = ATX_TEXTURE_UNIT, .address = {ATX_BORDER},
                                      .channel_border = borders);
    float points[POINTS][3], got[POINTS][4] = {0}, expected[4] = {0};
    for (int i = 0; i < POINTS * 3; i++)
        points[i / 3][i % 3] = i % 3 == 2 ? (float)(i / 3 % LAYERS) : (float)random_real(&r, -1, 7);
    atx_array texels = grid_array(&stack);
    texels.order = ATX_ORDER_BGRA;
    atx_image *image = NULL;
    atx_texture *texture = NULL;
    CHECK_OK(atx_image_create(t->device, &texels, &ATX_IMAGE_OPTIONS(.layered = 1), &image));
    CHECK_OK(atx_texture_create(image, &sampler, &texture));
    CHECK_OK(atx_sample(texture,
                        &ATX_ARRAY(.data = points, .rank = 1, .size = {POINTS}, .channels = 3),
                        &ATX_ARRAY(.data = got, .rank = 1, .size = {POINTS}, .channels = 4), NULL));
    sampler.channel_border = stored_borders;
    for (int i = 0; i < POINTS; i++) {
        grid layer = grid_crop(&stack, SIZES(0, 0, i % LAYERS), SIZES(6, 5, 1));
        layer.rank = 2;
        held_texture one;
        if (hold_texture(&reference, &layer, (keeping){.wrapped = true}, &sampler, &one))
            CHECK_OK(atx_sample(
                one.texture, &ATX_ARRAY(.data = points[i], .rank = 1, .size = {1}, .channels = 2),
                &ATX_ARRAY(.data = expected, .rank = 1, .size = {1}, .channels = 4), NULL));
        for (int c = 0; c < 4; c++)
            CHECK_EQUAL(got[i][c], expected[c == 3 ? 3 : 2 - c]);
        drop_texture(&one);
        grid_free(&layer);
    }
    atx_texture_release(texture);
    atx_image_release(image);
    grid_free(&stack);
}

static void check_refused(const target *t, atx_array texels, int levels, atx_sampler sampler,
                          const char *words) {
    static char zeros[1 << 18];
    texels.data = zeros;
    sampler.precision = ATX_TEXTURE_UNIT;
    atx_image *image = NULL;
    atx_texture *texture = NULL;
    context_set("%s", words);
    CHECK_OK(atx_image_create(t->device, &texels,
                              &ATX_IMAGE_OPTIONS(.levels = levels, .precision = ATX_TEXTURE_UNIT),
                              &image));
    CHECK_ERROR(atx_texture_create(image, &sampler, &texture), ATX_ERROR_UNSUPPORTED, words);
    CHECK_TRUE(strstr(atx_last_error(), "use the precision full"));
    atx_image_release(image);
}

static void what_the_unit_cannot_do_is_refused(const target *t) {
    const atx_array flat = ATX_ARRAY(.rank = 2, .size = {4, 4});
    const atx_sampler usual = ATX_SAMPLER(.filter = ATX_LINEAR);
    check_refused(t, flat, 1, ATX_SAMPLER(.filter = ATX_BSPLINE), "bspline");
    check_refused(t, flat, 1, ATX_SAMPLER(.coords = ATX_GRID), "grid");
    check_refused(t, flat, 1, ATX_SAMPLER(.address = {ATX_CLAMP, ATX_WRAP}),
                  "normalized address[1]");
    check_refused(t, flat, 1, ATX_SAMPLER(.coords = ATX_NORMALIZED, .address = {ATX_MIRROR_101}),
                  "mirror-101");
    check_refused(t, flat, 1, ATX_SAMPLER(.address = {ATX_FILL}), "fill");
    check_refused(t, flat, 1, ATX_SAMPLER(.address = {ATX_CROP}), "crop");
    check_refused(t, flat, 1, ATX_SAMPLER(.coords = ATX_NORMALIZED, .address = {ATX_WRAP_101}),
                  "wrap-101");
    check_refused(t, flat, 1, ATX_SAMPLER(.filter = ATX_NEAREST, .ties = ATX_TIES_EVEN), "ties");
    check_refused(t, flat, 1, ATX_SAMPLER(.nan_is_outside = 1), "nan_is_outside");
    check_refused(t, flat, 2, usual, "mip levels");
    check_refused(t, ATX_ARRAY(.rank = 4, .size = {2, 2, 2, 2}), 1, usual, "rank 4");
    check_refused(t, ATX_ARRAY(.rank = 1, .size = {4}, .channels = 5), 1, usual, "channels 5");
    check_refused(t, ATX_ARRAY(.type = ATX_U8, .rank = 1, .size = {131073}), 1, usual, "131073");
    static const atx_type others[] = {ATX_F64, ATX_I32, ATX_I16, ATX_BF16, ATX_SRGB8, ATX_UNORM565};
    for (int i = 0; i < COUNT(others); i++)
        check_refused(t, ATX_ARRAY(.type = others[i], .rank = 2, .size = {4, 4}), 1, usual,
                      atx_type_name(others[i]));
}

static void calls_that_the_unit_lacks_are_refused(const target *t) {
    float texels[4] = {0}, one = 0.5F, out[4];
    const atx_array line = ATX_ARRAY(.data = texels, .rank = 1, .size = {4});
    const atx_array point = ATX_ARRAY(.data = &one, .rank = 1, .size = {1});
    const atx_array value = ATX_ARRAY(.data = out, .rank = 1, .size = {1});
    const atx_array row = ATX_ARRAY(.data = out, .rank = 1, .size = {4});
    atx_image *image = NULL;
    atx_texture *unit = NULL, *full = NULL;
    CHECK_OK(atx_image_create(t->device, &line, NULL, &image));
    CHECK_OK(atx_texture_create(image, &ATX_SAMPLER(.precision = ATX_TEXTURE_UNIT), &unit));
    CHECK_OK(atx_texture_create(image, NULL, &full));
    CHECK_ERROR(atx_gradient(unit, &point, NULL, &value, NULL), ATX_ERROR_UNSUPPORTED,
                "derivatives full");
    CHECK_ERROR(atx_adjoint(unit, &point, &point, &row, NULL), ATX_ERROR_UNSUPPORTED,
                "adjoint full");
    CHECK_ERROR(atx_resize(unit, &row, NULL), ATX_ERROR_UNSUPPORTED, "resize full");
    CHECK_ERROR(atx_sample_lod(unit, &point, &point, &value, NULL), ATX_ERROR_UNSUPPORTED,
                "levels full");
    CHECK_ERROR(atx_warp(unit, NULL, &row, &ATX_OPTIONS(.antialias = 1)), ATX_ERROR_UNSUPPORTED,
                "antialiasing full");
    CHECK_ERROR(atx_warp(unit, NULL, &row, &ATX_OPTIONS(.source_part = &ATX_PART(.whole = {9}))),
                ATX_ERROR_UNSUPPORTED, "source_part full");
    CHECK_ERROR(atx_warp(full, &ATX_MAP(.kind = ATX_MAP_FIELD, .field = unit), &row, NULL),
                ATX_ERROR_UNSUPPORTED, "map.field full");
    atx_texture_release(unit);
    atx_texture_release(full);
    atx_image_release(image);
}

static atx_texture_details details_on(const target *t, atx_type type, bool wrapped) {
    scene *s = scene_with_texels(type, 1, 3, SIZES(5, 4, 3));
    s->sampler.precision = ATX_TEXTURE_UNIT;
    held_texture held;
    atx_texture_details details = {0};
    if (hold_texture(t, &s->texels, (keeping){.wrapped = wrapped}, &s->sampler, &held))
        details = texture_details(held.texture);
    drop_texture(&held);
    scene_free(s);
    return details;
}

static void an_h100_uses_its_own_unit(const target *t) {
    atx_device_details device = ATX_DEVICE_DETAILS();
    CHECK_OK(atx_device_info(t->device, &device));
    if (!strstr(device.description, "H100")) {
        check_skip("h100", "the card is not an H100");
        return;
    }
    for (int i = 0; i < COUNT(unit_types); i++) {
        const atx_texture_details details = details_on(t, unit_types[i], false);
        CHECK(details.path == ATX_PATH_HARDWARE_FILTER, "%s: %s", atx_type_name(unit_types[i]),
              details.reason);
    }
    CHECK_TRUE(strstr(details_on(t, ATX_F32, true).reason, "emulated"));
    target emulating = *t;
    CHECK_ERROR(open_with("ANYTEX_TEXTURE_UNIT", "yes", t->device_name, &emulating.device),
                ATX_ERROR_ARGUMENT, "ANYTEX_TEXTURE_UNIT emulate");
    CHECK_OK(open_with("ANYTEX_TEXTURE_UNIT", "emulate", t->device_name, &emulating.device));
    const atx_texture_details details = details_on(&emulating, ATX_F32, false);
    CHECK_TRUE(details.path == ATX_PATH_GATHER && strstr(details.reason, "ANYTEX_TEXTURE_UNIT"));
    atx_device_release(emulating.device);
}

/* These have kernels of their own, which NVRTC makes. */
static void a_compiled_formula_has_the_units_bits(const target *t) {
    target fusing = *t;
    if (!CHECK_OK(target_open(t, true, &fusing.device)))
        return;
    rng r = {3};
    scene *s = scene_with_texels(ATX_UNORM8, 4, 2, SIZES(37, 29));
    s->sampler = ATX_SAMPLER(.precision = ATX_TEXTURE_UNIT, .coords = ATX_NORMALIZED,
                             .address = {ATX_WRAP, ATX_MIRROR});
    scene_set_output(s, SIZES(70, 45), ATX_UNORM8);
    draw_plain_map(s, &r, ATX_MAP_FORMULA);
    atx_texture_details details;
    grid result = scene_run(&fusing, s, &details);
    judge_by_reference(s, &result);
    if (!details.last_fused)
        check_skip("nvrtc", "NVRTC did not compile the formula");
    grid_free(&result);
    scene_free(s);
    atx_device_release(fusing.device);
}

const test unit_tests[] = {
    TEST(unit_bits_are_the_same_for_every_call_and_layout, ON_ALL),
    TEST(a_unit_warp_samples_at_its_positions, ON_ALL),
    TEST(a_kernel_has_the_units_bits, ON_ALL),
    TEST(the_units_border_is_rounded_to_the_texel_type, ON_ALL),
    TEST(the_unit_takes_layers_and_orders, ON_ALL),
    TEST(what_the_unit_cannot_do_is_refused, ON_ALL),
    TEST(calls_that_the_unit_lacks_are_refused, ON_ALL),
    TEST(an_h100_uses_its_own_unit, ON_CUDA),
    TEST(a_compiled_formula_has_the_units_bits, ON_CUDA),
    {0},
};
