/* Template, for scalars only: several channels of a view at one position. Loops over channels are
 * unrolled where `count` is a constant. */

/* The usual case, with no call: an interior cell, and finite results. Returns 0 in any other. */
ATX_FN int ATX_R(try_interior)(const atx_view *view, atx_form form, atx_coords coords,
                               const atx_real *position, int count, atx_real *values) {
    atx_spot spots[ATX_VIEW_RANK];
    ATX_UNROLL
    for (int a = 0; a < form.rank; a++) {
        const atx_axis *axis = &view->axis[a];
        if (ATX_UNLIKELY(!ATX_R(is_near)(position[a], coords, axis->size)))
            return 0;
        spots[a] = ATX_R(split_near)(position[a], coords, axis->size);
        if (ATX_UNLIKELY(!ATX_R(is_interior)(spots[a], axis)))
            return 0;
    }
    atx_u64 bits[ATX_VIEW_TAPS] = {0};
    int finite = 1;
    ATX_UNROLL
    for (int c = 0; c < count; c++) {
        values[c] = c == 0 || c < form.channels
                        ? ATX_R(read_cell)(view, form, spots, 0, c, bits, c > 0)
                        : 0;
        finite &= atx_type_is_integer(form.type) || ATX_R(is_finite)(values[c]);
    }
    return finite;
}

ATX_FN int ATX_R(try_quickly)(const atx_view *view, atx_form form, const atx_real *position,
                              int count, atx_real *values) {
    if (form.filter != ATX_LINEAR)
        return 0;
    if (view->coords == ATX_INDEX)
        return ATX_R(try_interior)(view, form, ATX_INDEX, position, count, values);
    if (view->coords == ATX_TEXEL)
        return ATX_R(try_interior)(view, form, ATX_TEXEL, position, count, values);
    return ATX_R(try_interior)(view, form, ATX_NORMALIZED, position, count, values);
}

ATX_FN void ATX_R(settled_spots)(const atx_view *view, atx_form form, const atx_real *position,
                                 atx_spot *spots) {
    ATX_UNROLL
    for (int a = 0; a < form.rank; a++)
        spots[a] = ATX_R(split)(position[a], view->coords, 0, &view->axis[a]);
    ATX_R(settle_all)(view, form, spots);
}

/* Up to four channels at settled spots, with 0 for those that the view lacks. */
ATX_FN atx_vec4 ATX_R(read_vec4)(const atx_view *view, atx_form form, const atx_spot *spots,
                                 int count) {
    atx_vec4 result = {0, 0, 0, 0};
    ATX_ROLLED
    for (int c = atx_i32_min(count, form.channels) - 1; c >= 0; c--) {
        const atx_vec4 moved = {(float)ATX_R(read)(view, form, spots, c), result.x, result.y,
                                result.z};
        result = moved;
    }
    return result;
}

ATX_FN atx_vec4 ATX_R(sample_vec4)(const atx_view *view, atx_form form, float x, float y, float z,
                                   int count) {
    const atx_real position[ATX_VIEW_RANK] = {x, y, z};
    atx_spot spots[ATX_VIEW_RANK];
    ATX_R(settled_spots)(view, form, position, spots);
    return ATX_R(read_vec4)(view, form, spots, count);
}

ATX_FN atx_vec4 ATX_R(fetch_vec4)(const atx_view *view, atx_form form, const atx_i32 *index,
                                  int count) {
    atx_spot spots[ATX_VIEW_RANK];
    form.filter = ATX_NEAREST;
    ATX_UNROLL
    for (int a = 0; a < form.rank; a++) {
        spots[a].cell = index[a];
        spots[a].frac = 0;
        if (ATX_UNLIKELY(!atx_i32_within(index[a], view->axis[a].size)))
            spots[a] = ATX_R(settle_apart)(spots[a], view->axis[a].size, view->axis[a].address,
                                           ATX_NEAREST);
    }
    return ATX_R(read_vec4)(view, form, spots, count);
}
