/* Where an NRRD's data lie: after the header, or in one or more other files. */
#ifndef ANYTEX_CLI_IO_NRRD_DATA_H
#define ANYTEX_CLI_IO_NRRD_DATA_H

#include "io/nrrd/nrrd.h"

typedef struct nrrd_storage {
    const nrrd_type *type;
    file_encoding encoding;
    bool swapped;
    int64_t line_skip, byte_skip; /* in each file; a byte skip of -1 puts the data at its end */
    char *names;    /* the value of "data file", or the names of a list in turn; or NULL */
    int64_t listed; /* the names in the list */
} nrrd_storage;

/* The stored bytes of `shape`. It takes over the storage's names. NULL once a failure has been
 * reported. */
byte_source *nrrd_data_source(const input_file *header, nrrd_storage *storage, const grid *shape,
                              const read_options *options);

#endif
