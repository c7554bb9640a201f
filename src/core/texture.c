#include "core/texture.h"

#include <stdio.h>
#include <stdlib.h>

#include "anytex/detail/sampling.h"
#include "core/descriptor.h"

atx_status atx_sampler_read(const atx_sampler *given, int rank, atx_sampler *sampler) {
    static const char *const fields[ATX_VIEW_RANK] = {"address[0]", "address[1]", "address[2]"};
    ATX_TRY(atx_descriptor_read("sampler", given, sampler, sizeof *sampler));
    ATX_TRY(atx_check_named("sampler", "filter", sampler->filter, atx_filter_name));
    ATX_TRY(atx_check_named("sampler", "coords", sampler->coords, atx_coords_name));
    ATX_TRY(atx_check_named("sampler", "precision", sampler->precision, atx_precision_name));
    for (int a = 0; a < rank && a < ATX_VIEW_RANK; a++)
        ATX_TRY(atx_check_named("sampler", fields[a], sampler->address[a], atx_address_name));
    if (sampler->coords == ATX_COORDS_DEFAULT)
        sampler->coords = ATX_TEXEL;
    return ATX_OK;
}

/* The integer type with the same bits as an f16 or normalized one. */
static atx_type stored_type(atx_type type) {
    const bool is_signed = atx_type_is_normalized(type) && atx_type_is_signed(type);
    if (atx_type_bytes(type) == 1)
        return is_signed ? ATX_I8 : ATX_U8;
    return is_signed ? ATX_I16 : ATX_U16;
}

static int reading_for(const atx_form *form, atx_type output) {
    const bool normalized = atx_type_is_normalized(form->type);
    if (form->type != output || !(normalized || form->type == ATX_F16))
        return ATX_AS_VALUES;
    if (form->filter == ATX_NEAREST && form->storage != ATX_STORAGE_FILTER)
        return ATX_AS_BITS;
    return normalized && !atx_type_is_signed(form->type) ? ATX_AS_COUNTS : ATX_AS_VALUES;
}

static double in_reading(double value, atx_type type, int reading) {
    if (reading == ATX_AS_VALUES ||
        reading_for(&(atx_form){.type = type, .filter = ATX_NEAREST}, type) == ATX_AS_VALUES)
        return value;
    if (reading == ATX_AS_COUNTS)
        return value * atx_type_highest(type);
    return atx_f32_decode(atx_f32_encode((float)value, type), stored_type(type));
}

static atx_status set_borders(atx_texture *texture, const atx_sampler *sampler) {
    const int64_t channels = texture->view.form.channels;
    const bool is_long = sampler->channel_border && channels > ATX_VIEW_BORDERS;
    const int64_t count = texture->border_count = is_long ? channels : ATX_VIEW_BORDERS;
    texture->borders = calloc((size_t)count * ATX_READINGS, sizeof *texture->borders);
    if (!texture->borders)
        return ATX_OUT_OF_MEMORY("the border");
    for (int64_t c = 0; c < count; c++) {
        const double value = atx_sampler_border(sampler, c, channels);
        for (int reading = 0; reading < ATX_READINGS; reading++)
            texture->borders[reading * count + c] =
                in_reading(value, texture->view.form.type, reading);
    }
    return ATX_OK;
}

static void place_axis(atx_axis *axis, int64_t first, int64_t whole) {
    axis->first = (atx_i32)first;
    axis->size = (atx_i32)whole;
    /* A lone texel is both taps of a cell, unless the border lies beside it. */
    const bool lone = whole == 1 && axis->address != ATX_BORDER && axis->address != ATX_FILL;
    axis->cells = lone ? 1 : axis->count - 1;
}

atx_view atx_view_of(const atx_array *texels, const atx_sampler *sampler) {
    atx_view view = {.form = {texels->rank, texels->type, (atx_i32)texels->channels,
                              sampler->filter, ATX_STORAGE_MEMORY},
                     .coords = sampler->coords,
                     .invalid = NAN,
                     .key = atx_view_key(texels->rank, texels->memory == ATX_DEVICE,
                                         sampler->filter, texels->type)};
    for (int a = 0; a < ATX_VIEW_RANK; a++) {
        atx_axis *axis = &view.axis[a];
        axis->count = (atx_i32)texels->size[a];
        axis->address = a < texels->rank ? sampler->address[a] : ATX_CLAMP;
        axis->scale = sampler->coords == ATX_NORMALIZED ? (float)texels->size[a] : 1;
        place_axis(axis, 0, texels->size[a]);
    }
    return view;
}

double atx_sampler_border(const atx_sampler *sampler, int64_t channel, int64_t channels) {
    return sampler->channel_border && channel < channels ? sampler->channel_border[channel]
                                                         : sampler->border;
}

void atx_view_set_borders(atx_view *view, const double *borders) {
    for (int c = 0; c < ATX_VIEW_BORDERS; c++) {
        view->border_f64[c] = borders[c];
        view->border_f32[c] = (float)borders[c];
    }
}

void atx_view_set_memory(atx_view *view, const atx_array *texels) {
    view->form.storage = ATX_STORAGE_MEMORY;
    view->texels = texels->data;
    view->channel_stride = texels->channel_stride;
    for (int a = 0; a < ATX_VIEW_RANK; a++)
        view->axis[a].stride = texels->stride[a];
}

static atx_view view_in(const atx_texture *texture, int reading) {
    atx_view view = texture->view;
    const int64_t first = reading * texture->border_count;
    atx_view_set_borders(&view, texture->borders + first);
    if (view.long_border)
        view.long_border += first;
    if (reading == ATX_AS_BITS)
        view.invalid = (float)in_reading(NAN, view.form.type, reading);
    if (reading != ATX_AS_VALUES)
        view.form.type = stored_type(view.form.type);
    return view;
}

atx_view atx_texture_values(const atx_texture *texture) { return view_in(texture, ATX_AS_VALUES); }

void atx_job_set_source(atx_job *job, const atx_texture *texture, atx_filter filter,
                        const atx_part *part) {
    atx_form form = texture->view.form;
    form.filter = filter;
    const int reading = reading_for(&form, job->output.type);
    job->source = view_in(texture, reading);
    job->source.form.filter = filter;
    if (reading != ATX_AS_VALUES)
        job->output.type = job->source.form.type;
    for (int a = 0; a < form.rank; a++)
        place_axis(&job->source.axis[a], part->offset[a], part->whole[a]);
}

atx_status atx_texture_create(atx_image *image, const atx_sampler *given, atx_texture **texture) {
    ATX_NEED(texture, "the address of a handle");
    *texture = NULL;
    ATX_NEED(image, "an image");
    const atx_array *texels = &image->texels;
    atx_sampler sampler;
    ATX_TRY(atx_sampler_read(given, texels->rank, &sampler));

    atx_texture *made = calloc(1, sizeof *made);
    if (!made)
        return ATX_OUT_OF_MEMORY("a texture");
    made->image = image;
    made->precision = sampler.precision;
    made->view = atx_view_of(texels, &sampler);
    atx_status status = set_borders(made, &sampler);
    if (status == ATX_OK)
        status = image->device->backend->create_texture(made);
    if (status != ATX_OK) {
        free(made->borders);
        free(made);
        return status;
    }
    atomic_fetch_add(&image->references, 1);
    *texture = made;
    return ATX_OK;
}

void atx_texture_release(atx_texture *texture) {
    if (!texture)
        return;
    texture->image->device->backend->destroy_texture(texture);
    atx_image_release(texture->image);
    free(texture->borders);
    free(texture);
}

atx_status atx_texture_info(const atx_texture *texture, atx_texture_details *details) {
    ATX_NEED(texture, "a texture");
    const atx_array *texels = &texture->image->texels;
    atx_texture_details info = {
        .type = texels->type,
        .rank = texels->rank,
        .path = texture->path,
        .last_path = atomic_load_explicit(&texture->last_path, memory_order_relaxed),
        .last_fused = atomic_load_explicit(&texture->last_fused, memory_order_relaxed),
        .channels = texels->channels,
        .image_bytes = texture->image->bytes,
        .copy_bytes = texture->copy_bytes,
    };
    memcpy(info.size, texels->size, sizeof *info.size * texels->rank);
    (void)snprintf(info.reason, sizeof info.reason, "%s", texture->reason);
    return atx_descriptor_write("details", details, &info, sizeof info);
}
