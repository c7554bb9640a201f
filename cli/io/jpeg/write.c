/* Writes a baseline JPEG. */
#include "io/jpeg/jpeg.h"

#if ANYTEX_HAVE_JPEG

#include "base/progress.h"
#include "io/picture.h"

#include <errno.h>
#include <jpeglib.h>
#include <setjmp.h>

enum { DEFAULT_QUALITY = 95, FULL_CHROMA_QUALITY = 90 };

typedef struct encoder {
    struct jpeg_compress_struct jpeg; /* first, so that a callback finds the rest */
    struct jpeg_error_mgr errors;
    jmp_buf escape;
} encoder;

bool can_write_jpeg(const write_target *target, const grid *shape) {
    const int64_t *size = shape->array.size;
    return picture_can_hold(target, shape) &&
           ((size[0] <= JPEG_MAX_DIMENSION && size[1] <= JPEG_MAX_DIMENSION) ||
            FAIL("%s: JPEG holds up to %ld pixels a side, and this is %s; write .png or .tif",
                 target->path, JPEG_MAX_DIMENSION, grid_size_text(shape).text));
}

static void stop(j_common_ptr common) { longjmp(((encoder *)common)->escape, 1); }

static void ignore_message(j_common_ptr common) { (void)common; }

static void encode(struct jpeg_compress_struct *jpeg, int quality, const atx_array *array) {
    const bool is_cmyk = array->channels == 4;
    const JDIMENSION row_bytes = (JDIMENSION)(array->size[0] * array->channels);
    jpeg->image_width = (JDIMENSION)array->size[0];
    jpeg->image_height = (JDIMENSION)array->size[1];
    jpeg->input_components = (int)array->channels;
    jpeg->in_color_space = is_cmyk ? JCS_CMYK : array->channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, quality, TRUE);
    if (quality >= FULL_CHROMA_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    JSAMPARRAY inks = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, row_bytes, 1);
    for (int64_t y = 0; y < array->size[1]; y++) {
        JSAMPROW row = (JSAMPROW)array->data + y * row_bytes;
        progress_show("writing", (double)y / (double)array->size[1]);
        if (is_cmyk)
            invert_inks(row, inks[0], row_bytes);
        jpeg_write_scanlines(jpeg, is_cmyk ? inks : &row, 1);
    }
    jpeg_finish_compress(jpeg);
}

static bool try_encode(encoder *e, FILE *stream, const write_target *target, const grid *values) {
    if (setjmp(e->escape))
        return false;
    jpeg_create_compress(&e->jpeg);
    jpeg_stdio_dest(&e->jpeg, stream);
    encode(&e->jpeg, target->quality ? target->quality : DEFAULT_QUALITY, &values->array);
    return true;
}

bool write_jpeg(output_file *file, const write_target *target, const grid *values,
                grid_feed *feed) {
    (void)feed;
    encoder e = {0};
    e.jpeg.err = jpeg_std_error(&e.errors);
    e.errors.error_exit = stop;
    e.errors.output_message = ignore_message;
    const bool ok = try_encode(&e, file->stream, target, values);
    const int cause = errno;
    jpeg_destroy_compress(&e.jpeg);
    errno = cause;
    return ok;
}

#endif
