#include "objects/sampler.h"

#include <inttypes.h>
#include <math.h>

#include "anytex/detail/sample/sample.h"
#include "base/descriptor.h"
#include "base/error.h"
#include "base/formats.h"
#include "objects/texture_unit.h"

#define DEFAULT_ANISOTROPY 16
#define MOST_ANISOTROPY 64

static atx_status check_address(const atx_sampler *sampler, int a) {
    static const char *const fields[ATX_MAX_RANK] = {"address[0]", "address[1]", "address[2]",
                                                     "address[3]", "address[4]", "address[5]",
                                                     "address[6]", "address[7]"};
    return atx_check_named("sampler", fields[a], sampler->address[a], atx_address_name);
}

static atx_status check_rules(const atx_sampler *sampler) {
    ATX_TRY(atx_check_named("sampler", "ties", sampler->ties, atx_ties_name));
    if (sampler->ties != ATX_TIES_UP && sampler->filter != ATX_NEAREST)
        return ATX_BAD("sampler.ties is %s, and the filter is %s; use nearest on every axis",
                       atx_ties_name(sampler->ties), atx_filter_title(sampler->filter));
    if (sampler->nan_is_outside != 0 && sampler->nan_is_outside != 1)
        return ATX_BAD("sampler.nan_is_outside is %d; give 1 or 0", sampler->nan_is_outside);
    if (sampler->flat_ends != 0 && (sampler->flat_ends != 1 || sampler->filter != ATX_LINEAR))
        return ATX_BAD("sampler.flat_ends is %d; it may be 1 for the filter linear, and is "
                       "otherwise 0",
                       sampler->flat_ends);
    return ATX_OK;
}

atx_axis atx_sampler_axis(const atx_sampler *sampler, int a, int64_t size) {
#define MODE_ROW(mode, name, taps, rules, traits) [mode] = {taps, rules},
    static const int modes[][2] = {ATX_ADDRESS_MODES(MODE_ROW)};
    const atx_filter named = atx_sampler_filter(sampler, a), filter = atx_filter_named(named);
    /* What has no slope at its end goes on as it does under clamp. */
    const bool is_flat =
        named == ATX_NEAREST || named == ATX_LABEL || (size == 1 && named != ATX_LINEAR);
    const atx_address address =
        is_flat && sampler->address[a] == ATX_EXTRAPOLATE ? ATX_CLAMP : sampler->address[a];
    const bool normalized = sampler->coords == ATX_NORMALIZED;
    atx_axis axis =
        atx_bare_axis((atx_i32)size, filter, modes[address][0],
                      modes[address][1] | sampler->ties | (sampler->knots[a] ? ATX_RULE_KNOTS : 0));
    if (filter == ATX_PCHIP ? !atx_address_repeats(address)
                            : atx_sampler_ends(sampler, a, size) != ATX_ENDS_ADDRESS)
        axis.rules |= ATX_RULE_PIECES;
    if (sampler->nan_is_outside && atx_axis_has_outside(&axis))
        axis.rules |= ATX_RULE_NAN_IS_OUTSIDE;
    if (sampler->flat_ends && address != ATX_BORDER)
        axis.rules |= ATX_RULE_FLAT_ENDS;
    atx_axis_place(&axis, 0, (atx_i32)size);
    axis.origin = sampler->origin[a];
    axis.step = sampler->step[a];
    axis.scale = (float)(normalized ? (double)size : 1 / axis.step);
    axis.origin_f32 = (float)axis.origin;
    /* Below this, float32 could not hold the rest exactly. */
    const bool has_rest = isfinite(axis.origin_f32) && fabs(axis.origin) >= 0x1p-74;
    axis.origin_rest = has_rest ? (float)(axis.origin - axis.origin_f32) : 0;
    axis.step_f32 = (float)(normalized ? 1 / (double)size : axis.step);
    return axis;
}

static atx_status check_monotonic(const double *knots, int a, int64_t size) {
    for (int64_t i = 0; i < size; i++) {
        if (!isfinite(knots[i]) || (i > 0 && !isfinite(knots[i] - knots[i - 1])))
            return ATX_BAD("sampler.knots[" ATX_AN_AXIS "%d][" ATX_AN_INDEX "%" PRId64
                           "] is %g; knots and the gaps between them must be finite",
                           a, i, knots[i]);
        if (i > 0 && !(knots[1] > knots[0] ? knots[i] > knots[i - 1] : knots[i] < knots[i - 1]))
            return ATX_BAD("sampler.knots[" ATX_AN_AXIS "%d][" ATX_AN_INDEX "%" PRId64
                           "] is %.15g, after %.15g; knots must be "
                           "strictly monotonic, all rising or all falling",
                           a, i, knots[i], knots[i - 1]);
    }
    return ATX_OK;
}

static atx_status read_knots(atx_sampler *sampler, int a, int64_t size) {
    const double *knots = sampler->knots[a];
    if (sampler->origin[a] != 0 || sampler->step[a] != 0)
        return ATX_BAD("sampler.knots[" ATX_AN_AXIS
                       "%d] is set, and so is that axis's origin or step; give one or "
                       "the other",
                       a);
    const atx_filter filter = atx_sampler_filter(sampler, a);
    const int taps = atx_filter_taps(filter);
    if (taps == 0 || (taps > 2 && filter != ATX_PCHIP && !atx_filter_is_prefiltered(filter)))
        return ATX_UNSUPPORTED("sampler.knots[" ATX_AN_AXIS
                               "%d] is set, and the filter is %s, which needs an even grid; use "
                               "spline, pchip, linear or nearest, or an origin and step",
                               a, atx_filter_title(filter));
    if (!atx_address_has(sampler->address[a], ATX_ENDS | ATX_HAS_OUTSIDE))
        return ATX_UNSUPPORTED("sampler.knots[" ATX_AN_AXIS
                               "%d] is set, and sampler.address[" ATX_AN_AXIS
                               "%d] is %s, which needs an even "
                               "grid; use clamp, border, fill, crop or extrapolate",
                               a, a, atx_address_name(sampler->address[a]));
    ATX_TRY(check_monotonic(knots, a, size));
    sampler->origin[a] = knots[0];
    sampler->step[a] = size > 1 && knots[1] < knots[0] ? -1 : 1;
    sampler->knots[a] = size > 1 ? knots : NULL;
    return ATX_OK;
}

static atx_status check_spans_two(const atx_sampler *sampler, int a, int64_t size) {
    const double origin = sampler->origin[a], step = sampler->step[a], texels = 2 / step;
    if (sampler->coords != ATX_GRID || sampler->knots[a] || !(step > 0) ||
        fabs(texels - rint(texels)) > 1e-6 || (texels < 0.5 && size > 1) ||
        (origin != -1 && fabs(origin + 1 - step / 2) > 1e-6 * step))
        return ATX_BAD("sampler.ties is grid-sample, and axis " ATX_AN_AXIS
                       "%d is not an even grid whose end centres or edges are at -1 and 1; give "
                       "it such an origin and step, or use folded-even",
                       a);
    return ATX_OK;
}

static atx_status read_units(atx_sampler *sampler, int a, int64_t size) {
    const double origin = sampler->origin[a], step = sampler->step[a];
    if (sampler->coords != ATX_GRID && (origin != 0 || step != 0 || sampler->knots[a]))
        return ATX_BAD("sampler.%s[" ATX_AN_AXIS
                       "%d] is set, and sampler.coords is %s; use grid coordinates",
                       sampler->knots[a] ? "knots"
                       : origin != 0     ? "origin"
                                         : "step",
                       a, atx_coords_name(sampler->coords));
    if (sampler->knots[a])
        return read_knots(sampler, a, size);
    if (!isfinite(origin) || !isfinite(step) || (step != 0 && !isfinite(origin / step + 1 / step)))
        return ATX_BAD("sampler.origin[" ATX_AN_AXIS "%d] is %g and sampler.step[" ATX_AN_AXIS
                       "%d] is %g; the origin, the step and their quotient must all be finite",
                       a, origin, a, step);
    sampler->step[a] = step == 0 ? 1 : step;
    return ATX_OK;
}

atx_status atx_sampler_read(const atx_sampler *given, int rank, const int64_t *size,
                            atx_sampler *sampler) {
    ATX_TRY(atx_descriptor_read("sampler", given, sampler, sizeof *sampler));
    ATX_TRY(atx_filters_read(sampler, rank));
    ATX_TRY(atx_check_named("sampler", "coords", sampler->coords, atx_coords_name));
    ATX_TRY(atx_check_named("sampler", "precision", sampler->precision, atx_precision_name));
    if (sampler->anisotropy < 0 || sampler->anisotropy > MOST_ANISOTROPY)
        return ATX_BAD("sampler.anisotropy is %d; give 1 to %d, or 0 for %d", sampler->anisotropy,
                       MOST_ANISOTROPY, DEFAULT_ANISOTROPY);
    ATX_TRY(check_rules(sampler));
    if (sampler->anisotropy == 0)
        sampler->anisotropy = DEFAULT_ANISOTROPY;
    if (sampler->coords == ATX_COORDS_DEFAULT)
        sampler->coords = ATX_TEXEL;
    for (int a = 0; a < rank; a++) {
        ATX_TRY(check_address(sampler, a));
        ATX_TRY(read_units(sampler, a, size[a]));
        if (sampler->ties == ATX_TIES_GRID_SAMPLE)
            ATX_TRY(check_spans_two(sampler, a, size[a]));
    }
    for (int a = rank; a < ATX_MAX_RANK; a++) {
        sampler->address[a] = ATX_CLAMP;
        sampler->origin[a] = 0;
        sampler->step[a] = 1;
        sampler->knots[a] = NULL;
    }
    return atx_filters_check_ends(sampler, rank, size);
}

/* A level's end centres are not those of the first, so its spline goes on by the address mode. */
static atx_status read_ends_for_levels(atx_sampler *sampler, const atx_array *texels) {
    for (int a = 0; a < texels->rank; a++) {
        if (sampler->ends[a] == ATX_ENDS_DEFAULT && sampler->address[a] != ATX_EXTRAPOLATE)
            sampler->ends[a] = ATX_ENDS_ADDRESS;
        if (atx_sampler_ends(sampler, a, texels->size[a]) != ATX_ENDS_ADDRESS)
            return ATX_UNSUPPORTED(
                "with mip levels, a spline cannot extrapolate or have not-a-knot or natural ends; "
                "set sampler.ends to address and do not extrapolate, or use an image of one level");
    }
    return ATX_OK;
}

atx_status atx_sampler_read_for(const atx_sampler *given, const atx_array *texels, int levels,
                                atx_sampler *sampler, double *room) {
    ATX_TRY(atx_sampler_read(given, texels->rank, texels->size, sampler));
    const bool as_unit = sampler->precision == ATX_TEXTURE_UNIT;
    if (as_unit)
        ATX_TRY(atx_unit_check(texels, levels, sampler));
    if (levels > 1 && atx_sampler_has_knots(sampler))
        return ATX_UNSUPPORTED(
            "sampler.knots is set, and the image has mip levels, which need an even "
            "grid; use an origin and step, or an image of one level");
    if (levels > 1 && sampler->ties == ATX_TIES_GRID_SAMPLE)
        return ATX_UNSUPPORTED("sampler.ties is grid-sample, and the image has mip levels; use "
                               "folded-even, or an image of one level");
    ATX_TRY(levels > 1 ? read_ends_for_levels(sampler, texels) : ATX_OK);
    ATX_TRY(atx_filters_read_nodata(sampler, texels->type));
    if (!as_unit && texels->order == ATX_ORDER_STORED)
        return ATX_OK;
    for (int c = 0; c < texels->channels; c++) {
        const int value = atx_order_value(texels->order, c);
        /* Padding has the value of its own place. */
        room[c] = atx_sampler_border(sampler, value < 0 ? c : value, atx_format_values(texels));
        if (as_unit)
            room[c] = atx_unit_held_border(room[c], texels->type);
    }
    sampler->channel_border = room;
    return ATX_OK;
}

double atx_sampler_border(const atx_sampler *sampler, int64_t channel, int64_t channels) {
    return sampler->channel_border && channel < channels ? sampler->channel_border[channel]
                                                         : sampler->border;
}

bool atx_sampler_has_knots(const atx_sampler *sampler) {
    for (int a = 0; a < ATX_MAX_RANK; a++)
        if (sampler->knots[a])
            return true;
    return false;
}

atx_status atx_sampler_check_samples(const char *name, const atx_sampler *sampler) {
    if (atx_sampler_uses(sampler, ATX_AREA))
        return ATX_UNSUPPORTED(
            "%s has the filter area, which is only for resizing; use another filter", name);
    return ATX_OK;
}
