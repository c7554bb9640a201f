/* Template: from a block's spots to the values of a group of channels. */

#define lanes_work ATX_R(work)
typedef struct {
    atx_spot spots[VECTORS][ATX_VIEW_RANK];
    atx_real values[GROUP][VECTORS];
} lanes_work;

ATX_FN int ATX_R(all_interior)(const atx_spot *spots, const atx_axis *axes, int rank) {
    atx_int interior = ATX_R(is_interior)(spots[0], &axes[0]);
    ATX_UNROLL
    for (int a = 1; a < rank; a++)
        interior &= ATX_R(is_interior)(spots[a], &axes[a]);
    return atx_vi32_all(interior);
}

ATX_FN void ATX_R(list_inner)(footprint *f, int n, int v, const atx_spot *spots,
                              const atx_axis *axes, int rank, atx_filter filter) {
    atx_voffsets offsets = {0};
    ATX_UNROLL
    for (int a = 0; a < rank; a++) {
        const atx_int index = filter == ATX_LINEAR ? spots[a].cell - axes[a].first
                                                   : ATX_R(tap_index)(spots[a], 0, &axes[a]);
        offsets = atx_voffsets_add(offsets, atx_voffsets_of(index, (atx_i32)axes[a].stride));
    }
    f->offsets[n] = offsets;
    f->inner[n] = v;
}

ATX_FN void ATX_R(settle_each)(footprint *f, lanes_work *w, const atx_axis *axes, int rank,
                               atx_filter filter) {
    for (int n = 0; n < f->unsettled_count; n++) {
        const int v = f->unsettled[n];
        atx_spot spots[ATX_VIEW_RANK];
        ATX_UNROLL
        for (int a = 0; a < rank; a++)
            w->spots[v][a] = spots[a] = ATX_R(settle)(w->spots[v][a], &axes[a], filter);
        const atx_int outside = ATX_R(is_outside)(spots, rank),
                      invalid = ATX_R(is_invalid)(spots, rank);
        if (atx_vi32_all(outside & ~invalid))
            f->outside[f->outside_count++] = v;
        else if (filter == ATX_LINEAR ? ATX_R(all_interior)(spots, axes, rank)
                                      : !atx_vi32_any(outside | invalid))
            ATX_R(list_inner)(f, f->inner_count++, v, spots, axes, rank, filter);
        else
            f->edge[f->edge_count++] = v;
    }
}

/* Under a cubic filter, every vector that is not wholly outside goes on the edge list. */
STAGE void ATX_R(settle_cubic_each)(footprint *f, lanes_work *w, const atx_view *view) {
    const int rank = view->form.rank;
    for (int n = 0; n < f->unsettled_count; n++) {
        const int v = f->unsettled[n];
        atx_spot *spots = w->spots[v];
        bool moved = false;
        for (int a = 0; a < rank; a++)
            if (!atx_vi32_all(ATX_R(is_interior)(spots[a], &view->axis[a]))) {
                spots[a] = ATX_R(settle)(spots[a], &view->axis[a], view->form.filter);
                moved = true;
            }
        if (moved && atx_vi32_all(ATX_R(is_outside)(spots, rank) & ~ATX_R(is_invalid)(spots, rank)))
            f->outside[f->outside_count++] = v;
        else
            f->edge[f->edge_count++] = v;
    }
}

/* Settles the unsettled vectors, and sorts them into the other lists. */
STAGE void ATX_R(settle_listed)(footprint *f, lanes_work *w, const atx_view *view) {
    f->edge_count = f->outside_count = 0;
    if (view->unit.is_asked) /* it has its own rules */
        return;
    if (view->form.filter == ATX_LINEAR)
        WITH_RANK(view->form.rank, ATX_R(settle_each)(f, w, view->axis, rank, ATX_LINEAR));
    else if (view->form.filter != ATX_NEAREST)
        ATX_R(settle_cubic_each)(f, w, view);
    else
        WITH_RANK(view->form.rank, ATX_R(settle_each)(f, w, view->axis, rank, ATX_NEAREST));
}

/* These list a vector straight from the registers in which its spots were made. The first returns
 * false, and does nothing, unless every lane is interior. */
ATX_FN bool ATX_R(sort_if_interior)(sorter *s, lanes_work *w, int v, const atx_spot *spots,
                                    int rank) {
    if (ATX_UNLIKELY(!ATX_R(all_interior)(spots, s->axes, rank)))
        return false;
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        w->spots[v][a].frac = spots[a].frac;
    ATX_R(list_inner)(s->footprint, s->inner_count++, v, spots, s->axes, rank, ATX_LINEAR);
    return true;
}

ATX_FN void ATX_R(sort_vector)(sorter *s, lanes_work *w, int v, const atx_spot *spots, int rank) {
    if (ATX_R(sort_if_interior)(s, w, v, spots, rank))
        return;
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        w->spots[v][a] = spots[a];
    s->footprint->unsettled[s->unsettled_count++] = v;
}

ATX_FN void ATX_R(finish_sorting)(const sorter *s, lanes_work *w, const atx_view *view) {
    s->footprint->inner_count = s->inner_count;
    s->footprint->unsettled_count = s->unsettled_count;
    ATX_R(settle_listed)(s->footprint, w, view);
}

/* Blends one channel of the inner vectors. Returns false if a result may need the careful blend. */
ATX_FN bool ATX_R(blend_each)(const footprint *f, const lanes_work *w, atx_real *values, int byte,
                              int channel, int axes, atx_type type, int careful) {
    const atx_int *words = f->words + byte / 4 * WORDS;
    const int tap_count = 1 << axes;
    atx_real sum = atx_splat(0); /* not finite, if any result is not */
    for (int n = 0, count = f->inner_count; n < count; n++, words += tap_count) {
        atx_real taps[ATX_VIEW_TAPS];
        ATX_UNROLL
        for (int tap = 0; tap < tap_count; tap++)
            taps[tap] = ATX_R(unpack)(words + tap, words + tap + WORDS, byte & 3, type, channel);
        const int v = f->inner[n];
        const atx_real value = ATX_R(blend)(taps, w->spots[v], axes, careful);
        values[v] = value;
        sum = atx_add(sum, value);
    }
    return axes == 0 || atx_type_is_integer(type) || atx_vi32_all(ATX_R(is_finite)(sum));
}

ATX_FN bool ATX_R(blend_typed)(const footprint *f, const lanes_work *w, atx_real *values, int byte,
                               int channel, int axes, atx_type type, int careful) {
    if (axes == 0)
        return ATX_R(blend_each)(f, w, values, byte, channel, 0, type, 0);
    WITH_RANK(axes, return ATX_R(blend_each)(f, w, values, byte, channel, rank, type, careful));
}

STAGE void ATX_R(blend_inner)(const footprint *f, const lanes_work *w, atx_real *values, int byte,
                              int channel, const atx_form *form) {
    const int axes = blended_axes(form);
    const atx_type stored =
        ATX_BITS == 32 && form->type == ATX_SRGB8 && channel == 3 ? ATX_UNORM8 : form->type;
    bool done = false;
    if (ATX_BITS == 32 && stored == ATX_SRGB8)
        done = ATX_R(blend_typed)(f, w, values, byte, 0, axes, ATX_SRGB8, 0);
    else
        WITH_TYPE(stored, done = ATX_R(blend_typed)(f, w, values, byte, channel, axes, type, 0));
    if (!done)
        ATX_R(blend_typed)(f, w, values, byte, channel, axes, form->type, 1);
}

/* One edge vector, tap by tap: the vector twin of read_carefully. */
ATX_FN void ATX_R(read_edge)(const footprint *f, lanes_work *w, int v, const atx_view *view,
                             chunk c, int rank, int axes) {
    const atx_spot *spots = w->spots[v];
    atx_voffsets offsets[ATX_VIEW_TAPS] = {layer_offsets(f, v)};
    atx_int is_border[ATX_VIEW_TAPS] = {0}, words[2][ATX_VIEW_TAPS];
    ATX_UNROLL
    for (int a = 0; a < rank; a++) {
        const atx_axis *axis = &view->axis[a];
        const int known = axes > 0 ? 1 << a : 1; /* taps that the axes before this one make */
        ATX_UNROLL
        for (int side = axes > 0; side >= 0; side--) {
            const atx_int index = ATX_R(tap_index)(spots[a], side, axis);
            add_side(offsets, is_border, known, side << a,
                     atx_voffsets_of(index, (atx_i32)axis->stride),
                     ATX_R(tap_is_border)(spots[a], side, axis));
        }
    }
    load_taps(view->texels + c.first * view->channel_stride, offsets, 1 << axes, c.bytes, words);

    const atx_int outside = ATX_R(is_outside)(spots, rank),
                  invalid = ATX_R(is_invalid)(spots, rank);
    const atx_type type = view->form.type;
    const bool extrapolates = view_extrapolates(view);
    for (int i = 0; i < c.channels; i++) {
        const atx_real border = ATX_R(border)(view, c.first + i);
        atx_real taps[ATX_VIEW_TAPS];
        for (int tap = 0; tap < 1 << axes; tap++) {
            const atx_real texel = ATX_R(unpack)(&words[0][tap], &words[1][tap],
                                                 i * atx_type_step(type), type, c.first + i);
            taps[tap] = atx_select(is_border[tap], border, texel);
        }
        atx_real value = ATX_R(blend)(taps, spots, axes, 0);
        if (extrapolates || !atx_vi32_all(ATX_R(is_finite)(value) | outside))
            value = ATX_R(blend)(taps, spots, axes, 1);
        w->values[(c.first + i) % GROUP][v] =
            atx_select(invalid, atx_splat(view->invalid), atx_select(outside, border, value));
    }
}

STAGE void ATX_R(read_edges)(const footprint *f, lanes_work *w, const atx_view *view, chunk c) {
    for (int n = 0; n < f->edge_count; n++) {
        if (view->form.filter == ATX_LINEAR)
            WITH_RANK(view->form.rank, ATX_R(read_edge)(f, w, f->edge[n], view, c, rank, rank));
        else
            WITH_RANK(view->form.rank, ATX_R(read_edge)(f, w, f->edge[n], view, c, rank, 0));
    }
}

/* Reads those of the edge vectors that cells.h can, and lists the others. Returns how many. */
ATX_FN int ATX_R(read_cubic_cells)(const sum_plan *plan, const footprint *f, lanes_work *w,
                                   int channel, int *left, int rank) {
    atx_real *values = w->values[channel % GROUP];
    atx_voffsets first[VECTORS];
    int inner[VECTORS], inner_count = 0, left_count = 0;
    for (int n = 0; n < f->edge_count; n++) {
        const int v = f->edge[n];
        if (ATX_R(find_first_taps)(plan, w->spots[v], rank, 4, &first[inner_count]))
            inner[inner_count++] = v;
        else
            left[left_count++] = v;
    }
    for (int n = 0; n < inner_count; n++) {
        const int v = inner[n];
        __builtin_prefetch(f->wanted[v]);
        __builtin_prefetch(f->wanted[v] + ATX_CACHE_LINE);
        values[v] = ATX_R(sum_cubic_cell)(plan, w->spots[v], &first[n], channel, rank);
        if (ATX_UNLIKELY(!atx_vi32_all(ATX_R(is_finite)(values[v]))))
            left[left_count++] = v;
    }
    return left_count;
}

STAGE void ATX_R(read_cubics)(const footprint *f, lanes_work *w, const atx_view *view, chunk c) {
    sum_plan plan;
    plan_sums(&plan, view, view->more, false);
    int left[VECTORS], count = f->edge_count;
    if (!ATX_R(is_plain)(&plan) || c.channels > 1 || f->has_layers)
        memcpy(left, f->edge, sizeof left);
    else if (plan.rank == 2)
        count = ATX_R(read_cubic_cells)(&plan, f, w, c.first, left, 2);
    else
        count = ATX_R(read_cubic_cells)(&plan, f, w, c.first, left, 3);
    for (int n = 0; n < count; n++) {
        lanes_sums sums[GROUP];
        const atx_voffsets layers = layer_offsets(f, left[n]);
        ATX_R(sum_vector)(&plan, w->spots[left[n]], &layers, c, sums);
        for (int i = 0; i < c.channels; i++)
            w->values[(c.first + i) % GROUP][left[n]] = sums[i].part[0];
    }
}

/* The vectors that are not inner. */
static void ATX_R(read_rest)(const footprint *f, lanes_work *w, const atx_view *view, chunk c) {
    for (int channel = c.first; channel < c.first + c.channels; channel++) {
        const atx_real border = ATX_R(border)(view, channel);
        for (int n = 0; n < f->outside_count; n++)
            w->values[channel % GROUP][f->outside[n]] = border;
    }
    if (f->edge_count > 0 && atx_filter_is_cubic(view->form.filter))
        ATX_R(read_cubics)(f, w, view, c);
    else if (f->edge_count > 0)
        ATX_R(read_edges)(f, w, view, c);
}

/* Reads channels first .. end - 1, which start a group, for a block that has been located. */
static void ATX_R(read_group)(footprint *f, lanes_work *w, const atx_view *view, int first,
                              int end) {
    const atx_type type = view->form.type;
    while (first < end) {
        const chunk c = chunk_at(first, end, type, view->channel_stride);
        fetch(f, view, c);
        for (int i = 0; i < c.channels; i++, first++)
            ATX_R(blend_inner)
        (f, w, w->values[first % GROUP], i * atx_type_step(type), first, &view->form);
        ATX_R(read_rest)(f, w, view, c);
    }
}

/* Turns the values of a view's stored channels into its outputs. */
STAGE void ATX_R(swizzle)(lanes_work *w, const atx_view *view, int vectors) {
    for (int v = 0; v < vectors; v++) {
        const atx_real stored[GROUP] = {w->values[0][v], w->values[1][v], w->values[2][v],
                                        w->values[3][v]};
        for (int c = 0; c < view->outputs; c++) {
            const int channel = atx_swizzled(view->swizzle, c);
            w->values[c][v] = channel < 0 ? atx_splat(atx_swizzle_constant(channel, view->opaque))
                                          : stored[channel];
        }
    }
}
