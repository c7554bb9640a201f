/* For clang-tidy alone. Clang 14's own CUDA headers include this file, which CUDA 12 removed, so it
 * also supplies what they lack. */
#include <surface_indirect_functions.h>

#if __clang_major__ < 15
#define __noinline__ __attribute__((noinline))
#endif
