/* Decodes the pixels of a page. */
#include "io/tiff/decode.h"

#if ANYTEX_HAVE_TIFF

#include "base/progress.h"
#include "io/tiff/checksum.h"
#include "io/tiff/samples.h"

#include <stdlib.h>
#include <tiffio.h>

enum { LARGE_STRIP_BYTES = 1 << 22, RENDER_MESSAGE_BYTES = 1024 };

typedef struct decoding {
    tiff_handle *handle;
    const tiff_page *page;
    const page_slot *slot;
    uint8_t *buffer;
} decoding;

/* A large strip is taken a row at a time, where its codec allows. */
static bool goes_by_rows(const tiff_page *page) {
    return !page->is_tiled && !page->is_rendered && page->compression != COMPRESSION_JBIG &&
           page->compression != COMPRESSION_WEBP &&
           (double)page_row_bytes(page) * page->piece_height > LARGE_STRIP_BYTES;
}

static double buffer_bytes(const tiff_page *page) {
    if (page->is_rendered)
        return (double)sizeof(uint32_t) * page->width * page->piece_height;
    return (double)page_row_bytes(page) * (goes_by_rows(page) ? 1 : page->piece_height);
}

double decode_memory(const tiff_page *page) {
    const double piece = (double)page_row_bytes(page) * page->planes * page->piece_height;
    return buffer_bytes(page) + (page->is_rendered ? piece : 0);
}

static void show_progress(const decoding *d, int plane, int64_t y) {
    const double done = (plane + (double)y / d->page->height) / d->page->planes;
    progress_show("reading", ((double)d->slot->index + done) / (double)d->slot->count);
}

/* A codec may report damage and still give its call success. */
static bool went_well(const decoding *d, bool succeeded, size_t bytes) {
    tiff_handle *handle = d->handle;
    return succeeded && !handle->error.text[0] && !handle->warning.text[0]
               ? tiff_count_decoded(handle, bytes)
               : tiff_damaged(handle);
}

static uint32_t part_within(uint32_t whole, int64_t start, uint32_t part) {
    return whole - start < part ? (uint32_t)(whole - start) : part;
}

static bool decode_by_rows(const decoding *d, uint32_t piece, int plane, int64_t top) {
    const tiff_page *page = d->page;
    const int64_t end = top + part_within(page->height, top, page->piece_height);
    for (int64_t y = top; y < end; y++) {
        show_progress(d, plane, y);
        const int status =
            TIFFReadScanline(d->handle->tiff, d->buffer, (uint32_t)y, (uint16_t)plane);
        if (!went_well(d, status == 1, page_row_bytes(page)))
            return false;
        samples_put(page, d->buffer, plane, page->width, &d->slot->texels, 0, y);
    }
    return checksum_verify(d->handle, page, piece, NULL, 0);
}

static bool decode_piece(const decoding *d, uint32_t piece, int plane, int64_t x, int64_t y) {
    const tiff_page *page = d->page;
    const uint32_t rows = part_within(page->height, y, page->piece_height);
    const size_t row_bytes = page_row_bytes(page);
    const size_t bytes = row_bytes * (page->is_tiled ? page->piece_height : rows);
    show_progress(d, plane, y);
    const tmsize_t done = (page->is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
        d->handle->tiff, piece, d->buffer, (tmsize_t)bytes);
    if (!went_well(d, done == (tmsize_t)bytes, bytes) ||
        !checksum_verify(d->handle, page, piece, d->buffer, bytes))
        return false;
    for (uint32_t row = 0; row < rows; row++)
        samples_put(page, d->buffer + row * row_bytes, plane,
                    part_within(page->width, x, page->piece_width), &d->slot->texels, x, y + row);
    return true;
}

static bool decode_pieces(const decoding *d) {
    const tiff_page *page = d->page;
    uint32_t piece = 0;
    for (int plane = 0; plane < page->planes; plane++)
        for (int64_t y = 0; y < page->height; y += page->piece_height)
            for (int64_t x = 0; x < page->width; x += page->piece_width, piece++)
                if (!(page->is_rendered    ? checksum_verify(d->handle, page, piece, NULL, 0)
                      : goes_by_rows(page) ? decode_by_rows(d, piece, plane, y)
                                           : decode_piece(d, piece, plane, x, y)))
                    return false;
    return true;
}

static bool render_band(const decoding *d, TIFFRGBAImage *image, int64_t top) {
    const uint32_t width = d->page->width,
                   rows = part_within(d->page->height, top, d->page->piece_height);
    const atx_array *to = &d->slot->texels;
    uint32_t *pixel = (uint32_t *)d->buffer;
    show_progress(d, 0, top);
    image->row_offset = (int)top;
    if (!went_well(d, TIFFRGBAImageGet(image, pixel, width, rows), (size_t)width * rows))
        return false;
    for (int64_t y = top; y < top + rows; y++)
        for (int64_t x = 0; x < width; x++, pixel++) {
            uint8_t *texel = (uint8_t *)to->data + x * to->stride[0] + y * to->stride[1];
            texel[0] = (uint8_t)TIFFGetR(*pixel);
            texel[1] = (uint8_t)TIFFGetG(*pixel);
            texel[2] = (uint8_t)TIFFGetB(*pixel);
        }
    return true;
}

static bool render(const decoding *d) {
    char message[RENDER_MESSAGE_BYTES] = "";
    TIFFRGBAImage image;
    if (!TIFFRGBAImageBegin(&image, d->handle->tiff, 1, message))
        return FAIL("%s: libtiff cannot decode this YCbCr TIFF (%s); save it as RGB",
                    d->handle->file->path, message);
    image.req_orientation = image.orientation; /* the rows come as they are stored */
    bool ok = true;
    for (int64_t y = 0; ok && y < d->page->height; y += d->page->piece_height)
        ok = render_band(d, &image, y);
    TIFFRGBAImageEnd(&image);
    return ok;
}

static bool allocate(decoding *d, double bytes) {
    d->buffer = bytes < (double)PTRDIFF_MAX ? calloc((size_t)bytes, 1) : NULL;
    return d->buffer || FAIL("%s: not enough memory to decode the TIFF", d->handle->file->path);
}

bool decode_page(tiff_handle *handle, const tiff_page *page, const page_slot *slot) {
    decoding d = {handle, page, slot, NULL};
    tiff_forget_messages(handle);
    const bool ok =
        allocate(&d, buffer_bytes(page)) && (!page->is_rendered || render(&d)) && decode_pieces(&d);
    free(d.buffer);
    return ok;
}

bool decode_finds_plain_rows(tiff_handle *handle, const tiff_page *page, uint64_t *offset) {
    const uint64_t strip_bytes = page_row_bytes(page) * page->piece_height;
    *offset = TIFFGetStrileOffset(handle->tiff, 0);
    if (page->compression != COMPRESSION_NONE || page->is_tiled || page->is_rendered ||
        page->planes > 1 || page->bits % 8 != 0)
        return false;
    for (uint32_t i = 1, count = TIFFNumberOfStrips(handle->tiff); i < count; i++)
        if (TIFFGetStrileOffset(handle->tiff, i) != *offset + i * strip_bytes)
            return false;
    return true;
}

bool decode_plain_rows(tiff_handle *handle, const tiff_page *page, const page_slot *slot) {
    decoding d = {handle, page, slot, NULL};
    const size_t bytes = page_row_bytes(page);
    bool ok = allocate(&d, (double)bytes);
    for (int64_t y = 0; ok && y < page->height; y++) {
        show_progress(&d, 0, y);
        ok = TIFFGetReadProc(handle->tiff)(handle, d.buffer, (tmsize_t)bytes) == (tmsize_t)bytes ||
             tiff_damaged(handle);
        if (TIFFIsByteSwapped(handle->tiff))
            swap_bytes(d.buffer, (size_t)page->width * page->samples, page->bits / 8);
        samples_put(page, d.buffer, 0, page->width, &slot->texels, 0, y);
    }
    free(d.buffer);
    return ok;
}

#endif
