/* Random formats and mip levels, and the calls that read levels. */
#ifndef TESTS_DRAW_FORM_H
#define TESTS_DRAW_FORM_H

#include "support/draw.h"

/* At times makes a drawn texture's bytes stand for a coded type or an order. */
void draw_format(scene *s, rng *r);

/* Gives the texels some or all of their levels, generated. */
void draw_generated_levels(scene *s, rng *r);
/* The same, but at times supplied, with texels that owe nothing to the first level's. */
void draw_levels(scene *s, rng *r);

/* Gives a scene with points a level, or derivatives, for each or for all. */
void draw_lods(scene *s, rng *r);
void draw_derivatives(scene *s, rng *r);
/* One of those, or an antialiased warp, with few enough outputs for their many probes. */
void draw_probed_call(scene *s, rng *r, call_kind call, atx_type result);

/* draw_arrangement, but it leaves the texels and points as they are. */
void draw_places(scene *s, rng *r);

/* Draws a texture with levels, its sampler and its places. */
void draw_pyramid(scene *s, rng *r, bool any_format);

#endif
