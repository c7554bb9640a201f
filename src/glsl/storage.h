/* The texture and sampler of OpenGL or Vulkan that hold a request's texels. */
#ifndef ANYTEX_GLSL_STORAGE_H
#define ANYTEX_GLSL_STORAGE_H

#include "base/text.h"
#include "glsl/request.h"

/* The type whose format the texture has. Types that have no format are held as integers. */
atx_type atx_glsl_format_type(const atx_glsl_request *request);

/* "2D", "2DArray" or "3D", as in the name of a sampler's type. */
const char *atx_glsl_dimensions(const atx_glsl_request *request);

/* Whether the hardware's address mode is that of the axis. */
bool atx_glsl_hardware_addresses(const atx_glsl_request *request, int a);

atx_glsl_details atx_glsl_details_of(const atx_glsl_request *request);

/* The same in OpenGL's names. */
void atx_glsl_describe_storage(atx_text *text, const atx_glsl_request *request);

#endif
