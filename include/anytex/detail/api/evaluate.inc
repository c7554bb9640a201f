/* Template, for scalars only: several outputs of a source at one position, for a user's call. */

ATX_FN void ATX_R(put_parts)(atx_results to, atx_form form, int output, const atx_real *parts) {
    atx_put(to.values, to.doubles, to.room, output, parts[0]);
    const int firsts = form.order > 0 ? form.rank : 0, seconds = form.order > 1 ? form.rank : 0;
    ATX_UNROLL_AXES
    for (int a = 0; a < firsts; a++) {
        const int at = output * form.rank + a, room = to.room * form.rank;
        if (form.order == 1 || to.jacobian)
            atx_put(to.jacobian, to.doubles, room, at, parts[atx_first_part(form.order, a)]);
        ATX_UNROLL_AXES
        for (int b = 0; b < seconds; b++)
            atx_put(to.hessian, to.doubles, room * form.rank, at * form.rank + b,
                    parts[atx_second_part(a, b)]);
    }
}

/* Under a sanitizer, GCC loses sight of the form's constants, and warns of cases that never run. */
#if defined(__GNUC__) && defined(__SANITIZE_ADDRESS__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#endif
ATX_FN atx_real ATX_R(coordinate)(const void *position, int doubles, int a) {
    return ATX_R(unfused)(doubles ? (atx_real)((const atx_f64 *)position)[a]
                                  : (atx_real)((const float *)position)[a]);
}
#if defined(__GNUC__) && defined(__SANITIZE_ADDRESS__)
#pragma GCC diagnostic pop
#endif

ATX_FN void ATX_R(clear_parts)(atx_real *parts, atx_form form) {
    const int count = atx_first_part(form.order, form.order > 1 ? form.rank : ATX_MAX_RANK);
    parts[0] = 0;
    ATX_UNROLL
    for (int i = 1; i < count; i++)
        parts[i] = 0;
}

/* The outputs at addressed coordinates that are interior. Returns 0 if any is not finite. */
ATX_FN int ATX_R(put_interior)(const atx_source *source, atx_form form, const atx_split *splits,
                               const atx_real *rates, atx_results to) {
    const int room = to.room > 0 ? to.room : to.count;
    atx_u64 bits[ATX_UNROLLED_TAPS];
    int finite = 1;
    ATX_UNROLL_AXES
    for (int c = 0; c < room; c++) {
        if (c > 0 && c >= to.count)
            break;
        const atx_i32 channel = atx_swizzled(source->swizzle, c);
        atx_real parts[ATX_MOST_PARTS];
        ATX_R(clear_parts)(parts, form);
        parts[0] = atx_swizzle_constant(channel, source->opaque);
        if (channel >= 0)
            finite &= ATX_R(read_interior)(source, form, splits, 0, channel, bits,
                                           c > 0 && !source->swizzle, parts);
        ATX_R(parts_times_rates)(parts, rates, form.rank, form.order);
        ATX_R(put_parts)(to, form, c, parts);
    }
    return finite;
}

/* Splits a position on an even grid, unless it is huge. `coords` is a constant. */
ATX_FN int ATX_R(try_splits)(const atx_view *view, atx_form form, atx_coords coords,
                             const void *position, int doubles, atx_split *splits,
                             atx_real *rates) {
    const atx_coords split_as = coords == ATX_GRID ? ATX_INDEX : coords;
    ATX_UNROLL
    for (int a = 0; a < form.rank; a++) {
        const atx_axis axis = atx_view_axis_at(view, a);
        const int rules = (coords == ATX_GRID ? ATX_RULE_KNOTS : 0) |
                          (form.taps == 1 ? ATX_RULE_TIES : 0) |
                          (form.order > 0 ? ATX_RULE_FLAT_ENDS : 0);
        atx_real x = ATX_R(coordinate)(position, doubles, a);
        x = coords == ATX_GRID ? ATX_R(grid_index)(x, &axis) : x;
        if (ATX_UNLIKELY(axis.rules & rules || !ATX_R(is_usual)(x, split_as, axis.size)))
            return 0;
        splits[a] = ATX_R(split_usual)(x, split_as, axis.size);
        rates[a] = form.taps == 1 ? 0 : ATX_R(even_rate)(coords, &axis);
    }
    return 1;
}

ATX_FN void ATX_R(locate_all)(const atx_source *source, atx_form form, const void *position,
                              int doubles, atx_split *splits, atx_real *rates) {
    ATX_UNROLL_AXES
    for (int a = 0; a < form.rank; a++)
        splits[a] = ATX_R(locate)(ATX_R(coordinate)(position, doubles, a), form.coords,
                                  &source->axis[a], source->block, &rates[a]);
    ATX_R(address_all)(source, form, splits, rates);
}

/* The usual case of a spline with tables, in which nearly every position is interior. */
ATX_FN int ATX_R(try_table)(const atx_view *view, atx_form form, const void *position,
                            atx_results to) {
    atx_split splits[ATX_MAX_RANK];
    atx_real rates[ATX_MAX_RANK];
    atx_source source;
    atx_view_unpack(view, form, &source);
    ATX_R(locate_all)(&source, form, position, to.doubles, splits, rates);
    return ATX_R(all_interior)(&source, form, splits) &&
           ATX_R(put_interior)(&source, form, splits, rates, to);
}

/* The usual case, with no call: an even grid, and a position that is interior, or that a linear
 * filter clamps or wraps. The form's rank and taps are constants. Returns 0 to leave the position
 * to `evaluate`. `contiguous` is a constant, and says that the view has ATX_KEY_CONTIGUOUS: one
 * channel, with no swizzle and no gap along x. */
ATX_FN int ATX_R(try_evaluate)(const atx_view *view, atx_form form, int contiguous,
                               const void *position, atx_results to) {
    atx_split splits[ATX_MAX_RANK];
    atx_real rates[ATX_MAX_RANK];
    if (form.extras & ATX_EXTRA_TABLES)
        return ATX_R(try_table)(view, form, position, to);
    if (form.extras & ATX_EXTRA_VOTES && !ATX_R(chooses_in_cell)(form))
        return 0;
#define ATX_TRY_SPLITS(coords)                                                                     \
    ATX_R(try_splits)(view, form, coords, position, to.doubles, splits, rates)
    if (ATX_UNLIKELY(!(form.coords == ATX_INDEX        ? ATX_TRY_SPLITS(ATX_INDEX)
                       : form.coords == ATX_GRID       ? ATX_TRY_SPLITS(ATX_GRID)
                       : form.coords == ATX_NORMALIZED ? ATX_TRY_SPLITS(ATX_NORMALIZED)
                                                       : ATX_TRY_SPLITS(ATX_TEXEL))))
        return 0;
#undef ATX_TRY_SPLITS
    atx_source source;
    atx_view_unpack(view, form, &source);
    source.swizzle = contiguous ? 0 : source.swizzle;
    source.axis[0].stride = contiguous ? atx_type_bytes(form.type) : source.axis[0].stride;
    ATX_UNROLL
    for (int a = 0; a < form.rank; a++) {
        atx_axis *axis = &source.axis[a];
        const atx_address address = ATX_KNOWN_OR(form.address, axis->address);
        const atx_i32 last = axis->size - 1, overhang = atx_taps_overhang(form.taps);
        if (ATX_LIKELY(atx_i32_within(splits[a].cell - overhang,
                                      overhang ? atx_i32_max(last - 2 * overhang, 0) : last))) {
        } else if (form.taps <= 2 && form.order == 0 && address == ATX_CLAMP) {
            splits[a] = ATX_R(clamp_split)(splits[a], axis->size);
        } else if (!ATX_ON_DEVICE && form.taps == 2 && address == ATX_WRAP && last > 0) {
            splits[a].cell = atx_i32_modulo(splits[a].cell, axis->size);
            if (splits[a].cell == last) { /* the seam is a cell whose second tap lies far back */
                source.texels += last * axis->stride;
                axis->stride *= -last;
                splits[a].cell = 0;
            }
        } else {
            return 0;
        }
        if (form.taps == 1)
            splits[a].cell = ATX_R(nearest_texel)(splits[a]);
    }
    return (!ATX_CUDA || ATX_R(all_interior)(&source, form, splits)) &&
           ATX_R(put_interior)(&source, form, splits, rates, to);
}

/* A cubic's value where its position is inside the texture, and its taps are not. That is a tenth
 * of a volume of 64 texels a side. `evaluate` would take the NaN-safe sum, which is several times
 * slower, and the same wherever this one is finite. Returns 0 to leave the position to that. */
ATX_FN int ATX_R(try_edge)(const atx_view *view, atx_form form, const void *position,
                           atx_results to) {
    atx_split splits[ATX_MAX_RANK];
    atx_real rates[ATX_MAX_RANK];
    atx_i32 index[ATX_LOW_RANK][ATX_MOST_TAPS];
    atx_weights weights[ATX_LOW_RANK];
    atx_source source;
    if (form.taps != ATX_USUAL_TAPS || form.order > 0 || form.extras || form.rank > ATX_LOW_RANK ||
        view->swizzle || view->as_texture_unit)
        return 0;
    ATX_ASSUME(form.rank >= 1);
    atx_view_unpack(view, form, &source);
    if (!ATX_R(try_splits)(view, form, form.coords, position, to.doubles, splits, rates))
        return 0;
    ATX_UNROLL
    for (int a = 0; a < form.rank; a++) {
        const atx_axis axis = atx_form_axis(&source, form, a);
        if (!atx_i32_within(splits[a].cell, axis.size - 1))
            return 0;
        const ATX_R(stencil) stencil =
            ATX_R(stencil_of)(splits[a], &axis, form.taps, ATX_R(keys_a)(&source), 0);
        ATX_UNROLL
        for (int j = 0; j < ATX_USUAL_TAPS; j++) {
            weights[a].of[j] = stencil.weight[j];
            index[a][j] = stencil.index[j];
        }
    }
    form.unrolled = form.rank;
    int is_finite = 1;
    ATX_ROLLED
    for (int c = 0; c < to.count; c++) {
        const ATX_R(anywhere) at = {&source, (const atx_i32(*)[ATX_MOST_TAPS])index, 0, c};
        atx_real value = 0;
        ATX_R(reduce_anywhere)(&at, form, weights, 0, &value);
        is_finite &= ATX_R(is_finite)(value) != 0;
        atx_put(to.values, to.doubles, 0, c, value);
    }
    return is_finite;
}

ATX_FN void ATX_R(put_anywhere)(const atx_source *source, atx_form form, const atx_split *splits,
                                const atx_real *rates, atx_results to) {
    ATX_ROLLED
    for (int c = 0; c < to.count; c++) {
        atx_real parts[ATX_MOST_PARTS];
        ATX_R(clear_parts)(parts, form);
        ATX_R(output_anywhere)(source, form, splits, rates, 0, c, parts);
        ATX_R(put_parts)(to, form, c, parts);
    }
}

/* Any case. */
ATX_FN void ATX_R(evaluate)(const atx_source *source, atx_form form, const void *position,
                            atx_results to) {
    atx_split splits[ATX_MAX_RANK];
    atx_real rates[ATX_MAX_RANK];
    ATX_R(locate_all)(source, form, position, to.doubles, splits, rates);
    if (ATX_UNLIKELY(!ATX_R(all_interior)(source, form, splits) ||
                     !ATX_R(put_interior)(source, form, splits, rates, to)))
        ATX_R(put_anywhere)(source, form, splits, rates, to);
}

/* The same in the least code. */
ATX_FN void ATX_R(evaluate_anywhere)(const atx_source *source, atx_form form, const void *position,
                                     atx_results to) {
    atx_split splits[ATX_MAX_RANK];
    atx_real rates[ATX_MAX_RANK];
    ATX_R(locate_all)(source, form, position, to.doubles, splits, rates);
    ATX_R(put_anywhere)(source, form, splits, rates, to);
}

/* The same for a source with extras and at most three axes, which it does not copy. */
ATX_FN void ATX_R(evaluate_in_memory)(const atx_source *source, atx_form form, const void *position,
                                      atx_results to) {
    atx_split splits[ATX_INDEXED(ATX_LOW_RANK)];
    atx_real rates[ATX_LOW_RANK], parts[ATX_INDEXED(1 + ATX_LOW_RANK)];
    ATX_R(locate_all)(source, form, position, to.doubles, splits, rates);
    ATX_ROLLED
    for (int c = 0; c < to.count; c++) {
        const atx_i32 channel = atx_swizzled(source->swizzle, c);
        for (int i = 0; i <= ATX_LOW_RANK; i++)
            parts[i] = i > 0 ? 0 : atx_swizzle_constant(channel, source->opaque);
        if (channel >= 0)
            ATX_R(read_low_rank)(source, splits, 0, channel, form.order, parts);
        if (channel >= 0 && !ATX_R(is_invalid)(splits, form.rank))
            ATX_R(parts_times_rates)(parts, rates, form.rank, form.order);
        ATX_R(put_parts)(to, form, c, parts);
    }
}
