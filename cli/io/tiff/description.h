/* The text in a TIFF's first page that arranges its pages: ImageJ's, tifffile's JSON, or OME's. */
#ifndef ANYTEX_CLI_IO_TIFF_DESCRIPTION_H
#define ANYTEX_CLI_IO_TIFF_DESCRIPTION_H

#include "io/tiff/stack.h"

/* `page` has the sizes and channels of one page, and `resolution` is its pixels per unit along x
 * and y. What the text does not say is left as in `page`. */
tiff_stack description_read(const char *text, const grid *page, const float *resolution);

typedef struct tiff_description {
    char text[512];
    double resolution[2]; /* pixels per millimetre, for ImageJ; or 0 */
} tiff_description;

tiff_description description_write(const grid *shape, bool is_compressed);

#endif
