#include "gpu/staging.h"

#include <stdlib.h>

#include "core/batch.h"

#define STAGING_BYTES ((int64_t)6 << 20)
#define ALIGNMENT 256

static void free_staging(const atx_any_gpu *gpu, atx_staging *staging) {
    if (staging)
        gpu->calls->free_staging(staging);
    free(staging);
}

void atx_staging_close(atx_any_gpu *gpu) {
    free_staging(gpu, atomic_exchange(&gpu->spare_staging, NULL));
}

static atx_status take_staging(const atx_workspace *w, int64_t bytes, atx_staging **taken) {
    *taken = atomic_exchange(&w->gpu->spare_staging, NULL);
    if (*taken && (*taken)->bytes >= bytes)
        return ATX_OK;
    free_staging(w->gpu, *taken);
    *taken = calloc(1, sizeof **taken);
    if (!*taken)
        return ATX_OUT_OF_MEMORY("a staging buffer");
    (*taken)->bytes = bytes;
    return ATX_ON(w, make_staging, bytes, *taken);
}

static bool on_host(const atx_array *array) { return array->data && array->memory == ATX_HOST; }

typedef struct {
    const atx_staging *staging;
    const atx_workspace *w;
    const atx_array *arrays;
    int inputs, count;
    atx_staged_work work;
    void *context;
} route;

static atx_status run_piece(const route *r, const atx_box *box) {
    atx_array given[ATX_MOST_STAGED], pinned[ATX_MOST_STAGED] = {0}, placed[ATX_MOST_STAGED];
    int64_t used = 0;
    for (int i = 0; i < r->count; i++) {
        const atx_array *whole = &r->arrays[i];
        placed[i] = given[i] =
            whole->data ? atx_array_region(whole, box->offset, box->size) : *whole;
        if (!on_host(whole))
            continue;
        pinned[i] = atx_array_packed(&given[i], r->staging->host + used, ATX_HOST);
        placed[i] = atx_array_packed(&given[i], r->staging->device + used, ATX_DEVICE);
        const int64_t bytes = atx_array_bytes(&given[i]);
        used += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        if (i >= r->inputs)
            continue;
        atx_array_copy(&pinned[i], &given[i]);
        ATX_TRY(ATX_ON(r->w, upload, placed[i].data, pinned[i].data, bytes));
    }
    ATX_TRY(r->work(r->context, box, placed));
    for (int i = r->inputs; i < r->count; i++)
        if (on_host(&given[i]))
            ATX_TRY(
                ATX_ON(r->w, download, pinned[i].data, placed[i].data, atx_array_bytes(&given[i])));
    ATX_TRY(atx_workspace_wait(r->w));
    for (int i = r->inputs; i < r->count; i++)
        if (on_host(&given[i]))
            atx_array_copy(&given[i], &pinned[i]);
    return ATX_OK;
}

atx_status atx_stage(const atx_workspace *w, const atx_array *arrays, int inputs, int count,
                     atx_staged_work work, void *context) {
    const int64_t *size = arrays[0].size;
    int64_t element = 0;
    bool reads_host = false;
    for (int i = 0; i < count; i++) {
        element += on_host(&arrays[i]) ? atx_array_texel_bytes(&arrays[i]) : 0;
        reads_host |= i < inputs && on_host(&arrays[i]);
    }
    if (element == 0) {
        const atx_box all = {.size = {size[0], size[1], size[2]}};
        return work(context, &all, arrays);
    }
    ATX_TRY(ATX_ON(w, refuse_capture, "a call on host memory", "put every array on the device"));
    if (reads_host) /* earlier work on the stream may still be writing it */
        ATX_TRY(atx_workspace_wait(w));
    const int64_t room = element > STAGING_BYTES ? element : STAGING_BYTES;
    atx_staging *staging = NULL;
    atx_status status = take_staging(w, room + (int64_t)ATX_MOST_STAGED * ALIGNMENT, &staging);
    const route r = {staging, w, arrays, inputs, count, work, context};
    const atx_pieces pieces = atx_pieces_up_to(size, room / element);
    for (int64_t i = 0; i < pieces.count && status == ATX_OK; i++) {
        const atx_box box = atx_piece(&pieces, i);
        status = run_piece(&r, &box);
    }
    free_staging(w->gpu,
                 status == ATX_OK ? atomic_exchange(&w->gpu->spare_staging, staging) : staging);
    return status;
}

static atx_array array_over(const atx_grid *grid, const atx_i32 *size, int64_t channels) {
    return ATX_ARRAY(.type = grid->type, .data = grid->data,
                     .memory = grid->on_host ? ATX_HOST : ATX_DEVICE, .rank = ATX_JOB_RANK,
                     .channels = channels, .size = {size[0], size[1], size[2]},
                     .stride = {grid->stride[0], grid->stride[1], grid->stride[2]},
                     .channel_stride = grid->channel_stride);
}

typedef struct {
    const atx_job *job;
    atx_job_launcher launch;
    void *context;
    const atx_workspace *w;
} job_call;

/* The arrays are the points and the detail, which may have no data, and the output. */
static atx_status job_piece(void *context, const atx_box *box, const atx_array *arrays) {
    const job_call *call = context;
    atx_job job = *call->job;
    atx_job_narrow_to(&job, box);
    job.probing.detail = atx_grid_of(&arrays[1]);
    job.output = atx_grid_of(&arrays[2]);
    if (job.vectors.on_host)
        job.vectors = atx_grid_of(&arrays[0]);
    return call->launch(call->w, call->context, &job);
}

atx_status atx_stage_job(const atx_device *device, void *stream, const atx_job *job,
                         const atx_chain *chain, atx_job_launcher launch, void *context) {
    for (int s = 0; chain && s < chain->step_count; s++)
        if (chain->step[s].kind == ATX_STEP_CALLBACK)
            return ATX_FAIL(ATX_ERROR_UNSUPPORTED,
                            "map.kind is callback, which a GPU cannot call; use a formula or a "
                            "field, or the CPU");
    const atx_view *source = &job->source;
    const int rank = source->form.rank;
    const atx_array arrays[] = {
        array_over(&job->vectors, job->size, rank + atx_job_has_layers(job)),
        array_over(&job->probing.detail, job->size,
                   job->probing.kind == ATX_PROBE_GRAD ? rank * rank : 1),
        array_over(&job->output, job->size, chain ? source->outputs : source->form.channels)};
    atx_workspace w;
    ATX_TRY(atx_workspace_open(&w, device, stream));
    return atx_workspace_close(
        &w, atx_stage(&w, arrays, 2, 3, job_piece, &(job_call){job, launch, context, &w}));
}

typedef struct {
    const atx_lookup *lookup;
    atx_lookup_launcher launch;
    void *context;
    const atx_workspace *w;
} lookup_call;

/* The arrays are the points, the values and the slopes. */
static atx_status lookup_piece(void *context, const atx_box *box, const atx_array *arrays) {
    const lookup_call *call = context;
    atx_lookup lookup = *call->lookup;
    atx_lookup_narrow_to(&lookup, box);
    lookup.points = atx_grid_of(&arrays[0]);
    lookup.values = atx_grid_of(&arrays[1]);
    lookup.slopes = atx_grid_of(&arrays[2]);
    return call->launch(call->w, call->context, &lookup);
}

atx_status atx_stage_lookup(const atx_device *device, void *stream, const atx_lookup *lookup,
                            atx_lookup_launcher launch, void *context) {
    const atx_view *source = &lookup->source;
    const atx_array arrays[] = {
        array_over(&lookup->points, lookup->size, atx_point_channels(source)),
        array_over(&lookup->values, lookup->size, source->outputs),
        array_over(&lookup->slopes, lookup->size,
                   (int64_t)(lookup->weighs ? 1 : source->outputs) * source->form.rank)};
    atx_workspace w;
    ATX_TRY(atx_workspace_open(&w, device, stream));
    return atx_workspace_close(&w, atx_stage(&w, arrays, 1 + lookup->weighs, 3, lookup_piece,
                                             &(lookup_call){lookup, launch, context, &w}));
}
