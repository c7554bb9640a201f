/* The prefilter between arrays in device memory. */
#ifndef ANYTEX_CUDA_PREFILTER_H
#define ANYTEX_CUDA_PREFILTER_H

#include "core/spline.h"
#include "cuda/workspace.h"

/* The passes go to and fro between two arrays of one shape and type, f32 or f64. */
typedef struct atx_relay {
    atx_array latest; /* the signal, and at the end its coefficients */
    atx_array spare;
    atx_array other; /* stands in for `latest` once that is read; the same, if it may be written */
} atx_relay;

/* Queues the passes. Any channel_border is in device memory. */
atx_status atx_cuda_prefilter(const atx_workspace *w, const atx_extension *extension,
                              atx_relay *relay);

#endif
