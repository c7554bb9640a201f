/* Files that are written so that a failure loses nothing. */
#include "io/output.h"

#include "base/report.h"
#include "io/input.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The temporary files that an interrupt must remove. */
enum { MAIN_FILE, COMPANION, SLOTS };
static const char *_Atomic unfinished[SLOTS];

static void remove_unfinished(int number) {
    for (int slot = 0; slot < SLOTS; slot++) {
        const char *path = unfinished[slot];
        if (path)
            unlink(path);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_interrupts(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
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
static FILE *open_temporary(output_file *file, mode_t mode, int slot) {
    static const char name[] = ".anytex-XXXXXX";
    const size_t folder = (size_t)(name_in_folder(file->target) - file->target);
    char *temporary = malloc(folder + sizeof name);
    if (!temporary)
        return NULL;
    memcpy(temporary, file->target, folder);
    memcpy(temporary + folder, name, sizeof name);
    catch_interrupts();
    unfinished[slot] = temporary;
    int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        unfinished[slot] = NULL;
        free(temporary);
        return NULL;
    }
    file->temporary = temporary;
    (void)fchmod(descriptor, mode); /* some file systems have no modes */
    FILE *stream = fdopen(descriptor, "w+b");
    if (!stream)
        close(descriptor);
    return stream;
}

static bool unwritable(const char *path, int cause) {
    return FAIL("%s: cannot write it: %s", path,
                cause == ENOENT ? "its folder does not exist" : strerror(cause));
}

/* The descriptor that a name such as /dev/stdout stands for, or -1. A file behind it is the
 * shell's to keep or to empty. */
static int descriptor_named(const char *path) {
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        const size_t length = strlen(folders[i]);
        char *end = NULL;
        const long number =
            strncmp(path, folders[i], length) ? -1 : strtol(path + length, &end, 10);
        if (number >= 0 && number <= INT_MAX && end > path + length && !*end)
            return (int)number;
    }
    return strcmp(path, "/dev/stdout") == 0   ? STDOUT_FILENO
           : strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO
                                              : -1;
}

/* The name that a file gets when it is written through any links, which may dangle. */
static char *follow_links(const char *path) {
    enum { MOST_LINKS = 40 };
    char name[PATH_MAX], link[PATH_MAX];
    size_t folder = 0;
    for (int links = 0; links < MOST_LINKS; links++, path = link) {
        errno = ENAMETOOLONG;
        if (folder + (size_t)snprintf(name + folder, PATH_MAX - folder, "%s", path) >= PATH_MAX)
            return NULL;
        const ssize_t length =
            descriptor_named(name) < 0 ? readlink(name, link, sizeof link - 1) : -1;
        if (length < 0)
            return strdup(name);
        link[length] = '\0';
        folder = *link == '/' ? 0 : (size_t)(name_in_folder(name) - name);
    }
    errno = ELOOP;
    return NULL;
}

static bool open_named(output_file *file, int slot) {
    struct stat status;
    const bool exists = stat(file->path, &status) == 0;
    /* The system may have refused to follow a link. */
    if (exists || errno == ENOENT)
        file->target = follow_links(file->path);
    if (!file->target)
        return unwritable(file->path, errno);
    const int descriptor = descriptor_named(file->target);
    if (descriptor >= 0) {
        const int copy = dup(descriptor);
        file->stream = copy < 0 ? NULL : fdopen(copy, "wb");
    } else if (exists && !S_ISREG(status.st_mode)) {
        file->stream = fopen(file->path, "wb");
    } else if (!exists || access(file->path, W_OK) == 0) {
        file->stream = open_temporary(file, exists ? status.st_mode & 0777 : new_file_mode(), slot);
    }
    return file->stream || unwritable(file->path, errno);
}

bool output_open(const char *path, output_file *file) {
    *file = (output_file){.path = path};
    if (strcmp(path, STANDARD_STREAM) == 0) {
        *file = (output_file){.path = "standard output", .stream = stdout};
        return true;
    }
    if (open_named(file, MAIN_FILE))
        return true;
    file->is_explained = true;
    return output_close(file, false);
}

static bool stat_folder(const char *path, struct stat *status) {
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name_in_folder(path) - path), path);
    return stat(folder, status) == 0;
}

static bool keeps_its_name(const output_file *file) {
    return strcmp(name_in_folder(file->path), name_in_folder(file->target)) == 0;
}

/* A header finds its data by name, so one that is a link needs its data to lead to the same place.
 */
static bool stay_together(const output_file *header, const output_file *data) {
    struct stat here, there;
    return !header->temporary || !data->temporary || strcmp(header->path, header->target) == 0 ||
           (keeps_its_name(header) && keeps_its_name(data) && stat_folder(header->target, &here) &&
            stat_folder(data->target, &there) && here.st_dev == there.st_dev &&
            here.st_ino == there.st_ino) ||
           FAIL("%s: it is a link to %s, which would part it from %s; name that file itself",
                header->path, header->target, data->path);
}

FILE *output_add_companion(output_file *file, const char *path, companion_role role) {
    const size_t bytes = strlen(path) + 1;
    if (!role.belongs && access(path, F_OK) == 0) {
        report("%s: writing it would also replace %s; choose another name, or remove that file",
               file->path, path);
        file->is_explained = true;
        return NULL;
    }
    file->companion = calloc(1, sizeof *file->companion + bytes);
    output_file *second = file->companion;
    if (second)
        second->path = memcpy(second + 1, path, bytes);
    file->is_explained =
        !(second ? open_named(second, COMPANION) : unwritable(path, errno)) ||
        !(role.is_header ? stay_together(second, file) : stay_together(file, second));
    return file->is_explained ? NULL : file->companion->stream;
}

static bool close_stream(const output_file *file) {
    if (file->stream != stdout)
        return !file->stream || fclose(file->stream) == 0;
    const bool ok = fflush(stdout) == 0 && !ferror(stdout);
    clearerr(stdout);
    return ok;
}

bool output_close(output_file *file, bool written) {
    output_file *const each[SLOTS] = {[MAIN_FILE] = file, [COMPANION] = file->companion};
    const int count = file->companion ? SLOTS : 1;
    if (!written && !file->is_explained)
        unwritable(file->path, errno);
    for (int slot = 0; slot < count; slot++)
        if (!close_stream(each[slot]) && written)
            written = unwritable(each[slot]->path, errno);
    /* An interrupt must not come between the two names. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    for (int slot = count; slot-- > 0;) {
        output_file *one = each[slot];
        if (written && one->temporary && rename(one->temporary, one->target) != 0)
            written = unwritable(one->path, errno);
        if (!written && one->temporary)
            unlink(one->temporary);
        unfinished[slot] = NULL;
        free(one->temporary);
        free(one->target);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(file->companion);
    return written;
}
