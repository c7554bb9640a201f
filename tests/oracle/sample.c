/* The oracle for one position. A new filter is one more case in axis_taps. */
#include "oracle/sample.h"

#include <float.h>

enum { OUTSIDE = -1, MAX_TAPS = 4 };

/* The taps on one axis: the cell's two, and one of no weight on each side for the bound of `fast`.
 */
typedef struct taps {
    int count;
    int64_t texel[MAX_TAPS];
    double weight[MAX_TAPS];
} taps;

bool blends_in_f64(atx_type texels, atx_type result) {
    return texels == ATX_F64 || result == ATX_F64 || texels == ATX_U32 || texels == ATX_I32;
}

/* 0 for a mode that does not repeat. */
static int64_t period_of(atx_address mode, int64_t n) {
    switch (mode) {
    case ATX_WRAP: return n;
    case ATX_MIRROR: return 2 * n;
    case ATX_MIRROR_101: return n == 1 ? 1 : 2 * n - 2;
    default: return 0;
    }
}

static int64_t address(atx_address mode, int64_t i, int64_t n) {
    int64_t period = period_of(mode, n);
    if (period)
        i = (i % period + period) % period;
    if (i >= 0 && i < n)
        return i;
    switch (mode) {
    case ATX_MIRROR: return period - 1 - i;
    case ATX_MIRROR_101: return period - i;
    case ATX_BORDER: return OUTSIDE;
    default: return i < 0 ? 0 : n - 1;
    }
}

/* Returns false if the result is NaN. */
static bool axis_taps(const reading *r, int axis, double p, taps *out) {
    atx_address mode = r->sampler->address[axis];
    int64_t n = r->texels->size[axis], period = period_of(mode, n);
    if (isnan(p) || (isinf(p) && period))
        return false;

    /* The position in texels is whole + part + crumb. fmod is exact, and fma recovers what the
     * product drops, so a position a hair from a texel's edge or centre is on the right side. */
    double scale = r->coords == ATX_NORMALIZED ? (double)n : 1;
    double far = 2 * (double)ATX_MAX_SIZE / scale;
    p = period ? fmod(p, (double)period) : fmax(-far, fmin(p, far));
    double product = p * scale, crumb = fma(p, scale, -product);
    int64_t whole = (int64_t)rint(product);
    double part = product - (double)whole;

    /* The nearest texel, and how far past its centre the position lies. */
    bool centred = r->coords == ATX_INDEX;
    int64_t nearest = centred ? whole + (part >= 0.5) : whole - (part + crumb < 0);
    double past = part + ((double)(whole - nearest) - (centred ? 0 : 0.5)) + crumb;
    if (mode == ATX_FILL && (nearest < 0 || nearest >= n)) {
        *out = (taps){1, {OUTSIDE}, {1}};
        return true;
    }
    if (r->sampler->filter == ATX_NEAREST)
        *out = (taps){1, {nearest}, {1}};
    else if (past < 0)
        *out = (taps){2, {nearest - 1, nearest}, {-past, 1 + past}};
    else
        *out = (taps){2, {nearest, nearest + 1}, {1 - past, past}};

    if (r->sampler->precision == ATX_FAST && r->sampler->filter == ATX_LINEAR) {
        out->texel[2] = out->texel[0] - 1;
        out->texel[3] = out->texel[1] + 1;
        out->count = 4;
    }
    for (int i = 0; i < out->count; i++)
        out->texel[i] = address(mode, out->texel[i], n);
    return true;
}

typedef struct blend {
    double sum;
    double largest;      /* the greatest magnitude among the taps with a weight */
    double low, high;    /* of every tap */
    int weighted;        /* how many taps have a weight */
    bool border;         /* one of those is the border */
    bool non_finite;     /* some tap is */
    double faintest_odd; /* the least weight on a non-finite tap, zero apart */
} blend;

static blend blend_taps(const reading *r, const taps *axes, int64_t channel) {
    const grid *g = r->texels;
    const atx_sampler *s = r->sampler;
    blend b = {.low = INFINITY, .high = -INFINITY, .faintest_odd = 1};
    int count = 1;
    for (int axis = 0; axis < g->rank; axis++)
        count *= axes[axis].count;
    for (int tap = 0; tap < count; tap++) {
        int64_t index[ATX_MAX_RANK] = {0};
        double weight = 1;
        bool outside = false;
        for (int axis = 0, rest = tap; axis < g->rank; rest /= axes[axis++].count) {
            index[axis] = axes[axis].texel[rest % axes[axis].count];
            weight *= axes[axis].weight[rest % axes[axis].count];
            outside = outside || index[axis] == OUTSIDE;
        }
        double value = !outside ? grid_get(g, grid_element(g, index) * g->channels + channel)
                       : s->channel_border ? s->channel_border[channel]
                                           : s->border;
        b.low = fmin(b.low, value);
        b.high = fmax(b.high, value);
        b.non_finite = b.non_finite || !isfinite(value);
        if (weight == 0)
            continue;
        b.sum += weight * value;
        b.weighted++;
        b.border = b.border || outside;
        if (isfinite(value))
            b.largest = fmax(b.largest, fabs(value));
        else
            b.faintest_odd = fmin(b.faintest_odd, fabs(weight));
    }
    return b;
}

static double tolerance(const reading *r, const blend *b, bool certain) {
    atx_type type = r->texels->type;
    bool wide = blends_in_f64(type, r->result);
    if (r->sampler->precision == ATX_FAST && r->sampler->filter == ATX_LINEAR)
        return (b->high - b->low) / 64 + value_step(type, fmax(-b->low, b->high));
    bool converts_once = r->result == type || r->result == ATX_F32 || r->result == ATX_F64;
    if (certain && b->weighted == 1 && !b->border && converts_once)
        return 0; /* a centre returns its texel */
    return wide ? 1e-14 * b->largest + DBL_MIN : 1e-6 * b->largest + FLT_MIN;
}

/* Widens the ranges to hold the results at one position. */
static void include(const reading *r, const double *position, bool certain, range *ranges) {
    bool fast = r->sampler->precision == ATX_FAST, number = true, finite = true;
    double resolution = blends_in_f64(r->texels->type, r->result) ? 0x1p-53 : 0x1p-24;
    taps axes[ATX_MAX_RANK] = {0};
    for (int axis = 0; axis < r->texels->rank; axis++) {
        number = number && axis_taps(r, axis, position[axis], &axes[axis]);
        finite = finite && isfinite(position[axis]);
    }
    for (int64_t channel = 0; channel < r->texels->channels; channel++) {
        range *out = &ranges[channel];
        blend b = number ? blend_taps(r, axes, channel) : (blend){.sum = NAN, .faintest_odd = 1};
        if (b.faintest_odd < resolution || (fast && (b.non_finite || !finite))) {
            out->any = true;
        } else if (isnan(b.sum)) {
            out->nan = true;
        } else {
            double slack = tolerance(r, &b, certain);
            out->low = fmin(out->low, b.sum - slack);
            out->high = fmax(out->high, b.sum + slack);
        }
    }
}

/* A linear blend has its extremes over a small box at the corners, or where a texel's centre line
 * crosses the box. So each axis offers its two ends, and the centre between them if there is one.
 */
void oracle_sample(const reading *r, const estimate *position, range *ranges) {
    double choices[ATX_MAX_RANK][3] = {0};
    int counts[ATX_MAX_RANK] = {0}, combinations = 1;
    bool vague = false;
    for (int axis = 0; axis < r->texels->rank; axis++) {
        double value = position[axis].value, error = position[axis].error;
        choices[axis][0] = value - error;
        choices[axis][1] = value + error;
        choices[axis][2] = rint(value);
        counts[axis] = error == 0 ? 1 : fabs(rint(value) - value) < error ? 3 : 2;
        combinations *= counts[axis];
        vague = vague || !(error < 0.25);
    }
    for (int64_t channel = 0; channel < r->texels->channels; channel++)
        ranges[channel] = (range){.low = INFINITY, .high = -INFINITY, .any = vague};
    for (int i = 0; i < combinations && !vague; i++) {
        double chosen[ATX_MAX_RANK] = {0};
        for (int axis = 0, rest = i; axis < r->texels->rank; rest /= counts[axis++])
            chosen[axis] = choices[axis][rest % counts[axis]];
        include(r, chosen, combinations == 1, ranges);
    }
}

bool range_allows(range allowed, atx_type type, double value) {
    if (allowed.any || (allowed.nan && (types[type].real ? isnan(value) : value == 0)))
        return true;
    return allowed.low <= allowed.high && value_round(type, allowed.low) <= value &&
           value <= value_round(type, allowed.high);
}
