/* Fills in a template from a list of facts. A fact is a named text, of the whole sampler or of one
 * axis. One that is absent or empty is false.
 *
 *     $key, ${key}          that fact, and $_ is the fact `name` and an underscore
 *     @if, @elif, @else     take tests such as `a b=x,y | !c`: (a, and b is x or y) or not c
 *     @each key, @down key  once for each axis that has a new value of the fact, from x or from z
 *     @end                  closes either
 *     @ text                a remark
 *
 * Outside a loop, a test holds if it does on any axis. Lines are indented anew by their braces. */
#ifndef ANYTEX_GLSL_EXPAND_H
#define ANYTEX_GLSL_EXPAND_H

#include "base/text.h"

#define ATX_GLSL_EVERY_AXIS (-1)

/* Start it from zeros and the rank, and free its list. */
typedef struct atx_glsl_facts {
    int rank;
    atx_text list;
} atx_glsl_facts;

/* Starts a fact. Its value is whatever is then added to the text that this returns. */
atx_text *atx_glsl_fact(atx_glsl_facts *facts, int axis, const char *key);

/* Returns the text, which the caller frees, or NULL if memory ran out. */
char *atx_glsl_expand(const char *pattern, const atx_glsl_facts *facts);

#endif
