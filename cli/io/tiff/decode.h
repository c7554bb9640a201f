/* Decodes the pixels of a page. */
#ifndef ANYTEX_CLI_IO_TIFF_DECODE_H
#define ANYTEX_CLI_IO_TIFF_DECODE_H

#include "io/tiff/page.h"

/* Where a page goes, and its place among those that are read. */
typedef struct page_slot {
    atx_array texels;
    int64_t index, count;
} page_slot;

/* The bytes that decoding a page takes, beside its texels. */
double decode_memory(const tiff_page *page);

/* Decodes the present page. */
bool decode_page(tiff_handle *handle, const tiff_page *page, const page_slot *slot);

/* Whether the present page is stored as plain rows, one after another, from `*offset` on. */
bool decode_finds_plain_rows(tiff_handle *handle, const tiff_page *page, uint64_t *offset);

/* Reads a page of such rows from where the stream stands. */
bool decode_plain_rows(tiff_handle *handle, const tiff_page *page, const page_slot *slot);

#endif
