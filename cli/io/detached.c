/* The data file of a detached header. */
#include "io/detached.h"

#include "base/report.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_within(const char *folder, const char *path) {
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || length == 1);
}

/* Fills `found` with the data's path, free of links. */
static bool find(const char *header, const char *name, bool allow_outside, char *found) {
    char folder[PATH_MAX], path[PATH_MAX];
    const int length = (int)(name_in_folder(header) - header);
    snprintf(path, sizeof path, "%.*s.", length, header);
    errno = ENAMETOOLONG;
    const bool exists =
        realpath(path, folder) &&
        snprintf(path, sizeof path, "%.*s%s", *name == '/' ? 0 : length, header, name) < PATH_MAX &&
        realpath(path, found);
    if (!allow_outside &&
        (exists ? !is_within(folder, found) : *name == '/' || strstr(name, "../") != NULL))
        return FAIL("%s: its data file '%s' lies outside the header's folder; if you trust the "
                    "header, add --allow-outside",
                    header, name);
    struct stat status;
    if (!exists || stat(found, &status) != 0)
        return FAIL("%s: cannot read its data file '%s': %s", header, name, strerror(errno));
    return S_ISREG(status.st_mode) ||
           FAIL("%s: its data file '%s' is not a regular file", header, name);
}

bool detached_open(const input_file *header, const char *name, bool allow_outside,
                   input_file *data) {
    char path[PATH_MAX];
    *data = (input_file){0};
    if (!header->is_regular)
        return FAIL("%s: the data are in another file, which a pipe has no folder for; name the "
                    "header's file instead",
                    header->path);
    snprintf(data->label, sizeof data->label, "%.400s (data in %.400s)", header->path, name);
    return find(header->path, name, allow_outside, path) && input_open_labelled(path, data);
}
