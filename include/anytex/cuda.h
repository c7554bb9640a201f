/* Interop with a program's own CUDA code. This header needs none of CUDA's.
 * In a library built without CUDA, each call fails and says so. */
#ifndef ANYTEX_CUDA_H
#define ANYTEX_CUDA_H

#include "anytex/anytex.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Opens a device that works in the caller's CUcontext, where atx_device_open uses the primary
 * one. The context must outlive every handle made from the device. */
ATX_API atx_status atx_cuda_device_adopt(void *context, atx_device **device);

/* Gives a CUtexObject (cudaTextureObject_t) over the texture's texels with its sampler's filter,
 * coordinates, address modes and border, for tex1D, tex2D or tex3D. It lives as long as the
 * texture, and sees updates. Its results have the hardware's precision. 8- and 16-bit integers
 * read as normalized floats, and three channels as four.
 *
 * ATX_ERROR_UNSUPPORTED names what the hardware cannot express: a cubic filter; grid coordinates,
 * or index ones outside the precision texture-unit; ties or nan_is_outside; an address mode other
 * than clamp, border, and with normalized coordinates wrap and mirror; or the image's type, size or
 * pitch. */
ATX_API atx_status atx_cuda_texture_object(atx_texture *texture, uint64_t *object);

#ifdef __cplusplus
}
#endif

#endif
