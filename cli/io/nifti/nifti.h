/* The parts of the NIfTI format. */
#ifndef ANYTEX_CLI_IO_NIFTI_NIFTI_H
#define ANYTEX_CLI_IO_NIFTI_NIFTI_H

#include "io/format.h"

#include <limits.h>

enum { NIFTI1_BYTES = 348, NIFTI2_BYTES = 540 };

/* The size that a header's first four bytes announce, in either byte order, or 0. */
int nifti_header_bytes(const void *start, bool *swapped);

/* Which file of a pair a name is, by its ending, which may be followed by .gz. */
typedef enum pair_part { PAIR_NEITHER, PAIR_HEADER, PAIR_DATA } pair_part;
pair_part pair_part_of(const char *path);

/* The name of the pair's other file, in the same case. */
void pair_other_name(const char *path, char other[PATH_MAX]);

/* Whether it is an .img with a plain NIfTI header beside it. */
bool is_data_of_pair(const input_file *file);

bool read_nifti(input_file *file, const read_options *options, grid *values, payload *rest);
bool can_write_nifti(const write_target *target, const grid *shape);
bool nifti_streams(const grid *shape);
bool write_nifti(output_file *file, const write_target *target, const grid *values,
                 grid_feed *feed);

#endif
