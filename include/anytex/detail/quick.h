/* The usual cases of one sample with a float32 blend, in a few instructions and no call. Each is
 * the twin of the plain path in evaluate.h, and returns 0 to leave a case to it. */
#ifndef ANYTEX_DETAIL_QUICK_H
#define ANYTEX_DETAIL_QUICK_H

#include "anytex/detail/sampling.h"

/* The spot of a position that is interior, or that clamps. */
ATX_FN int atx_quick_spot(const atx_view *view, int a, int normalized, float x,
                          atx_f32_spot *spot) {
    const atx_axis *axis = &view->axis[a];
    if (normalized) {
        if (ATX_UNLIKELY(!atx_f32_is_near(x, ATX_NORMALIZED, axis->size)))
            return 0;
        *spot = atx_f32_split_near(x, ATX_NORMALIZED, axis->size);
        if (ATX_LIKELY(atx_f32_is_interior(*spot, axis)))
            return 1;
    } else {
        /* Up to the limit this is exact. As integers, negative numbers and NaN are past it. */
        const float index = atx_f32_sub(x, view->quick.first_centre);
        if (ATX_LIKELY(atx_i32_within(atx_f32_bits(index), view->quick.limit[a]))) {
            spot->cell = atx_f32_to_int(index);
            spot->frac = atx_f32_sub(index, atx_f32_floor_positive(index));
            return 1;
        }
        if (axis->size > ATX_QUICK_SIZE || atx_f32_is_nan(x))
            return 0;
        spot->cell = index > 0 ? axis->size : -1;
        spot->frac = 0;
    }
    *spot = atx_f32_clamp_spot(*spot, axis->size);
    return axis->address == ATX_CLAMP;
}

ATX_FN int atx_quick_spots(const atx_view *view, int rank, int normalized, const float *position,
                           atx_f32_spot *spots) {
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        if (ATX_UNLIKELY(!atx_quick_spot(view, a, normalized, position[a], &spots[a])))
            return 0;
    return 1;
}

ATX_FN int atx_quick_read(const atx_view *view, atx_form form, const atx_f32_spot *spots, int count,
                          float *values) {
    atx_u64 bits[ATX_VIEW_TAPS] = {0};
    atx_i32 nearest[ATX_VIEW_RANK] = {0, 0, 0};
    ATX_UNROLL
    for (int a = 0; a < form.rank; a++)
        nearest[a] = atx_f32_nearest_texel(spots[a]);
    int finite = 1;
    ATX_UNROLL
    for (int c = 0; c < count; c++) {
        if (c > 0 && c >= form.channels) {
            values[c] = 0;
        } else if (form.filter == ATX_NEAREST) {
            values[c] = atx_f32_texel(view, form, nearest, c);
        } else {
            values[c] = atx_f32_read_cell(view, form, spots, 0, c, bits, c > 0);
            finite &= atx_type_is_integer(form.type) || atx_f32_is_finite(values[c]);
        }
    }
    return finite;
}

#if ATX_CUDA
/* The hardware filter clamps by itself, so it takes a position whole. */
ATX_FN void atx_quick_filter(const atx_view *view, atx_form form, const float *position, int count,
                             float *values) {
    float at[ATX_VIEW_RANK];
    ATX_UNROLL
    for (int a = 0; a < form.rank; a++)
        at[a] = atx_f32_fma(position[a], view->axis[a].scale, 0.5F - view->quick.first_centre);
    atx_u32 words[4];
    atx_unit_filter(view->object, form.rank, at, words);
    ATX_UNROLL
    for (int c = 0; c < count; c++)
        values[c] = c == 0 || c < form.channels ? atx_unit_value(words[c], form.type) : 0;
}
#endif

ATX_FN int atx_try_quickly(const atx_view *view, atx_form form, const float *position, int count,
                           float *values) {
    if (atx_type_is_wide(form.type))
        return 0;
#if ATX_CUDA
    if (form.filter == ATX_LINEAR && view->quick.route == ATX_ROUTE_FILTER) {
        atx_quick_filter(view, form, position, count, values);
        return 1;
    }
#endif
    atx_f32_spot spots[ATX_VIEW_RANK];
    if (view->coords == ATX_NORMALIZED ? !atx_quick_spots(view, form.rank, 1, position, spots)
                                       : !atx_quick_spots(view, form.rank, 0, position, spots))
        return 0;
    return atx_quick_read(view, form, spots, count, values);
}

#endif
