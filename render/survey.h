/* A source's values on the host: their range, a sample of them, and a copy that is safe to draw.
 * The value of an RGBA texel is its alpha, and that of an RGB one its greatest channel. */
#ifndef ANYTEX_RENDER_SURVEY_H
#define ANYTEX_RENDER_SURVEY_H

#include "render.h"

#include <stddef.h>

/* How many texels are drawn from the whole box. */
enum { SURVEY_SAMPLE = 1 << 17 };

/* The finite values at some random texels, rising. */
typedef struct sample {
    double *values;
    size_t count;
} sample;

typedef struct survey {
    double least, most; /* of the finite values; `least` is the greater if there are none */
    double brightest;   /* the greatest finite red, green or blue, but for rare outliers */
    bool all_finite, has_infinity; /* the positive one, which is drawn solid */
    sample whole, faces;           /* from the whole box, and from its outermost texels */
} survey;

/* Reads a source's texels as float64, whatever their type. */
typedef struct reader {
    const render_source *source;
    atx_texture *texture;
    atx_options options;
    double *slice; /* room for one z */
} reader;

/* The caller closes `input`, which starts zeroed, whether or not this works. */
bool texel_reader_open(const render_source *source, int32_t threads, reader *input,
                       render_outcome *outcome);
void texel_reader_close(reader *input);

/* The caller frees `found`, which starts zeroed, whether or not this works. */
bool survey_take(const reader *input, survey *found, render_outcome *outcome);
void survey_free(survey *found);

/* This many windows from zero, float32 still resolves a small part of the window. */
#define SURVEY_REACH 1e4

/* Fills packed `copy` with (value - low) / width, kept within SURVEY_REACH. Infinity becomes 1, and
 * NaN and minus infinity become `missing`. */
bool survey_copy(const reader *input, double low, double width, float missing, float *copy,
                 render_outcome *outcome);

#endif
