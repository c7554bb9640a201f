#include "core/batch.h"

#include <inttypes.h>

#include "anytex/detail/types.h"
#include "core/descriptor.h"
#include "core/watch.h"

atx_status atx_batch_start(atx_batch *batch, atx_texture *texture, const char *name,
                           const atx_array *output, atx_array_role role,
                           const atx_options *options) {
    ATX_NEED(texture, "a texture");
    const atx_image *image = texture->image;
    batch->texture = texture;
    ATX_TRY(atx_options_read(options, &batch->options));
    ATX_TRY(atx_watch_check(texture->image, "texture", batch->options.stream));
    ATX_TRY(atx_part_read("options.source_part", batch->options.source_part, image->texels.rank,
                          image->texels.size, &batch->source));
    ATX_TRY(atx_device_read_array(image->device, name, output, role, batch->options.stream,
                                  &batch->output));
    if (batch->output.channels != image->texels.channels)
        return ATX_BAD("%s.channels is %" PRId64 "; it must be the texture's, %" PRId64, name,
                       batch->output.channels, image->texels.channels);
    if (atx_array_count(&batch->output) == 0)
        return ATX_OK;
    ATX_TRY(atx_array_check_writable(name, &batch->output));
    if (image->wrapped)
        return atx_array_check_apart(name, &batch->output, "the wrapped texture", &image->texels);
    return ATX_OK;
}

atx_grid atx_grid_of(const atx_array *array) {
    return (atx_grid){.data = array->data,
                      .stride = {array->stride[0], array->stride[1], array->stride[2]},
                      .channel_stride = array->channel_stride,
                      .type = array->type,
                      .on_host = array->memory == ATX_HOST};
}

atx_job atx_batch_job(const atx_batch *batch, const atx_array *output) {
    return (atx_job){
        .output = atx_grid_of(output),
        .size = {(atx_i32)output->size[0], (atx_i32)output->size[1], (atx_i32)output->size[2]},
        .wide = output->type == ATX_F64 || atx_type_is_wide(batch->texture->view.form.type)};
}

atx_status atx_batch_run(const atx_batch *batch, const atx_job *job, const atx_chain *chain) {
    atx_texture *texture = batch->texture;
    atx_outcome outcome = {texture->path, false};
    ATX_TRY(texture->image->device->backend->run(texture, job, chain, &batch->options, &outcome));
    atomic_store_explicit(&texture->last_path, outcome.path, memory_order_relaxed);
    atomic_store_explicit(&texture->last_fused, outcome.fused, memory_order_relaxed);
    return ATX_OK;
}
