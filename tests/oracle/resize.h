/* The rules of docs/resize.md, the plain way: each value is one weighted sum over a box of taps. */
#ifndef TESTS_ORACLE_RESIZE_H
#define TESTS_ORACLE_RESIZE_H

#include "oracle/sample.h"

typedef struct resizing {
    const grid *texels;
    const atx_sampler *sampler;
    const grid *output; /* a shape */
    bool aliased;

    /* Set by resizing_open. */
    grid coefficients; /* under `spline` */
    double prefilter_error;
} resizing;

void resizing_open(resizing *z);
void resizing_close(resizing *z);

/* Gives one range per channel for the output texel at `index`. */
void oracle_resize(const resizing *z, const int64_t *index, range *ranges);

#endif
