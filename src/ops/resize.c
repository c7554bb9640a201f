/* atx_resize: checks the call, and converts formats. The resize engines know neither coded types
 * nor channel orders, and labels need plain memory on the device, so a warp converts before and
 * after them, through temporary images. */
#include <inttypes.h>

#include "base/formats.h"
#include "objects/image.h"
#include "objects/scratch.h"
#include "objects/texture.h"
#include "objects/texture_unit.h"
#include "ops/averages.h"
#include "ops/resize_jobs.h"
#include "ops/warp_call.h"

static atx_status check_call(const atx_batch *batch) {
    const atx_form *form = &batch->texture->source.form;
    if (form->rank > ATX_JOB_RANK)
        return ATX_UNSUPPORTED(
            "texture has rank %d, and atx_resize takes ranks 1 to %d; use atx_sample "
            "at the new texels' centres",
            form->rank, ATX_JOB_RANK);
    ATX_TRY(atx_unit_refuse(&batch->texture->source, "a resize"));
    for (int a = 0; a < form->rank; a++) {
        const atx_axis *axis = &batch->texture->source.axis[a];
        if (axis->rules & (ATX_RULE_TIES | ATX_RULE_CROPS | ATX_RULE_WRAPS) ||
            !atx_address_has(axis->address, ATX_ENDS | ATX_REPEATS))
            return ATX_UNSUPPORTED("a resize does not take an address mode such as crop or "
                                   "wrap-101, or a rule for ties; choose another, or use atx_warp");
    }
    if (batch->texture->image->spline && batch->options.source_part)
        return ATX_UNSUPPORTED(
            "options.source_part is set, and a resize under the filter spline needs the "
            "whole source; leave it NULL");
    return ATX_OK;
}

static bool averages_axis(const atx_batch *batch, int a) {
    const atx_filter filter = atx_sampler_filter(&batch->texture->sampler, a);
    return filter == ATX_AREA || filter == ATX_LABEL ||
           (filter != ATX_NEAREST && batch->options.antialias != ATX_ANTIALIAS_OFF);
}

/* A missing texel costs a tap like any other, so a part that is far too small could take hours. */
static atx_status check_source_part(const atx_batch *batch) {
    for (int a = 0; a < ATX_JOB_RANK; a++)
        if (averages_axis(batch, a) &&
            batch->source.size[a] < batch->source.whole[a] / batch->part.whole[a])
            return ATX_BAD("options.source_part has %" PRId64 " texels on axis " ATX_AN_AXIS
                           "%d, and each output "
                           "texel covers %" PRId64 "; give a larger part",
                           batch->source.size[a], a, batch->source.whole[a] / batch->part.whole[a]);
    return ATX_OK;
}

static atx_status resize_from(atx_batch *batch, atx_image *decoded) {
    atx_texture *texture = NULL;
    ATX_TRY(atx_texture_make(decoded, &batch->texture->sampler, 1, &texture));
    const atx_status status = atx_resize(texture, &batch->output, &batch->options);
    if (status == ATX_OK)
        atx_batch_record(batch, (atx_outcome){.path = atomic_load(&texture->last_path),
                                              .engine = ATX_ENGINE_RESIZE,
                                              .passes = atomic_load(&texture->last_passes)});
    atx_texture_release(texture);
    return status;
}

static atx_status decode_and_resize(atx_batch *batch) {
    atx_image *image = batch->texture->image, *decoded = NULL;
    atx_texture *reader = NULL;
    ATX_TRY(atx_scratch_image(image, &image->texels,
                              atx_type_is_coded(image->texels.type) ? ATX_F32 : image->texels.type,
                              &batch->options, &decoded));
    atx_status status = atx_batch_convert(batch, image, &decoded->texels, &reader);
    if (status == ATX_OK)
        status = resize_from(batch, decoded);
    atx_texture_release(reader);
    atx_image_release(decoded);
    return status;
}

static atx_status resize_and_convert(const atx_batch *batch) {
    const atx_type type = atx_type_is_coded(batch->output.type) ? ATX_F32 : batch->output.type;
    atx_image *resized = NULL;
    atx_texture *reader = NULL;
    ATX_TRY(atx_batch_scratch_output(batch, type, &resized));
    atx_status status = atx_resize(batch->texture, &resized->texels, &batch->options);
    if (status == ATX_OK)
        status = atx_batch_convert(batch, resized, &batch->output, &reader);
    atx_texture_release(reader);
    atx_image_release(resized);
    return status;
}

atx_status atx_resize(atx_texture *texture, const atx_array *output, const atx_options *options) {
    atx_batch batch;
    ATX_TRY(atx_batch_open_grid(&batch, texture, output, options));
    ATX_TRY(check_call(&batch));
    ATX_TRY(check_source_part(&batch));
    const atx_form *form = &texture->source.form;
    const bool votes = form->extras & ATX_EXTRA_VOTES;
    if (!votes && form->extras & ATX_EXTRAS_NOT_AVERAGED)
        return atx_average_in_steps(&batch, atx_resize, NULL);
    if (atx_type_is_coded(form->type) || (votes && form->storage != ATX_STORAGE_MEMORY))
        return decode_and_resize(&batch);
    const atx_array *texels = &texture->image->texels;
    if (atx_type_is_coded(batch.output.type) || (votes && batch.output.memory != texels->memory) ||
        atx_swizzle_between(texels->order, texels->channels, batch.output.order))
        return resize_and_convert(&batch);
    return votes ? atx_resize_by_votes(&batch) : atx_resize_run(&batch);
}
