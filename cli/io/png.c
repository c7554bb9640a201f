/* The PNG format, through libpng. Samples are read as stored, with no gamma or colour management.
 * Palettes become RGB, tRNS becomes alpha, and grey of under 8 bits is scaled to 8. */
#include "io/format.h"

#define SIGNATURE "\x89PNG"

#if ANYTEX_HAVE_PNG

#include <errno.h>
#include <inttypes.h>
#include <png.h>
#include <string.h>

enum {
    BEST_DEFLATE_RATIO = 1032, /* 258 bytes from two bits */
    COMPRESSION_LEVEL = 3      /* compression, not sampling, is most of a command's time */
};

typedef struct decoder {
    const input_file *file;
    size_t offset;
} decoder;

static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void stop_reading(png_structp png, png_const_charp message) {
    const decoder *state = png_get_error_ptr(png);
    report("%s: the PNG is damaged: %s", state->file->path, message);
    png_longjmp(png, 1);
}

static void supply_bytes(png_structp png, png_bytep bytes, size_t count) {
    decoder *state = png_get_io_ptr(png);
    if (count > state->file->size - state->offset)
        png_error(png, "the file is truncated");
    memcpy(bytes, state->file->bytes + state->offset, count);
    state->offset += count;
}

static bool decode(png_structp png, png_infop info, const input_file *file, grid *values) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* By default libpng drops a damaged tRNS chunk, and the transparency with it. */
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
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
    values->axes = AXES_FROM_FORMAT;
    values->array =
        ATX_ARRAY(.type = png_get_bit_depth(png, info) == 16 ? ATX_U16 : ATX_U8, .rank = 2,
                  .size = {width, height}, .channels = png_get_channels(png, info));
    if (!grid_allocate(values, file->path))
        return false;
    for (int pass = 0; pass < passes; pass++)
        for (int64_t y = 0; y < height; y++)
            png_read_row(png, (png_bytep)values->array.data + y * values->array.stride[1], NULL);
    png_read_end(png, NULL);
    return true;
}

/* libpng's errors land here, in a function with no variable that a jump could clobber. */
static bool try_decode(png_structp png, png_infop info, decoder *state, grid *values) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, state, supply_bytes);
    return decode(png, info, state->file, values);
}

static bool read_png(input_file *file, bool channels_last, grid *values) {
    (void)channels_last;
    decoder state = {.file = file};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &state, stop_reading, ignore_warning);
    png_infop info = png_create_info_struct(png);
    bool ok = info ? try_decode(png, info, &state, values)
                   : FAIL("%s: not enough memory to start libpng", file->path);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

static bool png_can_hold(const char *path, const grid *values) {
    const atx_array *array = &values->array;
    bool flat = array->rank >= 2;
    for (int axis = 2; axis < array->rank; axis++)
        flat = flat && array->size[axis] == 1;
    if (!flat) {
        bool maybe_colour = array->rank == 3 && values->axes == AXES_ALL_SPATIAL;
        return FAIL("%s: PNG holds a 2-D picture, and this is %d-D (%s); write .npy%s", path,
                    array->rank, grid_size_text(values).text,
                    maybe_colour ? ", or add --channels if the input's last axis is colour" : "");
    }
    if (array->channels > 4)
        return FAIL("%s: PNG holds 1 to 4 channels, not %" PRId64 "; write .npy", path,
                    array->channels);
    atx_type type = stored_type(array->type);
    return type == ATX_U8 || type == ATX_U16 ||
           FAIL("%s: PNG holds u8 or u16, not %s; write .npy, or give --type u8 or --type u16 "
                "(with --normalize if the values run from 0 to 1)",
                path, atx_type_name(type));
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
    for (int64_t y = 0; y < array->size[1]; y++)
        png_write_row(png, (png_const_bytep)array->data + y * array->stride[1]);
    png_write_end(png, NULL);
}

static bool try_encode(png_structp png, png_infop info, FILE *stream, const grid *values) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, stream);
    encode(png, info, &values->array);
    return true;
}

static bool write_png(FILE *stream, const grid *values) {
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, stop_writing, ignore_warning);
    png_infop info = png_create_info_struct(png);
    bool ok = info && try_encode(png, info, stream, values);
    int cause = errno;
    png_destroy_write_struct(&png, &info);
    errno = cause;
    return ok;
}

const file_format png_format = {.extension = ".png",
                                .signature = SIGNATURE,
                                .read = read_png,
                                .can_hold = png_can_hold,
                                .write = write_png};

#else

static bool refuse(const char *path, const grid *values) {
    (void)values;
    return FAIL("%s: this anytex was built without libpng; use .npy, or install libpng's headers "
                "(libpng-dev) and build again",
                path);
}

static bool refuse_to_read(input_file *file, bool channels_last, grid *values) {
    (void)channels_last;
    return refuse(file->path, values);
}

const file_format png_format = {
    .extension = ".png", .signature = SIGNATURE, .read = refuse_to_read, .can_hold = refuse};

#endif
