/* The list of file formats, and the choice among them. */
#include "io/format.h"

#include "io/nifti/nifti.h"

const file_format *const file_formats[] = {&png_format,  &jpeg_format, &tiff_format,
                                           &nrrd_format, &npy_format,  &nifti_format,
                                           &raw_format,  &csv_format,  NULL};

const file_format *format_of_content(const input_file *file) {
    if (is_data_of_pair(file)) /* voxels may start like any format */
        return &nifti_format;
    for (const file_format *const *format = file_formats; *format; format++)
        if ((*format)->recognises && (*format)->recognises(file))
            return *format;
    return NULL;
}

const file_format *format_of_name(const char *path, const char **extension) {
    for (const file_format *const *format = file_formats; *format; format++)
        for (int i = 0; i < MAX_EXTENSIONS && (*format)->extensions[i]; i++)
            if (name_ends_in(path, (*format)->extensions[i])) {
                *extension = (*format)->extensions[i];
                return *format;
            }
    return NULL;
}

phrase format_extensions(void) {
    phrase list = {""};
    for (const file_format *const *format = file_formats; *format; format++)
        phrase_add(&list, "%s%s", list.text[0] ? ", " : "", (*format)->extensions[0]);
    return list;
}

bool format_is_built(const file_format *format, const char *path) {
    return format->write ||
           FAIL("%s: this anytex was built without %s, so it has no %s; install that and build "
                "again, or use .npy",
                path, format->library, format->name);
}

bool always_streams(const grid *shape) {
    (void)shape;
    return true;
}
