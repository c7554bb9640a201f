/* Template: the weights of any filter's taps on one axis. */

#include "anytex/detail/math/bases.inc"

ATX_FN atx_scalar ATX_R(keys_a)(const atx_source *source) {
    return source->ATX_JOIN(keys_a_, f, ATX_BITS, );
}

/* The texel of an addressed coordinate's first tap. With one tap, addressing has already made the
 * cell the nearest texel. */
ATX_FN atx_int ATX_R(first_tap)(atx_split split, int taps) {
    return (taps % 2 && taps > 1 ? ATX_R(nearest_texel)(split) : split.cell) - (taps - 1) / 2;
}

/* Fills at least ATX_USUAL_TAPS weights, with zeros after the filter's own. `taps` is the filter's,
 * and is a constant, which leaves out the bases of other widths. */
ATX_FN void ATX_R(filter_weights)(atx_filter filter, int taps, atx_real frac, atx_scalar keys_a,
                                  int order, atx_real *weights) {
    const atx_real t =
        taps % 2 ? atx_select(atx_le(atx_splat(0.5), frac), atx_sub(frac, atx_splat(1)), frac)
                 : frac;
    ATX_UNROLL
    for (int j = 0; j < ATX_MOST_TAPS; j++)
        if (j < ATX_USUAL_TAPS || j < taps)
            weights[j] = atx_splat(0);
#define ATX_WEIGH_IF(basis, basis_taps, interpolates, positive)                                    \
    if ((basis_taps) >> taps & 1 && (taps <= 2 || atx_filter_basis(filter) == ATX_BASIS_##basis))  \
        ATX_JOIN(ATX_LANES, f, ATX_BITS, _##basis##_weights)(t, keys_a, taps, order, weights);
    ATX_BASES(ATX_WEIGH_IF)
#undef ATX_WEIGH_IF
}

/* The same for usual taps that need not be a constant. */
ATX_FN void ATX_R(usual_weights)(atx_filter filter, int taps, atx_real frac, atx_scalar keys_a,
                                 int order, atx_real *weights) {
    if (taps > 2)
        ATX_R(filter_weights)(filter, 4, frac, keys_a, order, weights);
    else if (taps == 2)
        ATX_R(filter_weights)(filter, 2, frac, keys_a, order, weights);
    else
        ATX_R(filter_weights)(filter, 1, frac, keys_a, order, weights);
}

typedef struct ATX_R(row) {
    atx_real of[ATX_MOST_TAPS];
} ATX_R(row);

/* One copy of the wide filters serves every caller that does not know its taps. */
ATX_NOINLINE ATX_R(row) ATX_R(wide_weights)(atx_filter filter, atx_real frac, int order) {
    ATX_R(row) row;
    ATX_UNROLL
    for (int j = 0; j < ATX_MOST_TAPS; j++)
        row.of[j] = atx_splat(0);
    switch (atx_filter_taps(filter)) {
    case 3: ATX_R(filter_weights)(filter, 3, frac, 0, order, row.of); break;
    case 5: ATX_R(filter_weights)(filter, 5, frac, 0, order, row.of); break;
    case 6: ATX_R(filter_weights)(filter, 6, frac, 0, order, row.of); break;
    default: ATX_R(filter_weights)(filter, 8, frac, 0, order, row.of); break;
    }
    return row;
}

/* The weights of any filter, and then zeros. */
ATX_FN ATX_R(row)
    ATX_R(any_weights)(atx_filter filter, atx_real frac, atx_scalar keys_a, int order) {
    const int taps = atx_filter_taps(filter);
    if (atx_taps_are_wide(taps))
        return ATX_R(wide_weights)(filter, frac, order);
    ATX_R(row) row;
    ATX_UNROLL
    for (int j = ATX_USUAL_TAPS; j < ATX_MOST_TAPS; j++)
        row.of[j] = atx_splat(0);
    ATX_R(usual_weights)(filter, taps, frac, keys_a, order, row.of);
    return row;
}

/* All that the reducer needs to know about one axis. */
typedef struct atx_weights {
    atx_real of[ATX_MOST_TAPS];
    atx_real derivative[ATX_MOST_TAPS], second[ATX_MOST_TAPS]; /* set up to the form's order */
    int taps;
    int order; /* of the derivative that `of` itself holds */
} atx_weights;

#define ATX_OF_ORDER(weights, order)                                                               \
    ((order) == 0 ? (weights)->of : (order) == 1 ? (weights)->derivative : (weights)->second)

/* `order` is the axis's own, and `form_order` the form's; at most one is above 0. `room` is the
 * form's, and the taps are either that constant or usual ones. */
ATX_FN void ATX_R(weigh_axis)(atx_weights *weights, atx_filter filter, int taps, int room,
                              atx_real frac, atx_scalar keys_a, int order, int form_order) {
    weights->taps = taps;
    weights->order = order;
#define ATX_WEIGH(order, to)                                                                       \
    (room == ATX_USUAL_TAPS ? ATX_R(usual_weights)(filter, taps, frac, keys_a, order, to)          \
                            : ATX_R(filter_weights)(filter, room, frac, keys_a, order, to))
    ATX_WEIGH(order, weights->of);
    if (form_order > 0)
        ATX_WEIGH(1, weights->derivative);
    if (form_order > 1)
        ATX_WEIGH(2, weights->second);
#undef ATX_WEIGH
}

/* Makes the `of` of weights of that order give one part, for a NaN-safe sum. A second call undoes
 * that. */
ATX_FN void ATX_R(swap_in_part)(atx_weights *weights, int rank, int order, int part) {
    const int orders = atx_part_orders(order, part);
    ATX_ROLLED
    for (int a = 0; a < rank; a++) {
        const int own = orders >> 2 * a & 3;
        atx_real *other = ATX_OF_ORDER(&weights[a], own);
        weights[a].order ^= own;
        for (int j = 0; own > 0 && j < weights[a].taps; j++) {
            const atx_real held = weights[a].of[j];
            weights[a].of[j] = other[j];
            other[j] = held;
        }
    }
}
