/* The orthographic camera: from a job's view and placements to the scene's eye space. */
#ifndef ANYTEX_RENDER_CAMERA_H
#define ANYTEX_RENDER_CAMERA_H

#include "scene.h"

/* The share of the picture's width or height that the boxes span. */
#define CAMERA_FILL 0.96

/* A source as the camera sees it. Lengths are in pixels. */
typedef struct framed_source {
    float placement[3][4]; /* from eye space to normalized coordinates */
    double texel;          /* the side of a cube as large as a texel */
    double stride;         /* the texels that one step crosses */
    double volume;
} framed_source;

typedef struct frame {
    framed_source source[RENDER_MAX_SOURCES];
    double step, depth;
} frame;

/* Fits the boxes of all the sources into the picture. */
bool camera_frame(const render_job *job, frame *shot, render_outcome *outcome);

/* The centre of a source's box, and its extent along each axis of the world. */
bool camera_bounds(const render_source *source, double *centre, double *extent,
                   render_outcome *outcome);

#endif
