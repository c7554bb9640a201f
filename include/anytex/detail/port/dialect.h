/* What differs between the languages that compile the shared arithmetic: C, C++, CUDA, HIP, SYCL
 * and OpenCL C, and between their compilers. Nothing under detail/ is part of the interface. */
#ifndef ANYTEX_DETAIL_PORT_DIALECT_H
#define ANYTEX_DETAIL_PORT_DIALECT_H

#include "anytex/constants.h"

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define ATX_OPENCL 1
#else
#define ATX_OPENCL 0
#endif

/* 1 in the library's own code, and 0 in a user's kernel. */
#ifndef ATX_IN_LIBRARY
#define ATX_IN_LIBRARY 0
#endif

/* NVRTC and hipRTC compile device code alone, and have no standard headers. */
#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define ATX_RTC 1
#else
#define ATX_RTC 0
#endif

/* Microsoft's compiler, alone or as nvcc's host, has none of GCC's extensions. */
#if defined(_MSC_VER) && !defined(__clang__) && !ATX_RTC
#define ATX_MSVC 1
#include <intrin.h>
#include <math.h>
#include <string.h>
#else
#define ATX_MSVC 0
#endif

/* hipcc does not include this by itself, and assert needs it in device code. */
#if defined(__HIP__) && !ATX_RTC
#include <hip/hip_runtime.h>
#endif

/* NVRTC, and nvcc on Windows, have only this spelling, which strict C lacks. */
#if defined(__CUDACC__) && (ATX_RTC || ATX_MSVC) && !defined(__asm__)
#define __asm__ asm
#endif

/* This pass of the compiler makes code for an NVIDIA GPU, or for any GPU. */
#if (defined(__CUDA_ARCH__) || defined(__NVPTX__)) && !ATX_OPENCL
#define ATX_CUDA 1
#else
#define ATX_CUDA 0
#endif
/* One for which the library has kernels of its own. */
#if ATX_CUDA || ATX_OPENCL
#define ATX_KNOWN_GPU 1
#else
#define ATX_KNOWN_GPU 0
#endif
#if ATX_KNOWN_GPU || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define ATX_ON_DEVICE 1
#else
#define ATX_ON_DEVICE 0
#endif

/* The memory that holds arrays, and that which the threads of a block share. In OpenCL C, any other
 * pointer is to a thread's own variables. */
#if ATX_OPENCL
#pragma OPENCL FP_CONTRACT OFF
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#define ATX_GLOBAL __global
#define ATX_LOCAL __local
#else
#define ATX_GLOBAL
#define ATX_LOCAL
#endif

#if ATX_OPENCL && (!defined(cl_khr_fp64) || defined(ATX_WITHOUT_DOUBLES))
#define ATX_HAS_F64 0
#else
#define ATX_HAS_F64 1
#endif

/* What a function needs in order to be callable on the host and on a GPU. */
#if defined(__CUDACC_RTC__)
#define ATX_ANYWHERE __device__
#elif defined(__CUDACC__) && ATX_MSVC
#define ATX_ANYWHERE __host__ __device__
#elif defined(__CUDACC__) || defined(__HIP__)
#define ATX_ANYWHERE __attribute__((host, device))
#else
#define ATX_ANYWHERE
#endif

#if ATX_MSVC
#define ATX_ALWAYS_INLINE __forceinline
#define ATX_NEVER_INLINE __declspec(noinline)
#define ATX_MAYBE_UNUSED
#define ATX_PURE
#else
#define ATX_ALWAYS_INLINE inline __attribute__((always_inline))
#define ATX_NEVER_INLINE __attribute__((noinline))
#define ATX_MAYBE_UNUSED __attribute__((unused))
#define ATX_PURE __attribute__((pure))
#endif

/* The library's OpenCL programs for any job define this, as they would be slow to build inline. */
#if defined(ATX_COMPACT)
#define ATX_FN static
#define ATX_NOINLINE static ATX_NEVER_INLINE
#elif defined(__OPTIMIZE__) || defined(__CUDACC__) || defined(__HIP__) || ATX_OPENCL || ATX_MSVC
#define ATX_FN static ATX_ALWAYS_INLINE ATX_ANYWHERE ATX_MAYBE_UNUSED
#define ATX_NOINLINE static ATX_NEVER_INLINE ATX_ANYWHERE ATX_MAYBE_UNUSED
#else
/* With no optimiser, inlining would copy every case of the sampler into each call. Without
 * `inline`, GCC would put every function in the object file, used or not. */
#define ATX_FN static inline ATX_MAYBE_UNUSED
#define ATX_NOINLINE ATX_FN
#endif

/* DPC++ would take minutes over loops that it is made to unroll, and AMD's compiler before LLVM 16
 * would run out of registers. */
#if ATX_CUDA || (defined(__HIP_DEVICE_COMPILE__) && __clang_major__ >= 16) ||                      \
    (ATX_OPENCL && !defined(ATX_COMPACT))
#define ATX_COLD ATX_NOINLINE
#define ATX_UNROLL _Pragma("unroll")
#define ATX_ROLLED _Pragma("unroll 1")
#elif defined(__clang__) || defined(__CUDACC__) || !defined(__OPTIMIZE__)
/* Clang unrolls once a count is known, and a count given here would come too soon. */
#define ATX_COLD ATX_NOINLINE
#define ATX_UNROLL
#define ATX_ROLLED
#else
#define ATX_COLD ATX_NOINLINE __attribute__((cold))
#define ATX_UNROLL _Pragma("GCC unroll 24")
#define ATX_ROLLED _Pragma("GCC unroll 1")
#endif

/* Clang warns of each loop that it cannot unroll because the form is not a constant. */
#if ATX_OPENCL || (ATX_ON_DEVICE && defined(__clang__) && !defined(__NVCC__))
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

/* For loops over axes or channels, in code that serves both a constant rank and an unknown one. On
 * the host, only the library meets an unknown one. */
#if ATX_KNOWN_GPU || !ATX_IN_LIBRARY
#define ATX_UNROLL_AXES ATX_UNROLL
#elif !defined(ATX_UNROLL_AXES)
#define ATX_UNROLL_AXES
#endif

#if ATX_KNOWN_GPU && !defined(__clang_analyzer__)
#define ATX_ASSUME(condition) (void)0
#elif ATX_MSVC
#define ATX_ASSUME(condition) __assume(condition)
#else
#define ATX_ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#endif

/* The length of an array that may be indexed by a variable. nvcc lets inlined arrays of one type
 * and length share their place, so with a usual length it would take others to local memory with
 * it. */
#define ATX_INDEXED(length) ((length) + 2)

/* The library itself calls fma whatever that costs. A user's build does so only if it is one
 * instruction. */
#if ATX_IN_LIBRARY || ATX_ON_DEVICE || defined(__FMA__) || defined(__ARM_FEATURE_FMA) ||           \
    defined(__FP_FAST_FMAF) || (ATX_MSVC && (defined(__AVX2__) || defined(_M_ARM64)))
#define ATX_HAS_FMA 1
#else
#define ATX_HAS_FMA 0
#endif

/* Hides where a number came from, so that a compiler cannot fuse a product into a later sum. */
#if ATX_OPENCL /* NVIDIA's fuses a caller's product into a sum that is under FP_CONTRACT OFF */
#define ATX_KEEP_UNFUSED(real)                                                                     \
    ((real) = fma(ATX_REAL(real), ATX_REAL((__typeof__(real))1), ATX_REAL((__typeof__(real))-0.0F)))
#elif ATX_CUDA || ATX_IN_LIBRARY || !ATX_HAS_FMA || ATX_MSVC /* which fuses only on request */
#define ATX_KEEP_UNFUSED(real) (void)0
#elif defined(__AMDGCN__)
#define ATX_KEEP_UNFUSED(real) __asm__("" : "+v"(real))
#elif ATX_ON_DEVICE
#define ATX_KEEP_UNFUSED(real) ((real) = *(volatile __typeof__(real) *)&(real))
#elif defined(__x86_64__)
#define ATX_KEEP_UNFUSED(real) __asm__("" : "+x"(real))
#elif defined(__aarch64__)
#define ATX_KEEP_UNFUSED(real) __asm__("" : "+w"(real))
#else
#define ATX_KEEP_UNFUSED(real) __asm__("" : "+m"(real))
#endif

#if defined(__CUDACC__) || ATX_MSVC
#define ATX_COPY memcpy
#elif ATX_OPENCL
#define ATX_COPY(to, from, bytes)                                                                  \
    for (unsigned atx_byte = 0; atx_byte < (bytes); atx_byte++)                                    \
    ((char *)(to))[atx_byte] = ((const char *)(from))[atx_byte]
#else
#define ATX_COPY __builtin_memcpy
#endif

#if ATX_MSVC
#define ATX_LIKELY(condition) (!!(condition))
#define ATX_UNLIKELY(condition) (!!(condition))
#else
#define ATX_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ATX_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#endif

typedef unsigned char atx_u8;
typedef unsigned short atx_u16;
typedef int atx_i32;
typedef unsigned atx_u32;
#if ATX_OPENCL
typedef long atx_i64;
typedef unsigned long atx_u64;
#else
typedef long long atx_i64;
typedef unsigned long long atx_u64;
#endif
typedef float atx_f32;

/* With no doubles, an integer keeps each struct's layout, and lets the float64 code compile. None
 * of that code may then run: the library refuses what would need it. */
#if !ATX_HAS_F64
typedef atx_i64 atx_f64;
#else
#if ATX_OPENCL
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef double atx_f64;
#endif

#endif
