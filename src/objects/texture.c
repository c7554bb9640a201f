#include "objects/texture.h"

#include <stdio.h>
#include <stdlib.h>

#include "anytex/detail/sample/unit_settings.h"
#include "anytex/detail/sample/sample.h"
#include "base/descriptor.h"
#include "base/formats.h"
#include "objects/filters.h"
#include "objects/knots.h"
#include "objects/spline.h"
#include "objects/table.h"
#include "objects/texture_unit.h"

/* `copies` says that the filter gives a texel's own value, exactly. */
static int reading_for(atx_type type, atx_type output, bool copies) {
    if (type != output || atx_type_is_coded(type) || atx_type_is_count(type) ||
        atx_type_bytes(type) > 2)
        return ATX_AS_VALUES;
    if (copies)
        return ATX_AS_BITS;
    return atx_type_is_normalized(type) && !atx_type_is_signed(type) ? ATX_AS_COUNTS
                                                                     : ATX_AS_VALUES;
}

static double in_reading(double value, atx_type type, int reading) {
    if (reading == ATX_AS_VALUES || reading_for(type, type, true) == ATX_AS_VALUES)
        return value;
    if (reading == ATX_AS_COUNTS)
        return value * atx_type_highest(type);
    return atx_f32_decode(atx_f32_encode((float)value, type), atx_type_as_stored(type));
}

static void set_borders(atx_texture *texture, const atx_sampler *sampler) {
    const int64_t count = texture->border_count;
    const atx_type type = atx_image_source(texture->image)->texels.type;
    for (int64_t c = 0; c < count; c++) {
        double value = atx_sampler_border(sampler, c, texture->source.form.channels);
        if (sampler->has_nodata && atx_filters_is_missing(sampler, type, value))
            value = sampler->nodata;
        for (int reading = 0; reading < ATX_READINGS; reading++)
            texture->borders[reading * count + c] =
                in_reading(value, texture->source.form.type, reading);
    }
}

atx_source atx_source_of(const atx_array *texels, const atx_sampler *sampler) {
    atx_source source = {
        .form = {.rank = texels->rank,
                 .filter = atx_filter_named(sampler->filter),
                 .address = ATX_ANY,
                 .type = texels->type,
                 .channels = (atx_i32)texels->channels,
                 .coords = sampler->coords,
                 .taps = ATX_ANY,
                 .unrolled = 1,
                 .extras = atx_sampler_extras(sampler, texels->rank, texels->size)},
        .nodata = sampler->has_nodata ? sampler->nodata : NAN,
        .invalid = NAN,
        .keys_a_f64 = sampler->keys_a,
        .keys_a_f32 = (float)sampler->keys_a,
        .swizzle = atx_swizzle_between(texels->order, texels->channels, ATX_ORDER_STORED),
        .outputs = (atx_i32)atx_format_values(texels),
        .opaque = atx_format_opaque(texels->type),
        .level_count = 1,
        .anisotropy = sampler->anisotropy,
        .as_texture_unit = sampler->precision == ATX_TEXTURE_UNIT};
    for (int a = 0; a < ATX_MAX_RANK; a++) {
        source.axis[a] = atx_sampler_axis(sampler, a, texels->size[a]);
        if (source.as_texture_unit && sampler->coords == ATX_NORMALIZED)
            source.axis[a].rules |=
                atx_unit_fraction_bits(texels->size[0], texels->size[1], texels->size[2], a) *
                ATX_RULE_UNIT_BITS;
    }
    return source;
}

/* Makes the block, with room before it for the views of that many levels. */
static atx_status make_block(atx_texture *texture, const atx_array *texels,
                             const atx_sampler *sampler, int levels) {
    atx_source *source = &texture->source;
    const bool is_long = sampler->channel_border && texels->channels > ATX_INLINE_BORDERS;
    texture->border_count = is_long ? texels->channels : ATX_INLINE_BORDERS;
    source->long_border = is_long ? ATX_BLOCK_HEAD_BYTES : 0;
    atx_block_head head = {.nodata = source->nodata};
    int64_t bytes =
        ATX_BLOCK_HEAD_BYTES + texture->border_count * ATX_READINGS * (int64_t)sizeof(double);
    for (int a = 0; a < texels->rank; a++) {
        source->axis[a].knots = sampler->knots[a] ? bytes : 0;
        bytes += sampler->knots[a] ? atx_knots_bytes(texels->size[a]) : 0;
        head.table[a] = bytes;
        bytes += atx_axis_has_table(&source->axis[a]) ? atx_table_bytes(&source->axis[a]) : 0;
    }
    const int64_t before = levels > 1 ? levels * (int64_t)sizeof(atx_view) : 0;
    texture->storage_bytes = before + bytes;
    texture->storage = calloc(1, (size_t)texture->storage_bytes);
    if (!texture->storage)
        return ATX_OUT_OF_MEMORY("a texture's borders and knots");
    source->block = texture->block = texture->storage + before;
    texture->borders = (double *)(texture->block + ATX_BLOCK_HEAD_BYTES);
    memcpy(texture->block, &head, sizeof head);
    set_borders(texture, sampler);
    texture->sampler = *sampler;
    texture->sampler.channel_border = sampler->channel_border ? texture->borders : NULL;
    for (int a = 0; a < texels->rank; a++) {
        const atx_axis *axis = &source->axis[a];
        if (sampler->knots[a]) {
            atx_knots_fill(texture->block + axis->knots, sampler->knots[a], axis->size);
            texture->sampler.knots[a] =
                (const double *)(texture->block + axis->knots + sizeof(atx_knots));
        }
        if (atx_axis_has_table(axis))
            atx_table_fill(texture->block + head.table[a], axis,
                           atx_sampler_ends(sampler, a, axis->size), sampler->knots[a]);
    }
    return ATX_OK;
}

bool atx_texture_has_knots(const atx_texture *texture) {
    return atx_source_has_rule(&texture->source, texture->source.form.rank, ATX_RULE_KNOTS);
}

bool atx_texture_needs_block(const atx_texture *texture) {
    const atx_source *source = &texture->source;
    return source->form.rank > ATX_LOW_RANK || source->long_border ||
           source->form.extras & (ATX_EXTRA_TABLES | ATX_EXTRA_NODATA) ||
           texture->block != texture->storage || atx_texture_has_knots(texture);
}

void atx_texture_move_block(atx_texture *texture, const char *copy) {
    texture->source.block = copy + (texture->block - texture->storage);
}

bool atx_source_copies_centres(const atx_source *source) {
    bool copies = true;
    for (int a = 0; a < source->form.rank; a++)
        copies &= atx_filter_copies_centres(source->axis[a].filter);
    return copies;
}

bool atx_texture_copies_centres(const atx_texture *texture) {
    const atx_source *source = &texture->source;
    return atx_source_copies_centres(source) && !source->as_texture_unit &&
           !atx_source_has_mode(source, source->form.rank, ATX_EXTRAPOLATE);
}

void atx_source_set_borders(atx_source *source, const double *borders) {
    for (int c = 0; c < ATX_INLINE_BORDERS; c++) {
        source->border_f64[c] = borders[c];
        source->border_f32[c] = (float)borders[c];
    }
}

void atx_source_set_memory(atx_source *source, const atx_array *texels) {
    const int rank = source->form.rank;
    source->form.storage = ATX_STORAGE_MEMORY;
    source->texels = texels->data;
    source->channel_stride = texels->channel_stride;
    source->layer_stride = source->layers > 0 ? texels->stride[rank] : 0;
    for (int a = 0; a < rank; a++)
        source->axis[a].stride = texels->stride[a];
}

void atx_texture_set_memory(atx_texture *texture, const atx_array *texels) {
    atx_source_set_memory(&texture->source, texels);
    memcpy(texture->block, &texture->source.axis[ATX_LOW_RANK], ATX_HIGH_AXES_BYTES);
}

void atx_texture_read_as(const atx_texture *texture, int reading, atx_source *source) {
    const int64_t first = reading * texture->border_count;
    const atx_type type = texture->source.form.type;
    *source = texture->source;
    atx_source_set_borders(source, texture->borders + first);
    source->long_border += source->long_border ? first * (int64_t)sizeof(double) : 0;
    source->opaque = (float)in_reading(source->opaque, type, reading);
    if (reading == ATX_AS_BITS)
        source->invalid = (float)in_reading(NAN, type, reading);
    if (reading != ATX_AS_VALUES)
        source->form.type = atx_type_as_stored(type);
}

/* Whether `nearest` could meet a NaN, which it must then give as the nodata. */
static bool turns_nan_to_nodata(const atx_texture *texture) {
    const atx_form *form = &texture->source.form;
    return !atx_type_is_integer(form->type) && form->extras & ATX_EXTRA_NODATA;
}

void atx_job_set_source(atx_job *job, const atx_texture *texture, atx_filter filter,
                        const atx_part *part, int32_t layer) {
    const atx_form form = texture->source.form;
    atx_source *source = &job->source;
    atx_strided *output = &job->output;
    const bool copies = filter == ATX_NEAREST && form.storage != ATX_STORAGE_FILTER &&
                        !texture->source.as_texture_unit;
    int extras = form.extras;
    if (filter == ATX_NEAREST && job->mode == ATX_MODE_VALUES)
        extras = turns_nan_to_nodata(texture) ? ATX_EXTRA_SKIPS | ATX_EXTRA_NODATA : 0;
    const int reading = job->mode == ATX_MODE_VALUES && !(extras & ATX_EXTRA_NODATA)
                            ? reading_for(form.type, output->type, copies)
                            : ATX_AS_VALUES;
    atx_texture_read_as(texture, reading, source);
    if (filter != form.filter)
        atx_source_set_filter(source, filter);
    source->form.extras = extras;
    if (reading != ATX_AS_VALUES)
        output->type = source->form.type;
    if (output->order != ATX_ORDER_STORED) {
        source->swizzle =
            atx_swizzle_between(texture->image->texels.order, form.channels, output->order);
        source->outputs = atx_format_channels(output->type, output->order);
    }
    for (int a = 0; a < form.rank; a++)
        atx_axis_place(&source->axis[a], (atx_i32)part->offset[a], (atx_i32)part->whole[a]);
    if (layer > 0) {
        source->texels += layer * source->layer_stride;
        source->layer = layer;
    }
}

atx_status atx_texture_over(atx_image *image, const atx_sampler *sampler, int levels,
                            atx_texture **texture) {
    const atx_array layer = atx_image_layer(image);
    atx_texture *made = calloc(1, sizeof *made);
    if (!made)
        return ATX_OUT_OF_MEMORY("a texture");
    made->image = image;
    made->precision = sampler->precision;
    made->source = atx_source_of(&layer, sampler);
    made->source.layers = image->layered ? (atx_i32)image->texels.size[layer.rank] : 0;
    made->source.opaque = atx_format_opaque(atx_image_source(image)->texels.type);
    atx_status status = make_block(made, &layer, sampler, levels);
    if (status == ATX_OK)
        status = image->device->backend->create_texture(made);
    if (status != ATX_OK) {
        free(made->storage);
        free(made);
        return status;
    }
    atomic_fetch_add(&image->references, 1);
    *texture = made;
    return ATX_OK;
}

atx_status atx_texture_make(atx_image *image, const atx_sampler *sampler, int levels,
                            atx_texture **texture) {
    if (!atx_sampler_uses(sampler, ATX_SPLINE))
        return atx_texture_over(image, sampler, levels, texture);
    atx_image *coefficients = NULL;
    ATX_TRY(atx_spline_create(image, sampler, &coefficients));
    const atx_status status = atx_texture_over(coefficients, sampler, levels, texture);
    atx_image_release(coefficients);
    return status;
}

atx_status atx_texture_of_level(atx_image *image, const atx_sampler *sampler,
                                atx_texture **texture) {
    const atx_array layer = atx_image_layer(image);
    atx_sampler checked;
    double borders[ATX_INLINE_BORDERS];
    ATX_TRY(atx_sampler_read_for(sampler, &layer, 1, &checked, borders));
    return atx_texture_make(image, &checked, 1, texture);
}

void atx_texture_release(atx_texture *texture) {
    if (!texture)
        return;
    texture->image->device->backend->destroy_texture(texture);
    for (int level = 1; level < ATX_MAX_LEVELS; level++)
        atx_texture_release(texture->level[level]);
    atx_image_release(texture->image);
    free(texture->storage);
    free(texture);
}

static void add_bytes(const atx_texture *texture, atx_texture_details *info) {
    info->image_bytes += atx_image_source(texture->image)->bytes;
    info->copy_bytes += texture->copy_bytes + (texture->image->spline ? texture->image->bytes : 0);
}

atx_status atx_texture_info(const atx_texture *texture, atx_texture_details *details) {
    ATX_NEED(texture, "a texture");
    const atx_image *image = atx_image_source(texture->image);
    const atx_array layer = atx_image_layer(image), *texels = &layer;
    atx_texture_details info = {
        .type = texels->type,
        .rank = texels->rank,
        .path = texture->path,
        .last_path = atomic_load_explicit(&texture->last_path, memory_order_relaxed),
        .last_fused = atomic_load_explicit(&texture->last_fused, memory_order_relaxed),
        .channels = texture->source.outputs,
        .layers = texture->source.layers,
        .levels = texture->source.level_count,
        .order = texels->order,
        .last_engine = atomic_load_explicit(&texture->last_engine, memory_order_relaxed),
        .last_passes = atomic_load_explicit(&texture->last_passes, memory_order_relaxed),
    };
    for (int level = 0; level < info.levels; level++)
        add_bytes(level == 0 ? texture : texture->level[level], &info);
    memcpy(info.size, texels->size, sizeof *info.size * texels->rank);
    (void)snprintf(info.reason, sizeof info.reason, "%s", texture->reason);
    return atx_descriptor_write("details", details, &info, sizeof info);
}
