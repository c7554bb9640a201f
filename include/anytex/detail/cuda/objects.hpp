/* Makes and destroys texture objects. */
#ifndef ANYTEX_DETAIL_CUDA_OBJECTS_HPP
#define ANYTEX_DETAIL_CUDA_OBJECTS_HPP

#include "anytex/detail/cuda/arrays.hpp"
#include "anytex/detail/cuda/fetches.hpp"

#if defined(ATX_FULL_TEXTURES)
#include "anytex/anytex.h"
#endif

namespace atx::emulated {
inline namespace ATX_TEXTURE_PRECISION {

struct object_facts {
    cudaResourceDesc resource;
    cudaTextureDesc texture;
};
using objects = registry<object_facts>;

/* The texels of any kind of resource. */
struct resource_texels {
    const void *first;
    array_facts shape;
    size_t pitch;
};

inline cudaError_t find_texels(const cudaResourceDesc &resource, resource_texels *texels) {
    constexpr size_t longest_linear = size_t{1} << 30;
    if (resource.resType == cudaResourceTypeArray) {
        const auto facts = arrays::find(resource.res.array.array);
        if (!facts)
            return fail(cudaErrorInvalidResourceHandle);
        *texels = {resource.res.array.array, *facts, facts->pitch()};
        return cudaSuccess;
    }
    if (resource.resType != cudaResourceTypeLinear && resource.resType != cudaResourceTypePitch2D)
        return fail(resource.resType == cudaResourceTypeMipmappedArray ? cudaErrorNotSupported
                                                                       : cudaErrorInvalidValue);
    const bool is_linear = resource.resType == cudaResourceTypeLinear;
    const auto &rows = resource.res.pitch2D;
    const auto &line = resource.res.linear;
    const cudaChannelFormatDesc format = is_linear ? line.desc : rows.desc;
    if (const cudaError_t error = check_format(format))
        return error;
    const size_t bytes = bytes_of(format);
    *texels = is_linear
                  ? resource_texels{line.devPtr, {format, {line.sizeInBytes / bytes, 0, 0}, 0}, 0}
                  : resource_texels{
                        rows.devPtr, {format, {rows.width, rows.height, 0}, 0}, rows.pitchInBytes};
    const bool fits = is_linear ? texels->shape.extent.width <= longest_linear
                                : fits_the_unit(2, texels->shape.extent) &&
                                      texels->shape.pitch() <= texels->pitch &&
                                      texels->pitch <= INT32_MAX;
    const bool is_aligned =
        (reinterpret_cast<uintptr_t>(texels->first) | texels->pitch) % bytes == 0;
    return texels->first && fits && is_aligned ? cudaSuccess : fail(cudaErrorInvalidValue);
}

inline atx_type type_read(const cudaChannelFormatDesc &format, bool normalizes) {
    const atx_type types[][3] = {{ATX_I8, ATX_I16, ATX_I32},
                                 {ATX_U8, ATX_U16, ATX_U32},
                                 {ATX_SNORM8, ATX_SNORM16},
                                 {ATX_UNORM8, ATX_UNORM16}};
    if (format.f == cudaChannelFormatKindFloat)
        return format.x == 16 ? ATX_F16 : ATX_F32;
    return types[2 * normalizes + (format.f == cudaChannelFormatKindUnsigned)][format.x / 16];
}

/* Only normalized coordinates repeat. In any other, the unit clamps. */
inline atx_address mode_of(const cudaTextureDesc &texture, int a) {
    const cudaTextureAddressMode mode = texture.addressMode[a];
    return mode == cudaAddressModeBorder                               ? ATX_BORDER
           : mode == cudaAddressModeClamp || !texture.normalizedCoords ? ATX_CLAMP
           : mode == cudaAddressModeWrap                               ? ATX_WRAP
                                                                       : ATX_MIRROR;
}

/* Integers that are read as they are take the bits of the float. */
inline atx_u32 border_bits(float colour, atx_type type) {
    return static_cast<atx_u32>(atx_type_is_count(type) ? atx_f32_bits(colour)
                                                        : atx_unit_border_bits(colour, type));
}

inline settings settings_of(const resource_texels &texels, const cudaTextureDesc &texture,
                            atx_filter filter, atx_type type) {
    const array_facts &shape = texels.shape;
    /* The unit reads a row as a picture at y = 0, which is half a texel from the border above it.
     */
    const bool meets_border = shape.rank() == 1 && !(shape.flags & cudaArrayLayered) &&
                              filter == ATX_LINEAR && mode_of(texture, 1) == ATX_BORDER;
    const int rank = shape.rank() + meets_border, bits = shape.format.x;
    const size_t sizes[] = {shape.extent.width, shape.rows(), rank == 3 ? shape.planes() : 1};
    settings of = {};
    of.texels = static_cast<const char *>(texels.first);
    of.row_stride = static_cast<atx_u32>(texels.pitch);
    of.plane_stride = static_cast<atx_i64>(texels.pitch) * static_cast<atx_i64>(shape.rows());
    of.last_layer = shape.flags & cudaArrayLayered ? static_cast<atx_i32>(shape.planes()) - 1 : 0;
    of.channels = channels_of(shape.format);
    of.key = key_of(rank, filter, type, of.channels);
    for (int a = 0; a < ATX_LOW_RANK; a++)
        of.size[a] = static_cast<atx_i32>(sizes[a]);
    for (int a = 0; a < rank; a++)
        of.axis[a] = {
            static_cast<atx_u8>(mode_of(texture, a)),
            static_cast<atx_u8>(texture.normalizedCoords
                                    ? atx_unit_fraction_bits(of.size[0], of.size[1], of.size[2], a)
                                    : 0)};
    for (int c = 0; c < of.channels; c++)
        of.border[c * bits / 32] |= (border_bits(texture.borderColor[c], type) & ~0U >> (32 - bits))
                                    << c * bits % 32;
    return of;
}

#if defined(ATX_FULL_TEXTURES)
inline cudaError_t make_view(record *made, const cudaTextureDesc &texture) {
    const settings &of = made->of;
    const double border[] = {texture.borderColor[0], texture.borderColor[1], texture.borderColor[2],
                             texture.borderColor[3]};
    atx_array texels;
    atx_sampler sampler;
    atx_array_init(&texels, sizeof texels);
    atx_sampler_init(&sampler, sizeof sampler);
    texels.data = const_cast<char *>(of.texels);
    texels.memory = ATX_TEXTURES_ON_CUDA || ATX_TEXTURES_ON_HIP ? ATX_DEVICE : ATX_HOST;
    texels.type = atx_key_type(of.key);
    texels.rank = atx_key_rank(of.key);
    texels.channels = of.channels;
    texels.channel_stride = atx_type_bytes(texels.type);
    for (int a = 0; a < texels.rank; a++) {
        texels.size[a] = of.size[a];
        texels.stride[a] = a == 0   ? texels.channel_stride * of.channels
                           : a == 1 ? of.row_stride
                                    : of.plane_stride;
        sampler.address[a] = of.axis[a].address;
    }
    sampler.filter = atx_key_named_filter(of.key);
    sampler.coords = texture.normalizedCoords ? ATX_NORMALIZED : ATX_TEXEL;
    sampler.channel_border = border;
    return atx_view_from_array(&texels, &sampler, &made->view) ? fail(cudaErrorInvalidValue)
                                                               : cudaSuccess;
}
#endif

inline cudaError_t make_record(record *made, const cudaResourceDesc &resource,
                               const cudaTextureDesc &texture) {
    resource_texels texels;
    if (const cudaError_t error = find_texels(resource, &texels))
        return error;
    const cudaChannelFormatDesc &format = texels.shape.format;
    const bool is_float = format.f == cudaChannelFormatKindFloat,
               normalizes = texture.readMode == cudaReadModeNormalizedFloat;
    const bool filters = texture.filterMode == cudaFilterModeLinear;
    if (normalizes && (is_float || format.x == 32))
        return fail(cudaErrorInvalidNormSetting);
    if (filters && !is_float && !normalizes)
        return fail(cudaErrorInvalidFilterSetting);
    if (texture.sRGB)
        return fail(cudaErrorNotSupported);
    made->of = settings_of(texels, texture,
                           filters && resource.resType != cudaResourceTypeLinear ? ATX_LINEAR
                                                                                 : ATX_NEAREST,
                           type_read(format, normalizes));
#if defined(ATX_FULL_TEXTURES)
    if (made->of.size[0] > 0)
        return make_view(made, texture);
#endif
    return cudaSuccess;
}

inline cudaError_t create_texture_object(cudaTextureObject_t *object,
                                         const cudaResourceDesc *resource,
                                         const cudaTextureDesc *texture,
                                         const cudaResourceViewDesc *view) {
    if (!object || !resource || !texture)
        return fail(cudaErrorInvalidValue);
    if (view)
        return fail(cudaErrorNotSupported);
    record made = {};
    void *memory = nullptr;
    cudaError_t error = make_record(&made, *resource, *texture);
    error = error ? error : cudaMalloc(&memory, sizeof made);
    error = error ? error : cudaMemcpy(memory, &made, sizeof made, cudaMemcpyHostToDevice);
    error = error ? error : cudaStreamSynchronize(nullptr); /* the copy may only have been staged */
    if (error) {
        (void)cudaFree(memory);
        return error;
    }
    objects::add(memory, {*resource, *texture});
    ATX_COPY(object, static_cast<const void *>(&memory), sizeof memory);
    return cudaSuccess;
}

inline cudaError_t destroy_texture_object(cudaTextureObject_t object) {
    void *memory = const_cast<record *>(record_of(object));
    return !memory                   ? cudaSuccess
           : objects::remove(memory) ? cudaFree(memory)
                                     : fail(cudaErrorInvalidValue);
}

template <class Descriptor>
cudaError_t get_descriptor(Descriptor *descriptor, cudaTextureObject_t object,
                           Descriptor object_facts::*which) {
    const auto facts = objects::find(record_of(object));
    if (!descriptor || !facts)
        return fail(cudaErrorInvalidValue);
    *descriptor = *facts.*which;
    return cudaSuccess;
}
inline cudaError_t get_resource_desc(cudaResourceDesc *resource, cudaTextureObject_t object) {
    return get_descriptor(resource, object, &object_facts::resource);
}
inline cudaError_t get_texture_desc(cudaTextureDesc *texture, cudaTextureObject_t object) {
    return get_descriptor(texture, object, &object_facts::texture);
}

} // namespace ATX_TEXTURE_PRECISION
} // namespace atx::emulated

#endif
