/* Views for users' kernels. */
#include <inttypes.h>

#include "core/texture.h"

int32_t atx_view_bytes(int32_t layout) { return layout == ATX_VIEW_LAYOUT ? sizeof(atx_view) : 0; }

/* A view that a failed call leaves is empty, and reads as NaN. */
static atx_status clear(int32_t layout, atx_view *view) {
    ATX_NEED(view, "the address of a view");
    if (atx_view_bytes(layout) == 0)
        return ATX_BAD("layout is %d, and Anytex %s knows only %d; pass ATX_VIEW_LAYOUT, or use a "
                       "newer library",
                       layout, atx_version(), ATX_VIEW_LAYOUT);
    memset(view, 0, sizeof *view);
    return ATX_OK;
}

atx_status atx_texture_view_in(const atx_texture *texture, int32_t layout, atx_view *view) {
    ATX_TRY(clear(layout, view));
    ATX_NEED(texture, "a texture");
    *view = atx_texture_values(texture);
    return ATX_OK;
}

atx_status atx_view_from_array_in(const atx_array *given, const atx_sampler *given_sampler,
                                  int32_t layout, atx_view *view) {
    ATX_TRY(clear(layout, view));
    atx_array texels;
    atx_sampler sampler;
    ATX_TRY(atx_array_read("texels", given, ATX_ROLE_TEXELS, &texels));
    ATX_TRY(atx_sampler_read(given_sampler, texels.rank, &sampler));
    if (sampler.channel_border && texels.channels > ATX_VIEW_BORDERS)
        return ATX_BAD("sampler.channel_border is set for %" PRId64
                       " channels, and this view holds %d; use sampler.border, or a texture",
                       texels.channels, ATX_VIEW_BORDERS);
    double borders[ATX_VIEW_BORDERS];
    for (int c = 0; c < ATX_VIEW_BORDERS; c++)
        borders[c] = atx_sampler_border(&sampler, c, texels.channels);
    *view = atx_view_of(&texels, &sampler);
    atx_view_set_memory(view, &texels);
    atx_view_set_borders(view, borders);
    return ATX_OK;
}
