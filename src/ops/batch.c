#include "ops/batch.h"

#include <inttypes.h>

#include "anytex/detail/tables/types.h"
#include "base/descriptor.h"
#include "base/formats.h"
#include "objects/spline.h"
#include "objects/texture.h"
#include "objects/texture_unit.h"
#include "objects/watch.h"

atx_status atx_batch_open(atx_batch *batch, atx_texture *texture, const atx_options *options) {
    ATX_NEED(texture, "a texture");
    const atx_array layer = atx_image_layer(texture->image);
    batch->texture = texture;
    batch->passes = 0;
    ATX_TRY(atx_options_read(options, &batch->options));
    atx_image_note_stream(texture->image, batch->options.stream);
    ATX_TRY(atx_watch_check(texture->image, "texture", batch->options.stream));
    if (batch->options.source_part)
        ATX_TRY(atx_unit_refuse(&texture->source, "options.source_part"));
    ATX_TRY(atx_part_read("options.source_part", batch->options.source_part, layer.rank, layer.size,
                          &batch->source));
    for (int a = 0; a < layer.rank; a++)
        if (texture->sampler.knots[a] && batch->source.size[a] != batch->source.whole[a])
            return ATX_UNSUPPORTED("options.source_part cuts axis " ATX_AN_AXIS
                                   "%d, and an axis with knots must hold the whole source",
                                   a);
    return ATX_OK;
}

atx_status atx_batch_read_output(const atx_batch *batch, const char *name, const atx_array *given,
                                 atx_array_role role, int64_t channels, const char *rule,
                                 atx_array *output) {
    const atx_image *image = atx_image_source(batch->texture->image);
    ATX_TRY(atx_device_read_array(image->device, name, given, role, batch->options.stream, output));
    if (output->order != ATX_ORDER_STORED && channels > 4)
        return ATX_BAD("%s.order is %s, which takes a texture of at most 4 channels; leave it 0",
                       name, atx_order_name(output->order));
    if (output->order == ATX_ORDER_STORED)
        ATX_TRY(atx_array_check_channels(name, output, channels, rule));
    if (atx_array_count(output) == 0)
        return ATX_OK;
    ATX_TRY(atx_array_check_writable(name, output));
    return atx_batch_check_unread(batch, name, output);
}

atx_status atx_batch_check_unread(const atx_batch *batch, const char *name,
                                  const atx_array *output) {
    const atx_image *image = atx_image_source(batch->texture->image);
    for (int level = 0; level < batch->texture->source.level_count; level++)
        if (image->level[level]->wrapped)
            ATX_TRY(atx_array_check_disjoint(name, output, "the wrapped texture",
                                             &image->level[level]->texels));
    return ATX_OK;
}

atx_status atx_batch_open_grid(atx_batch *batch, atx_texture *texture, const atx_array *given,
                               const atx_options *options) {
    ATX_TRY(atx_batch_open(batch, texture, options));
    const atx_source *source = &texture->source;
    atx_array *output = &batch->output;
    if (batch->options.per_layer)
        return ATX_BAD(
            "options.per_layer is 1, but it applies only to calls at points; leave it 0");
    ATX_TRY(atx_batch_read_output(batch, "output", given, ATX_ROLE_TEXELS, source->outputs,
                                  "the texture's", output));
    const int rank = source->form.rank;
    if (source->layers > 0 && (output->rank != rank + 1 || output->size[rank] != source->layers))
        return ATX_BAD("output.rank is %d and output.size[" ATX_AN_AXIS "%d] is %" PRId64
                       "; they must be %d and "
                       "%d, for the texture's layers",
                       output->rank, rank, output->size[rank], rank + 1, source->layers);
    if (source->layers == 0 && output->rank != rank)
        return ATX_BAD("output.rank is %d; it must be the texture's, %d, with a size of 1 on any "
                       "axis that it does not need",
                       output->rank, rank);
    return atx_part_read("options.output_part", batch->options.output_part, rank, output->size,
                         &batch->part);
}

atx_job atx_batch_layer_job(const atx_batch *batch, int32_t layer) {
    const atx_array output =
        batch->texture->source.layers > 0 ? atx_array_layer(&batch->output, layer) : batch->output;
    atx_job job = atx_batch_job(batch, &output);
    const int rank = batch->part.rank;
    for (int a = 0; a < rank; a++)
        job.origin[a] = (atx_i32)batch->part.offset[a];
    if (batch->texture->source.layers > 0) {
        job.origin[rank > ATX_LAYER ? rank : ATX_LAYER] = layer;
        job.output.stride[ATX_LAYER] = batch->output.stride[rank];
    }
    return job;
}

atx_status atx_batch_check_footprints(const atx_batch *batch) {
    ATX_TRY(atx_unit_refuse(&batch->texture->source, "levels of detail or antialiasing"));
    if (batch->texture->source.form.rank > ATX_LOW_RANK || batch->options.source_part ||
        atx_texture_has_knots(batch->texture))
        return ATX_UNSUPPORTED(
            "levels of detail and antialiasing take a whole texture of at most %d "
            "axes, on an even grid; this has more axes, knots, or options.source_part",
            ATX_LOW_RANK);
    return ATX_OK;
}

atx_strided atx_strided_of(const atx_array *array) {
    return (atx_strided){.data = array->data,
                         .stride = {array->stride[0], array->stride[1], array->stride[2]},
                         .channel_stride = array->channel_stride,
                         .type = array->type,
                         .on_host = array->memory == ATX_HOST,
                         .order = array->order};
}

atx_job atx_batch_job(const atx_batch *batch, const atx_array *output) {
    const bool in_f64 =
        output->type == ATX_F64 || atx_type_needs_f64(batch->texture->source.form.type);
    return (atx_job){
        .output = atx_strided_of(output),
        .size = {(atx_i32)output->size[0], (atx_i32)output->size[1], (atx_i32)output->size[2], 1},
        .in_f64 = in_f64,
        .means_in_f64 = in_f64 && atx_type_needs_f64(output->type)};
}

void atx_batch_record(atx_batch *batch, atx_outcome outcome) {
    atx_texture *texture = batch->texture;
    batch->passes += outcome.passes;
    atomic_store_explicit(&texture->last_passes, batch->passes, memory_order_relaxed);
    atomic_store_explicit(&texture->last_path, outcome.path, memory_order_relaxed);
    atomic_store_explicit(&texture->last_engine, outcome.engine, memory_order_relaxed);
    atomic_store_explicit(&texture->last_fused, outcome.fused, memory_order_relaxed);
}

atx_status atx_batch_run(atx_batch *batch, const atx_job *job, const atx_chain *chain) {
    atx_texture *texture = batch->texture;
    atx_outcome outcome = {.path = texture->path};
    ATX_TRY(texture->image->device->backend->run(texture, job, chain, &batch->options, &outcome));
    atx_batch_record(batch, outcome);
    return ATX_OK;
}
