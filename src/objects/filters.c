#include "objects/filters.h"

#include <inttypes.h>
#include <math.h>

#include "anytex/detail/sample/sample.h"
#include "base/error.h"

#define DEFAULT_KEYS_A (-0.5)

const char *atx_filter_title(atx_filter filter) {
    const char *name = atx_filter_name(atx_filter_row(filter));
    return name ? name : "one for each axis";
}

atx_filter atx_sampler_filter(const atx_sampler *sampler, int a) {
    return sampler->filter == ATX_PER_AXIS ? sampler->axis_filter[a] : sampler->filter;
}

bool atx_sampler_uses(const atx_sampler *sampler, atx_filter row) {
    bool uses = false;
    for (int a = 0; a < (sampler->filter == ATX_PER_AXIS ? ATX_MAX_RANK : 1); a++)
        uses |= atx_filter_row(atx_sampler_filter(sampler, a)) == row;
    return uses;
}

static bool is_degree(int degree) { return degree >= 2 && degree <= 5; }

/* Gives the filter the sampler's degree or lobes, unless it has its own. */
static atx_status read_filter(const atx_sampler *sampler, const char *field, atx_filter *filter) {
    const atx_filter row = atx_filter_row(*filter);
    const bool is_spline = atx_filter_basis(row) == ATX_BASIS_bspline && atx_filter_name(row);
    if (*filter == ATX_LANCZOS4 || (is_spline && is_degree(*filter >> 4) && *filter >> 4 != 3))
        return ATX_OK;
    ATX_TRY(atx_check_named("sampler", field, *filter, atx_filter_name));
    if (is_spline && sampler->degree)
        *filter = ATX_OF_DEGREE(row, sampler->degree);
    if (row == ATX_LANCZOS && sampler->lobes == 4)
        *filter = ATX_LANCZOS4;
    return ATX_OK;
}

static atx_status read_each_filter(atx_sampler *sampler, int rank) {
    const bool per_axis = sampler->filter == ATX_PER_AXIS;
    bool are_alike = true;
    for (int a = 0; a < ATX_MAX_RANK; a++) {
        atx_filter *own = &sampler->axis_filter[a];
        if (!per_axis && *own != 0)
            return ATX_BAD("sampler.axis_filter[" ATX_AN_AXIS
                           "%d] is set, and sampler.filter is not ATX_PER_AXIS",
                           a);
        if (per_axis && a < rank)
            ATX_TRY(read_filter(sampler, "axis_filter", own));
        *own = a < rank ? *own : sampler->axis_filter[0];
        are_alike &= *own == sampler->axis_filter[0];
    }
    if (per_axis && are_alike)
        sampler->filter = sampler->axis_filter[0];
    return per_axis ? ATX_OK : read_filter(sampler, "filter", &sampler->filter);
}

static atx_status read_keys_a(atx_sampler *sampler) {
    const bool given = sampler->keys_a != 0 || signbit(sampler->keys_a);
    if (given && !atx_sampler_uses(sampler, ATX_KEYS))
        return ATX_BAD(
            "sampler.keys_a is %g, and the filter is %s; use the filter keys, or leave it 0",
            sampler->keys_a, atx_filter_title(sampler->filter));
    if (!isfinite(sampler->keys_a))
        return ATX_BAD("sampler.keys_a is %g; give a finite number, such as -0.75",
                       sampler->keys_a);
    if (given && sampler->keys_a != DEFAULT_KEYS_A && atx_sampler_uses(sampler, ATX_CATMULL_ROM))
        return ATX_UNSUPPORTED("sampler.keys_a is %g, but all axes share that parameter, and "
                               "catmull-rom needs it to be -0.5; use keys on that axis too",
                               sampler->keys_a);
    if (!given)
        sampler->keys_a = DEFAULT_KEYS_A;
    return ATX_OK;
}

static atx_status check_mixture(const atx_sampler *sampler) {
    for (int a = 0; a < ATX_MAX_RANK && atx_sampler_uses(sampler, ATX_LABEL); a++) {
        const atx_filter filter = atx_sampler_filter(sampler, a);
        if (filter != ATX_LABEL && filter != ATX_NEAREST)
            return ATX_BAD("the filter is label on one axis and %s on axis " ATX_AN_AXIS
                           "%d, which would blend the labels; use label or nearest there",
                           atx_filter_title(filter), a);
    }
    if (atx_sampler_uses(sampler, ATX_PCHIP) && atx_sampler_uses(sampler, ATX_SPLINE))
        return ATX_BAD("the filter is pchip on one axis and spline on another, and those cannot be "
                       "mixed; use catmull-rom in place of spline");
    return ATX_OK;
}

static atx_status read_missing(atx_sampler *sampler) {
    ATX_TRY(atx_check_named("sampler", "missing", sampler->missing, atx_missing_name));
    if (sampler->has_nodata != 1 && (sampler->has_nodata != 0 || sampler->nodata != 0))
        return ATX_BAD("sampler.has_nodata is %d and sampler.nodata is %g; give 1 and a number, or "
                       "leave both 0",
                       sampler->has_nodata, sampler->nodata);
    if (sampler->has_nodata)
        sampler->missing = ATX_MISSING_SKIP;
    sampler->has_nodata &= !isnan(sampler->nodata);
    return ATX_OK;
}

atx_status atx_filters_read(atx_sampler *sampler, int rank) {
    if (sampler->degree != 0 && !is_degree(sampler->degree))
        return ATX_BAD("sampler.degree is %d; give 2 to 5, or use the filter nearest or linear",
                       sampler->degree);
    if (sampler->lobes != 0 && sampler->lobes != 3 && sampler->lobes != 4)
        return ATX_BAD("sampler.lobes is %d; give 3 or 4", sampler->lobes);
    ATX_TRY(read_each_filter(sampler, rank));
    if (sampler->degree && !atx_sampler_uses(sampler, ATX_BSPLINE) &&
        !atx_sampler_uses(sampler, ATX_SPLINE))
        return ATX_BAD(
            "sampler.degree is %d, and the filter is %s; use the filter spline or bspline",
            sampler->degree, atx_filter_title(sampler->filter));
    if (sampler->lobes && !atx_sampler_uses(sampler, ATX_LANCZOS))
        return ATX_BAD("sampler.lobes is %d, and the filter is %s; use the filter lanczos",
                       sampler->lobes, atx_filter_title(sampler->filter));
    ATX_TRY(read_keys_a(sampler));
    ATX_TRY(check_mixture(sampler));
    return read_missing(sampler);
}

/* A marker as texels of that type hold it, if they can. */
static double as_stored(double marker, atx_type type) {
    const double stored = atx_f64_unpack(atx_f64_pack(marker, type), type);
    const bool fits = atx_type_is_integer(type) ? fabs(stored - marker) < 1e-7
                                                : isfinite(stored) == isfinite(marker);
    return fits ? stored : marker;
}

bool atx_filters_is_missing(const atx_sampler *sampler, atx_type type, double value) {
    return isnan(value) || (sampler->has_nodata && as_stored(value, type) == sampler->nodata);
}

atx_status atx_filters_read_nodata(atx_sampler *sampler, atx_type type) {
    if (!sampler->has_nodata)
        return ATX_OK;
    if (atx_type_is_coded(type))
        return ATX_UNSUPPORTED("sampler.nodata is set, and the type %s has no number that marks a "
                               "whole channel; warp the texels to f32 first",
                               atx_type_name(type));
    sampler->nodata = as_stored(sampler->nodata, type);
    return ATX_OK;
}

/* ---- Ends ---- */

static bool can_have_ends(const atx_sampler *sampler, int a) {
    return atx_filter_is_prefiltered(atx_sampler_filter(sampler, a)) &&
           !atx_address_repeats(sampler->address[a]);
}

atx_ends atx_sampler_ends(const atx_sampler *sampler, int a, int64_t size) {
    if (!can_have_ends(sampler, a) || size == 1)
        return ATX_ENDS_ADDRESS;
    if (sampler->ends[a] != ATX_ENDS_DEFAULT)
        return sampler->ends[a];
    const bool is_table =
        sampler->coords == ATX_GRID && size >= atx_filter_taps(atx_sampler_filter(sampler, a));
    return is_table || sampler->knots[a] || sampler->address[a] == ATX_EXTRAPOLATE
               ? ATX_ENDS_NOT_A_KNOT
               : ATX_ENDS_ADDRESS;
}

static atx_status check_axis_ends(const atx_sampler *sampler, int a, int64_t size) {
    const atx_ends ends = atx_sampler_ends(sampler, a, size);
    const int degree = atx_filter_taps(atx_sampler_filter(sampler, a)) - 1;
    if (ends == ATX_ENDS_ADDRESS && size > 1 &&
        (sampler->knots[a] || sampler->address[a] == ATX_EXTRAPOLATE))
        return ATX_BAD("sampler.ends[" ATX_AN_AXIS
                       "%d] is address, and a spline %s; use not-a-knot or natural",
                       a,
                       sampler->knots[a] ? "on knots has no texels beyond them"
                                         : "that extrapolates goes on from its end piece");
    if (ends == ATX_ENDS_NATURAL && degree % 2 == 0)
        return ATX_BAD("sampler.ends[" ATX_AN_AXIS
                       "%d] is natural, which needs an odd degree, and the degree is %d; use "
                       "degree 3 or 5, or not-a-knot",
                       a, degree);
    if (ends != ATX_ENDS_ADDRESS && size <= degree)
        return ATX_BAD("axis " ATX_AN_AXIS "%d has %" PRId64
                       " %s, and a %s spline of degree %d needs at least %d; "
                       "give that axis a lower degree, or linear or pchip",
                       a, size, sampler->knots[a] ? "knots" : "texels", atx_ends_name(ends), degree,
                       degree + 1);
    return ATX_OK;
}

atx_status atx_filters_check_ends(const atx_sampler *sampler, int rank, const int64_t *size) {
    atx_ends unused = ATX_ENDS_DEFAULT;
    bool is_used = false;
    for (int a = 0; a < rank; a++) {
        ATX_TRY(atx_check_named("sampler", "ends", sampler->ends[a], atx_ends_name));
        if (can_have_ends(sampler, a))
            ATX_TRY(check_axis_ends(sampler, a, size[a]));
        is_used |= can_have_ends(sampler, a) && sampler->ends[a] != ATX_ENDS_DEFAULT;
        unused = sampler->ends[a] > unused ? sampler->ends[a] : unused;
    }
    if (!is_used &&
        unused > (atx_sampler_uses(sampler, ATX_SPLINE) ? ATX_ENDS_ADDRESS : ATX_ENDS_DEFAULT))
        return ATX_BAD("sampler.ends is %s, which applies only to the filter spline on an axis "
                       "that does not repeat; leave it out",
                       atx_ends_name(unused));
    return ATX_OK;
}

int atx_sampler_extras(const atx_sampler *sampler, int rank, const int64_t *size) {
    int extras = (sampler->missing == ATX_MISSING_SKIP ? ATX_EXTRA_SKIPS : 0) |
                 (sampler->has_nodata ? ATX_EXTRA_NODATA : 0);
    for (int a = 0; a < rank; a++)
        extras |= atx_extras_named(
            atx_sampler_filter(sampler, a),
            atx_sampler_ends(sampler, a, size[a]) == ATX_ENDS_ADDRESS ? 0 : ATX_EXTRA_TABLES);
    return extras;
}
