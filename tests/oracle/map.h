/* The rules for maps in docs/sampling.md, in float64, one output texel at a time. */
#ifndef TESTS_ORACLE_MAP_H
#define TESTS_ORACLE_MAP_H

#include "oracle/sample.h"

/* One map of a chain, as plain data. */
typedef struct step {
    atx_map_kind kind;
    atx_coords coords;
    bool stepwise;
    double matrix[(ATX_MAX_RANK + 1) * (ATX_MAX_RANK + 1)];
    char formula[2048];
    grid field;
    atx_sampler field_sampler;
} step;

typedef struct warp {
    const step *steps;
    int count; /* 0 for no map */
    int rank;
    const int64_t *source_size, *output_size;
    const atx_sampler *sampler;
    bool wide; /* the blend is float64 */
} warp;

/* The kind of coordinates in which a step works. */
atx_coords step_coords(const step *s, atx_coords texture);

/* What the suite's callback map does to one position. */
void callback_rule(int rank, double *position);

/* Gives the position for an output texel, in index coordinates. */
void oracle_map(const warp *w, const int64_t *index, estimate *position);

#endif
