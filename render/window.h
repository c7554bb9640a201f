/* Chooses which of a source's values show. docs/render.md states the rules. */
#ifndef ANYTEX_RENDER_WINDOW_H
#define ANYTEX_RENDER_WINDOW_H

#include "survey.h"

/* Replaces each NaN of `asked`. If it gives both ends, the low one must be the lower. */
render_window window_choose(const survey *found, render_mode mode, render_window asked);

/* The share of the source's box whose values are above `threshold`. */
double window_share_above(const survey *found, double threshold);

#endif
