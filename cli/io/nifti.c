#include "io/format.h"

const file_format nifti_format = {
    .name = "NIfTI", .extensions = {".nii", ".nii.gz"}, .library = "nifti_clib (libnifti2-dev)"};
