#include "io/format.h"

const file_format jpeg_format = {
    .name = "JPEG", .extensions = {".jpg", ".jpeg"}, .library = "libjpeg-turbo (libjpeg-dev)"};
