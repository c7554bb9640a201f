/* The OME-XML in a TIFF's first page. */
#ifndef ANYTEX_CLI_IO_TIFF_OME_H
#define ANYTEX_CLI_IO_TIFF_OME_H

#include "io/tiff/stack.h"

/* Arranges the stack as the text's first image. Any other kind of text leaves it as it is. */
void ome_read(const char *text, tiff_stack *stack);

#endif
