/* Template: what the texture unit of an H100 computes, bit for bit. docs/texture-unit.md gives the
 * rule. A position here is the float32 that the unit is given: in texel coordinates, or in
 * normalized ones if those are the source's. */

/* The unit's position for one in the source's own coordinates. */
ATX_FN atx_real ATX_R(unit_given)(atx_real x, const atx_source *source) {
    return source->form.coords == ATX_INDEX ? atx_add(x, atx_splat(0.5)) : x;
}

/* The same for a split that a map has found. */
ATX_FN atx_real ATX_R(unit_mapped)(atx_split split, const atx_source *source, int a) {
    const atx_real texel =
        atx_add(ATX_R(from_int)(split.cell), atx_add(split.frac, atx_splat(0.5)));
    return atx_mul(texel, atx_splat(source->axis[a].step_f32));
}

/* floor(512 * texel coordinate), as the unit finds it, and moved to within a period or two of the
 * texels. `bits` are those that a normalized position keeps, and 0 for any other. */
ATX_FN atx_int ATX_R(unit_ticks)(atx_real x, atx_i32 size, atx_address address, int bits) {
    const atx_real zero = atx_splat(0);
    x = atx_select(atx_le(atx_splat(0x1p-126), atx_abs(x)), x, zero);
    if (bits == 0) {
        x = atx_at_most(atx_at_least(x, atx_splat(-2)), atx_splat(size + 2));
        return ATX_R(to_int)(atx_floor(atx_mul(x, atx_splat(512))));
    }
    if (atx_address_repeats(address)) { /* from 2^24 on, every number is even */
        x = atx_select(atx_lt(atx_abs(x), atx_splat(0x1p24)), x, zero);
        x = atx_fnma(atx_splat(2), atx_rint(atx_mul(x, atx_splat(0.5))), x);
    }
    x = atx_at_most(atx_at_least(x, atx_splat(-2)), atx_splat(3));
    const atx_real kept = atx_floor(atx_mul(x, atx_splat(1 << bits)));
    const atx_real64 scale = ATX_R64(splat)(atx_f64_mul(size, atx_f64_pow2(9 - bits)));
    return ATX_R64(to_int)(ATX_R64(floor)(ATX_R64(mul)(ATX_R(to_f64)(kept), scale)));
}

ATX_FN atx_int ATX_R(unit_clamp)(atx_int place, atx_i32 size) {
    return ATX_I(min)(ATX_I(max)(place, ATX_I(splat)(0)), ATX_I(splat)((size - 1) * 256));
}

/* 256 times the first tap's texel, plus the second tap's share. The address mode is still to be
 * applied to each tap. */
ATX_FN atx_int ATX_R(unit_place)(atx_real x, atx_i32 size, atx_address address, int bits,
                                 atx_filter filter) {
    const atx_int ticks = ATX_R(unit_ticks)(x, size, address, bits);
    const atx_int place = filter == ATX_NEAREST ? (ticks >> 9) * 256 : ((ticks + 1) >> 1) - 128;
    return address == ATX_CLAMP ? ATX_R(unit_clamp)(place, size) : place;
}

ATX_FN atx_int ATX_R(unit_share)(atx_int weight, atx_int share) {
    return (weight * share + 128) >> 8;
}

/* The whole-number weights of 2^rank taps, which add up to 256. `shares` has three elements, with
 * zeros for the axes that the texture lacks. */
ATX_FN void ATX_R(unit_whole_weights)(const atx_int *shares, int rank, atx_int *weights) {
    const int slabs = rank == 3 ? 2 : 1;
    ATX_UNROLL
    for (atx_i64 z = 0; z < slabs; z++) {
        const atx_int slab = z ? shares[2] : 256 - shares[2];
        const atx_int right = ATX_R(unit_share)(slab, shares[0]), left = slab - right;
        const atx_int first = ATX_R(unit_share)(left, 256 - shares[1]);
        const atx_int last = ATX_R(unit_share)(right, shares[1]);
        weights[4 * z] = first;
        weights[4 * z + 1] = right - last;
        weights[4 * z + 2] = left - first;
        weights[4 * z + 3] = last;
    }
}

ATX_FN void ATX_R(unit_weights)(const atx_int *shares, int rank, atx_real *weights) {
    const int count = rank == 3 ? 8 : 4;
    atx_int whole[8];
    ATX_R(unit_whole_weights)(shares, rank, whole);
    ATX_UNROLL
    for (int tap = 0; tap < count; tap++)
        weights[tap] = ATX_R(from_small)(whole[tap]);
}

/* ---- Integer texels ---- */

/* The unit reads integers only as normalized ones. */
ATX_FN atx_real ATX_R(unit_in_own_units)(atx_real value, atx_type type) {
    return atx_type_is_count(type) ? atx_mul(value, atx_splat(atx_type_highest(type))) : value;
}

/* The taps are the stored integers. Their weighted sum is under 2^24, and so is exact. */
ATX_FN atx_real ATX_R(unit_blend_integers)(const atx_real *taps, const atx_real *weights, int count,
                                           atx_type type) {
    atx_real total = atx_mul(weights[0], taps[0]);
    ATX_UNROLL
    for (int tap = 1; tap < count; tap++)
        total = atx_fma(weights[tap], taps[tap], total);
    const atx_int sum = ATX_R(to_int)(total);
    atx_int level = (sum + 128) >> 8;
    if (type == ATX_SNORM8)
        level = sum + (((sum >> 4) * 257 + 1024) >> 11);
    else if (atx_type_bytes(type) == 1)
        level += sum;
    const atx_f64 highest = atx_type_is_signed(type) ? 32767 : 65535;
    const atx_real value =
        ATX_R(quotient)(ATX_R(from_small)(level), atx_splat(highest), atx_splat(1 / highest));
    return atx_type_is_signed(type) ? atx_at_least(value, atx_splat(-1))
                                    : ATX_R(unit_in_own_units)(value, type);
}

/* One stored integer, under `nearest`. */
ATX_FN atx_real ATX_R(unit_integer)(atx_real stored, atx_type type) {
    return ATX_R(unit_in_own_units)(ATX_R(decode_normalized)(ATX_R(to_int)(stored), type), type);
}

/* ---- f32 and f16 texels ---- */

#ifndef ATX_UNIT_DIGITS
#define ATX_UNIT_DIGITS(type) ((type) == ATX_F16 ? 11 : 24)
#define ATX_UNIT_LOWEST(type) ((type) == ATX_F16 ? -14 : -126)
#endif

/* The exact weighted sum of `count` finite taps, each first cut to four bits below the last place
 * of the largest. `top` gets that one's exponent. */
ATX_FN atx_real64 ATX_R(unit_slab)(const atx_real *taps, const atx_real *weights, int count,
                                   atx_type type, atx_int *top) {
    atx_real kept[4], largest = atx_splat(0);
    ATX_UNROLL
    for (int tap = 0; tap < count; tap++) {
        const atx_int counts =
            atx_lt(atx_splat(0), weights[tap]) & atx_le(atx_splat(0x1p-126), atx_abs(taps[tap]));
        kept[tap] = atx_select(counts, taps[tap], atx_splat(0));
        largest = atx_at_least(atx_abs(kept[tap]), largest);
    }
    *top = ATX_I(max)(ATX_R(exponent)(largest), ATX_I(splat)(ATX_UNIT_LOWEST(type)));
    const atx_int up = ATX_UNIT_DIGITS(type) + 3 - *top; /* too far for one float32 factor */
    const atx_real first = ATX_R(pow2)(up >> 1), second = ATX_R(pow2)(up - (up >> 1));
    atx_real64 sum = ATX_R64(splat)(0);
    ATX_UNROLL
    for (int tap = 0; tap < count; tap++) {
        const atx_int cut = ATX_R(to_int)(atx_mul(atx_mul(kept[tap], first), second));
        sum = ATX_R64(fma)(ATX_R(to_f64)(weights[tap]), ATX_R64(from_int)(cut), sum);
    }
    return ATX_R64(mul)(sum, ATX_R64(pow2)(-8 - up));
}

/* Rounds to the type, with ties away from zero. float32 has no subnormals here. */
ATX_FN atx_real ATX_R(unit_round)(atx_real64 exact, atx_type type) {
    const atx_int place =
        ATX_I(max)(ATX_R64(exponent)(exact), ATX_I(splat)(ATX_UNIT_LOWEST(type))) -
        (ATX_UNIT_DIGITS(type) - 1);
    const atx_real64 steps = ATX_R64(floor)(
        ATX_R64(fma)(ATX_R64(abs)(exact), ATX_R64(pow2)(-place), ATX_R64(splat)(0.5)));
    atx_real size = ATX_R64(to_f32)(ATX_R64(mul)(steps, ATX_R64(pow2)(place)));
    size = atx_select(atx_lt(size, atx_splat(0x1p-126)), atx_splat(0), size);
    return atx_select(ATX_R64(lt)(exact, ATX_R64(splat)(0)), atx_neg(size), size);
}

ATX_FN atx_real ATX_R(unit_blend_finite)(const atx_real *taps, const atx_real *weights, int count,
                                         atx_type type) {
    atx_int top, other;
    const atx_real64 low = ATX_R(unit_slab)(taps, weights, count == 2 ? 2 : 4, type, &top);
    if (count < 8) /* the grid below is finer than this one's */
        return ATX_R(unit_round)(low, type);
    const atx_real64 high = ATX_R(unit_slab)(taps + 4, weights + 4, 4, type, &other);
    const atx_int grid = ((ATX_I(max)(top, other) + 3) & -4) - (ATX_UNIT_DIGITS(type) + 14);
    const atx_real64 per_step = ATX_R64(pow2)(-grid);
    const atx_real64 steps = ATX_R64(add)(ATX_R64(floor)(ATX_R64(mul)(low, per_step)),
                                          ATX_R64(floor)(ATX_R64(mul)(high, per_step)));
    return ATX_R(unit_round)(ATX_R64(mul)(steps, ATX_R64(pow2)(grid)), type);
}

/* A tap that is not finite decides the result if its own shares are above zero, even where its
 * weight is not. This takes all such taps out, and returns their sum, or 0. */
ATX_FN atx_real ATX_R(unit_take_specials)(atx_real *taps, const atx_int *shares, int count) {
    atx_real special = atx_splat(0);
    ATX_UNROLL
    for (int tap = 0; tap < count; tap++) {
        const atx_int finite = ATX_R(is_finite)(taps[tap]);
        atx_int idle = finite;
        ATX_UNROLL
        for (int a = 0; a < ATX_LOW_RANK; a++)
            if (tap >> a & 1)
                idle |= shares[a] == 0;
        special = atx_add(special, atx_select(idle, atx_splat(0), taps[tap]));
        taps[tap] = atx_select(finite, taps[tap], atx_splat(0));
    }
    return special;
}

/* It may change the taps. */
ATX_FN atx_real ATX_R(unit_blend_floats)(atx_real *taps, const atx_real *weights,
                                         const atx_int *shares, int count, atx_type type) {
    atx_real special = atx_splat(0), sum = taps[0];
    ATX_UNROLL
    for (int tap = 1; tap < count; tap++)
        sum = atx_add(sum, taps[tap]);
    if (ATX_UNLIKELY(ATX_I(any)(ATX_R(is_finite)(sum) == 0)))
        special = ATX_R(unit_take_specials)(taps, shares, count);
    return atx_select(ATX_R(is_finite)(special),
                      ATX_R(unit_blend_finite)(taps, weights, count, type), special);
}
