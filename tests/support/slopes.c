/* Runs atx_gradient on scenes. */
#include "support/slopes.h"

#include "support/judge.h"

grid scene_gradient(const target *t, const scene *s, atx_type type, placement where, grid *values) {
    grid jacobian =
        grid_shape(type, scene_channels(s) * scene_rank(s), s->points.rank, s->points.size);
    buffer slopes = buffer_blank(jacobian, placement_on(t, where));
    rig r;
    if (rig_open(&r, t, s) &&
        CHECK_OK(atx_gradient(r.source.texture, &r.points.array, values ? &r.output.array : NULL,
                              &slopes.array, &ATX_OPTIONS(.threads = s->threads)))) {
        jacobian = buffer_read(&slopes);
        if (values)
            *values = buffer_read(&r.output);
    }
    rig_close(&r);
    buffer_free(&slopes);
    return jacobian;
}

void judge_slopes_by_reference(const scene *s, bool with_values, const grid *jacobian) {
    scene plain = on_plain_arrays(s);
    grid values = s->output;
    grid expected = scene_gradient(&reference, &plain, jacobian->type, plain.output_place,
                                   with_values ? &values : NULL);
    grid_check_same(jacobian, &expected, "the Jacobian against the portable code");
    grid_free(&expected);
    grid_free(&values);
}
