/* Layouts of points that the CPU loads a vector at a time: packed or planar, with x first or last.
 */
#include "support/draw.h"
#include "support/judge.h"
#include "support/slopes.h"

static grid with_channels_reversed(const grid *g) {
    grid reversed = grid_zeros(*g);
    for (int64_t i = 0; i < grid_values(g); i++)
        grid_set(&reversed, i + g->channels - 1 - 2 * (i % g->channels), grid_get(g, i));
    return reversed;
}

/* The same memory, read from its last channel to its first. */
static atx_array read_backwards(const buffer *b) {
    atx_array array = b->array;
    array.data = (char *)array.data + (b->shape.channels - 1) * b->channel_stride;
    array.channel_stride = -b->channel_stride;
    for (int axis = 0; axis < array.rank; axis++)
        array.stride[axis] = b->stride[axis];
    return array;
}

static void check_calls(rig *r, const atx_array *points) {
    const scene *s = r->scene;
    const grid shape = grid_shape(s->output.type, s->output.channels * s->texels.rank,
                                  s->points.rank, s->points.size);
    buffer slopes = buffer_blank(shape, placement_on(r->target, s->output_place));
    if (CHECK_OK(atx_sample(r->source.texture, points, &r->output.array, NULL))) {
        grid got = buffer_read(&r->output);
        judge_by_reference(s, &got);
        grid_free(&got);
    }
    if (CHECK_OK(atx_gradient(r->source.texture, points, NULL, &slopes.array, NULL))) {
        grid got = buffer_read(&slopes);
        judge_gradient(s, NULL, &got);
        judge_slopes_by_reference(s, false, &got);
        grid_free(&got);
    }
    buffer_free(&slopes);
}

static void layout_case(const target *t, scene *s, rng *r, int number) {
    const bool backwards = number & 1, planar = number & 2;
    const atx_type type = number & 4 ? ATX_F64 : ATX_F32, blend = number & 8 ? ATX_F64 : ATX_F32;
    const int rank = 1 + number / 16 % 6;
    draw_texels(s, r, blend, random_int(r, 1, 4), rank, SMALL);
    s->sampler.coords = ATX_INDEX;
    int64_t size[2] = {random_int(r, 256, 600), 3};
    if (one_in(r, 2)) /* the last vector ends at the fence */
        size[0] = 512;
    grid points = grid_zeros(grid_shape(type, rank, (int)random_int(r, 1, 2), size));
    for (int64_t i = 0; i < grid_values(&points); i++)
        grid_set(&points, i, random_real(r, -0.1, (double)s->texels.size[i % rank] - 0.9));
    scene_set_points(s, points, blend);
    s->point_place = (placement){planar ? PLANAR : PACKED, target_memory(t), NO_FENCE};
    if (!t->gpu)
        s->point_place.fence = one_in(r, 2) ? FENCE_AFTER : FENCE_BEFORE;
    scene_describe(s);
    context_add("%s", backwards ? "; x is the last component" : "");
    grid reversed = with_channels_reversed(&s->points);
    rig held;
    if (rig_open(&held, t, s)) {
        if (backwards)
            buffer_write(&held.points, &reversed);
        const atx_array array = backwards ? read_backwards(&held.points) : held.points.array;
        check_calls(&held, &array);
    }
    rig_close(&held);
    grid_free(&reversed);
}

static void points_may_be_planar_or_have_x_last(const target *t) {
    for_cases(t, 16 * 6 * 2, layout_case);
}

const test point_layout_tests[] = {
    TEST(points_may_be_planar_or_have_x_last, ON_ALL),
    {0},
};
