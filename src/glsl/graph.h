/* Arithmetic on floats, recorded as a graph and then written as GLSL that rounds alike. */
#ifndef ANYTEX_GLSL_GRAPH_H
#define ANYTEX_GLSL_GRAPH_H

#include "base/text.h"

typedef enum atx_glsl_operation {
    ATX_GLSL_CONSTANT,
    ATX_GLSL_INPUT,
    ATX_GLSL_NEGATE,
    ATX_GLSL_ADD,
    ATX_GLSL_SUBTRACT,
    ATX_GLSL_MULTIPLY,
    ATX_GLSL_DIVIDE,
    ATX_GLSL_FMA,
    ATX_GLSL_WINDOW,   /* a vec2, of a float and the lobes */
    ATX_GLSL_COMPONENT /* of a vec2, and which */
} atx_glsl_operation;

/* A node of a graph, or a constant, which has no graph. */
typedef struct atx_glsl_f32 {
    struct atx_glsl_graph *graph;
    int node;
    float constant;
} atx_glsl_f32;

typedef struct atx_glsl_node {
    atx_glsl_operation operation;
    atx_glsl_f32 operand[3];
    int uses, name; /* counted as it is written; the name is 0 for a node that needs none */
} atx_glsl_node;

#define ATX_GLSL_MOST_NODES 256

/* Start it from zeros. */
typedef struct atx_glsl_graph {
    atx_glsl_node nodes[ATX_GLSL_MOST_NODES];
    int count;
    bool is_full;
} atx_glsl_graph;

static inline atx_glsl_f32 atx_glsl_f32_splat(float a) { return (atx_glsl_f32){.constant = a}; }

/* The variable t. */
atx_glsl_f32 atx_glsl_input(atx_glsl_graph *graph);

/* Operands that an operation lacks are 0. All must be finite, as a product with 0 is left out. */
atx_glsl_f32 atx_glsl_apply(atx_glsl_operation operation, atx_glsl_f32 a, atx_glsl_f32 b,
                            atx_glsl_f32 c);

/* Declares each value that the results use more than once. Functions start with `prefix`. */
void atx_glsl_write_shared(atx_text *text, const char *prefix, atx_glsl_graph *graph,
                           const atx_glsl_f32 *results, int count);

/* Then writes the vec2 of two of those results. */
void atx_glsl_write_pair(atx_text *text, const char *prefix, const atx_glsl_f32 *pair);

#endif
