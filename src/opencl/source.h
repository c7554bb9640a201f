/* Source text for OpenCL's compilers, which are given no files. */
#ifndef ANYTEX_OPENCL_SOURCE_H
#define ANYTEX_OPENCL_SOURCE_H

#include <stdbool.h>
#include <stdio.h>

/* Text that is being written. */
typedef struct atx_text {
    FILE *out; /* NULL if there was no memory */
    char *characters;
    size_t length;
} atx_text;

bool atx_text_open(atx_text *text);
__attribute__((format(printf, 2, 3))) void atx_text_add(atx_text *text, const char *format, ...);

/* The characters, to be freed; NULL if there was no memory. */
char *atx_text_close(atx_text *text);

/* The source with each embedded file that it includes in that line's place, likewise. */
char *atx_source_expanded(const char *source);

#endif
