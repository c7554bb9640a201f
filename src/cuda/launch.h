/* What the host and the kernels agree on. */
#ifndef ANYTEX_CUDA_LAUNCH_H
#define ANYTEX_CUDA_LAUNCH_H

#include "shared/variant.h"

#define ATX_KIND_affine ATX_JOB_AFFINE
#define ATX_KIND_vectors ATX_ANY
#define ATX_TEXELS_f32 ATX_F32, 1, ATX_LINEAR, ATX_F32, 1
#define ATX_TEXELS_floats ATX_F32, ATX_ANY, ATX_LINEAR, ATX_F32, 0
#define ATX_TEXELS_rgba8 ATX_U8, 4, ATX_LINEAR, ATX_U8, 1
#define ATX_TEXELS_srgba8 ATX_SRGB8, 4, ATX_LINEAR, ATX_SRGB8, 1
#define ATX_TEXELS_any ATX_ANY, ATX_ANY, ATX_ANY, ATX_ANY, ATX_ANY
#define ATX_VARIANT(kind, rank, storage, texels)                                                   \
    ATX_KIND_##kind, rank, ATX_STORAGE_##storage, ATX_TEXELS_##texels

/* The built-in narrow kernels, as X(kind, rank, storage, texels). The first that fits is used. */
#define ATX_KERNELS_OF(X, kind)                                                                    \
    X(kind, 2, GATHER, f32)                                                                        \
    X(kind, 2, FILTER, f32)                                                                        \
    X(kind, 2, MEMORY, f32)                                                                        \
    X(kind, 3, GATHER, f32)                                                                        \
    X(kind, 3, FILTER, f32)                                                                        \
    X(kind, 3, MEMORY, f32)                                                                        \
    X(kind, 2, MEMORY, floats)                                                                     \
    X(kind, 2, GATHER, rgba8)                                                                      \
    X(kind, 2, FILTER, rgba8)                                                                      \
    X(kind, 2, WORDS, rgba8)                                                                       \
    X(kind, 2, GATHER, srgba8)                                                                     \
    X(kind, 2, FILTER, srgba8)                                                                     \
    X(kind, 2, WORDS, srgba8)                                                                      \
    X(kind, 2, NATIVE, f32)                                                                        \
    X(kind, 3, NATIVE, f32)                                                                        \
    X(kind, 2, NATIVE, rgba8)                                                                      \
    X(kind, 1, NATIVE, any)                                                                        \
    X(kind, 2, NATIVE, any)                                                                        \
    X(kind, 3, NATIVE, any)                                                                        \
    X(kind, 1, FILTER, any)                                                                        \
    X(kind, 1, MEMORY, any)                                                                        \
    X(kind, 2, GATHER, any)                                                                        \
    X(kind, 2, FILTER, any)                                                                        \
    X(kind, 2, MEMORY, any)                                                                        \
    X(kind, 3, GATHER, any)                                                                        \
    X(kind, 3, FILTER, any)                                                                        \
    X(kind, 3, MEMORY, any)
#define ATX_KERNELS(X) ATX_KERNELS_OF(X, affine) ATX_KERNELS_OF(X, vectors)

/* The other built-in kernels. Those of ranks 1 to 3 stand together. */
/* clang-format off */
#define ATX_PLAIN_KERNELS(X)                                                                       \
    X(general_1) X(general_2) X(general_3) X(cubic_1) X(cubic_2) X(cubic_3) X(cubic_tiles)         \
    X(lookup_1) X(lookup_2) X(lookup_3) X(lookup_any) X(table_f32) X(table_cells) X(table_f64)    \
    X(pack_cells) X(transfer_texels) X(slopes_2) X(slopes_3)
/* clang-format on */

/* A block of the tile kernel makes ATX_TILE_WIDTH x ATX_TILE_HEIGHT x depth outputs. */
#define ATX_TILE_WIDTH 16
#define ATX_TILE_HEIGHT (ATX_BLOCK_THREADS / ATX_TILE_WIDTH)
#define ATX_LONGEST_TILE 64            /* texels on an axis */
#define ATX_MOST_TILE_BYTES (63 << 10) /* with its table, what every supported GPU allows */

typedef struct atx_tile {
    atx_i32 pitch, slice; /* floats from a row, and from a slice, to the next */
    atx_i32 depth, bytes;
} atx_tile;

enum { ATX_IN_MEMORY, ATX_IN_1D, ATX_IN_2D, ATX_IN_LAYERS, ATX_IN_3D };

/* One end of a copy: memory, or a surface over a CUDA array. */
typedef struct atx_place {
    atx_grid memory;
    atx_u64 surface;
    atx_i32 offset[ATX_JOB_RANK]; /* of the copy's box, at either kind of end */
    atx_i32 kind;
} atx_place;

typedef struct atx_transfer {
    atx_place to, from;
    atx_i32 size[ATX_JOB_RANK];
    atx_i32 channels, channel_bytes;
} atx_transfer;

#endif
