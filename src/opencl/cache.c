#include "opencl/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_FILE ((off_t)1 << 30)

/* A file is the digest of its key and content, and then the content. */
static atx_digest seal_of(atx_digest key, const char *content, size_t bytes) {
    atx_digest_add(&key, content, bytes);
    return key;
}

static void mix(atx_digest *digest, uint64_t word) {
    uint64_t *state = digest->word;
    state[0] = (state[0] ^ word) * 0x9e3779b97f4a7c15U + state[1];
    state[0] ^= state[0] >> 29;
    state[1] = (state[1] + state[0]) * 0xbf58476d1ce4e5b9U + 1;
    state[1] ^= state[1] >> 32;
}

void atx_digest_add(atx_digest *digest, const void *bytes, size_t count) {
    for (size_t at = 0; at < count; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at,
               count - at < sizeof word ? count - at : sizeof word);
        mix(digest, word);
    }
    mix(digest, count);
}

char *atx_cache_folder(void) {
    static const struct {
        const char *variable, *below;
    } places[] = {{"ANYTEX_CACHE", ""}, {"XDG_CACHE_HOME", "/anytex"}, {"HOME", "/.cache/anytex"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *value = secure_getenv(places[i].variable);
        char *folder = NULL;
        if (value && value[0] != '\0')
            return strcmp(value, "off") != 0 &&
                           asprintf(&folder, "%s%s", value, places[i].below) > 0
                       ? folder
                       : NULL;
    }
    return NULL;
}

static bool path_of(const char *folder, atx_digest key, const char *suffix, char *path) {
    return folder && snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 ".program%s", folder,
                              key.word[0], key.word[1], suffix) < PATH_MAX;
}

static char *read_sealed(int file, atx_digest key, size_t *bytes) {
    struct stat facts;
    atx_digest seal;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        facts.st_size <= (off_t)sizeof seal || facts.st_size > LARGEST_FILE)
        return NULL;
    *bytes = (size_t)facts.st_size - sizeof seal;
    char *content = malloc(*bytes);
    if (content && read(file, &seal, sizeof seal) == sizeof seal &&
        read(file, content, *bytes) == (ssize_t)*bytes) {
        const atx_digest expected = seal_of(key, content, *bytes);
        if (memcmp(&seal, &expected, sizeof seal) == 0)
            return content;
    }
    free(content);
    return NULL;
}

char *atx_cache_load(const char *folder, atx_digest key, size_t *bytes) {
    char path[PATH_MAX];
    const int file =
        path_of(folder, key, "", path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return NULL;
    char *content = read_sealed(file, key, bytes);
    close(file);
    return content;
}

static void make_parents(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

/* The file appears whole or not at all, so processes can share the folder. */
void atx_cache_store(const char *folder, atx_digest key, const char *content, size_t bytes) {
    char path[PATH_MAX], temporary[PATH_MAX];
    if (!path_of(folder, key, "", path) || !path_of(folder, key, "-XXXXXX", temporary))
        return;
    make_parents(path);
    const int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return;
    const atx_digest seal = seal_of(key, content, bytes);
    const bool written = write(file, &seal, sizeof seal) == sizeof seal &&
                         write(file, content, bytes) == (ssize_t)bytes;
    if (close(file) != 0 || !written || rename(temporary, path) != 0)
        unlink(temporary);
}
