/* The commonest samples with a float32 blend, in a few instructions. One comparison of the view's
 * key both checks the view and chooses among them. Each gives the bits of the sampler, or returns 0
 * to leave the position to it. */
#ifndef ANYTEX_DETAIL_API_FAST_H
#define ANYTEX_DETAIL_API_FAST_H

#include "anytex/detail/api/evaluate.h"

/* Splits positions in texel or index coordinates that are interior, or that clamp. A CPU saves the
 * clamping by a branch: as integers, negative floats and NaN are past any limit. */
ATX_FN int atx_fast_splits(const atx_view *view, int rank, const float *position,
                           atx_f32_split *splits) {
    int found = 1;
    ATX_UNROLL
    for (int a = 0; a < rank; a++) {
        const atx_limits *limits = &view->axis[a].limits;
        const float index = atx_f32_sub(position[a], view->axis[0].limits.first_centre);
        if (ATX_ON_DEVICE ||
            ATX_UNLIKELY((atx_u32)atx_f32_bits(index) >= (atx_u32)atx_f32_bits(limits->last))) {
            found &= atx_f32_clamp_index(index, *limits, view->axis[a].size, &splits[a]);
            if (!ATX_ON_DEVICE && ATX_UNLIKELY(!found))
                return 0;
        } else {
            splits[a].cell = atx_f32_to_int(index);
            splits[a].frac = atx_f32_sub(index, atx_f32_floor_positive(index));
        }
    }
    return found;
}

/* The same for interior positions in normalized or grid coordinates. */
ATX_FN int atx_scaled_splits(const atx_view *view, atx_form form, const float *position,
                             atx_f32_split *splits) {
    float rates[ATX_LOW_RANK];
    if (!(form.coords == ATX_GRID
              ? atx_f32_try_splits(view, form, ATX_GRID, position, 0, splits, rates)
              : atx_f32_try_splits(view, form, ATX_NORMALIZED, position, 0, splits, rates)))
        return 0;
    ATX_UNROLL
    for (int a = 0; a < form.rank; a++)
        if (ATX_UNLIKELY(!atx_i32_within(splits[a].cell, view->axis[a].size - 1)))
            return 0;
    return 1;
}

/* ---- ATX_KEY_CONTIGUOUS: 32-bit offsets, and a neighbour along x at a distance that is known ----
 */

ATX_FN atx_u32 atx_packed_offset(const atx_view *view, int rank, int bytes, const atx_i32 *index) {
    atx_u32 offset = (atx_u32)index[0] * (atx_u32)bytes;
    ATX_UNROLL
    for (int a = 1; a < rank; a++)
        offset += (atx_u32)index[a] * (atx_u32)view->axis[a].stride;
    return offset;
}

/* This also serves ATX_KEY_GATHERED, for a form with that storage. */
ATX_FN int atx_try_cell(const atx_view *view, atx_form form, const atx_f32_split *splits,
                        float *value) {
    const int nearest = form.taps == 1, bytes = atx_type_bytes(form.type);
    atx_source source;
    atx_view_unpack(view, form, &source);
    source.axis[0].stride = bytes;
    atx_i32 first[ATX_LOW_RANK] = {0, 0, 0};
    ATX_UNROLL
    for (int a = 0; a < form.rank; a++)
        first[a] = nearest ? atx_f32_nearest_texel(splits[a]) : splits[a].cell;
    if (nearest && form.storage == ATX_STORAGE_GATHER) {
        *value = atx_f32_texel(&source, form, first, 0, 0);
        return 1;
    }
    atx_u64 bits[ATX_UNROLLED_TAPS];
    float taps[ATX_UNROLLED_TAPS];
    atx_fetch_unrolled(&source, form, first, atx_packed_offset(view, form.rank, bytes, first), 0,
                       bits);
    atx_f32_unpack_channels(bits, atx_unrolled_room(form), form, 0, taps);
    *value = atx_f32_blend(taps, splits, nearest ? 0 : form.rank, 0);
    return nearest || atx_type_is_integer(form.type) || atx_f32_is_finite(*value);
}

/* ---- ATX_KEY_FILTERED: the hardware filter takes a position whole ---- */

ATX_FN int atx_try_filter(const atx_view *view, atx_form form, const float *position, int count,
                          float *values) {
#if ATX_CUDA
    float at[ATX_LOW_RANK];
    ATX_UNROLL
    for (int a = 0; a < form.rank; a++)
        at[a] = atx_f32_fma(position[a], view->axis[a].filter_scale,
                            0.5F - view->axis[0].limits.first_centre);
    atx_u32 words[4];
    atx_tex_filter(view->unit_object, form.rank, at, words);
    ATX_UNROLL
    for (int c = 0; c < count; c++)
        values[c] = c == 0 || c < form.channels ? atx_tex_value(words[c], form.type) : 0;
#else
    (void)view, (void)form, (void)position, (void)count, (void)values;
#endif
    return ATX_CUDA;
}

ATX_FN int atx_has_keyed_path(atx_form form) {
    return form.order == 0 && (form.taps == 1 || form.taps == 2) && !form.extras &&
           !atx_type_needs_f64(form.type);
}

/* Takes one of those paths, for such a form of constants. `count` is 1 or 4. */
ATX_FN int atx_try_keyed(const atx_view *view, atx_form form, const float *position, int count,
                         float *values) {
    const atx_i32 key = atx_view_key(form.rank, ATX_ON_DEVICE, form.filter, form.type);
    atx_f32_split splits[ATX_LOW_RANK];
    if (ATX_CUDA && view->key == (key | ATX_KEY_FILTERED))
        return atx_try_filter(view, form, position, count, values);
    if (count > 1 || atx_type_is_coded(form.type))
        return 0;
    if (ATX_CUDA && form.rank > 1 && view->key == (key | ATX_KEY_GATHERED)) {
        form.storage = ATX_STORAGE_GATHER;
        return atx_fast_splits(view, form.rank, position, splits) &&
               atx_try_cell(view, form, splits, values);
    }
    form.storage = ATX_STORAGE_MEMORY;
    return ATX_LIKELY(ATX_LIKELY(view->key == (key | ATX_KEY_CONTIGUOUS | ATX_KEY_UNSCALED))
                          ? atx_fast_splits(view, form.rank, position, splits)
                          : !ATX_ON_DEVICE && view->key == (key | ATX_KEY_CONTIGUOUS) &&
                                atx_scaled_splits(view, form, position, splits)) &&
           atx_try_cell(view, form, splits, values);
}

#endif
