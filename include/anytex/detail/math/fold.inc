/* Template: how one tap joins the running sum of its axis. With the order of reduce.inc, this
 * decides every bit of a result.
 *
 * Each rule has two forms. The NaN-safe one, in which a tap of zero weight has no effect, defines
 * the result. The plain one is quicker, and gives the same number whenever its result is finite and
 * no coordinate is extrapolated. */

ATX_FN atx_int ATX_R(is_finite)(atx_real a) { return atx_le(atx_abs(a), atx_splat(ATX_LARGEST)); }

/* Exact at t = 0, at t = 1 and for a = b, while a and b are finite. */
ATX_FN atx_real ATX_R(lerp)(atx_real a, atx_real b, atx_real t) {
    return atx_fma(t, b, atx_fnma(t, a, a));
}

/* Infinities do not cancel here. t may also be outside [0, 1], where only a difference keeps a
 * constant. */
ATX_FN atx_real ATX_R(nan_safe_lerp)(atx_real a, atx_real b, atx_real t) {
    const atx_int beyond = atx_lt(t, atx_splat(0)) | atx_lt(atx_splat(1), t);
    const atx_real mixed =
        atx_fma(t, atx_select(beyond, atx_sub(b, a), b),
                atx_select(ATX_R(is_finite)(a) & (beyond == 0), atx_fnma(t, a, a), a));
    return atx_select(atx_eq(t, atx_splat(0)), a, atx_select(atx_eq(t, atx_splat(1)), b, mixed));
}

/* Adds tap j, of `taps`, with a weight that is a derivative of that order. Two taps are a lerp or a
 * difference. More are a sum that starts at 0. */
ATX_FN atx_real ATX_R(fold)(const atx_real *sum, atx_real tap, atx_real weight, int j, int taps,
                            int order) {
    if (taps > 2)
        return atx_fma(weight, tap, j > 0 ? *sum : atx_splat(0));
    if (order >= taps)
        return atx_splat(0);
    return j == 0 ? tap : order > 0 ? atx_sub(tap, *sum) : ATX_R(lerp)(*sum, tap, weight);
}

/* Taps near the largest float can overflow a sum on the way to a result that fits, as the weights
 * before the last add up to more than 1. So a NaN-safe sum has a spare, at this scale. */
#define ATX_SPARE_SCALE 0.125

ATX_FN atx_real ATX_R(add_unless_zero)(const atx_real *sum, atx_real tap, atx_real weight, int j) {
    const atx_real before = j > 0 ? *sum : atx_splat(0);
    return atx_select(atx_eq(weight, atx_splat(0)), before, atx_fma(weight, tap, before));
}

ATX_FN atx_real ATX_R(nan_safe_fold)(const atx_real *sum, atx_real *spare, atx_real tap,
                                     atx_real weight, int j, int taps, int order) {
    if (taps <= 2)
        return j == 1 && order == 0 ? ATX_R(nan_safe_lerp)(*sum, tap, weight)
                                    : ATX_R(fold)(sum, tap, weight, j, taps, order);
    const atx_real total = ATX_R(add_unless_zero)(sum, tap, weight, j);
    *spare = ATX_R(add_unless_zero)(spare, tap, atx_mul(weight, atx_splat(ATX_SPARE_SCALE)), j);
    if (j < taps - 1 || !ATX_I(any)(ATX_R(is_finite)(total) == 0))
        return total;
    const atx_real largest = atx_splat(ATX_LARGEST);
    const atx_real rescued = atx_at_least(
        atx_at_most(atx_mul(*spare, atx_splat(1 / ATX_SPARE_SCALE)), largest), atx_neg(largest));
    return atx_select(ATX_R(is_finite)(total), total,
                      atx_select(ATX_R(is_finite)(*spare), rescued, *spare));
}

/* values[j], of `room`. A GPU would keep an array in memory if it were indexed by a variable. */
ATX_FN atx_real ATX_R(tap_of)(const atx_real *values, int j, int room) {
    atx_real value = values[ATX_ON_DEVICE ? 0 : j];
    ATX_UNROLL
    for (int i = 1; i < (ATX_ON_DEVICE ? room : 0); i++)
        value = 1 << j >> i & 1 ? values[i] : value;
    return value;
}

/* Adds `value`, which is tap j of axis a, to that axis's sum. Under a form of order 1 or 2, `given`
 * has its other parts, which are along the axes before a. `derivatives` gets the sums of those, and
 * of the parts along a. */
ATX_FN void ATX_R(fold_axis)(atx_form form, int nan_safe, const atx_weights *weights, int a, int j,
                             atx_real value, const atx_real *given, atx_real *sum, atx_real *spare,
                             atx_real *derivatives) {
    const int taps = ATX_KNOWN_OR(form.taps, weights->taps), room = atx_form_room(form);
    const atx_real weight = taps == 2 ? weights->of[1] : ATX_R(tap_of)(weights->of, j, room);
    *sum = nan_safe ? ATX_R(nan_safe_fold)(sum, spare, value, weight, j, taps, weights->order)
                    : ATX_R(fold)(sum, value, weight, j, taps, 0);
    if (form.order == 0)
        return;
    const int own = atx_first_part(form.order, a) - 1;
    const atx_real slope = ATX_R(tap_of)(weights->derivative, j, room);
    ATX_UNROLL
    for (int i = 0; i < ATX_MAX_RANK - 1; i++)
        if (form.order == 1 && i < own)
            derivatives[i] = ATX_R(fold)(&derivatives[i], given[i], weight, j, taps, 0);
    derivatives[own] = ATX_R(fold)(&derivatives[own], value, slope, j, taps, 1);
    if (form.order == 1)
        return;
    ATX_UNROLL
    for (int i = 0; i < own; i++)
        derivatives[i] = ATX_R(fold)(&derivatives[i], given[i], weight, j, taps, 0);
    ATX_UNROLL
    for (int b = 0; b <= a; b++) {
        atx_real *both = &derivatives[own + 1 + b];
        *both = b < a
                    ? ATX_R(fold)(both, given[atx_first_part(2, b) - 1], slope, j, taps, 1)
                    : ATX_R(fold)(both, value, ATX_R(tap_of)(weights->second, j, room), j, taps, 2);
    }
}
