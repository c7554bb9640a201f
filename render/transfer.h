/* Transfer functions: the colour and opacity of each strength. */
#ifndef ANYTEX_RENDER_TRANSFER_H
#define ANYTEX_RENDER_TRANSFER_H

#include "scene.h"

/* The part that a source plays in the picture. */
typedef struct look {
    render_mode mode;
    int palette;      /* its place among the job's sources */
    bool coloured;    /* its texels bring their own colours */
    bool accompanied; /* there are other sources */
    bool see_through; /* a smaller source may lie inside it */
    double stride;    /* the texels that one step crosses */
    int64_t thinnest; /* the texels along its shortest axis */
} look;

void transfer_fill(const look *style, float table[TRANSFER_SIZE][4]);

/* For the fields of scene_source with these names. */
float transfer_cover(const look *style);
float transfer_flat(const look *style);

#endif
