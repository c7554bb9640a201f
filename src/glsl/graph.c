#include "glsl/graph.h"

#include <math.h>
#include <string.h>

#include "glsl/literal.h"

#define OPERANDS 3
#define LINE_LENGTH 80 /* after which a list of declarations goes on to another line */

static const atx_glsl_f32 zero = {0};

/* ---- Recording ---- */

static bool is(atx_glsl_f32 a, float constant) { return !a.graph && a.constant == constant; }

static bool are_same(atx_glsl_f32 a, atx_glsl_f32 b) {
    return a.graph == b.graph && a.node == b.node && a.constant == b.constant;
}

static atx_glsl_node *node_of(atx_glsl_f32 a) { return &a.graph->nodes[a.node]; }

static atx_glsl_operation operation_of(atx_glsl_f32 a) {
    return a.graph ? node_of(a)->operation : ATX_GLSL_CONSTANT;
}

static atx_glsl_f32 find_or_add(atx_glsl_graph *graph, atx_glsl_node node) {
    for (int i = 0; i < graph->count; i++) {
        bool is_same = graph->nodes[i].operation == node.operation;
        for (int k = 0; k < OPERANDS; k++)
            is_same &= are_same(graph->nodes[i].operand[k], node.operand[k]);
        if (is_same)
            return (atx_glsl_f32){graph, i, 0};
    }
    graph->is_full |= graph->count == ATX_GLSL_MOST_NODES;
    if (graph->is_full)
        return zero;
    graph->nodes[graph->count] = node;
    return (atx_glsl_f32){graph, graph->count++, 0};
}

atx_glsl_f32 atx_glsl_input(atx_glsl_graph *graph) {
    return find_or_add(graph, (atx_glsl_node){.operation = ATX_GLSL_INPUT});
}

static float folded(atx_glsl_operation operation, float a, float b, float c) {
    switch (operation) {
    case ATX_GLSL_NEGATE: return -a;
    case ATX_GLSL_ADD: return a + b;
    case ATX_GLSL_SUBTRACT: return a - b;
    case ATX_GLSL_MULTIPLY: return a * b;
    case ATX_GLSL_DIVIDE: return a / b;
    default: return fmaf(a, b, c);
    }
}

/* NOLINTBEGIN(misc-no-recursion): each call has a simpler operation, or an earlier node */
static atx_glsl_f32 binary(atx_glsl_operation operation, atx_glsl_f32 a, atx_glsl_f32 b) {
    return atx_glsl_apply(operation, a, b, zero);
}

static bool is_plain_factor(atx_glsl_f32 a) { return is(a, 0) || is(a, 1) || is(a, -1); }

/* What is left out here changes nothing but the sign of a zero. */
atx_glsl_f32 atx_glsl_apply(atx_glsl_operation operation, atx_glsl_f32 a, atx_glsl_f32 b,
                            atx_glsl_f32 c) {
    atx_glsl_graph *graph = a.graph ? a.graph : b.graph ? b.graph : c.graph;
    if (!graph)
        return atx_glsl_f32_splat(folded(operation, a.constant, b.constant, c.constant));
    const bool is_sum = operation == ATX_GLSL_ADD || operation == ATX_GLSL_SUBTRACT;
    if (operation == ATX_GLSL_FMA && (is_plain_factor(a) || is_plain_factor(b) || is(c, 0)))
        return binary(ATX_GLSL_ADD, c, binary(ATX_GLSL_MULTIPLY, a, b));
    if (operation == ATX_GLSL_MULTIPLY && is_plain_factor(b))
        return binary(ATX_GLSL_MULTIPLY, b, a);
    if (operation == ATX_GLSL_MULTIPLY && is_plain_factor(a))
        return is(a, 0) ? zero : is(a, 1) ? b : binary(ATX_GLSL_NEGATE, b, zero);
    if (is_sum && is(b, 0))
        return a;
    if (is_sum && is(a, 0))
        return operation == ATX_GLSL_ADD ? b : binary(ATX_GLSL_NEGATE, b, zero);
    if (is_sum && (operation_of(b) == ATX_GLSL_NEGATE || (!b.graph && b.constant < 0)))
        return binary(operation == ATX_GLSL_ADD ? ATX_GLSL_SUBTRACT : ATX_GLSL_ADD, a,
                      binary(ATX_GLSL_NEGATE, b, zero));
    if (operation == ATX_GLSL_NEGATE && operation_of(a) == ATX_GLSL_NEGATE)
        return node_of(a)->operand[0];
    return find_or_add(graph, (atx_glsl_node){.operation = operation, .operand = {a, b, c}});
}

/* ---- Writing ---- */

/* A sign or a component is as short as a name, so it is written again at each use. */
static bool is_short(atx_glsl_operation operation) {
    return operation == ATX_GLSL_INPUT || operation == ATX_GLSL_NEGATE ||
           operation == ATX_GLSL_COMPONENT;
}

static bool is_call(atx_glsl_operation operation) {
    return operation == ATX_GLSL_DIVIDE || operation == ATX_GLSL_WINDOW;
}

/* An argument of one of our functions counts twice, and so gets a name: Mesa does not carry
 * `precise` back through such a call. */
static void count_uses(atx_glsl_f32 a, int uses) {
    if (!a.graph)
        return;
    atx_glsl_node *node = node_of(a);
    const bool is_first = node->uses == 0;
    node->uses += uses;
    for (int k = 0; k < OPERANDS && (is_first || is_short(node->operation)); k++)
        count_uses(node->operand[k],
                   is_short(node->operation) ? uses : 1 + is_call(node->operation));
}

enum { ANY, SUM, PRODUCT, SIGN, ATOM }; /* how tightly an expression binds */

static void write_value(atx_text *text, const char *prefix, atx_glsl_f32 a, int least);

static void write_node(atx_text *text, const char *prefix, const atx_glsl_node *node, int least) {
    static const struct {
        const char *form; /* a digit is an operand, and $ the prefix */
        int binds, operands_bind[OPERANDS];
    } forms[] = {[ATX_GLSL_CONSTANT] = {"", ATOM, {0}}, /* no node is one */
                 [ATX_GLSL_INPUT] = {"t", ATOM, {0}},
                 [ATX_GLSL_NEGATE] = {"-0", SIGN, {ATOM}},
                 [ATX_GLSL_ADD] = {"0 + 1", SUM, {SUM, PRODUCT}},
                 [ATX_GLSL_SUBTRACT] = {"0 - 1", SUM, {SUM, PRODUCT}},
                 [ATX_GLSL_MULTIPLY] = {"0 * 1", PRODUCT, {PRODUCT, SIGN}},
                 [ATX_GLSL_DIVIDE] = {"$_divide(0, 1)", ATOM, {0}},
                 [ATX_GLSL_FMA] = {"fma(0, 1, 2)", ATOM, {0}},
                 [ATX_GLSL_WINDOW] = {"$_window#(0)", ATOM, {0}},
                 [ATX_GLSL_COMPONENT] = {"0.?", ATOM, {ATOM}}};
    const bool is_bracketed = forms[node->operation].binds < least;
    const int second = node->operation >= ATX_GLSL_WINDOW ? (int)node->operand[1].constant : 0;
    atx_text_add(text, "%s", is_bracketed ? "(" : "");
    for (const char *at = forms[node->operation].form; *at; at++) {
        if (*at >= '0' && *at < '0' + OPERANDS)
            write_value(text, prefix, node->operand[*at - '0'],
                        forms[node->operation].operands_bind[*at - '0']);
        else if (*at == '$')
            atx_text_add(text, "%s", prefix);
        else
            atx_text_add(text, "%c", *at == '#' ? '0' + second : *at == '?' ? 'x' + second : *at);
    }
    atx_text_add(text, "%s", is_bracketed ? ")" : "");
}

/* Names run a to s, and then a1 to s1 and so on, which keeps clear of t and w. */
static void write_value(atx_text *text, const char *prefix, atx_glsl_f32 a, int least) {
    const int letters = 't' - 'a', name = a.graph ? node_of(a)->name - 1 : 0;
    if (!a.graph)
        atx_text_add(text, "%s", atx_glsl_literal(a.constant).text);
    else if (name >= 0)
        atx_text_add(text, "%c%.0d", 'a' + name % letters, name / letters);
    else
        write_node(text, prefix, node_of(a), least);
}
/* NOLINTEND(misc-no-recursion) */

static bool is_vector(const atx_glsl_node *node) { return node->operation == ATX_GLSL_WINDOW; }

void atx_glsl_write_shared(atx_text *text, const char *prefix, atx_glsl_graph *graph,
                           const atx_glsl_f32 *results, int count) {
    text->has_failed |= graph->is_full;
    for (int i = 0; i < count; i++)
        count_uses(results[i], 1);
    const atx_glsl_node *previous = NULL;
    size_t line_start = 0;
    for (int i = 0, names = 0; i < graph->count; i++) {
        atx_glsl_node *node = &graph->nodes[i];
        if (node->uses < 2 || is_short(node->operation))
            continue;
        if (!previous || is_vector(previous) != is_vector(node)) {
            line_start = text->length;
            atx_text_add(text, "%s%s ", previous ? ";\n" : "",
                         is_vector(node) ? "vec2" : "precise float");
        } else {
            const bool is_long = text->length - line_start > LINE_LENGTH;
            line_start = is_long ? text->length : line_start;
            atx_text_add(text, ",%c", is_long ? '\n' : ' ');
        }
        node->name = ++names;
        write_value(text, prefix, (atx_glsl_f32){graph, i, 0}, ANY);
        atx_text_add(text, " = ");
        write_node(text, prefix, node, ANY);
        previous = node;
    }
    atx_text_add(text, "%s", previous ? ";\n" : "");
}

void atx_glsl_write_pair(atx_text *text, const char *prefix, const atx_glsl_f32 *pair) {
    atx_text_add(text, "vec2(");
    write_value(text, prefix, pair[0], ANY);
    atx_text_add(text, ", ");
    write_value(text, prefix, pair[1], ANY);
    atx_text_add(text, ")");
}
