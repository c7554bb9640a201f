/* What a caller says of its memory: atx_array.strided and atx_image_options.stream_ordered. */
#include "support/judge.h"
#include "support/refusals.h"

static void check_line(buffer *out, const double *expected) {
    grid got = buffer_read(out);
    for (int i = 0; i < 3; i++)
        CHECK_EQUAL(grid_get(&got, i), expected[i]);
    grid_free(&got);
}

static void check_copy(const target *t, const atx_array *texels, bool wrapped, buffer *out,
                       const double *expected) {
    atx_image *image = NULL;
    atx_texture *texture = NULL;
    context_set("%s, strided %d", wrapped ? "wrapped" : "owned", texels->strided);
    if (CHECK_OK((wrapped ? atx_image_wrap : atx_image_create)(t->device, texels, NULL, &image)) &&
        CHECK_OK(atx_texture_create(image, NULL, &texture)) &&
        CHECK_OK(atx_warp(texture, NULL, &out->array, NULL)))
        check_line(out, expected);
    atx_texture_release(texture);
    atx_image_release(image);
}

static void strides_of_zero_repeat_a_value_if_asked(const target *t) {
    scene *s = scene_new();
    s->texels = grid_of(grid_shape(ATX_F32, 1, 1, SIZES(3)), VALUES(4, 6, 9));
    scene_set_points(s, grid_of(grid_shape(ATX_F32, 1, 1, SIZES(3)), VALUES(1, 2, 3)), ATX_F32);
    s->texel_storage.wrapped = true;
#define THREE(b, ...) WITHIN(b, .rank = 1, .size = {3}, __VA_ARGS__)
    rig r;
    if (rig_open(&r, t, s)) {
        for (int wrapped = 0; wrapped < 2; wrapped++) {
            check_copy(t, THREE(r.source.memory, .strided = 0), wrapped, &r.output,
                       VALUES(4, 6, 9));
            check_copy(t, THREE(r.source.memory, .strided = 1), wrapped, &r.output,
                       VALUES(4, 4, 4));
        }
        context_set("points and values");
        CHECK_OK(
            atx_sample(r.source.texture, THREE(r.points, .strided = 1), &r.output.array, NULL));
        check_line(&r.output, VALUES(5, 5, 5));
        CHECK_OK(atx_adjoint(r.source.texture, &r.points.array,
                             THREE(r.source.memory, .strided = 1), &r.output.array, NULL));
        check_line(&r.output, VALUES(2, 4, 6));
        REFUSE(atx_sample(r.source.texture, &r.points.array, THREE(r.output, .strided = 1), NULL),
               "values overlap");
    }
    rig_close(&r);
    scene_free(s);
}

/* The handles go while the work may still be queued. A spline and an owned image hold memory of the
 * library's, so their release must wait all the same. */
static void release_case(const target *t, scene *s, rng *r, int number) {
    s->texels = grid_random(grid_shape(ATX_F32, 1, 2, SIZES(64, 48)), r);
    s->sampler.filter = number & 1 ? ATX_SPLINE : ATX_LINEAR;
    scene_set_output(s, SIZES(400, 300), ATX_F32);
    const placement own = {.memory = target_memory(t)};
    buffer in = buffer_create(&s->texels, own), out = buffer_blank(s->output, own);
    void *stream = t->gpu ? gpu.stream_open() : NULL;
    atx_image *image = NULL;
    atx_texture *texture = NULL;
    const bool queued =
        CHECK_OK((number & 2 ? atx_image_create : atx_image_wrap)(
            t->device, &in.array, &ATX_IMAGE_OPTIONS(.stream_ordered = 1), &image)) &&
        CHECK_OK(atx_texture_create(image, &s->sampler, &texture)) &&
        CHECK_OK(atx_warp(texture, NULL, &out.array, &ATX_OPTIONS(.stream = stream)));
    atx_texture_release(texture);
    atx_image_release(image);
    if (queued && (!t->gpu || gpu.wait(stream))) {
        grid got = buffer_read(&out);
        judge_by_reference(s, &got);
        grid_free(&got);
    }
    if (stream)
        gpu.stream_close(stream);
    buffer_free(&in);
    buffer_free(&out);
}

static void work_outlives_a_stream_ordered_image(const target *t) { for_cases(t, 4, release_case); }

const test array_option_tests[] = {
    TEST(strides_of_zero_repeat_a_value_if_asked, ON_ALL),
    TEST(work_outlives_a_stream_ordered_image, ON_ALL),
    {0},
};
