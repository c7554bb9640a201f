/* Template, for scalars only: one point of a look-up, at the width of its blend. */

/* `source` is the look-up's, at the point's layer. */
ATX_FN void ATX_R(lookup_point)(const atx_lookup *l, const atx_view *source, atx_form form,
                                int known, const atx_i32 *index) {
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
    atx_u32 word = 0;
    ATX_ROLLED
    for (atx_i32 c = 0; c < source->outputs; c++) {
        const atx_i32 channel = atx_swizzled(source->swizzle, c);
        atx_real result[1 + ATX_MAX_RANK] = {0};
        if (channel < 0)
            result[0] = atx_swizzle_constant(channel, source->opaque);
        else
            ATX_R(read_parts)
        (source, &l->more, form, known, spots, with_slopes, rates, channel, result);
        if (l->values.data)
            ATX_R(store_channel)
        (atx_grid_address(&l->values, index) + c * l->values.channel_stride, l->values.type, c,
         result[0], &word);
        ATX_UNROLL_AXES
        for (int a = 0; a < rank; a++)
            if (with_slopes)
                atx_store_bits(atx_grid_address(&l->slopes, index) +
                                   ((atx_i64)c * rank + a) * l->slopes.channel_stride,
                               atx_type_bytes(l->slopes.type),
                               ATX_R(pack)(result[1 + a], l->slopes.type));
    }
}
