/* The promises that allow no error at all, and so are stricter than the oracle's bounds. */
#include <string.h>

#include "support/draw.h"
#include "support/judge.h"

/* Runs the scene, and takes over `expected`. */
static void check_gives(const target *t, const scene *s, grid expected, bool identical) {
    scene_describe(s);
    grid result = scene_run(t, s, NULL);
    (identical ? grid_check_identical : grid_check_same)(&result, &expected, "exact result");
    grid_free(&result);
    grid_free(&expected);
}

static grid copy_of(const grid *g) { return grid_crop(g, SIZES(0), g->size); }

/* A snorm type stores -1 in two ways, and a blend gives only one of them. */
static void drop_spare_codes(grid *g) {
    for (int64_t i = 0, n = grid_values(g); i < n; i++)
        grid_set(g, i, grid_get(g, i));
}

static void identity_case(const target *t, scene *s, rng *r, int number) {
    static const char *const formulas[RANKS] = {"u", "u, v", "u, v, w"};
    draw_texture(s, r, draw_scale(r));
    draw_settings(s, r, draw_exact_filter(r), NO_KNOTS);
    draw_special_texels(s, r);
    drop_spare_codes(&s->texels);
    int rank = s->texels.rank;
    scene_set_output(s, s->texels.size, s->texels.type);
    if (number % 4 == 1) {
        scene_add(s, ATX_MAP_IDENTITY, ATX_COORDS_DEFAULT);
    } else if (number % 4 == 2) {
        scene_add_formula(s, formulas[rank - 1], ATX_COORDS_DEFAULT);
    } else if (number % 4 == 3) {
        step *m = scene_add(s, ATX_MAP_AFFINE, ATX_COORDS_DEFAULT);
        for (int axis = 0; axis < rank; axis++)
            m->matrix[axis * (rank + 2)] = 1;
    }
    draw_arrangement(s, r);
    /* An axis that extrapolates is blended even at its centres, which may drop a zero's sign. */
    bool blends = false;
    for (int axis = 0; axis < rank; axis++)
        blends = blends || s->sampler.address[axis] == ATX_EXTRAPOLATE;
    check_gives(t, s, copy_of(&s->texels), !blends);
}

static void an_identity_warp_is_a_copy(const target *t) { for_cases(t, 120, identity_case); }

/* Gives texel `sign * i + shift` for each index i, wrapped. */
static grid moved(const scene *s, const int64_t *sign, const int64_t *shift) {
    grid out = grid_zeros(s->output);
    size_t bytes = (size_t)out.channels * types[out.type].bytes;
    for (int64_t i = 0, count = grid_elements(&out); i < count; i++) {
        int64_t index[ATX_MAX_RANK] = {0};
        grid_index(&out, i, index);
        for (int axis = 0; axis < out.rank; axis++) {
            int64_t n = s->texels.size[axis];
            index[axis] = ((sign[axis] * index[axis] + shift[axis]) % n + n) % n;
        }
        memcpy(out.bytes + i * bytes, s->texels.bytes + grid_element(&s->texels, index) * bytes,
               bytes);
    }
    return out;
}

static void shift_case(const target *t, scene *s, rng *r, int number) {
    static const int64_t reaches[] = {5, 1000, 20000000, 5000000000};
    draw_texture(s, r, SMALL);
    s->sampler.filter = draw_exact_filter(r);
    draw_special_texels(s, r);
    drop_spare_codes(&s->texels);
    draw_output(s, r, s->texels.type, SMALL);
    int rank = s->texels.rank;
    int64_t reach = reaches[number % COUNT(reaches)], shift[ATX_MAX_RANK] = {0};
    s->sampler.coords = one_in(r, 2) ? ATX_TEXEL : ATX_INDEX;
    step *m = scene_add(s, ATX_MAP_AFFINE, ATX_COORDS_DEFAULT);
    for (int axis = 0; axis < rank; axis++) {
        s->sampler.address[axis] = ATX_WRAP;
        shift[axis] = random_int(r, -reach, reach);
        m->matrix[axis * (rank + 2)] = 1;
        m->matrix[axis * (rank + 1) + rank] = (double)shift[axis];
    }
    check_gives(t, s, moved(s, SIZES(1, 1, 1), shift), false);
}

static void whole_texel_shifts_are_exact(const target *t) { for_cases(t, 60, shift_case); }

static void flip_case(const target *t, scene *s, rng *r, int number) {
    static const char *const formulas[RANKS] = {"1 - u", "1 - u, v", "1 - u, v, w"};
    draw_texture(s, r, number % 4 ? SMALL : LARGE);
    draw_settings(s, r, draw_exact_filter(r), MAYBE_KNOTS);
    drop_spare_codes(&s->texels);
    scene_set_output(s, s->texels.size, s->texels.type);
    scene_add_formula(s, formulas[s->texels.rank - 1], ATX_COORDS_DEFAULT);
    check_gives(t, s, moved(s, SIZES(-1, 1, 1), SIZES(-1, 0, 0)), false);
}

static void a_linear_formula_flips_exactly(const target *t) { for_cases(t, 40, flip_case); }

static grid centres_of(const grid *texels, atx_type type) {
    int rank = texels->rank;
    grid points = grid_zeros(grid_shape(type, rank, rank, texels->size));
    for (int64_t i = 0, count = grid_elements(texels); i < count; i++) {
        int64_t index[ATX_MAX_RANK] = {0};
        grid_index(texels, i, index);
        for (int axis = 0; axis < rank; axis++)
            grid_set(&points, i * rank + axis, (double)index[axis] + 0.5);
    }
    return points;
}

/* Random bytes hold signalling NaNs, subnormals and the spare snorm code. */
static void bits_case(const target *t, scene *s, rng *r, int number) {
    int64_t channels = draw_channels(r);
    draw_texels(s, r, number % TYPES, channels, 1 + number / TYPES % RANKS, SMALL);
    for (size_t i = 0; i < grid_bytes(&s->texels); i++)
        s->texels.bytes[i] =
            (unsigned char)(one_in(r, 2) ? random_bits(r) : PICK(r, ((uint8_t[]){0, 0x80, 0xff})));
    s->sampler.filter = ATX_NEAREST;
    draw_arrangement(s, r);
    if (number < TYPES * RANKS)
        scene_set_output(s, s->texels.size, s->texels.type);
    else
        scene_set_points(s, centres_of(&s->texels, ATX_F32), s->texels.type);
    check_gives(t, s, copy_of(&s->texels), true);
}

static void nearest_copies_bits(const target *t) { for_cases(t, TYPES * RANKS * 2, bits_case); }

static void fill_with(grid *g, double value) {
    for (int64_t i = 0, n = grid_values(g); i < n; i++)
        grid_set(g, i, value);
}

static void constant_case(const target *t, scene *s, rng *r, int number) {
    atx_type type = number % TYPES;
    int64_t channels = draw_channels(r);
    draw_texels(s, r, type, channels, (int)random_int(r, 1, RANKS), SMALL);
    draw_sampler(s, r);
    if (s->sampler.filter == ATX_LINEAR)
        draw_settings(s, r, ATX_LINEAR, MAYBE_KNOTS);
    double constant = value_random(type, r);
    fill_with(&s->texels, constant);
    s->sampler.border = constant;
    s->sampler.channel_border = NULL;
    atx_type result = one_in(r, 2) ? type : one_in(r, 2) ? ATX_F32 : ATX_F64;
    draw_points(s, r, result, SMALL, false);
    draw_arrangement(s, r);
    grid expected = grid_zeros(s->output);
    fill_with(&expected, constant);
    check_gives(t, s, expected, false);
}

static void a_constant_stays_constant(const target *t) { for_cases(t, TYPES * 10, constant_case); }

static grid converted(const grid *g, atx_type type) {
    grid out = grid_zeros(grid_shape(type, g->channels, g->rank, g->size));
    for (int64_t i = 0, n = grid_values(g); i < n; i++)
        grid_set(&out, i, grid_get(g, i));
    return out;
}

static void every_code_case(const target *t, scene *s, rng *r, int number) {
    static const atx_type narrow[] = {ATX_F16, ATX_UNORM8, ATX_SNORM8, ATX_UNORM16, ATX_SNORM16,
                                      ATX_U8,  ATX_I8,     ATX_U16,    ATX_I16,     ATX_BF16};
    atx_type type = narrow[number / 4], wide = number % 2 ? ATX_F64 : ATX_F32;
    int bytes = types[type].bytes, side = bytes == 1 ? 16 : 256, channels = one_in(r, 2) ? 1 : 4;
    grid codes = grid_zeros(grid_shape(type, channels, 2, SIZES(side, side / channels)));
    for (int64_t i = 0; i < grid_values(&codes); i++)
        memcpy(codes.bytes + i * bytes, bytes == 1 ? (void *)&(uint8_t){i} : &(uint16_t){i}, bytes);
    bool widen = number / 2 % 2;
    s->texels = converted(&codes, wide);
    if (widen) {
        grid_free(&s->texels);
        s->texels = copy_of(&codes);
    }
    s->sampler.filter = (atx_filter)random_int(r, ATX_LINEAR, ATX_NEAREST);
    scene_set_output(s, codes.size, widen ? wide : type);
    check_gives(t, s, converted(&codes, s->output.type), false);
    grid_free(&codes);
}

static void every_narrow_value_converts_exactly_both_ways(const target *t) {
    for_cases(t, 10 * 4, every_code_case);
}

/* Each midpoint between two 16-bit values, and its neighbours. An f64 must be rounded only once. */
static void check_midpoints(const target *t, atx_type type, int finite_codes) {
    for (int wide = 0; wide < 2; wide++) {
        scene *s = scene_new();
        s->texels = grid_zeros(grid_shape(wide ? ATX_F64 : ATX_F32, 1, 2, SIZES(finite_codes, 3)));
        for (int code = 0; code < finite_codes; code++) {
            double low = value_load(type, &(uint16_t){code});
            double middle = (low + value_step(type, low) / 2) * (code % 3 ? 1 : -1);
            for (int side = -1; side <= 1; side++)
                grid_set(&s->texels, (side + 1) * finite_codes + code,
                         middle + side * value_step(s->texels.type, fabs(middle)));
        }
        scene_set_output(s, s->texels.size, type);
        context_set("midpoints");
        check_gives(t, s, converted(&s->texels, type), false);
        scene_free(s);
    }
}

static void f16_results_round_to_nearest_even(const target *t) {
    check_midpoints(t, ATX_F16, 0x7c00);
}

static void bf16_results_round_to_nearest_even(const target *t) {
    check_midpoints(t, ATX_BF16, 0x7f80);
}

/* Warps a 1-D ramp, whose texel i holds i, and expects whole numbers. */
static void check_ramp(const target *t, atx_type type, atx_filter filter, const char *formula,
                       atx_coords coords, int count, const double *expected) {
    scene *s = scene_new();
    s->texels = grid_zeros(grid_shape(type, 1, 1, SIZES(100)));
    for (int i = 0; i < 100; i++)
        grid_set(&s->texels, i, i);
    s->sampler.filter = filter;
    s->sampler.address[0] = ATX_WRAP;
    scene_set_output(s, SIZES(count), type);
    scene_add_formula(s, formula, coords);
    context_set("%s on a ramp", formula);
    check_gives(t, s, grid_of(s->output, expected), false);
    scene_free(s);
}

static const atx_type both_blends[] = {ATX_U8, ATX_F32, ATX_I32, ATX_F64};

static void ties_and_shifts_survive_terms_that_cancel(const target *t) {
    double flipped[30], shifted[100];
    for (int i = 0; i < 30; i++) {
        const int texel = 100 * (59 - 2 * i) / 60;
        flipped[i] = texel;
    }
    for (int i = 0; i < 100; i++)
        shifted[i] = (i + 43) % 100;
    for (int i = 0; i < COUNT(both_blends); i++) {
        check_ramp(t, both_blends[i], ATX_NEAREST, "1 - u", ATX_NORMALIZED, 30, flipped);
        check_ramp(t, both_blends[i], ATX_LINEAR, "u - 57/W", ATX_NORMALIZED, 100, shifted);
    }
}

static void whole_powers_are_exact(const target *t) {
    for (int i = 0; i < COUNT(both_blends); i++) {
        const atx_type type = both_blends[i];
        check_ramp(t, type, ATX_LINEAR, "floor(2^x)", ATX_INDEX, 7, VALUES(1, 2, 4, 8, 16, 32, 64));
        check_ramp(t, type, ATX_LINEAR, "abs((-3)^x)", ATX_INDEX, 5, VALUES(1, 3, 9, 27, 81));
        check_ramp(t, type, ATX_LINEAR, "floor(64*2^-x)", ATX_INDEX, 4, VALUES(64, 32, 16, 8));
    }
}

/* Positions are in eighths, so that adding whole periods rounds nothing. */
static void periodic_case(const target *t, scene *s, rng *r, int number) {
    const atx_address mode = ATX_WRAP + number % 3;
    draw_texture(s, r, SMALL);
    const int rank = s->texels.rank;
    s->sampler =
        ATX_SAMPLER(.coords = ATX_INDEX, .filter = draw_filter(r), .address = ATX_EVERY_AXIS(mode));
    grid points = grid_zeros(grid_shape(one_in(r, 2) ? ATX_F32 : ATX_F64, rank, 1, SIZES(200)));
    for (int64_t i = 0; i < grid_values(&points); i++)
        grid_set(&points, i, (double)random_int(r, -16, 8 * s->texels.size[i % rank] + 16) / 8);
    scene_set_points(s, points, ATX_F32);
    scene_describe(s);
    grid expected = scene_run(t, s, NULL);
    for (int64_t i = 0; i < grid_values(&points); i++) {
        const int64_t size = s->texels.size[i % rank];
        const int64_t period = mode == ATX_WRAP ? size : 2 * size - (mode == ATX_MIRROR ? 0 : 2);
        grid_set(&s->points, i,
                 grid_get(&s->points, i) + (double)(period * random_int(r, -99, 99)));
    }
    grid got = scene_run(t, s, NULL);
    grid_check_same(&got, &expected, "some periods away");
    grid_free(&got);
    grid_free(&expected);
}

static void the_repeating_modes_are_periodic(const target *t) { for_cases(t, 150, periodic_case); }

const test exact_tests[] = {
    TEST(an_identity_warp_is_a_copy, ON_ALL),
    TEST(whole_texel_shifts_are_exact, ON_ALL),
    TEST(a_linear_formula_flips_exactly, ON_ALL),
    TEST(nearest_copies_bits, ON_ALL),
    TEST(the_repeating_modes_are_periodic, ON_ALL),
    TEST(a_constant_stays_constant, ON_ALL),
    TEST(every_narrow_value_converts_exactly_both_ways, ON_ALL),
    TEST(f16_results_round_to_nearest_even, ON_ALL),
    TEST(bf16_results_round_to_nearest_even, ON_ALL),
    TEST(ties_and_shifts_survive_terms_that_cancel, ON_ALL),
    TEST(whole_powers_are_exact, ON_ALL),
    {0},
};
