/* Warps that average over the footprints of their maps. */
#include <math.h>
#include <string.h>

#include "support/draw_form.h"
#include "support/judge.h"
#include "support/judge_levels.h"
#include "support/twins.h"

static void antialias_case(const target *t, scene *s, rng *r, int number) {
    (void)number;
    check_probed_call(t, s, r, CALL_ANTIALIASED);
}

static void a_warp_averages_the_footprints_of_its_map(const target *t) {
    for_cases(t, 300, antialias_case);
}

static void part_case(const target *t, scene *s, rng *r, int number) {
    (void)number;
    draw_pyramid(s, r, true);
    draw_probed_call(s, r, CALL_ANTIALIASED, draw_result_type(s, r));
    check_output_part(t, s, r);
}

static void antialiased_parts_add_up(const target *t) { for_cases(t, 80, part_case); }

/* The first formula jumps by half the texture, and the steps are under a texel elsewhere. */
static void enlarging_case(const target *t, scene *s, rng *r, int number) {
    static const char *const formulas[] = {"u/2 + floor(2*u)/2, v", "u + 0.01*sin(9*v), 1 - v"};
    s->texels = grid_random(grid_shape(ATX_F32, 1 + number % 4, 2, SIZES(23, 14)), r);
    s->sampler.filter = number / 2 % 2 ? ATX_CATMULL_ROM : ATX_LINEAR;
    s->form.levels = ATX_ALL_LEVELS;
    scene_set_output(s, SIZES(50, 31), ATX_F32);
    scene_add_formula(s, formulas[number % 2], ATX_COORDS_DEFAULT);
    grid plain = scene_run(t, s, NULL);
    s->call = CALL_ANTIALIASED;
    scene_describe(s);
    grid got = scene_run(t, s, NULL);
    /* Each position may be rounded to float32, on slopes of up to 4 a texel. */
    for (int64_t i = 0; got.bytes && plain.bytes && i < grid_values(&got); i++)
        if (!CHECK_NEAR(grid_get(&got, i), grid_get(&plain, i), 2 * 4 * 23 * ULP32 + 2 * 4e-6))
            break;
    grid_free(&got);
    grid_free(&plain);
}

static void neither_enlarging_nor_a_seam_blurs(const target *t) { for_cases(t, 8, enlarging_case); }

enum { BOARD = 256, SQUARE = 8, VIEW = 96, SUBSAMPLES = 32 };

static double square_at(double x, double y) {
    return (double)(((int64_t)floor(x / SQUARE) + (int64_t)floor(y / SQUARE)) & 1);
}

/* The root mean square of the differences from the board's mean over each output texel. */
static double distance_from_board(const grid *got, const double *m) {
    double sum = 0;
    for (int y = 0; got->bytes && y < VIEW; y++)
        for (int x = 0; x < VIEW; x++) {
            double mean = 0;
            for (int j = 0; j < SUBSAMPLES; j++)
                for (int i = 0; i < SUBSAMPLES; i++) {
                    double u = x + (i + 0.5) / SUBSAMPLES, v = y + (j + 0.5) / SUBSAMPLES;
                    double w = m[6] * u + m[7] * v + m[8];
                    mean += square_at((m[0] * u + m[1] * v + m[2]) / w,
                                      (m[3] * u + m[4] * v + m[5]) / w);
                }
            sum += pow(grid_get(got, y * VIEW + x) - mean / (SUBSAMPLES * SUBSAMPLES), 2);
        }
    return got->bytes ? sqrt(sum / (VIEW * VIEW)) : NAN;
}

/* A floor that runs towards the horizon, where an output texel covers many squares. */
static void a_receding_checkerboard_is_close_to_supersampling(const target *t) {
    static const double floor_matrix[9] = {2.9, 0.8, -130, -0.9, 0.3, 260, 0, 0.011, 0.12};
    const double limit = 0.08; /* of the contrast */
    scene *s = scene_with_texels(ATX_F32, 1, 2, SIZES(BOARD, BOARD));
    for (int y = 0; y < BOARD; y++)
        for (int x = 0; x < BOARD; x++)
            grid_set(&s->texels, y * BOARD + x, square_at(x, y));
    s->sampler.address[0] = s->sampler.address[1] = ATX_WRAP;
    s->form.levels = ATX_ALL_LEVELS;
    scene_set_output(s, SIZES(VIEW, VIEW), ATX_F32);
    memcpy(scene_add(s, ATX_MAP_PERSPECTIVE, ATX_TEXEL)->matrix, floor_matrix, sizeof floor_matrix);
    double distance[3];
    for (int way = 0; way < 3; way++) {
        s->call = way ? CALL_ANTIALIASED : CALL_PLAIN;
        s->sampler.anisotropy = way == 1;
        grid got = scene_run(t, s, NULL);
        judge_by_reference(s, &got);
        distance[way] = distance_from_board(&got, floor_matrix);
        grid_free(&got);
    }
    CHECK(distance[2] < limit && distance[1] > distance[2] && distance[0] > 2 * limit,
          "the distances are %g plain, %g trilinear and %g antialiased", distance[0], distance[1],
          distance[2]);
    scene_free(s);
}

/* Normalized coordinates would move a position off a tie, or off a centre and onto a NaN. */
static void antialiasing_moves_no_position_where_nothing_is_reduced(const target *t) {
    enum { SIZE = 100, WIDER = 150 };
    float texels[SIZE], plain[WIDER], smooth[WIDER];
    for (int i = 0; i < SIZE; i++)
        texels[i] = i == 57 ? NAN : (float)i;
    atx_image *image = NULL;
    CHECK_OK(atx_image_create(t->device, &ATX_ARRAY(.data = texels, .rank = 1, .size = {SIZE}),
                              &ATX_IMAGE_OPTIONS(.levels = ATX_ALL_LEVELS), &image));
    for (atx_filter filter = ATX_LINEAR; filter <= ATX_NEAREST; filter++) {
        const int64_t size = filter == ATX_LINEAR ? SIZE : WIDER;
        atx_texture *texture = NULL;
        CHECK_OK(atx_texture_create(image, &ATX_SAMPLER(.filter = filter, .coords = ATX_NORMALIZED),
                                    &texture));
        CHECK_OK(
            atx_warp(texture, NULL, &ATX_ARRAY(.data = plain, .rank = 1, .size = {size}), NULL));
        CHECK_OK(atx_warp(texture, NULL, &ATX_ARRAY(.data = smooth, .rank = 1, .size = {size}),
                          &ATX_OPTIONS(.antialias = 1)));
        for (int i = 0; i < size; i++)
            CHECK(smooth[i] == plain[i] || (isnan(smooth[i]) && isnan(plain[i])),
                  "output %d is %g, not %g", i, smooth[i], plain[i]);
        atx_texture_release(texture);
    }
    atx_image_release(image);
}

const test antialias_tests[] = {
    TEST(a_warp_averages_the_footprints_of_its_map, ON_ALL),
    TEST(antialiased_parts_add_up, ON_ALL),
    TEST(neither_enlarging_nor_a_seam_blurs, ON_ALL),
    TEST(a_receding_checkerboard_is_close_to_supersampling, ON_ALL),
    TEST(antialiasing_moves_no_position_where_nothing_is_reduced, ON_ALL),
    {0},
};
