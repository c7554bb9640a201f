/* The check that ends each deflated strip or tile. libtiff stops once it has enough bytes, so it
 * passes any damage that makes the data longer. */
#ifndef ANYTEX_CLI_IO_TIFF_CHECKSUM_H
#define ANYTEX_CLI_IO_TIFF_CHECKSUM_H

#include "io/tiff/page.h"

/* Refuses a deflated piece that fails its check. `decoded` may be NULL; if it is what was deflated,
 * as it is with no predictor, it saves inflating the piece again. */
bool checksum_verify(tiff_handle *handle, const tiff_page *page, uint32_t piece,
                     const uint8_t *decoded, size_t bytes);

#endif
