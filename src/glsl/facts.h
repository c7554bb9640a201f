/* What template.glsl needs to know about a request. */
#ifndef ANYTEX_GLSL_FACTS_H
#define ANYTEX_GLSL_FACTS_H

#include "glsl/expand.h"
#include "glsl/literal.h"
#include "glsl/request.h"

/* Each adds a fact to `facts`, about `axis`: one from a format, a float, or a flag. */
#define ATX_STATE(axis, key, ...) atx_text_add(atx_glsl_fact(facts, axis, key), __VA_ARGS__)
#define ATX_STATE_NUMBER(axis, key, value) ATX_STATE(axis, key, "%s", atx_glsl_literal(value).text)
#define ATX_STATE_FLAG(axis, key, flag) ATX_STATE(axis, key, "%s", (flag) ? "yes" : "")

/* The facts of the whole sampler, and those of one axis. */
void atx_glsl_state_sampler(atx_glsl_facts *facts, const atx_glsl_request *request);
void atx_glsl_state_axis(atx_glsl_facts *facts, const atx_glsl_request *request, int a);

#endif
