/* The texels of a file that stores them one after another, as NIfTI, NRRD and .npy do. */
#ifndef ANYTEX_CLI_IO_PAYLOAD_H
#define ANYTEX_CLI_IO_PAYLOAD_H

#include "base/grid.h"
#include "io/bytes.h"
#include "io/input.h"

/* How they are stored, beside a shape that has their stored type. */
typedef struct payload {
    byte_source *bytes;      /* at the first item */
    input_file detached;     /* the file that they are in, if it is not the header's */
    bool swapped;            /* the byte order is not this machine's */
    bool is_64_bit;          /* the items are 64-bit integers, and the shape's type is i32 or u32 */
    double slope, intercept; /* a value is slope * item + intercept, unless the slope is 0 */
    int channel_place;       /* how many axes vary faster than the channels */
    bool reversed;           /* the last axis varies fastest, and x slowest */

    atx_type stored; /* payload_settle sets this */
} payload;

/* Checks that the file can hold the shape, and gives it the type of the values: f32 for scaled
 * items of under 64 bits. That of unscaled 64-bit integers is known only once they are read. */
bool payload_settle(payload *rest, grid *shape);

/* Such as "i16" or "u64". */
const char *payload_type_name(const payload *rest);

/* Whether each layer can be read by itself. */
bool payload_has_layers_apart(const payload *rest, const grid *shape);

/* Reads the next grid of this shape, and allocates it unless it has storage. */
bool payload_read(payload *rest, grid *values);

/* Follows the last read. */
bool payload_finish(payload *rest);

void payload_close(payload *rest);

/* Turns a packed run of 64-bit integers into 32-bit ones if all fit, else into f64 if that holds
 * them exactly. `type` comes as i32 or u32, and may become f64. */
bool narrow_integers(const char *path, void *items, size_t count, atx_type *type);

#endif
