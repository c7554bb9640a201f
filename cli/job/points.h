/* Lists of points, from an array or a table of text. */
#ifndef ANYTEX_CLI_JOB_POINTS_H
#define ANYTEX_CLI_JOB_POINTS_H

#include "job/point_table.h"

/* It starts zeroed, and must not be moved. */
typedef struct point_list {
    grid_reader reader;
    bool is_table;
    point_table table;
    bool in_world, is_lps;
    bool keeps_columns;
    bool has_layer; /* each point ends with its layer */
    grid points;    /* of rank 1 in f32 or f64, with a channel for each axis and any layer */
} point_list;

/* Opens the file, and settles whether its points are in the world. */
bool points_open(const arguments *args, const char *path, point_list *list);

/* Then reads them. */
bool points_read(const arguments *args, const source *input, point_list *list);

void points_free(point_list *list);

#endif
