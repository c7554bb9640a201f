/* An array that owns its memory: what a file is read into and written from. */
#ifndef ANYTEX_CLI_GRID_H
#define ANYTEX_CLI_GRID_H

#include "report.h"

#include <stddef.h>

/* How a grid's channels were told apart from its axes. */
typedef enum grid_axes {
    AXES_FROM_FORMAT,  /* the format says, as PNG does */
    AXES_ALL_SPATIAL,  /* the format does not say, and the last axis was taken as x */
    AXES_CHANNELS_LAST /* the format does not say, and the last axis was taken as the channels */
} grid_axes;

typedef struct grid {
    atx_array array; /* its channels and strides are always filled in */
    grid_axes axes;
    void *storage; /* the allocation that holds array.data */
} grid;

/* Gives packed storage to a grid that has its type, rank, sizes and channels. `subject` names it
 * if there is no room. */
bool grid_allocate(grid *values, const char *subject);
void grid_free(grid *values);

/* The number of texels in an allocated grid. */
size_t grid_count(const grid *values);

/* One channel of texel x in a grid of rank 1, as stored: unorm8 gives 0 to 255. */
double grid_value(const grid *values, int64_t x, int64_t channel);

/* The sizes as --size takes them, such as "640x480". */
phrase grid_size_text(const grid *values);

/* The plain integer type that stores a unorm, snorm or sRGB one, and the unorm or snorm twin of a
 * plain one. Each returns any other type unchanged. */
atx_type stored_type(atx_type type);
atx_type normalized_type(atx_type type);

static inline bool host_is_little_endian(void) {
    const uint16_t one = 1;
    return *(const unsigned char *)&one == 1;
}

#endif
