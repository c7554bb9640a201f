/* Sorts a header's lines: those that describe the array go to Teem, and those that say where its
 * data lie are read here. */
#include "io/nrrd/header.h"

#if ANYTEX_HAVE_NRRD

#include <errno.h>
#include <stdlib.h>

/* Teem quotes a line in its messages, whose buffer has 1024 bytes. */
enum { LONGEST_FIELD = 700, LAST_SPACE_CODE = 5 };

typedef struct sorting {
    const input_file *file;
    nrrd_header *head;
    FILE *for_teem;
    char *line;
    size_t capacity, number;
} sorting;

/* Gives it without its ending or the spaces before that. */
static bool next_line(sorting *s) {
    ssize_t length = getline(&s->line, &s->capacity, s->file->stream);
    if (length < 0)
        return false;
    while (length > 0 && strchr(" \t\r\n", s->line[length - 1]))
        length--;
    s->line[length] = '\0';
    s->number++;
    return true;
}

static bool damaged(const sorting *s, const char *why) {
    return FAIL("%s:%zu: the NRRD header is %s: '%.40s' %s", s->file->path, s->number,
                feof(s->file->stream) ? "truncated or damaged" : "damaged", s->line, why);
}

static bool read_count(const sorting *s, const char *text, int64_t least, int64_t *count) {
    char *end;
    *count = strtoll(text, &end, 10);
    return (end > text && !*end && *count >= least) || damaged(s, "needs a count");
}

/* The names of a list fill the rest of the header. */
static bool read_data_names(sorting *s, const char *text) {
    nrrd_storage *storage = &s->head->storage;
    if (storage->names)
        return damaged(s, "comes twice");
    size_t bytes;
    FILE *names = open_memstream(&storage->names, &bytes);
    const bool is_list = strcmp(text, "LIST") == 0 || strncmp(text, "LIST ", 5) == 0;
    if (names && !is_list)
        fputs(text, names);
    for (; names && is_list && next_line(s); storage->listed += *s->line != '\0')
        if (*s->line)
            fwrite(s->line, 1, strlen(s->line) + 1, names);
    if (!names || fclose(names) != 0)
        return FAIL("%s: not enough memory to read it", s->file->path);
    return *storage->names || FAIL("%s: the NRRD header names no data file", s->file->path);
}

static bool describes_array(int field) {
    static const int used[] = {
        nrrdField_type,         nrrdField_block_size,      nrrdField_dimension,
        nrrdField_sizes,        nrrdField_kinds,           nrrdField_spacings,
        nrrdField_axis_mins,    nrrdField_centers,         nrrdField_units,
        nrrdField_space,        nrrdField_space_dimension, nrrdField_space_directions,
        nrrdField_space_origin, nrrdField_space_units,     nrrdField_endian,
        nrrdField_encoding,     nrrdField_axis_maxs};
    for (size_t i = 0; i < sizeof used / sizeof *used; i++)
        if (used[i] == field)
            return true;
    return false;
}

static bool sort_line(sorting *s) {
    const char *colon = strchr(s->line, ':'), *pair = strstr(s->line, ":=");
    if (strncmp(s->line, NRRD_SPACE_KEY, strlen(NRRD_SPACE_KEY)) == 0) {
        const long code = strtol(s->line + strlen(NRRD_SPACE_KEY), NULL, 10);
        s->head->space = code > 0 && code <= LAST_SPACE_CODE ? (int)code : 0;
    }
    if (s->line[0] == '#' || (pair && pair == colon))
        return true;
    phrase name = {""};
    phrase_add(&name, "%.*s", colon ? (int)(colon - s->line) : 0, s->line);
    const int field = airEnumVal(nrrdField, name.text);
    if (!colon || field == nrrdField_unknown)
        return pair || damaged(s, "is not a field");
    const char *text = colon + 1 + strspn(colon + 1, " \t");
    switch (field) {
    case nrrdField_data_file: return read_data_names(s, text);
    case nrrdField_line_skip: return read_count(s, text, 0, &s->head->storage.line_skip);
    case nrrdField_byte_skip: return read_count(s, text, -1, &s->head->storage.byte_skip);
    default: break;
    }
    if (!describes_array(field))
        return true;
    fprintf(s->for_teem, "%s: %s\n", name.text, text);
    return strlen(text) <= LONGEST_FIELD || damaged(s, "is too long");
}

static bool sort_lines(sorting *s) {
    if (!next_line(s))
        return FAIL("%s: cannot read it: %s", s->file->path, strerror(errno));
    fputs("NRRD0005\n", s->for_teem);
    bool has_blank_line = false;
    while (!has_blank_line && next_line(s)) {
        has_blank_line = !*s->line;
        if (!has_blank_line && !sort_line(s))
            return false;
    }
    fputs("\n", s->for_teem);
    return has_blank_line || s->head->storage.names ||
           FAIL("%s: the file is truncated: it ends inside its header, and names no data file",
                s->file->path);
}

/* The last of Teem's lines, which each start "[nrrd] function: ", is nearest to the cause. */
static bool refused(const char *path) {
    char *message = biffGetDone(NRRD);
    size_t length = strlen(message);
    while (length > 0 && message[length - 1] == '\n')
        message[--length] = '\0';
    const char *last = strrchr(message, '\n'), *cause = strstr(last ? last : message, ": ");
    report("%s: the NRRD header is damaged: %s", path, cause ? cause + 2 : message);
    free(message);
    return false;
}

static bool take_encoding(const char *path, const NrrdIoState *io, nrrd_storage *storage) {
    const NrrdEncoding *const encodings[] = {[ENCODING_RAW] = nrrdEncodingRaw,
                                             [ENCODING_GZIP] = nrrdEncodingGzip,
                                             [ENCODING_BZIP2] = nrrdEncodingBzip2,
                                             [ENCODING_ASCII] = nrrdEncodingAscii,
                                             [ENCODING_HEX] = nrrdEncodingHex};
    storage->swapped = io->encoding->endianMatters &&
                       io->endian == (host_is_little_endian() ? airEndianBig : airEndianLittle);
    for (storage->encoding = ENCODING_RAW; storage->encoding <= ENCODING_HEX; storage->encoding++)
        if (io->encoding == encodings[storage->encoding])
            return true;
    return FAIL("%s: its encoding, %s, is not read; save it as raw or gzip", path,
                io->encoding->name);
}

static bool parse(const char *path, char *text, size_t bytes, nrrd_header *head) {
    FILE *stream = fmemopen(text, bytes, "r");
    NrrdIoState *io = nrrdIoStateNew();
    head->fields = nrrdNew();
    nrrdStateVerboseIO = 0;
    bool ok = (stream && io && head->fields) || FAIL("%s: not enough memory to read it", path);
    if (ok) {
        io->skipData = AIR_TRUE;
        ok = nrrdRead(head->fields, stream, io) ? refused(path)
                                                : take_encoding(path, io, &head->storage);
    }
    if (io)
        nrrdIoStateNix(io);
    if (stream)
        fclose(stream);
    return ok;
}

bool nrrd_header_read(const input_file *file, nrrd_header *head) {
    char *text = NULL;
    size_t bytes = 0;
    *head = (nrrd_header){0};
    sorting s = {.file = file, .head = head, .for_teem = open_memstream(&text, &bytes)};
    bool ok = !s.for_teem || sort_lines(&s);
    if ((!s.for_teem || fclose(s.for_teem) != 0) && ok)
        ok = FAIL("%s: not enough memory to read it", file->path);
    ok = ok && parse(file->path, text, bytes, head);
    free(s.line);
    free(text);
    return ok;
}

void nrrd_header_free(nrrd_header *head) {
    nrrdNuke(head->fields);
    free(head->storage.names);
}

#endif
