/* The primitives of anytex/detail/scalar.h on eight lanes of AVX2, with FMA and F16C, and the loads
 * and stores that the vector engine needs. A mask is all ones or all zeros in each lane. to_int
 * gives the lowest integer for a number that does not fit, and for a NaN. */
#ifndef ANYTEX_CPU_SIMD_AVX2_H
#define ANYTEX_CPU_SIMD_AVX2_H

#include <immintrin.h>

#include "anytex/detail/dialect.h"

#define ATX_WIDTH 8

typedef atx_i32 atx_vi32 __attribute__((vector_size(32)));
typedef __m256 atx_vf32;
typedef struct {
    __m256d low, high;
} atx_vf64;

#define RAW(a) ((__m256i)(a))
#define LOW_HALF(a) _mm256_castsi256_si128(RAW(a))
#define HIGH_HALF(a) _mm256_extracti128_si256(RAW(a), 1)
#define DOWN (_MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)
#define NEAREST (_MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)

/* ---- Integers and masks ---- */

ATX_FN atx_vi32 atx_vi32_splat(atx_i32 a) { return (atx_vi32)_mm256_set1_epi32(a); }
ATX_FN atx_vi32 atx_vi32_lanes(void) { return (atx_vi32){0, 1, 2, 3, 4, 5, 6, 7}; }
ATX_FN int atx_vi32_any(atx_vi32 mask) { return _mm256_movemask_ps((__m256)mask) != 0; }
ATX_FN int atx_vi32_all(atx_vi32 mask) { return _mm256_movemask_ps((__m256)mask) == 0xff; }
ATX_FN unsigned atx_vi32_mask_bits(atx_vi32 mask) {
    return (unsigned)_mm256_movemask_ps((__m256)mask);
}
ATX_FN atx_vi32 atx_vi32_select(atx_vi32 mask, atx_vi32 a, atx_vi32 b) {
    return (atx_vi32)_mm256_blendv_ps((__m256)b, (__m256)a, (__m256)mask);
}
ATX_FN atx_vi32 atx_vi32_min(atx_vi32 a, atx_vi32 b) {
    return (atx_vi32)_mm256_min_epi32(RAW(a), RAW(b));
}
ATX_FN atx_vi32 atx_vi32_max(atx_vi32 a, atx_vi32 b) {
    return (atx_vi32)_mm256_max_epi32(RAW(a), RAW(b));
}
ATX_FN atx_vi32 atx_vi32_shift_left(atx_vi32 a, int n) {
    return (atx_vi32)_mm256_sllv_epi32(RAW(a), _mm256_set1_epi32(n));
}
ATX_FN atx_vi32 atx_vi32_shift_right(atx_vi32 a, int n) {
    return (atx_vi32)_mm256_srlv_epi32(RAW(a), _mm256_set1_epi32(n));
}
/* Byte n of each lane, as a number. */
ATX_FN atx_vi32 atx_vi32_byte(atx_vi32 a, int n) {
    return (atx_vi32)_mm256_shuffle_epi8(RAW(a), RAW(atx_vi32_lanes() % 4 * 4 + (n - 0x100)));
}
/* Each byte of a lane becomes the one that the same byte of `from` names, or 0 for 0x80. */
ATX_FN atx_vi32 atx_vi32_pick_bytes(atx_vi32 a, atx_i32 from) {
    return (atx_vi32)_mm256_shuffle_epi8(RAW(a), RAW(atx_vi32_lanes() % 4 * 0x04040404 + from));
}
ATX_FN atx_vi32 atx_vi32_within(atx_vi32 a, atx_i32 limit) {
    const atx_i32 sign = -0x7fffffff - 1;
    return (a ^ sign) < (limit ^ sign);
}

/* ---- float32 ---- */

ATX_FN atx_vi32 atx_vf32_bits(atx_vf32 a) { return (atx_vi32)a; }
ATX_FN atx_vf32 atx_vf32_from_bits(atx_vi32 bits) { return (atx_vf32)bits; }
ATX_FN atx_vf32 atx_vf32_splat(atx_f32 a) { return _mm256_set1_ps(a); }
ATX_FN atx_vf32 atx_vf32_select(atx_vi32 mask, atx_vf32 a, atx_vf32 b) {
    return _mm256_blendv_ps(b, a, (__m256)mask);
}
ATX_FN atx_vf32 atx_vf32_pow2(atx_vi32 k) { return (atx_vf32)atx_vi32_shift_left(k + 127, 23); }
ATX_FN atx_vi32 atx_vf32_exponent(atx_vf32 a) { return ((atx_vi32)a >> 23 & 0xff) - 127; }
ATX_FN atx_vi32 atx_vf32_to_int(atx_vf32 a) { return (atx_vi32)_mm256_cvttps_epi32(a); }
ATX_FN atx_vi32 atx_vf32_round_to_int(atx_vf32 a) { return (atx_vi32)_mm256_cvtps_epi32(a); }
ATX_FN atx_vf32 atx_vf32_from_int(atx_vi32 a) { return _mm256_cvtepi32_ps(RAW(a)); }
ATX_FN atx_vf32 atx_vf32_from_small(atx_vi32 a) { return atx_vf32_from_int(a); }
ATX_FN atx_vf32 atx_vf32_from_f32(atx_vf32 a) { return a; }
ATX_FN atx_vf32 atx_vf32_to_f32(atx_vf32 a) { return a; }
ATX_FN atx_vf64 atx_vf32_to_f64(atx_vf32 a) {
    return (atx_vf64){_mm256_cvtps_pd((__m128)LOW_HALF(a)), _mm256_cvtps_pd((__m128)HIGH_HALF(a))};
}
ATX_FN atx_vf32 atx_vf32_from_half(atx_vi32 half) {
    half &= 0xffff;
    return _mm256_cvtph_ps(_mm_packus_epi32(LOW_HALF(half), HIGH_HALF(half)));
}
ATX_FN atx_vi32 atx_vf32_to_half(atx_vf32 a) {
    return (atx_vi32)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT));
}

/* ---- float64 ---- */

ATX_FN atx_vf64 atx_vf64_splat(atx_f64 a) {
    return (atx_vf64){_mm256_set1_pd(a), _mm256_set1_pd(a)};
}
ATX_FN atx_vf64 atx_vf64_from_words(atx_vi32 low, atx_vi32 high) {
    const __m256i a = _mm256_permute4x64_epi64(RAW(low), 0xd8);
    const __m256i b = _mm256_permute4x64_epi64(RAW(high), 0xd8);
    return (atx_vf64){(__m256d)_mm256_unpacklo_epi32(a, b), (__m256d)_mm256_unpackhi_epi32(a, b)};
}
ATX_FN atx_vi32 atx_vf64_high_words(atx_vf64 a) {
    const __m256 mixed = _mm256_shuffle_ps((__m256)a.low, (__m256)a.high, 0xdd);
    return (atx_vi32)_mm256_permute4x64_epi64(RAW(mixed), 0xd8);
}
ATX_FN atx_vf64 atx_vf64_select(atx_vi32 mask, atx_vf64 a, atx_vf64 b) {
    const __m256d low = (__m256d)_mm256_cvtepi32_epi64(LOW_HALF(mask));
    const __m256d high = (__m256d)_mm256_cvtepi32_epi64(HIGH_HALF(mask));
    return (atx_vf64){_mm256_blendv_pd(b.low, a.low, low), _mm256_blendv_pd(b.high, a.high, high)};
}
ATX_FN atx_vf64 atx_vf64_pow2(atx_vi32 k) {
    return atx_vf64_from_words(atx_vi32_splat(0), atx_vi32_shift_left(k + 1023, 20));
}
ATX_FN atx_vi32 atx_vf64_exponent(atx_vf64 a) {
    return (atx_vf64_high_words(a) >> 20 & 0x7ff) - 1023;
}
ATX_FN atx_vi32 atx_vf64_round_to_int(atx_vf64 a) {
    return (atx_vi32)_mm256_set_m128i(_mm256_cvtpd_epi32(a.high), _mm256_cvtpd_epi32(a.low));
}
ATX_FN atx_vi32 atx_vf64_to_int(atx_vf64 a) { return atx_vf64_round_to_int(a); }
ATX_FN atx_vf64 atx_vf64_from_int(atx_vi32 a) {
    return (atx_vf64){_mm256_cvtepi32_pd(LOW_HALF(a)), _mm256_cvtepi32_pd(HIGH_HALF(a))};
}
ATX_FN atx_vf64 atx_vf64_from_small(atx_vi32 a) { return atx_vf64_from_int(a); }
ATX_FN atx_vf64 atx_vf64_from_f32(atx_vf32 a) { return atx_vf32_to_f64(a); }
ATX_FN atx_vf64 atx_vf64_to_f64(atx_vf64 a) { return a; }
ATX_FN atx_vf32 atx_vf64_to_f32(atx_vf64 a) {
    return _mm256_set_m128(_mm256_cvtpd_ps(a.high), _mm256_cvtpd_ps(a.low));
}

/* ---- Arithmetic at both widths ---- */

#define ROUND(name, mode)                                                                          \
    ATX_FN atx_vf32 atx_vf32_##name(atx_vf32 a) { return _mm256_round_ps(a, mode); }               \
    ATX_FN atx_vf64 atx_vf64_##name(atx_vf64 a) {                                                  \
        return (atx_vf64){_mm256_round_pd(a.low, mode), _mm256_round_pd(a.high, mode)};            \
    }
#define TWO(name, op)                                                                              \
    ATX_FN atx_vf32 atx_vf32_##name(atx_vf32 a, atx_vf32 b) { return _mm256_##op##_ps(a, b); }     \
    ATX_FN atx_vf64 atx_vf64_##name(atx_vf64 a, atx_vf64 b) {                                      \
        return (atx_vf64){_mm256_##op##_pd(a.low, b.low), _mm256_##op##_pd(a.high, b.high)};       \
    }
#define THREE(name, op)                                                                            \
    ATX_FN atx_vf32 atx_vf32_##name(atx_vf32 a, atx_vf32 b, atx_vf32 c) {                          \
        return _mm256_##op##_ps(a, b, c);                                                          \
    }                                                                                              \
    ATX_FN atx_vf64 atx_vf64_##name(atx_vf64 a, atx_vf64 b, atx_vf64 c) {                          \
        return (atx_vf64){_mm256_##op##_pd(a.low, b.low, c.low),                                   \
                          _mm256_##op##_pd(a.high, b.high, c.high)};                               \
    }
#define COMPARE(name, test)                                                                        \
    ATX_FN atx_vi32 atx_vf32_##name(atx_vf32 a, atx_vf32 b) {                                      \
        return (atx_vi32)_mm256_cmp_ps(a, b, test);                                                \
    }                                                                                              \
    ATX_FN atx_vi32 atx_vf64_##name(atx_vf64 a, atx_vf64 b) {                                      \
        return atx_vf64_high_words(                                                                \
            (atx_vf64){_mm256_cmp_pd(a.low, b.low, test), _mm256_cmp_pd(a.high, b.high, test)});   \
    }

ROUND(floor, DOWN)
ROUND(rint, NEAREST)
TWO(add, add)
TWO(sub, sub)
TWO(mul, mul)
TWO(div, div)
TWO(at_most, min) /* these give their second operand for a NaN */
TWO(at_least, max)
TWO(flip, xor)
TWO(clear, andnot)
THREE(fma, fmadd)
THREE(fnma, fnmadd)
THREE(excess, fnmadd)
COMPARE(lt, _CMP_LT_OQ)
COMPARE(le, _CMP_LE_OQ)
COMPARE(eq, _CMP_EQ_OQ)
COMPARE(unordered, _CMP_UNORD_Q)

ATX_FN atx_vf32 atx_vf32_sqrt(atx_vf32 a) { return _mm256_sqrt_ps(a); }
ATX_FN atx_vf64 atx_vf64_sqrt(atx_vf64 a) {
    return (atx_vf64){_mm256_sqrt_pd(a.low), _mm256_sqrt_pd(a.high)};
}
ATX_FN atx_vf32 atx_vf32_neg(atx_vf32 a) { return atx_vf32_flip(atx_vf32_splat(-0.0F), a); }
ATX_FN atx_vf64 atx_vf64_neg(atx_vf64 a) { return atx_vf64_flip(atx_vf64_splat(-0.0), a); }
ATX_FN atx_vf32 atx_vf32_abs(atx_vf32 a) { return atx_vf32_clear(atx_vf32_splat(-0.0F), a); }
ATX_FN atx_vf64 atx_vf64_abs(atx_vf64 a) { return atx_vf64_clear(atx_vf64_splat(-0.0), a); }
ATX_FN atx_vi32 atx_vf32_is_nan(atx_vf32 a) { return atx_vf32_unordered(a, a); }
ATX_FN atx_vi32 atx_vf64_is_nan(atx_vf64 a) { return atx_vf64_unordered(a, a); }

ATX_FN atx_vi32 atx_vi32_modulo(atx_vi32 a, atx_i32 period) {
    const atx_vi32 stepped = a + (period & (a < 0)) - (period & (a >= period));
    if (atx_vi32_all(atx_vi32_within(stepped, period)))
        return stepped;
    const atx_vf64 whole = atx_vf64_from_int(a), divisor = atx_vf64_splat(period);
    const atx_vf64 turns = atx_vf64_floor(atx_vf64_div(whole, divisor));
    return atx_vf64_to_int(atx_vf64_fnma(turns, divisor, whole));
}

/* ---- Byte offsets, one per lane, in an order that only the loads below need to know ---- */

typedef union {
    __m256i half[2]; /* the even lanes, and the odd ones */
    atx_i64 each[ATX_WIDTH];
} atx_voffsets;

ATX_FN int atx_voffsets_place(int lane) { return lane / 2 + lane % 2 * 4; }

ATX_FN atx_voffsets atx_voffsets_of(atx_vi32 index, atx_i32 stride) {
    const __m256i by = _mm256_set1_epi32(stride), odd = _mm256_srli_epi64(RAW(index), 32);
    return (atx_voffsets){{_mm256_mul_epi32(RAW(index), by), _mm256_mul_epi32(odd, by)}};
}
ATX_FN atx_voffsets atx_voffsets_add(atx_voffsets a, atx_voffsets b) {
    return (atx_voffsets){
        {_mm256_add_epi64(a.half[0], b.half[0]), _mm256_add_epi64(a.half[1], b.half[1])}};
}

/* Offsets as the loads take them, in registers. They are read from memory, which beats extracting
 * them. */
ATX_FN void atx_voffsets_take(const atx_voffsets *offsets, atx_i64 *each) {
    ATX_UNROLL
    for (int lane = 0; lane < ATX_WIDTH; lane++)
        each[lane] = ((const volatile atx_i64 *)offsets->each)[lane];
}

/* The same from 32-bit offsets. */
ATX_FN void atx_voffsets_widen(const atx_vi32 *offsets, atx_i64 *each) {
    ATX_UNROLL
    for (int lane = 0; lane < ATX_WIDTH; lane++)
        each[atx_voffsets_place(lane)] = ((const volatile atx_i32 *)offsets)[lane];
}

/* ---- Loads. A broadcast and a blend are quicker than an insert, or than the gather of Zen 3. ----
 */

#define AT(lane) (base + each[atx_voffsets_place(lane)])

ATX_FN __m256i broadcast(const char *at, int bytes) {
    char byte = 0;
    short half = 0;
    int word = 0;
    long long pair = 0;
    switch (bytes) {
    case 1: memcpy(&byte, at, 1); return _mm256_set1_epi8(byte);
    case 2: memcpy(&half, at, 2); return _mm256_set1_epi16(half);
    case 4: memcpy(&word, at, 4); return _mm256_set1_epi32(word);
    default: memcpy(&pair, at, 8); return _mm256_set1_epi64x(pair);
    }
}

/* 1, 2 or 4 bytes for each lane. The bits above them are unspecified. */
ATX_FN atx_vi32 atx_vi32_load_each(const char *base, const atx_i64 *each, int bytes) {
#define TWO_LANES(a)                                                                               \
    _mm256_blend_epi32(broadcast(AT(a), bytes), broadcast(AT((a) + 1), bytes), 0xaa)
    return (atx_vi32)_mm256_blend_epi32(_mm256_blend_epi32(TWO_LANES(0), TWO_LANES(2), 0xcc),
                                        _mm256_blend_epi32(TWO_LANES(4), TWO_LANES(6), 0xcc), 0xf0);
}

/* Two adjacent words for each lane. */
ATX_FN void atx_vi32_load_each_pair(const char *base, const atx_i64 *each, atx_vi32 *first,
                                    atx_vi32 *second) {
#define TWO_PAIRS(a) _mm_loadh_pi((__m128)_mm_loadu_si64(AT(a)), (const __m64 *)AT((a) + 1))
    const __m256 a = _mm256_set_m128(TWO_PAIRS(4), TWO_PAIRS(0));
    const __m256 b = _mm256_set_m128(TWO_PAIRS(6), TWO_PAIRS(2));
    *first = (atx_vi32)_mm256_shuffle_ps(a, b, 0x88);
    *second = (atx_vi32)_mm256_shuffle_ps(a, b, 0xdd);
}

/* Two adjacent doubles for each lane. */
ATX_FN void atx_vf64_load_each_pair(const char *base, const atx_i64 *each, atx_vf64 *pair) {
#define TWO_WIDE(a)                                                                                \
    (__m256d) _mm256_loadu2_m128i((const __m128i_u *)AT((a) + 2), (const __m128i_u *)AT(a))
    const __m256d a = TWO_WIDE(0), b = TWO_WIDE(1), c = TWO_WIDE(4), d = TWO_WIDE(5);
    pair[0] = (atx_vf64){_mm256_unpacklo_pd(a, b), _mm256_unpacklo_pd(c, d)};
    pair[1] = (atx_vf64){_mm256_unpackhi_pd(a, b), _mm256_unpackhi_pd(c, d)};
}

/* Four adjacent words for each lane. */
ATX_FN void atx_vi32_load_each_four(const char *base, const atx_i64 *each, atx_vi32 *words) {
#define TWO_FOURS(a) _mm256_loadu2_m128i((const __m128i_u *)AT((a) + 4), (const __m128i_u *)AT(a))
    const __m256i a = TWO_FOURS(0), b = TWO_FOURS(1), c = TWO_FOURS(2), d = TWO_FOURS(3);
    const __m256i early_ab = _mm256_unpacklo_epi32(a, b), late_ab = _mm256_unpackhi_epi32(a, b);
    const __m256i early_cd = _mm256_unpacklo_epi32(c, d), late_cd = _mm256_unpackhi_epi32(c, d);
    words[0] = (atx_vi32)_mm256_unpacklo_epi64(early_ab, early_cd);
    words[1] = (atx_vi32)_mm256_unpackhi_epi64(early_ab, early_cd);
    words[2] = (atx_vi32)_mm256_unpacklo_epi64(late_ab, late_cd);
    words[3] = (atx_vi32)_mm256_unpackhi_epi64(late_ab, late_cd);
}

/* ATX_WIDTH packed elements of 1, 2 or 3 floats, as one vector per component. */
ATX_FN void atx_vf32_load_interleaved(const char *at, int components, atx_vf32 *each) {
    if (components == 1) {
        each[0] = (__m256)_mm256_loadu_si256((const __m256i_u *)at);
        return;
    }
    __m256 part[3]; /* the low halves hold the first four elements */
    ATX_UNROLL
    for (atx_i64 i = 0; i < components; i++)
        part[i] = (__m256)_mm256_loadu2_m128i((const __m128i_u *)(at + 16 * (components + i)),
                                              (const __m128i_u *)(at + 16 * i));
    if (components == 2) {
        each[0] = _mm256_shuffle_ps(part[0], part[1], 0x88);
        each[1] = _mm256_shuffle_ps(part[0], part[1], 0xdd);
        return;
    }
    const __m256 late_xy = _mm256_shuffle_ps(part[1], part[2], _MM_SHUFFLE(2, 1, 3, 2));
    const __m256 early_yz = _mm256_shuffle_ps(part[0], part[1], _MM_SHUFFLE(1, 0, 2, 1));
    each[0] = _mm256_shuffle_ps(part[0], late_xy, _MM_SHUFFLE(2, 0, 3, 0));
    each[1] = _mm256_shuffle_ps(early_yz, late_xy, _MM_SHUFFLE(3, 1, 2, 0));
    each[2] = _mm256_shuffle_ps(early_yz, part[2], _MM_SHUFFLE(3, 0, 3, 1));
}

/* ATX_WIDTH adjacent numbers, at any alignment. Integers of 1 or 2 bytes get zeros above them. */
ATX_FN atx_vf32 atx_vf32_load(const char *at) {
    return (__m256)_mm256_loadu_si256((const __m256i_u *)at);
}
ATX_FN atx_vf64 atx_vf64_load(const char *at) {
    return (atx_vf64){(__m256d)atx_vf32_load(at), (__m256d)atx_vf32_load(at + 32)};
}
ATX_FN atx_vi32 atx_vi32_load_packed(const char *at, int bytes) {
    if (bytes == 1)
        return (atx_vi32)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i_u *)at));
    if (bytes == 2)
        return (atx_vi32)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i_u *)at));
    return (atx_vi32)atx_vf32_load(at);
}

/* ---- Transposing ATX_WIDTH vectors in place ---- */

ATX_FN void atx_vf32_transpose(atx_vf32 *rows) {
    __m256 pairs[8], quads[8];
    ATX_UNROLL
    for (int i = 0; i < 8; i += 2) {
        pairs[i] = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
    }
    ATX_UNROLL
    for (int i = 0; i < 8; i += 2) {
        const int from = i / 4 * 4 + i / 2 % 2;
        quads[i] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], 0x44);
        quads[i + 1] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], 0xee);
    }
    ATX_UNROLL
    for (int i = 0; i < 4; i++) {
        rows[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
        rows[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
    }
}
ATX_FN void atx_vf64_transpose(atx_vf64 *rows) {
    atx_f64 from[ATX_WIDTH][ATX_WIDTH];
    memcpy(from, rows, sizeof from);
    ATX_UNROLL
    for (int i = 0; i < ATX_WIDTH; i++)
        rows[i] = (atx_vf64){{from[0][i], from[1][i], from[2][i], from[3][i]},
                             {from[4][i], from[5][i], from[6][i], from[7][i]}};
}

/* ---- Stores ---- */

ATX_FN void atx_vf32_store(char *to, atx_vf32 a) { _mm256_storeu_si256((__m256i_u *)to, RAW(a)); }

/* The low 1 to 4 bytes of each lane, packed. It may write a whole vector's bytes. */
ATX_FN void atx_vi32_store_packed(char *to, atx_vi32 words, int bytes) {
    static const atx_i32 low_bytes[3][4] = {{0x0c080400, -1, -1, -1},
                                            {0x05040100, 0x0d0c0908, -1, -1},
                                            {0x04020100, 0x09080605, 0x0e0d0c0a, -1}};
    __m256i packed = RAW(words);
    if (bytes < 4) {
        const __m128i order = _mm_loadu_si128((const __m128i_u *)low_bytes[bytes - 1]);
        const atx_vi32 lane = atx_vi32_lanes(), from = lane + ((lane >= bytes) & (4 - bytes));
        packed = _mm256_shuffle_epi8(packed, _mm256_broadcastsi128_si256(order));
        packed = _mm256_permutevar8x32_epi32(packed, RAW(from));
    }
    _mm256_storeu_si256((__m256i_u *)to, packed);
}

/* Four channels as the bytes of a word, each saturated to 0 .. 255. */
ATX_FN atx_vi32 atx_vi32_join_bytes(const atx_vi32 *channels) {
    const __m256i planes =
        _mm256_packus_epi16(_mm256_packs_epi32(RAW(channels[0]), RAW(channels[1])),
                            _mm256_packs_epi32(RAW(channels[2]), RAW(channels[3])));
    return (atx_vi32)_mm256_shuffle_epi8(planes,
                                         RAW(atx_vi32_lanes() % 4 * 0x01010101 + 0x0c080400));
}

/* An aligned store that bypasses the caches, and the fence that must follow the last of them. */
ATX_FN void atx_vi32_stream(char *to, atx_vi32 words) {
    _mm256_stream_si256((__m256i *)to, RAW(words));
}
ATX_FN void atx_stream_fence(void) { _mm_sfence(); }

#endif
