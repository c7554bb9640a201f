/* The list of file formats, and the choice among them. */
#include "io/format.h"

#include <string.h>
#include <strings.h>

static const file_format *const formats[] = {&png_format, &npy_format, &csv_format, NULL};

const file_format *format_of_content(const input_file *file) {
    for (const file_format *const *format = formats; *format; format++) {
        const char *signature = (*format)->signature;
        if (signature && strncmp(file->bytes, signature, strlen(signature)) == 0)
            return *format;
    }
    return NULL;
}

const file_format *format_of_name(const char *path) {
    size_t length = strlen(path);
    for (const file_format *const *format = formats; *format; format++) {
        size_t ending = strlen((*format)->extension);
        if (length >= ending && strcasecmp(path + length - ending, (*format)->extension) == 0)
            return *format;
    }
    return NULL;
}

static phrase extensions(bool readable_only) {
    phrase list = {""};
    for (const file_format *const *format = formats; *format; format++)
        if ((*format)->read || !readable_only)
            phrase_add(&list, "%s%s", list.text[0] ? ", " : "", (*format)->extension);
    return list;
}

bool grid_decode(input_file *file, bool channels_last, grid *values) {
    const file_format *format = format_of_content(file);
    if (!format)
        return FAIL("%s: the file is damaged or in an unknown format; convert it to one of %s",
                    file->path, extensions(true).text);
    return format->read(file, channels_last, values);
}

bool grid_read(const char *path, bool channels_last, grid *values) {
    input_file file;
    bool ok = input_read(path, &file) && grid_decode(&file, channels_last, values);
    input_free(&file);
    return ok;
}

bool grid_can_write(const char *path, const grid *values) {
    const file_format *format = format_of_name(path);
    if (!format)
        return FAIL("%s: the name does not say which format to write; end it in one of %s", path,
                    extensions(false).text);
    return !format->can_hold || format->can_hold(path, values);
}

bool grid_write(const char *path, const grid *values) {
    output_file file;
    return grid_can_write(path, values) && output_open(path, &file) &&
           output_close(&file, format_of_name(path)->write(file.stream, values));
}
