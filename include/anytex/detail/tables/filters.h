/* The table of filters. Code outside this file and math/bases.inc asks about a filter through
 * the functions below, which fold away for a constant and need no memory otherwise. A filter is
 * its row, in the low four bits, and above those any degree that ATX_OF_DEGREE has given it. */
#ifndef ANYTEX_DETAIL_TABLES_FILTERS_H
#define ANYTEX_DETAIL_TABLES_FILTERS_H

#include "anytex/detail/port/dialect.h"

/* The basis functions: name, a bit for each number of taps that it can have on an axis, whether a
 * texel's centre gets that texel alone, and whether no weight is negative. math/bases.inc defines
 * NAME_weights, which gives the weights and their derivatives. An even number of taps lies around
 * the position's cell, and an odd number around its nearest texel. */
#define ATX_BASES(X)                                                                               \
    X(nearest, 1 << 1, 1, 1)                                                                       \
    X(linear, 1 << 2, 1, 1)                                                                        \
    X(bspline, 1 << 3 | 1 << 4 | 1 << 5 | 1 << 6, 0, 1)                                            \
    X(keys, 1 << 4, 1, 0)                                                                          \
    X(lanczos, 1 << 6 | 1 << 8, 1, 0)

/* The filters: constant, name, basis, taps unless it has a degree, and whether a prefilter turns
 * the texels into coefficients. One with no taps is for resizes alone. pchip is no sum of weights,
 * and has math/monotone.inc. An axis holds label as linear, and math/votes.inc does the rest. */
#define ATX_FILTERS(X)                                                                             \
    X(ATX_LINEAR, "linear", linear, 2, 0)                                                          \
    X(ATX_NEAREST, "nearest", nearest, 1, 0)                                                       \
    X(ATX_BSPLINE, "bspline", bspline, 4, 0)                                                       \
    X(ATX_SPLINE, "spline", bspline, 4, 1)                                                         \
    X(ATX_CATMULL_ROM, "catmull-rom", keys, 4, 0)                                                  \
    X(ATX_KEYS, "keys", keys, 4, 0)                                                                \
    X(ATX_AREA, "area", none, 0, 0)                                                                \
    X(ATX_LANCZOS, "lanczos", lanczos, 6, 0)                                                       \
    X(ATX_PCHIP, "pchip", none, 4, 0)                                                              \
    X(ATX_LABEL, "label", linear, 2, 0)

/* Filters of 1, 2 or 4 taps are the usual ones, and the others are wide. Only code that is meant
 * for those has loops and registers for more than the usual taps. */
#define ATX_USUAL_TAPS 4
#define ATX_MOST_TAPS 8
ATX_FN int atx_taps_are_wide(int taps) { return taps > 2 && taps != ATX_USUAL_TAPS; }

#define ATX_BASIS_NUMBER(name, taps, interpolates, positive) ATX_BASIS_##name,
#define ATX_BASIS_SMOOTHS(name, taps, interpolates, positive) | !(interpolates) << ATX_BASIS_##name
#define ATX_BASIS_POSITIVE(name, taps, interpolates, positive) | (positive) << ATX_BASIS_##name
enum { ATX_BASES(ATX_BASIS_NUMBER) ATX_BASIS_none };

#define ATX_FILTER_BASIS(filter, name, basis, taps, pre)                                           \
    | (atx_u64)ATX_BASIS_##basis << 4 * (filter)
#define ATX_FILTER_TAPS(filter, name, basis, taps, pre) | (atx_u64)(taps) << 4 * (filter)
#define ATX_FILTER_PREFILTERED(filter, name, basis, taps, pre) | (pre) << (filter)

ATX_FN atx_filter atx_filter_row(atx_filter filter) { return filter & 15; }
ATX_FN int atx_filter_basis(atx_filter filter) {
    return (int)((0U ATX_FILTERS(ATX_FILTER_BASIS)) >> 4 * atx_filter_row(filter) & 15);
}
/* ATX_ANY and ATX_PER_AXIS have none. */
ATX_FN int atx_filter_taps(atx_filter filter) {
    return filter > 15
               ? (filter >> 4) + 1
               : (int)((0U ATX_FILTERS(ATX_FILTER_TAPS)) >> 4 * atx_filter_row(filter) & 15);
}
ATX_FN int atx_filter_is_prefiltered(atx_filter filter) {
    return (0 ATX_FILTERS(ATX_FILTER_PREFILTERED)) >> atx_filter_row(filter) & 1;
}

/* Whether the weights at a texel's centre pick that stored texel alone. */
ATX_FN int atx_filter_copies_centres(atx_filter filter) {
    return !((0 ATX_BASES(ATX_BASIS_SMOOTHS)) >> atx_filter_basis(filter) & 1);
}

/* Whether a texel can have a weight under 0, so that a result may leave the range of the taps. */
ATX_FN int atx_filter_rings(atx_filter filter) {
    return filter != ATX_AREA &&
           (atx_filter_is_prefiltered(filter) ||
            !((0 ATX_BASES(ATX_BASIS_POSITIVE)) >> atx_filter_basis(filter) & 1));
}

/* The poles of the prefilter of a spline with that many taps: the larger, and the smaller or 0.
 * Beyond an edge that does not repeat, the coefficients approach their limit by these factors with
 * each texel, and after the reach float64 sees no difference. */
#define ATX_CUBIC_POLE (-0.267949192431122706472553658494127633)
#define ATX_POLE(taps)                                                                             \
    ((taps) == 3   ? -0.171572875253809902396622551580603843                                       \
     : (taps) == 4 ? ATX_CUBIC_POLE                                                                \
     : (taps) == 5 ? -0.361341225900220177092212841325675255                                       \
                   : -0.430575347099973791851434783493520110)
#define ATX_SMALL_POLE(taps)                                                                       \
    ((taps) < 5    ? 0.0                                                                           \
     : (taps) == 5 ? -0.013725429297339121360331226939128204                                       \
                   : -0.043096288203264653822712376822550182)
#define ATX_ONE_POLE_REACH 30
#define ATX_TWO_POLE_REACH 46
ATX_FN int atx_spline_reach(int taps) { return taps > 4 ? ATX_TWO_POLE_REACH : ATX_ONE_POLE_REACH; }

/* How many texels the taps may take up on each side, beyond the two of the position's cell. */
ATX_FN int atx_taps_overhang(int taps) { return taps > 2 ? (taps - 1) / 2 : 0; }

/* How many cells before the first texel, and after the last, differ from those further out. */
ATX_FN int atx_filter_margin(atx_filter filter) {
    const int taps = atx_filter_taps(filter);
    return 1 + atx_taps_overhang(taps) +
           (atx_filter_is_prefiltered(filter) ? atx_spline_reach(taps) : 0);
}

#endif
