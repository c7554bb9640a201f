/* The calls of kernel.h that read a texture's levels. `rank` and `count` are constants. */
#ifndef ANYTEX_DETAIL_API_LEVELS_H
#define ANYTEX_DETAIL_API_LEVELS_H

#include "anytex/detail/api/calls.h"

/* A mean of samples, with the weight so far of each channel's, where missing ones are skipped. */
typedef struct atx_mean4 {
    atx_vec4 of, weight;
} atx_mean4;

ATX_FN void atx_mix_one(const atx_source *source, float *mean, float *total, float value,
                        float share, float weight) {
    if (source->form.extras & ATX_EXTRA_SKIPS)
        share =
            atx_f32_valid_share(atx_f32_is_missing(value, atx_f32_nodata(source)), weight, total);
    *mean = atx_f32_nan_safe_lerp(*mean, value, share);
}

ATX_FN void atx_mix4(const atx_source *source, atx_mean4 *mean, atx_vec4 value, float share,
                     float weight) {
    atx_mix_one(source, &mean->of.x, &mean->weight.x, value.x, share, weight);
    atx_mix_one(source, &mean->of.y, &mean->weight.y, value.y, share, weight);
    atx_mix_one(source, &mean->of.z, &mean->weight.z, value.z, share, weight);
    atx_mix_one(source, &mean->of.w, &mean->weight.w, value.w, share, weight);
}

/* A level has the first one's rank, filter, type and channels, and its own storage and grid. */
ATX_FN atx_vec4 atx_sample_level(const atx_view *first, atx_view level, atx_form form, int typed,
                                 const float *at, int count) {
    if (!typed)
        return atx_sample_untyped(&level, form.rank, at[0], at[1], at[2], count);
    level.channels = first->channels;
    level.swizzle = first->swizzle;
    level.as_texture_unit = first->as_texture_unit;
    return atx_sample_typed(&level, form.rank, atx_named_filter(form), form.type, at[0], at[1],
                            at[2], count);
}

/* One copy of the sampling code serves every probe of both levels. */
ATX_FN atx_vec4 atx_sample_probes(const atx_view *view, const atx_source *source, atx_form form,
                                  int typed, atx_f32_probes *probes, float x, float y, float z,
                                  int count) {
    const int rank = form.rank;
    const float centre[ATX_LOW_RANK] = {atx_f32_unfused(x), atx_f32_unfused(y), atx_f32_unfused(z)};
    if (source->form.extras & ATX_EXTRA_VOTES)
        atx_f32_probe_nearest(probes, source);
    const int levels = probes->blend > 0 ? 2 : 1;
    atx_mean4 result = {{0, 0, 0, 0}, {0, 0, 0, 0}};
    ATX_ROLLED
    for (int next = 0; next < levels; next++) {
        const atx_view level = view->level_count > 1
                                   ? atx_level_view(source, probes->level + next, view->layer)
                                   : *view;
#if defined(__HIP_DEVICE_COMPILE__) /* in registers, it is more than LLVM 15 can spill */
        __asm__ volatile("" : : "v"(&level) : "memory");
#endif
        atx_i32 number[ATX_LOW_RANK] = {0, 0, 0};
        atx_mean4 mean = {{0, 0, 0, 0}, {0, 0, 0, 0}};
        ATX_ROLLED
        for (int more = 1; more; more = atx_next_probe(number, probes->count)) {
            float at[ATX_LOW_RANK] = {0, 0, 0};
            ATX_UNROLL
            for (int a = 0; a < rank; a++)
                at[a] = atx_f32_add(centre[a], atx_f32_probe_offset(probes, number, rank, a));
            atx_mix4(source, &mean, atx_sample_level(view, level, form, typed, at, count),
                     atx_f32_probe_share(probes, number), 1);
        }
        atx_mix4(source, &result, mean.of, next ? probes->blend : 1,
                 next ? probes->blend : atx_f32_sub(1, probes->blend));
    }
    return result.of;
}

/* These two take a view that has been checked. A typed form leaves out the code of other filters
 * and types. */
ATX_FN atx_vec4 atx_sample_at_lod_as(const atx_view *view, atx_form form, int typed, float x,
                                     float y, float z, float lod, int count) {
    atx_source source;
    atx_view_unpack(view, form, &source);
    atx_f32_probes probes;
    atx_f32_probe_once(&probes, atx_f32_unfused(lod), &source);
    return atx_sample_probes(view, &source, form, typed, &probes, x, y, z, count);
}

ATX_FN atx_vec4 atx_sample_by_grad_as(const atx_view *view, atx_form form, int typed, float x,
                                      float y, float z, const float *derivatives, int count) {
    atx_f32_probes probes;
    ATX_UNROLL
    for (int i = 0; i < form.rank * form.rank; i++)
        probes.step[i / form.rank][i % form.rank] = derivatives[i];
    atx_source source;
    atx_view_unpack(view, form, &source);
    atx_f32_probe_footprint(&probes, &source, form.rank);
    return atx_sample_probes(view, &source, form, typed, &probes, x, y, z, count);
}

ATX_FN atx_vec4 atx_sample_at_lod(const atx_view *view, int rank, float x, float y, float z,
                                  float lod, int count) {
    if (ATX_UNLIKELY(!atx_view_has_rank(view, rank)))
        return atx_refusal();
    return atx_sample_at_lod_as(view, atx_untyped_form(view, rank, 0), ATX_UNTYPED, x, y, z, lod,
                                count);
}

ATX_FN atx_vec4 atx_sample_by_grad(const atx_view *view, int rank, float x, float y, float z,
                                   const float *derivatives, int count) {
    if (ATX_UNLIKELY(!atx_view_has_rank(view, rank)))
        return atx_refusal();
    return atx_sample_by_grad_as(view, atx_untyped_form(view, rank, 0), ATX_UNTYPED, x, y, z,
                                 derivatives, count);
}

#endif
