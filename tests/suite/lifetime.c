/* Handles over time: release order, threads and fork. */
#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "support/draw.h"
#include "support/judge.h"

/* Large enough to be shared among a pool's threads. */
static scene *picture_scene(atx_map_kind kind) {
    scene *s = scene_with_texels(ATX_F32, 1, 2, SIZES(120, 90));
    scene_set_output(s, SIZES(700, 500), ATX_F32);
    draw_plain_map(s, &(rng){2}, kind);
    return s;
}

static void release_in_order(const target *t, const scene *s, const char *order) {
    context_set("the order %s (device, image, texture)", order);
    target own = *t;
    if (!CHECK_OK(target_open(t, false, &own.device)))
        return;
    rig r;
    bool usable = rig_open(&r, &own, s);
    for (; *order; order++) {
        if (*order == 'd') {
            atx_device_release(own.device);
        } else if (*order == 'i') {
            atx_image_release(r.source.image);
            r.source.image = NULL;
        } else {
            atx_texture_release(r.source.texture);
            r.source.texture = NULL;
        }
        if (usable && r.source.texture) {
            buffer_write(&r.output, &s->output);
            grid result = rig_run(&r, NULL);
            judge_by_reference(s, &result);
            grid_free(&result);
        } else if (usable && r.source.image) {
            grid texels = grid_zeros(s->texels);
            atx_array array = grid_array(&texels);
            CHECK_OK(atx_image_read(r.source.image, NULL, &array, NULL));
            grid_check_identical(&texels, &s->texels, "the image");
            grid_free(&texels);
        }
    }
    rig_close(&r);
}

static void handles_are_released_in_any_order(const target *t) {
    static const char *const orders[] = {"dit", "dti", "idt", "itd", "tdi", "tid"};
    scene *s = picture_scene(ATX_MAP_AFFINE);
    for (int i = 0; i < COUNT(orders); i++)
        release_in_order(t, s, orders[i]);
    scene_free(s);
    atx_texture_release(NULL);
    atx_image_release(NULL);
    atx_device_release(NULL);
}

static void a_texture_keeps_no_pointer_to_its_sampler(const target *t) {
    scene *s = scene_with_texels(ATX_F32, 6, 1, SIZES(3));
    memcpy(s->channel_border, VALUES(1, 2, 3, 4, 5, 6), 6 * sizeof(double));
    s->sampler = ATX_SAMPLER(.address = {ATX_BORDER}, .channel_border = s->channel_border);
    scene_set_points(s, grid_of(grid_shape(ATX_F32, 1, 1, SIZES(1)), VALUES(-9)), ATX_F32);
    rig r;
    if (rig_open(&r, t, s)) {
        memset(s->channel_border, 0, sizeof s->channel_border);
        s->sampler.address[0] = ATX_CLAMP;
        grid result = rig_run(&r, NULL);
        for (int c = 0; result.bytes && c < 6; c++)
            CHECK_EQUAL(grid_get(&result, c), c + 1);
        grid_free(&result);
    }
    rig_close(&r);
    scene_free(s);
}

enum { CALLERS = 6, ROUNDS = 4 };

typedef struct caller {
    pthread_t thread;
    const rig *rig;
    int number;
    grid results[ROUNDS];
    char error[256];
} caller;

/* Odd rounds go through a texture of their own on the shared image. */
static void *call_repeatedly(void *argument) {
    caller *c = argument;
    for (int round = 0; round < ROUNDS; round++) {
        rig own = *c->rig;
        atx_texture *made = NULL;
        atx_status status = atx_texture_create(own.source.image, &own.scene->sampler, &made);
        if (round % 2)
            own.source.texture = made;
        atx_array output = grid_array(&c->results[round]);
        if (status == ATX_OK)
            status = rig_call(&own, &output, &ATX_OPTIONS(.threads = c->number % 3));
        if (status != ATX_OK)
            snprintf(c->error, sizeof c->error, "%s", atx_last_error());
        atx_texture_release(made);
    }
    return NULL;
}

static void check_callers(const rig *r) {
    caller callers[CALLERS] = {0};
    for (int i = 0; i < CALLERS; i++) {
        callers[i].rig = r;
        callers[i].number = i;
        for (int round = 0; round < ROUNDS; round++)
            callers[i].results[round] = grid_zeros(r->scene->output);
    }
    for (int i = 0; i < CALLERS; i++)
        if (pthread_create(&callers[i].thread, NULL, call_repeatedly, &callers[i]) != 0)
            abort();
    grid expected = scene_run(&reference, r->scene, NULL);
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(callers[i].thread, NULL);
        CHECK(!callers[i].error[0], "thread %d: %s", i, callers[i].error);
        for (int round = 0; round < ROUNDS; round++) {
            grid_check_same(&callers[i].results[round], &expected, "one thread's result");
            grid_free(&callers[i].results[round]);
        }
    }
    grid_free(&expected);
}

static void many_threads_share_a_texture(const target *t) {
    static const atx_map_kind kinds[] = {ATX_MAP_AFFINE, ATX_MAP_FORMULA, ATX_MAP_FIELD};
    for (int i = 0; i < COUNT(kinds); i++) {
        scene *s = picture_scene(kinds[i]);
        context_set("%d threads", CALLERS);
        scene_describe(s);
        rig r;
        if (rig_open(&r, t, s))
            check_callers(&r);
        rig_close(&r);
        scene_free(s);
    }
}

static void *fail_on_type(void *saw_own_message) {
    atx_image *image;
    atx_image_create(reference.device,
                     &ATX_ARRAY(.data = &image, .type = 77, .rank = 1, .size = {1}), NULL, &image);
    *(bool *)saw_own_message = strstr(atx_last_error(), "77") != NULL;
    return NULL;
}

static void each_thread_has_its_own_last_error(const target *t) {
    (void)t;
    atx_device *device;
    CHECK_TRUE(atx_device_open("abacus", &device) != ATX_OK);
    pthread_t thread;
    bool saw_own_message = false;
    if (CHECK_TRUE(pthread_create(&thread, NULL, fail_on_type, &saw_own_message) == 0))
        pthread_join(thread, NULL);
    CHECK_TRUE(saw_own_message);
    CHECK(strstr(atx_last_error(), "abacus"), "the message became: %s", atx_last_error());
}

/* ---- A callback sees which threads work on a warp ---- */

typedef struct census {
    pthread_mutex_t lock;
    pthread_cond_t arrived;
    pthread_t seen[64];
    int threads, wait_for;
    int64_t positions;
} census;

/* Holds each thread until `wait_for` have come, so that a quick one cannot do all the work. The
 * deadline only ends a wait that has already failed. */
static int count_threads(void *user, int64_t count, double *const *positions) {
    (void)positions;
    census *c = user;
    pthread_mutex_lock(&c->lock);
    c->positions += count;
    bool known = false;
    for (int i = 0; i < c->threads; i++)
        known = known || pthread_equal(c->seen[i], pthread_self());
    if (!known && c->threads < COUNT(c->seen)) {
        c->seen[c->threads++] = pthread_self();
        pthread_cond_broadcast(&c->arrived);
        struct timespec deadline = {.tv_sec = time(NULL) + 20};
        while (c->threads < c->wait_for)
            if (pthread_cond_timedwait(&c->arrived, &c->lock, &deadline) != 0)
                break;
    }
    pthread_mutex_unlock(&c->lock);
    return 0;
}

static bool check_threads_used(const rig *r, int limit, int least, int most) {
    census c = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .wait_for = least};
    atx_map map = ATX_MAP(.kind = ATX_MAP_CALLBACK, .callback = count_threads, .user = &c);
    return CHECK_OK(atx_warp(r->source.texture, &map, &r->output.array,
                             &ATX_OPTIONS(.threads = limit))) &&
           CHECK_TRUE(c.positions >= grid_elements(&r->scene->output)) &&
           CHECK(c.threads >= least && c.threads <= most,
                 "%d threads worked under options.threads = %d, expected %d to %d", c.threads,
                 limit, least, most);
}

static void a_call_uses_the_threads_that_it_is_allowed(const target *t) {
    scene *s = picture_scene(ATX_MAP_AFFINE);
    rig r;
    if (rig_open(&r, t, s)) {
        check_threads_used(&r, 0, 2, TARGET_THREADS);
        check_threads_used(&r, 1, 1, 1);
        check_threads_used(&r, 2, 2, 2);
    }
    rig_close(&r);
    scene_free(s);
}

static int stop_on_third_call(void *user, int64_t count, double *const *positions) {
    (void)count;
    (void)positions;
    return atomic_fetch_add((atomic_int *)user, 1) == 2;
}

static void a_callback_can_cancel_its_warp(const target *t) {
    scene *s = picture_scene(ATX_MAP_AFFINE);
    rig r;
    if (rig_open(&r, t, s)) {
        for (int threads = 0; threads < 2; threads++) {
            atomic_int calls = 0;
            atx_map map =
                ATX_MAP(.kind = ATX_MAP_CALLBACK, .callback = stop_on_third_call, .user = &calls);
            CHECK_ERROR(
                atx_warp(r.source.texture, &map, &r.output.array, &ATX_OPTIONS(.threads = threads)),
                ATX_ERROR_CANCELLED, "callback");
            if (threads == 1)
                CHECK_EQUAL(atomic_load(&calls), 3);
        }
        grid result = rig_run(&r, NULL);
        judge_by_reference(s, &result);
        grid_free(&result);
    }
    rig_close(&r);
    scene_free(s);
}

static bool works_with_threads(rig *r, const grid *expected) {
    buffer_write(&r->output, &r->scene->output);
    grid result = rig_run(r, NULL);
    bool same = grid_check_same(&result, expected, "after fork");
    grid_free(&result);
    return same && check_threads_used(r, 0, 2, TARGET_THREADS);
}

typedef struct {
    atx_device *device;
    rig *rig;
    const grid *expected;
} inheritance;

static bool works_and_releases(void *argument) {
    const inheritance *from_parent = argument;
    const bool worked = works_with_threads(from_parent->rig, from_parent->expected);
    rig_close(from_parent->rig);
    atx_device_release(from_parent->device);
    return worked;
}

static void a_cpu_device_survives_fork(const target *t) {
    if (!has_fork())
        return;
    scene *s = picture_scene(ATX_MAP_AFFINE);
    rig r;
    if (rig_open(&r, t, s)) {
        grid expected = rig_run(&r, NULL);
        check_in_fork(works_and_releases, &(inheritance){t->device, &r, &expected}, 60);
        works_with_threads(&r, &expected);
        grid_free(&expected);
    }
    rig_close(&r);
    scene_free(s);
}

typedef struct {
    atx_image *image;
    atomic_bool stop;
} prefiltering;

static void *keep_prefiltering(void *argument) {
    prefiltering *p = argument;
    while (!atomic_load(&p->stop))
        (void)atx_image_update(p->image, NULL, NULL, &ATX_OPTIONS(.threads = 1));
    return NULL;
}

static bool releases(void *texture) {
    atx_texture_release(texture);
    return true;
}

static void a_child_does_not_wait_for_its_parents_prefilter(const target *t) {
    if (!has_fork())
        return;
    scene *s = scene_with_texels(ATX_F32, 1, 2, SIZES(300, 300));
    held_texture held;
    pthread_t thread;
    if (hold_texture(t, &s->texels, (keeping){.wrapped = true}, &ATX_SAMPLER(.filter = ATX_SPLINE),
                     &held)) {
        prefiltering p = {held.image, false};
        CHECK_EQUAL(pthread_create(&thread, NULL, keep_prefiltering, &p), 0);
        for (int i = 0; i < 5; i++) {
            usleep(2000);
            if (!check_in_fork(releases, held.texture, 20))
                break;
        }
        atomic_store(&p.stop, true);
        pthread_join(thread, NULL);
    }
    drop_texture(&held);
    scene_free(s);
}

static void the_callers_rounding_mode_reaches_no_thread(const target *t) {
    scene *s = scene_with_texels(ATX_F32, 1, 2, SIZES(90, 70));
    draw_plain_points(s, &(rng){1}, 200000, ATX_F32);
    grid expected = scene_run(t, s, NULL);
    target fresh = *t; /* its threads start under the other mode */
    if (CHECK_OK(target_open(t, false, &fresh.device))) {
        for (int upward = 1; upward >= 0; upward--) {
            const int mode = upward ? FE_UPWARD : FE_TONEAREST;
            CHECK_EQUAL(fesetround(mode), 0);
            grid got = scene_run(&fresh, s, NULL);
            CHECK_EQUAL(fegetround(), mode);
            grid_check_identical(&got, &expected, "the result in the default mode");
            grid_free(&got);
        }
        atx_device_release(fresh.device);
    }
    grid_free(&expected);
    scene_free(s);
}

const test lifetime_tests[] = {
    TEST(handles_are_released_in_any_order, ON_ALL),
    TEST(a_texture_keeps_no_pointer_to_its_sampler, ON_ALL),
    TEST(many_threads_share_a_texture, ON_ALL),
    TEST(each_thread_has_its_own_last_error, ONCE),
    TEST(a_call_uses_the_threads_that_it_is_allowed, ON_CPU),
    TEST(a_callback_can_cancel_its_warp, ON_CPU),
    TEST(a_cpu_device_survives_fork, ON_CPU),
    TEST(a_child_does_not_wait_for_its_parents_prefilter, ONCE),
    TEST(the_callers_rounding_mode_reaches_no_thread, ON_CPU),
    {0},
};
