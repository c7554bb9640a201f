/* Naming, listing and opening devices, and the environment that steers them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "anytex/cuda.h"
#include "support/allocations.h"
#include "support/scene.h"

/* Takes the result of opening `*device`, and releases it. */
static atx_device_details details_of(atx_status opened, atx_device **device) {
    atx_device_details details = ATX_DEVICE_DETAILS();
    if (CHECK_OK(opened)) {
        CHECK_OK(atx_device_info(*device, &details));
        atx_device_release(*device);
    }
    return details;
}

static void check_name(atx_device_details details, const char *expected) {
    CHECK(strcmp(details.name, expected) == 0, "the device is \"%s\", expected \"%s\"",
          details.name, expected);
}

static void the_list_holds_devices_that_open(const target *t) {
    bool found = false;
    atx_device_details listed = ATX_DEVICE_DETAILS();
    int count = 0;
    for (; count < 100 && atx_device_list(count, &listed) == ATX_OK; count++) {
        context_set("entry %d, \"%s\": %s", count, listed.name, listed.description);
        CHECK_TRUE(listed.description[0]);
        atx_device *device;
        if (!listed.available) {
            CHECK_ERROR(atx_device_open(listed.name, &device), ATX_ERROR_NO_DEVICE, NULL);
        } else if (strcmp(listed.name, t->device_name) == 0) {
            found = true;
            atx_device_details opened = details_of(atx_device_open(listed.name, &device), &device);
            check_name(opened, listed.name);
            CHECK_TRUE(opened.available);
            CHECK_EQUAL(opened.threads, listed.threads);
            CHECK_EQUAL(opened.threads == 0, t->gpu != NULL);
        }
    }
    context_set("the whole list");
    CHECK(found, "it lacks %s", t->device_name);
    CHECK_ERROR(atx_device_list(count, &listed), ATX_ERROR_NO_DEVICE, NULL);
    CHECK_TRUE(atx_device_list(-1, &listed) != ATX_OK);
}

static void unknown_devices_are_refused(const target *t) {
    static const char *const names[] = {"abacus",  "cuda:9999", "cuda:-1",
                                        "cuda:0x", "cuda:",     "cpux"};
    for (int i = 0; i < COUNT(names); i++) {
        context_set("the name \"%s\"", names[i]);
        atx_device *device = t->device;
        atx_status status = atx_device_open(names[i], &device);
        CHECK(status == ATX_ERROR_NO_DEVICE || status == ATX_ERROR_ARGUMENT, "status %d", status);
        CHECK(strstr(atx_last_error(), names[i]), "the message is: %s", atx_last_error());
        CHECK_TRUE(device == NULL);
    }
    atx_device *device;
    CHECK_ERROR(atx_device_open("cuda:9999", &device), ATX_ERROR_NO_DEVICE, NULL);
}

static void auto_prefers_a_gpu(const target *t) {
    (void)t;
    atx_device *device;
    const char *best = "cpu";
    if (atx_device_open("opencl", &device) == ATX_OK) {
        const atx_device_details details = details_of(ATX_OK, &device);
        check_name(details, "opencl:0");
        best = strstr(details.description, "not a GPU") ? best : "opencl:0";
    }
    if (atx_device_open("cuda", &device) == ATX_OK)
        check_name(details_of(ATX_OK, &device), best = "cuda:0");
    check_name(details_of(atx_device_open("auto", &device), &device), best);
    check_name(details_of(atx_device_open(NULL, &device), &device), best);
}

static void anytex_device_steers_only_auto(const target *t) {
    static const char *const variable = "ANYTEX_DEVICE";
    atx_device *device;
    check_name(details_of(open_with(variable, t->device_name, "auto", &device), &device),
               t->device_name);
    check_name(details_of(open_with(variable, "cpu", NULL, &device), &device), "cpu");
    check_name(details_of(open_with(variable, "abacus", t->device_name, &device), &device),
               t->device_name);
    CHECK_ERROR(open_with(variable, "cuda:9999", "auto", &device), ATX_ERROR_NO_DEVICE, NULL);
}

static atx_path path_on(atx_device *device) {
    target own = reference;
    own.device = device;
    scene *s = scene_with_texels(ATX_F32, 1, 2, SIZES(40, 30));
    scene_set_output(s, SIZES(50, 20), ATX_F32);
    atx_texture_details details;
    grid result = scene_run(&own, s, &details);
    grid_free(&result);
    scene_free(s);
    atx_device_release(device);
    return details.last_path;
}

/* This asks the processor itself, or a library that never found AVX2 would only be skipped. */
static void the_best_instruction_set_is_the_default(const target *t) {
    (void)t;
    atx_path expected = ATX_PATH_SCALAR;
    const char *foreign = "neon";
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        expected = ATX_PATH_AVX2;
#elif defined(__aarch64__)
    expected = ATX_PATH_NEON;
    foreign = "avx2";
#endif
    atx_device *device;
    if (CHECK_OK(atx_device_open("cpu", &device)))
        CHECK_EQUAL(path_on(device), expected);
    CHECK_ERROR(open_with("ANYTEX_ISA", foreign, "cpu", &device), ATX_ERROR_NO_DEVICE, foreign);
    CHECK_ERROR(open_with("ANYTEX_ISA", "abacus", "cpu", &device), ATX_ERROR_ARGUMENT,
                "ANYTEX_ISA abacus scalar");
    CHECK_TRUE(device == NULL);
}

static void auto_does_not_hide_a_wrong_setting(const target *t) {
    (void)t;
    atx_device *device = NULL;
    CHECK_ERROR(open_with("ANYTEX_TEXTURE_UNIT", "emulated", "auto", &device), ATX_ERROR_ARGUMENT,
                "ANYTEX_TEXTURE_UNIT emulated");
    atx_device_release(device);
}

static void an_image_limits_the_threads_of_its_levels_and_splines(const target *t) {
    static float texels[600 * 600];
    const atx_array array = ATX_ARRAY(.data = texels, .rank = 2, .size = {600, 600});
    static const int limits[] = {-1, 1, 2};
    for (int i = 0; i < COUNT(limits); i++) {
        const int threads = limits[i];
        const atx_image_options options = ATX_IMAGE_OPTIONS(.levels = 2, .threads = threads);
        const long before = allocations_of_threads();
        atx_device *device = NULL;
        atx_image *image = NULL;
        atx_texture *texture = NULL;
        CHECK_OK(target_open(t, false, &device));
        if (threads < 0)
            CHECK_ERROR(atx_image_wrap(device, &array, &options, &image), ATX_ERROR_ARGUMENT,
                        "threads -1");
        else if (CHECK_OK(atx_image_wrap(device, &array, &options, &image)) &&
                 CHECK_OK(atx_texture_create(image, &ATX_SAMPLER(.filter = ATX_SPLINE), &texture)))
            CHECK_EQUAL(allocations_of_threads() - before, threads - 1);
        atx_texture_release(texture);
        atx_image_release(image);
        atx_device_release(device);
    }
}

static void anytex_num_threads_sets_the_default(const target *t) {
    (void)t;
    static const char *const variable = "ANYTEX_NUM_THREADS";
    atx_device *device;
    CHECK_EQUAL(details_of(open_with(variable, "1", "cpu", &device), &device).threads, 1);
    CHECK_EQUAL(details_of(open_with(variable, "3", "cpu", &device), &device).threads, 3);
    CHECK_ERROR(open_with(variable, "many", "cpu", &device), ATX_ERROR_ARGUMENT,
                "ANYTEX_NUM_THREADS many");
}

static void affinity_limits_the_default_threads(const target *t) {
    (void)t;
    atx_device *device;
    int threads = details_of(atx_device_open("cpu", &device), &device).threads;
    CHECK(threads >= 1 && threads <= processors_allowed(), "%d threads for %d processors", threads,
          processors_allowed());
    if (!CHECK_TRUE(keep_to_one_processor(true)))
        return;
    CHECK_EQUAL(details_of(atx_device_open("cpu", &device), &device).threads, 1);
    CHECK_TRUE(keep_to_one_processor(false));
}

/* It may be a GPU, through a back end that the parent never started. */
static bool auto_device_works(void) {
    float texels[2] = {2, 8}, at = 1, got = 0;
    atx_device *device = NULL;
    atx_image *image = NULL;
    atx_texture *texture = NULL;
    const bool held =
        CHECK_OK(atx_device_open("auto", &device)) &&
        CHECK_OK(atx_image_create(device, &ATX_ARRAY(.data = texels, .rank = 1, .size = {2}), NULL,
                                  &image)) &&
        CHECK_OK(atx_texture_create(image, NULL, &texture)) &&
        CHECK_OK(atx_sample(texture, &ATX_ARRAY(.data = &at, .rank = 1, .size = {1}),
                            &ATX_ARRAY(.data = &got, .rank = 1, .size = {1}), NULL)) &&
        CHECK_EQUAL(got, 5);
    atx_texture_release(texture);
    atx_image_release(image);
    atx_device_release(device);
    return held;
}

typedef struct {
    const target *target;
    rig *rig;
} inheritance;

/* Uses its parent's handles, opens devices of its own, and releases all. */
static bool gets_errors_after_fork(void *argument) {
    const target *t = ((inheritance *)argument)->target;
    rig *r = ((inheritance *)argument)->rig;
    const atx_status failed = ATX_ERROR_DEVICE;
    float numbers[4] = {0};
    const atx_array host = ATX_ARRAY(.data = numbers, .rank = 2, .size = {2, 2});
    atx_image *image = NULL;
    atx_texture *texture = NULL;
    atx_device *device = NULL;
    bool held = CHECK_ERROR(rig_call(r, &r->output.array, NULL), failed, "forked");
    held &= CHECK_ERROR(atx_warp(r->source.texture, NULL, &host, NULL), failed, "forked");
    held &= CHECK_ERROR(atx_image_read(r->source.image, NULL, &host, NULL), failed, "forked");
    held &= CHECK_ERROR(atx_image_create(t->device, &host, NULL, &image), failed, "forked");
    held &= CHECK_ERROR(atx_texture_create(r->source.image, NULL, &texture), failed, "forked");
    held &= CHECK_ERROR(
        atx_texture_create(r->source.image, &ATX_SAMPLER(.filter = ATX_SPLINE), &texture), failed,
        "forked");
    held &= CHECK_ERROR(atx_device_open(t->device_name, &device), ATX_ERROR_NO_DEVICE, "forked");
    held &= auto_device_works();
    drop_texture(&r->source);
    atx_device_release(t->device);
    return held;
}

/* Work is still queued at the fork, so a release that waited for it would hang. */
static void a_forked_child_gets_errors_from_a_gpu(const target *t) {
    if (!has_fork())
        return;
    scene *s = scene_with_texels(ATX_F32, 1, 2, SIZES(40, 30));
    scene_set_output(s, SIZES(500, 500), ATX_F32);
    s->output_place.memory = ATX_DEVICE;
    target own = *t;
    rig r;
    if (!CHECK_OK(target_open(t, false, &own.device)))
        return;
    if (rig_open(&r, &own, s) && CHECK_OK(rig_call(&r, &r.output.array, NULL))) {
        check_in_fork(gets_errors_after_fork, &(inheritance){&own, &r}, 20);
        CHECK_OK(rig_call(&r, &r.output.array, NULL));
    }
    rig_close(&r);
    atx_device_release(own.device);
    scene_free(s);
}

static void check_names(const char *(*name_of)(int), int first, const char *expected) {
    char got[256] = "";
    for (int value = first; name_of(value); value++)
        snprintf(got + strlen(got), sizeof got - strlen(got), "%s%s", value > first ? " " : "",
                 name_of(value));
    CHECK(strcmp(got, expected) == 0, "the names are \"%s\", expected \"%s\"", got, expected);
    CHECK_TRUE(name_of(-1) == NULL);
}

/* This fails when the library gains a value, as a reminder to draw it in the random cases. */
static void values_have_their_documented_names(const target *t) {
    (void)t;
    for (atx_type type = 0; type < TYPES; type++) {
        CHECK_EQUAL(atx_type_size(type), types[type].bytes);
        CHECK_TRUE(atx_type_name(type) && strcmp(atx_type_name(type), types[type].name) == 0);
    }
    CHECK_TRUE(!atx_type_name(ALL_TYPES) && !atx_type_size(ALL_TYPES) && !atx_type_size(-1));
    check_names(atx_type_name, TYPES,
                "srgb8 unorm565 unorm555 unorm101010 unorm1010102 unorm2101010");
    check_names(
        atx_order_name, ATX_ORDER_R,
        "r a rg ra rgb bgr rgba bgra argb abgr rgbx bgrx intensity luminance luminance-alpha");
    check_names(atx_filter_name, 0,
                "linear nearest bspline spline catmull-rom keys area lanczos pchip label");
    check_names(atx_address_name, 0,
                "clamp wrap mirror mirror-101 border fill extrapolate crop wrap-101");
    check_names(atx_ties_name, 0, "up down even folded-up folded-even grid-sample");
    check_names(atx_coords_name, ATX_TEXEL, "texel index normalized grid");
    check_names(atx_precision_name, 0, "full fast texture-unit");
    char version[40];
    snprintf(version, sizeof version, "%d.%d.%d", ATX_VERSION_MAJOR, ATX_VERSION_MINOR,
             ATX_VERSION_PATCH);
    CHECK_TRUE(strcmp(atx_version(), version) == 0);
}

static void cuda_interop_refuses_the_cpu(const target *t) {
    scene *s = scene_with_texels(ATX_F32, 1, 2, SIZES(4, 4));
    held_texture held;
    uint64_t object;
    if (hold_texture(t, &s->texels, s->texel_storage, NULL, &held))
        CHECK_TRUE(atx_cuda_texture_object(held.texture, &object) != ATX_OK);
    atx_device *device = t->device;
    CHECK_TRUE(atx_cuda_device_adopt(NULL, &device) != ATX_OK && device == NULL);
    drop_texture(&held);
    scene_free(s);
}

const test device_tests[] = {
    TEST(the_list_holds_devices_that_open, ONCE | ON_GPU),
    TEST(unknown_devices_are_refused, ONCE),
    TEST(auto_prefers_a_gpu, ONCE),
    TEST(anytex_device_steers_only_auto, ONCE | ON_GPU),
    TEST(the_best_instruction_set_is_the_default, ONCE),
    TEST(auto_does_not_hide_a_wrong_setting, ON_CUDA),
    TEST(an_image_limits_the_threads_of_its_levels_and_splines, ONCE),
    TEST(anytex_num_threads_sets_the_default, ONCE),
    TEST(affinity_limits_the_default_threads, ONCE),
    TEST(a_forked_child_gets_errors_from_a_gpu, ON_GPU),
    TEST(values_have_their_documented_names, ONCE),
    TEST(cuda_interop_refuses_the_cpu, ONCE),
    {0},
};
