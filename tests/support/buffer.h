/* A grid laid out as a caller might hold it, in host or device memory, with guard bytes round it
 * and in every gap. */
#ifndef TESTS_BUFFER_H
#define TESTS_BUFFER_H

#include "support/grid.h"

typedef enum layout {
    PACKED,     /* no strides given, and a well aligned base */
    STRIDED,    /* packed, with its strides spelled out and a base aligned only to the type */
    PITCHED,    /* rows and slices padded by a few values */
    ALIGNED,    /* base and rows aligned as a texture unit likes them */
    PLANAR,     /* channels slowest */
    FLIPPED,    /* every stride negative */
    BOTTOM_UP,  /* only the last axis reversed */
    SUBVIEW,    /* some channels of every other element of a larger array */
    TRANSPOSED, /* x slowest */
    MISALIGNED, /* base and rows at odd bytes; PITCHED in device memory */
    LAYOUTS,
    BROADCAST /* the last axis has stride 0, so the grid must not vary along it */
} layout;

/* Host memory only: an unreadable page in place of the guard bytes on one side. */
typedef enum fence { NO_FENCE, FENCE_AFTER, FENCE_BEFORE } fence;

typedef struct placement {
    layout layout;
    atx_memory memory;
    fence fence;
} placement;

typedef struct buffer {
    atx_array array; /* for the library */
    grid shape;
    int64_t stride[ATX_MAX_RANK], channel_stride;
    unsigned char *block; /* the array and its guards; for device memory, a copy */
    size_t block_bytes, origin;
    uint64_t device_block;
    void *mapping;
    size_t mapping_bytes;
} buffer;

/* If the grid has no bytes, the elements hold guard bytes too. */
buffer buffer_create(const grid *g, placement where);
/* An output of the grid's shape: it holds only guard bytes. */
buffer buffer_blank(grid shape, placement where);
void buffer_write(buffer *b, const grid *g);
/* Returns the elements, and checks every other byte. It waits for no stream but the null one. */
grid buffer_read(buffer *b);
/* Checks that every byte is still a guard byte. */
bool buffer_check_blank(buffer *b);
void buffer_free(buffer *b);

/* Adds to the context. */
void placement_describe(placement where);

#endif
