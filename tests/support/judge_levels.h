/* Holds the calls that read mip levels to the oracle. */
#ifndef TESTS_JUDGE_LEVELS_H
#define TESTS_JUDGE_LEVELS_H

#include "support/random.h"
#include "support/scene.h"

/* One level's stored texels, which have no bytes after a failure. */
grid read_level(const scene *s, atx_image *image, int level);

/* Runs a scene with a level of detail, derivatives or antialiasing, of plain formats and with no
 * layers. Judges a spread of the result by the oracle, and all of it by the portable code. */
void check_probed_scene(const target *t, const scene *s);

/* Draws a texture with levels and a call of that kind, and judges it. */
void check_probed_call(const target *t, scene *s, rng *r, call_kind call);

#endif
