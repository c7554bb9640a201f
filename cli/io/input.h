/* A file that is being read. */
#ifndef ANYTEX_CLI_IO_INPUT_H
#define ANYTEX_CLI_IO_INPUT_H

#include <stdbool.h>
#include <stdio.h>

#define STANDARD_STREAM "-" /* in place of a file's name */

#define UTF8_BOM "\xEF\xBB\xBF"

enum { HEAD_BYTES = 544 }; /* enough to tell every format */

typedef struct input_file {
    const char *path;          /* for messages */
    FILE *stream;              /* it can seek, as a pipe is first read into `bytes` */
    size_t size;               /* at least 1 */
    char head[HEAD_BYTES + 1]; /* the first bytes, and then zeros */
    bool is_regular;           /* it is a file in a folder, and `path` is its name */
    char *bytes;               /* after input_load: the whole file, and then a zero byte */
    char label[1024];          /* for input_open_labelled */
} input_file;

/* Opens a file, a pipe or standard input, at its start. Close it whether or not this works. */
bool input_open(const char *path, input_file *file);

/* The same for a file that is zeroed but for the `label` that messages call it by. It must not be
 * moved. */
bool input_open_labelled(const char *path, input_file *file);

/* Reads it all into `bytes`, within the limit on memory. */
bool input_load(input_file *file);

void input_close(input_file *file);

/* Whether it starts with a string literal, which may hold zeros. */
#define INPUT_STARTS(file, literal) (memcmp((file)->head, literal, sizeof(literal) - 1) == 0)

/* The part of a path after its folder. */
const char *name_in_folder(const char *path);

/* Whether a name ends in these characters, in any case. */
bool name_ends_in(const char *path, const char *ending);

#endif
