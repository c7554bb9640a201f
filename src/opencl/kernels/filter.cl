/* For the hardware filter's self-test: replaces each point with the four channels there. */
#include "opencl/kernels/image.h"

__kernel void atx_kernel(__global float4 *points, ATX_IMAGE image) {
    const float4 at = points[get_global_id(0)];
    points[get_global_id(0)] = ATX_FILTERED(image, at.x, at.y, at.z);
}
