/* A file that is being read. */
#include "io/input.h"

#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool unreadable(const input_file *file) {
    return FAIL("%s: cannot read it: %s", file->path, strerror(errno));
}

/* Room beyond a known size lets the first read meet the end. */
static bool read_to_end(input_file *file) {
    size_t capacity = file->size + 4096, used = 0;
    for (;; capacity *= 2) {
        if (!memory_allows((double)(used > file->size ? used : file->size), file->path,
                           "its bytes"))
            return false;
        char *bytes = realloc(file->bytes, capacity + 1);
        if (!bytes)
            return unreadable(file);
        file->bytes = bytes;
        used += fread(bytes + used, 1, capacity - used, file->stream);
        bytes[used] = '\0';
        if (used < capacity) {
            file->size = used;
            return !ferror(file->stream) || unreadable(file);
        }
    }
}

static bool read_pipe(input_file *file) {
    if (!read_to_end(file))
        return false;
    fclose(file->stream);
    file->stream = file->size ? fmemopen(file->bytes, file->size, "rb") : NULL;
    return file->stream || !file->size || unreadable(file);
}

static bool open_standard_input(input_file *file) {
    static bool is_taken;
    file->path = "standard input";
    if (is_taken)
        return FAIL("two inputs are " STANDARD_STREAM ", and standard input can be read only once");
    if (isatty(STDIN_FILENO))
        return FAIL("standard input is a terminal; pipe a file into the command, or name one");
    is_taken = true;
    file->stream = stdin;
    return true;
}

static bool open_path(const char *path, input_file *file) {
    const bool is_standard = strcmp(path, STANDARD_STREAM) == 0;
    if (is_standard && !open_standard_input(file))
        return false;
    if (!is_standard)
        file->stream = fopen(path, "rb");
    struct stat status;
    if (!file->stream || fstat(fileno(file->stream), &status) != 0)
        return unreadable(file);
    const bool seeks = S_ISREG(status.st_mode) && status.st_size > 0 && ftello(file->stream) == 0;
    file->is_regular = seeks && !is_standard;
    file->size = seeks ? (size_t)status.st_size : 0;
    if (!seeks && !read_pipe(file))
        return false;
    if (file->size == 0)
        return FAIL("%s: the file is empty", file->path);
    return (fread(file->head, 1, HEAD_BYTES, file->stream) > 0 &&
            fseeko(file->stream, 0, SEEK_SET) == 0) ||
           unreadable(file);
}

bool input_open(const char *path, input_file *file) {
    *file = (input_file){.path = path};
    return open_path(path, file);
}

bool input_open_labelled(const char *path, input_file *file) {
    file->path = file->label;
    return open_path(path, file);
}

bool input_load(input_file *file) {
    return file->bytes ||
           ((fseeko(file->stream, 0, SEEK_SET) == 0 || unreadable(file)) && read_to_end(file));
}

void input_close(input_file *file) {
    if (file->stream)
        fclose(file->stream);
    free(file->bytes);
    file->stream = NULL;
    file->bytes = NULL;
}

const char *name_in_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool name_ends_in(const char *path, const char *ending) {
    const size_t length = strlen(path), wanted = strlen(ending);
    return length >= wanted && strcasecmp(path + length - wanted, ending) == 0;
}
