/* What the formats of pictures share. */
#ifndef ANYTEX_CLI_IO_PICTURE_H
#define ANYTEX_CLI_IO_PICTURE_H

#include "io/format.h"

/* For a format that holds one picture of 1 to 4 channels. */
bool picture_can_hold(const write_target *target, const grid *shape);

/* The orientation that EXIF data give, with or without JPEG's signature before them; 0 if they give
 * none or are damaged. */
unsigned exif_orientation(const uint8_t *bytes, size_t size);

/* Turns a grid as a TIFF or EXIF orientation asks, by its strides alone. A code that is not from 2
 * to 8 leaves it as it is. */
void picture_turn_upright(grid *values, unsigned orientation);

#endif
