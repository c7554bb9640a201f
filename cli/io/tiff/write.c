/* Writes a TIFF: a page of strips for each plane of x and y. */
#include "io/tiff/tiff.h"

#if ANYTEX_HAVE_TIFF

#include "base/progress.h"
#include "io/tiff/description.h"
#include "io/tiff/handle.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <tiffio.h>

enum {
    STRIP_BYTES = 1 << 18,
    COMPRESSION_LEVEL = 3, /* compression, not sampling, is most of a command's time */
    MOST_PAGES = 1 << 20   /* libtiff reads no more */
};

typedef struct writing {
    tiff_handle handle;
    const grid *shape;
    bool is_compressed;
    int64_t height, row_items, strip_rows, pages, written;
    uint16_t photometric, extra_count, *extras;
    void *strip;
} writing;

static int64_t height_of(const grid *shape) {
    return shape->array.rank > 1 ? shape->array.size[1] : 1;
}

static double pages_of(const grid *shape) {
    double pages = 1;
    for (int axis = 2; axis < shape->array.rank; axis++)
        pages *= (double)shape->array.size[axis];
    return pages;
}

bool can_write_tiff(const write_target *target, const grid *shape) {
    const atx_array *array = &shape->array;
    if (grid_bytes(shape) == 0)
        return FAIL("%s: TIFF cannot hold an empty grid; write .npy", target->path);
    return (array->size[0] <= UINT32_MAX && height_of(shape) <= UINT32_MAX &&
            array->channels <= UINT16_MAX && pages_of(shape) <= MOST_PAGES) ||
           FAIL("%s: TIFF holds up to %d channels and %d pages, of under 2^32 pixels a side, and "
                "this is %s with %" PRId64 " channel%s; write .npy",
                target->path, UINT16_MAX, MOST_PAGES, grid_size_text(shape).text, array->channels,
                plural(array->channels));
}

/* Layers of one axis are the rows of a single page. */
bool tiff_streams(const grid *shape) { return !shape->layered || shape->array.rank > 2; }

static channel_kind kind_to_mark(const grid *shape) {
    const atx_type type = stored_type(shape->array.type);
    const int64_t channels = shape->array.channels;
    const bool looks_like_colour = shape->kind == CHANNELS_PLAIN &&
                                   (channels == 3 || channels == 4) &&
                                   (type == ATX_U8 || type == ATX_U16);
    return looks_like_colour ? CHANNELS_COLOUR : shape->kind;
}

static void mark_channels(writing *w) {
    const channel_kind kind = kind_to_mark(w->shape);
    const int64_t channels = w->shape->array.channels;
    const bool is_colour = kind == CHANNELS_COLOUR || kind == CHANNELS_ASSOCIATED;
    w->photometric = kind == CHANNELS_CMYK       ? PHOTOMETRIC_SEPARATED
                     : is_colour && channels > 2 ? PHOTOMETRIC_RGB
                                                 : PHOTOMETRIC_MINISBLACK;
    w->extra_count = (uint16_t)(kind == CHANNELS_CMYK ? 0
                                : is_colour           ? channels % 2 == 0
                                                      : channels - 1);
    if (is_colour)
        w->extras[0] = kind == CHANNELS_COLOUR ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_ASSOCALPHA;
}

static bool set_layout(const writing *w) {
    TIFF *tiff = w->handle.tiff;
    const atx_array *array = &w->shape->array;
    const atx_type type = stored_type(array->type);
    const int format = type_is_float(type)     ? SAMPLEFORMAT_IEEEFP
                       : type_lowest(type) < 0 ? SAMPLEFORMAT_INT
                                               : SAMPLEFORMAT_UINT;
    return TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)array->size[0]) &&
           TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)w->height) &&
           TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)w->strip_rows) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, (int)array->channels) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * atx_type_size(type)) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, format) &&
           TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, w->photometric) &&
           (!w->extra_count || TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, w->extra_count, w->extras));
}

/* Many readers have the predictor only for integers of 8 and 16 bits. */
static bool set_compression(const writing *w) {
    TIFF *tiff = w->handle.tiff;
    const atx_type type = w->shape->array.type;
    if (!w->is_compressed)
        return TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    return TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE) &&
           TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, COMPRESSION_LEVEL) &&
           (type_is_float(type) || atx_type_size(type) > 2 ||
            TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL));
}

static bool set_description(const writing *w) {
    TIFF *tiff = w->handle.tiff;
    const tiff_description made = description_write(w->shape, w->is_compressed);
    return TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, made.text) &&
           (made.resolution[0] == 0 ||
            (TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE) &&
             TIFFSetField(tiff, TIFFTAG_XRESOLUTION, made.resolution[0]) &&
             TIFFSetField(tiff, TIFFTAG_YRESOLUTION, made.resolution[1])));
}

static bool write_page(writing *w, const atx_array *part, int64_t first_item) {
    if (!set_layout(w) || !set_compression(w) || (w->written == 0 && !set_description(w)))
        return false;
    for (int64_t y = 0; y < w->height; y += w->strip_rows) {
        const int64_t rows = w->height - y < w->strip_rows ? w->height - y : w->strip_rows;
        const int64_t items = rows * w->row_items;
        progress_show("writing",
                      ((double)w->written + (double)y / (double)w->height) / (double)w->pages);
        array_gather(part, first_item + y * w->row_items, (size_t)items, w->strip);
        if (TIFFWriteEncodedStrip(w->handle.tiff, (uint32_t)(y / w->strip_rows), w->strip,
                                  items * atx_type_size(part->type)) < 0)
            return false;
    }
    w->written++;
    return TIFFWriteDirectory(w->handle.tiff);
}

static bool write_pages(writing *w, grid_feed *feed) {
    mark_channels(w);
    for (const atx_array *part; (part = feed_next(feed));)
        for (int64_t first = 0; first < array_items(part); first += w->row_items * w->height)
            if (!write_page(w, part, first))
                return false;
    return w->written == w->pages;
}

/* Deflate may add a little, and each page has a header. */
static bool needs_bigtiff(const grid *shape) {
    const double header_bytes = 1024 + 6 * (double)shape->array.channels;
    return 1.01 * grid_bytes(shape) + header_bytes * pages_of(shape) > UINT32_MAX;
}

/* tifffile misreads a plain stack whose later pages take less room than the first one's header. */
static bool is_tiny_stack(const grid *shape) {
    return pages_of(shape) > 1 && grid_bytes(shape) < 2048 + 12 * (double)shape->array.channels;
}

static bool write_stream(output_file *file, FILE *stream, const write_target *target,
                         const grid *shape, grid_feed *feed) {
    writing w = {.handle.stream = stream,
                 .shape = shape,
                 .is_compressed = target->encoding != ENCODING_RAW || is_tiny_stack(shape),
                 .height = height_of(shape),
                 .row_items = shape->array.size[0] * shape->array.channels,
                 .pages = (int64_t)pages_of(shape)};
    const int64_t row_bytes = w.row_items * atx_type_size(shape->array.type);
    const int64_t rows = (STRIP_BYTES + row_bytes - 1) / row_bytes;
    w.strip_rows = rows < w.height ? rows : w.height;
    w.strip = malloc((size_t)(w.strip_rows * row_bytes));
    w.extras = calloc((size_t)shape->array.channels, sizeof *w.extras);
    const bool ok = w.strip && w.extras &&
                    tiff_open(&w.handle, target->is_large || needs_bigtiff(shape) ? "w8" : "w") &&
                    write_pages(&w, feed);
    tiff_close(&w.handle);
    free(w.strip);
    free(w.extras);
    if (!ok && !w.handle.cause && w.handle.error.text[0]) {
        report("%s: cannot write it: %s", file->path, w.handle.error.text);
        file->is_explained = true;
    }
    errno = w.handle.cause ? w.handle.cause : ENOMEM;
    return ok && !w.handle.cause;
}

static bool copy_stream(FILE *from, FILE *to) {
    char block[1 << 16];
    if (fseeko(from, 0, SEEK_SET) != 0)
        return false;
    for (size_t count; !feof(from);) {
        count = fread(block, 1, sizeof block, from);
        if (ferror(from) || fwrite(block, 1, count, to) != count)
            return false;
    }
    return true;
}

bool write_tiff(output_file *file, const write_target *target, const grid *values,
                grid_feed *feed) {
    if (file->temporary)
        return write_stream(file, file->stream, target, values, feed);
    /* libtiff goes back to link each page, and a pipe cannot seek. */
    FILE *scratch = tmpfile();
    if (!scratch) {
        file->is_explained = true;
        return FAIL("%s: cannot make a temporary file for the TIFF: %s; name a file instead",
                    file->path, strerror(errno));
    }
    const bool ok =
        write_stream(file, scratch, target, values, feed) && copy_stream(scratch, file->stream);
    const int cause = errno;
    fclose(scratch);
    errno = cause;
    return ok;
}

#endif
