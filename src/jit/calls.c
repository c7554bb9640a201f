/* The calls of anytex/jit.h. Clang compiles this file to bitcode as well as into the library. */
#include "anytex/jit.h"

/* In the bitcode no form is a constant yet. A loop must stay as it is until the binding's compiler
 * knows its count, and then be unrolled whatever that compiler's habits. */
#include "anytex/detail/port/dialect.h"
#undef ATX_UNROLL
#if !ATX_IN_LIBRARY
#define ATX_UNROLL _Pragma("clang loop unroll(full)")
#else
#define ATX_UNROLL /* nothing is a constant here */
#endif

#include "jit/form.h"

/* On the host, the library's routine takes what is rare. Its view is not the known one, which can
 * then stay in registers. */
ATX_FN void evaluate_rare(uint64_t code, int order, const atx_view *given, int layer,
                          const void *position, atx_results to) {
    if (field_of(code, FORM_LAYERED)) {
        const atx_view one = atx_layer(given, layer);
        atx_evaluate_elsewhere(&one, order, position, to);
    } else {
        atx_evaluate_elsewhere(given, order, position, to);
    }
}

ATX_FN int try_keyed(const atx_view *view, atx_form form, const void *position, atx_results to) {
    const int room = to.room == 1 ? 1 : 4;
    float at[ATX_LOW_RANK] = {0, 0, 0}, four[4] = {0, 0, 0, 0};
    if (to.doubles || form.rank > ATX_LOW_RANK || !atx_has_keyed_path(form) || to.room == 0 ||
        to.room > 4 || (view->key & ATX_KEY_FLAGS) == 0 ||
        (view->key & ATX_KEY_FLAGS) == ATX_KEY_CONTIGUOUS)
        return 0;
    ATX_UNROLL
    for (int a = 0; a < form.rank; a++)
        at[a] = atx_f32_coordinate(position, 0, a);
    if (ATX_UNLIKELY(!atx_try_keyed(view, form, at, room, four)))
        return 0;
    ATX_UNROLL
    for (int c = 0; c < to.room; c++)
        ((float *)to.values)[c] = four[c];
    return 1;
}

ATX_FN int try_edge(const atx_view *view, atx_form form, const void *position, atx_results to) {
    return atx_blends_in_f64(form.type, to.doubles) ? atx_f64_try_edge(view, form, position, to)
                                                    : atx_f32_try_edge(view, form, position, to);
}

ATX_FN void evaluate(uint64_t code, int order, const atx_view *given, int layer,
                     const void *position, atx_results to) {
    to.count = outputs_of(given, code);
    if (ATX_INLINES_USUAL) {
        const atx_view view = known_view(given, code, layer);
        const atx_form form = known_form(&view, order);
        to.room = known_outputs(code);
        if (ATX_LIKELY(try_keyed(&view, form, position, to)))
            return;
        if (ATX_ON_DEVICE) {
            atx_evaluate_view(&view, form, position, to);
            return;
        }
        if (to.room == 1 && !(view.key & ATX_KEY_CONTIGUOUS))
            to.room = 0;
        if (ATX_LIKELY(atx_try_view(&view, form, position, to) ||
                       try_edge(&view, form, position, to)))
            return;
    }
    evaluate_rare(code, order, given, layer, position, to);
}

void atx_jit_evaluate_f32(uint64_t form, int32_t order, const atx_view *view, int32_t layer,
                          const float *position, float *values, float *jacobian, float *hessian) {
    evaluate(form, order, view, layer, position, (atx_results){values, jacobian, hessian, 0, 0, 0});
}

void atx_jit_evaluate_f64(uint64_t form, int32_t order, const atx_view *view, int32_t layer,
                          const double *position, double *values, double *jacobian,
                          double *hessian) {
    evaluate(form, order, view, layer, position, (atx_results){values, jacobian, hessian, 1, 0, 0});
}

void atx_jit_fetch(uint64_t code, const atx_view *given, int32_t layer, const int32_t *index,
                   double *values) {
    const atx_view view = known_view(given, code, layer);
    const atx_form form = atx_untyped_form(&view, atx_key_rank(view.key), 0);
    const int outputs = outputs_of(given, code);
    atx_source source;
    atx_view_unpack(&view, form, &source);
    atx_i32 low[ATX_LOW_RANK];
    atx_i64 further;
    const int is_stored = atx_address_any_index(&source, form.rank, index, low, &further);
    ATX_UNROLL
    for (int c = 0; c < outputs; c++) {
        const int channel = atx_swizzled(view.swizzle, c);
        values[c] = channel < 0  ? atx_swizzle_constant(channel, view.opaque)
                    : !is_stored ? atx_f64_border(&source, channel)
                    : atx_type_needs_f64(form.type)
                        ? atx_f64_texel(&source, form, low, further, channel)
                        : atx_f32_texel(&source, form, low, further, channel);
    }
}

void atx_jit_pack_f32(atx_type type, int32_t count, const float *values, void *texel) {
    ATX_UNROLL
    for (int c = 0; c < count; c++)
        atx_texel_put(texel, c, atx_type_bytes(type),
                      atx_type_needs_f64(type) ? atx_f64_pack(values[c], type)
                                               : atx_f32_pack_channel(values[c], type, c));
}

void atx_jit_pack_f64(atx_type type, int32_t count, const double *values, void *texel) {
    ATX_UNROLL
    for (int c = 0; c < count; c++)
        atx_texel_put(texel, c, atx_type_bytes(type), atx_f64_pack_channel(values[c], type, c));
}

void atx_jit_sample_lod(uint64_t code, const atx_view *given, int32_t layer, const float *position,
                        float lod, float *values) {
    const atx_view view = known_view(given, code, layer);
    const int rank = atx_i32_min(atx_key_rank(view.key), ATX_LOW_RANK);
    const atx_form form =
        atx_typed_form(&view, rank, atx_key_named_filter(view.key), atx_key_type(view.key), 0);
    const atx_vec4 four =
        atx_sample_at_lod_as(&view, form, ATX_TYPED, position[0], rank > 1 ? position[1] : 0,
                             rank > 2 ? position[2] : 0, lod, atx_view_outputs(&view) == 1 ? 1 : 4);
    values[0] = four.x, values[1] = four.y, values[2] = four.z, values[3] = four.w;
}

/* The surface with what the form says of it. */
ATX_FN atx_surface known_surface(const atx_surface *given, uint64_t code) {
    const atx_i32 key = field_of(code, FORM_KEY);
    atx_surface surface = *given;
    surface.key = atx_surface_key(atx_key_rank(key), ATX_ON_DEVICE);
    surface.type = atx_key_type(key);
    surface.channels =
        field_of(code, FORM_CHANNELS) ? field_of(code, FORM_CHANNELS) : surface.channels;
    surface.swizzle = field_of(code, FORM_SWIZZLED) ? surface.swizzle : 0;
    return surface;
}

void atx_jit_store(uint64_t code, const atx_surface *given, const int32_t *index,
                   const double *values) {
    const atx_surface surface = known_surface(given, code);
    const int rank = atx_key_rank(surface.key);
    const atx_i32 i = index[0], j = rank > 1 ? index[1] : 0, k = rank > 2 ? index[2] : 0;
    if (field_of(code, FORM_SWIZZLED)) {
        atx_store_values(
            &surface, rank, i, j, k,
            atx_vec4_of((float)values[0], (float)values[1], (float)values[2], (float)values[3]), 4);
        return;
    }
    atx_u32 word = 0;
    if (ATX_UNLIKELY(!atx_surface_covers(&surface, rank, i, j, k)))
        return;
    ATX_UNROLL
    for (int c = 0; c < surface.channels; c++)
        atx_f64_store_channel(atx_surface_address(&surface, i, j, k, c), surface.type, c, values[c],
                              &word);
}

#define DEPOSIT(width)                                                                             \
    void atx_jit_deposit_##width(uint64_t code, const atx_surface *surface, const atx_view *given, \
                                 const atx_##width *position, const atx_##width *values) {         \
        const atx_view view = known_view(given, code, given->layer);                               \
        const atx_surface known = known_surface(surface, code);                                    \
        atx_##width##_deposit(&known, &view,                                                       \
                              atx_i32_max(atx_i32_min(atx_key_rank(view.key), ATX_LOW_RANK), 1),   \
                              ATX_INLINES_USUAL ? atx_key_named_filter(view.key) : ATX_ANY,        \
                              position, values, known.channels);                                   \
    }
DEPOSIT(f32)
DEPOSIT(f64)
