/* Mip levels, the calls that read them, and antialiased warps. */
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "oracle/levels.h"
#include "support/draw_form.h"
#include "support/judge.h"
#include "support/judge_levels.h"
#include "support/twins.h"

static bool hold_scene(const target *t, const scene *s, held_texture *held) {
    scene_describe(s);
    return hold_texture_as(t, &s->texels, &s->form, s->texel_storage, &s->sampler, held);
}

/* ---- The levels themselves ---- */

/* A mean has the error of a resize, with up to four taps on each axis. */
static void judge_means(const scene *s, const grid *before, const grid *level) {
    texel_format f = s->form.format;
    grid decoded = format_decode(f, before), means = level_means(&decoded, scene_rank(s));
    double largest = 0, ulp = !f.coded && blends_in_f64(level->type, level->type) ? ULP64 : ULP32;
    for (int64_t i = 0; i < grid_values(&decoded); i++)
        largest = fmax(largest, fabs(grid_get(&decoded, i)));
    double error = largest * (6 * scene_rank(s) * ulp + (f.coded == ATX_SRGB8 ? 3.5e-7 : 0));
    for (int64_t i = 0; i < grid_values(&means); i++) {
        double mean = grid_get(&means, i);
        if (!CHECK(format_allows(f, level, i, mean - error, mean + error),
                   "%s of the level %d wide holds %.12g, for a mean of %.12g",
                   grid_where(&means, i), (int)level->size[0],
                   f.coded ? code_at(f, level, i) : grid_get(level, i), mean))
            break;
    }
    grid_free(&decoded);
    grid_free(&means);
}

static void mean_case(const target *t, scene *s, rng *r, int number) {
    int64_t size[ATX_MAX_RANK] = {0};
    int rank = 1 + number % RANKS;
    atx_type type = number / RANKS % ALL_TYPES;
    s->form.format =
        format_of(type, one_in(r, 2) ? (atx_order)random_int(r, 0, ALL_ORDERS - 1) : 0);
    if (!format_is_valid(s->form.format))
        s->form.format.order = ATX_AS_STORED;
    draw_size(r, rank, one_in(r, 40) ? LARGE : SMALL, size);
    for (int axis = 0, even = one_in(r, 3); even && axis < rank; axis++)
        size[axis] = (size[axis] + 3) / 4 * 4;
    s->form.layered = one_in(r, 3);
    size[rank] = 3;
    int64_t channels = random_int(r, 1, type == ATX_SRGB8 ? 4 : 6);
    s->texels = grid_random(
        format_shape(s->form.format, grid_shape(type, channels, rank + s->form.layered, size)), r);
    draw_generated_levels(s, r);
    draw_places(s, r);
    held_texture held = {0}, portable = {0};
    if (hold_scene(t, s, &held) &&
        hold_texture_as(&reference, &s->texels, &s->form, (storage){0}, NULL, &portable) &&
        CHECK_EQUAL(texture_details(held.texture).levels, scene_levels(s))) {
        grid before = read_level(s, held.image, 0);
        grid_check_identical(&before, &s->texels, "the first level");
        for (int k = 1; k < scene_levels(s) && before.bytes; k++) {
            grid level = read_level(s, held.image, k), expected = read_level(s, portable.image, k);
            if (level.bytes)
                judge_means(s, &before, &level);
            grid_check_same(&level, &expected, "against the portable code");
            grid_free(&expected);
            grid_free(&before);
            before = level;
        }
        grid_free(&before);
    }
    drop_texture(&held);
    drop_texture(&portable);
}

static void generated_levels_are_area_means(const target *t) {
    for_cases(t, 4 * RANKS * ALL_TYPES, mean_case);
}

/* A ramp that holds its own texel coordinate reads as that, at the middle of every level. A texel
 * of an odd level covers parts of its neighbours, which moves it by up to an eighth of one of
 * theirs. */
static void odd_sizes_cause_no_shift(const target *t) {
    static const int sizes[] = {3, 7, 45, 63, 101, 255};
    for (int i = 0; i < COUNT(sizes); i++) {
        int n = sizes[i];
        scene *s = scene_with_texels(ATX_F32, 1, 1, SIZES(n));
        for (int x = 0; x < n; x++)
            grid_set(&s->texels, x, x + 0.5);
        s->form.levels = ATX_ALL_LEVELS;
        s->call = CALL_LOD;
        scene_set_points(s, grid_of(grid_shape(ATX_F32, 1, 1, SIZES(2)), VALUES(n / 2.0, 0.75 * n)),
                         ATX_F32);
        s->detail = grid_zeros(grid_shape(ATX_F32, 1, 1, SIZES(1)));
        for (int k = 0; k < scene_levels(s); k++) {
            context_set("level %d of %d texels", k, n);
            grid_set(&s->detail, 0, k);
            grid got = scene_run(t, s, NULL);
            if (got.bytes)
                CHECK_NEAR(grid_get(&got, 0), n / 2.0, 2e-6 * n);
            if (got.bytes && n >> k > 1)
                CHECK_NEAR(grid_get(&got, 1), 0.75 * n, (double)n / (n >> k) / 8);
            grid_free(&got);
        }
        scene_free(s);
    }
}

static void srgb_levels_average_light(const target *t) {
    scene *s = scene_new();
    s->texels = grid_of(grid_shape(ATX_U8, 4, 1, SIZES(2)), VALUES(0, 255, 0, 0, 255, 255, 0, 254));
    s->form = (image_form){.format.coded = ATX_SRGB8, .levels = 2};
    held_texture held;
    if (hold_scene(t, s, &held)) {
        grid got = read_level(s, held.image, 1), expected = grid_of(got, VALUES(188, 255, 0, 127));
        grid_check_identical(&got, &expected, "the mean");
        grid_free(&got);
        grid_free(&expected);
    }
    drop_texture(&held);
    scene_free(s);
}

static void draw_pyramid(scene *s, rng *r, bool any_format) {
    draw_texture(s, r, one_in(r, 40) ? LARGE : one_in(r, 8) ? TINY : SMALL);
    draw_settings(s, r, draw_filter(r), NO_KNOTS);
    if (any_format)
        draw_format(s, r);
    draw_levels(s, r);
    draw_places(s, r);
}

static void update_case(const target *t, scene *s, rng *r, int number) {
    draw_pyramid(s, r, true);
    if (number % 3 == 0 && !s->form.format.coded)
        s->sampler = ATX_SAMPLER(.filter = ATX_SPLINE);
    draw_probed_call(s, r, CALL_LOD, ATX_F32);
    check_update(t, s, r);
}

static void an_update_refreshes_generated_levels_only(const target *t) {
    for_cases(t, 120, update_case);
}

/* A wrapped level changes in place, and an owned one through its own image. */
static void level_update_case(const target *t, scene *s, rng *r, int number) {
    draw_texels(s, r, draw_type(r), 2, 2, LARGE);
    s->sampler.filter = number / 2 % 2 ? ATX_SPLINE : ATX_LINEAR;
    s->form.levels = 3;
    for (int k = 1; k < 3; k++)
        s->form.supplied[k - 1] = grid_random(level_shape(&s->texels, 2, k), r);
    s->texel_storage.wrapped = number % 2;
    draw_plain_points(s, r, 200, ATX_F32);
    s->call = CALL_LOD;
    s->detail = grid_of(grid_shape(ATX_F32, 1, 1, SIZES(1)), VALUES(1.25));
    scene_describe(s);
    rig held;
    atx_image *one = NULL;
    if (rig_open(&held, t, s) && CHECK_OK(atx_image_level(held.source.image, 1, &one))) {
        grid *level = &s->form.supplied[0];
        grid_free(level);
        *level = grid_random(*level, r);
        atx_array array = grid_array(level);
        if (s->texel_storage.wrapped)
            buffer_write(&held.source.level_memory[0], level);
        CHECK_OK(s->texel_storage.wrapped ? atx_image_update(held.source.image, NULL, NULL, NULL)
                                          : atx_image_update(one, NULL, &array, NULL));
        grid got = rig_run(&held, NULL), read = read_level(s, held.source.image, 1);
        judge_by_reference(s, &got);
        grid_check_identical(&read, level, "the level");
        grid_free(&got);
        grid_free(&read);
    }
    atx_image_release(one);
    rig_close(&held);
}

static void a_supplied_level_can_be_changed(const target *t) { for_cases(t, 8, level_update_case); }

/* Handles 0 to 3 are an image, its texture, one of its levels and that level's texture. */
static void levels_are_released_in_any_order(const target *t) {
    grid texels = grid_of(grid_shape(ATX_F32, 1, 1, SIZES(4)), VALUES(1, 3, 10, 20));
    float at = 0.25F, lod = 1, got = 0;
    const atx_array point = ATX_ARRAY(.data = &at, .rank = 1, .size = {1});
    const atx_array lods = ATX_ARRAY(.data = &lod, .rank = 1, .size = {1});
    const atx_array value = ATX_ARRAY(.data = &got, .rank = 1, .size = {1});
    for (int order = 0; order < 2 * 256; order++) {
        int used = 0;
        for (int turn = 0; turn < 4; turn++)
            used |= 1 << (order >> 2 * turn & 3);
        if (used != 15)
            continue;
        context_set("the order %03x", (unsigned)order);
        const atx_sampler sampler =
            ATX_SAMPLER(.filter = order < 256 ? ATX_LINEAR : ATX_SPLINE, .coords = ATX_NORMALIZED);
        held_texture held[2] = {0};
        bool ready = hold_texture_as(t, &texels, &(image_form){.levels = 3}, (storage){0}, &sampler,
                                     &held[0]) &&
                     CHECK_OK(atx_image_level(held[0].image, 1, &held[1].image)) &&
                     CHECK_OK(atx_texture_create(held[1].image, &sampler, &held[1].texture));
        for (int turn = 0; ready && turn < 4; turn++) {
            int handle = order >> 2 * turn & 3;
            held_texture *h = &held[handle / 2];
            if (handle % 2) {
                atx_texture_release(h->texture);
                h->texture = NULL;
            } else {
                atx_image_release(h->image);
                h->image = NULL;
            }
            for (int i = 0; i < 2; i++) {
                got = 0;
                if (held[i].texture &&
                    CHECK_OK(i ? atx_sample(held[i].texture, &point, &value, NULL)
                               : atx_sample_lod(held[i].texture, &point, &lods, &value, NULL)))
                    CHECK_NEAR(got, 2, 15 * 8e-6);
            }
        }
        drop_texture(&held[0]);
        drop_texture(&held[1]);
    }
    grid_free(&texels);
}

/* ---- Sampling between levels ---- */

static void first_level_case(const target *t, scene *s, rng *r, int number) {
    draw_pyramid(s, r, true);
    if (one_in(r, 4) && !s->form.format.coded)
        draw_special_texels(s, r);
    draw_points(s, r, one_in(r, 3) ? ATX_F64 : ATX_F32, SMALL, true);
    scene flat = on_plain_arrays(s);
    flat.form = (image_form){.format = s->form.format};
    grid expected = scene_run(&reference, &flat, NULL);
    /* The calls are one that names no level, a level of 0, and derivatives of 0. */
    s->call = number % 3 == 0 ? CALL_PLAIN : number % 3 == 1 ? CALL_LOD : CALL_GRAD;
    int channels = s->call == CALL_GRAD ? s->texels.rank * s->texels.rank : 1;
    s->detail = grid_zeros(grid_shape(ATX_F32, channels, 1, SIZES(1)));
    scene_describe(s);
    grid got = scene_run(t, s, NULL);
    grid_check_same(&got, &expected, "against an image of one level");
    grid_free(&got);
    grid_free(&expected);
}

static void the_first_level_has_the_bits_of_a_plain_sample(const target *t) {
    for_cases(t, 240, first_level_case);
}

static void probed_case(const target *t, scene *s, rng *r, call_kind call) {
    draw_pyramid(s, r, false);
    if (s->sampler.filter != ATX_NEAREST && one_in(r, 8))
        s->sampler.precision = ATX_FAST;
    draw_probed_call(s, r, call, one_in(r, 6) ? ATX_F64 : draw_result_type(s, r));
    if (call == CALL_ANTIALIASED && one_in(r, 6))
        draw_map(s, r, !t->gpu && one_in(r, 2) ? ATX_MAP_CALLBACK : ATX_MAP_AFFINE);
    check_probed_scene(t, s);
}

static void lod_case(const target *t, scene *s, rng *r, int number) {
    (void)number;
    probed_case(t, s, r, CALL_LOD);
}

static void a_level_of_detail_blends_two_levels(const target *t) { for_cases(t, 300, lod_case); }

static void grad_case(const target *t, scene *s, rng *r, int number) {
    (void)number;
    probed_case(t, s, r, CALL_GRAD);
}

static void derivatives_average_a_footprint(const target *t) { for_cases(t, 300, grad_case); }

static void special_case(const target *t, scene *s, rng *r, int number) {
    static const double special[] = {INFINITY, -INFINITY, 1e30, -3e38, 1e-30, 0x1p31, 1e9};
    draw_pyramid(s, r, true);
    draw_special_texels(s, r);
    draw_points(s, r, draw_result_type(s, r), one_in(r, 2) ? TINY : SMALL, true);
    if (number % 2)
        draw_lods(s, r);
    else
        draw_derivatives(s, r);
    s->sampler.anisotropy = 2;
    for (int64_t i = 0; i < grid_values(&s->detail); i++)
        if (one_in(r, 10))
            grid_set(&s->detail, i, PICK(r, special));
    scene_describe(s);
    grid got = scene_run(t, s, NULL);
    judge_by_reference(s, &got);
    grid_free(&got);
}

static void huge_and_non_finite_footprints_have_the_same_bits(const target *t) {
    for_cases(t, 100, special_case);
}

static void constant_case(const target *t, scene *s, rng *r, int number) {
    atx_type type = number / 3 % TYPES;
    draw_texels(s, r, type, 1 + number % 5, (int)random_int(r, 1, RANKS), SMALL);
    for (int axis = 0; axis < s->texels.rank; axis++)
        s->sampler.address[axis] = (atx_address)random_int(r, ATX_CLAMP, ATX_MIRROR_101);
    for (int64_t i = s->texels.channels; i < grid_values(&s->texels); i++)
        grid_set(&s->texels, i, grid_get(&s->texels, i % s->texels.channels));
    draw_generated_levels(s, r);
    draw_probed_call(s, r, CALL_LOD + number % 3, type);
    scene_describe(s);
    grid got = scene_run(t, s, NULL);
    for (int64_t i = 0; got.bytes && i < grid_values(&got); i++)
        if (!CHECK_EQUAL(grid_get(&got, i), grid_get(&s->texels, i % got.channels)))
            break;
    grid_free(&got);
}

static void a_constant_stays_constant_over_any_footprint(const target *t) {
    for_cases(t, 2 * 3 * TYPES, constant_case);
}

static void kernel_case(const target *t, scene *s, rng *r, int number) {
    int call = number % 2 ? GRAD_V : LOD_V, rank = (int)random_int(r, 1 + number % 2, RANKS);
    atx_type type = one_in(r, 3) ? ATX_F32 : draw_type(r);
    draw_texels(s, r, type, random_int(r, 1, 5), rank, SMALL);
    draw_sampler(s, r);
    draw_settings(s, r, draw_filter(r), NO_KNOTS);
    draw_format(s, r);
    draw_levels(s, r);
    draw_places(s, r);
    s->sampler.anisotropy = (int)random_int(r, rank < 3 ? 0 : 1, 4);
    check_kernel_call(t, s, r, call);
}

static void kernels_read_levels_as_batch_calls_do(const target *t) {
    for_cases(t, 160, kernel_case);
}

/* ---- Antialiased warps ---- */

static void antialias_case(const target *t, scene *s, rng *r, int number) {
    (void)number;
    probed_case(t, s, r, CALL_ANTIALIASED);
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

/* ---- Refusals ---- */

#define REFUSE(call, words) CHECK_ERROR(call, ATX_ERROR_ARGUMENT, words)
#define WITHIN(b, ...) (&ATX_ARRAY(.data = (b).array.data, .memory = (b).array.memory, __VA_ARGS__))
#define LINE(b, n, ...) WITHIN(b, .rank = 1, .size = {n}, __VA_ARGS__)

static void refuse_image(const target *t, const atx_array *texels, atx_image_options options,
                         const char *words) {
    atx_image *image = NULL;
    REFUSE(atx_image_create(t->device, texels, &options, &image), words);
    CHECK_TRUE(image == NULL);
    REFUSE(atx_image_wrap(t->device, texels, &options, &image), words);
    CHECK_TRUE(image == NULL);
}

static void refuse_supplied(const target *t, const buffer *in, const atx_array *last,
                            const char *words) {
    const atx_array *list[] = {LINE(*in, 2, .channels = 1), last};
    refuse_image(t, LINE(*in, 4, .channels = 1),
                 ATX_IMAGE_OPTIONS(.levels = 3, .level_texels = list), words);
}

static void refuse_calls(atx_texture *texture, const buffer *in, const buffer *out) {
    const atx_array *four = LINE(*in, 4, .channels = 1), *values = LINE(*out, 4, .channels = 1);
    const atx_part part = ATX_PART(.rank = 1, .whole = {9});
    REFUSE(atx_sample_lod(texture, four, NULL, values, NULL), "lods");
    REFUSE(atx_sample_lod(texture, four, LINE(*in, 3, .channels = 1), values, NULL), "lods.size");
    REFUSE(atx_sample_lod(texture, four, LINE(*in, 4, .channels = 2), values, NULL),
           "lods.channels");
    REFUSE(atx_sample_lod(texture, four, LINE(*in, 4, .type = ATX_U8), values, NULL), "lods.type");
    REFUSE(atx_sample_lod(texture, four, values, values, NULL), "values lods");
    REFUSE(atx_sample_lod(texture, four, four, values, &ATX_OPTIONS(.source_part = &part)),
           "source_part");
    REFUSE(atx_sample_grad(texture, four, NULL, values, NULL), "derivatives");
    REFUSE(atx_sample_grad(texture, four, LINE(*in, 4, .channels = 2), values, NULL),
           "derivatives.channels");
    REFUSE(atx_sample(texture, four, values, &ATX_OPTIONS(.antialias = 1)), "antialias");
    REFUSE(atx_warp(texture, NULL, values, &ATX_OPTIONS(.antialias = 2)), "antialias 2");
    REFUSE(atx_warp(texture, NULL, values, &ATX_OPTIONS(.antialias = 1, .source_part = &part)),
           "source_part");
}

static void bad_levels_are_refused(const target *t) {
    const placement place = {.memory = target_memory(t)};
    grid zeros = grid_zeros(grid_shape(ATX_F32, 1, 4, SIZES(2, 2, 2, 2)));
    grid line = grid_zeros(grid_shape(ATX_F32, 1, 1, SIZES(4)));
    buffer in = buffer_create(&zeros, place), out = buffer_blank(zeros, place);
    const atx_array *four = LINE(in, 4, .channels = 1);
    refuse_image(t, four, ATX_IMAGE_OPTIONS(.levels = 4), "levels 4");
    refuse_image(t, four, ATX_IMAGE_OPTIONS(.levels = -2), "levels -2");
    refuse_image(t, four, ATX_IMAGE_OPTIONS(.levels = 2, .access = ATX_WRITABLE),
                 "levels writable");
    refuse_image(t, four, ATX_IMAGE_OPTIONS(.level_texels = &four), "level_texels");
    refuse_image(t, four, ATX_IMAGE_OPTIONS(.reserved = 1), "reserved");
    refuse_image(t, &in.array, ATX_IMAGE_OPTIONS(.levels = 2), "levels rank 4");
    refuse_image(t, WITHIN(in, .rank = 2, .size = {2, 8}),
                 ATX_IMAGE_OPTIONS(.levels = 3, .layered = 1), "levels 3");
    refuse_supplied(t, &in, NULL, "level_texels[1]");
    refuse_supplied(t, &in, LINE(in, 2, .channels = 1), "level_texels[1].size");
    refuse_supplied(t, &in, LINE(in, 1, .channels = 2), "level_texels[1].channels");
    refuse_supplied(t, &in, LINE(in, 1, .type = ATX_U8), "level_texels[1].type");

    const atx_sampler knots = ATX_SAMPLER(.coords = ATX_GRID, .knots = {VALUES(0, 1, 3, 7)});
    held_texture held = {0}, uneven = {0}, table = {0};
    if (hold_texture_as(t, &line, &(image_form){.levels = 2}, (storage){0}, NULL, &held) &&
        hold_texture(t, &line, (storage){0}, &knots, &uneven) &&
        hold_texture(t, &zeros, (storage){0}, NULL, &table)) {
        atx_texture *texture = NULL;
        atx_image *one = held.image;
        REFUSE(atx_image_level(held.image, 2, &one), "level 2");
        CHECK_TRUE(one == NULL);
        REFUSE(atx_image_level(held.image, -1, &one), "level -1");
        REFUSE(atx_image_level(NULL, 0, &one), "image");
        REFUSE(atx_texture_create(held.image, &knots, &texture), "knots levels");
        REFUSE(atx_texture_create(held.image, &ATX_SAMPLER(.anisotropy = 65), &texture),
               "anisotropy 65");
        REFUSE(atx_texture_create(held.image, &ATX_SAMPLER(.anisotropy = -1), &texture),
               "anisotropy -1");
        refuse_calls(held.texture, &in, &out);
        REFUSE(atx_sample_grad(uneven.texture, four, four, LINE(out, 4, .channels = 1), NULL),
               "knots");
        REFUSE(atx_warp(table.texture, NULL, &out.array, &ATX_OPTIONS(.antialias = 1)), "axes");
        buffer_check_blank(&out);
    }
    drop_texture(&held);
    drop_texture(&uneven);
    drop_texture(&table);
    buffer_free(&in);
    buffer_free(&out);
    grid_free(&zeros);
    grid_free(&line);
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

enum { UPDATERS = 4, UPDATED_SIDE = 64 };

typedef struct {
    pthread_t thread;
    atx_image *image;
    int64_t layer;
    float value;
    atx_status status;
} updater;

static void *update_layer(void *given) {
    updater *u = given;
    const atx_array everywhere =
        ATX_ARRAY(.data = &u->value, .rank = 3, .size = {UPDATED_SIDE, UPDATED_SIDE, 1},
                  .stride = {0, 0, 4});
    u->status = atx_image_update(u->image, SIZES(0, 0, u->layer), &everywhere, NULL);
    return NULL;
}

static void layers_updated_side_by_side_have_fresh_levels(const target *t) {
    static float zeros[UPDATERS * UPDATED_SIDE * UPDATED_SIDE];
    atx_image *image = NULL, *top = NULL;
    CHECK_OK(atx_image_create(
        t->device,
        &ATX_ARRAY(.data = zeros, .rank = 3, .size = {UPDATED_SIDE, UPDATED_SIDE, UPDATERS}),
        &ATX_IMAGE_OPTIONS(.layered = 1, .levels = ATX_ALL_LEVELS), &image));
    bool fresh = CHECK_OK(atx_image_level(image, 6, &top));
    for (int round = 1; fresh && round <= 300; round++) {
        updater each[UPDATERS];
        int started = 0;
        for (; started < UPDATERS; started++) {
            each[started] = (updater){.image = image, .layer = started, .value = (float)round};
            if (pthread_create(&each[started].thread, NULL, update_layer, &each[started]) != 0)
                break;
        }
        for (int i = 0; i < started; i++)
            pthread_join(each[i].thread, NULL);
        float means[UPDATERS] = {0};
        CHECK_OK(atx_image_read(
            top, NULL, &ATX_ARRAY(.data = means, .rank = 3, .size = {1, 1, UPDATERS}), NULL));
        for (int i = 0; i < UPDATERS; i++)
            fresh &= CHECK_OK(i < started ? each[i].status : ATX_ERROR_NO_MEMORY) &&
                     CHECK_EQUAL(means[i], round);
    }
    atx_image_release(top);
    atx_image_release(image);
}

static void a_bad_wrapped_level_is_found_before_anything_changes(const target *t) {
    float first[2] = {1, 1}, second = 1, at = 1, value = 0;
    const atx_array level = ATX_ARRAY(.data = &second, .rank = 1, .size = {1});
    const atx_array point = ATX_ARRAY(.data = &at, .rank = 1, .size = {1});
    const atx_array result = ATX_ARRAY(.data = &value, .rank = 1, .size = {1});
    atx_device *device = NULL;
    atx_image *image = NULL;
    atx_texture *spline = NULL;
    CHECK_OK(open_with("ANYTEX_CHECK_WRAPPED", "1", t->device_name, &device));
    CHECK_OK(atx_image_wrap(
        device, &ATX_ARRAY(.data = first, .rank = 1, .size = {2}),
        &ATX_IMAGE_OPTIONS(.levels = 2, .level_texels = (const atx_array *[]){&level}), &image));
    CHECK_OK(atx_texture_create(image, &ATX_SAMPLER(.filter = ATX_SPLINE), &spline));
    second = 3e38F;
    CHECK_ERROR(atx_sample(spline, &point, &result, NULL), ATX_ERROR_ARGUMENT, "changed");
    first[0] = first[1] = 2;
    CHECK_ERROR(atx_image_update(image, NULL, NULL, NULL), ATX_ERROR_ARGUMENT, "level 1 magnitude");
    first[0] = first[1] = second = 1;
    CHECK_OK(atx_sample(spline, &point, &result, NULL));
    CHECK_NEAR(value, 1, 1e-5);
    atx_texture_release(spline);
    atx_image_release(image);
    atx_device_release(device);
}

const test level_tests[] = {
    TEST(antialiasing_moves_no_position_where_nothing_is_reduced, ON_ALL),
    TEST(layers_updated_side_by_side_have_fresh_levels, ONCE | ON_CUDA),
    TEST(a_bad_wrapped_level_is_found_before_anything_changes, ONCE),
    TEST(generated_levels_are_area_means, ON_ALL),
    TEST(odd_sizes_cause_no_shift, ON_ALL),
    TEST(srgb_levels_average_light, ON_ALL),
    TEST(an_update_refreshes_generated_levels_only, ON_ALL),
    TEST(a_supplied_level_can_be_changed, ON_ALL),
    TEST(levels_are_released_in_any_order, ON_ALL),
    TEST(the_first_level_has_the_bits_of_a_plain_sample, ON_ALL),
    TEST(a_level_of_detail_blends_two_levels, ON_ALL),
    TEST(derivatives_average_a_footprint, ON_ALL),
    TEST(huge_and_non_finite_footprints_have_the_same_bits, ON_ALL),
    TEST(a_constant_stays_constant_over_any_footprint, ON_ALL),
    TEST(kernels_read_levels_as_batch_calls_do, ON_AVX2 | ON_CUDA),
    TEST(a_warp_averages_the_footprints_of_its_map, ON_ALL),
    TEST(antialiased_parts_add_up, ON_ALL),
    TEST(neither_enlarging_nor_a_seam_blurs, ON_ALL),
    TEST(a_receding_checkerboard_is_close_to_supersampling, ON_ALL),
    TEST(bad_levels_are_refused, ONCE | ON_CUDA),
    {0},
};
