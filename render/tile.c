/* The kernel as a CPU function. It is built for each instruction set, as CAST_TILE. */
#define TILE CPU_TILE
#include "cast.h"

void CAST_TILE(const scene *world, int left, int top, uint8_t *pixels) {
    cast_tile(world, world->mode, left, top, pixels);
}
