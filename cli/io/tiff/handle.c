/* libtiff on one of our streams. */
#include "io/tiff/handle.h"

#if ANYTEX_HAVE_TIFF

#include <errno.h>
#include <sys/mman.h>
#include <tiffio.h>

static tmsize_t read_bytes(thandle_t context, void *to, tmsize_t count) {
    tiff_handle *handle = context;
    const size_t done = fread(to, 1, (size_t)count, handle->stream);
    if (ferror(handle->stream) && !handle->cause)
        handle->cause = errno;
    handle->met_end |= done < (size_t)count;
    return (tmsize_t)done;
}

static tmsize_t write_bytes(thandle_t context, void *from, tmsize_t count) {
    tiff_handle *handle = context;
    const size_t done = fwrite(from, 1, (size_t)count, handle->stream);
    if (done < (size_t)count && !handle->cause)
        handle->cause = errno;
    return (tmsize_t)done;
}

static toff_t seek(thandle_t context, toff_t offset, int whence) {
    tiff_handle *handle = context;
    if (handle->file && whence == SEEK_SET && offset > handle->file->size)
        handle->met_end = true;
    else if (fseeko(handle->stream, (off_t)offset, whence) == 0)
        return (toff_t)ftello(handle->stream);
    else if (!handle->cause)
        handle->cause = errno;
    return (toff_t)-1;
}

static int leave_open(thandle_t context) {
    (void)context;
    return 0;
}

static toff_t size_of(thandle_t context) {
    const tiff_handle *handle = context;
    return handle->file ? handle->file->size : seek(context, 0, SEEK_END);
}

static void *map_at(const tiff_handle *handle, void *place) {
    void *map = mmap(place, handle->file->size, PROT_READ, MAP_PRIVATE | (place ? MAP_FIXED : 0),
                     fileno(handle->stream), 0);
    return map == MAP_FAILED ? NULL : map;
}

/* With no map, libtiff would copy the whole of a compressed strip, which may be the whole file. */
static int map_file(thandle_t context, void **base, toff_t *size) {
    tiff_handle *handle = context;
    if (!handle->file->bytes)
        handle->map = map_at(handle, NULL);
    *base = handle->map ? handle->map : handle->file->bytes;
    *size = handle->file->size;
    return *base != NULL;
}

static void unmap_file(thandle_t context, void *base, toff_t size) {
    if (((tiff_handle *)context)->map)
        munmap(base, size);
}

/* Mapping a file over itself drops the pages that have been read. */
bool tiff_count_decoded(tiff_handle *handle, size_t bytes) {
    enum { KEPT_BYTES = 1 << 21 };
    handle->decoded += bytes;
    if (!handle->map || handle->decoded < KEPT_BYTES)
        return true;
    handle->decoded = 0;
    return map_at(handle, handle->map) ||
           FAIL("%s: cannot read it: %s", handle->file->path, strerror(errno));
}

__attribute__((format(printf, 4, 0))) static int
keep_error(TIFF *tiff, void *context, const char *module, const char *format, va_list values) {
    (void)tiff;
    (void)module;
    phrase *error = &((tiff_handle *)context)->error;
    if (!error->text[0])
        vsnprintf(error->text, sizeof error->text, format, values);
    return 1;
}

/* Most of a codec's warnings mean made-up pixels. These are of old or unusual writers. */
static bool is_harmless(const char *warning) {
    static const char *const signs[] = {"Old-style LZW", "old-style JPEG",   "Subsampling",
                                        "progressive",   "exceeds expected", "JFIF revision"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strstr(warning, signs[i]))
            return true;
    return false;
}

__attribute__((format(printf, 4, 0))) static int
keep_warning(TIFF *tiff, void *context, const char *module, const char *format, va_list values) {
    (void)tiff;
    (void)module;
    tiff_handle *handle = context;
    phrase warning;
    vsnprintf(warning.text, sizeof warning.text, format, values);
    if (!handle->warning.text[0] && !is_harmless(warning.text))
        handle->warning = warning;
    return 1;
}

bool tiff_open(tiff_handle *handle, const char *mode) {
    /* A few of libtiff's messages bypass the file's own handlers. */
    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) {
        handle->cause = ENOMEM;
        return false;
    }
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, handle);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_warning, handle);
    if (seek(handle, 0, SEEK_SET) == 0)
        handle->tiff = TIFFClientOpenExt("TIFF", mode, handle, read_bytes, write_bytes, seek,
                                         leave_open, size_of, map_file, unmap_file, options);
    TIFFOpenOptionsFree(options);
    return handle->tiff != NULL;
}

void tiff_close(tiff_handle *handle) {
    if (handle->tiff)
        TIFFClose(handle->tiff);
    handle->tiff = NULL;
}

void tiff_forget_messages(tiff_handle *handle) {
    handle->error.text[0] = handle->warning.text[0] = '\0';
}

bool tiff_damaged(const tiff_handle *handle) {
    const char *path = handle->file->path;
    const char *message = handle->error.text[0] ? handle->error.text : handle->warning.text;
    if (handle->cause)
        return FAIL("%s: cannot read it: %s", path, strerror(handle->cause));
    if (handle->met_end)
        return FAIL("%s: the TIFF is truncated or damaged: it points past its own end", path);
    return FAIL("%s: the TIFF is damaged: %s", path,
                message[0] ? message : "libtiff cannot decode it");
}

#endif
