/* Textures inside your own kernel: inline calls for C11, C++17, CUDA, HIP, SYCL and OpenCL C 1.2.
 * docs/kernels.md is the guide.
 *
 * A view comes from atx_texture_view or atx_view_from_array. It is a plain value: copy it, and pass
 * it to a kernel by value. Positions are in the sampler's coordinates, x first.
 *
 * A view of another rank, filter or type than the call's, or a GPU's on the host or the reverse,
 * gives NaN and reads nothing. Without NDEBUG it also fails an assertion; define
 * ATX_ASSERT(condition) first to check views in another way. The header needs no C library. */
#ifndef ANYTEX_KERNEL_H
#define ANYTEX_KERNEL_H

#include "anytex/detail/port/dialect.h"
#include "anytex/detail/port/quiet.inc"

/* Clang, and Intel's compiler by default, can reorder arithmetic with no macro to say so. Where
 * they take this pragma, it keeps that from these calls. */
#if defined(__clang__) && __clang_major__ >= 11 && !ATX_ON_DEVICE &&                               \
    (defined(__x86_64__) || defined(__INTEL_LLVM_COMPILER))
#define ATX_KEEPS_ORDER 1
#pragma float_control(precise, on, push)
#else
#define ATX_KEEPS_ORDER 0
#endif

/* 1 if these calls give the bits of the batch calls under `full`. That takes FMA and no fast-math.
 */
#if ATX_HAS_FMA && !defined(__FAST_MATH__) && !defined(__FAST_RELAXED_MATH__) &&                   \
    !defined(__ASSOCIATIVE_MATH__) && !defined(__RECIPROCAL_MATH__) &&                             \
    !(defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) &&                                    \
    (ATX_KEEPS_ORDER || !defined(__INTEL_LLVM_COMPILER)) &&                                        \
    !(ATX_MSVC && (_MSC_VER < 1930 || defined(_M_FP_FAST) || defined(_M_FP_CONTRACT)))
#define ATX_KERNEL_EXACT 1
#else
#define ATX_KERNEL_EXACT 0
#endif

/* For your own functions: inline, and callable on the host and on a GPU. ATX_ON_DEVICE is 1 while
 * the compiler makes code for a GPU, and 0 otherwise. */
#define ATX_INLINE ATX_FN

/* The library exports these calls too. */
#ifndef ATX_CALL
#define ATX_CALL ATX_FN
#endif

/* An atx_vec4 is the floats x, y, z and w. The channels that a texture lacks are 0 in it. */
#include "anytex/detail/api/indexed.h"
#include "anytex/detail/api/levels.h"
#include "anytex/detail/api/many.h"

/* ---- Shape ---- */

ATX_CALL int atx_rank(const atx_view *view) { return atx_key_rank(view->key); }
ATX_CALL int atx_channels(const atx_view *view) { return atx_view_outputs(view); }
ATX_CALL int atx_layers(const atx_view *view) { return view->layers; }
ATX_CALL int atx_levels(const atx_view *view) { return view->level_count; }

/* The texels along an axis, or 1 for an axis that the view lacks. Sizes past the third are known
 * only where the view can be read. */
ATX_CALL int atx_size(const atx_view *view, int axis) {
    if (axis >= ATX_LOW_RANK && axis < atx_key_rank(view->key))
        return atx_view_has_rank(view, atx_key_rank(view->key))
                   ? ((const ATX_GLOBAL atx_axis *)view->block)[axis - ATX_LOW_RANK].size
                   : 0;
    return axis == 0   ? view->axis[0].size
           : axis == 1 ? view->axis[1].size
           : axis == 2 ? view->axis[2].size
                       : 1;
}

/* Whether the view has this form. It works on the host and on a GPU, so the host can ask before a
 * launch. */
ATX_CALL int atx_view_is(const atx_view *view, int rank, atx_filter filter, atx_type type,
                         int channels) {
    return rank > 0 && atx_key_rank(view->key) == rank &&
           atx_key_named_filter(view->key) == filter && atx_key_type(view->key) == type &&
           atx_view_outputs(view) == channels;
}

/* A layered texture's view reads its first layer. This gives one that reads another, or the nearest
 * that there is. It works on the host and on a GPU. */
ATX_CALL atx_view atx_layer(const atx_view *view, int layer) {
    atx_view one = *view;
    atx_view_choose_layer(&one, layer);
    return one;
}

/* ---- Sampling: the first channel, or the first four ---- */

ATX_CALL float atx_sample1(const atx_view *view, float x) {
    return atx_sample_untyped(view, 1, x, 0, 0, 1).x;
}
ATX_CALL float atx_sample2(const atx_view *view, float x, float y) {
    return atx_sample_untyped(view, 2, x, y, 0, 1).x;
}
ATX_CALL float atx_sample3(const atx_view *view, float x, float y, float z) {
    return atx_sample_untyped(view, 3, x, y, z, 1).x;
}
ATX_CALL atx_vec4 atx_sample1v(const atx_view *view, float x) {
    return atx_sample_untyped(view, 1, x, 0, 0, 4);
}
ATX_CALL atx_vec4 atx_sample2v(const atx_view *view, float x, float y) {
    return atx_sample_untyped(view, 2, x, y, 0, 4);
}
ATX_CALL atx_vec4 atx_sample3v(const atx_view *view, float x, float y, float z) {
    return atx_sample_untyped(view, 3, x, y, z, 4);
}

/* ---- The same, typed: give the view's filter and type as constants, and nothing else is compiled.
 * The filter includes any ATX_OF_DEGREE and ATX_SKIPPING. ---- */

ATX_FN float atx_sample1_as(const atx_view *view, atx_filter filter, atx_type type, float x) {
    return atx_sample_typed(view, 1, filter, type, x, 0, 0, 1).x;
}
ATX_FN float atx_sample2_as(const atx_view *view, atx_filter filter, atx_type type, float x,
                            float y) {
    return atx_sample_typed(view, 2, filter, type, x, y, 0, 1).x;
}
ATX_FN float atx_sample3_as(const atx_view *view, atx_filter filter, atx_type type, float x,
                            float y, float z) {
    return atx_sample_typed(view, 3, filter, type, x, y, z, 1).x;
}
ATX_FN atx_vec4 atx_sample1v_as(const atx_view *view, atx_filter filter, atx_type type, float x) {
    return atx_sample_typed(view, 1, filter, type, x, 0, 0, 4);
}
ATX_FN atx_vec4 atx_sample2v_as(const atx_view *view, atx_filter filter, atx_type type, float x,
                                float y) {
    return atx_sample_typed(view, 2, filter, type, x, y, 0, 4);
}
ATX_FN atx_vec4 atx_sample3v_as(const atx_view *view, atx_filter filter, atx_type type, float x,
                                float y, float z) {
    return atx_sample_typed(view, 3, filter, type, x, y, z, 4);
}

/* ---- Between mip levels: level 0 is the texels themselves ---- */

ATX_CALL float atx_sample1_lod(const atx_view *view, float x, float lod) {
    return atx_sample_at_lod(view, 1, x, 0, 0, lod, 1).x;
}
ATX_CALL float atx_sample2_lod(const atx_view *view, float x, float y, float lod) {
    return atx_sample_at_lod(view, 2, x, y, 0, lod, 1).x;
}
ATX_CALL float atx_sample3_lod(const atx_view *view, float x, float y, float z, float lod) {
    return atx_sample_at_lod(view, 3, x, y, z, lod, 1).x;
}
ATX_CALL atx_vec4 atx_sample1v_lod(const atx_view *view, float x, float lod) {
    return atx_sample_at_lod(view, 1, x, 0, 0, lod, 4);
}
ATX_CALL atx_vec4 atx_sample2v_lod(const atx_view *view, float x, float y, float lod) {
    return atx_sample_at_lod(view, 2, x, y, 0, lod, 4);
}
ATX_CALL atx_vec4 atx_sample3v_lod(const atx_view *view, float x, float y, float z, float lod) {
    return atx_sample_at_lod(view, 3, x, y, z, lod, 4);
}

/* ---- Over the footprint that derivatives give: that of axis a along direction b is at
 * b * rank + a ---- */

ATX_CALL float atx_sample1_grad(const atx_view *view, float x, const float *derivatives) {
    return atx_sample_by_grad(view, 1, x, 0, 0, derivatives, 1).x;
}
ATX_CALL float atx_sample2_grad(const atx_view *view, float x, float y, const float *derivatives) {
    return atx_sample_by_grad(view, 2, x, y, 0, derivatives, 1).x;
}
ATX_CALL float atx_sample3_grad(const atx_view *view, float x, float y, float z,
                                const float *derivatives) {
    return atx_sample_by_grad(view, 3, x, y, z, derivatives, 1).x;
}
ATX_CALL atx_vec4 atx_sample1v_grad(const atx_view *view, float x, const float *derivatives) {
    return atx_sample_by_grad(view, 1, x, 0, 0, derivatives, 4);
}
ATX_CALL atx_vec4 atx_sample2v_grad(const atx_view *view, float x, float y,
                                    const float *derivatives) {
    return atx_sample_by_grad(view, 2, x, y, 0, derivatives, 4);
}
ATX_CALL atx_vec4 atx_sample3v_grad(const atx_view *view, float x, float y, float z,
                                    const float *derivatives) {
    return atx_sample_by_grad(view, 3, x, y, z, derivatives, 4);
}

/* ---- The first channel's derivatives in x, y and z, per unit of the sampler's coordinates, and
 * its value in w ---- */

ATX_CALL atx_vec4 atx_gradient1(const atx_view *view, float x) {
    return atx_gradient_untyped(view, 1, x, 0, 0);
}
ATX_CALL atx_vec4 atx_gradient2(const atx_view *view, float x, float y) {
    return atx_gradient_untyped(view, 2, x, y, 0);
}
ATX_CALL atx_vec4 atx_gradient3(const atx_view *view, float x, float y, float z) {
    return atx_gradient_untyped(view, 3, x, y, z);
}

/* The same, typed. */
ATX_FN atx_vec4 atx_gradient1_as(const atx_view *view, atx_filter filter, atx_type type, float x) {
    return atx_gradient_typed(view, 1, filter, type, x, 0, 0);
}
ATX_FN atx_vec4 atx_gradient2_as(const atx_view *view, atx_filter filter, atx_type type, float x,
                                 float y) {
    return atx_gradient_typed(view, 2, filter, type, x, y, 0);
}
ATX_FN atx_vec4 atx_gradient3_as(const atx_view *view, atx_filter filter, atx_type type, float x,
                                 float y, float z) {
    return atx_gradient_typed(view, 3, filter, type, x, y, z);
}

/* ---- Central differences of the first channel, for shading: the derivative along each axis, from
 * samples one texel to either side, per unit of the sampler's coordinates ---- */

ATX_CALL atx_vec4 atx_difference1(const atx_view *view, float x) {
    return atx_difference_at(view, 1, x, 0, 0);
}
ATX_CALL atx_vec4 atx_difference2(const atx_view *view, float x, float y) {
    return atx_difference_at(view, 2, x, y, 0);
}
ATX_CALL atx_vec4 atx_difference3(const atx_view *view, float x, float y, float z) {
    return atx_difference_at(view, 3, x, y, z);
}

/* ---- Several points at once: vector code on the host, and a loop on a GPU. Channel or axis c of
 * point i goes to element c * count + i of the results, which must not overlap the positions. ----
 */

ATX_CALL void atx_sample1_many(const atx_view *view, int count, const float *x, float *values) {
    atx_many(view, 1, ATX_MANY_FIRST, count, x, x, x, values);
}
ATX_CALL void atx_sample2_many(const atx_view *view, int count, const float *x, const float *y,
                               float *values) {
    atx_many(view, 2, ATX_MANY_FIRST, count, x, y, x, values);
}
ATX_CALL void atx_sample3_many(const atx_view *view, int count, const float *x, const float *y,
                               const float *z, float *values) {
    atx_many(view, 3, ATX_MANY_FIRST, count, x, y, z, values);
}
ATX_CALL void atx_sample1v_many(const atx_view *view, int count, const float *x, float *values) {
    atx_many(view, 1, ATX_MANY_FOUR, count, x, x, x, values);
}
ATX_CALL void atx_sample2v_many(const atx_view *view, int count, const float *x, const float *y,
                                float *values) {
    atx_many(view, 2, ATX_MANY_FOUR, count, x, y, x, values);
}
ATX_CALL void atx_sample3v_many(const atx_view *view, int count, const float *x, const float *y,
                                const float *z, float *values) {
    atx_many(view, 3, ATX_MANY_FOUR, count, x, y, z, values);
}
ATX_CALL void atx_difference1_many(const atx_view *view, int count, const float *x,
                                   float *derivatives) {
    atx_many(view, 1, ATX_MANY_DIFFERENCES, count, x, x, x, derivatives);
}
ATX_CALL void atx_difference2_many(const atx_view *view, int count, const float *x, const float *y,
                                   float *derivatives) {
    atx_many(view, 2, ATX_MANY_DIFFERENCES, count, x, y, x, derivatives);
}
ATX_CALL void atx_difference3_many(const atx_view *view, int count, const float *x, const float *y,
                                   const float *z, float *derivatives) {
    atx_many(view, 3, ATX_MANY_DIFFERENCES, count, x, y, z, derivatives);
}

/* These give the derivative along each axis, and then the value. */
ATX_CALL void atx_gradient1_many(const atx_view *view, int count, const float *x, float *results) {
    atx_many(view, 1, ATX_MANY_GRADIENT, count, x, x, x, results);
}
ATX_CALL void atx_gradient2_many(const atx_view *view, int count, const float *x, const float *y,
                                 float *results) {
    atx_many(view, 2, ATX_MANY_GRADIENT, count, x, y, x, results);
}
ATX_CALL void atx_gradient3_many(const atx_view *view, int count, const float *x, const float *y,
                                 const float *z, float *results) {
    atx_many(view, 3, ATX_MANY_GRADIENT, count, x, y, z, results);
}

/* ---- One texel by its index, under the address modes ---- */

ATX_CALL float atx_fetch1(const atx_view *view, int i) {
    return atx_fetch_untyped(view, 1, i, 0, 0, 1).x;
}
ATX_CALL float atx_fetch2(const atx_view *view, int i, int j) {
    return atx_fetch_untyped(view, 2, i, j, 0, 1).x;
}
ATX_CALL float atx_fetch3(const atx_view *view, int i, int j, int k) {
    return atx_fetch_untyped(view, 3, i, j, k, 1).x;
}
ATX_CALL atx_vec4 atx_fetch1v(const atx_view *view, int i) {
    return atx_fetch_untyped(view, 1, i, 0, 0, 4);
}
ATX_CALL atx_vec4 atx_fetch2v(const atx_view *view, int i, int j) {
    return atx_fetch_untyped(view, 2, i, j, 0, 4);
}
ATX_CALL atx_vec4 atx_fetch3v(const atx_view *view, int i, int j, int k) {
    return atx_fetch_untyped(view, 3, i, j, k, 4);
}

/* ---- The same as stored bits, with the channels packed, for plain data. Give the view's type and
 * stored channels, as constants if you can. A wrong view gives zero bits. ---- */

ATX_CALL void atx_fetch1_raw(const atx_view *view, atx_type type, int channels, int i,
                             void *texel) {
    atx_fetch_texel(view, 1, type, channels, i, 0, 0, texel);
}
ATX_CALL void atx_fetch2_raw(const atx_view *view, atx_type type, int channels, int i, int j,
                             void *texel) {
    atx_fetch_texel(view, 2, type, channels, i, j, 0, texel);
}
ATX_CALL void atx_fetch3_raw(const atx_view *view, atx_type type, int channels, int i, int j, int k,
                             void *texel) {
    atx_fetch_texel(view, 3, type, channels, i, j, k, texel);
}

/* ---- Any texture: one number an axis in, and one a channel out. If `jacobian` is not NULL, it
 * gets channel c's derivative along axis a at c * rank + a. ---- */

ATX_CALL void atx_eval_f32(const atx_view *view, const float *position, float *values,
                           float *jacobian) {
    atx_evaluate_untyped(view, position, values, jacobian, 0, 0);
}
#if ATX_HAS_F64
ATX_CALL void atx_eval_f64(const atx_view *view, const double *position, double *values,
                           double *jacobian) {
    atx_evaluate_untyped(view, position, values, jacobian, 0, 1);
}
#endif

/* The same, typed: give the view's form as constants, and a GPU keeps everything in registers. */
ATX_FN void atx_eval_f32_as(const atx_view *view, int rank, atx_filter filter, atx_type type,
                            int channels, const float *position, float *values, float *jacobian) {
    atx_evaluate_typed(view, rank, filter, type, channels, position, values, jacobian, 0, 1, 0);
}
#if ATX_HAS_F64
ATX_FN void atx_eval_f64_as(const atx_view *view, int rank, atx_filter filter, atx_type type,
                            int channels, const double *position, double *values,
                            double *jacobian) {
    atx_evaluate_typed(view, rank, filter, type, channels, position, values, jacobian, 0, 1, 1);
}
#endif

/* ---- The same with second derivatives. `hessian` gets channel c's along axes a and b at
 * (c * rank + a) * rank + b, and `jacobian` may be NULL. ---- */

ATX_CALL void atx_hessian_f32(const atx_view *view, const float *position, float *values,
                              float *jacobian, float *hessian) {
    atx_evaluate_untyped(view, position, values, jacobian, hessian, 0);
}
ATX_FN void atx_hessian_f32_as(const atx_view *view, int rank, atx_filter filter, atx_type type,
                               int channels, const float *position, float *values, float *jacobian,
                               float *hessian) {
    atx_evaluate_typed(view, rank, filter, type, channels, position, values, jacobian, hessian, 2,
                       0);
}
#if ATX_HAS_F64
ATX_CALL void atx_hessian_f64(const atx_view *view, const double *position, double *values,
                              double *jacobian, double *hessian) {
    atx_evaluate_untyped(view, position, values, jacobian, hessian, 1);
}
ATX_FN void atx_hessian_f64_as(const atx_view *view, int rank, atx_filter filter, atx_type type,
                               int channels, const double *position, double *values,
                               double *jacobian, double *hessian) {
    atx_evaluate_typed(view, rank, filter, type, channels, position, values, jacobian, hessian, 2,
                       1);
}
#endif

#include "anytex/surface.h"

#if ATX_OPENCL
#include "anytex/detail/api/opencl_link.h"

/* ---- OpenCL C: a view or a surface comes as a value and its buffers. Put
 * ATX_VIEW_PARAMETERS(name) among a kernel's parameters, and ATX_VIEW(name) in its body to declare
 * the atx_view of that name. anytex/opencl.h has the host's side. ---- */

#define ATX_VIEW_PARAMETERS(name) atx_view_words name##_words, ATX_VIEW_BUFFERS(name)

/* This one is for a view that you passed in another way, as an atx_view_words. The kernel then
 * takes ATX_VIEW_BUFFERS(name). */
#define ATX_VIEW_FROM(name, words)                                                                 \
    atx_view name = atx_view_linked(words, name##_texels, name##_block, name##_levels)
#define ATX_VIEW(name) ATX_VIEW_FROM(name, name##_words)

#define ATX_SURFACE_PARAMETERS(name) atx_surface_words name##_words, __global char *name##_texels
#define ATX_SURFACE(name) atx_surface name = atx_surface_linked(name##_words, name##_texels)

#pragma OPENCL FP_CONTRACT DEFAULT
#endif

#if ATX_KEEPS_ORDER
#pragma float_control(pop)
#endif
#include "anytex/detail/port/lanes_end.inc"
#include "anytex/detail/port/quiet_end.inc"

#endif
