/* Launches the kernels of atx_resize. They need no workspace, so a graph can capture a call. */
#include "core/batch.h"
#include "cuda/embedded.h"
#include "cuda/gpu.h"
#include "shared/resize/patch.h"

_Static_assert((int)ATX_PATCH_KIND_COUNT == ATX_RESIZE_KERNELS,
               "a device has room for each kernel");

atx_status atx_gpu_load_resize(atx_gpu *gpu) {
#define KERNEL_NAME(name, bits, type, channels) "atx_resize_" #name,
    static const char *const names[] = {ATX_PATCH_KINDS(KERNEL_NAME)};
    ATX_TRY(ATX_CU(cuModuleLoadData, &gpu->resize_module, atx_embedded_resize));
    for (int i = 0; i < ATX_RESIZE_KERNELS; i++)
        ATX_TRY(ATX_CU(cuModuleGetFunction, &gpu->resize[i], gpu->resize_module, names[i]));
    return ATX_OK;
}

typedef struct {
    atx_gpu *gpu;
    const atx_resize_job *r;
    CUstream stream;
} call;

static atx_status run_piece(void *context, const atx_box *box, const atx_array *output) {
    const call *c = context;
    atx_resize_job r = *c->r;
    atx_job_narrow_to(&r.job, box);
    r.job.output = atx_grid_of(output);
    atx_patching patching = atx_patching_of(&r);
    const atx_shape shape = {.block = {ATX_BLOCK_THREADS, 1, 1},
                             .tile = {patching.size[0], patching.size[1], patching.size[2]}};
    const atx_pieces pieces = atx_launch_pieces(&shape, box->size);
    for (int64_t i = 0; i < pieces.count; i++) {
        const atx_box part = atx_piece(&pieces, i);
        atx_resize_job launched = r;
        atx_job_narrow_to(&launched.job, &part);
        ATX_TRY(atx_launch(c->gpu->resize[patching.kind], &shape, part.size, c->stream,
                           (void *[]){&launched, &patching}));
    }
    return ATX_OK;
}

atx_status atx_cuda_resize(atx_texture *texture, const atx_resize_job *r,
                           const atx_options *options, atx_outcome *outcome) {
    (void)outcome;
    call c = {texture->image->device->state, r, options->stream};
    const atx_array output =
        atx_array_over(&r->job.output, r->job.size, r->job.source.form.channels);
    atx_status status = ATX_OK;
    ATX_IN_CONTEXT(status, c.gpu, atx_stage(c.gpu, c.stream, &output, 0, 1, run_piece, &c));
    return status;
}
