/* Device memory for the length of one call, and launches of the kernels of items.cuh. */
#ifndef ANYTEX_CUDA_WORKSPACE_H
#define ANYTEX_CUDA_WORKSPACE_H

#include "cuda/gpu.h"
#include "cuda/items.h"

/* Memory is taken and given back in the stream's order, so a call need not wait. */
typedef struct atx_workspace {
    atx_gpu *gpu;
    CUstream stream;
    int count;
    CUdeviceptr blocks[4];
} atx_workspace;

atx_status atx_workspace_take(atx_workspace *w, int64_t bytes, void **memory);

/* Takes room for a packed array of the same shape and type. */
atx_status atx_workspace_array(atx_workspace *w, const atx_array *like, atx_array *array);

/* Gives back all that was taken. Returns `status` if that is a failure. */
atx_status atx_workspace_close(atx_workspace *w, atx_status status);

/* Queues items 0 .. count - 1. `argument` has the type that the kernel takes. */
atx_status atx_run_items(const atx_workspace *w, atx_plain_kernel kernel, const void *argument,
                         int64_t count);

/* Queues a conversion into f32 or f64. `from` may have the type ATX_ZEROS or ATX_EXACT_SUMS. */
atx_status atx_convert(const atx_workspace *w, const atx_array *to, const atx_array *from,
                       int limb_bits);

#endif
