#include "io/format.h"

const file_format tiff_format = {
    .name = "TIFF", .extensions = {".tif", ".tiff"}, .library = "libtiff (libtiff-dev)"};
