#include "glsl/weights.h"

#include <stdlib.h>

#include "anytex/detail/port/lanes.h"
#include "anytex/detail/port/scalar.h"
#include "anytex/detail/tables/filters.h"
#include "glsl/graph.h"

/* ---- The lanes whose primitives record what they are asked ---- */

#define ATX_LANES atx_glsl_
#define ATX_BITS 32

#define RECORD_BINARY(name, operation)                                                             \
    static atx_real ATX_R(name)(atx_real a, atx_real b) {                                          \
        return atx_glsl_apply(operation, a, b, atx_splat(0));                                      \
    }
RECORD_BINARY(add, ATX_GLSL_ADD)
RECORD_BINARY(sub, ATX_GLSL_SUBTRACT)
RECORD_BINARY(mul, ATX_GLSL_MULTIPLY)
RECORD_BINARY(div, ATX_GLSL_DIVIDE)
RECORD_BINARY(window, ATX_GLSL_WINDOW)
RECORD_BINARY(component, ATX_GLSL_COMPONENT)

static atx_real ATX_R(neg)(atx_real a) {
    return atx_glsl_apply(ATX_GLSL_NEGATE, a, atx_splat(0), atx_splat(0));
}
static atx_real ATX_R(fma)(atx_real a, atx_real b, atx_real c) {
    return atx_glsl_apply(ATX_GLSL_FMA, a, b, c);
}
static atx_real ATX_R(fnma)(atx_real a, atx_real b, atx_real c) {
    return atx_fma(atx_neg(a), b, c);
}

static atx_real window_part(atx_real x, int lobes, int order) {
    return ATX_R(component)(ATX_R(window)(x, atx_splat(lobes)), atx_splat(order));
}
#define ATX_LANCZOS_WINDOW(x, lobes, order)                                                        \
    ATX_R(jet_of)(window_part(x, lobes, 0), window_part(x, lobes, 1), atx_splat(0))

/* Unrolling would only make the recorder larger. */
#undef ATX_UNROLL
#define ATX_UNROLL
#include "anytex/detail/math/bases.inc"

/* ---- Their graphs as statements ---- */

static atx_glsl_graph *new_graph(atx_text *text) {
    atx_glsl_graph *graph = calloc(1, sizeof *graph);
    text->has_failed |= !graph;
    return graph;
}

static void record_weights(atx_filter filter, atx_real t, float keys_a, int order,
                           atx_real *weights) {
#define RECORD_IF(basis, taps, interpolates, positive)                                             \
    if (atx_filter_basis(filter) == ATX_BASIS_##basis)                                             \
        atx_glsl_f32_##basis##_weights(t, keys_a, atx_filter_taps(filter), order, weights);
    ATX_BASES(RECORD_IF)
}

void atx_glsl_write_weights(atx_text *text, const char *prefix, atx_filter filter, float keys_a) {
    atx_glsl_graph *graph = new_graph(text);
    if (!graph)
        return;
    const int taps = atx_filter_taps(filter);
    atx_real pairs[2 * ATX_MOST_TAPS] = {0};
    for (int order = 0; order < 2; order++) {
        atx_real weights[ATX_MOST_TAPS] = {0};
        record_weights(filter, atx_glsl_input(graph), keys_a, order, weights);
        for (int j = 0; j < taps; j++)
            pairs[2 * j + order] = weights[j];
    }
    atx_glsl_write_shared(text, prefix, graph, pairs, 2 * taps);
    for (int j = 0; j < taps; j++) {
        atx_text_add(text, "%sw[%d] = ", j > 0 ? "\n" : "", j);
        atx_glsl_write_pair(text, prefix, &pairs[2 * j]);
        atx_text_add(text, ";");
    }
    free(graph);
}

void atx_glsl_write_window(atx_text *text, int lobes) {
    atx_glsl_graph *graph = new_graph(text);
    if (!graph)
        return;
    const ATX_R(jet) window = ATX_R(lanczos_window)(atx_glsl_input(graph), lobes, 1);
    atx_glsl_write_shared(text, "", graph, window.of, 2);
    atx_text_add(text, "precise vec2 w = ");
    atx_glsl_write_pair(text, "", window.of);
    atx_text_add(text, ";\nreturn w;");
    free(graph);
}
