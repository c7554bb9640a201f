/* atx_sample: points of any rank become jobs of three axes. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/batch.h"
#include "core/pieces.h"
#include "core/texture.h"

/* Rows shorter than this would leave vector lanes idle. */
#define SHORT_ROW 16

static atx_status check_points(const atx_array *points, const atx_array *values, int rank) {
    if (points->type != ATX_F32 && points->type != ATX_F64)
        return ATX_BAD("points.type is %s; it must be f32 or f64", atx_type_name(points->type));
    if (points->channels != rank)
        return ATX_BAD("points.channels is %" PRId64 "; it must be %d, one for each axis of the "
                       "texture",
                       points->channels, rank);
    if (values->rank != points->rank)
        return ATX_BAD("values.rank is %d; it must be that of the points, %d", values->rank,
                       points->rank);
    for (int a = 0; a < points->rank; a++)
        if (values->size[a] != points->size[a])
            return ATX_BAD("values.size[%d] is %" PRId64
                           "; it must be that of the points, %" PRId64,
                           a, values->size[a], points->size[a]);
    return ATX_OK;
}

static void swap_axes(atx_array *const *pair, int a, int b) {
    for (int i = 0; i < 2; i++) {
        const int64_t size = pair[i]->size[a], stride = pair[i]->stride[a];
        pair[i]->size[a] = pair[i]->size[b];
        pair[i]->stride[a] = pair[i]->stride[b];
        pair[i]->size[b] = size;
        pair[i]->stride[b] = stride;
    }
}

/* Puts the axes in the order of the values in memory, with those of size 1 last. */
static void sort_axes(atx_array *const *pair) {
    const atx_array *values = pair[0];
    for (int a = 1; a < values->rank; a++)
        for (int b = a; b > 0 && values->size[b] > 1; b--)
            if (values->size[b - 1] == 1 || llabs(values->stride[b]) < llabs(values->stride[b - 1]))
                swap_axes(pair, b, b - 1);
}

/* The order of points is free, so axes can be sorted and joined to make long rows. */
static void simplify(atx_array *values, atx_array *points) {
    atx_array *const pair[] = {values, points};
    sort_axes(pair);
    for (int a = values->rank - 1; a > 0; a--) {
        if (values->stride[a] != values->stride[a - 1] * values->size[a - 1] ||
            points->stride[a] != points->stride[a - 1] * points->size[a - 1])
            continue;
        for (int i = 0; i < 2; i++) {
            pair[i]->size[a - 1] *= pair[i]->size[a];
            pair[i]->size[a] = 1;
            pair[i]->stride[a] = 0;
        }
    }
    sort_axes(pair);
    for (int a = 1; a < values->rank && values->size[0] < SHORT_ROW; a++)
        if (values->size[a] > values->size[0])
            swap_axes(pair, 0, a);
}

static atx_status run_box(const atx_batch *batch, const atx_array *values,
                          const atx_array *points) {
    static const atx_chain no_chain;
    static const int64_t longest[ATX_JOB_RANK] = {ATX_MAX_SIZE, ATX_MAX_SIZE, ATX_MAX_SIZE};
    const atx_texture *texture = batch->texture;
    const atx_pieces pieces = atx_pieces_of(values->size, longest);
    for (int64_t i = 0; i < pieces.count; i++) {
        const atx_box box = atx_piece(&pieces, i);
        const atx_array some_values = atx_array_region(values, box.offset, box.size);
        const atx_array some_points = atx_array_region(points, box.offset, box.size);
        atx_job job = atx_batch_job(batch, &some_values);
        job.kind = ATX_JOB_POINTS;
        job.coords = texture->view.coords;
        job.vectors = atx_grid_of(&some_points);
        atx_job_set_source(&job, texture, texture->view.form.filter, &batch->source);
        ATX_TRY(atx_batch_run(batch, &job, &no_chain));
    }
    return ATX_OK;
}

/* Runs one box for each index on the axes from 3 up to `axis`. */
static atx_status run_axes(const atx_batch *batch, atx_array values, atx_array points, int axis) {
    if (axis < ATX_JOB_RANK)
        return run_box(batch, &values, &points);
    char *const first_value = values.data, *const first_point = points.data;
    for (int64_t i = 0; i < values.size[axis]; i++) {
        values.data = first_value + i * values.stride[axis];
        points.data = first_point + i * points.stride[axis];
        ATX_TRY(run_axes(batch, values, points, axis - 1));
    }
    return ATX_OK;
}

atx_status atx_sample(atx_texture *texture, const atx_array *given_points, const atx_array *values,
                      const atx_options *options) {
    atx_batch batch;
    atx_array points;
    ATX_TRY(atx_batch_start(&batch, texture, "values", values, ATX_ROLE_LIST, options));
    if (batch.options.output_part)
        return ATX_BAD("options.output_part is set, and only a warp has one; leave it NULL");
    ATX_TRY(atx_device_read_array(texture->image->device, "points", given_points, ATX_ROLE_LIST,
                                  batch.options.stream, &points));
    ATX_TRY(check_points(&points, &batch.output, texture->view.form.rank));
    if (atx_array_count(&points) == 0)
        return ATX_OK;
    ATX_TRY(atx_array_check_apart("values", &batch.output, "the points", &points));
    simplify(&batch.output, &points);
    return run_axes(&batch, batch.output, points, points.rank - 1);
}
