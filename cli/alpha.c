/* Weighting colour by alpha. A format with alpha holds packed unsigned integers of 8 or 16 bits. */
#include "alpha.h"

#include <math.h>

static float largest_stored(const grid *texels) {
    return stored_type(texels->array.type) == ATX_U8 ? UINT8_MAX : UINT16_MAX;
}

/* The texels are packed, so they can be counted as one row. */
static float share_of(const grid *texels, size_t texel, int64_t channel) {
    return (float)grid_value(texels, (int64_t)texel, channel) / largest_stored(texels);
}

bool alpha_matters(const grid *texels) {
    int64_t channels = texels->array.channels;
    if (texels->axes != AXES_FROM_FORMAT || (channels != 2 && channels != 4))
        return false;
    for (size_t i = 0, count = grid_count(texels); i < count; i++)
        if (share_of(texels, i, channels - 1) < 1)
            return true;
    return false;
}

float alpha_of_opaque(const grid *texels) {
    return stored_type(texels->array.type) == texels->array.type ? largest_stored(texels) : 1;
}

static void premultiply_border(source *input, float opaque) {
    int64_t last = input->texels.array.channels - 1;
    double *border = input->borders;
    if (!border)
        return;
    for (int64_t c = 1; c <= last && !input->sampler.channel_border; c++)
        border[c] = border[0];
    for (int64_t c = 0; c < last; c++)
        border[c] *= border[last] / opaque;
    input->sampler.channel_border = border;
}

bool alpha_premultiply(source *input) {
    grid *texels = &input->texels, weighted = *texels;
    weighted.array.type = ATX_F32;
    if (!grid_allocate(&weighted, input->path))
        return false;
    float opaque = alpha_of_opaque(texels), *to = weighted.array.data;
    int64_t last = texels->array.channels - 1;
    for (size_t i = 0, count = grid_count(texels); i < count; i++) {
        float alpha = share_of(texels, i, last) * opaque;
        for (int64_t c = 0; c < last; c++)
            *to++ = share_of(texels, i, c) * alpha;
        *to++ = alpha;
    }
    premultiply_border(input, opaque);
    grid_free(texels);
    *texels = weighted;
    return true;
}

void alpha_divide(grid *results, float opaque) {
    int64_t last = results->array.channels - 1;
    float *texel = results->array.data;
    /* A filter that rings can leave any ratio where alpha is near 0. */
    for (size_t i = grid_count(results); i > 0; i--, texel += last + 1)
        for (int64_t c = 0; c < last; c++)
            texel[c] = texel[last] > 0 ? opaque * fminf(fmaxf(texel[c] / texel[last], 0), 1) : 0;
}
