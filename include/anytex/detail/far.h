/* Positions that split_near cannot take: huge, infinite or not a number. They are rare, so every
 * back end handles them one at a time. */
#ifndef ANYTEX_DETAIL_FAR_H
#define ANYTEX_DETAIL_FAR_H

/* A whole number of any size, modulo the period; the result has its sign. */
ATX_FN atx_i64 atx_far_modulo(atx_f64 whole, atx_i32 period) {
    int shifts = 0;
    for (; atx_f64_abs(whole) >= 0x1p62; shifts++)
        whole = atx_f64_mul(whole, 0x1p-8); /* still whole: it had ten zero bits at its end */
    atx_i64 rest = (atx_i64)whole % period;
    for (; shifts > 0; shifts--)
        rest = rest * 256 % period;
    return rest;
}

/* A distance by which a cell of an axis that repeats can move unnoticed, even by a rule for ties.
 */
ATX_FN atx_i32 atx_far_lap(const atx_axis *axis) {
    if (axis->rules & ATX_RULE_WRAPS)
        return atx_i32_max(axis->size - 1, 1);
    const atx_i32 period = atx_axis_period(axis);
    return period % 2 ? 2 * period : period;
}

/* Splits anchor + x, with the cell moved to one that the axis's address mode treats alike. */
ATX_COLD atx_f64_spot atx_split_far(atx_f64 x, atx_coords coords, atx_i32 anchor, atx_axis axis) {
    const int repeats = atx_address_repeats(axis.address) && !atx_axis_has_outside(&axis);
    const int extrapolates = axis.address == ATX_EXTRAPOLATE;
    atx_f64_spot spot = {0, 0};
    if (atx_f64_is_nan(x) && axis.rules & ATX_RULE_NAN_IS_OUTSIDE) {
        spot.cell = ATX_OUTSIDE;
        return spot;
    }
    if (atx_f64_is_nan(x) || ((repeats || extrapolates) && !atx_f64_is_finite(x))) {
        spot.frac = atx_f64_sub(x, x);
        return spot;
    }
    const atx_i32 scale = coords == ATX_NORMALIZED ? axis.size : 1;
    const atx_f64 whole = x < 0 ? -atx_f64_floor(-x) : atx_f64_floor(x);
    if (atx_f64_is_finite(x))
        spot = atx_f64_split_near(atx_f64_sub(x, whole), coords, axis.size);
    const atx_i64 near = (atx_i64)anchor + spot.cell;
    const atx_f64 cell = atx_f64_fma(whole, scale, (atx_f64)near);
    if (repeats && atx_f64_abs(cell) > 0x1p30) {
        const atx_i32 lap = atx_far_lap(&axis);
        ATX_ASSUME(lap > 0);
        const atx_i64 rest = ((atx_far_modulo(whole, lap) * scale + near) % lap + lap) % lap;
        spot.cell = (atx_i32)(cell < 0 ? rest - lap : rest); /* some rules ask for its side */
    } else {
        spot.cell = atx_f64_to_int(atx_f64_saturate(cell, -0x1p30, 0x1p30));
        if (extrapolates) /* the fraction takes what the cell cannot hold */
            spot.frac = atx_f64_add(spot.frac, atx_f64_sub(cell, spot.cell));
    }
    return spot;
}

#endif
