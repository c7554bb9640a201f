/* The dialects of a TIFF's description. A reader arranges the stack, or sets its doubt. */
#ifndef ANYTEX_CLI_IO_TIFF_DIALECTS_H
#define ANYTEX_CLI_IO_TIFF_DIALECTS_H

#include "io/tiff/description.h"

bool is_imagej(const char *text);
void imagej_read(const char *text, const float *resolution, tiff_stack *stack);
bool imagej_suits(const grid *shape, bool is_compressed);
void imagej_write(const grid *shape, tiff_description *made);

/* tifffile's own. */
void shaped_read(const char *text, tiff_stack *stack);
void shaped_write(const grid *shape, tiff_description *made);

/* It passes over any text that is not OME-XML. */
void ome_read(const char *text, tiff_stack *stack);

#endif
