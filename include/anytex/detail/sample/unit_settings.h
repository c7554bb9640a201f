/* What an H100's texture unit makes of a texture's sizes and border. */
#ifndef ANYTEX_DETAIL_SAMPLE_UNIT_SETTINGS_H
#define ANYTEX_DETAIL_SAMPLE_UNIT_SETTINGS_H

#include "anytex/detail/sample/sample.h"

/* The most texels on an axis. */
ATX_FN atx_i64 atx_unit_longest(int rank, int axis) {
    return rank == 3 ? 16384 : axis == 0 ? 131072 : 65536;
}

/* The fractional bits that it keeps of a normalized position. Large sizes get one or two more. */
ATX_FN int atx_unit_fraction_bits(atx_i64 width, atx_i64 height, atx_i64 depth, int axis) {
    const atx_i64 side = width > height ? width : height;
    const int deep = 21 + (depth > 2300);
    return axis < 2 ? atx_i32_max(deep, 21 + (side > 8192) + (side > 65536)) : deep;
}

/* The bits of a border, for a type that the unit filters. A half is cut towards zero. An integer of
 * n bits is scaled by 2^n - 1 with four bits to spare, and a tie goes towards zero. */
ATX_FN atx_i32 atx_unit_border_bits(atx_f32 border, atx_type type) {
    if (type == ATX_F16) {
        const atx_i32 nearest = atx_f32_to_half(border);
        return nearest - (atx_f32_abs(atx_f32_from_half(nearest)) > atx_f32_abs(border));
    }
    if (!atx_type_is_integer(type))
        return atx_f32_bits(border);
    const int is_signed = atx_type_is_signed(type), n = 8 * atx_type_bytes(type) - is_signed;
    const atx_f32 within = atx_f32_saturate(border, is_signed ? -1.0F : 0.0F, 1);
    const atx_i32 fine = atx_f32_to_int(atx_f32_abs(within) * atx_f32_pow2(n + 4));
    const atx_i32 size = (fine - (fine >> n) + 7) >> 4;
    return (within < 0 ? -size : size) & atx_type_mask(type);
}

#endif
