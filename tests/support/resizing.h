/* Runs and judges a resize. A scene's output is the new size, and its maps play no part. */
#ifndef TESTS_SUPPORT_RESIZING_H
#define TESTS_SUPPORT_RESIZING_H

#include "support/draw.h"

/* The result has no bytes after a failure. `path` may be NULL. */
grid resize_on(const target *t, const scene *s, atx_options options, atx_path *path);

/* Judges the first and last elements, and as many between as the taps allow. */
void judge_resize(const scene *s, bool aliased, const grid *result);

/* Holds the scene to the oracle and to the portable code's bits, and returns its path. */
atx_path check_resize(const target *t, const scene *s, bool aliased);

/* Returns whether any byte differs. */
bool check_bytes_within_one(const grid *got, const grid *expected);

/* Holds a random part to the whole under `full`. The source part is the one that docs/resize.md
 * gives. */
void check_part(const target *t, const scene *s, rng *r);

/* Each axis stays, or goes by a whole factor or by any, either way. */
void draw_new_size(scene *s, rng *r, atx_type result);

enum { RESIZE_FILTERS = ATX_LANCZOS + 1 };

void draw_resize_filter(scene *s, rng *r, atx_filter filter);

#endif
