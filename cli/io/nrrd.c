#include "io/format.h"

const file_format nrrd_format = {
    .name = "NRRD", .extensions = {".nrrd", ".nhdr"}, .library = "Teem (libteem-dev)"};
