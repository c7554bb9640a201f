/* The facts of one axis: its coordinate, its address mode and its filter. */
#include <stdio.h>
#include <string.h>

#include "anytex/detail/sample/sample.h"
#include "glsl/facts.h"
#include "glsl/weights.h"

static const char letters[] = "xyz";

typedef struct word {
    char text[24];
} word;

/* A name from one of the tables as part of an identifier, with a number if that is above 0. */
static word word_of(const char *name, int number) {
    word made;
    (void)snprintf(made.text, sizeof made.text, "%s%.0d", name, number);
    for (char *at = made.text; (at = strchr(at, '-'));)
        *at = '_';
    return made;
}

static word filter_word(atx_filter filter) {
    const int basis = atx_filter_basis(filter), taps = atx_filter_taps(filter);
    return word_of(atx_filter_title(filter), basis == ATX_BASIS_bspline   ? taps - 1
                                             : basis == ATX_BASIS_lanczos ? taps / 2
                                                                          : 0);
}

/* The mode that the sampler named, but for an `extrapolate` that the axis holds as `clamp`. */
static atx_address mode_of(const atx_glsl_request *request, int a) {
    const atx_address named = request->sampler.address[a];
    return named == ATX_EXTRAPOLATE ? request->axis[a].address : named;
}

/* ---- The coordinate ---- */

static void state_grid(atx_glsl_facts *facts, const atx_glsl_request *request, int a, word p) {
    const atx_axis *axis = &request->axis[a];
    const atx_glsl_number origin = atx_glsl_literal(axis->origin_f32),
                          rest = atx_glsl_literal(axis->origin_rest),
                          rate = atx_glsl_literal(atx_f32_even_rate(ATX_GRID, axis));
    if (request->sampler.ties == ATX_TIES_GRID_SAMPLE)
        ATX_STATE(a, "index", "%s_index(%s, %s, %s)", request->options.name, p.text,
                  atx_glsl_literal(axis->scale).text,
                  atx_glsl_literal(0 - atx_f32_grid_index(-1, axis)).text);
    else
        ATX_STATE(a, "index", "%s_index(%s, vec2(%s, %s), %s, %s)", request->options.name, p.text,
                  origin.text, rest.text, atx_glsl_literal(axis->step_f32).text, rate.text);
    ATX_STATE(a, "times_rate", " * %s", rate.text);
    ATX_STATE(a, "offset", "%s - %s - %s", p.text, origin.text, rest.text);
    ATX_STATE(a, "texel_coordinate", "offset_%c * %s + 0.5", letters[a], rate.text);
}

static void state_coordinate(atx_glsl_facts *facts, const atx_glsl_request *request, int a) {
    const int rank = request->texels.rank;
    const word p =
        word_of((const char *[]){"p.x", "p.y", "p.z",
                                 "p"}[rank + request->options.layered > 1 ? a : ATX_LOW_RANK],
                0);
    ATX_STATE(a, "p", "%s", p.text);
    if (request->sampler.coords == ATX_GRID) {
        state_grid(facts, request, a, p);
        return;
    }
    ATX_STATE(a, "index", "%s", p.text);
    if (request->sampler.coords == ATX_NORMALIZED) {
        ATX_STATE(a, "times_rate", " * float(size.%c)", letters[a]);
        ATX_STATE(a, "texel_coordinate", "%s * size.%c", p.text, letters[a]);
    } else {
        ATX_STATE(a, "texel_coordinate", "%s%s", p.text,
                  request->sampler.coords == ATX_INDEX ? " + 0.5" : "");
    }
}

/* ---- The address mode ---- */

/* The mode whose rule for a texel is that of the axis, as in address_texel. */
static atx_address texel_rule(const atx_axis *axis) {
    if (atx_address_repeats(axis->address))
        return axis->address;
    return atx_address_has(axis->address, ATX_HAS_OUTSIDE) ? ATX_BORDER : ATX_CLAMP;
}

/* The same for the taps of an addressed coordinate. */
static atx_address tap_rule(const atx_axis *axis, int taps) {
    const bool is_folded = taps == 2 && atx_address_has(axis->address, ATX_MIRRORS);
    return is_folded || atx_f32_is_extended(axis, taps) || (taps > 1 && axis->address == ATX_FILL)
               ? ATX_CLAMP
               : texel_rule(axis);
}

/* Ties that fold are plain ones where the mode does not mirror. */
static atx_ties ties_of(const atx_axis *axis) {
    const atx_ties ties = axis->rules & ATX_RULE_TIES;
    const bool folds = atx_address_has(axis->address, ATX_MIRRORS);
    if (ties == ATX_TIES_FOLDED_EVEN || ties == ATX_TIES_GRID_SAMPLE)
        return folds ? ATX_TIES_FOLDED_EVEN : ATX_TIES_EVEN;
    return ties == ATX_TIES_FOLDED_UP && !folds ? ATX_TIES_UP : ties;
}

static void state_mode(atx_glsl_facts *facts, const atx_axis *axis, int a, atx_address mode) {
    const int taps = atx_filter_taps(axis->filter), margin = atx_filter_margin(axis->filter);
    const bool skips_ends = axis->address == ATX_MIRROR_101;
    ATX_STATE(a, "mode", "%s", word_of(atx_address_name(mode), 0).text);
    ATX_STATE(a, "rule", "%s", word_of(atx_address_name(texel_rule(axis)), 0).text);
    ATX_STATE(a, "tap", "%s", word_of(atx_address_name(tap_rule(axis, taps)), 0).text);
    ATX_STATE(a, "ties", "%s", word_of(atx_ties_name(ties_of(axis)), 0).text);
    ATX_STATE_FLAG(a, "repeats", atx_address_repeats(mode));
    ATX_STATE_FLAG(a, "nan_is_outside", axis->rules & ATX_RULE_NAN_IS_OUTSIDE);
    ATX_STATE_FLAG(a, "flat_ends", axis->rules & ATX_RULE_FLAT_ENDS);
    ATX_STATE(a, "bordered", "%s", mode == ATX_BORDER ? "true" : "false");
    /* A multiple of atx_huge_period; atx_axis_period; and `mirrored` of the texel after cell 0. */
    ATX_STATE(a, "period", "%s",
              mode == ATX_WRAP_101 ? "max(size - 1, 1)"
              : skips_ends         ? "max(2 * size - 2, 2)"
                                   : "2 * size");
    ATX_STATE(a, "tap_period", "%s", skips_ends ? "max(2 * size - 2, 1)" : "2 * size");
    ATX_STATE(a, "last_reflected", "2 * size - %d", 2 + skips_ends);
    /* Only cells from -margin to size + last differ from those further out. */
    ATX_STATE(a, "margin", "%d", margin);
    ATX_STATE(a, "last_cell", "size %c %d", margin < 2 ? '-' : '+', margin < 2 ? 1 : margin - 2);
    ATX_STATE(a, "middle", "%s", taps % 2 ? "nearest" : "cell");
    ATX_STATE(a, "first_middle", "%d", taps % 2 - margin);
}

/* ---- The filter ---- */

/* The parts of spline_shares that do not depend on the distance. */
static void state_poles(atx_glsl_facts *facts, const atx_axis *axis, int a, int taps) {
    const float y = (float)ATX_POLE(taps), z = (float)ATX_SMALL_POLE(taps);
    const float sum = y + z, product = y * z, rise = 1 + product;
    ATX_STATE(a, "poles", "%s, %s", atx_glsl_literal(y).text, atx_glsl_literal(z).text);
    if (z == 0) {
        const atx_axis clamped = atx_bare_axis(axis->size, axis->filter, ATX_CLAMP, 0);
        ATX_STATE_NUMBER(a, "limit_scale", atx_f32_edge_shares(&clamped, taps, INT32_MAX).distant);
        return;
    }
    ATX_STATE_FLAG(a, "two_poles", true);
    ATX_STATE_NUMBER(a, "small_pole", z);
    ATX_STATE_NUMBER(a, "pole_gap", y - z);
    ATX_STATE_NUMBER(a, "pole_sum", sum);
    ATX_STATE_NUMBER(a, "pole_product", product);
    ATX_STATE_NUMBER(a, "limit_scale", rise - sum);
    ATX_STATE_NUMBER(a, "lone_share", 1 - sum / rise);
    ATX_STATE_NUMBER(a, "short_share", product - sum / rise);
}

static void state_weights(atx_glsl_facts *facts, const atx_glsl_request *request, int a) {
    const atx_axis *axis = &request->axis[a];
    const int taps = atx_filter_taps(axis->filter);
    const bool is_spline = atx_filter_is_prefiltered(axis->filter);
    ATX_STATE(a, "basis", "%s", filter_word(axis->filter).text);
    atx_glsl_write_weights(atx_glsl_fact(facts, a, "basis_body"), request->options.name,
                           axis->filter, (float)request->sampler.keys_a);
    ATX_STATE(a, "first_tap", "cell%s - %d", taps % 2 ? " + int(t >= 0.5)" : "", (taps - 1) / 2);
    if (atx_filter_basis(axis->filter) == ATX_BASIS_lanczos) {
        ATX_STATE(a, "window", "window%d", taps / 2);
        atx_glsl_write_window(atx_glsl_fact(facts, a, "window_body"), taps / 2);
    }
    ATX_STATE_FLAG(a, "spline", is_spline);
    if (atx_f32_is_extended(axis, taps))
        ATX_STATE(a, "extension", "%s", filter_word(axis->filter).text);
    if (atx_f32_is_extended(axis, taps) && is_spline)
        state_poles(facts, axis, a, taps);
}

/* How many axes the last sum before axis `end` covers. An axis of one tap has no sum. */
static int summed_before(const atx_glsl_request *request, int end) {
    while (end > 0 && request->axis[end - 1].filter == ATX_NEAREST)
        end--;
    return end;
}

void atx_glsl_state_axis(atx_glsl_facts *facts, const atx_glsl_request *request, int a) {
    const atx_axis *axis = &request->axis[a];
    const atx_address mode = mode_of(request, a);
    const char *const inner[] = {"tap", "sum_x[n]", "sum_y[n]"};
    const char *const total[] = {"mat4(tap, tap, tap, tap)", "sum_x", "sum_y", "sum_z"};
    ATX_STATE(a, "axis", "%c", letters[a]);
    ATX_STATE(a, "j", "%c", 'i' + a);
    ATX_STATE(a, "part", "%d", 1 + a);
    ATX_STATE(a, "corner_bit", "%d", 1 << a);
    ATX_STATE(a, "inner", "%s", inner[summed_before(request, a)]);
    ATX_STATE(a, "total", "%s", total[summed_before(request, request->texels.rank)]);
    ATX_STATE(a, "taps", "%d", atx_filter_taps(axis->filter));
    ATX_STATE(a, "kind", "%s_%s", filter_word(axis->filter).text,
              word_of(atx_address_name(mode), 0).text);
    state_coordinate(facts, request, a);
    state_mode(facts, axis, a, mode);
    if (atx_filter_taps(axis->filter) > 2)
        state_weights(facts, request, a);
}
