#include "cuda/workspace.h"

#include "core/pairs.h"

/* Allocating takes longer than prefiltering this much, so the pool keeps it between calls. */
#define KEPT_BYTES ((cuuint64_t)256 << 20)
#define ITEMS_AT_ONCE ((int64_t)1 << 30)

atx_status atx_gpu_open_pool(atx_gpu *gpu) {
    const CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                       .location = {CU_MEM_LOCATION_TYPE_DEVICE, gpu->device}};
    if (atx_cu.cuMemPoolCreate(&gpu->pool, &properties) != CUDA_SUCCESS) {
        gpu->pool = NULL;
        return ATX_OK;
    }
    cuuint64_t kept = KEPT_BYTES;
    return ATX_CU(cuMemPoolSetAttribute, gpu->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept);
}

atx_status atx_workspace_take(atx_workspace *w, int64_t bytes, void **memory) {
    CUdeviceptr *block = &w->blocks[w->count];
    if (w->gpu->pool) {
        ATX_TRY(ATX_CU(cuMemAllocFromPoolAsync, block, (size_t)bytes, w->gpu->pool, w->stream));
    } else {
        ATX_TRY(atx_refuse_capture(w->stream, "a workspace on a GPU that has no memory pools",
                                   "make the call outside the graph"));
        ATX_TRY(ATX_CU(cuMemAlloc, block, (size_t)bytes));
    }
    w->count++;
    *memory = atx_device_pointer(*block);
    return ATX_OK;
}

atx_status atx_workspace_array(atx_workspace *w, const atx_array *like, atx_array *array) {
    *array = atx_array_packed(like, NULL, ATX_DEVICE);
    return atx_workspace_take(w, atx_array_bytes(array), &array->data);
}

atx_status atx_workspace_close(atx_workspace *w, atx_status status) {
    if (w->count > 0 && !w->gpu->pool)
        atx_cu.cuStreamSynchronize(w->stream);
    for (; w->count > 0; w->count--)
        if (w->gpu->pool)
            atx_cu.cuMemFreeAsync(w->blocks[w->count - 1], w->stream);
        else
            atx_cu.cuMemFree(w->blocks[w->count - 1]);
    return status == ATX_OK ? atx_pending_note(&w->gpu->pending, w->stream) : status;
}

atx_status atx_run_items(const atx_workspace *w, atx_plain_kernel kernel, const void *argument,
                         int64_t count) {
    const atx_shape shape = {{ATX_BLOCK_THREADS, 1, 1}, {ATX_BLOCK_THREADS, 1, 1}, 0};
    for (int64_t first = 0; first < count; first += ITEMS_AT_ONCE) {
        int64_t end = count - first < ITEMS_AT_ONCE ? count : first + ITEMS_AT_ONCE;
        ATX_TRY(atx_launch(w->gpu->plain[kernel], &shape, (int64_t[]){end - first, 1, 1}, w->stream,
                           (void *[]){(void *)argument, &first, &end}));
    }
    return ATX_OK;
}

atx_status atx_convert(const atx_workspace *w, const atx_array *to, const atx_array *from,
                       int limb_bits) {
    const atx_conversion c = {atx_pair_values(to, from), to->type, from->type, limb_bits};
    return atx_run_items(w, ATX_KERNEL_convert_values, &c, c.values.count);
}
