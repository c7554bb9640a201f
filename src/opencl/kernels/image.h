/* Reading an image object of RANK axes through the hardware's filter, in texel coordinates. */
#ifndef ANYTEX_OPENCL_KERNELS_IMAGE_H
#define ANYTEX_OPENCL_KERNELS_IMAGE_H

__constant sampler_t atx_linear =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

#if RANK == 2
#define ATX_IMAGE __read_only image2d_t
#define ATX_FILTERED(image, x, y, z) read_imagef(image, atx_linear, (float2)(x, y))
#else
#define ATX_IMAGE __read_only image3d_t
#define ATX_FILTERED(image, x, y, z) read_imagef(image, atx_linear, (float4)(x, y, z, 0))
#endif

#endif
