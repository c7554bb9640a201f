/* What the calls of kernel.h share: the check of a view, and the choice of a path. In each
 * function, `rank` and `count` are constants. */
#ifndef ANYTEX_DETAIL_CALLS_H
#define ANYTEX_DETAIL_CALLS_H

#include "anytex/detail/quick.h"

ATX_FN atx_vec4 atx_vec4_of(float x, float y, float z, float w) {
    const atx_vec4 all = {x, y, z, w};
    return all;
}

#define ATX_LANES atx_
#define ATX_BITS 32
#include "anytex/detail/evaluate.h"
#undef ATX_BITS
#define ATX_BITS 64
#include "anytex/detail/evaluate.h"
#undef ATX_BITS
#undef ATX_LANES

/* A CPU keeps the rare paths out of the user's loop. On a GPU, a call that takes the view's address
 * would move the view from registers to memory. */
#if defined(__CUDACC__) || defined(__HIP__)
#define ATX_RARE ATX_FN
#else
#define ATX_RARE ATX_APART
#endif

ATX_FN atx_vec4 atx_refusal(void) {
    const float nan = atx_f32_from_bits(0x7fc00000);
    return atx_vec4_of(nan, nan, nan, nan);
}

ATX_FN int atx_view_has_rank(const atx_view *view, int rank) {
    const int view_has_this_rank_and_side =
        (view->key & 0xff) == atx_view_key(rank, ATX_ON_DEVICE, 0, 0);
    ATX_ASSERT(view_has_this_rank_and_side);
    return view_has_this_rank_and_side;
}

ATX_FN int atx_view_matches(const atx_view *view, int rank, atx_filter filter, atx_type type) {
    const int view_has_this_rank_filter_type_and_side =
        (view->key & ~ATX_KEY_FLAGS) == atx_view_key(rank, ATX_ON_DEVICE, filter, type);
    ATX_ASSERT(view_has_this_rank_filter_type_and_side);
    return view_has_this_rank_filter_type_and_side;
}

ATX_FN atx_form atx_form_as(const atx_view *view, int rank, atx_filter filter, atx_type type) {
    const atx_form form = {rank, type, view->form.channels, filter,
                           ATX_CUDA ? view->form.storage : ATX_STORAGE_MEMORY};
    return form;
}

ATX_FN atx_form atx_form_at(const atx_view *view, int rank) {
    return atx_form_as(view, rank, view->form.filter, view->form.type);
}

ATX_FN atx_vec4 atx_sample_form(const atx_view *view, atx_form form, float x, float y, float z,
                                int count) {
    return atx_type_is_wide(form.type) ? atx_f64_sample_vec4(view, form, x, y, z, count)
                                       : atx_f32_sample_vec4(view, form, x, y, z, count);
}

#define ATX_SAMPLE_RARELY(rank)                                                                    \
    ATX_RARE atx_vec4 atx_sample_rarely##rank(const atx_view *view, atx_filter filter,             \
                                              atx_type type, float x, float y, float z,            \
                                              int count) {                                         \
        return atx_sample_form(view, atx_form_as(view, rank, filter, type), x, y, z, count);       \
    }
ATX_SAMPLE_RARELY(1)
ATX_SAMPLE_RARELY(2)
ATX_SAMPLE_RARELY(3)

ATX_FN atx_vec4 atx_sample_rarely(const atx_view *view, int rank, atx_filter filter, atx_type type,
                                  const float *position, int count) {
    if (rank == 1)
        return atx_sample_rarely1(view, filter, type, position[0], 0, 0, count);
    if (rank == 2)
        return atx_sample_rarely2(view, filter, type, position[0], position[1], 0, count);
    return atx_sample_rarely3(view, filter, type, position[0], position[1], position[2], count);
}

/* `filter` and `type` are constants in a typed call. An untyped one gives the commonest form there,
 * and a CPU inlines no other, which keeps each call small. */
ATX_FN atx_vec4 atx_sample_as(const atx_view *view, int rank, int typed, atx_filter filter,
                              atx_type type, float x, float y, float z, int count) {
    const float position[ATX_VIEW_RANK] = {atx_f32_seal(x), rank > 1 ? atx_f32_seal(y) : 0,
                                           rank > 2 ? atx_f32_seal(z) : 0};
    const atx_form given = atx_form_as(view, rank, filter, type);
    float values[4] = {0, 0, 0, 0};
    if (ATX_LIKELY(atx_try_keyed(view, given, position, count, values)))
        return atx_vec4_of(values[0], values[1], values[2], values[3]);
    if (ATX_UNLIKELY(typed ? !atx_view_matches(view, rank, filter, type)
                           : !atx_view_has_rank(view, rank)))
        return atx_refusal();

    const atx_form form = typed ? given : atx_form_at(view, rank);
    int done = 0;
    if (ATX_CUDA && !typed && view->key & ATX_KEY_FILTERED)
        done = atx_try_filter(view, form, position, count, values);
    else if (typed ||
             ((count == 1 || !ATX_ON_DEVICE) && form.filter == filter && form.type == type))
        done = atx_try_cells(view, given, position, count, 0, values);
    else if (ATX_ON_DEVICE)
        done = atx_try_cells(view, form, position, count, count > 1, values);
    if (ATX_LIKELY(done))
        return atx_vec4_of(values[0], values[1], values[2], values[3]);
    return atx_sample_rarely(view, rank, form.filter, form.type, position, count);
}

ATX_FN atx_vec4 atx_sample_typed(const atx_view *view, int rank, atx_filter filter, atx_type type,
                                 float x, float y, float z, int count) {
    return atx_sample_as(view, rank, 1, filter, type, x, y, z, count);
}

ATX_FN atx_vec4 atx_sample_untyped(const atx_view *view, int rank, float x, float y, float z,
                                   int count) {
    return atx_sample_as(view, rank, 0, ATX_LINEAR, ATX_F32, x, y, z, count);
}

ATX_FN void atx_put(void *values, int doubles, atx_i32 channel, double value) {
    if (doubles)
        ((double *)values)[channel] = value;
    else
        ((float *)values)[channel] = (float)value;
}

/* Every channel, as doubles or as floats. A float32 position is exact in `position`, and is split
 * in float32 again unless the blend is wide. */
ATX_FN void atx_evaluate_at(const atx_view *view, int rank, const double *position, void *values,
                            int doubles) {
    const atx_form form = atx_form_at(view, rank);
    if (doubles || atx_type_is_wide(form.type)) {
        atx_f64_spot spots[ATX_VIEW_RANK];
        atx_f64_settled_spots(view, form, position, spots);
        ATX_ROLLED
        for (atx_i32 c = 0; c < form.channels; c++)
            atx_put(values, doubles, c, atx_f64_read(view, form, spots, c));
        return;
    }
    const float at[ATX_VIEW_RANK] = {(float)position[0], (float)position[1], (float)position[2]};
    atx_f32_spot spots[ATX_VIEW_RANK];
    atx_f32_settled_spots(view, form, at, spots);
    ATX_ROLLED
    for (atx_i32 c = 0; c < form.channels; c++)
        ((float *)values)[c] = atx_f32_read(view, form, spots, c);
}

/* `given` is as wide as the values. */
ATX_RARE void atx_evaluate(const atx_view *view, const void *given, void *values, int doubles) {
    const int rank = view->form.rank;
    double position[ATX_VIEW_RANK] = {0, 0, 0};
    ATX_UNROLL
    for (int a = 0; a < ATX_VIEW_RANK; a++)
        if (a < rank)
            position[a] =
                atx_f64_seal(doubles ? ((const double *)given)[a] : ((const float *)given)[a]);
    if (ATX_UNLIKELY(!atx_view_has_rank(view, atx_i32_max(rank, 1)))) {
        for (atx_i32 c = 0; c < atx_i32_max(view->form.channels, 1); c++)
            atx_put(values, doubles, c, atx_refusal().x);
    } else if (rank == 1) {
        atx_evaluate_at(view, 1, position, values, doubles);
    } else if (rank == 2) {
        atx_evaluate_at(view, 2, position, values, doubles);
    } else {
        atx_evaluate_at(view, 3, position, values, doubles);
    }
}

#endif
