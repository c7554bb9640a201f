/* Weighting colour by alpha, so that a filter does not spread the colour of transparent texels. */
#ifndef ANYTEX_CLI_JOB_ALPHA_H
#define ANYTEX_CLI_JOB_ALPHA_H

#include "job/bands.h"

/* The stored channel that holds alpha alone, or -1. With no order, it is the last of two or four.
 */
int alpha_channel(const atx_array *texels);

/* A view of one stored channel, in which sRGB's alpha is linear. */
atx_array channel_of(const atx_array *array, int channel);

/* Whether --alpha or the file asks for weighting, and that could change the result. */
bool alpha_is_weighted(const arguments *args, const source *input, bool *weighted);

/* Replaces the colours of a result that has been filtered straight, except where it is wholly
 * transparent. The source is open, and has no order. */
bool alpha_weigh(const source *input, const result_call *call, const grid *result);

#endif
