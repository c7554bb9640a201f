/* The primitives of lanes.h on one lane. A vector header gives the same results lane by lane. */
#ifndef ANYTEX_DETAIL_PORT_SCALAR_H
#define ANYTEX_DETAIL_PORT_SCALAR_H

#include "anytex/detail/port/dialect.h"
#include "anytex/detail/port/lanes.h"
#include "anytex/detail/port/nvptx.h"

#if ATX_CUDA
#define ATX_ON_CUDA(cuda, host) cuda
#else
#define ATX_ON_CUDA(cuda, host) host
#endif

/* ATX_MATH(floor, f) is C's function for a width. OpenCL C goes by its arguments' type, which
 * ATX_REAL gives. */
#if ATX_OPENCL
#define ATX_ON_GPU(cuda, opencl, host) opencl
#define ATX_MATH(name, f) name
#else
#define ATX_ON_GPU(cuda, opencl, host) ATX_ON_CUDA(cuda, host)
#if (ATX_CUDA && defined(__CUDACC__)) || ATX_MSVC
#define ATX_MATH(name, f) name##f
#else
#define ATX_MATH(name, f) __builtin_##name##f
#endif
#endif
#if ATX_HAS_F64
#define ATX_REAL(a) (a)
#else
#define ATX_REAL(a) ((float)(a))
#endif

/* Before SSE4.1, x86 has no instruction that rounds, so a compiler would call the C library. */
#if !__STDC_HOSTED__ && defined(__x86_64__) && !defined(__SSE4_1__) && !ATX_ON_DEVICE
#define ATX_ROUND(name, f) atx_freestanding_##name
ATX_FN atx_f64 atx_freestanding_rint(atx_f64 a) {
    atx_f64 shifted = __builtin_fabs(a) + 0x1p52;
    __asm__("" : "+x"(shifted)); /* or fast-math would cancel the shift */
    return __builtin_fabs(a) < 0x1p52 ? __builtin_copysign(shifted - 0x1p52, a) : a;
}
ATX_FN atx_f64 atx_freestanding_floor(atx_f64 a) {
    const atx_f64 nearest = atx_freestanding_rint(a);
    return nearest > a ? nearest - 1 : nearest;
}
#else
#define ATX_ROUND ATX_MATH
#endif

/* ---- Integers ---- */

ATX_FN atx_i32 atx_i32_splat(atx_i32 a) { return a; }
ATX_FN int atx_i32_any(atx_i32 mask) { return mask != 0; }
ATX_FN atx_i32 atx_i32_select(atx_i32 mask, atx_i32 a, atx_i32 b) { return mask ? a : b; }
ATX_FN atx_i32 atx_i32_min(atx_i32 a, atx_i32 b) { return a < b ? a : b; }
ATX_FN atx_i32 atx_i32_max(atx_i32 a, atx_i32 b) { return a > b ? a : b; }
ATX_FN atx_i32 atx_i32_shift_left(atx_i32 a, int n) { return (atx_i32)((atx_u32)a << n); }
ATX_FN atx_i32 atx_i32_shift_right(atx_i32 a, int n) { return (atx_i32)((atx_u32)a >> n); }
/* A mask: 0 <= a < limit, for limit >= 0. */
ATX_FN atx_i32 atx_i32_within(atx_i32 a, atx_i32 limit) { return (atx_u32)a < (atx_u32)limit; }
/* The remainder in 0 .. period - 1. */
ATX_FN atx_i32 atx_i32_modulo(atx_i32 a, atx_i32 period) {
    atx_i32 rest = a % period;
    return rest < 0 ? rest + period : rest;
}

ATX_FN atx_i32 atx_i32_load_at(const ATX_GLOBAL atx_i32 *list, atx_i32 i) { return list[i]; }

/* For an exponent of at most 4. It has no loop, so it is a constant before any loop is unrolled. */
ATX_FN int atx_power(int base, int exponent) {
    return (exponent > 0 ? base : 1) * (exponent > 1 ? base : 1) * (exponent > 2 ? base : 1) *
           (exponent > 3 ? base : 1);
}

/* ---- Bits ---- */

#if ATX_OPENCL
#define ATX_REINTERPRET(name, To, From)                                                            \
    ATX_FN To name(From a) {                                                                       \
        const union {                                                                              \
            From from;                                                                             \
            To to;                                                                                 \
        } both = {a};                                                                              \
        return both.to;                                                                            \
    }
#else
#define ATX_REINTERPRET(name, To, From)                                                            \
    ATX_FN To name(From a) {                                                                       \
        To b;                                                                                      \
        ATX_COPY(&b, &a, sizeof b);                                                                \
        return b;                                                                                  \
    }
#endif
ATX_REINTERPRET(atx_f32_bits, atx_i32, atx_f32)
ATX_REINTERPRET(atx_f32_from_bits, atx_f32, atx_i32)
ATX_REINTERPRET(atx_f64_bits, atx_u64, atx_f64)
ATX_REINTERPRET(atx_f64_from_bits, atx_f64, atx_u64)

/* 2^k, and the k for which a / 2^k is in [1, 2), both for normal numbers. */
ATX_FN atx_f32 atx_f32_pow2(atx_i32 k) { return atx_f32_from_bits((k + 127) << 23); }
ATX_FN atx_f64 atx_f64_pow2(atx_i32 k) { return atx_f64_from_bits((atx_u64)(k + 1023) << 52); }
ATX_FN atx_i32 atx_f32_exponent(atx_f32 a) { return (atx_f32_bits(a) >> 23 & 0xff) - 127; }
ATX_FN atx_i32 atx_f64_exponent(atx_f64 a) {
    return (atx_i32)(atx_f64_bits(a) >> 52 & 0x7ff) - 1023;
}

#if ATX_OPENCL
#include "anytex/detail/port/exact_divide.h"
#endif

/* ---- Reals ----
 * fnma is c - a * b. at_most and at_least give the limit, which is a number, for a NaN. to_int
 * and round_to_int take a number that fits; float32's to_int truncates, and float64's needs a whole
 * one. signed_half is 0.5 where the mask holds and -0.5 elsewhere, with no branch to mispredict.
 * CUDA's _rn forms are never fused, whatever the compiler's flags, and nor is an fma. Its fmin of
 * doubles takes twice the instructions of a comparison and a choice. */
#define ATX_SCALAR_PRIMITIVES(T, f, cuda_op, cuda_fma, cuda_to_int)                                \
    ATX_FN T T##_splat(T a) { return a; }                                                          \
    ATX_FN T T##_add(T a, T b) { return ATX_ON_CUDA(cuda_op##add_rn(a, b), a + b); }               \
    ATX_FN T T##_sub(T a, T b) { return ATX_ON_CUDA(cuda_op##sub_rn(a, b), a - b); }               \
    ATX_FN T T##_unfused(T a) {                                                                    \
        ATX_KEEP_UNFUSED(a);                                                                       \
        return a;                                                                                  \
    }                                                                                              \
    ATX_FN T T##_mul(T a, T b) {                                                                   \
        return ATX_ON_GPU(cuda_op##mul_rn(a, b),                                                   \
                          fma(ATX_REAL(a), ATX_REAL(b), ATX_REAL((T)-0.0F)), T##_unfused(a * b));  \
    }                                                                                              \
    ATX_FN T T##_div(T a, T b) {                                                                   \
        return ATX_ON_GPU(cuda_op##div_rn(a, b), T##_exact_quotient(a, b, a / b), a / b);          \
    }                                                                                              \
    ATX_FN T T##_sqrt(T a) {                                                                       \
        return ATX_ON_GPU(cuda_op##sqrt_rn(a), T##_exact_root(a, sqrt(ATX_REAL(a))),               \
                          ATX_MATH(sqrt, f)(a));                                                   \
    }                                                                                              \
    ATX_FN T T##_fma(T a, T b, T c) {                                                              \
        return ATX_HAS_FMA ? ATX_ON_CUDA(cuda_fma, ATX_MATH(fma, f))(ATX_REAL(a), ATX_REAL(b),     \
                                                                     ATX_REAL(c))                  \
                           : (T)((atx_f64)a * b + c);                                              \
    }                                                                                              \
    ATX_FN T T##_fnma(T a, T b, T c) { return T##_fma(-a, b, c); }                                 \
    ATX_FN T T##_neg(T a) { return -a; }                                                           \
    ATX_FN T T##_abs(T a) { return ATX_MATH(fabs, f)(ATX_REAL(a)); }                               \
    ATX_FN T T##_floor(T a) { return (T)ATX_ROUND(floor, f)(ATX_REAL(a)); }                        \
    ATX_FN T T##_rint(T a) { return (T)ATX_ROUND(rint, f)(ATX_REAL(a)); }                          \
    ATX_FN T T##_at_most(T a, T limit) {                                                           \
        return ATX_ON_GPU(sizeof a == 4 ? ATX_MATH(fmin, f)(a, limit)                              \
                          : a < limit   ? a                                                        \
                                        : limit,                                                     \
                          fmin(ATX_REAL(a), ATX_REAL(limit)), a < limit ? a : limit);              \
    }                                                                                              \
    ATX_FN T T##_at_least(T a, T limit) {                                                          \
        return ATX_ON_GPU(sizeof a == 4 ? ATX_MATH(fmax, f)(a, limit)                              \
                          : a > limit   ? a                                                        \
                                        : limit,                                                     \
                          fmax(ATX_REAL(a), ATX_REAL(limit)), a > limit ? a : limit);              \
    }                                                                                              \
    ATX_FN atx_i32 T##_lt(T a, T b) { return a < b; }                                              \
    ATX_FN atx_i32 T##_le(T a, T b) { return a <= b; }                                             \
    ATX_FN atx_i32 T##_eq(T a, T b) { return a == b; }                                             \
    ATX_FN atx_i32 T##_is_nan(T a) { return !T##_eq(a, a); }                                       \
    ATX_FN T T##_select(atx_i32 mask, T a, T b) { return mask ? a : b; }                           \
    ATX_FN T T##_signed_half(atx_i32 mask) {                                                       \
        return ATX_ON_DEVICE ? (T)(mask ? 0.5F : -0.5F) : (T)mask - (T)0.5F;                       \
    }                                                                                              \
    ATX_FN atx_i32 T##_to_int(T a) { return (atx_i32)a; }                                          \
    ATX_FN atx_i32 T##_round_to_int(T a) {                                                         \
        return ATX_ON_GPU(cuda_to_int(a), convert_int_rte(a), (atx_i32)T##_rint(a));               \
    }                                                                                              \
    ATX_FN T T##_from_int(atx_i32 a) { return (T)a; }                                              \
    ATX_FN T T##_from_f32(atx_f32 a) { return (T)a; }                                              \
    ATX_FN T T##_from_f64(atx_f64 a) { return (T)a; }                                              \
    ATX_FN atx_f32 T##_to_f32(T a) { return (atx_f32)a; }                                          \
    ATX_FN atx_f64 T##_to_f64(T a) { return (atx_f64)a; }

ATX_SCALAR_PRIMITIVES(atx_f32, f, __f, __fmaf_rn, __float2int_rn)
ATX_SCALAR_PRIMITIVES(atx_f64, , __d, __fma_rn, __double2int_rn)

ATX_FN atx_f32 atx_f32_nan(void) { return atx_f32_from_bits(0x7fc00000); }

ATX_FN void atx_f64_load_two_at(const ATX_GLOBAL atx_f64 *list, atx_i32 i, atx_f64 *two) {
    two[0] = list[i];
    two[1] = list[i + 1];
}

/* The numbers of one row of a table whose rows have that length, a multiple of four. */
#define ATX_LOAD_TABLE_ROW(T)                                                                      \
    ATX_FN void T##_load_table_row(const ATX_GLOBAL char *table, atx_i32 row, int length,          \
                                   T to[]) {                                                       \
        ATX_UNROLL                                                                                 \
        for (int i = 0; i < length; i++)                                                           \
            to[i] = ((const ATX_GLOBAL T *)table)[(atx_i64)row * length + i];                      \
    }
ATX_LOAD_TABLE_ROW(atx_f32)
ATX_LOAD_TABLE_ROW(atx_f64)

/* Rounds a float64 that the host stored. A device with no doubles has only its bits. */
ATX_FN atx_f32 atx_f32_from_stored(atx_f64 a) {
#if ATX_HAS_F64
    return (atx_f32)a;
#else
    const int exponent = (int)(a >> 52 & 0x7ff);
    const long digits = a & 0xfffffffffffffL;
    const float size = ldexp(convert_float_rte(digits | 1L << 52), exponent - 1075);
    return exponent == 0x7ff && digits ? atx_f32_nan() : a < 0 ? -size : size;
#endif
}

/* By how much `product`, which is a * b rounded, exceeds the exact one. Without FMA, float64 finds
 * that from the halves of each factor, whose products are exact. */
ATX_FN atx_f32 atx_f32_excess(atx_f32 a, atx_f32 b, atx_f32 product) {
    return atx_f32_fnma(a, b, product);
}
ATX_FN atx_f64 atx_f64_excess(atx_f64 a, atx_f64 b, atx_f64 product) {
    if (ATX_HAS_FMA)
        return atx_f64_fnma(a, b, product);
    const atx_f64 a_high = atx_f64_from_bits(atx_f64_bits(a) >> 27 << 27), a_low = a - a_high;
    const atx_f64 b_high = atx_f64_from_bits(atx_f64_bits(b) >> 27 << 27), b_low = b - b_high;
    return product - a_high * b_high - a_low * b_high - a_high * b_low - a_low * b_low;
}

/* from_int for |a| < 2^22. A GPU converts at an eighth of the rate at which it adds. */
ATX_FN atx_f32 atx_f32_from_small(atx_i32 a) {
    return ATX_KNOWN_GPU ? atx_f32_sub(atx_f32_from_bits(0x4b400000 + a), 0x1.8p23F) : (atx_f32)a;
}
ATX_FN atx_f64 atx_f64_from_small(atx_i32 a) { return (atx_f64)a; }

/* floor for 0 <= a < 2^31. Plain x86-64 has no instruction for floor. */
ATX_FN atx_f32 atx_f32_floor_positive(atx_f32 a) {
#if defined(__x86_64__) && !defined(__SSE4_1__) && !ATX_ON_DEVICE
    return (atx_f32)(atx_i32)a;
#else
    return atx_f32_floor(a);
#endif
}

#if ATX_CUDA
/* from_small for one byte of a word, in one permute and one addition. */
ATX_FN atx_f32 atx_f32_from_byte(atx_u32 word, int byte) {
    atx_i32 bits;
    __asm__("prmt.b32 %0, 0x4b400000, %1, %2;" : "=r"(bits) : "r"(word), "r"(0x3214 + byte));
    return atx_f32_sub(atx_f32_from_bits(bits), 0x1.8p23F);
}
#elif ATX_OPENCL
ATX_FN atx_f32 atx_f32_from_byte(atx_u32 word, int byte) {
    return atx_f32_sub(atx_f32_from_bits((atx_i32)(0x4b400000 | (word >> 8 * byte & 0xff))),
                       0x1.8p23F);
}
#endif

/* ---- Half precision, in the low 16 bits of an integer ---- */

#if ATX_CUDA
ATX_FN atx_f32 atx_f32_from_half(atx_i32 bits) {
    atx_f32 a;
    __asm__("cvt.f32.f16 %0, %1;" : "=f"(a) : "h"((atx_u16)bits));
    return a;
}
ATX_FN atx_i32 atx_f32_to_half(atx_f32 a) {
    atx_u16 bits;
    __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(a));
    return bits;
}
#else
ATX_FN atx_f32 atx_f32_from_half(atx_i32 bits) {
    atx_i32 size = bits & 0x7fff;
    atx_f32 a = size < 0x0400 ? (atx_f32)size * 0x1p-24F
                : size < 0x7c00 ? atx_f32_from_bits((size << 13) + (112 << 23))
                                : atx_f32_from_bits(size << 13 | 0x7f800000);
    return bits & 0x8000 ? -a : a;
}
ATX_FN atx_i32 atx_f32_to_half(atx_f32 a) {
    atx_i32 sign = atx_i32_shift_right(atx_f32_bits(a), 16) & 0x8000;
    atx_f32 size = atx_f32_abs(a);
    if (!(size < 65520.0F))
        return sign | (atx_f32_is_nan(a) ? 0x7e00 : 0x7c00);
    /* Counted in steps of its last place; a carry out of the mantissa raises the exponent. */
    atx_i32 exponent = atx_i32_max(atx_f32_exponent(size), -14);
    return sign |
           (((exponent + 14) << 10) + atx_f32_round_to_int(size * atx_f32_pow2(10 - exponent)));
}
#endif

#endif
