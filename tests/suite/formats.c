/* Channel orders, packed types and sRGB. Each case is a plain scene, which the oracle judges, and a
 * twin in other formats, whose result must be the plain one, moved and encoded. */
#include <math.h>
#include <string.h>

#include "oracle/levels.h"
#include "support/draw_form.h"
#include "support/judge.h"
#include "support/slopes.h"
#include "support/twins.h"

enum { CODED_TYPES = ALL_TYPES - TYPES, ANY = -1 };

/* ---- Decoding ---- */

/* Runs an identity warp into `type`, and checks its bits. */
static grid convert(const target *t, const grid *texels, texel_format from, atx_type type,
                    texel_format to, atx_filter filter) {
    scene *s = scene_new();
    s->texels = *texels;
    s->form.format = from;
    s->sampler.filter = filter;
    scene_set_output(s, texels->size, type);
    s->output = format_shape(to, s->output);
    s->output_format = to;
    grid result = scene_run(t, s, NULL);
    if (t->flag != ON_SCALAR)
        judge_by_reference(s, &result);
    s->texels.bytes = NULL;
    scene_free(s);
    return result;
}

/* Every 16-bit word, or else every value of each field, among random others. */
static grid every_code(texel_format f, int channels) {
    rng r = {3};
    grid g = format_shape(f, grid_shape(ATX_U8, channels, 2, SIZES(256, 20)));
    g.size[1] = g.type == ATX_U16 ? 256 : g.size[1];
    g = grid_random(g, &r);
    for (int64_t i = 0; i < grid_values(&g); i++)
        if (g.type == ATX_U16)
            grid_set(&g, i, (double)i);
        else if (g.type == ATX_U8)
            grid_set(&g, i, (double)((i / channels + i % channels * 37) % 256));
        else if (i < 4096)
            grid_set(&g, i, (uint32_t)((i % 1024 * 0x40100401) << (i / 1024 % 2 * 2)));
    return g;
}

static void check_decoded(texel_format f, const grid *codes, const grid *got) {
    grid exact = format_decode(f, codes);
    for (int64_t i = 0; got->bytes && i < grid_values(got); i++) {
        double value = grid_get(&exact, i);
        if (!(code_is_srgb(f, codes, i) ? CHECK_NEAR(grid_get(got, i), value, 3.5e-7 * value)
                                        : CHECK_EQUAL(grid_get(got, i), (float)value)))
            break;
    }
    grid_free(&exact);
}

static void check_same_codes(texel_format f, const grid *got, const grid *codes) {
    int64_t channels = format_channels(f, codes);
    for (int64_t i = 0; got->bytes && i < grid_elements(got) * channels; i++)
        if (!CHECK_EQUAL(code_at(f, got, i), code_at(f, codes, i)) ||
            !CHECK_EQUAL(code_unused_bits(f, got, i / channels), 0))
            break;
}

static void every_code_decodes_and_comes_back(const target *t) {
    for (int n = 0; n < 2 * (CODED_TYPES + 3); n++) {
        atx_type wide = n % 2 ? ATX_F64 : ATX_F32;
        texel_format plain = {0}, f = {.coded = n / 2 < 4 ? ATX_SRGB8 : ATX_SRGB8 + n / 2 - 3};
        context_set("%s through %s, case %d", atx_type_name(f.coded), types[wide].name, n);
        grid codes = every_code(f, 1 + n / 2 % 4);
        grid values = convert(t, &codes, f, wide, plain, ATX_LINEAR);
        check_decoded(f, &codes, &values);
        grid back = values.bytes ? convert(t, &values, plain, wide, f, ATX_LINEAR) : values;
        grid copy = convert(t, &codes, f, wide, f, n % 2 ? ATX_NEAREST : ATX_LINEAR);
        check_same_codes(f, &back, &codes);
        check_same_codes(f, &copy, &codes);
        grid_free(&codes);
        grid_free(&values);
        grid_free(&back);
        grid_free(&copy);
    }
}

/* The stored channels, as the plain texels that they stand for. An sRGB byte has the portable
 * code's value, which the test above holds to the curve. */
static grid plain_texels(texel_format f, const grid *stored) {
    if (f.coded)
        return convert(&reference, stored, (texel_format){.coded = f.coded}, ATX_F32,
                       (texel_format){0}, ATX_NEAREST);
    return grid_crop(stored, SIZES(0), stored->size);
}

/* ---- Encoding ---- */

static double opaque_of(const scene *s) {
    atx_type type = s->form.format.coded ? ATX_F32 : s->texels.type;
    return type == ATX_U8 ? 255 : type == ATX_U16 ? 65535 : 1;
}

/* `low` and `high` bound the blends of the texels' stored channels. */
static void judge_encoded(const scene *s, const grid *result, const grid *low, const grid *high) {
    if (!result->bytes || !low->bytes)
        return;
    texel_format to = s->output_format;
    int channels = (int)format_channels(to, result), wrong = 0;
    for (int c = 0; c < channels; c++) {
        int from = order_source(s->form.format.order, low->channels, to.order, c);
        double constant = from == GIVES_ONE ? opaque_of(s) : 0;
        for (int64_t e = 0, n = grid_elements(result); e < n && wrong < 3; e++) {
            double least = from < 0 ? constant : grid_get(low, e * low->channels + from);
            double most = from < 0 ? constant : grid_get(high, e * low->channels + from);
            int64_t at = e * channels + c;
            wrong += !CHECK(format_allows(to, result, at, least, most) &&
                                (c > 0 || code_unused_bits(to, result, e) == 0),
                            "element %d, channel %d holds %.9g, for %.9g to %.9g", (int)e, c,
                            to.coded ? code_at(to, result, at) : grid_get(result, at), least, most);
        }
    }
}

/* A sweep from below 0 to above 1, on which the darkest bytes get a fair share. */
static void coded_results_are_the_nearest_codes(const target *t) {
    static const double special[] = {NAN, INFINITY, -INFINITY, -0.0, 1e-30, 1e30, -1e30, 0.5};
    enum { STEPS = 1 << 16 };
    for (atx_type type = TYPES; type < ALL_TYPES; type++) {
        scene *s = scene_new();
        s->output_format.coded = type;
        int channels = type == ATX_SRGB8 ? 4 : format_fixed_channels(s->output_format);
        s->texels = grid_zeros(grid_shape(ATX_F32, channels, 2, SIZES(256, STEPS / 256)));
        for (int i = 0; i < STEPS * channels; i++) {
            double u = 1.1 * i / (STEPS * channels) - 0.05;
            grid_set(&s->texels, i,
                     i < COUNT(special) * channels ? special[i / channels] : u * fabs(u));
        }
        context_set("a sweep into %s", atx_type_name(type));
        grid result = convert(t, &s->texels, s->form.format, ATX_F32, s->output_format, ATX_LINEAR);
        judge_encoded(s, &result, &s->texels, &s->texels);
        grid_free(&result);
        scene_free(s);
    }
}

/* ---- Twins ---- */

/* Where a type or an order is not ANY, it must have some partner. `channels` is what a format with
 * no order must hold, or ANY. */
static texel_format draw_valid(rng *r, atx_type *type, atx_order order, int64_t channels) {
    for (;;) {
        atx_type drawn = one_in(r, 3)   ? (atx_type)random_int(r, TYPES, ALL_TYPES - 1)
                         : one_in(r, 3) ? ATX_U8
                                        : draw_type(r);
        drawn = *type == ANY ? drawn : *type;
        atx_order other =
            one_in(r, 5) ? ATX_AS_STORED : (atx_order)random_int(r, 1, ALL_ORDERS - 1);
        texel_format f = format_of(drawn, order == ANY ? other : order);
        if (format_is_valid(f) && (f.order || !format_is_packed(f) || channels == ANY ||
                                   channels == format_fixed_channels(f))) {
            *type = f.coded ? ATX_F32 : drawn;
            return f;
        }
    }
}

/* Draws the twin's stored texels, and gives the plain scene what they stand for, and a sampler. */
static scene *draw_twin(scene *s, rng *r, atx_type type, atx_order order, int64_t channels,
                        int rank, scale how) {
    scene *twin = scene_new();
    texel_format f = twin->form.format = draw_valid(r, &type, order, ANY);
    int64_t size[ATX_MAX_RANK] = {0};
    draw_size(r, rank, how, size);
    channels = channels == ANY ? random_int(r, 1, 4) : channels;
    twin->texels = grid_random(format_shape(f, grid_shape(type, channels, rank, size)), r);
    s->texels = plain_texels(f, &twin->texels);
    draw_sampler(s, r);
    return twin;
}

static void draw_twin_settings(scene *s, const scene *twin, rng *r, knots_choice knots) {
    draw_settings(s, r, twin->form.format.coded ? draw_local_filter(r) : draw_filter(r), knots);
}

/* Returns the type of the plain scene's result. */
static atx_type draw_twin_result(scene *twin, rng *r, atx_type type, atx_order order) {
    twin->output_format = draw_valid(r, &type, order, scene_channels(twin));
    return type;
}

static atx_type same_result(scene *twin) {
    twin->output_format = twin->form.format;
    return twin->form.format.coded ? ATX_F32 : twin->texels.type;
}

/* Gives the twin all else that the plain scene has, and shares its memory. */
static void complete_twin(scene *twin, const scene *s) {
    const scene own = *twin;
    texel_format f = own.form.format;
    *twin = *s;
    twin->texels = own.texels;
    twin->form = own.form;
    twin->output_format = own.output_format;
    twin->output.channels = scene_channels(twin);
    twin->output = format_shape(own.output_format, twin->output);
    if (!s->sampler.channel_border)
        return;
    twin->sampler.channel_border = twin->channel_border;
    for (int value = 0; value < 4; value++)
        twin->channel_border[value] = -777;
    for (int c = 0; c < s->texels.channels; c++) {
        int value = order_value(f.order, c);
        twin->channel_border[value < 0 ? c : value] = s->channel_border[c];
    }
}

static void free_twin(scene *twin) {
    scene own = {.texels = twin->texels, .form = twin->form};
    *twin = own;
    scene_free(twin);
}

static void check_twin(const target *t, scene *s, scene *twin) {
    complete_twin(twin, s);
    scene_describe(twin);
    scene plain = on_plain_arrays(s);
    grid expected = scene_run(&reference, &plain, NULL), result = scene_run(t, twin, NULL);
    if (s->call == CALL_PLAIN)
        judge_by_oracle(s, &expected);
    judge_encoded(twin, &result, &expected, &expected);
    judge_by_reference(twin, &result);
    grid_free(&expected);
    grid_free(&result);
    free_twin(twin);
}

static void draw_any_call(scene *s, rng *r, atx_type result) {
    if (one_in(r, 5))
        draw_points(s, r, result, SMALL, true);
    else
        draw_call(s, r, result, SMALL);
    draw_places(s, r);
}

static int draw_rank(rng *r) { return (int)random_int(r, 1, RANKS); }

static void order_pair_case(const target *t, scene *s, rng *r, int number) {
    scene *twin = draw_twin(s, r, ANY, number % ALL_ORDERS, ANY, draw_rank(r), SMALL);
    draw_twin_settings(s, twin, r, MAYBE_KNOTS);
    draw_any_call(s, r, draw_twin_result(twin, r, ANY, number / ALL_ORDERS));
    check_twin(t, s, twin);
}

static void every_order_converts_to_every_order(const target *t) {
    for_cases(t, ALL_ORDERS * ALL_ORDERS, order_pair_case);
}

static void type_pair_case(const target *t, scene *s, rng *r, int number) {
    atx_type coded = TYPES + number % CODED_TYPES, other = number / CODED_TYPES % ALL_TYPES;
    bool encodes = number >= CODED_TYPES * ALL_TYPES;
    scene *twin = draw_twin(s, r, encodes ? other : coded, ANY, ANY, draw_rank(r), SMALL);
    draw_twin_settings(s, twin, r, MAYBE_KNOTS);
    draw_any_call(s, r, draw_twin_result(twin, r, encodes ? coded : other, ANY));
    check_twin(t, s, twin);
}

static void coded_types_convert_to_and_from_every_type(const target *t) {
    for_cases(t, 2 * CODED_TYPES * ALL_TYPES, type_pair_case);
}

/* What pictures are usually held in, on which back ends specialise. */
static const struct usual {
    atx_type type;
    atx_order order;
    int channels;
} usual[] = {
    {ATX_U8, ATX_ORDER_BGRA, 4},      {ATX_U8, ATX_ORDER_RGBX, 4},
    {ATX_U8, ATX_ORDER_BGR, 3},       {ATX_UNORM8, ATX_ORDER_ARGB, 4},
    {ATX_SRGB8, ATX_AS_STORED, 4},    {ATX_SRGB8, ATX_AS_STORED, 3},
    {ATX_SRGB8, ATX_ORDER_BGRA, 4},   {ATX_SRGB8, ATX_ORDER_RGB, 3},
    {ATX_UNORM565, ATX_ORDER_RGB, 3}, {ATX_F32, ATX_ORDER_ABGR, 4},
    {ATX_U8, ATX_ORDER_LUMINANCE, 1}, {ATX_UNORM2101010, ATX_AS_STORED, 4},
};

static void usual_case(const target *t, scene *s, rng *r, int number) {
    static const atx_map_kind kinds[] = {ATX_MAP_AFFINE, ATX_MAP_FIELD, ATX_MAP_FORMULA,
                                         ATX_MAP_PERSPECTIVE};
    const struct usual *u = &usual[number % COUNT(usual)];
    int call = number / COUNT(usual) % (COUNT(kinds) + 1);
    scene *twin = draw_twin(s, r, u->type, u->order, u->channels, 2, LARGE);
    s->sampler.filter = ATX_LINEAR;
    atx_type result = same_result(twin);
    if (number >= COUNT(usual) * (COUNT(kinds) + 1))
        result = draw_twin_result(twin, r, u->type, ANY);
    if (call == COUNT(kinds)) {
        draw_plain_points(s, r, 4501, result);
    } else {
        scene_set_output(s, SIZES(one_in(r, 2) ? 192 : 171, 25), result);
        draw_plain_map(s, r, kinds[call]);
    }
    s->texel_storage.wrapped = one_in(r, 3);
    check_twin(t, s, twin);
}

static void large_pictures_keep_or_change_their_order(const target *t) {
    for_cases(t, COUNT(usual) * 5 * 2, usual_case);
}

static void resize_case(const target *t, scene *s, rng *r, int number) {
    atx_order order = number % ALL_ORDERS;
    scene *twin = draw_twin(s, r, ANY, order, ANY, draw_rank(r), one_in(r, 16) ? LARGE : SMALL);
    s->sampler.filter = (atx_filter)random_int(r, 0, ATX_LANCZOS);
    if (s->sampler.filter == ATX_SPLINE && twin->form.format.coded)
        s->sampler.filter = ATX_KEYS;
    s->sampler.keys_a = s->sampler.filter == ATX_KEYS ? -0.75 : 0;
    s->call = CALL_RESIZE;
    draw_output(s, r, one_in(r, 4) ? same_result(twin) : draw_twin_result(twin, r, ANY, ANY),
                SMALL);
    draw_places(s, r);
    check_twin(t, s, twin);
}

static void formats_resize(const target *t) { for_cases(t, 8 * ALL_ORDERS, resize_case); }

static void probed_case(const target *t, scene *s, rng *r, int number) {
    scene *twin = draw_twin(s, r, ANY, number % ALL_ORDERS, ANY, draw_rank(r), SMALL);
    draw_twin_settings(s, twin, r, NO_KNOTS);
    s->form.levels = twin->form.levels = ATX_ALL_LEVELS;
    for (int k = 1; k < scene_levels(s); k++) {
        twin->form.supplied[k - 1] = grid_random(level_shape(&twin->texels, s->texels.rank, k), r);
        s->form.supplied[k - 1] = plain_texels(twin->form.format, &twin->form.supplied[k - 1]);
    }
    draw_probed_call(s, r, CALL_LOD + number % 3,
                     one_in(r, 4) ? same_result(twin) : draw_twin_result(twin, r, ANY, ANY));
    draw_places(s, r);
    check_twin(t, s, twin);
}

static void formats_work_between_levels(const target *t) {
    for_cases(t, 9 * ALL_ORDERS, probed_case);
}

static void slope_case(const target *t, scene *s, rng *r, int number) {
    int rank = draw_rank(r);
    scene *twin = draw_twin(s, r, ANY, number % ALL_ORDERS, ANY, rank, SMALL);
    draw_twin_settings(s, twin, r, MAYBE_KNOTS);
    draw_points(s, r, draw_result_type(s, r), SMALL, true);
    draw_places(s, r);
    complete_twin(twin, s);
    scene_describe(twin);
    atx_type type = one_in(r, 3) ? ATX_F64 : ATX_F32;
    scene plain = on_plain_arrays(s);
    grid values = twin->output, plain_values = s->output;
    grid slopes = scene_gradient(t, twin, type, draw_placement(r), &values);
    grid plain_slopes = scene_gradient(&reference, &plain, type, plain.output_place, &plain_values);
    judge_encoded(twin, &values, &plain_values, &plain_values);
    grid expected = grid_zeros(slopes);
    for (int64_t i = 0; plain_slopes.bytes && i < grid_values(&expected); i++) {
        int from = order_source(twin->form.format.order, s->texels.channels, ATX_AS_STORED,
                                (int)(i % expected.channels / rank));
        int64_t first = i / expected.channels * plain_slopes.channels;
        grid_set(&expected, i,
                 from < 0 ? 0 : grid_get(&plain_slopes, first + from * rank + i % rank));
    }
    grid_check_same(&slopes, &expected, "the Jacobian");
    grid_free(&values);
    grid_free(&plain_values);
    grid_free(&slopes);
    grid_free(&plain_slopes);
    grid_free(&expected);
    free_twin(twin);
}

static void slopes_follow_the_order(const target *t) { for_cases(t, 8 * ALL_ORDERS, slope_case); }

/* The bound of `fast` includes a step of the texel type, which plain f32 texels lack. */
static double coded_step(const scene *twin, int channel) {
    texel_format f = twin->form.format;
    return !f.coded                                  ? 0
           : code_is_srgb(f, &twin->texels, channel) ? 1 - srgb_light(254)
                                                     : 1.0 / code_highest(f, channel);
}

static void fast_case(const target *t, scene *s, rng *r, int number) {
    const struct usual *u = &usual[number / 2 % COUNT(usual)];
    scene *twin = number % 2 ? draw_twin(s, r, u->type, u->order, u->channels, 2, SMALL)
                             : draw_twin(s, r, ANY, ANY, ANY, draw_rank(r), SMALL);
    s->sampler.filter = one_in(r, 5) ? ATX_BSPLINE : ATX_LINEAR;
    s->sampler.precision = s->texel_storage.hint = ATX_FAST;
    atx_type result = one_in(r, 2) ? same_result(twin) : draw_twin_result(twin, r, ATX_F32, ANY);
    if (one_in(r, 2)) {
        draw_plain_points(s, r, 203, result);
    } else {
        scene_set_output(s, SIZES(37, 3, 2), result);
        draw_plain_map(s, r, ATX_MAP_AFFINE);
    }
    complete_twin(twin, s);
    scene_describe(twin);
    reading plain = {.texels = &s->texels,
                     .sampler = &s->sampler,
                     .coords = s->points.bytes ? s->sampler.coords : ATX_INDEX,
                     .result = result};
    reading_open(&plain);
    grid low = grid_zeros(grid_shape(ATX_F64, s->texels.channels, s->output.rank, s->output.size));
    grid high = grid_zeros(low), got = scene_run(t, twin, NULL);
    for (int64_t e = 0; e < grid_elements(&low); e++) {
        estimate position[ATX_MAX_RANK] = {0};
        range allowed[4];
        scene_position(s, e, position);
        oracle_sample(&plain, position, allowed);
        for (int c = 0; c < low.channels; c++) {
            double slack = allowed[c].any ? INFINITY : coded_step(twin, c);
            judge_count(allowed[c]);
            grid_set(&low, e * low.channels + c, allowed[c].any ? -slack : allowed[c].low - slack);
            grid_set(&high, e * low.channels + c, allowed[c].any ? slack : allowed[c].high + slack);
        }
    }
    judge_encoded(twin, &got, &low, &high);
    reading_close(&plain);
    grid_free(&low);
    grid_free(&high);
    grid_free(&got);
    free_twin(twin);
}

static void fast_formats_keep_their_bound(const target *t) {
    for_cases(t, 8 * COUNT(usual), fast_case);
}

static void update_case(const target *t, scene *s, rng *r, int number) {
    atx_type type = number % 2 ? TYPES + number / 2 % CODED_TYPES : ANY;
    scene *twin = draw_twin(s, r, type, ANY, ANY, draw_rank(r), SMALL);
    draw_twin_settings(s, twin, r, MAYBE_KNOTS);
    draw_any_call(s, r, draw_twin_result(twin, r, ANY, ANY));
    complete_twin(twin, s);
    check_update(t, twin, r);
    free_twin(twin);
}

static void updates_and_reads_move_the_stored_channels(const target *t) {
    for_cases(t, 12 * CODED_TYPES, update_case);
}

/* ---- Kernels ---- */

static void kernel_case(const target *t, scene *s, rng *r, int number) {
    static const int calls[] = {SAMPLE, SAMPLE_V, MANY,     MANY_V, EVAL_F32,    EVAL_F64,
                                FETCH,  FETCH_V,  GRADIENT, LOD_V,  TYPED_SRGB_V};
    int call = calls[number % COUNT(calls)];
    bool typed = call == TYPED_SRGB_V;
    scene *twin =
        draw_twin(s, r, typed ? ATX_SRGB8 : ANY, ANY, ANY, typed ? 2 : draw_rank(r), SMALL);
    draw_twin_settings(s, twin, r, NO_KNOTS);
    if (typed || ((call == FETCH || call == FETCH_V) && s->sampler.filter == ATX_SPLINE)) {
        s->sampler.filter = ATX_LINEAR;
        s->sampler.keys_a = 0;
    }
    draw_places(s, r);
    twin->form.levels = call == LOD_V ? ATX_ALL_LEVELS : 0;
    complete_twin(twin, s);
    check_kernel_call(t, twin, r, call);
    grid_free(&twin->points);
    grid_free(&twin->detail);
    free_twin(twin);
}

static void kernels_read_formats_as_batch_calls_do(const target *t) {
    for_cases(t, 11 * 30, kernel_case);
}

/* Runs the probe at each texel, and returns its results. */
static grid probe_each_texel(const target *t, probe p, const grid *texels, const grid *given) {
    grid numbers = probe_rows(3, grid_elements(texels));
    grid rows = probe_rows(p.width, numbers.size[0]);
    for (int64_t e = 0; e < numbers.size[0]; e++) {
        int64_t index[ATX_MAX_RANK] = {0};
        grid_index(texels, e, index);
        for (int axis = 0; axis < 3; axis++)
            grid_set(&numbers, 3 * e + axis, (double)index[axis]);
        for (int c = 0; given && c < given->channels; c++)
            grid_set(&rows, e * p.width + c, grid_get(given, e * given->channels + c));
    }
    run_probe(t, p, &numbers, &rows);
    grid_free(&numbers);
    return rows;
}

static void check_loads(const target *t, probe p, texel_format f, const grid *stored) {
    grid expected = convert(&reference, stored, f, ATX_F32, (texel_format){0}, ATX_NEAREST);
    grid rows = probe_each_texel(t, p, stored, NULL);
    for (int64_t i = 0; expected.bytes && i < grid_values(&rows); i++) {
        int64_t at = i / 4 * expected.channels + i % 4;
        if (!CHECK_EQUAL(grid_get(&rows, i),
                         i % 4 < expected.channels ? grid_get(&expected, at) : 0))
            break;
    }
    grid_free(&rows);
    grid_free(&expected);
}

static void check_raw(const target *t, probe p, texel_format f, const grid *stored) {
    size_t bytes = grid_bytes(stored) / (size_t)grid_elements(stored);
    p.raw_type = f.coded ? f.coded : stored->type;
    p.width = (int)format_channels(f, stored);
    grid rows = probe_each_texel(t, p, stored, NULL), got = grid_zeros(*stored);
    for (int64_t e = 0; e < grid_elements(stored); e++)
        memcpy(got.bytes + e * bytes, rows.bytes + e * 8 * p.width, bytes);
    grid_check_identical(&got, stored, p.call == LOAD_RAW ? "raw loads" : "raw fetches");
    grid_free(&rows);
    grid_free(&got);
}

static void surface_case(const target *t, scene *s, rng *r, int number) {
    scene *twin = draw_twin(s, r, ANY, number % ALL_ORDERS, ANY, draw_rank(r), SMALL);
    const texel_format f = twin->form.format, plain = {0};
    const atx_type type = twin->texels.type;
    grid given =
        grid_zeros(grid_shape(ATX_F32, scene_channels(twin), s->texels.rank, s->texels.size));
    /* A store leaves padding alone, so the texels start as a warp leaves them. */
    grid_free(&twin->texels);
    twin->texels = convert(&reference, &given, plain, type, f, ATX_NEAREST);
    for (int64_t i = 0; i < grid_values(&given); i++)
        grid_set(&given, i, random_real(r, -0.2, 1.2) * (one_in(r, 3) ? 200 : 1));
    grid expected = convert(&reference, &given, plain, type, f, ATX_NEAREST);
    twin->texel_storage = (storage){.access = ATX_WRITABLE, .place = draw_placement(r)};
    twin->texel_storage.wrapped = one_in(r, 2);
    scene_describe(twin);
    held_texture held = {0};
    probe p = {.call = STORE_V, .rank = given.rank, .width = 4};
    if (twin->texels.bytes && expected.bytes &&
        hold_texture_as(t, &twin->texels, &twin->form, twin->texel_storage, NULL, &held) &&
        CHECK_OK(atx_image_surface(held.image, &p.surface)) &&
        CHECK_OK(atx_texture_view(held.texture, &p.views[0]))) {
        p.views[1] = p.views[0];
        grid rows = probe_each_texel(t, p, &expected, &given);
        grid_free(&rows);
        p.call = LOAD_RAW;
        check_raw(t, p, f, &expected);
        p.call = FETCH_RAW;
        check_raw(t, p, f, &expected);
        p.call = LOAD_V;
        check_loads(t, p, f, &expected);
    }
    drop_texture(&held);
    grid_free(&given);
    grid_free(&expected);
    free_twin(twin);
}

static void surfaces_store_and_load_formats_as_warps_do(const target *t) {
    for_cases(t, 6 * ALL_ORDERS, surface_case);
}

/* ---- Shapes and refusals ---- */

static void formats_have_their_documented_sizes(const target *t) {
    uint64_t texel[4] = {0};
    for (int n = 0; n < ALL_TYPES * ALL_ORDERS; n++) {
        atx_type type = n / ALL_ORDERS;
        texel_format f = format_of(type, n % ALL_ORDERS);
        grid shape = format_shape(f, grid_shape(type, 1, 1, SIZES(1)));
        context_set("%s in the order %s", atx_type_name(type), atx_order_name(f.order));
        atx_image *image = NULL;
        atx_texture *texture = NULL;
        atx_status status = atx_image_create(
            t->device,
            &ATX_ARRAY(.data = texel, .type = type, .order = f.order, .rank = 1, .size = {1}), NULL,
            &image);
        if (!format_is_valid(f)) {
            CHECK_ERROR(status, ATX_ERROR_ARGUMENT, "texels.order");
        } else if (CHECK_OK(status) && CHECK_OK(atx_texture_create(image, NULL, &texture))) {
            atx_texture_details details = texture_details(texture);
            CHECK_EQUAL(atx_type_size(type), types[shape.type].bytes);
            CHECK_EQUAL(atx_format_channels(type, f.order), format_fixed_channels(f));
            CHECK_EQUAL(details.channels, f.order ? 4 : format_channels(f, &shape));
            CHECK_TRUE(details.type == type && details.order == f.order);
        }
        atx_texture_release(texture);
        atx_image_release(image);
    }
}

#define REFUSE(call, words) CHECK_ERROR(call, ATX_ERROR_ARGUMENT, words)
/* A line of four elements in a buffer. */
#define LINE(b, ...)                                                                               \
    (&ATX_ARRAY(.data = (b).array.data, .memory = (b).array.memory, .rank = 1, .size = {4},        \
                __VA_ARGS__))

static void refuse_texels(const target *t, const atx_array *texels, const char *words) {
    atx_image *image = NULL;
    REFUSE(atx_image_create(t->device, texels, NULL, &image), words);
    atx_image_release(image);
    REFUSE(atx_image_wrap(t->device, texels, NULL, &image), words);
    atx_image_release(image);
}

static void bad_formats_are_refused(const target *t) {
    const placement place = {.memory = target_memory(t)};
    grid zeros = grid_zeros(grid_shape(ATX_F32, 1, 1, SIZES(64)));
    buffer in = buffer_create(&zeros, place), out = buffer_blank(zeros, place);
    refuse_texels(t, LINE(in, .order = ALL_ORDERS), "order 16");
    refuse_texels(t, LINE(in, .order = -1), "order -1");
    refuse_texels(t, LINE(in, .reserved = 1), "reserved");
    refuse_texels(t, LINE(in, .order = ATX_ORDER_BGR, .channels = 4), "channels 4 bgr");
    refuse_texels(t, LINE(in, .type = ATX_UNORM565, .channels = 1), "channels 1 unorm565");
    refuse_texels(t, LINE(in, .type = ATX_UNORM565, .stride = {2}, .channel_stride = 2),
                  "channel_stride");
    refuse_texels(t, LINE(in, .type = ATX_SRGB8, .channels = 5), "channels 5 srgb8");
    atx_array table = *LINE(in, .order = ATX_ORDER_R);
    for (table.rank = 1; table.rank <= RANKS; table.rank++)
        table.size[table.rank] = 1;
    refuse_texels(t, &table, "order rank 4");

    enum { PLAIN, FIVE, ORDERED, RED, SRGB, PACKED_TYPE, KINDS };
    const atx_array *texels[KINDS] = {
        LINE(in, .channels = 1),           LINE(in, .channels = 5),
        LINE(in, .order = ATX_ORDER_BGRA), LINE(in, .order = ATX_ORDER_R),
        LINE(in, .type = ATX_SRGB8),       LINE(in, .type = ATX_UNORM565)};
    atx_image *image[KINDS] = {0};
    atx_texture *texture[KINDS] = {0}, *spline = NULL;
    for (int i = 0; i < KINDS; i++)
        if (CHECK_OK(atx_image_create(t->device, texels[i], NULL, &image[i])))
            CHECK_OK(atx_texture_create(image[i], NULL, &texture[i]));
    const atx_array *points = texels[PLAIN], *one = LINE(out, .channels = 1);
    const atx_array *red = LINE(out, .order = ATX_ORDER_R), *srgb = LINE(out, .type = ATX_SRGB8);
    for (int i = SRGB; i <= PACKED_TYPE; i++)
        REFUSE(atx_texture_create(image[i], &ATX_SAMPLER(.filter = ATX_SPLINE), &spline),
               "spline type");
    REFUSE(atx_warp(texture[FIVE], NULL, red, NULL), "output.order");
    REFUSE(atx_warp(texture[RED], NULL, one, NULL), "output.channels 4");
    REFUSE(atx_warp(texture[PLAIN], NULL, LINE(out, .type = ATX_UNORM555), NULL),
           "output.channels");
    REFUSE(
        atx_warp(texture[RED], NULL, LINE(out, .type = ATX_SRGB8, .order = ATX_ORDER_ARGB), NULL),
        "output.order argb");
    REFUSE(atx_sample(texture[PLAIN], texels[RED], one, NULL), "points.order");
    REFUSE(
        atx_warp(texture[PLAIN], &ATX_MAP(.kind = ATX_MAP_FIELD, .field = texture[RED]), one, NULL),
        "map.field");
    REFUSE(atx_warp(texture[PLAIN], &ATX_MAP(.kind = ATX_MAP_FIELD, .field = texture[SRGB]), one,
                    NULL),
           "map.field srgb8");
    REFUSE(atx_gradient(texture[PLAIN], points, NULL, red, NULL), "jacobian.order");
    REFUSE(atx_gradient(texture[PLAIN], points, red, one, NULL), "values.order");
    REFUSE(atx_gradient(texture[PLAIN], points, srgb, one, NULL), "values.type");
    REFUSE(atx_adjoint(texture[PLAIN], points, texels[SRGB], one, NULL), "values.type");
    REFUSE(atx_adjoint(texture[PLAIN], points, points, red, NULL), "texels.order");
    REFUSE(atx_adjoint(texture[ORDERED], points, LINE(in, .channels = 4), LINE(out, .channels = 4),
                       NULL),
           "order");
    REFUSE(atx_image_update(image[ORDERED], NULL, LINE(in, .order = ATX_ORDER_RGBA), NULL),
           "order bgra");
    REFUSE(atx_image_read(image[SRGB], NULL, LINE(out, .type = ATX_U8), NULL), "type srgb8");
    buffer_check_blank(&out);
    for (int i = 0; i < KINDS; i++) {
        atx_texture_release(texture[i]);
        atx_image_release(image[i]);
    }
    buffer_free(&in);
    buffer_free(&out);
    grid_free(&zeros);
}

static void srgb_alpha_is_float32_in_a_float64_blend(const target *t) {
    uint8_t texels[2][4] = {{10, 20, 30, 77}, {10, 20, 30, 77}}, one[4];
    double at = 1, values[4] = {0};
    atx_image *image = NULL;
    atx_texture *texture = NULL;
    CHECK_OK(atx_image_create(
        t->device,
        &ATX_ARRAY(.data = texels, .type = ATX_SRGB8, .rank = 1, .size = {2}, .channels = 4), NULL,
        &image));
    CHECK_OK(atx_texture_create(image, NULL, &texture));
    CHECK_OK(atx_resize(
        texture, &ATX_ARRAY(.data = one, .type = ATX_SRGB8, .rank = 1, .size = {1}, .channels = 4),
        NULL));
    CHECK(texture_details(texture).last_path != ATX_PATH_NONE, "the resize left no path");
    CHECK_OK(atx_sample(
        texture, &ATX_ARRAY(.data = &at, .type = ATX_F64, .rank = 1, .size = {1}),
        &ATX_ARRAY(.data = values, .type = ATX_F64, .rank = 1, .size = {1}, .channels = 4), NULL));
    CHECK_EQUAL(values[3], (float)(77 / 255.0));
    atx_texture_release(texture);
    atx_image_release(image);
}

const test format_tests[] = {
    TEST(srgb_alpha_is_float32_in_a_float64_blend, ON_ALL),
    TEST(every_code_decodes_and_comes_back, ON_ALL),
    TEST(coded_results_are_the_nearest_codes, ON_ALL),
    TEST(every_order_converts_to_every_order, ON_ALL),
    TEST(coded_types_convert_to_and_from_every_type, ON_ALL),
    TEST(large_pictures_keep_or_change_their_order, ON_ALL),
    TEST(formats_resize, ON_ALL),
    TEST(formats_work_between_levels, ON_ALL),
    TEST(slopes_follow_the_order, ON_ALL),
    TEST(fast_formats_keep_their_bound, ON_ALL),
    TEST(updates_and_reads_move_the_stored_channels, ON_ALL),
    TEST(kernels_read_formats_as_batch_calls_do, ON_AVX2 | ON_CUDA),
    TEST(surfaces_store_and_load_formats_as_warps_do, ON_ALL),
    TEST(formats_have_their_documented_sizes, ONCE | ON_CUDA),
    TEST(bad_formats_are_refused, ONCE | ON_CUDA),
    {0},
};
