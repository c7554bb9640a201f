/* Weighting colour by alpha, so that a filter does not spread the colour of transparent texels. */
#ifndef ANYTEX_CLI_ALPHA_H
#define ANYTEX_CLI_ALPHA_H

#include "source.h"

/* The stored channel that holds alpha alone, or -1. With no order, it is the last of two
 * or four. */
int alpha_channel(const atx_array *texels);

/* Whether the file's format has alpha, and some texel is not opaque. */
bool alpha_matters(const grid *texels);

/* The alpha of an opaque texel, as the library reads it. */
float alpha_of_opaque(const grid *texels);

/* Weights the colour of packed f32 texels, and of the border, in place. It comes between
 * source_read and source_open. */
void alpha_premultiply(source *input, float opaque);

/* Undoes that in packed f32 results, in place. Where nothing is visible, the colour is 0. */
void alpha_divide(grid *results, float opaque);

#endif
