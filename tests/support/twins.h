/* Checks that two ways to a scene's result agree. They hold for any format, layers and levels. */
#ifndef TESTS_TWINS_H
#define TESTS_TWINS_H

#include "support/probing.h"

/* Changes a region of the scene's texels, and expects the result of an image made afresh. */
void check_update(const target *t, scene *s, rng *r);

/* Expects a part of the output to be that part of the whole. */
void check_output_part(const target *t, const scene *s, rng *r);

/* Gives the scene points, and expects a call of the probe to have the batch call's bits there. The
 * target's probe must be exact. */
void check_kernel_call(const target *t, scene *s, rng *r, int call);

#endif
