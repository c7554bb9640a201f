/* Views, and the calls of anytex/kernel.h. The scalar target runs a kernel that was built with no
 * flags, the AVX2 target one built with FMA and contraction, and CUDA one built with nvcc's
 * defaults. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "probe/probe.h"
#include "support/draw.h"
#include "support/driver.h"
#include "support/judge.h"

/* The exported calls, declared as an FFI would. */
float atx_sample2(const atx_view *view, float x, float y);
float atx_fetch2(const atx_view *view, int i, int j);
void atx_eval_f64(const atx_view *view, const double *position, double *values);
int atx_size(const atx_view *view, int axis);
int atx_rank(const atx_view *view);
int atx_channels(const atx_view *view);

enum { POINTS = 300, MOST_CHANNELS = 8, BLOCK = 64 };

/* The build puts the kernel beside the program. */
static void *probe_kernel(void) {
    static void *kernel;
    char folder[PATH_MAX] = "", path[PATH_MAX + 16];
    if (kernel || !CHECK_TRUE(readlink("/proc/self/exe", folder, sizeof folder - 1) > 0))
        return kernel;
    snprintf(path, sizeof path, "%.*s/probe.ptx", (int)(strrchr(folder, '/') - folder), folder);
    void *module = NULL;
    if (CU(module_load_file(&module, path)))
        CU(module_function(&kernel, module, "probe_kernel"));
    return kernel;
}

/* Runs the probe on three numbers a point. Returns whether the kernel claims to be exact. */
static bool run_probe(const target *t, probe p, const grid *numbers, grid *results) {
    const placement place = {.memory = target_memory(t)};
    const grid shape = grid_shape(ATX_F64, p.width, 1, numbers->size);
    buffer in = buffer_create(numbers, place), out = buffer_blank(shape, place);
    p.numbers = in.array.data;
    p.results = out.array.data;
    p.count = (int)numbers->size[0];
    bool exact = true;
    if (!t->gpu)
        exact = t->flag == ON_AVX2 ? probe_fused(&p) : probe_plain(&p);
    else if (probe_kernel() && CU(context_wait()) &&
             CU(launch(probe_kernel(), p.count / BLOCK + 1, 1, 1, BLOCK, 1, 1, 0, NULL,
                       (void *[]){&p}, NULL)))
        CU(context_wait());
    CHECK(exact || t->flag == ON_SCALAR, "a build with FMA is not exact");
    *results = buffer_read(&out);
    buffer_free(&in);
    buffer_free(&out);
    return exact;
}

static bool gives_four(int call) {
    return call == SAMPLE_V || call == TYPED_U8_V || call == FETCH_V;
}

/* Sets the scene's points to the positions that the probe will make of the numbers it returns. */
static grid draw_numbers(scene *s, rng *r, int call) {
    const int rank = s->texels.rank;
    const atx_type type = call == EVAL_F64 ? ATX_F64 : ATX_F32;
    draw_points(s, r, type, SMALL, s->sampler.precision == ATX_FULL);
    const int64_t count = grid_elements(&s->points);
    grid numbers = grid_zeros(grid_shape(ATX_F64, 3, 1, SIZES(count)));
    grid points = grid_zeros(grid_shape(call >= FETCH ? ATX_F64 : type, rank, 1, SIZES(count)));
    for (int64_t i = 0; i < count * rank; i++) {
        const int64_t size = s->texels.size[i % rank];
        double number = grid_get(&s->points, i) / PROBE_FACTOR, position = number * PROBE_FACTOR;
        if (call >= FETCH)
            position = number = (double)(one_in(r, 20) ? random_int(r, INT_MIN, INT_MAX)
                                                       : random_int(r, -size - 2, 2 * size + 2));
        else if (type == ATX_F32)
            position = (float)number * PROBE_FACTOR;
        grid_set(&numbers, i / rank * 3 + i % rank, number);
        grid_set(&points, i, position);
    }
    grid_free(&s->points);
    scene_set_points(s, points, type);
    return numbers;
}

static void judge_probe(const scene *s, const grid *results, bool exact) {
    grid got = grid_zeros(s->output);
    for (int64_t i = 0; i < grid_values(results); i++) {
        const int64_t point = i / results->channels, c = i % results->channels;
        if (c < got.channels)
            grid_set(&got, point * got.channels + c, grid_get(results, i));
        else if (!CHECK(grid_get(results, i) == 0, "a channel that the texture lacks is not 0"))
            break;
    }
    judge_by_oracle(s, &got);
    if (exact)
        judge_by_reference(s, &got);
    grid_free(&got);
}

static void call_case(const target *t, scene *s, rng *r, int number) {
    const int call = number % CALLS;
    const atx_type type = call == TYPED_F32 ? ATX_F32 : call == TYPED_U8_V ? ATX_U8 : draw_type(r);
    const int most = gives_four(call)                       ? 4
                     : call == EVAL_F32 || call == EVAL_F64 ? MOST_CHANNELS
                                                            : 1;
    const int channels = (int)random_int(r, 1, most), rank = (int)random_int(r, 1, RANKS);
    draw_texels(s, r, type, channels, rank, one_in(r, 3) ? TINY : SMALL);
    draw_sampler(s, r);
    if (call == TYPED_F32 || call == TYPED_U8_V)
        s->sampler.filter = ATX_LINEAR;
    const bool fast = call < FETCH && s->sampler.filter == ATX_LINEAR && one_in(r, 4);
    s->sampler.precision = fast ? ATX_FAST : ATX_FULL;
    if (fast && one_in(r, 2))
        memset(s->sampler.address, 0, sizeof s->sampler.address);
    if (!fast && one_in(r, 4))
        draw_special_texels(s, r);
    const atx_sampler sampler = s->sampler;
    if (call >= FETCH) {
        s->sampler.filter = ATX_NEAREST;
        s->sampler.coords = ATX_INDEX;
    }
    grid numbers = draw_numbers(s, r, call), results = {0};
    s->texel_storage = (storage){.wrapped = one_in(r, 2), .place = draw_placement(r)};
    const bool from_array = s->texel_storage.wrapped && channels <= 4 && one_in(r, 2);
    scene_describe(s);
    context_add("\n    call %d%s", call, from_array ? ", on a view from an array" : "");

    held_texture held = {0};
    probe p = {.call = call, .rank = rank, .width = gives_four(call) ? 4 : channels};
    if (hold_texture(t, &s->texels, s->texel_storage, &sampler, &held) &&
        CHECK_OK(from_array ? atx_view_from_array(&held.memory.array, &sampler, &p.views[0])
                            : atx_texture_view(held.texture, &p.views[0]))) {
        p.views[1] = p.views[0];
        const bool exact = run_probe(t, p, &numbers, &results);
        judge_probe(s, &results, exact);
    }
    drop_texture(&held);
    grid_free(&numbers);
    grid_free(&results);
}

static void kernel_calls_give_what_batch_calls_do(const target *t) {
    for_cases(t, 50 * CALLS, call_case);
}

/* A 2x2x2 volume that holds base + slope * x. */
static bool hold_ramp(const target *t, double base, double slope, held_texture *held,
                      atx_view *view) {
    grid texels = grid_zeros(grid_shape(ATX_F32, 1, 3, SIZES(2, 2, 2)));
    for (int i = 0; i < 8; i++)
        grid_set(&texels, i, base + slope * (i % 2));
    const bool ready =
        hold_texture(t, &texels, (storage){0}, &ATX_SAMPLER(.coords = ATX_INDEX), held) &&
        CHECK_OK(atx_texture_view(held->texture, view));
    grid_free(&texels);
    return ready;
}

/* Reads at x = 0.75, and expects one value from each view. */
static void check_pair(const target *t, probe p, double even, double odd) {
    grid numbers = grid_zeros(grid_shape(ATX_F64, 3, 1, SIZES(POINTS))), results;
    for (int64_t i = 0; i < POINTS; i++)
        grid_set(&numbers, 3 * i, 0.25);
    p.width = 1;
    context_set("call %d at rank %d", p.call, p.rank);
    run_probe(t, p, &numbers, &results);
    for (int i = 0; i < POINTS; i++) {
        const double got = grid_get(&results, i), expected = i % 2 ? odd : even;
        if (!CHECK(got == expected || (isnan(got) && isnan(expected)), "point %d is %g, not %g", i,
                   got, expected))
            break;
    }
    grid_free(&numbers);
    grid_free(&results);
}

static void views_may_differ_by_lane_and_see_updates(const target *t) {
    held_texture held[2] = {0};
    probe p = {.rank = 3};
    if (hold_ramp(t, 0, 1, &held[0], &p.views[0]) && hold_ramp(t, 100, 8, &held[1], &p.views[1])) {
        for (p.call = SAMPLE; p.call <= EVAL_F64; p.call++)
            if (p.call != TYPED_U8_V)
                check_pair(t, p, 0.75, 106);
        float texel = 4;
        CHECK_OK(atx_image_update(held[0].image, NULL,
                                  &ATX_ARRAY(.data = &texel, .rank = 3, .size = {1, 1, 1}), NULL));
        p.call = SAMPLE;
        check_pair(t, p, 1.75, 106);
    }
    drop_texture(&held[0]);
    drop_texture(&held[1]);
}

static void a_wrong_view_gives_nan_and_reads_nothing(const target *t) {
    held_texture held = {0};
    atx_view right, empty = {0}, other_side;
    const atx_array unmapped = ATX_ARRAY(.data = (void *)64, .rank = 3, .size = {2, 2, 2},
                                         .memory = t->gpu ? ATX_HOST : ATX_DEVICE);
    if (hold_ramp(t, 0, 1, &held, &right) &&
        CHECK_OK(atx_view_from_array(&unmapped, NULL, &other_side))) {
        for (int call = 0; call < CALLS; call++) {
            check_pair(t, (probe){.views = {empty, other_side}, .call = call, .rank = 3}, NAN, NAN);
            if (call != EVAL_F32 && call != EVAL_F64)
                check_pair(t, (probe){.views = {right, right}, .call = call, .rank = 2}, NAN, NAN);
        }
        check_pair(t, (probe){.views = {right, right}, .call = TYPED_U8_V, .rank = 3}, NAN, NAN);
    }
    drop_texture(&held);
}

static void the_one_point_calls_are_exported(const target *t) {
    (void)t;
    uint8_t texels[2][3] = {{10, 20, 0}, {30, 40, 0}};
    const atx_array array = ATX_ARRAY(.data = texels, .type = ATX_U8, .rank = 2, .size = {3, 2});
    atx_view view;
    double value = 0;
    CHECK_EQUAL(atx_view_bytes(ATX_VIEW_LAYOUT), sizeof view);
    CHECK_OK(atx_view_from_array(&array, NULL, &view));
    CHECK_EQUAL(atx_sample2(&view, 1, 1), 25);
    CHECK_EQUAL(atx_fetch2(&view, 1, 7), 40);
    atx_eval_f64(&view, VALUES(1, 0.5), &value);
    CHECK_EQUAL(value, 15);
    CHECK_TRUE(atx_rank(&view) == 2 && atx_channels(&view) == 1);
    CHECK_TRUE(atx_size(&view, 0) == 3 && atx_size(&view, 1) == 2 && atx_size(&view, 2) == 1);

    CHECK_ERROR(atx_view_from_array_in(&array, NULL, 99, &view), ATX_ERROR_ARGUMENT, "layout 99");
    CHECK_ERROR(atx_texture_view(NULL, &view), ATX_ERROR_ARGUMENT, "texture NULL");
    CHECK_TRUE(isnan(atx_sample2(&view, 1, 1)));
    const atx_array six =
        ATX_ARRAY(.data = texels, .type = ATX_U8, .rank = 1, .size = {1}, .channels = 6);
    CHECK_ERROR(
        atx_view_from_array(&six, &ATX_SAMPLER(.channel_border = VALUES(1, 2, 3, 4, 5, 6)), &view),
        ATX_ERROR_ARGUMENT, "channel_border");
}

const test view_tests[] = {
    TEST(kernel_calls_give_what_batch_calls_do, ON_ALL),
    TEST(views_may_differ_by_lane_and_see_updates, ON_ALL),
    TEST(a_wrong_view_gives_nan_and_reads_nothing, ON_ALL),
    TEST(the_one_point_calls_are_exported, ONCE),
    {0},
};
