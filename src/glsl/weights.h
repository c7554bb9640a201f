/* The filters' weights as GLSL, recorded from their one definition in math/bases.inc. */
#ifndef ANYTEX_GLSL_WEIGHTS_H
#define ANYTEX_GLSL_WEIGHTS_H

#include "base/text.h"

/* Statements that set each vec2 w[j] to a weight and its derivative, from the float t. They call
 * `prefix`_divide, and `prefix`_window followed by the lobes, if the filter is Lanczos's. */
void atx_glsl_write_weights(atx_text *text, const char *prefix, atx_filter filter, float keys_a);

/* The body of that window, which returns its value and derivative at t. */
void atx_glsl_write_window(atx_text *text, int lobes);

#endif
