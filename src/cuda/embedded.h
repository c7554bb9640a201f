/* What the build embeds in the library; see embed.cmake. */
#ifndef ANYTEX_CUDA_EMBEDDED_H
#define ANYTEX_CUDA_EMBEDDED_H

/* Each .cu file, as a fat binary. */
extern const char atx_embedded_kernels[];
extern const char atx_embedded_probes[];
extern const char atx_embedded_resize[];

/* The headers that a fused kernel includes, under the names by which it includes them. */
extern const char *const atx_embedded_header_names[];
extern const char *const atx_embedded_headers[];
extern const int atx_embedded_header_count;

#endif
