/* The TIFF format, through libtiff. */
#include "io/tiff/tiff.h"

static bool is_tiff(const input_file *file) {
    return INPUT_STARTS(file, "II*\0") || INPUT_STARTS(file, "MM\0*") ||
           INPUT_STARTS(file, "II+\0") || INPUT_STARTS(file, "MM\0+");
}

const file_format tiff_format = {
    .name = "TIFF",
    .extensions = {".tif", ".tiff"},
    .library = "libtiff (libtiff-dev)",
    .recognises = is_tiff,
    .kinds = BIT(CHANNELS_COLOUR) | BIT(CHANNELS_ASSOCIATED) | BIT(CHANNELS_CMYK),
    .encodings = BIT(ENCODING_RAW) | BIT(ENCODING_GZIP),
    .geometry = GEOMETRY_SPACING,
#if ANYTEX_HAVE_TIFF
    .read = read_tiff,
    .can_hold = can_write_tiff,
    .streams = tiff_streams,
    .write = write_tiff,
#endif
};
