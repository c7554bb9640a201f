/* Template, for scalars only: a view's value at settled spots, by the path that they need. */

/* One copy serves every rank and caller, but for a user's GPU kernel. */
ATX_RARE atx_real ATX_R(read_cubic)(const atx_view *view, atx_form form, atx_spot x, atx_spot y,
                                    atx_spot z, atx_i32 channel) {
    const atx_spot spots[ATX_VIEW_RANK] = {x, y, z};
    atx_taps taps[ATX_VIEW_RANK];
    atx_real value = 0;
    ATX_ASSUME(form.rank >= 1 && form.rank <= ATX_VIEW_RANK && atx_filter_is_cubic(form.filter));
    ATX_R(find_all_taps)(view, view->more, form, spots, 0, taps);
    ATX_R(read_any)(view, view->more, form, spots, taps, 0, &value, channel, &value);
    return value;
}

/* form.rank is at most ATX_VIEW_RANK, and should be a constant. */
ATX_FN atx_real ATX_R(read)(const atx_view *view, atx_form form, const atx_spot *spots,
                            atx_i32 channel) {
    if (atx_filter_is_cubic(form.filter))
        return ATX_R(read_cubic)(view, form, spots[0], spots[form.rank > 1], spots[form.rank - 1],
                                 channel);
    if (form.filter == ATX_LINEAR && ATX_R(all_interior)(view, form.rank, spots)) {
        atx_u64 bits[ATX_VIEW_TAPS] = {0};
        const atx_real value = ATX_R(read_cell)(view, form, spots, 0, channel, bits, 0);
        if (ATX_R(is_finite)(value))
            return value;
    }
    return ATX_R(read_carefully)(view, form, spots, channel);
}

/* The linear filter in memory, at any rank. Returns 0 unless the cell is interior and the result is
 * finite. */
ATX_FN int ATX_R(try_table)(const atx_view *view, const atx_more_axes *more, atx_form form,
                            const atx_spot *spots, atx_i32 channel, atx_real *value) {
    const int rank = form.rank, all = 1 << rank, bytes = atx_type_bytes(form.type);
    const char *first = view->texels;
    int interior = 1;
    ATX_UNROLL_AXES
    for (int a = 0; a < rank; a++) {
        const atx_axis *axis = atx_axis_of(view, more, a);
        interior &= ATX_R(is_interior)(spots[a], axis);
        first += (atx_u32)(interior ? spots[a].cell - atx_axis_first(axis) : 0) * axis->stride;
    }
    if (!interior || form.filter != ATX_LINEAR)
        return 0;
    atx_real sums[ATX_MAX_RANK + 1] = {0};
    ATX_UNROLL_AXES
    for (int tap = 0; tap < all; tap++) {
        atx_real sum =
            ATX_R(unpack)(atx_load_channel(view, form, first, channel, bytes), form.type);
        int open = 1; /* the sum has not reached an axis on which this is the first tap */
        ATX_UNROLL_AXES
        for (int a = 0; a < rank; a++) {
            const atx_i64 stride = atx_axis_of(view, more, a)->stride;
            if (open && tap >> a & 1) {
                sum = ATX_R(lerp)(sums[a], sum, spots[a].frac);
                first -= stride;
            } else if (open) {
                sums[a] = sum;
                first += stride;
                open = 0;
            }
        }
        *value = sum;
    }
    return ATX_R(is_finite)(*value);
}
