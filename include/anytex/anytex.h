/* Anytex: textures for compute code. This is the host interface; docs/c-api.md is its guide.
 *
 * Descriptors start with their own size and take zero as each default. Fill one with its macro
 * (C) or its init function (C++ and FFIs). The library keeps no pointer to a descriptor.
 * Axis 0 is x, the fastest in a packed array.
 *
 * A call that fails returns a status other than ATX_OK, leaves a message in atx_last_error(), sets
 * any handle that it would have made to NULL, and changes nothing else. The exceptions are a
 * cancelled call, a fault of the GPU and ATX_ERROR_NO_MEMORY, which may leave an output or an
 * update part-done. After the last of these, the call may be repeated.
 *
 * Any call may come from any thread, and many threads may sample one texture. Updating an image
 * while it is being read needs ordering by the caller. Handles may be released in any order. */
#ifndef ANYTEX_ANYTEX_H
#define ANYTEX_ANYTEX_H

#include <stdint.h>

#include "anytex/constants.h"

#define ATX_VERSION_MAJOR 0
#define ATX_VERSION_MINOR 2
#define ATX_VERSION_PATCH 0

#if defined(__GNUC__) && !defined(_WIN32)
#define ATX_API __attribute__((visibility("default")))
#else
#define ATX_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors and names ---- */

typedef int atx_status;
enum {
    ATX_OK,
    ATX_ERROR_ARGUMENT,    /* the call is wrong */
    ATX_ERROR_UNSUPPORTED, /* the call has a meaning, but is not implemented, or not here or now */
    ATX_ERROR_NO_MEMORY,
    ATX_ERROR_NO_DEVICE, /* no such device, or it does not work */
    ATX_ERROR_DEVICE,    /* the driver reported a failure */
    ATX_ERROR_CANCELLED  /* a callback asked to stop */
};

/* The message of this thread's latest failure: the field, its value and the remedy. Never NULL. */
ATX_API const char *atx_last_error(void);

/* The failures that a caller may want to handle apart from others of their status. */
typedef int atx_cause;
enum {
    ATX_CAUSE_OTHER,
    ATX_CAUSE_SPLINE_TEXEL,  /* a texel is NaN, infinite or too large for the filter spline */
    ATX_CAUSE_FORMULA_COORDS /* a formula in the default coords seems to give indices */
};

/* A span of a message that is in C's terms, which a binding replaces with its language's. */
typedef int atx_span_kind;
enum {
    ATX_SPAN_PREFIX, /* "sampler.", "options." or "atx_", before a name */
    ATX_SPAN_AXIS,   /* `value` is an axis of the texture, where x is 0 */
    ATX_SPAN_INDEX,  /* `value` is any other subscript, from 0 */
    ATX_SPAN_TEXEL   /* the details' `texel` and `channel`, as in "(4, 2), channel 0" */
};
typedef struct atx_span {
    int64_t value;
    atx_span_kind kind;
    int32_t start, length; /* in bytes */
} atx_span;

#define ATX_MAX_SPANS 16
typedef struct atx_error_details {
    atx_cause cause;
    int32_t span_count;
    atx_span span[ATX_MAX_SPANS]; /* in order, and none overlaps another */
    /* With ATX_CAUSE_SPLINE_TEXEL, the texel's index on each axis, x first and any layer last. */
    int64_t texel[ATX_MAX_RANK], channel;
} atx_error_details;

/* What a program may rely on about that failure, as a message's wording may change. Never NULL.
 * Like the message, it is the library's memory, and holds until this thread's next call. */
ATX_API const atx_error_details *atx_last_error_details(void);

/* The version of the loaded library, such as "0.2.0". */
ATX_API const char *atx_version(void);

/* A value's name ("u8", "mirror-101"), or NULL if there is no such value. Values count up from 0.
 */
ATX_API const char *atx_type_name(atx_type type);
ATX_API const char *atx_order_name(atx_order order);
ATX_API const char *atx_filter_name(atx_filter filter);
ATX_API const char *atx_address_name(atx_address address);
ATX_API const char *atx_ties_name(atx_ties ties);
ATX_API const char *atx_ends_name(atx_ends ends);
ATX_API const char *atx_missing_name(atx_missing missing);
ATX_API const char *atx_coords_name(atx_coords coords);
ATX_API const char *atx_precision_name(atx_precision precision);

/* The bytes in one channel of this type, or in a packed texel; 0 if there is no such type. */
ATX_API int32_t atx_type_size(atx_type type);

/* The channels that an order or a packed type stores, or 0 if they take any number. */
ATX_API int32_t atx_format_channels(atx_type type, atx_order order);

/* ---- Devices ---- */

typedef struct atx_device atx_device;

typedef struct atx_device_details {
    uint32_t struct_size;
    int32_t available;     /* 0 for a device that cannot be used, or a back end that has none */
    int32_t threads;       /* the default for a CPU device; 0 for a GPU */
    char name[36];         /* "cpu", "cuda:0"; the back end's name if it has no device */
    char description[256]; /* the hardware, and why it is not available if it is not */
} atx_device_details;
#define ATX_DEVICE_DETAILS() ((atx_device_details){.struct_size = sizeof(atx_device_details)})

/* Opens "cpu", "cuda:N" or "opencl:N", where N is 0 if left out; or "auto" or NULL: the device that
 * ANYTEX_DEVICE names, else a GPU that works under CUDA, else one that does every job under OpenCL,
 * else the CPU. Opening the CPU reads ANYTEX_ISA, ANYTEX_NUM_THREADS, the calling thread's CPU
 * affinity and a container's CPU quota. */
ATX_API atx_status atx_device_open(const char *name, atx_device **device);
ATX_API void atx_device_release(atx_device *device);
ATX_API atx_status atx_device_info(const atx_device *device, atx_device_details *details);

/* Describes entry 0, 1, ... of this machine's devices; past the last, ATX_ERROR_NO_DEVICE. */
ATX_API atx_status atx_device_list(int32_t index, atx_device_details *details);

/* ---- Arrays: the caller's memory ---- */

typedef int atx_memory;
enum { ATX_HOST, ATX_DEVICE };

/* Channel c of element (x, y, ...) is at data + x * stride[0] + y * stride[1] + ... +
 * c * channel_stride. If every stride and channel_stride are zero, the array is packed: channels
 * first, then x, then y. Otherwise each means what it says, so a zero repeats one element;
 * as that is seldom meant of channel_stride, it needs `strided`.
 * Device memory must be aligned to the size of its type; host memory need not be. */
typedef struct atx_array {
    uint32_t struct_size;
    atx_type type;     /* default f32 */
    void *data;        /* the element at index 0 on every axis */
    atx_memory memory; /* default host */
    int32_t rank;
    int64_t channels; /* as stored; default those of the order or packed type, else 1 */
    int64_t size[ATX_MAX_RANK];
    int64_t stride[ATX_MAX_RANK]; /* bytes, of either sign */
    int64_t channel_stride;       /* 0 for a packed type */
    atx_order order;              /* of texels and results; default as stored */
    int32_t strided;              /* 1 if every stride means what it says, even as zeros */
} atx_array;
#define ATX_ARRAY(...) ((atx_array){.struct_size = sizeof(atx_array), __VA_ARGS__})

/* A box within a larger grid, for work done in chunks. */
typedef struct atx_part {
    uint32_t struct_size;
    int32_t rank;
    int64_t offset[ATX_MAX_RANK]; /* where the box starts */
    int64_t size[ATX_MAX_RANK];   /* default: the size of the image or array that it describes */
    int64_t whole[ATX_MAX_RANK];  /* the size of the larger grid */
} atx_part;
#define ATX_PART(...) ((atx_part){.struct_size = sizeof(atx_part), __VA_ARGS__})

/* Whether an output texel is the mean over the area that it covers. nearest is never averaged. */
typedef int atx_antialias;
enum {
    ATX_ANTIALIAS_DEFAULT, /* on for a resize, and off for a warp */
    ATX_ANTIALIAS_ON,
    ATX_ANTIALIAS_OFF
};

/* How one call runs. NULL stands for all the defaults. */
typedef struct atx_options {
    uint32_t struct_size;
    int32_t threads; /* CPU: at most this many; default the device's */
    void *stream;    /* a CUDA stream or an OpenCL queue; default the null stream, or the device's
                        queue */
    const atx_part *source_part; /* the texture is this part of a larger source */
    const atx_part *output_part; /* warp and resize: the output is this part of a larger one */
    int32_t deterministic;       /* adjoint: 1 for the same bits from run to run */
    atx_antialias antialias;
    /* CPU batch calls: asked on the caller's thread between pieces of work. A result other than 0
     * ends the call with ATX_ERROR_CANCELLED and a part-written output. */
    int (*interrupted)(void *user);
    void *user;
    /* Calls at points: 1 if the last axis of the points counts the texture's layers. Each set of
     * points is then read in its own layer, and a point has no channel to name one. */
    int32_t per_layer;
    int32_t accumulate; /* adjoint: 1 to add to the texels, and not replace them */
} atx_options;
#define ATX_OPTIONS(...) ((atx_options){.struct_size = sizeof(atx_options), __VA_ARGS__})

/* ---- Images: texel storage ---- */

typedef struct atx_image atx_image;

typedef int atx_access;
enum {
    ATX_READ_ONLY, /* the texels change only through atx_image_update */
    ATX_WRITABLE   /* kernels may store to them too, so they stay in plain memory */
};

typedef struct atx_image_options {
    uint32_t struct_size;
    atx_precision precision; /* a hint: the precision of the linear textures to come */
    void *stream;            /* a GPU's: the one on which the texels become ready */
    atx_access access;       /* default read-only */
    int32_t layered;         /* 1 if the last axis counts layers, which are never blended */
    int32_t levels;          /* mip levels, with the texels; default 1; or ATX_ALL_LEVELS */
    /* CUDA: 1 if wrapped memory is freed only in the order of the streams that use it, so that a
     * release need not wait for their work. 2 if it is freed in the order of `stream` alone, so
     * that a release waits only once another stream has used it. */
    int32_t stream_ordered;
    /* NULL to generate the levels, or one array for each after the first. Each halves the size of
     * the one before, rounding down to no less than 1. They are copied, or wrapped with the image.
     */
    const atx_array *const *level_texels;
    /* A hint: 1 if an owned image will be read at scattered points, and memory is plentiful. The
     * CPU then keeps a second copy of a volume, in bricks, which takes about 1.4 times as much. */
    int32_t scattered;
    /* The most CPU threads that generate its levels, and a new spline texture's coefficients; by
     * default the device's. */
    int32_t threads;
    /* NULL for levels that are means. Otherwise the sampler of the textures to come, whose filter
     * label and missing data the generated levels then follow. */
    const struct atx_sampler *level_sampler;
} atx_image_options;
#define ATX_IMAGE_OPTIONS(...)                                                                     \
    ((atx_image_options){.struct_size = sizeof(atx_image_options), __VA_ARGS__})

/* Copies texels of rank 1 to 8, from host or device memory, into the layout that samples fastest.
 * The copy is complete on return. `options` may be NULL. */
ATX_API atx_status atx_image_create(atx_device *device, const atx_array *texels,
                                    const atx_image_options *options, atx_image **image);

/* Uses the caller's memory in place, whatever its strides: host memory for the CPU, device memory
 * for a GPU. The caller keeps it alive, and calls atx_image_update after changing a
 * read-only one. With generated levels it reads a copy, so that every level changes at that call.
 */
ATX_API atx_status atx_image_wrap(atx_device *device, const atx_array *texels,
                                  const atx_image_options *options, atx_image **image);

/* Copies `texels`, of the image's type, rank and channels, into an owned image at `offset` (one
 * number an axis; NULL for the origin). For a wrapped image `texels` is NULL, and the call declares
 * that the memory has changed. The image's textures see the new texels, and generated levels are
 * made again. */
ATX_API atx_status atx_image_update(atx_image *image, const int64_t *offset,
                                    const atx_array *texels, const atx_options *options);

/* Copies the region at `offset` (NULL for the origin) out into `texels`. */
ATX_API atx_status atx_image_read(atx_image *image, const int64_t *offset, const atx_array *texels,
                                  const atx_options *options);

/* Gives one mip level as an image of its own, to read, update or sample. Level 0 is the image
 * itself. Release it. */
ATX_API atx_status atx_image_level(atx_image *image, int32_t level, atx_image **one);

ATX_API void atx_image_release(atx_image *image);

/* ---- Textures: an image and the rules for reading it ---- */

typedef struct atx_texture atx_texture;

typedef struct atx_sampler {
    uint32_t struct_size;
    atx_filter filter;                 /* default linear */
    atx_coords coords;                 /* default texel */
    atx_precision precision;           /* default full */
    atx_address address[ATX_MAX_RANK]; /* per axis, or ATX_EVERY_AXIS(mode); default clamp */
    double border;                     /* for every channel, in the units of the values */
    const double *channel_border;      /* if not NULL, one border value per channel instead */
    double keys_a;                     /* for keys; default -0.5, and -0.0 stands for zero */
    /* For grid coordinates, per axis: an origin and a step of either sign (default 1), or else one
     * knot for each texel, rising or falling. Knots are in host memory, and are copied. */
    double origin[ATX_MAX_RANK], step[ATX_MAX_RANK];
    const double *knots[ATX_MAX_RANK];
    int32_t anisotropy;     /* the most probes along a side of a footprint, 1 to 64; default 16 */
    atx_ties ties;          /* for nearest; default up */
    int32_t nan_is_outside; /* 1 if a NaN coordinate gives the border, where its mode has one */
    int32_t flat_ends; /* linear: 1 for a derivative of 0 at an end centre, unless a border lies
                          beside */
    int32_t degree;    /* for bspline and spline: 2 to 5; default 3 */
    int32_t lobes;     /* for lanczos: 3 or 4; default 3 */
    atx_filter axis_filter[ATX_MAX_RANK]; /* where `filter` is ATX_PER_AXIS */
    atx_ends ends[ATX_MAX_RANK];          /* for spline, per axis */
    atx_missing missing;                  /* default propagate */
    int32_t has_nodata; /* 1 if `nodata` marks missing texels, which implies skip */
    double nodata;      /* in the units of the values; also a result with no taps left */
} atx_sampler;
#define ATX_EVERY_AXIS(value)                                                                      \
    { value, value, value, value, value, value, value, value }
#define ATX_SAMPLER(...) ((atx_sampler){.struct_size = sizeof(atx_sampler), __VA_ARGS__})

/* The code that reads a texture. */
typedef int atx_path;
enum {
    ATX_PATH_NONE,
    ATX_PATH_SCALAR, /* CPU, portable code */
    ATX_PATH_AVX2,   /* CPU, vector code, as are the next two */
    ATX_PATH_AVX512,
    ATX_PATH_NEON,
    ATX_PATH_GPU_SOFTWARE,   /* GPU, plain loads */
    ATX_PATH_GATHER,         /* the texture unit fetches the taps, and the kernel blends them */
    ATX_PATH_HARDWARE_FILTER /* the texture unit blends */
};
ATX_API const char *atx_path_name(atx_path path);

/* The engine that ran a batch call, for tests and for tuning. docs/architecture.md says which runs
 * when. All give the same bits under `full`. */
typedef int atx_engine;
enum {
    ATX_ENGINE_NONE,
    ATX_ENGINE_REFERENCE,
    ATX_ENGINE_STENCIL,
    ATX_ENGINE_STAGED,
    ATX_ENGINE_FUSED,
    ATX_ENGINE_FUSED_AFFINE,
    ATX_ENGINE_CELL,
    ATX_ENGINE_TILE,
    ATX_ENGINE_TEXTURE_UNIT,
    ATX_ENGINE_LEVELS,
    ATX_ENGINE_ANTIALIAS,
    ATX_ENGINE_RESIZE,
    ATX_ENGINE_SEPARABLE,
    ATX_ENGINE_GROUPS,
    ATX_ENGINE_CHANNELS
};
ATX_API const char *atx_engine_name(atx_engine engine);

typedef struct atx_texture_details {
    uint32_t struct_size;
    atx_type type;
    int32_t rank;
    atx_path path;      /* the path that this texture takes */
    atx_path last_path; /* the path that its latest batch call but an adjoint took; none before the
                           first */
    int32_t last_fused; /* 1 if that call ran a formula compiled into its kernel */
    int64_t channels;   /* in a sample: 4 if the texels have an order */
    int64_t size[ATX_MAX_RANK];
    int64_t image_bytes; /* what the image allocated for its texels and levels */
    int64_t copy_bytes;  /* a second layout, which this texture reads; 0 if it needs none */
    char reason[256];    /* why it takes that path */
    int64_t layers;      /* 0 if the image is not layered; `rank` and `size` are those of one */
    int32_t levels;
    atx_order order;
    atx_engine last_engine; /* the fastest that did any of the call that last_path is about */
    int32_t last_passes;    /* that call's kernel launches, or its passes over the CPU's threads */
} atx_texture_details;
#define ATX_TEXTURE_DETAILS() ((atx_texture_details){.struct_size = sizeof(atx_texture_details)})

/* `sampler` may be NULL. The texture keeps its image alive, as the image does its device. */
ATX_API atx_status atx_texture_create(atx_image *image, const atx_sampler *sampler,
                                      atx_texture **texture);
ATX_API atx_status atx_texture_info(const atx_texture *texture, atx_texture_details *details);

/* Waits for the batch calls still queued on the device. NULL is ignored, as by every release. */
ATX_API void atx_texture_release(atx_texture *texture);

/* ---- Views: a texture as a plain value, for anytex/kernel.h ---- */

typedef struct atx_view atx_view;

/* The layout of atx_view that this header's kernel.h reads. */
#define ATX_VIEW_LAYOUT 2

/* The one layout that the loaded library makes, for FFIs. */
ATX_API int32_t atx_view_layout(void);

/* The bytes in a view of that layout, for FFIs, or 0 if that is not the library's layout. */
ATX_API int32_t atx_view_bytes(int32_t layout);

/* The view is valid on the texture's device for as long as the texture lives, and sees updates. */
#define atx_texture_view(texture, view) atx_texture_view_in(texture, ATX_VIEW_LAYOUT, view)
ATX_API atx_status atx_texture_view_in(const atx_texture *texture, int32_t layout, atx_view *view);

/* A view that reads the caller's memory with plain loads, and needs no device: ATX_DEVICE stands
 * for the memory of whichever GPU runs the kernel. `sampler` may be NULL, and may give a border for
 * each channel only if there are four or fewer. */
#define atx_view_from_array(texels, sampler, view)                                                 \
    atx_view_from_array_in(texels, sampler, ATX_VIEW_LAYOUT, view)
ATX_API atx_status atx_view_from_array_in(const atx_array *texels, const atx_sampler *sampler,
                                          int32_t layout, atx_view *view);

/* ---- Surfaces: a writable image as a plain value, for anytex/kernel.h ---- */

typedef struct atx_surface atx_surface;

/* The bytes in a surface of that layout, which is numbered as a view's is, or 0. */
ATX_API int32_t atx_surface_bytes(int32_t layout);

/* Refuses a read-only image. The surface is valid on the image's device for as long as the image
 * lives. The image's textures see what is stored, with no update. */
#define atx_image_surface(image, surface) atx_image_surface_in(image, ATX_VIEW_LAYOUT, surface)
ATX_API atx_status atx_image_surface_in(atx_image *image, int32_t layout, atx_surface *surface);

/* A surface over the caller's memory. It needs no device. */
#define atx_surface_from_array(texels, surface)                                                    \
    atx_surface_from_array_in(texels, ATX_VIEW_LAYOUT, surface)
ATX_API atx_status atx_surface_from_array_in(const atx_array *texels, int32_t layout,
                                             atx_surface *surface);

/* ---- Maps: from an output texel's centre to a position in the texture ---- */

typedef int atx_map_kind;
enum {
    ATX_MAP_IDENTITY,
    ATX_MAP_AFFINE,       /* matrix: rank rows of rank + 1 */
    ATX_MAP_PERSPECTIVE,  /* matrix: rank + 1 rows of rank + 1 */
    ATX_MAP_FIELD,        /* field holds positions */
    ATX_MAP_DISPLACEMENT, /* field holds d, and the position is p + d(p) */
    ATX_MAP_FORMULA,      /* formula: one expression per axis, split by commas */
    ATX_MAP_CALLBACK      /* callback; CPU only */
};
ATX_API const char *atx_map_kind_name(atx_map_kind kind);

/* Replaces `count` positions in place: positions[axis][i]. It is called from several threads at
 * once. A result other than 0 ends the warp with ATX_ERROR_CANCELLED and a part-written output. */
typedef int (*atx_map_callback)(void *user, int64_t count, double *const *positions);

typedef struct atx_map {
    uint32_t struct_size;
    atx_map_kind kind;
    const double *matrix; /* row-major */
    atx_texture *field;   /* on the same device, one channel per axis; spans the whole output.
                           * A layered one has a layer for each of the texture's. */
    const char *formula;
    atx_map_callback callback;
    void *user;
    const struct atx_map *next; /* a map applied to this one's result, or NULL */
    atx_coords coords;          /* the kind of coordinates in which this map works */
    int32_t per_layer;          /* 1 if there is a matrix for each layer, one after another */
    /* Affine, in index coordinates: 1 to round as a plain loop in float64 does, from the constant
     * and then the last axis to the first. It decides ties and edges as such code does. */
    int32_t stepwise;
    int32_t reserved; /* 0 */
} atx_map;
#define ATX_MAP(...) ((atx_map){.struct_size = sizeof(atx_map), __VA_ARGS__})

/* Finds the part of a source that one part of a warp's output reads, with no need for the texels.
 * `output` gives rank, offset, size and whole; `source` gives rank and whole, and receives offset
 * and size. The box is never empty, and is the whole source where the map allows no better. */
ATX_API atx_status atx_map_bounds(const atx_map *map, const atx_sampler *sampler,
                                  const atx_part *output, atx_part *source);

/* ---- Batch calls ----
 * With every array in device memory, a call queues its work on the stream and returns.
 * With any in host memory, it returns when the work is done. Floats are f32, f64, f16 or bf16. */

/* Reads the texture at each point. `points` is of floats, of any rank, with one channel per
 * texture axis, and one more for the layer if there are layers. `values` has the same sizes, any
 * type, and the texture's channels or an order. */
ATX_API atx_status atx_sample(atx_texture *texture, const atx_array *points,
                              const atx_array *values, const atx_options *options);

/* The same between mip levels. `lods` is of floats, with a level for each point or one for all. */
ATX_API atx_status atx_sample_lod(atx_texture *texture, const atx_array *points,
                                  const atx_array *lods, const atx_array *values,
                                  const atx_options *options);

/* The same, averaged over the footprint that derivatives give. They are floats, with rank *
 * rank channels, for each point or once for all: that of axis a along direction b is at b * rank +
 * a. */
ATX_API atx_status atx_sample_grad(atx_texture *texture, const atx_array *points,
                                   const atx_array *derivatives, const atx_array *values,
                                   const atx_options *options);

/* Fills each texel of `output` from the texture, at the position that `map` gives for its centre.
 * `output` has the texture's rank and layers, its channels or an order, and any size and type. A
 * NULL map is the identity in the sampler's coordinates, so only normalized ones stretch. */
ATX_API atx_status atx_warp(atx_texture *texture, const atx_map *map, const atx_array *output,
                            const atx_options *options);

/* As atx_sample, and also the derivatives of the filtered function, per unit of the sampler's
 * coordinates. `jacobian` is of floats, with the points' sizes and channels * rank channels:
 * channel c's derivative along axis a is at c * rank + a. `values` may be NULL. */
ATX_API atx_status atx_gradient(atx_texture *texture, const atx_array *points,
                                const atx_array *values, const atx_array *jacobian,
                                const atx_options *options);

/* The same, and the second derivatives. `hessian` is of floats, with channels * rank * rank
 * channels: channel c's along axes a and b is at (c * rank + a) * rank + b. `values` and `jacobian`
 * may be NULL.
 */
ATX_API atx_status atx_hessian(atx_texture *texture, const atx_array *points,
                               const atx_array *values, const atx_array *jacobian,
                               const atx_array *hessian, const atx_options *options);

/* The transpose of atx_sample: sets each of `texels` to the sum of the values, each times the
 * weight that the texel has at its point. `texels` is of floats, with the texture's sizes and
 * channels. The texture's own texels and its border value play no part, unless it skips
 * missing ones. */
ATX_API atx_status atx_adjoint(atx_texture *texture, const atx_array *points,
                               const atx_array *values, const atx_array *texels,
                               const atx_options *options);

/* The same for the derivatives of atx_gradient: the transpose of the map from the texels to the
 * Jacobian. `jacobian` is laid out as there. */
ATX_API atx_status atx_gradient_adjoint(atx_texture *texture, const atx_array *points,
                                        const atx_array *jacobian, const atx_array *texels,
                                        const atx_options *options);

/* The transpose of the derivatives, which takes a gradient back to the points: sets each of
 * `gradients` to the sum, over the channels, of the value times the channel's derivatives. `values`
 * and `gradients` are of floats, and `gradients` has a channel for each axis of the texture. */
ATX_API atx_status atx_point_adjoint(atx_texture *texture, const atx_array *points,
                                     const atx_array *values, const atx_array *gradients,
                                     const atx_options *options);

/* The backward pass of atx_sample: atx_adjoint into `texels` and atx_point_adjoint into
 * `gradients`, in one pass over the points where the device gains by that. Either may be NULL. */
ATX_API atx_status atx_backward(atx_texture *texture, const atx_array *points,
                                const atx_array *values, const atx_array *texels,
                                const atx_array *gradients, const atx_options *options);

/* Fills `coefficients` with those of the spline through the image, as the sampler's address modes
 * extend it. They are f32 or f64, with the image's sizes and channels, in memory that its device
 * can wrap. `sampler` may be NULL. */
ATX_API atx_status atx_prefilter(atx_image *image, const atx_sampler *sampler,
                                 const atx_array *coefficients, const atx_options *options);

/* Fills `output`, which has the texture's rank and channels and any size and type, with the whole
 * texture. The sampler gives the filter and the address modes; its coordinates play no part. */
ATX_API atx_status atx_resize(atx_texture *texture, const atx_array *output,
                              const atx_options *options);

/* ---- Descriptors without the macros ----
 * Each zeroes `size` bytes and records that size: atx_array_init(&array, sizeof array). */
ATX_API void atx_array_init(atx_array *array, uint32_t size);
ATX_API void atx_part_init(atx_part *part, uint32_t size);
ATX_API void atx_options_init(atx_options *options, uint32_t size);
ATX_API void atx_image_options_init(atx_image_options *options, uint32_t size);
ATX_API void atx_sampler_init(atx_sampler *sampler, uint32_t size);
ATX_API void atx_map_init(atx_map *map, uint32_t size);
ATX_API void atx_device_details_init(atx_device_details *details, uint32_t size);
ATX_API void atx_texture_details_init(atx_texture_details *details, uint32_t size);

#ifdef __cplusplus
}
#endif

#endif
