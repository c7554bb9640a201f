/* Host arrays reach the GPU piece by piece, through buffers of a fixed size. */
#include <stdlib.h>

#include "cuda/gpu.h"

#define STAGING_BYTES ((int64_t)6 << 20)
#define ALIGNMENT 256

void atx_staging_free(atx_staging *staging) {
    if (!staging)
        return;
    if (staging->host)
        atx_cu.cuMemFreeHost(staging->host);
    if (staging->device)
        atx_cu.cuMemFree(atx_device_address(staging->device));
    free(staging);
}

static atx_status take_staging(atx_gpu *gpu, int64_t bytes, atx_staging **taken) {
    *taken = atomic_exchange(&gpu->spare_staging, NULL);
    if (*taken && (*taken)->bytes >= bytes)
        return ATX_OK;
    atx_staging_free(*taken);
    atx_staging *staging = *taken = calloc(1, sizeof *staging);
    if (!staging)
        return ATX_OUT_OF_MEMORY("a staging buffer");
    void *host = NULL;
    CUdeviceptr device = 0;
    ATX_TRY(ATX_CU(cuMemAllocHost, &host, (size_t)bytes));
    staging->host = host;
    ATX_TRY(ATX_CU(cuMemAlloc, &device, (size_t)bytes));
    staging->device = atx_device_pointer(device);
    staging->bytes = bytes;
    return ATX_OK;
}

atx_array atx_array_over(const atx_grid *grid, const atx_i32 *size, int64_t channels) {
    return ATX_ARRAY(.type = grid->type, .data = grid->data,
                     .memory = grid->on_host ? ATX_HOST : ATX_DEVICE, .rank = ATX_JOB_RANK,
                     .channels = channels, .size = {size[0], size[1], size[2]},
                     .stride = {grid->stride[0], grid->stride[1], grid->stride[2]},
                     .channel_stride = grid->channel_stride);
}

static bool on_host(const atx_array *array) { return array->data && array->memory == ATX_HOST; }

typedef struct {
    const atx_staging *staging;
    CUstream stream;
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
        ATX_TRY(ATX_CU(cuMemcpyHtoDAsync, atx_device_address(placed[i].data), pinned[i].data,
                       (size_t)bytes, r->stream));
    }
    ATX_TRY(r->work(r->context, box, placed));
    for (int i = r->inputs; i < r->count; i++)
        if (on_host(&given[i]))
            ATX_TRY(ATX_CU(cuMemcpyDtoHAsync, pinned[i].data, atx_device_address(placed[i].data),
                           (size_t)atx_array_bytes(&given[i]), r->stream));
    ATX_TRY(ATX_CU(cuStreamSynchronize, r->stream));
    for (int i = r->inputs; i < r->count; i++)
        if (on_host(&given[i]))
            atx_array_copy(&given[i], &pinned[i]);
    return ATX_OK;
}

atx_status atx_stage(atx_gpu *gpu, CUstream stream, const atx_array *arrays, int inputs, int count,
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
        ATX_TRY(work(context, &all, arrays));
        return atx_pending_note(&gpu->pending, stream);
    }
    ATX_TRY(atx_refuse_capture(stream, "a call on host memory", "put every array on the device"));
    if (reads_host) /* earlier work on the stream may still be writing it */
        ATX_TRY(ATX_CU(cuStreamSynchronize, stream));
    const int64_t room = element > STAGING_BYTES ? element : STAGING_BYTES;
    atx_staging *staging = NULL;
    atx_status status = take_staging(gpu, room + (int64_t)ATX_MOST_STAGED * ALIGNMENT, &staging);
    const route r = {staging, stream, arrays, inputs, count, work, context};
    const atx_pieces pieces = atx_pieces_up_to(size, room / element);
    for (int64_t i = 0; i < pieces.count && status == ATX_OK; i++) {
        const atx_box box = atx_piece(&pieces, i);
        status = run_piece(&r, &box);
    }
    atx_staging_free(status == ATX_OK ? atomic_exchange(&gpu->spare_staging, staging) : staging);
    return status;
}
