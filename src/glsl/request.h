/* The arguments of a call for GLSL, checked against what a shader can do. */
#ifndef ANYTEX_GLSL_REQUEST_H
#define ANYTEX_GLSL_REQUEST_H

#include "anytex/glsl.h"
#include "objects/sampler.h"

#define ATX_GLSL_CHANNELS 4

typedef struct atx_glsl_request {
    atx_glsl_options options; /* with a name */
    atx_array texels;         /* of one layer */
    int64_t layers;           /* of a volume, and otherwise of no meaning */
    atx_sampler sampler;      /* its borders are in `border` */
    float border[ATX_GLSL_CHANNELS];
    atx_axis axis[ATX_LOW_RANK]; /* their sizes are of no meaning */
    bool has_spline;
    bool hardware_filter;
} atx_glsl_request;

atx_status atx_glsl_request_read(const atx_array *texels, const atx_sampler *sampler,
                                 const atx_glsl_options *options, atx_glsl_request *request);

#endif
