/* Chooses a job's kernel and launches it. */
#include <stdlib.h>

#include "core/batch.h"
#include "cuda/embedded.h"
#include "cuda/gpu.h"
#include "shared/one_texel.h"

#define MOST_BLOCKS 65535 /* along y and z */

_Static_assert(sizeof(atx_job) + sizeof(atx_chain) <= 32764, "a kernel can take them as arguments");

static const struct {
    const char *name;
    atx_variant variant;
} built_in[ATX_NARROW_KERNELS] = {
#define ENTRY(kind, rank, storage, texels)                                                         \
    {"atx_" #kind "_" #rank "_" #storage "_" #texels, {ATX_VARIANT(kind, rank, storage, texels)}},
    ATX_KERNELS(ENTRY)};

/* Every function is looked up now, as the driver may load it then, which a capture would not allow.
 */
atx_status atx_gpu_load_kernels(atx_gpu *gpu) {
#define PLAIN_NAME(name) "atx_" #name,
    static const char *const plain[] = {ATX_PLAIN_KERNELS(PLAIN_NAME)};
    ATX_TRY(ATX_CU(cuModuleLoadData, &gpu->module, atx_embedded_kernels));
    for (int i = 0; i < ATX_NARROW_KERNELS; i++)
        ATX_TRY(ATX_CU(cuModuleGetFunction, &gpu->narrow[i], gpu->module, built_in[i].name));
    for (int i = 0; i < ATX_PLAIN_COUNT; i++)
        ATX_TRY(ATX_CU(cuModuleGetFunction, &gpu->plain[i], gpu->module, plain[i]));
    static const char *const probes[] = {"atx_probes_1", "atx_probes_2", "atx_probes_3"};
    ATX_TRY(ATX_CU(cuModuleLoadData, &gpu->probe_module, atx_embedded_probes));
    for (int i = 0; i < ATX_VIEW_RANK; i++)
        ATX_TRY(ATX_CU(cuModuleGetFunction, &gpu->probes[i], gpu->probe_module, probes[i]));
    return ATX_CU(cuFuncSetAttribute, gpu->plain[ATX_KERNEL_cubic_tiles],
                  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, ATX_MOST_TILE_BYTES);
}

/* A compact block reads a compact piece of the source, whichever way the map turns it. */
static atx_shape shape_for(const int64_t *size, bool one_row, int64_t outputs) {
    if (one_row)
        return (atx_shape){{ATX_BLOCK_THREADS, 1, 1}, {ATX_BLOCK_THREADS * outputs, 1, 1}, 0};
    if (size[2] >= 4)
        return (atx_shape){{16, 4, 4}, {16, 4 * outputs, 4}, 0};
    return (atx_shape){{32, 8, 1}, {32, 8 * outputs, 1}, 0};
}

static bool is_flat(const int64_t *size) { return size[1] < 8 && size[0] > 32; }

atx_shape atx_plain_shape(const int64_t *size) { return shape_for(size, is_flat(size), 1); }

atx_pieces atx_launch_pieces(const atx_shape *shape, const int64_t *size) {
    return atx_pieces_of(
        size, (int64_t[]){size[0], MOST_BLOCKS * shape->tile[1], MOST_BLOCKS * shape->tile[2]});
}

atx_status atx_launch(CUfunction kernel, const atx_shape *shape, const int64_t *size,
                      CUstream stream, void **arguments) {
    unsigned blocks[ATX_JOB_RANK];
    for (int a = 0; a < ATX_JOB_RANK; a++)
        blocks[a] = (unsigned)((size[a] + shape->tile[a] - 1) / shape->tile[a]);
    return ATX_CU(cuLaunchKernel, kernel, blocks[0], blocks[1], blocks[2],
                  (unsigned)shape->block[0], (unsigned)shape->block[1], (unsigned)shape->block[2],
                  (unsigned)shape->shared_bytes, stream, arguments, NULL);
}

/* Whether each texel is one aligned 32-bit word. */
static bool holds_words(const atx_grid *grid, int channels) {
    const int bytes = atx_type_bytes(grid->type);
    const atx_i64 spacing = grid->stride[0] | grid->stride[1] | grid->stride[2];
    return (atx_i64)bytes * channels == 4 && (channels == 1 || grid->channel_stride == bytes) &&
           (uintptr_t)grid->data % 4 == 0 && spacing % 4 == 0;
}

static bool has_vectors(const atx_job *job) {
    return job->kind == ATX_JOB_POINTS || job->kind == ATX_JOB_DISPLACED;
}

static atx_variant variant_of(const atx_job *job) {
    const atx_view *source = &job->source;
    const atx_form form = source->form;
    const atx_grid texels = {
        .data = (char *)source->texels,
        .stride = {source->axis[0].stride, source->axis[1].stride, source->axis[2].stride},
        .channel_stride = source->channel_stride,
        .type = form.type};
    const bool words = form.storage == ATX_STORAGE_MEMORY && form.channels > 1 &&
                       holds_words(&texels, form.channels);
    const bool word_output = holds_words(&job->output, source->outputs);
    /* Encoding comes before a permute, so sRGB must already have its alpha in place. */
    const bool permutes = word_output && form.channels == 4 && source->outputs == 4 &&
                          (job->output.type != ATX_SRGB8 || form.type == ATX_SRGB8);
    const bool known = source->swizzle ? permutes : form.channels <= ATX_VIEW_BORDERS;
    return (atx_variant){has_vectors(job) ? ATX_ANY : job->kind,
                         form.rank,
                         source->unit.is_asked ? ATX_STORAGE_NATIVE
                         : words               ? ATX_STORAGE_WORDS
                                               : form.storage,
                         form.type,
                         known ? form.channels : ATX_ANY,
                         form.filter,
                         job->output.type,
                         word_output};
}

static bool fits(const atx_variant *kernel, const atx_variant *job) {
    if (kernel->type != ATX_ANY)
        return memcmp(kernel, job, sizeof *job) == 0;
    const atx_storage storage =
        job->storage == ATX_STORAGE_WORDS ? ATX_STORAGE_MEMORY : job->storage;
    return kernel->kind == job->kind && kernel->rank == job->rank && kernel->storage == storage;
}

typedef struct {
    atx_gpu *gpu;
    const atx_job *job;
    const atx_chain *chain;
    CUstream stream;
    atx_outcome *outcome;
} call;

typedef struct {
    CUfunction function;
    const void *argument; /* the second; the first is the job */
    int outputs;          /* a thread; 0 for a general kernel */
} kernel;

static atx_status choose(const call *c, const atx_job *job, kernel *chosen) {
    const int rank = job->source.form.rank;
    const atx_variant variant = variant_of(job);
    const bool cubic = atx_filter_is_cubic(job->source.form.filter);
    *chosen = (kernel){c->gpu->plain[ATX_KERNEL_general_1 + rank - 1], c->chain, 0};
    if (job->probing.kind != ATX_PROBE_NONE) {
        chosen->function = c->gpu->probes[rank - 1];
        return ATX_OK;
    }
    const bool emulates =
        job->source.unit.is_asked && job->source.form.storage != ATX_STORAGE_FILTER;
    if (c->chain->formulas.code_size > 0) {
        const bool narrow = job->kind == ATX_JOB_FORMULA && !cubic && !emulates;
        const atx_variant general = {.kind = job->kind, .rank = rank, .filter = ATX_ANY};
        CUfunction fused = NULL;
        ATX_TRY(
            atx_fused_kernel(c->gpu, narrow ? &variant : &general, c->chain, c->stream, &fused));
        c->outcome->fused = fused != NULL;
        if (fused && narrow)
            *chosen = (kernel){fused, &c->chain->formulas, ATX_THREAD_OUTPUTS(variant.type)};
        else if (fused)
            chosen->function = fused;
        return ATX_OK;
    }
    if (emulates || !atx_job_is_narrow(job) ||
        (job->coords == ATX_GRID && atx_view_has_knots(&job->source)))
        return ATX_OK;
    if (cubic)
        *chosen =
            (kernel){c->gpu->plain[ATX_KERNEL_cubic_1 + rank - 1], &c->chain->step[0].field, 0};
    for (int i = 0; i < ATX_NARROW_KERNELS && !cubic; i++)
        if (fits(&built_in[i].variant, &variant)) {
            *chosen = (kernel){c->gpu->narrow[i], &c->chain->step[0].field,
                               ATX_THREAD_OUTPUTS(built_in[i].variant.type)};
            break;
        }
    return ATX_OK;
}

/* The arrays are the points and the detail, which may have no data, and the output. */
static atx_status run_piece(void *context, const atx_box *box, const atx_array *arrays) {
    const call *c = context;
    atx_job job = *c->job;
    atx_job_narrow_to(&job, box);
    job.probing.detail = atx_grid_of(&arrays[1]);
    job.output = atx_grid_of(&arrays[2]);
    if (job.vectors.on_host)
        job.vectors = atx_grid_of(&arrays[0]);
    kernel k;
    ATX_TRY(choose(c, &job, &k));
    const bool anchored = k.outputs > 0 && !has_vectors(&job);
    const bool one_row = anchored ? job.source.form.rank == 1 : is_flat(box->size);
    atx_shape shape = shape_for(box->size, one_row, k.outputs > 0 ? k.outputs : 1);
    atx_tile tile;
    if (atx_filter_is_cubic(job.source.form.filter) && atx_plan_tile(&job, &tile)) {
        k = (kernel){c->gpu->plain[ATX_KERNEL_cubic_tiles], &tile, 0};
        shape = (atx_shape){
            {ATX_BLOCK_THREADS, 1, 1}, {ATX_TILE_WIDTH, ATX_TILE_HEIGHT, tile.depth}, tile.bytes};
    }
    const atx_pieces pieces = atx_launch_pieces(&shape, box->size);
    for (int64_t i = 0; i < pieces.count; i++) {
        const atx_box part = atx_piece(&pieces, i);
        atx_job launched = job;
        atx_job_narrow_to(&launched, &part);
        ATX_TRY(atx_launch(k.function, &shape, part.size, c->stream,
                           (void *[]){&launched, (void *)k.argument}));
    }
    return ATX_OK;
}

atx_status atx_cuda_run(atx_texture *texture, const atx_job *job, const atx_chain *chain,
                        const atx_options *options, atx_outcome *outcome) {
    for (int s = 0; s < chain->step_count; s++)
        if (chain->step[s].kind == ATX_STEP_CALLBACK)
            return ATX_FAIL(ATX_ERROR_UNSUPPORTED,
                            "map.kind is callback, which a GPU cannot call; use a formula or a "
                            "field, or the CPU");
    call c = {texture->image->device->state, job, chain, options->stream, outcome};
    const atx_view *source = &job->source;
    const int rank = source->form.rank;
    const atx_array arrays[] = {
        atx_array_over(&job->vectors, job->size, rank + atx_job_has_layers(job)),
        atx_array_over(&job->probing.detail, job->size,
                       job->probing.kind == ATX_PROBE_GRAD ? rank * rank : 1),
        atx_array_over(&job->output, job->size, source->outputs)};
    atx_status status = ATX_OK;
    ATX_IN_CONTEXT(status, c.gpu, atx_stage(c.gpu, c.stream, arrays, 2, 3, run_piece, &c));
    return status;
}
