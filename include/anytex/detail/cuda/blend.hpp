/* The texture unit's blend of one cell. Floats of ordinary sizes take a short way in integers,
 * which gives the bits of math/texture_unit.inc with a third of its conversions. */
#ifndef ANYTEX_DETAIL_CUDA_BLEND_HPP
#define ANYTEX_DETAIL_CUDA_BLEND_HPP

#include "anytex/detail/cpp/texels.hpp"

namespace atx::emulated {

/* The weighted sum of a slab's taps is `units` times 2^(top - 35). */
struct slab_sum {
    atx_i64 units;
    atx_i32 top;
};

/* Where the largest tap is under this, the sum is left to the general rule, unless all are zero. */
constexpr float least_ordinary = 0x1p-60F;

/* nvcc knows that a weight is not negative, and would take three instructions. */
ATX_MEMBER atx_i64 add_product(atx_i64 sum, atx_i32 weight, atx_i32 tap) {
#if ATX_CUDA
    __asm__("mad.wide.s32 %0, %1, %2, %0;" : "+l"(sum) : "r"(weight), "r"(tap));
    return sum;
#else
    return sum + atx_i64{weight} * tap;
#endif
}

template <int Count>
ATX_MEMBER slab_sum sum_slab(const float *taps, const atx_i32 *weights, bool *is_ordinary) {
    float largest = 0;
    ATX_UNROLL
    for (int tap = 0; tap < Count; tap++)
        largest = weights[tap] > 0 ? atx_f32_at_least(atx_f32_abs(taps[tap]), largest) : largest;
    *is_ordinary &= !(largest > 0 && largest < least_ordinary);
    slab_sum sum = {0, atx_f32_exponent(atx_f32_at_least(largest, least_ordinary))};
    const float scale = atx_f32_pow2(27 - sum.top);
    ATX_UNROLL
    for (int tap = 0; tap < Count; tap++) {
        /* A tap with no weight may be too large for an int. CUDA's conversion saturates. */
        const float scaled = ATX_CUDA || weights[tap] > 0 ? atx_f32_mul(taps[tap], scale) : 0;
        sum.units = add_product(sum.units, weights[tap], atx_f32_to_int(scaled));
    }
    return sum;
}

/* `units` times 2^exponent, rounded to f32 with ties away from zero. */
ATX_MEMBER float rounded_away(atx_i64 units, atx_i32 exponent) {
    const atx_u64 bits = atx_f64_bits(static_cast<double>(units)) + (1 << 28);
    return atx_f32_mul(static_cast<float>(atx_f64_from_bits(bits >> 29 << 29)),
                       atx_f32_pow2(exponent));
}

template <int Rank>
ATX_MEMBER bool try_ordinary_floats(const float *taps, const atx_i32 *weights, float *value) {
    float total = atx_f32_abs(taps[0]);
    ATX_UNROLL
    for (int tap = 1; tap < 1 << Rank; tap++)
        total = atx_f32_add(total, atx_f32_abs(taps[tap]));
    bool is_ordinary = total < 0x1p120F;
    if (!ATX_CUDA && !is_ordinary)
        return false;
    const slab_sum low = sum_slab < Rank == 1 ? 2 : 4 > (taps, weights, &is_ordinary);
    if constexpr (Rank < 3) {
        *value = rounded_away(low.units, low.top - 35);
    } else {
        const slab_sum high = sum_slab<4>(taps + 4, weights + 4, &is_ordinary);
        const atx_i32 grid = (atx_i32_max(low.top, high.top) + 3) & -4;
        *value = rounded_away((low.units * 8 >> atx_i32_min(grid - low.top, 63)) +
                                  (high.units * 8 >> atx_i32_min(grid - high.top, 63)),
                              grid - 38);
    }
    return is_ordinary;
}

template <int Rank>
ATX_MEMBER float blend(const atx_unit_taps &all, atx_type type) {
    if (atx_type_is_integer(type)) {
        float weights[ATX_CELL_TAPS];
        atx_f32_unit_weights(all.share, Rank, weights);
        return atx_f32_unit_blend_integers(all.tap, weights, 1 << Rank, type);
    }
    atx_i32 weights[ATX_CELL_TAPS];
    float value = 0;
    atx_f32_unit_whole_weights(all.share, Rank, weights);
    if (ATX_LIKELY(type == ATX_F32 && try_ordinary_floats<Rank>(all.tap, weights, &value)))
        return value;
    return atx_unit_blend_noinline(all, type, ATX_LINEAR);
}

} // namespace atx::emulated

#endif
