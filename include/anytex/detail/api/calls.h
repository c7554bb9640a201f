/* What the calls of kernel.h share: the check of a view, and the choice of a path.
 *
 * A call inlines the usual case for its form, which for an untyped call is `linear` on f32. On the
 * host, everything else goes to the routine (src/cpu/routines.inc) that the library chose when it
 * made the view. On a GPU, a call that gives an atx_vec4 inlines the rest too, as a function's
 * registers would be added to the kernel's. `rank` and `count` are constants throughout. */
#ifndef ANYTEX_DETAIL_API_CALLS_H
#define ANYTEX_DETAIL_API_CALLS_H

#include "anytex/detail/api/fast.h"

/* A user may define this first, to check views in another way. The library never aborts, and a
 * build with no C library has nothing to abort with. */
#if defined(ATX_ASSERT)
#elif defined(__CUDACC_RTC__)
#define ATX_ASSERT(condition) assert(condition)
#elif ATX_OPENCL || ATX_IN_LIBRARY || ATX_RTC || !__STDC_HOSTED__
#define ATX_ASSERT(condition) (void)(condition)
#elif __has_include(<assert.h>)
#include <assert.h>
#define ATX_ASSERT(condition) assert(condition)
#else
#define ATX_ASSERT(condition) (void)(condition)
#endif

/* A user may define this as 1, so that a GPU's untyped calls refuse a view with extras. */
#ifndef ATX_USUAL_FILTERS
#define ATX_USUAL_FILTERS 0
#endif

ATX_FN atx_vec4 atx_refusal(void) {
    return atx_vec4_of(atx_f32_nan(), atx_f32_nan(), atx_f32_nan(), atx_f32_nan());
}

ATX_FN int atx_view_has_rank(const atx_view *view, int rank) {
    const int view_has_this_rank_and_side =
        (view->key & 0xff) == atx_view_key(rank, ATX_ON_DEVICE, 0, 0);
    ATX_ASSERT(view_has_this_rank_and_side);
    return view_has_this_rank_and_side;
}

ATX_FN int atx_view_has_form(const atx_view *view, atx_form form) {
    return (view->key & ~ATX_KEY_FLAGS) ==
           atx_view_key(form.rank, ATX_ON_DEVICE, atx_named_filter(form), form.type);
}

ATX_FN int atx_view_matches(const atx_view *view, atx_form form) {
    const int view_has_this_rank_filter_type_and_side = atx_view_has_form(view, form);
    ATX_ASSERT(view_has_this_rank_filter_type_and_side);
    return view_has_this_rank_filter_type_and_side;
}

/* How much of its form a call has as constants: the rank alone; the filter and the type too; or
 * those and the coordinates. */
enum { ATX_UNTYPED, ATX_TYPED, ATX_TYPED_WITH_COORDS };

/* The form of a typed call, and the view's own. */
ATX_FN atx_form atx_typed_form(const atx_view *view, int rank, atx_filter filter, atx_type type,
                               int order) {
    atx_form form = atx_view_form(view, rank, atx_filter_named(filter), type);
    form.order = order;
    form.extras = atx_extras_named(filter, view->extras);
    return form.filter == ATX_ANY ? form : atx_form_sized(form, rank, atx_filter_taps(form.filter));
}
ATX_FN atx_form atx_untyped_form(const atx_view *view, int rank, int order) {
    atx_form form = atx_view_form(view, rank, atx_key_filter(view->key), atx_key_type(view->key));
    form.order = order;
    return form;
}

/* ---- Any view that has been checked ---- */

#if ATX_ON_DEVICE
/* The compiler knows no bound on this rank, so it keeps the sampler's loops. */
ATX_FN void atx_evaluate_rolled(const atx_view *view, int order, const void *position,
                                atx_results to) {
    const volatile int rank = atx_key_rank(view->key);
    to.room = 0;
    atx_evaluate_view(view, atx_untyped_form(view, rank, order), position, to);
}
ATX_NOINLINE void atx_evaluate_noinline(const atx_view *view, int order, const void *position,
                                        atx_results to) {
    atx_evaluate_rolled(view, order != 0, position, to);
}
ATX_NOINLINE void atx_hessian_noinline(const atx_view *view, const void *position, atx_results to) {
    atx_evaluate_rolled(view, 2, position, to);
}
#endif

ATX_FN void atx_evaluate_elsewhere(const atx_view *view, int order, const void *position,
                                   atx_results to) {
#if ATX_ON_DEVICE
    const atx_view copy = *view; /* so that the caller's can stay in registers */
    if (order == 2)
        atx_hessian_noinline(&copy, position, to);
    else
        atx_evaluate_noinline(&copy, order, position, to);
#else
    view->routines->of[atx_blends_in_f64(atx_key_type(view->key), to.doubles)][order](
        view, position, to.count, to.values, to.jacobian, to.hessian, to.doubles);
#endif
}

/* ---- Calls that give an atx_vec4: up to four values, or three derivatives and a value ---- */

ATX_FN atx_results atx_results_in(const atx_view *view, float *four, int count, int order) {
    const atx_results to = {four + 3 * order,
                            four,
                            0,
                            0,
                            count == 1 ? 1 : atx_i32_min(count, atx_view_outputs(view)),
                            count};
    return to;
}

#if !ATX_ON_DEVICE
/* `pure` lets the caller's loop keep the view's fields in registers. */
ATX_NOINLINE ATX_PURE atx_vec4 atx_vec4_elsewhere(const atx_view *view, int count, int order,
                                                  float x, float y, float z) {
    const float position[ATX_LOW_RANK] = {x, y, z};
    float four[4] = {0, 0, 0, 0};
    atx_evaluate_elsewhere(view, order, position, atx_results_in(view, four, count, order));
    return atx_vec4_of(four[0], four[1], four[2], four[3]);
}
#else
/* One copy serves every untyped call. Its source is in memory from the start, as what a caller
 * holds in registers adds to what the routines for extras need. */
ATX_NOINLINE atx_vec4 atx_vec4_of_extras(const atx_view *view, int count, int order, float x,
                                         float y, float z) {
    const float position[ATX_LOW_RANK] = {x, y, z};
    float four[4] = {0, 0, 0, 0};
    atx_results to = atx_results_in(view, four, count, order != 0);
    const atx_form form =
        atx_untyped_form(view, atx_i32_min(atx_key_rank(view->key), ATX_LOW_RANK), order != 0);
    atx_source source;
    to.room = 0;
    atx_view_unpack(view, form, &source);
    if (atx_type_needs_f64(form.type))
        atx_f64_evaluate_in_memory(&source, form, position, to);
    else
        atx_f32_evaluate_in_memory(&source, form, position, to);
    return atx_vec4_of(four[0], four[1], four[2], four[3]);
}

/* An untyped call, whose form is that of `linear`. It is inline for a view with no extras, as a
 * call of atx_evaluate_noinline would give its kernel 200 registers. */
ATX_FN void atx_evaluate_any_type(const atx_view *view, atx_form form, const float *position,
                                  int count, atx_results to) {
    form.type = atx_key_type(view->key);
    if (form.order == 0 && view->key & ATX_KEY_FILTERED &&
        atx_try_filter(view, form, position, count, (float *)to.values))
        return;
    if (atx_view_has_form(view, form) && !atx_type_needs_f64(form.type) &&
        atx_try_view(view, form, position, to))
        return;
    atx_source source;
    form.filter = atx_key_filter(view->key);
    form.taps = ATX_ANY;
    form.extras = 0;
    atx_view_unpack(view, form, &source);
    if (view->as_texture_unit)
        atx_evaluate_as_unit(&source, form, position, to);
    else if (atx_type_needs_f64(form.type))
        atx_f64_evaluate_anywhere(&source, form, position, to);
    else
        atx_f32_evaluate_anywhere(&source, form, position, to);
}
#endif

/* The exported calls are built for any processor, so they inline nothing. */
#define ATX_INLINES_USUAL (!ATX_IN_LIBRARY || ATX_ON_DEVICE)

/* Hides that the view is the same at each turn of the caller's loop. A GPU's compiler would
 * otherwise work out what the rare paths need ahead of the loop, and keep that in twenty registers.
 */
ATX_FN const atx_view *atx_view_afresh(const atx_view *view, atx_form *form, atx_view *copy) {
#if ATX_CUDA
    *copy = *view;
    ATX_UNROLL
    for (int a = 0; a < form->rank; a++) {
        atx_view_axis *axis = &copy->axis[a];
        atx_u16 address = axis->address;
        __asm__ volatile(""
                         : "+r"(axis->size), "+h"(axis->rules), "+h"(address), "+l"(axis->stride));
        axis->address = (atx_u8)address;
    }
    __asm__ volatile(""
                     : "+r"(form->coords), "+r"(form->storage), "+r"(copy->swizzle),
                       "+d"(copy->border[0]));
    return copy;
#elif defined(__AMDGCN__) && __clang_major__ >= 16 /* it would spill its scalar registers */
    *copy = *view;
    ATX_UNROLL
    for (int a = 0; a < form->rank; a++)
        __asm__ volatile(""
                         : "+v"(copy->axis[a].size), "+v"(copy->axis[a].rules),
                           "+v"(copy->axis[a].stride));
    __asm__ volatile("" : "+v"(copy->swizzle), "+v"(copy->border[0]));
    return copy;
#else
    (void)form, (void)copy;
    return view;
#endif
}

ATX_FN atx_vec4 atx_vec4_at(const atx_view *view, atx_form form, int typed, int count, float x,
                            float y, float z) {
    const float position[ATX_LOW_RANK] = {atx_f32_unfused(x), atx_f32_unfused(y),
                                          atx_f32_unfused(z)};
    float four[4] = {0, 0, 0, 0};
    const atx_results to = atx_results_in(view, four, count, form.order);
    (void)to; /* the library's own calls inline no path */
    if (ATX_INLINES_USUAL && atx_has_keyed_path(form) &&
        ATX_LIKELY(atx_try_keyed(view, form, position, count, four)))
        return atx_vec4_of(four[0], four[1], four[2], four[3]);
    if (ATX_UNLIKELY(typed ? !atx_view_matches(view, form) : !atx_view_has_rank(view, form.rank)))
        return atx_refusal();
#if ATX_ON_DEVICE
    if (!typed && ATX_UNLIKELY(view->extras)) {
        const int view_may_need_more_than_the_usual_filters = !ATX_USUAL_FILTERS;
        ATX_ASSERT(view_may_need_more_than_the_usual_filters);
        if (!view_may_need_more_than_the_usual_filters)
            return atx_refusal();
        const atx_view held = *view; /* so that the caller's can stay in registers */
        return atx_vec4_of_extras(&held, count, form.order, position[0], position[1], position[2]);
    }
    atx_view copy;
    const atx_coords coords = form.coords;
    view = atx_view_afresh(view, &form, &copy);
    form.coords = typed == ATX_TYPED_WITH_COORDS ? coords : form.coords;
    if (typed)
        atx_evaluate_view(view, form, position, to);
    else
        atx_evaluate_any_type(view, form, position, count, to);
#else
    /* Where the keyed path was tried for one channel, a second inline path would take no more. */
    const int has_inline_path = ATX_INLINES_USUAL && !(atx_has_keyed_path(form) && count == 1);
    if (ATX_UNLIKELY(!has_inline_path || !(typed || atx_view_has_form(view, form)) ||
                     !atx_try_view(view, form, position, to)))
        return atx_vec4_elsewhere(view, count, form.order, position[0], position[1], position[2]);
#endif
    return atx_vec4_of(four[0], four[1], four[2], four[3]);
}

ATX_FN atx_vec4 atx_sample_typed(const atx_view *view, int rank, atx_filter filter, atx_type type,
                                 float x, float y, float z, int count) {
    return atx_vec4_at(view, atx_typed_form(view, rank, filter, type, 0), ATX_TYPED, count, x, y,
                       z);
}
ATX_FN atx_vec4 atx_sample_untyped(const atx_view *view, int rank, float x, float y, float z,
                                   int count) {
    return atx_vec4_at(view, atx_typed_form(view, rank, ATX_LINEAR, ATX_F32, 0), ATX_UNTYPED, count,
                       x, y, z);
}
ATX_FN atx_vec4 atx_gradient_typed(const atx_view *view, int rank, atx_filter filter, atx_type type,
                                   float x, float y, float z) {
    return atx_vec4_at(view, atx_typed_form(view, rank, filter, type, 1), ATX_TYPED, 1, x, y, z);
}
ATX_FN atx_vec4 atx_gradient_untyped(const atx_view *view, int rank, float x, float y, float z) {
    return atx_vec4_at(view, atx_typed_form(view, rank, ATX_LINEAR, ATX_F32, 1), ATX_UNTYPED, 1, x,
                       y, z);
}

/* ---- Calls that fill arrays ---- */

ATX_FN void atx_refuse_all(int rank, atx_results to) {
    ATX_UNROLL_AXES
    for (int c = 0; c < to.count; c++) {
        atx_put(to.values, to.doubles, 0, c, atx_f32_nan());
        for (int a = 0; to.jacobian && a < rank; a++)
            atx_put(to.jacobian, to.doubles, 0, c * rank + a, atx_f32_nan());
        for (int i = 0; to.hessian && i < rank * rank; i++)
            atx_put(to.hessian, to.doubles, 0, c * rank * rank + i, atx_f32_nan());
    }
}

ATX_FN void atx_evaluate_untyped(const atx_view *view, const void *position, void *values,
                                 void *jacobian, void *hessian, int doubles) {
    const int rank = atx_i32_max(atx_key_rank(view->key), 1);
    const atx_results to = {
        values, jacobian, hessian, doubles, atx_i32_max(atx_view_outputs(view), 1), 0};
    if (ATX_LIKELY(atx_view_has_rank(view, rank)))
        atx_evaluate_elsewhere(view, hessian ? 2 : jacobian != 0, position, to);
    else
        atx_refuse_all(rank, to);
}

ATX_FN void atx_evaluate_form(const atx_view *view, atx_form form, const void *position,
                              atx_results to) {
    if (ATX_ON_DEVICE)
        atx_evaluate_view(view, form, position, to);
    else if (ATX_UNLIKELY(!atx_try_view(view, form, position, to)))
        atx_evaluate_elsewhere(view, form.order, position, to);
}

ATX_FN void atx_evaluate_typed(const atx_view *view, int rank, atx_filter filter, atx_type type,
                               int channels, const void *position, void *values, void *jacobian,
                               void *hessian, int order, int doubles) {
    const atx_form form = atx_typed_form(view, rank, filter, type, 0);
    const atx_results to = {values, jacobian, hessian, doubles, channels, channels};
    const int view_has_these_channels = atx_view_outputs(view) == channels;
    ATX_ASSERT(view_has_these_channels);
    if (ATX_UNLIKELY(!(atx_view_matches(view, form) & view_has_these_channels)))
        atx_refuse_all(rank, to);
    else if (order == 2)
        atx_evaluate_form(view, atx_typed_form(view, rank, filter, type, 2), position, to);
    else if (jacobian)
        atx_evaluate_form(view, atx_typed_form(view, rank, filter, type, 1), position, to);
    else
        atx_evaluate_form(view, form, position, to);
}

#endif
