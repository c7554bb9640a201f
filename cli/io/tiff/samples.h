/* Turns a page's stored samples into the texels that a viewer shows. */
#ifndef ANYTEX_CLI_IO_TIFF_SAMPLES_H
#define ANYTEX_CLI_IO_TIFF_SAMPLES_H

#include "io/tiff/page.h"

/* Puts `count` pixels of one plane, in this machine's byte order, into `to` from (x, y) along. */
void samples_put(const tiff_page *page, const uint8_t *stored, int plane, size_t count,
                 const atx_array *to, int64_t x, int64_t y);

#endif
