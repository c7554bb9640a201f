/* Template: the routines that a view on the host calls for one point (see atx_routines). Each is
 * the sampler of api/evaluate.h with a few constants. The includer gives ATX_ISA, and lists in
 * SIZES the ranks and taps that get routines of their own. */
#include "anytex/detail/api/evaluate.h"
#include "cpu/isa.h"

ATX_FN void evaluate_as(const atx_view *view, atx_form form, int bits, const void *position,
                        atx_results to) {
    atx_source source;
    atx_view_unpack(view, form, &source);
    if (form.taps == ATX_ANY && atx_source_is_unit(&source, form))
        atx_evaluate_as_unit(&source, form, position, to);
    else if (bits == 64)
        atx_f64_evaluate(&source, form, position, to);
    else
        atx_f32_evaluate(&source, form, position, to);
}

ATX_FN atx_form form_of(const atx_view *view, int order) {
    atx_form form = atx_view_form(view, atx_key_rank(view->key), atx_key_filter(view->key),
                                  atx_key_type(view->key));
    form.order = order;
    return form;
}

#define PARAMETERS                                                                                 \
    const atx_view *view, const void *position, int count, void *values, void *jacobian,           \
        void *hessian, int doubles

#define GENERAL(bits, order)                                                                       \
    ATX_NOINLINE void general_##bits##_##order(PARAMETERS) {                                       \
        const atx_form form = form_of(view, order);                                                \
        ATX_ASSUME(form.rank >= 1 && form.rank <= ATX_MAX_RANK);                                   \
        evaluate_as(view, form, bits, position,                                                    \
                    (atx_results){values, jacobian, hessian, (bits) == 64 && doubles, count, 0});  \
    }

/* The second tries the usual cases, on one channel of the blend's own type, with little to set up.
 */
#define SIZED(bits, order, rank, taps)                                                             \
    ATX_NOINLINE void sized_##bits##_##order##_##rank##_##taps(PARAMETERS) {                       \
        evaluate_as(view, atx_form_sized(form_of(view, order), rank, taps), bits, position,        \
                    (atx_results){values, jacobian, hessian, (bits) == 64 && doubles, count, 0});  \
    }                                                                                              \
    static void plain_##bits##_##order##_##rank##_##taps(PARAMETERS) {                             \
        atx_form form = atx_form_sized(form_of(view, order), rank, taps);                          \
        form.extras = 0;                                                                           \
        form.type = ATX_F##bits;                                                                   \
        const atx_results to = {values, jacobian, hessian, (bits) == 64 && doubles, 1, 1};         \
        if (ATX_UNLIKELY(count > 1 || !(atx_f##bits##_try_evaluate(                                \
                                            view, form, (rank) <= ATX_LOW_RANK, position, to) ||   \
                                        atx_f##bits##_try_edge(view, form, position, to))))        \
            sized_##bits##_##order##_##rank##_##taps(view, position, count, values, jacobian,      \
                                                     hessian, doubles);                            \
    }

#define EACH_WIDTH_AND_ORDER(X, ...)                                                               \
    X(32, 0, __VA_ARGS__) X(32, 1, __VA_ARGS__) X(64, 0, __VA_ARGS__) X(64, 1, __VA_ARGS__)
#define DEFINE_SIZE(rank, taps) EACH_WIDTH_AND_ORDER(SIZED, rank, taps)
GENERAL(32, 0)
GENERAL(32, 1)
GENERAL(32, 2)
GENERAL(64, 0)
GENERAL(64, 1)
GENERAL(64, 2)
SIZES(DEFINE_SIZE)

#define ORDERS(kind, bits, rank, taps)                                                             \
    { kind##_##bits##_0_##rank##_##taps, kind##_##bits##_1_##rank##_##taps, general_##bits##_2 }
#define CHOOSE_IF(size_rank, size_taps)                                                            \
    if (form->rank == (size_rank) && atx_filter_taps(form->filter) == (size_taps)) {               \
        static const atx_routines any = {{ORDERS(sized, 32, size_rank, size_taps),                 \
                                          ORDERS(sized, 64, size_rank, size_taps)}},               \
                                  f32 = {{ORDERS(plain, 32, size_rank, size_taps),                 \
                                          ORDERS(sized, 64, size_rank, size_taps)}},               \
                                  f64 = {{ORDERS(sized, 32, size_rank, size_taps),                 \
                                          ORDERS(plain, 64, size_rank, size_taps)}};               \
        const atx_type type = is_plain ? form->type : ATX_ANY;                                     \
        return type == ATX_F32 ? &f32 : type == ATX_F64 ? &f64 : &any;                             \
    }

const atx_routines *ATX_FOR_ISA(routines)(const atx_source *source) {
    static const atx_routines general = {
        {{general_32_0, general_32_1, general_32_2}, {general_64_0, general_64_1, general_64_2}}};
    const atx_form *form = &source->form;
    if (source->as_texture_unit)
        return &general;
    const bool is_plain =
        !source->swizzle && !form->extras &&
        (form->rank > ATX_LOW_RANK || source->axis[0].stride == atx_type_bytes(form->type));
    (void)is_plain;
    SIZES(CHOOSE_IF)
    return &general;
}
