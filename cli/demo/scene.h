/* The demo's own picture: a title over a sunset and a ruled floor, whose lines show a warp. */
#ifndef ANYTEX_EXAMPLES_SCENE_H
#define ANYTEX_EXAMPLES_SCENE_H

#include <stdint.h>

enum { SCENE_WIDTH = 1000, SCENE_HEIGHT = 500, SCENE_CHANNELS = 3 };

/* Fills packed RGB texels, with the same bytes on every machine. */
void scene_draw(uint8_t *texels);

#endif
