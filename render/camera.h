/* The orthographic camera: from a job's view and placements to the scene's eye space. */
#ifndef ANYTEX_RENDER_CAMERA_H
#define ANYTEX_RENDER_CAMERA_H

#include "scene.h"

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

#endif
