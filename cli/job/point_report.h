/* The user's table of points again, as CSV, with the values after its columns. */
#ifndef ANYTEX_CLI_JOB_POINT_REPORT_H
#define ANYTEX_CLI_JOB_POINT_REPORT_H

#include "job/points.h"

/* What a row of values holds: for each layer, the channels, and then each channel's slopes. */
typedef struct value_columns {
    int64_t layers, channels;
    int slopes; /* of a channel */
} value_columns;

static inline int64_t value_columns_of_layer(const value_columns *columns) {
    return columns->channels * (1 + columns->slopes);
}

bool point_report_write(const char *path, point_list *list, const value_columns *columns,
                        const grid *values);

#endif
