/* Weighting colour by alpha. A format with alpha holds packed unsigned integers of 8 or 16 bits. */
#include "alpha.h"

#include <math.h>

static float largest_stored(const grid *texels) {
    return stored_type(texels->array.type) == ATX_U8 ? UINT8_MAX : UINT16_MAX;
}

int alpha_channel(const atx_array *texels) {
    switch (texels->order) {
    case ATX_AS_STORED:
        return texels->channels == 2 || texels->channels == 4 ? (int)texels->channels - 1 : -1;
    case ATX_ORDER_A:
    case ATX_ORDER_ARGB:
    case ATX_ORDER_ABGR: return 0;
    case ATX_ORDER_RA:
    case ATX_ORDER_LUMINANCE_ALPHA: return 1;
    case ATX_ORDER_RGBA:
    case ATX_ORDER_BGRA: return 3;
    default: return -1;
    }
}

bool alpha_matters(const grid *texels) {
    int alpha = alpha_channel(&texels->array);
    if (texels->axes != AXES_FROM_FORMAT || alpha < 0)
        return false;
    /* The texels are packed, so they can be counted as one row. */
    for (size_t i = 0, count = grid_count(texels); i < count; i++)
        if (grid_value(texels, (int64_t)i, alpha) < largest_stored(texels))
            return true;
    return false;
}

float alpha_of_opaque(const grid *texels) {
    return stored_type(texels->array.type) == texels->array.type ? largest_stored(texels) : 1;
}

static void premultiply_border(source *input, float opaque) {
    int64_t last = input->channels - 1;
    double *border = input->borders;
    if (!border)
        return;
    for (int64_t c = 1; c <= last && !input->sampler.channel_border; c++)
        border[c] = border[0];
    for (int64_t c = 0; c < last; c++)
        border[c] *= border[last] / opaque;
    input->sampler.channel_border = border;
}

void alpha_premultiply(source *input, float opaque) {
    const atx_array *texels = &input->texels.array;
    int alpha = alpha_channel(texels);
    float *texel = texels->data;
    for (size_t i = grid_count(&input->texels); i > 0; i--, texel += texels->channels)
        for (int c = 0; c < texels->channels; c++)
            if (c != alpha)
                texel[c] = texel[c] / opaque * texel[alpha];
    premultiply_border(input, opaque);
}

void alpha_divide(grid *results, float opaque) {
    int64_t last = results->array.channels - 1;
    float *texel = results->array.data;
    /* A filter that rings can leave any ratio where alpha is near 0. */
    for (size_t i = grid_count(results); i > 0; i--, texel += last + 1)
        for (int64_t c = 0; c < last; c++)
            texel[c] = texel[last] > 0 ? opaque * fminf(fmaxf(texel[c] / texel[last], 0), 1) : 0;
}
