/* Adds to a float that other threads may be adding to. */
#ifndef ANYTEX_DETAIL_PORT_ATOMICS_H
#define ANYTEX_DETAIL_PORT_ATOMICS_H

#include "anytex/detail/port/scalar.h"

/* These set the bits at `at` to an expression of their `old` value, by a loop of compare-and-swap.
 * An OpenCL device without 64-bit atomics must not be given a 64-bit sum that threads share. */
#if ATX_OPENCL
#define ATX_UPDATE_BY(swap, T, at, expression)                                                     \
    for (T old = swap((volatile __global T *)(at), 0, 0), seen;                                    \
         (seen = swap((volatile __global T *)(at), old, expression)) != old;)                      \
    old = seen
#define ATX_UPDATE_32(at, expression) ATX_UPDATE_BY(atomic_cmpxchg, atx_u32, at, expression)
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define ATX_UPDATE_64(at, expression) ATX_UPDATE_BY(atom_cmpxchg, atx_u64, at, expression)
#else
#define ATX_UPDATE_64(at, expression)                                                              \
    const atx_u64 old = *(__global atx_u64 *)(at);                                                 \
    *(__global atx_u64 *)(at) = expression
#endif
#elif ATX_MSVC
#define ATX_UPDATE_BY(swap, T, Signed, at, expression)                                             \
    for (T old = *(volatile T *)(at), seen;                                                        \
         (seen = (T)swap((volatile Signed *)(at), (Signed)(expression), (Signed)old)) != old;)     \
    old = seen
#define ATX_UPDATE_32(at, expression)                                                              \
    ATX_UPDATE_BY(_InterlockedCompareExchange, atx_u32, long, at, expression)
#define ATX_UPDATE_64(at, expression)                                                              \
    ATX_UPDATE_BY(_InterlockedCompareExchange64, atx_u64, atx_i64, at, expression)
#else
#define ATX_UPDATE_AS(T, at, expression)                                                           \
    typedef __typeof__((T)0) __attribute__((may_alias)) word;                                      \
    T old = __atomic_load_n((word *)(void *)(at), __ATOMIC_RELAXED);                               \
    while (!__atomic_compare_exchange_n((word *)(void *)(at), &old, expression, 1,                 \
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))                       \
    continue
#define ATX_UPDATE_32(at, expression) ATX_UPDATE_AS(atx_u32, at, expression)
#define ATX_UPDATE_64(at, expression) ATX_UPDATE_AS(atx_u64, at, expression)
#endif

ATX_FN void atx_shared_add_f32(ATX_GLOBAL char *at, atx_f32 value) {
#if ATX_CUDA && defined(__CUDACC__)
    atomicAdd((atx_f32 *)at, value);
#elif ATX_CUDA
    __asm__ volatile("red.add.f32 [%0], %1;" : : "l"(at), "f"(value) : "memory");
#else
    ATX_UPDATE_32(at, (atx_u32)atx_f32_bits(atx_f32_add(atx_f32_from_bits((atx_i32)old), value)));
#endif
}

ATX_FN void atx_shared_add_f64(ATX_GLOBAL char *at, atx_f64 value) {
#if ATX_CUDA && defined(__CUDACC__)
    atomicAdd((atx_f64 *)at, value);
#elif ATX_CUDA
    __asm__ volatile("red.add.f64 [%0], %1;" : : "l"(at), "d"(value) : "memory");
#else
    ATX_UPDATE_64(at, atx_f64_bits(atx_f64_add(atx_f64_from_bits(old), value)));
#endif
}

#endif
