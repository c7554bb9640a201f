#include "glsl/expand.h"

#include <stdlib.h>
#include <string.h>

#define KEY_LETTERS "abcdefghijklmnopqrstuvwxyz_"
#define INDENT 2
/* The list holds each fact as MARK, a letter for its axis, its key, '=' and its value. */
#define MARK "\f"
#define AXIS_LETTER(axis) ('b' + (axis))

typedef struct span {
    const char *start;
    int length;
} span;

static span span_until(const char *start, const char *stops) {
    return (span){start, (int)strcspn(start, stops)};
}

static bool are_equal(span a, span b) {
    return a.length == b.length && memcmp(a.start, b.start, (size_t)a.length) == 0;
}

atx_text *atx_glsl_fact(atx_glsl_facts *facts, int axis, const char *key) {
    atx_text_add(&facts->list, MARK "%c%s=", AXIS_LETTER(axis), key);
    return &facts->list;
}

static span value_of(const atx_glsl_facts *facts, int axis, span key) {
    for (const char *at = facts->list.characters; (at = strchr(at, MARK[0])); at++)
        if ((at[1] == AXIS_LETTER(axis) || at[1] == AXIS_LETTER(ATX_GLSL_EVERY_AXIS)) &&
            are_equal(span_until(at + 2, "="), key))
            return span_until(at + 3 + key.length, MARK);
    return (span){"", 0};
}

/* ---- Tests ---- */

static bool term_holds(const atx_glsl_facts *facts, int axis, const char *term) {
    const bool is_negated = *term == '!';
    const span key = span_until(term + is_negated, "= \n"), value = value_of(facts, axis, key);
    const char *at = key.start + key.length;
    bool holds = *at != '=' && value.length > 0;
    while (*at == '=' || *at == ',') {
        const span choice = span_until(at + 1, ", \n");
        holds |= are_equal(choice, value);
        at = choice.start + choice.length;
    }
    return holds != is_negated;
}

/* `test` starts at the space before its first term. */
static bool holds_on(const atx_glsl_facts *facts, int axis, const char *test) {
    bool all = true;
    for (; *test == ' '; test += 1 + strcspn(test + 1, " \n")) {
        if (test[1] == '|' && all)
            return true;
        all = test[1] == '|' || (all && term_holds(facts, axis, test + 1));
    }
    return all;
}

static bool holds(const atx_glsl_facts *facts, int axis, const char *test) {
    for (int a = 0; a < facts->rank; a++)
        if ((axis == ATX_GLSL_EVERY_AXIS || a == axis) && holds_on(facts, a, test))
            return true;
    return false;
}

static bool is_new_on(const atx_glsl_facts *facts, int axis, span key) {
    const span value = value_of(facts, axis, key);
    bool is_new = value.length > 0;
    for (int a = 0; a < axis; a++)
        is_new &= !are_equal(value, value_of(facts, a, key));
    return is_new;
}

/* ---- Lines ---- */

typedef struct expansion {
    const atx_glsl_facts *facts;
    atx_text text;
} expansion;

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    line += *line == '\n';
    return line + strspn(line, " ");
}

static bool starts_with(const char *line, const char *word) {
    return strncmp(line, word, strlen(word)) == 0;
}

static void substitute(expansion *e, int axis, const char *line) {
    for (;;) {
        const span plain = span_until(line, "$\n");
        atx_text_add(&e->text, "%.*s", plain.length, plain.start);
        line += plain.length;
        if (*line++ != '$')
            break;
        const bool is_prefix = *line == '_', is_braced = *line == '{';
        const span key = is_prefix
                             ? (span){"name", 4}
                             : (span){line + is_braced, (int)strspn(line + is_braced, KEY_LETTERS)};
        const span value = value_of(e->facts, axis < 0 ? 0 : axis, key);
        atx_text_add(&e->text, "%.*s", value.length, value.start);
        line += is_prefix ? 0 : key.length + 2 * is_braced;
    }
    atx_text_add(&e->text, "\n");
}

/* NOLINTBEGIN(misc-no-recursion): the depth is that of the template's blocks */
static const char *expand_block(expansion *e, int axis, const char *line, bool writes);

/* Each of these takes a block's first line, and returns its @end. */
static const char *expand_choice(expansion *e, int axis, const char *line, bool writes) {
    while (*line && !starts_with(line, "@end")) {
        const bool is_chosen = writes && holds(e->facts, axis, line + strcspn(line, " \n"));
        line = expand_block(e, axis, next_line(line), is_chosen);
        writes &= !is_chosen;
    }
    return line;
}

static const char *expand_loop(expansion *e, const char *line, bool writes) {
    const span key = span_until(line + strlen("@each "), "\n");
    const char *end = line;
    for (int i = 0; i < e->facts->rank; i++) {
        const int axis = starts_with(line, "@down") ? e->facts->rank - 1 - i : i;
        end = expand_block(e, axis, next_line(line), writes && is_new_on(e->facts, axis, key));
    }
    return end;
}

/* Returns the @elif, @else or @end at which it stops. */
static const char *expand_block(expansion *e, int axis, const char *line, bool writes) {
    for (; *line; line = next_line(line)) {
        if (starts_with(line, "@el") || starts_with(line, "@end"))
            break;
        if (starts_with(line, "@if "))
            line = expand_choice(e, axis, line, writes);
        else if (starts_with(line, "@each ") || starts_with(line, "@down "))
            line = expand_loop(e, line, writes);
        else if (writes && *line != '@')
            substitute(e, axis, line);
    }
    return line;
}
/* NOLINTEND(misc-no-recursion) */

/* A statement that goes on over several lines has one more level after its first. */
static char *indented(const char *lines) {
    atx_text text = {0};
    int depth = 0;
    bool goes_on = false;
    for (const char *at = lines; *at; at = next_line(at)) {
        const span line = span_until(at, "\n");
        const char last = line.length > 0 ? at[line.length - 1] : ';';
        depth -= *at == '}';
        atx_text_add(&text, "%*s%.*s\n", line.length > 0 ? INDENT * (depth + goes_on) : 0, "",
                     line.length, at);
        depth += last == '{';
        goes_on = !strchr(";{}", last) && !strchr("#/", *at);
    }
    return atx_text_close(&text);
}

char *atx_glsl_expand(const char *pattern, const atx_glsl_facts *facts) {
    if (facts->list.has_failed)
        return NULL;
    expansion e = {.facts = facts};
    expand_block(&e, ATX_GLSL_EVERY_AXIS, pattern, true);
    char *lines = atx_text_close(&e.text), *result = lines ? indented(lines) : NULL;
    free(lines);
    return result;
}
