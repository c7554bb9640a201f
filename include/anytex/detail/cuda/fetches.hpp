/* tex1Dfetch, tex1D and their kin, by the rules of math/texture_unit.inc. */
#ifndef ANYTEX_DETAIL_CUDA_FETCHES_HPP
#define ANYTEX_DETAIL_CUDA_FETCHES_HPP

#include "anytex/detail/cuda/record.hpp"
#include "anytex/detail/cuda/elements.hpp"
#include "anytex/detail/cuda/blend.hpp"
#include "anytex/detail/sample/unit_settings.h"

namespace atx::emulated {
inline namespace ATX_TEXTURE_PRECISION {

/* A stored texel, or a result with one word for each channel. */
struct words {
    atx_u32 of[4];
};

/* A texel is aligned to its size, which is a power of two. */
ATX_MEMBER words load_texel(const char *at, int bytes) {
    words texel = {};
#if ATX_CUDA
    if (bytes == 16) {
        const uint4 four = __ldg(reinterpret_cast<const uint4 *>(at));
        texel = {{four.x, four.y, four.z, four.w}};
    } else if (bytes == 8) {
        const uint2 two = __ldg(reinterpret_cast<const uint2 *>(at));
        texel = {{two.x, two.y}};
    } else {
        texel.of[0] = bytes == 4   ? __ldg(reinterpret_cast<const atx_u32 *>(at))
                      : bytes == 2 ? __ldg(reinterpret_cast<const atx_u16 *>(at))
                                   : __ldg(reinterpret_cast<const atx_u8 *>(at));
    }
#else
    texel.of[0] = static_cast<atx_u32>(atx_load_bits(at, atx_i32_min(bytes, 4)));
    ATX_UNROLL
    for (int i = 1; i < 4; i++)
        if (4 * i < bytes)
            texel.of[i] = static_cast<atx_u32>(atx_load_bits(at + 4 * i, 4));
#endif
    return texel;
}

/* A channel in the low bits, with those of the next ones above it. */
ATX_MEMBER atx_i32 channel_bits(const words &texel, atx_type type, int channel) {
    const int bytes = atx_type_bytes(type);
    return static_cast<atx_i32>(bytes == 4   ? texel.of[channel]
                                : bytes == 2 ? texel.of[channel / 2] >> 16 * (channel % 2)
                                             : texel.of[0] >> 8 * channel);
}

/* A float as it is, or an integer as it is stored. */
ATX_MEMBER float tap_of(atx_i32 bits, atx_type type) {
    return atx_type_is_integer(type) ? atx_f32_decode_small(bits, type)
                                     : atx_f32_decode(bits, type == ATX_F16 ? ATX_F16 : ATX_F32);
}

ATX_MEMBER atx_u32 word_of(float value) { return static_cast<atx_u32>(atx_f32_bits(value)); }

/* The first `Count` channels of one texel, as they are read. */
template <int Count>
ATX_MEMBER words read_texel(const words &texel, atx_type type, int channels) {
    words result = {};
    ATX_UNROLL
    for (int c = 0; c < Count; c++) {
        const atx_i32 bits = c < channels ? channel_bits(texel, type, c) : 0;
        result.of[c] = atx_type_bytes(type) == 4 ? static_cast<atx_u32>(bits)
                       : atx_type_is_count(type)
                           ? static_cast<atx_u32>(atx_f32_to_int(atx_f32_decode_small(bits, type)))
                           : word_of(atx_f32_decode(bits, type));
    }
    return result;
}

/* Loads the `Taps` texels on each axis from `cell` on, x fastest. */
template <int Rank, int Taps>
ATX_MEMBER void load_interior(const settings &of, const atx_i32 *cell, int bytes, words *texels) {
    const atx_u32 strides[] = {static_cast<atx_u32>(bytes), of.row_stride, 0};
    const char *first =
        of.texels + (Rank == 3 ? static_cast<atx_u32>(cell[2]) * of.plane_stride : 0);
    ATX_UNROLL
    for (int a = 0; a < Rank; a++)
        first += atx_u64{static_cast<atx_u32>(cell[a])} * strides[a];
    ATX_UNROLL
    for (int tap = 0; tap < (Taps == 1 ? 1 : 1 << Rank); tap++)
        texels[tap] = load_texel(first + (tap & 1) * bytes + (tap & 2 ? of.row_stride : 0) +
                                     (tap >> 2) * of.plane_stride,
                                 bytes);
}

template <int Rank, int Taps>
ATX_MEMBER void load_anywhere(const settings &of, const atx_i32 *cell, int bytes, words *texels) {
    const atx_i64 strides[] = {bytes, of.row_stride, of.plane_stride};
    constexpr int count = Taps == 1 ? 1 : 1 << Rank;
    atx_i32 index[unsigned{Rank}][unsigned{Taps}];
    ATX_UNROLL
    for (int i = 0; i < Rank * Taps; i++) {
        const int a = i / Taps, texel = cell[a] + i % Taps;
        const atx_axis clamps = atx_bare_axis(of.size[a], ATX_NEAREST, ATX_CLAMP, 0);
        const atx_i32 nearest = atx_f32_address_texel(texel, &clamps);
        index[a][i % Taps] =
            nearest == texel || of.axis[a].address == ATX_CLAMP ? nearest : ATX_OUTSIDE;
    }
    if (of.axis[0].bits) { /* only normalized coordinates repeat */
        ATX_UNROLL
        for (int i = 0; i < Rank * Taps; i++) {
            const int a = i / Taps;
            if (index[a][i % Taps] < 0 && of.axis[a].address != ATX_BORDER)
                index[a][i % Taps] = atx_f32_address_noinline({cell[a] + i % Taps, 0}, of.size[a],
                                                              ATX_NEAREST, of.axis[a].address, 0)
                                         .cell;
        }
    }
    ATX_UNROLL
    for (int tap = 0; tap < count; tap++) {
        atx_i64 offset = 0;
        atx_i32 signs = 0;
        ATX_UNROLL
        for (int a = 0; a < Rank; a++) {
            signs |= index[a][tap >> a & 1];
            offset += static_cast<atx_u32>(index[a][tap >> a & 1]) * strides[a];
        }
        texels[tap] = signs < 0 ? words{{of.border[0], of.border[1], of.border[2], of.border[3]}}
                                : load_texel(of.texels + offset, bytes);
    }
}

/* Loads the taps at a position, and finds its share on each axis. Most positions are interior,
 * where the address modes play no part. */
template <int Rank, int Taps>
ATX_MEMBER void load_taps(const settings &of, const float *at, int bytes, words *texels,
                          atx_i32 *shares) {
    constexpr atx_filter filter = Taps == 1 ? ATX_NEAREST : ATX_LINEAR;
    atx_i32 place[ATX_LOW_RANK] = {}, cell[ATX_LOW_RANK] = {};
    bool is_interior = true;
    ATX_UNROLL
    for (int a = 0; a < Rank; a++)
        place[a] =
            atx_f32_unit_place(atx_f32_unfused(at[a]), static_cast<atx_i32>(atx_unit_longest(1, 0)),
                               ATX_BORDER, 0, filter);
    if (of.axis[0].bits) {
        ATX_UNROLL
        for (int a = 0; a < Rank; a++)
            place[a] = atx_f32_unit_place(atx_f32_unfused(at[a]), of.size[a], of.axis[a].address,
                                          of.axis[a].bits, filter);
    }
    ATX_UNROLL
    for (int a = 0; a < Rank; a++) {
        cell[a] = place[a] >> 8;
        is_interior &= atx_i32_within(cell[a], of.size[a] - (Taps - 1)) != 0;
    }
    if (ATX_LIKELY(is_interior)) {
        load_interior<Rank, Taps>(of, cell, bytes, texels);
    } else {
        ATX_UNROLL
        for (int a = 0; a < Rank; a++) {
            if (of.axis[a].address == ATX_CLAMP)
                place[a] = atx_f32_unit_clamp(place[a], of.size[a]);
            cell[a] = place[a] >> 8;
        }
        load_anywhere<Rank, Taps>(of, cell, bytes, texels);
    }
    ATX_UNROLL
    for (int a = 0; a < Rank; a++)
        shares[a] = place[a] & 255;
}

/* The first `Count` channels at a position. The last three arguments are the settings' own, as
 * constants where the caller knows them. */
template <int Rank, int Count>
ATX_MEMBER words read_as_unit(const settings &of, const float *at, atx_filter filter, atx_type type,
                              int channels) {
    constexpr int count = 1 << Rank;
    const int bytes = atx_type_bytes(type) * channels;
    atx_i32 shares[ATX_LOW_RANK] = {};
    words texels[ATX_CELL_TAPS], result = {};
    if (filter == ATX_NEAREST) {
        load_taps<Rank, 1>(of, at, bytes, texels, shares);
        return read_texel<Count>(texels[0], type, channels);
    }
    load_taps<Rank, 2>(of, at, bytes, texels, shares);
    ATX_UNROLL
    for (int c = 0; c < Count; c++) {
        if (c > 0 && c >= channels)
            break;
        atx_unit_taps all = {{}, {shares[0], shares[1], shares[2]}};
        ATX_UNROLL
        for (int tap = 0; tap < count; tap++)
            all.tap[tap] = tap_of(channel_bits(texels[tap], type, c), type);
        result.of[c] = word_of(blend<Rank>(all, type));
    }
    return result;
}

ATX_MEMBER const record *record_of(cudaTextureObject_t object) {
    const record *at;
    ATX_COPY(static_cast<void *>(&at), &object, sizeof object);
    return at;
}

/* An index that is too large counts as the last layer, and so does one that is negative. */
ATX_MEMBER atx_i64 layer_offset(const settings &of, int layer) {
    return static_cast<atx_u32>(atx_i32_within(layer, of.last_layer) ? layer : of.last_layer) *
           of.plane_stride;
}

template <int Rank, int Count>
ATX_MEMBER words read_typed(const record *from, settings of, const float *at, int layer,
                            atx_filter filter, atx_type type, int channels) {
    of.texels += layer_offset(of, layer);
#if defined(ATX_FULL_TEXTURES)
    if (!atx_type_is_count(type)) {
        atx_view view = constant_at(&from->view);
        view.texels = of.texels;
        view.channels = channels;
        view.storage = ATX_STORAGE_MEMORY;
        view.swizzle = view.as_texture_unit = view.has_long_border = 0;
        const atx_vec4 four = filter == ATX_LINEAR
                                  ? atx_sample_typed(&view, Rank, ATX_LINEAR, type, at[0], at[1],
                                                     at[2], Count > 1 ? 4 : 1)
                                  : atx_sample_typed(&view, Rank, ATX_NEAREST, type, at[0], at[1],
                                                     at[2], Count > 1 ? 4 : 1);
        return {{word_of(four.x), word_of(four.y), word_of(four.z), word_of(four.w)}};
    }
#endif
    (void)from;
    return read_as_unit<Rank, Count>(of, at, filter, type, channels);
}

/* One copy serves every call whose texture is not of the usual kind. */
template <int Rank, int Count>
ATX_NEVER_INLINE ATX_ANYWHERE static words read_any(const record *from, float x, float y, float z,
                                                    int layer) {
    const settings of = constant_at(&from->of);
    const float at[] = {x, y, z};
    if constexpr (Rank == 1)
        if (atx_key_rank(of.key) == 2)
            return read_any<2, Count>(from, x, 0, 0, layer);
    if (atx_key_rank(of.key) > Rank) /* as on the card */
        return {};
    const int texture_has_this_many_axes = atx_key_rank(of.key) == Rank;
    ATX_ASSERT(texture_has_this_many_axes);
    if (!texture_has_this_many_axes)
        return {{~0U, ~0U, ~0U, ~0U}}; /* NaN */
    return read_typed<Rank, Count>(from, of, at, layer, atx_key_named_filter(of.key),
                                   atx_key_type(of.key), of.channels);
}

/* The same for tex1Dfetch. An index outside the memory gives zeros. */
template <int Count>
ATX_NEVER_INLINE ATX_ANYWHERE static words fetch_any(const record *from, int index) {
    const settings of = constant_at(&from->of);
    const atx_type type = atx_key_type(of.key);
    const int bytes = atx_type_bytes(type) * of.channels;
    return atx_i32_within(index, of.size[0])
               ? read_texel<Count>(load_texel(of.texels + atx_i64{index} * bytes, bytes), type,
                                   of.channels)
               : words{};
}

template <class T>
ATX_MEMBER T element_from(const words &result) {
    using element = element_of<T>;
    typename element::number numbers[unsigned{element::channels}];
    ATX_UNROLL
    for (int c = 0; c < element::channels; c++)
        if constexpr (detail::same<typename element::number, float>)
            numbers[c] = atx_f32_from_bits(static_cast<atx_i32>(result.of[c]));
        else
            numbers[c] = static_cast<typename element::number>(result.of[c]);
    T whole;
    ATX_COPY(static_cast<void *>(&whole), numbers, sizeof whole);
    return whole;
}

/* The usual texture, which is inline, has as many floats as T. */
template <class T, int Rank>
ATX_MEMBER T read(cudaTextureObject_t object, float x, float y, float z, int layer) {
    constexpr int count = element_of<T>::channels;
    const record *from = record_of(object);
    if constexpr (detail::same<typename element_of<T>::number, float>) {
        const settings of = constant_at(&from->of);
        const float at[] = {x, y, z};
        if (of.key == key_of(Rank, ATX_NEAREST, ATX_F32, count))
            return element_from<T>(
                read_typed<Rank, count>(from, of, at, layer, ATX_NEAREST, ATX_F32, count));
        if (ATX_LIKELY(of.key == key_of(Rank, ATX_LINEAR, ATX_F32, count)))
            return element_from<T>(
                read_typed<Rank, count>(from, of, at, layer, ATX_LINEAR, ATX_F32, count));
    }
    return element_from<T>(read_any<Rank, count>(from, x, y, z, layer));
}

/* ---- CUDA's calls. Each also has a form that gives its result through a first argument. ---- */

template <class T>
ATX_MEMBER T tex_1d_fetch(cudaTextureObject_t object, int index) {
    using element = element_of<T>;
    constexpr int bytes = 4 * element::channels;
    constexpr atx_type type =
        texel_traits<detail::choose<sizeof(T) == bytes, typename element::number, float>>::type;
    const settings of = constant_at(&record_of(object)->of);
    if (ATX_LIKELY(of.key == key_of(1, ATX_NEAREST, type, element::channels) &&
                   atx_i32_within(index, of.size[0])))
        return element_from<T>(load_texel(of.texels + atx_i64{index} * bytes, bytes));
    return element_from<T>(fetch_any<element::channels>(record_of(object), index));
}
template <class T>
ATX_MEMBER T tex_1d(cudaTextureObject_t object, float x) {
    return read<T, 1>(object, x, 0, 0, 0);
}
template <class T>
ATX_MEMBER T tex_2d(cudaTextureObject_t object, float x, float y) {
    return read<T, 2>(object, x, y, 0, 0);
}
template <class T>
ATX_MEMBER T tex_3d(cudaTextureObject_t object, float x, float y, float z) {
    return read<T, 3>(object, x, y, z, 0);
}
template <class T>
ATX_MEMBER T tex_1d_layered(cudaTextureObject_t object, float x, int layer) {
    return read<T, 1>(object, x, 0, 0, layer);
}
template <class T>
ATX_MEMBER T tex_2d_layered(cudaTextureObject_t object, float x, float y, int layer) {
    return read<T, 2>(object, x, y, 0, layer);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument names a template */
#define ATX_THROUGH_POINTER(name)                                                                  \
    template <class T, class... Arguments>                                                         \
    ATX_MEMBER auto name(T *result, cudaTextureObject_t object, Arguments... at)                   \
        ->decltype(void(name<T>(object, at...))) {                                                 \
        *result = name<T>(object, at...);                                                          \
    }
ATX_THROUGH_POINTER(tex_1d_fetch)
ATX_THROUGH_POINTER(tex_1d)
ATX_THROUGH_POINTER(tex_2d)
ATX_THROUGH_POINTER(tex_3d)
ATX_THROUGH_POINTER(tex_1d_layered)
ATX_THROUGH_POINTER(tex_2d_layered)
#undef ATX_THROUGH_POINTER
/* NOLINTEND(bugprone-macro-parentheses) */

} // namespace ATX_TEXTURE_PRECISION
} // namespace atx::emulated

#endif
