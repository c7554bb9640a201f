#include "glsl/storage.h"

/* The constants are those of the two APIs' registries, so that neither's headers are needed. */
typedef struct constant {
    const char *name;
    uint32_t gl;
    int32_t vk;
} constant;

static const constant flat = {"2D", 0x0DE1, 1}, array = {"2DArray", 0x8C1A, 5},
                      volume = {"3D", 0x806F, 2};
static const constant filters[] = {{"GL_NEAREST", 0x2600, 0}, {"GL_LINEAR", 0x2601, 1}};
static const constant modes[] = {[ATX_CLAMP] = {"GL_CLAMP_TO_EDGE", 0x812F, 2},
                                 [ATX_WRAP] = {"GL_REPEAT", 0x2901, 0},
                                 [ATX_MIRROR] = {"GL_MIRRORED_REPEAT", 0x8370, 1}};

/* Lists of three are for one, two and four channels. */
static const char *const channel_names[] = {"R", "RG", "RGBA"};
static const uint32_t gl_formats[] = {0x1903, 0x8227, 0x1908};
static const uint32_t gl_integer_formats[] = {0x8D94, 0x8228, 0x8D99};
static const struct {
    const char *name;
    uint32_t gl_type, gl[3];
    int32_t vk[3];
} formats[] = {
    [ATX_F32] = {"32F", 0x1406, {0x822E, 0x8230, 0x8814}, {100, 103, 109}},
    [ATX_F16] = {"16F", 0x140B, {0x822D, 0x822F, 0x881A}, {76, 83, 97}},
    [ATX_U8] = {"8UI", 0x1401, {0x8232, 0x8238, 0x8D7C}, {13, 20, 41}},
    [ATX_I8] = {"8I", 0x1400, {0x8231, 0x8237, 0x8D8E}, {14, 21, 42}},
    [ATX_U16] = {"16UI", 0x1403, {0x8234, 0x823A, 0x8D76}, {74, 81, 95}},
    [ATX_I16] = {"16I", 0x1402, {0x8233, 0x8239, 0x8D88}, {75, 82, 96}},
    [ATX_U32] = {"32UI", 0x1405, {0x8236, 0x823C, 0x8D70}, {98, 101, 107}},
    [ATX_I32] = {"32I", 0x1404, {0x8235, 0x823B, 0x8D82}, {99, 102, 108}},
    [ATX_UNORM8] = {"8", 0x1401, {0x8229, 0x822B, 0x8058}, {9, 16, 37}},
    [ATX_SNORM8] = {"8_SNORM", 0x1400, {0x8F94, 0x8F95, 0x8F97}, {10, 17, 38}},
    [ATX_UNORM16] = {"16", 0x1403, {0x822A, 0x822C, 0x805B}, {70, 77, 91}},
    [ATX_SNORM16] = {"16_SNORM", 0x1402, {0x8F98, 0x8F99, 0x8F9B}, {71, 78, 92}},
    [ATX_SRGB8] = {"SRGB8_ALPHA8", 0x1401, {[2] = 0x8C43}, {[2] = 43}},
};

atx_type atx_glsl_format_type(const atx_glsl_request *request) {
    const atx_type type = request->texels.type;
    if (request->has_spline)
        return ATX_F32;
    if (type == ATX_BF16 || atx_type_is_packed(type))
        return atx_type_bytes(type) == 2 ? ATX_U16 : ATX_U32;
    if (request->hardware_filter)
        return type == ATX_U8 ? ATX_UNORM8 : type == ATX_U16 ? ATX_UNORM16 : type;
    return type == ATX_SRGB8 ? ATX_UNORM8 : type;
}

/* OpenGL ES has no textures of one axis, so those are one row of a 2-D texture. */
static const constant *target_of(const atx_glsl_request *request) {
    if (request->texels.rank == ATX_LOW_RANK)
        return request->options.slices ? &array : &volume;
    return request->options.layered ? &array : &flat;
}

const char *atx_glsl_dimensions(const atx_glsl_request *request) {
    return target_of(request)->name;
}

/* Border colours are left out: Vulkan has only three, and OpenGL ES 3.1 none. */
bool atx_glsl_hardware_addresses(const atx_glsl_request *request, int a) {
    const atx_address address = request->axis[a].address;
    return request->hardware_filter && (address == ATX_WRAP || address == ATX_MIRROR ||
                                        (address == ATX_CLAMP && !request->has_spline));
}

static const constant *mode_of(const atx_glsl_request *request, int a) {
    return &modes[atx_glsl_hardware_addresses(request, a) ? request->axis[a].address : ATX_CLAMP];
}

static int width_of(const atx_glsl_request *request) {
    const int64_t channels =
        atx_type_is_packed(request->texels.type) ? 1 : request->texels.channels;
    return channels > 2 ? 2 : (int)channels - 1;
}

atx_glsl_details atx_glsl_details_of(const atx_glsl_request *request) {
    const atx_type type = atx_glsl_format_type(request);
    const int width = width_of(request);
    atx_glsl_details details = {
        .type = request->has_spline ? ATX_F32 : request->texels.type,
        .channels = 1 << width,
        .hardware_filter = request->hardware_filter,
        .gl_target = target_of(request)->gl,
        .gl_internal_format = formats[type].gl[width],
        .gl_format = (atx_type_is_count(type) ? gl_integer_formats : gl_formats)[width],
        .gl_type = formats[type].gl_type,
        .gl_filter = filters[request->hardware_filter].gl,
        .vk_view_type = target_of(request)->vk,
        .vk_format = formats[type].vk[width],
        .vk_filter = filters[request->hardware_filter].vk};
    for (int a = 0; a < ATX_LOW_RANK; a++) {
        details.gl_wrap[a] = mode_of(request, a)->gl;
        details.vk_address_mode[a] = mode_of(request, a)->vk;
    }
    return details;
}

void atx_glsl_describe_storage(atx_text *text, const atx_glsl_request *request) {
    const atx_type type = atx_glsl_format_type(request);
    atx_text_add(text, "GL_%s%s%s, %s", type == ATX_SRGB8 ? "" : channel_names[width_of(request)],
                 formats[type].name, request->has_spline ? " coefficients" : "",
                 filters[request->hardware_filter].name);
    for (int a = 0; request->hardware_filter && a < request->texels.rank; a++)
        atx_text_add(text, ", %s", mode_of(request, a)->name);
}
