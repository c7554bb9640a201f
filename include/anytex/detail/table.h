/* Template, for scalars only: any view at one position, with any rank, filter and coordinates, and
 * its slopes. This is the plain twin of every faster path for those. A GPU keeps the arrays here in
 * registers if form.rank is a constant. `more` has the axes beyond the view's own. */

#if ATX_BITS == 32
/* The cell, of those between `size` knots, that holds x or is nearest to it. `step` has their sign.
 */
ATX_FN atx_i32 atx_find_knot(const atx_units *units, atx_i32 size, atx_f64 x) {
    atx_i32 cell = 0;
    for (atx_i32 left = size - 1; left > 1;) {
        const atx_i32 half = left / 2;
        const atx_f64 knot = units->knots[cell + half];
        cell += (units->step > 0 ? knot <= x : knot >= x) ? half : 0;
        left -= half;
    }
    return cell;
}

/* Element `digit` of four, with no indexed memory. */
#define ATX_PICK(four, digit)                                                                      \
    ((digit)&2 ? ((digit)&1 ? (four)[3] : (four)[2]) : ((digit)&1 ? (four)[1] : (four)[0]))

ATX_FN atx_f64_spot atx_f64_split(atx_f64 x, atx_coords coords, atx_i32 anchor,
                                  const atx_axis *axis);
#endif

/* The texels in one unit of position, on an axis with no knots. */
ATX_FN atx_real ATX_R(even_rate)(atx_coords coords, const atx_axis *axis, const atx_units *units) {
    if (coords == ATX_GRID)
        return atx_div(1, (atx_real)units->step);
    return coords == ATX_NORMALIZED ? (atx_real)axis->size : 1;
}

/* Splits a position in any coordinates. `rate` is the texels in one unit there. */
ATX_FN atx_spot ATX_R(place)(atx_real x, atx_coords coords, const atx_axis *axis,
                             const atx_units *units, atx_real *rate) {
    *rate = ATX_R(even_rate)(coords, axis, units);
    if (coords != ATX_GRID || !units->knots)
        return ATX_R(split)(coords == ATX_GRID ? ATX_R(grid_index)(x, units) : x,
                            coords == ATX_GRID ? ATX_INDEX : coords, 0, axis);
    const atx_i32 cell = atx_find_knot(units, axis->size, x);
    const atx_f64 start = units->knots[cell], width = atx_f64_sub(units->knots[cell + 1], start);
    *rate = (atx_real)atx_f64_div(1, width);
    return ATX_R(from_wide_spot)(
        atx_f64_split(atx_f64_div(atx_f64_sub(x, start), width), ATX_INDEX, cell, axis));
}

/* Tap number `tap` has a digit for each axis, x lowest. */
ATX_FN atx_real ATX_R(read_numbered_tap)(const atx_view *view, const atx_more_axes *more,
                                         atx_form form, const atx_taps *taps, int tap,
                                         atx_i32 channel) {
    const int count = atx_filter_taps(form.filter), bits = count / 2, rank = form.rank;
    atx_i32 index[ATX_VIEW_RANK] = {0, 0, 0};
    atx_i64 further = 0;
    int is_border = 0;
    ATX_UNROLL_AXES
    for (int a = 0; a < rank; a++) {
        const int digit = tap >> a * bits & (count - 1);
        is_border |= ATX_PICK(taps[a].is_border, digit);
        if (a < ATX_VIEW_RANK)
            index[a] = ATX_PICK(taps[a].index, digit);
        else
            further += ATX_PICK(taps[a].index, digit) * atx_axis_of(view, more, a)->stride;
    }
    const atx_real texel = ATX_R(texel_beyond)(view, form, index, further, channel);
    return is_border ? ATX_R(border)(view, channel) : texel;
}

/* Adds one tap of axis `a` to that axis's sums. Each of the two holds a value, and then its slopes
 * along the axes up to that one, if those are wanted. */
ATX_FN void ATX_R(fold)(atx_real *sums, const atx_real *tap, const atx_taps *taps, int a, int digit,
                        atx_filter filter, int with_slopes) {
    const int cubic = atx_filter_is_cubic(filter), parts = a + 1;
    if (with_slopes && cubic)
        sums[a + 1] =
            ATX_R(add_tap)(digit ? sums[a + 1] : 0, ATX_PICK(taps->slope, digit), tap[0], 1);
    else if (with_slopes)
        sums[a + 1] = digit ? atx_sub(tap[0], sums[0]) : 0;
    ATX_UNROLL_AXES
    for (int i = 0; i < parts; i++) {
        if (i > 0 && !with_slopes)
            break;
        if (cubic)
            sums[i] = ATX_R(add_tap)(digit ? sums[i] : 0, ATX_PICK(taps->weight, digit), tap[i], 1);
        else
            sums[i] = digit ? ATX_R(careful_lerp)(sums[i], tap[i], taps->frac) : tap[i];
    }
}

/* One copy of find_taps serves every axis and every caller. */
ATX_APART atx_taps ATX_R(taps_apart)(atx_spot spot, atx_i32 size, atx_i32 first, atx_i32 count,
                                     atx_address address, atx_filter filter, atx_real keys_a,
                                     int with_slopes) {
    const atx_axis axis = {0, size, first, count, 0, address, 0};
    atx_taps taps;
    ATX_R(find_taps)(&taps, spot, &axis, filter, keys_a, with_slopes);
    return taps;
}

ATX_FN void ATX_R(find_all_taps)(const atx_view *view, const atx_more_axes *more, atx_form form,
                                 const atx_spot *spots, int with_slopes, atx_taps *taps) {
    const int rank = form.rank;
    ATX_UNROLL_AXES
    for (int a = 0; a < rank; a++) {
        const atx_axis *axis = atx_axis_of(view, more, a);
        taps[a] =
            ATX_R(taps_apart)(spots[a], axis->size, atx_axis_first(axis), axis->count,
                              axis->address, form.filter, (atx_real)view->keys_a, with_slopes);
    }
}

/* One channel's value, and then its slope by each settled spot if that is wanted. */
ATX_FN void ATX_R(sum_taps)(const atx_view *view, const atx_more_axes *more, atx_form form,
                            const atx_taps *taps, atx_i32 channel, int with_slopes,
                            atx_real *result) {
    const int count = atx_filter_taps(form.filter), bits = count / 2, rank = form.rank;
    const int all = 1 << rank * bits, parts = rank + 1;
    atx_real sums[ATX_MAX_RANK][ATX_MAX_RANK + 1] = {{0}};
    ATX_ROLLED
    for (int tap = 0; tap < all; tap++) {
        const atx_real value = ATX_R(read_numbered_tap)(view, more, form, taps, tap, channel);
        int complete = 1; /* the sums of the axis before have all their taps */
        ATX_UNROLL_AXES
        for (int a = 0; a < rank; a++) {
            const int digit = tap >> a * bits & (count - 1);
            if (complete)
                ATX_R(fold)
            (sums[a], a == 0 ? &value : sums[a - 1], &taps[a], a, digit, form.filter, with_slopes);
            complete &= digit == count - 1;
        }
    }
    ATX_UNROLL_AXES
    for (int i = 0; i < parts; i++)
        if (i == 0 || with_slopes)
            result[i] = sums[rank - 1][i];
}

/* The same at any settled spots, with the slopes per unit of position, which needs `rates`. */
ATX_FN void ATX_R(read_any)(const atx_view *view, const atx_more_axes *more, atx_form form,
                            const atx_spot *spots, const atx_taps *taps, int with_slopes,
                            const atx_real *rates, atx_i32 channel, atx_real *result) {
    const int rank = form.rank;
    const int invalid = ATX_R(is_invalid)(spots, rank), outside = ATX_R(is_outside)(spots, rank);
    if (invalid | outside)
        result[0] = invalid ? atx_splat(view->invalid) : ATX_R(border)(view, channel);
    else
        ATX_R(sum_taps)(view, more, form, taps, channel, with_slopes, result);
    ATX_UNROLL_AXES
    for (int a = 0; a < rank; a++)
        if (with_slopes)
            result[1 + a] = invalid   ? result[0]
                            : outside ? 0
                                      : ATX_R(scale_slope)(result[1 + a], rates[a]);
}
