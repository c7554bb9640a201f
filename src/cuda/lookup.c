/* Chooses a look-up's kernel and launches it. */
#include "core/batch.h"
#include "cuda/layout.h"

typedef struct {
    atx_gpu *gpu;
    const atx_lookup *lookup;
    const char *cells; /* the image's copy in cells, or NULL */
    CUstream stream;
} call;

static atx_plain_kernel choose(const atx_lookup *l, bool has_cells) {
    const atx_form *form = &l->source.form;
    if (form->rank <= ATX_VIEW_RANK)
        return l->wide || l->source.layers > 0 ? ATX_KERNEL_lookup_any
                                               : ATX_KERNEL_lookup_1 + form->rank - 1;
    if (form->filter != ATX_LINEAR || l->slopes.data || l->values.type != form->type)
        return ATX_KERNEL_lookup_any;
    if (form->type == ATX_F32)
        return has_cells ? ATX_KERNEL_table_cells : ATX_KERNEL_table_f32;
    return form->type == ATX_F64 ? ATX_KERNEL_table_f64 : ATX_KERNEL_lookup_any;
}

/* The arrays are the points, the values and the slopes. */
static atx_status run_piece(void *context, const atx_box *box, const atx_array *arrays) {
    const call *c = context;
    atx_lookup lookup = *c->lookup;
    atx_lookup_narrow_to(&lookup, box);
    lookup.points = atx_grid_of(&arrays[0]);
    lookup.values = atx_grid_of(&arrays[1]);
    lookup.slopes = atx_grid_of(&arrays[2]);
    const atx_plain_kernel kernel = choose(&lookup, c->cells != NULL);
    const char *texels = kernel == ATX_KERNEL_table_cells ? c->cells : lookup.source.texels;
    const atx_shape shape = atx_plain_shape(box->size);
    const atx_pieces pieces = atx_launch_pieces(&shape, box->size);
    for (int64_t i = 0; i < pieces.count; i++) {
        const atx_box part = atx_piece(&pieces, i);
        atx_lookup launched = lookup;
        atx_lookup_narrow_to(&launched, &part);
        ATX_TRY(atx_launch(c->gpu->plain[kernel], &shape, part.size, c->stream,
                           (void *[]){&launched, &texels}));
    }
    return ATX_OK;
}

atx_status atx_cuda_look_up(atx_texture *texture, const atx_lookup *lookup,
                            const atx_options *options, atx_outcome *outcome) {
    (void)outcome;
    const atx_view *source = &lookup->source;
    call c = {texture->image->device->state, lookup, atx_texture_cells(texture), options->stream};
    const atx_array arrays[] = {
        atx_array_over(&lookup->points, lookup->size, atx_point_channels(source)),
        atx_array_over(&lookup->values, lookup->size, source->outputs),
        atx_array_over(&lookup->slopes, lookup->size,
                       (int64_t)(lookup->weighs ? 1 : source->outputs) * source->form.rank)};
    atx_status status = ATX_OK;
    ATX_IN_CONTEXT(status, c.gpu,
                   atx_stage(c.gpu, c.stream, arrays, 1 + lookup->weighs, 3, run_piece, &c));
    return status;
}
