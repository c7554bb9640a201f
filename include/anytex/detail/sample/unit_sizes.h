/* What depends on a texture's sizes in an H100's texture unit. */
#ifndef ANYTEX_DETAIL_SAMPLE_UNIT_SIZES_H
#define ANYTEX_DETAIL_SAMPLE_UNIT_SIZES_H

#include "anytex/detail/port/scalar.h"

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

#endif
