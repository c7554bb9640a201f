/* Template: sorts a block's vectors into the lists of its footprint. */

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
        offsets = atx_voffsets_add(offsets, axis_offsets(index, &axes[a], rank));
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
    atx_spot own[ATX_VIEW_RANK];
    ATX_UNROLL
    for (int a = 0; a < rank; a++) {
        own[a] = spots[a];
        w->spots[v][a].frac = spots[a].frac;
    }
    if (ATX_UNLIKELY(s->is_nearest)) {
        if (atx_vi32_any(ATX_R(is_invalid)(spots, rank)))
            return false;
        ATX_UNROLL
        for (int a = 0; a < rank; a++)
            own[a].cell = ATX_R(nearest_texel)(spots[a]);
    }
    ATX_R(list_inner)(s->footprint, s->inner_count++, v, own, s->axes, rank, ATX_LINEAR);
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
