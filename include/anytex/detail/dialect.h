/* What differs between the languages that compile the shared arithmetic: C, C++, CUDA and NVRTC.
 * Nothing under detail/ is part of the interface. */
#ifndef ANYTEX_DETAIL_DIALECT_H
#define ANYTEX_DETAIL_DIALECT_H

#include "anytex/constants.h"

#if defined(__CUDACC__)
#define ATX_FN static __device__ __forceinline__
#define ATX_APART static __device__ __noinline__
#define ATX_COLD ATX_APART
#define ATX_UNROLL _Pragma("unroll")
#define ATX_ROLLED _Pragma("unroll 1")
#else
#include <math.h>
#include <string.h>
#define ATX_FN static inline __attribute__((always_inline, unused))
#define ATX_APART static __attribute__((noinline, unused))
#define ATX_COLD static __attribute__((noinline, cold, unused))
#if defined(__clang__)
#define ATX_UNROLL /* it unrolls once a count is known, and a count given here would come too soon \
                    */
#else
#define ATX_UNROLL _Pragma("GCC unroll 24")
#endif
#define ATX_ROLLED _Pragma("GCC unroll 1")
#endif

#define ATX_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

typedef unsigned char atx_u8;
typedef unsigned short atx_u16;
typedef int atx_i32;
typedef unsigned atx_u32;
typedef long long atx_i64;
typedef unsigned long long atx_u64;
typedef float atx_f32;
typedef double atx_f64;

#endif
