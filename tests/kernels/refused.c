/* Stores through a view, each of which must fail to compile, with no help from -Werror. With no
 * macro defined the same calls take a surface, and compile. */
#include <anytex/kernel.h>

#ifdef WRONG_STORE
typedef atx_view for_one;
#else
typedef atx_surface for_one;
#endif

#ifdef WRONG_STORE_V
typedef atx_view for_four;
#else
typedef atx_surface for_four;
#endif

#ifdef WRONG_STORE_RAW
typedef atx_view for_raw;
#else
typedef atx_surface for_raw;
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define KERNEL __global__
#else
#define KERNEL
#endif

KERNEL void store(for_one one, for_four four, for_raw raw, atx_vec4 texel) {
    atx_store1(&one, 0, texel.x);
    atx_store2v(&four, 0, 0, texel);
    atx_store3_raw(&raw, ATX_F32, 4, 0, 0, 0, &texel);
}
