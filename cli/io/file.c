/* Whole files: read into memory, and written so that a failure loses nothing. */
#include "io/file.h"

#include "report.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* On failure, errno says why. */
static bool read_stream(FILE *stream, input_file *file) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0)
        return false;
    /* Room beyond the known size lets the first read meet the end. A pipe has no known size. */
    for (size_t capacity = (size_t)status.st_size + 4096;; capacity *= 2) {
        char *bytes = realloc(file->bytes, capacity + 1);
        if (!bytes)
            return false;
        file->bytes = bytes;
        file->size += fread(bytes + file->size, 1, capacity - file->size, stream);
        bytes[file->size] = '\0';
        if (file->size < capacity)
            return !ferror(stream);
    }
}

bool input_read(const char *path, input_file *file) {
    *file = (input_file){.path = path};
    FILE *stream = fopen(path, "rb");
    bool ok = (stream && read_stream(stream, file)) ||
              FAIL("%s: cannot read it: %s", path, strerror(errno));
    if (stream)
        fclose(stream);
    ok = ok && (file->size > 0 || FAIL("%s: the file is empty", path));
    if (!ok)
        input_free(file);
    return ok;
}

void input_free(input_file *file) {
    free(file->bytes);
    file->bytes = NULL;
}

/* The temporary file that an interrupt must remove. */
static const char *_Atomic unfinished;

static void remove_unfinished(int number) {
    const char *path = unfinished;
    if (path)
        unlink(path);
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_interrupts(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (signal(numbers[i], remove_unfinished) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
    /* A limit on file size then fails the write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
}

static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* Creates a file in the target's folder, since a rename cannot cross file systems. */
static FILE *open_temporary(output_file *file, mode_t mode) {
    static const char name[] = ".anytex-XXXXXX";
    const char *slash = strrchr(file->target, '/');
    size_t folder = slash ? (size_t)(slash + 1 - file->target) : 0;
    char *temporary = malloc(folder + sizeof name);
    if (!temporary)
        return NULL;
    memcpy(temporary, file->target, folder);
    memcpy(temporary + folder, name, sizeof name);
    catch_interrupts();
    unfinished = temporary;
    int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        unfinished = NULL;
        free(temporary);
        return NULL;
    }
    file->temporary = temporary;
    (void)fchmod(descriptor, mode); /* some file systems have no modes */
    FILE *stream = fdopen(descriptor, "wb");
    if (!stream)
        close(descriptor);
    return stream;
}

bool output_open(const char *path, output_file *file) {
    *file = (output_file){.path = path};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        file->stream = fopen(path, "wb");
    } else if (!exists || access(path, W_OK) == 0) {
        file->target = exists ? realpath(path, NULL) : strdup(path);
        if (file->target)
            file->stream = open_temporary(file, exists ? status.st_mode & 0777 : new_file_mode());
    }
    return file->stream || output_close(file, false);
}

bool output_close(output_file *file, bool written) {
    int cause = errno;
    if (file->stream && fclose(file->stream) != 0 && written) {
        written = false;
        cause = errno;
    }
    if (written && file->temporary && rename(file->temporary, file->target) != 0) {
        written = false;
        cause = errno;
    }
    if (!written && file->temporary)
        unlink(file->temporary);
    unfinished = NULL;
    free(file->temporary);
    free(file->target);
    return written || FAIL("%s: cannot write it: %s", file->path,
                           cause == ENOENT ? "its folder does not exist" : strerror(cause));
}
