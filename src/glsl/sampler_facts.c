/* The facts that hold on every axis: the interface, the texels and the channels. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/formats.h"
#include "glsl/facts.h"
#include "glsl/storage.h"

#define ALL ATX_GLSL_EVERY_AXIS

static const char components[] = "xyzw";

/* The axes' letters, each between `before` and `after`. */
static void list_axes(atx_text *text, int rank, const char *before, const char *after,
                      const char *gap) {
    for (int a = 0; a < rank; a++)
        atx_text_add(text, "%s%s%c%s", a > 0 ? gap : "", before, components[a], after);
}

static void state_summary(atx_glsl_facts *facts, const atx_glsl_request *request) {
    const atx_sampler *sampler = &request->sampler;
    atx_text *text = atx_glsl_fact(facts, ALL, "summary");
    atx_text_add(text, "%s, in %s coordinates, at %s precision",
                 atx_type_name(request->texels.type), atx_coords_name(sampler->coords),
                 atx_precision_name(sampler->precision));
    atx_glsl_describe_storage(atx_glsl_fact(facts, ALL, "storage"), request);
    ATX_STATE(ALL, "version", "%s", atx_version());
}

static void state_interface(atx_glsl_facts *facts, const atx_glsl_request *request) {
    const atx_glsl_options *options = &request->options;
    const int rank = request->texels.rank, numbers = rank + options->layered;
    ATX_STATE(ALL, "name", "%s", options->name);
    if (options->set > 0)
        ATX_STATE(ALL, "layout", "layout(set = %d, binding = %d) ", options->set, options->binding);
    else if (options->has_binding)
        ATX_STATE(ALL, "layout", "layout(binding = %d) ", options->binding);
    ATX_STATE(ALL, "position", "%s",
              (const char *[]){"float", "vec2", "vec3", "vec4"}[numbers - 1]);
    ATX_STATE(ALL, "indices", "%s",
              (const char *[]){"int", "ivec2", "ivec3", "ivec4"}[numbers - 1]);
    ATX_STATE(ALL, "jacobian", "%s", (const char *[]){"vec4", "mat2x4", "mat3x4"}[rank - 1]);
    ATX_STATE(ALL, "parts", "%d", 1 + rank);
    atx_text *derivatives = atx_glsl_fact(facts, ALL, "derivatives");
    for (int a = 0; a < rank; a++)
        atx_text_add(derivatives, "%sparts[%d]", a > 0 ? ", " : "", 1 + a);
    ATX_STATE_FLAG(ALL, "volume", rank == ATX_LOW_RANK);
    ATX_STATE_FLAG(ALL, "layered", options->layered);
    ATX_STATE(ALL, "layers", "%" PRId64, request->layers);
    ATX_STATE(ALL, "layer_of_p", "p.%c", components[rank]);
    if (options->layered)
        ATX_STATE(ALL, "layer", "%s_layer(p.%c)", options->name, components[rank]);
    else
        ATX_STATE(ALL, "layer", "0");
}

static void state_fields(atx_glsl_facts *facts, atx_type type) {
    int low[ATX_GLSL_CHANNELS], highest[ATX_GLSL_CHANNELS];
    atx_text *reciprocals = atx_glsl_fact(facts, ALL, "reciprocal");
    for (int c = 0; c < ATX_GLSL_CHANNELS; c++) {
        low[c] = atx_field_low(type, c);
        highest[c] = atx_i32_max(atx_field_highest(type, c), 1);
        atx_text_add(reciprocals, "%s%s", c > 0 ? ", " : "",
                     atx_glsl_literal(1 / (float)highest[c]).text);
    }
    ATX_STATE(ALL, "shifts", "%d, %d, %d, %d", low[0], low[1], low[2], low[3]);
    ATX_STATE(ALL, "highest", "%d, %d, %d, %d", highest[0], highest[1], highest[2], highest[3]);
}

/* How a texel's value comes from what the texture gives, which is of the type `held`. */
static const char *decoding(atx_type type, atx_type held) {
    if (held == ATX_F32 || held == ATX_SRGB8)
        return "";
    if (atx_type_is_coded(type))
        return type == ATX_SRGB8 ? "srgb" : "packed";
    if (atx_type_is_normalized(held))
        return held == type ? "normalized" : "counts";
    return type == ATX_BF16 ? "bf16" : "";
}

static void state_texels(atx_glsl_facts *facts, const atx_glsl_request *request) {
    const atx_type type = request->texels.type, held = atx_glsl_format_type(request);
    const char *kind = !atx_type_is_count(held) ? "" : atx_type_is_signed(held) ? "i" : "u";
    ATX_STATE(ALL, "sampler", "%ssampler%s", kind, atx_glsl_dimensions(request));
    ATX_STATE(ALL, "stored", "%svec4", kind);
    ATX_STATE(ALL, "stored_axes", "%s",
              request->texels.rank == ATX_LOW_RANK ? "xyz"
              : request->options.layered           ? "xyw"
                                                   : "xy");
    ATX_STATE(ALL, "decodes", "%s", decoding(type, held));
    if (atx_type_is_packed(type)) {
        state_fields(facts, type);
    } else if (atx_type_is_normalized(held)) {
        ATX_STATE_NUMBER(ALL, "highest", (float)atx_type_highest(held));
        ATX_STATE_NUMBER(ALL, "reciprocal", 1 / (float)atx_type_highest(held));
    }
}

static void state_channels(atx_glsl_facts *facts, const atx_glsl_request *request) {
    const atx_array *texels = &request->texels;
    const int32_t swizzle = atx_swizzle_between(texels->order, texels->channels, ATX_ORDER_STORED);
    atx_text *text = atx_glsl_fact(facts, ALL, "channels");
    for (int c = 0; c < ATX_GLSL_CHANNELS; c++) {
        const int from =
            c < atx_format_values(texels) ? atx_swizzled(swizzle, c) : -ATX_SWIZZLE_ZERO;
        atx_text_add(text, "%s", c > 0 ? ", " : "vec4(");
        if (from >= 0)
            atx_text_add(text, "v.%c", components[from]);
        else
            atx_text_add(text, "%s", from == -ATX_SWIZZLE_OPAQUE ? "opaque" : "0.0");
    }
    atx_text_add(text, ")");
    ATX_STATE_NUMBER(ALL, "opaque", atx_format_opaque(texels->type));
    ATX_STATE(ALL, "used", "%s",
              (const char *[]){"xxxx", "xyyy", "xyzz", "xyzw"}[texels->channels - 1]);
}

static void state_border(atx_glsl_facts *facts, const atx_glsl_request *request) {
    bool are_alike = true, are_finite = true;
    for (int c = 0; c < request->texels.channels; c++) {
        are_alike &= atx_f32_bits(request->border[c]) == atx_f32_bits(request->border[0]);
        are_finite &= isfinite(request->border[c]) != 0;
    }
    ATX_STATE_FLAG(ALL, "unbounded_border", !are_finite);
    atx_text *text = atx_glsl_fact(facts, ALL, "border");
    for (int c = 0; c < (are_alike ? 1 : ATX_GLSL_CHANNELS); c++)
        atx_text_add(text, "%s%s", c > 0 ? ", " : "vec4(",
                     atx_glsl_literal(request->border[c]).text);
    atx_text_add(text, ")");
}

static void state_sum(atx_glsl_facts *facts, const atx_glsl_request *request) {
    const int rank = request->texels.rank;
    int most_taps = 1;
    atx_text *text = atx_glsl_fact(facts, ALL, "taps_parameters");
    for (int a = 0; a < rank; a++) {
        atx_text_add(text, "%s%s_taps %c", a > 0 ? ", " : "", request->options.name, components[a]);
        most_taps = atx_i32_max(most_taps, atx_filter_taps(request->axis[a].filter));
    }
    ATX_STATE(ALL, "most_taps", "%d", most_taps);
    list_axes(atx_glsl_fact(facts, ALL, "taps_arguments"), rank, "", "", ", ");
    list_axes(atx_glsl_fact(facts, ALL, "any_invalid"), rank, "", ".invalid", " || ");
    list_axes(atx_glsl_fact(facts, ALL, "any_outside"), rank, "", ".outside", " || ");
    list_axes(atx_glsl_fact(facts, ALL, "all_long"), rank, "size.", " > 1", " && ");
    ATX_STATE_FLAG(ALL, "gathers",
                   request->sampler.filter == ATX_LINEAR && request->texels.channels == 1 &&
                       !atx_type_is_coded(request->texels.type) &&
                       (rank == 2 || request->options.slices));
}

static void state_coordinates(atx_glsl_facts *facts, const atx_glsl_request *request) {
    const atx_coords coords = request->sampler.coords;
    ATX_STATE(ALL, "coords", "%s", atx_coords_name(coords));
    ATX_STATE_FLAG(ALL, "grid_sample", request->sampler.ties == ATX_TIES_GRID_SAMPLE);
    ATX_STATE(ALL, "times_size", "%s", coords == ATX_NORMALIZED ? " * float(size)" : "");
    /* Beyond every filter's margin at any size, and near enough to be split exactly. */
    ATX_STATE(ALL, "far", "%s", coords == ATX_NORMALIZED ? "60.0" : "4e6");
}

/* The tests for positions that the hardware cannot take as they are. Under a mode that it lacks,
 * all taps must be inside, with room for the position's rounding. Far out, float32 would lose the
 * fraction of a position that repeats. Returns whether there is no test, as every axis clamps. */
static bool state_tests(atx_glsl_facts *facts, const atx_glsl_request *request) {
    const float margin = 0.5F * (float)atx_filter_taps(request->sampler.filter) - 0.5F + 0x1p-6F;
    const int rank = request->texels.rank;
    int edges = 0, repeats = 0;
    atx_text *text = atx_glsl_fact(facts, ALL, "near_edge");
    for (int a = 0; a < rank; a++)
        if (!atx_glsl_hardware_addresses(request, a))
            atx_text_add(text, "%sinside.%c < %s", edges++ ? " || " : "", components[a],
                         atx_glsl_literal(margin).text);
    text = atx_glsl_fact(facts, ALL, "far_out");
    for (int a = 0; a < rank; a++)
        if (atx_glsl_hardware_addresses(request, a) && request->axis[a].address != ATX_CLAMP)
            atx_text_add(text, "%sabs(at.%c) > size.%c + 8192.0", repeats++ ? " || " : "",
                         components[a], components[a]);
    return edges + repeats == 0;
}

/* Positions are clamped before the hardware clamps them, as some drivers overflow on huge ones. A
 * clamp from 0 to 1 costs nothing. */
static void state_hardware(atx_glsl_facts *facts, const atx_glsl_request *request) {
    const int rank = request->texels.rank;
    const bool clamps = state_tests(facts, request);
    ATX_STATE_FLAG(ALL, "hardware", true);
    ATX_STATE(ALL, "corners", "%d", 1 << rank);
    const bool is_given = clamps && request->sampler.coords == ATX_NORMALIZED && rank > 1 &&
                          request->sampler.filter == ATX_LINEAR;
    const char *place = rank == ATX_LOW_RANK ? (is_given ? "p" : "at / size")
                                             : (is_given ? "p.xy" : "at.xy / size.xy");
    atx_text *text = atx_glsl_fact(facts, ALL, "hardware_position");
    atx_text_add(text, clamps ? "%sclamp(%s, 0.0, 1.0)" : "%s%s",
                 request->options.layered ? "vec3(" : "", place);
    if (request->options.layered)
        atx_text_add(text, ", %s_layer(p.%c))", request->options.name, components[rank]);
}

void atx_glsl_state_sampler(atx_glsl_facts *facts, const atx_glsl_request *request) {
    state_summary(facts, request);
    state_interface(facts, request);
    state_texels(facts, request);
    state_channels(facts, request);
    state_border(facts, request);
    state_sum(facts, request);
    state_coordinates(facts, request);
    if (request->hardware_filter)
        state_hardware(facts, request);
}
