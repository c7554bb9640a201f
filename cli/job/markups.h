/* The comments that start one of Slicer's .fcsv files. */
#ifndef ANYTEX_CLI_JOB_MARKUPS_H
#define ANYTEX_CLI_JOB_MARKUPS_H

#include "io/csv/csv.h"

/* The world that a file says its points are in. */
typedef enum point_frame { FRAME_UNSAID, FRAME_RAS, FRAME_LPS } point_frame;

/* Reads them from a reader at its start. `columns` becomes the line that names the columns, or
 * stays NULL if this is not such a file. */
bool markups_read(csv_reader *csv, const char **columns, point_frame *frame);

#endif
