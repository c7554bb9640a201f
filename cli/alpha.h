/* Weighting colour by alpha, so that a filter does not spread the colour of transparent texels. */
#ifndef ANYTEX_CLI_ALPHA_H
#define ANYTEX_CLI_ALPHA_H

#include "source.h"

/* Whether the file's format makes the last channel alpha, and some texel is not opaque. */
bool alpha_matters(const grid *texels);

/* The alpha of an opaque texel, as the library reads it. */
float alpha_of_opaque(const grid *texels);

/* Replaces the texels with f32 ones whose colour is weighted, and weights the border too. It comes
 * between source_read and source_open. */
bool alpha_premultiply(source *input);

/* Undoes that in packed f32 results, in place. Where nothing is visible, the colour is 0. */
void alpha_divide(grid *results, float opaque);

#endif
