/* GLSL source that reads the caller's OpenGL or Vulkan texture by Anytex's rules. docs/glsl.md is
 * the guide. These calls need no device, and call neither OpenGL nor Vulkan. */
#ifndef ANYTEX_GLSL_H
#define ANYTEX_GLSL_H

#include "anytex/anytex.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NULL stands for all the defaults. */
typedef struct atx_glsl_options {
    uint32_t struct_size;
    int32_t layered;     /* 1 if the last axis of the texels counts layers */
    const char *name;    /* of the function, and the start of every other name; default "field" */
    int32_t has_binding; /* 1 if the uniform is to have `binding`, as Vulkan needs */
    int32_t binding;
    int32_t set;    /* Vulkan's descriptor set; OpenGL takes only 0 */
    int32_t slices; /* 1 if a volume is held as a 2-D array texture, which can be gathered from */
} atx_glsl_options;
#define ATX_GLSL_OPTIONS(...)                                                                      \
    ((atx_glsl_options){.struct_size = sizeof(atx_glsl_options), __VA_ARGS__})
ATX_API void atx_glsl_options_init(atx_glsl_options *options, uint32_t size);

/* Gives source that declares the uniform NAME_texels, and defines NAME, NAME_fetch and
 * NAME_gradient. `texels` gives the type, rank, channels and order. Its data is not read, and its
 * sizes may be left 0, but for the count of a volume's layers. `sampler` may be NULL. */
ATX_API atx_status atx_glsl_source(const atx_array *texels, const atx_sampler *sampler,
                                   const atx_glsl_options *options, char **source);
ATX_API void atx_glsl_release(char *source);

/* The texture and the sampler that the source expects, as each API's own constants. */
typedef struct atx_glsl_details {
    uint32_t struct_size;
    atx_type type;           /* of the numbers to upload: f32 for a spline's coefficients */
    int32_t channels;        /* of those in a texel: three are padded to four, and packed are one */
    int32_t hardware_filter; /* 1 if the sampler blends, so that its address modes matter */
    uint32_t gl_target, gl_internal_format, gl_format, gl_type;
    uint32_t gl_filter;  /* for both GL_TEXTURE_MIN_FILTER and GL_TEXTURE_MAG_FILTER */
    uint32_t gl_wrap[3]; /* S, T and R */
    int32_t vk_view_type, vk_format, vk_filter;
    int32_t vk_address_mode[3]; /* U, V and W */
} atx_glsl_details;
#define ATX_GLSL_DETAILS() ((atx_glsl_details){.struct_size = sizeof(atx_glsl_details)})
ATX_API void atx_glsl_details_init(atx_glsl_details *details, uint32_t size);

/* Takes the arguments of atx_glsl_source, and refuses what that does. */
ATX_API atx_status atx_glsl_info(const atx_array *texels, const atx_sampler *sampler,
                                 const atx_glsl_options *options, atx_glsl_details *details);

#ifdef __cplusplus
}
#endif

#endif
