/* The PNG format, through libpng. Samples are read as stored, with no gamma or colour management.
 * Palettes become RGB, tRNS becomes alpha, and grey of under 8 bits is scaled to 8. */
#include "io/format.h"

static bool is_png(const input_file *file) { return INPUT_STARTS(file, "\x89PNG"); }

#if ANYTEX_HAVE_PNG

#include "base/progress.h"
#include "io/picture.h"

#include <errno.h>
#include <inttypes.h>
#include <png.h>
#include <string.h>

enum { COMPRESSION_LEVEL = 3 }; /* compression, not sampling, is most of a command's time */

static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void stop_reading(png_structp png, png_const_charp message) {
    const input_file *file = png_get_error_ptr(png);
    report("%s: the PNG is damaged: %s", file->path, message);
    png_longjmp(png, 1);
}

static void supply_bytes(png_structp png, png_bytep bytes, size_t count) {
    const input_file *file = png_get_io_ptr(png);
    if (fread(bytes, 1, count, file->stream) != count)
        png_error(png, ferror(file->stream) ? strerror(errno) : "the file is truncated");
}

static bool decode(png_structp png, png_infop info, const input_file *file, grid *values) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* By default libpng drops a damaged tRNS chunk, and the transparency with it. */
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_read_info(png, info);

    int64_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if ((double)png_get_rowbytes(png, info) * (double)height >
        (double)file->size * BEST_DEFLATE_RATIO)
        return FAIL("%s: the PNG is truncated or damaged: its header claims %" PRId64 "x%" PRId64
                    " pixels, more than its %zu bytes can hold",
                    file->path, width, height, file->size);

    png_set_expand(png);
    if (host_is_little_endian())
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    values->kind = CHANNELS_COLOUR;
    values->array =
        ATX_ARRAY(.type = png_get_bit_depth(png, info) == 16 ? ATX_U16 : ATX_U8, .rank = 2,
                  .size = {width, height}, .channels = png_get_channels(png, info));
    if (!grid_allocate(values, file->path))
        return false;
    for (int pass = 0; pass < passes; pass++)
        for (int64_t y = 0; y < height; y++) {
            progress_show("reading", (pass + (double)y / (double)height) / passes);
            png_read_row(png, (png_bytep)values->array.data + y * values->array.stride[1], NULL);
        }
    png_read_end(png, info);
    png_uint_32 size = 0;
    png_bytep exif = NULL;
    if (png_get_eXIf_1(png, info, &size, &exif))
        picture_turn_upright(values, exif_orientation(exif, size));
    return true;
}

/* libpng's errors land here, in a function with no variable that a jump could clobber. */
static bool try_decode(png_structp png, png_infop info, input_file *file, grid *values) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, file, supply_bytes);
    return decode(png, info, file, values);
}

static bool read_png(input_file *file, const read_options *options, grid *values, payload *rest) {
    (void)options;
    (void)rest;
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, file, stop_reading, ignore_warning);
    png_infop info = png_create_info_struct(png);
    bool ok = info ? try_decode(png, info, file, values)
                   : FAIL("%s: not enough memory to start libpng", file->path);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

static void stop_writing(png_structp png, png_const_charp message) {
    (void)message;
    png_longjmp(png, 1);
}

static void encode(png_structp png, png_infop info, const atx_array *array) {
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_set_IHDR(png, info, (png_uint_32)array->size[0], (png_uint_32)array->size[1],
                 8 * atx_type_size(array->type), colour_types[array->channels - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    if (host_is_little_endian())
        png_set_swap(png);
    for (int64_t y = 0; y < array->size[1]; y++) {
        progress_show("writing", (double)y / (double)array->size[1]);
        png_write_row(png, (png_const_bytep)array->data + y * array->stride[1]);
    }
    png_write_end(png, NULL);
}

static bool try_encode(png_structp png, png_infop info, FILE *stream, const grid *values) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, stream);
    encode(png, info, &values->array);
    return true;
}

static bool write_png(output_file *file, const write_target *target, const grid *values,
                      grid_feed *feed) {
    (void)target;
    (void)feed;
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, stop_writing, ignore_warning);
    png_infop info = png_create_info_struct(png);
    bool ok = info && try_encode(png, info, file->stream, values);
    int cause = errno;
    png_destroy_write_struct(&png, &info);
    errno = cause;
    return ok;
}

#endif

const file_format png_format = {
    .name = "PNG",
    .extensions = {".png"},
    .library = "libpng (libpng-dev)",
    .recognises = is_png,
    .types = BIT(ATX_U8) | BIT(ATX_U16),
    .kinds = BIT(CHANNELS_COLOUR),
    .is_picture = true,
#if ANYTEX_HAVE_PNG
    .read = read_png,
    .can_hold = picture_can_hold,
    .write = write_png,
#endif
};
