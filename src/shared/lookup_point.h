/* Template, for scalars only: one point of a look-up, at the width of its blend. */

/* Writes one channel of the element at `element`. */
ATX_FN void ATX_R(put_channel)(const atx_grid *grid, char *element, atx_i64 channel,
                               atx_real value) {
    atx_store_bits(element + channel * grid->channel_stride, atx_type_bytes(grid->type),
                   ATX_R(pack)(value, grid->type));
}

ATX_FN void ATX_R(lookup_point)(const atx_lookup *l, atx_form form, int known,
                                const atx_i32 *index) {
    const int rank = form.rank, with_slopes = l->slopes.data != 0;
    atx_spot spots[ATX_MAX_RANK] = {{0, 0}};
    atx_real rates[ATX_MAX_RANK] = {0};
    ATX_UNROLL_AXES
    for (int a = 0; a < rank; a++) {
        const atx_axis *axis = atx_axis_of(&l->source, &l->more, a);
        spots[a] = ATX_R(lookup_spot)(l, index, a, &rates[a]);
        if (with_slopes)
            rates[a] = ATX_R(settled_rate)(spots[a], axis, form.filter, l->coords, rates[a]);
        spots[a] = ATX_R(settle_axis)(spots[a], axis, form.filter);
    }
    ATX_ROLLED
    for (atx_i32 c = 0; c < form.channels; c++) {
        atx_real result[1 + ATX_MAX_RANK] = {0};
        ATX_R(read_parts)(&l->source, &l->more, form, known, spots, with_slopes, rates, c, result);
        if (l->values.data)
            ATX_R(put_channel)(&l->values, atx_grid_address(&l->values, index), c, result[0]);
        ATX_UNROLL_AXES
        for (int a = 0; a < rank; a++)
            if (with_slopes)
                ATX_R(put_channel)
        (&l->slopes, atx_grid_address(&l->slopes, index), (atx_i64)c * rank + a, result[1 + a]);
    }
}
