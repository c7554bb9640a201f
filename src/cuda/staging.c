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

static bool on_host(const atx_array *array) { return array && array->memory == ATX_HOST; }

static int64_t staged_bytes(const atx_array *array) {
    return on_host(array) ? atx_array_texel_bytes(array) : 0;
}

typedef struct {
    const atx_staging *staging;
    CUstream stream;
    atx_staged_work work;
    void *context;
} route;

static atx_status run_piece(const route *r, const atx_box *box, const atx_array *whole_input,
                            const atx_array *whole_output) {
    atx_array input = {0}, output = {0};
    int64_t used = 0;
    if (whole_input)
        input = atx_array_region(whole_input, box->offset, box->size);
    if (on_host(whole_input)) {
        const atx_array pinned = atx_array_packed(&input, r->staging->host, ATX_HOST);
        atx_array_copy(&pinned, &input);
        input = atx_array_packed(&input, r->staging->device, ATX_DEVICE);
        used = atx_array_bytes(&input);
        ATX_TRY(ATX_CU(cuMemcpyHtoDAsync, atx_device_address(input.data), pinned.data, (size_t)used,
                       r->stream));
        used = (used + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }
    if (whole_output)
        output = atx_array_region(whole_output, box->offset, box->size);
    if (!on_host(whole_output)) {
        ATX_TRY(r->work(r->context, box, &input, &output));
        return ATX_CU(cuStreamSynchronize, r->stream);
    }
    const atx_array written = atx_array_packed(&output, r->staging->device + used, ATX_DEVICE);
    const atx_array pinned = atx_array_packed(&output, r->staging->host + used, ATX_HOST);
    ATX_TRY(r->work(r->context, box, &input, &written));
    ATX_TRY(ATX_CU(cuMemcpyDtoHAsync, pinned.data, atx_device_address(written.data),
                   (size_t)atx_array_bytes(&output), r->stream));
    ATX_TRY(ATX_CU(cuStreamSynchronize, r->stream));
    atx_array_copy(&output, &pinned);
    return ATX_OK;
}

atx_status atx_stage(atx_gpu *gpu, CUstream stream, const atx_array *input, const atx_array *output,
                     atx_staged_work work, void *context) {
    const int64_t *size = input ? input->size : output->size;
    const int64_t element = staged_bytes(input) + staged_bytes(output);
    if (element == 0) {
        const atx_box all = {.size = {size[0], size[1], size[2]}};
        ATX_TRY(work(context, &all, input, output));
        return atx_pending_note(&gpu->pending, stream);
    }
    ATX_TRY(atx_refuse_capture(stream, "a call on host memory", "put every array on the device"));
    if (on_host(input)) /* earlier work on the stream may still be writing it */
        ATX_TRY(ATX_CU(cuStreamSynchronize, stream));
    const int64_t room = element > STAGING_BYTES ? element : STAGING_BYTES;
    atx_staging *staging = NULL;
    atx_status status = take_staging(gpu, room + ALIGNMENT, &staging);
    const route r = {staging, stream, work, context};
    const atx_pieces pieces = atx_pieces_up_to(size, room / element);
    for (int64_t i = 0; i < pieces.count && status == ATX_OK; i++) {
        const atx_box box = atx_piece(&pieces, i);
        status = run_piece(&r, &box, input, output);
    }
    atx_staging_free(status == ATX_OK ? atomic_exchange(&gpu->spare_staging, staging) : staging);
    return status;
}
