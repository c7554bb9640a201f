/* A scene's points given to atx_gradient. */
#ifndef TESTS_SLOPES_H
#define TESTS_SLOPES_H

#include "support/scene.h"

/* Returns the Jacobian, which has no bytes after a failure. `values` may be NULL. */
grid scene_gradient(const target *t, const scene *s, atx_type type, placement where, grid *values);

/* Checks the Jacobian of a call under `full`, with or without values, against the portable code. */
void judge_slopes_by_reference(const scene *s, bool with_values, const grid *jacobian);

#endif
