/* Template, for scalars only: several channels of a view at one position, in any case. */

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
    for (int c = atx_i32_min(count, form.channels) - 1; c >= 0; c--)
        result =
            atx_vec4_of((float)ATX_R(read)(view, form, spots, c), result.x, result.y, result.z);
    return result;
}

ATX_FN atx_vec4 ATX_R(sample_vec4)(const atx_view *view, atx_form form, float x, float y, float z,
                                   int count) {
    const atx_real position[ATX_VIEW_RANK] = {x, y, z};
    atx_spot spots[ATX_VIEW_RANK];
    ATX_R(settled_spots)(view, form, position, spots);
    return ATX_R(read_vec4)(view, form, spots, count);
}
