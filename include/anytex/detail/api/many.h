/* Central differences, and the calls of kernel.h that take several points. */
#ifndef ANYTEX_DETAIL_API_MANY_H
#define ANYTEX_DETAIL_API_MANY_H

#include "anytex/detail/api/calls.h"

/* The position one texel before x (side 0) or after it (side 1). */
ATX_FN float atx_difference_position(const atx_view_axis *axis, float x, int side) {
    const float step = atx_f32_div(1, axis->scale);
    return atx_f32_add(x, side ? step : -step);
}

ATX_FN float atx_difference_quotient(const atx_view_axis *axis, float before, float after) {
    return atx_f32_mul(atx_f32_sub(after, before), atx_f32_mul(axis->scale, 0.5F));
}

/* One copy of the sampling code serves all 2 * rank samples. */
ATX_FN atx_vec4 atx_difference_at(const atx_view *view, int rank, float x, float y, float z) {
    if (ATX_UNLIKELY(!atx_view_has_rank(view, rank)))
        return atx_refusal();
    const float centre[ATX_LOW_RANK] = {atx_f32_unfused(x), atx_f32_unfused(y), atx_f32_unfused(z)};
    float quotients[ATX_LOW_RANK] = {0, 0, 0}, before = 0;
    ATX_ROLLED
    for (int n = 0; n < 2 * rank; n++) {
        float at[ATX_LOW_RANK] = {0, 0, 0};
        /* Tested with `a == n / 2`, centre[a] becomes centre[n / 2], which nvcc keeps in memory. */
        const int moved = 1 << n / 2;
        ATX_UNROLL
        for (int a = 0; a < rank; a++)
            at[a] = moved >> a & 1 ? atx_difference_position(&view->axis[a], centre[a], n % 2)
                                   : centre[a];
        const float value = atx_sample_untyped(view, rank, at[0], at[1], at[2], 1).x;
        ATX_UNROLL
        for (int a = 0; a < rank; a++)
            quotients[a] =
                a == n / 2 ? atx_difference_quotient(&view->axis[a], before, value) : quotients[a];
        before = value;
    }
    return atx_vec4_of(quotients[0], quotients[1], quotients[2], 0);
}

/* What is wanted at each point. */
enum { ATX_MANY_FIRST, ATX_MANY_FOUR, ATX_MANY_DIFFERENCES, ATX_MANY_GRADIENT };

ATX_FN int atx_many_planes(int wanted, int rank) {
    return wanted == ATX_MANY_FIRST  ? 1
           : wanted == ATX_MANY_FOUR ? 4
                                     : rank + (wanted == ATX_MANY_GRADIENT);
}

ATX_FN void atx_many_in_turn(const atx_view *view, int rank, int wanted, int count, const float *x,
                             const float *y, const float *z, float *results) {
    for (int i = 0; i < count; i++) {
        const float at_y = rank > 1 ? y[i] : 0, at_z = rank > 2 ? z[i] : 0;
        const int planes = atx_many_planes(wanted, rank);
        const atx_vec4 got = wanted == ATX_MANY_DIFFERENCES
                                 ? atx_difference_at(view, rank, x[i], at_y, at_z)
                             : wanted == ATX_MANY_GRADIENT
                                 ? atx_gradient_untyped(view, rank, x[i], at_y, at_z)
                                 : atx_sample_untyped(view, rank, x[i], at_y, at_z, planes);
        const float each[4] = {got.x, got.y, got.z, got.w};
        ATX_UNROLL
        for (int plane = 0; plane < planes; plane++)
            results[(atx_i64)plane * count + i] =
                each[wanted == ATX_MANY_GRADIENT && plane == rank ? 3 : plane];
    }
}

#if !ATX_ON_DEVICE && !ATX_RTC
/* The library has the vector code, so the caller's flags need not name an instruction set. */
/* Users' compiled code calls this, so it is part of the binary interface. */
#ifdef __cplusplus
extern "C"
#endif
#ifndef _WIN32
    __attribute__((visibility("default")))
#endif
    void
    atx_many_on_host(const atx_view *view, int rank, int wanted, int count, const float *x,
                     const float *y, const float *z, float *results);
#endif

ATX_FN void atx_many(const atx_view *view, int rank, int wanted, int count, const float *x,
                     const float *y, const float *z, float *results) {
#if ATX_ON_DEVICE
    atx_many_in_turn(view, rank, wanted, count, x, y, z, results);
#else
    (void)atx_view_has_rank(view, rank); /* for its assertion */
    atx_many_on_host(view, rank, wanted, count, x, y, z, results);
#endif
}

#endif
