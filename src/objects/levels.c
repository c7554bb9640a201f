/* atx_texture_create: a texture of the image's level 0, which owns one for each other mip level. */

#include "objects/image.h"
#include "objects/spline.h"
#include "objects/texture.h"
#include "objects/view.h"

/* A level spans the same extent, so a grid lets it take the same positions. */
static atx_sampler sampler_at(const atx_sampler *first, const atx_array *layer, int level) {
    atx_sampler sampler = *first;
    sampler.coords = first->coords == ATX_NORMALIZED ? ATX_NORMALIZED : ATX_GRID;
    for (int a = 0; a < layer->rank && sampler.coords == ATX_GRID; a++) {
        const double origin = first->coords == ATX_TEXEL ? 0.5 : first->origin[a];
        sampler.step[a] *= (double)layer->size[a] / (double)atx_mip_size(layer->size[a], level);
        sampler.origin[a] = origin + (sampler.step[a] - first->step[a]) / 2;
    }
    return sampler;
}

/* Levels that blended labels, or took in missing texels, would give wrong values with no sign of
 * it. */
static atx_status check_level_rule(const atx_image *image, const atx_sampler *sampler) {
    const int extras =
        atx_sampler_extras(sampler, image->texels.rank - image->layered, image->texels.size) &
        ATX_LEVEL_EXTRAS;
    if (image->level_count > 1 && image->generates_levels &&
        (extras & ~image->level_rule.extras ||
         (sampler->has_nodata && sampler->nodata != image->level_rule.nodata)))
        return ATX_BAD("sampler has the filter label or skips missing texels, but the image's mip "
                       "levels were not generated for that; pass this sampler as "
                       "options.level_sampler when you create the image");
    return ATX_OK;
}

static atx_status attach_levels(atx_texture *texture, const atx_sampler *sampler) {
    atx_image *image = atx_image_source(texture->image);
    const atx_array layer = atx_image_layer(image);
    const int count = image->level_count;
    atx_view *views = (atx_view *)texture->storage;
    views[0] = atx_texture_packed(texture);
    for (int level = 1; level < count; level++) {
        const atx_sampler own = sampler_at(sampler, &layer, level);
        ATX_TRY(atx_texture_make(image->level[level], &own, 1, &texture->level[level]));
        views[level] = atx_texture_packed(texture->level[level]);
    }
    texture->source.level_count = count;
    const atx_backend *backend = image->device->backend;
    return backend->share_levels ? backend->share_levels(texture) : ATX_OK;
}

atx_status atx_texture_create(atx_image *image, const atx_sampler *sampler, atx_texture **texture) {
    ATX_NEED(texture, "the address of a handle");
    *texture = NULL;
    ATX_NEED(image, "an image");
    const atx_array layer = atx_image_layer(image);
    atx_sampler checked;
    double borders[ATX_INLINE_BORDERS];
    atx_texture *made = NULL;
    ATX_TRY(atx_sampler_read_for(sampler, &layer, image->level_count, &checked, borders));
    ATX_TRY(check_level_rule(image, &checked));
    ATX_TRY(atx_texture_make(image, &checked, image->level_count, &made));
    const atx_status status = image->level_count > 1 ? attach_levels(made, &checked) : ATX_OK;
    if (status == ATX_OK)
        *texture = made;
    else
        atx_texture_release(made);
    return status;
}
