/* An NRRD header, parsed. */
#ifndef ANYTEX_CLI_IO_NRRD_HEADER_H
#define ANYTEX_CLI_IO_NRRD_HEADER_H

#include "io/nrrd/data.h"

#if ANYTEX_HAVE_NRRD

#include <teem/nrrd.h>

typedef struct nrrd_header {
    Nrrd *fields; /* with no data */
    nrrd_storage storage;
    int space; /* as in a geometry */
} nrrd_header;

/* Leaves the file after the header. Free it whether or not this works. */
bool nrrd_header_read(const input_file *file, nrrd_header *head);
void nrrd_header_free(nrrd_header *head);

#endif
#endif
