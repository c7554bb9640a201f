/* Textures in SYCL 2020 kernels: views over unified shared memory and buffers, and the settings of
 * SYCL's images in Anytex's terms. docs/cpp-frameworks.md is the guide. */
#ifndef ANYTEX_SYCL_HPP
#define ANYTEX_SYCL_HPP

#include <sycl/sycl.hpp>

#include "anytex/anytex.hpp"

namespace atx {

/* Packed texels in unified shared memory, for view_of and surface_of. As in a sycl::buffer, the
 * last index is the fastest. */
template <class Texel, int Rank>
struct usm_span {
    usm_span(Texel *first, sycl::range<Rank> sizes) : texels(first), range(sizes) {}

    Texel *texels;
    sycl::range<Rank> range;
};

/* A SYCL kernel is device code, on a CPU too. */
template <class Texel, int Rank>
struct span_traits<usm_span<Texel, Rank>> {
    using texel = Texel;
    static constexpr int rank = Rank;
    static constexpr indexing order = x_last;
    static constexpr atx_memory memory = ATX_DEVICE;

    static Texel *data(const usm_span<Texel, Rank> &span) { return span.texels; }
    static size_t extent(const usm_span<Texel, Rank> &span, unsigned place) {
        return span.range[static_cast<int>(place)];
    }
    static size_t stride_in_bytes(const usm_span<Texel, Rank> &span, unsigned place) {
        size_t bytes = sizeof(Texel);
        while (++place < Rank)
            bytes *= extent(span, place);
        return bytes;
    }
};

/* A buffer has no address until its kernel runs. So the kernel captures this, and calls view(). */
template <class View, class Accessor>
class buffer_view {
  public:
    buffer_view(const View &shape, const Accessor &texels) : shape_(shape), texels_(texels) {}

    View view() const {
        atx_view plain = *shape_.get();
        plain.texels = reinterpret_cast<const char *>(
            texels_.template get_multi_ptr<sycl::access::decorated::no>().get());
        return View(plain);
    }

  private:
    View shape_;
    Accessor texels_;
};

/* Asks for read access to the buffer, in the handler's command group. */
template <class Texel, int Rank, class Allocator, atx_filter Filter = ATX_LINEAR,
          atx_coords Coords = at_run_time, address_modes Address = at_run_time>
auto view_of(sycl::buffer<Texel, Rank, Allocator> &buffer, sycl::handler &handler,
             const sampler<Filter, Coords, Address> &rules = {}) {
    alignas(double) static const Texel never_read{};
    return buffer_view(view_of(usm_span(&never_read, buffer.get_range()), rules),
                       sycl::accessor(buffer, handler, sycl::read_only));
}

/* ---- SYCL's settings. One that has no counterpart throws. ---- */

namespace detail {

[[noreturn]] inline void refuse_sycl(const char *what) {
    throw error(ATX_ERROR_UNSUPPORTED,
                (std::string("Anytex has no counterpart of this sycl::") + what).c_str());
}

} // namespace detail

struct texel_format {
    atx_type type;
    atx_order order;
};

inline texel_format from_sycl(sycl::image_format format) {
    using given = sycl::image_format;
    switch (format) {
    case given::r8g8b8a8_unorm: return {ATX_UNORM8, ATX_ORDER_RGBA};
    case given::b8g8r8a8_unorm: return {ATX_UNORM8, ATX_ORDER_BGRA};
    case given::r16g16b16a16_unorm: return {ATX_UNORM16, ATX_ORDER_RGBA};
    case given::r8g8b8a8_sint: return {ATX_I8, ATX_ORDER_RGBA};
    case given::r16g16b16a16_sint: return {ATX_I16, ATX_ORDER_RGBA};
    case given::r32b32g32a32_sint: return {ATX_I32, ATX_ORDER_RGBA};
    case given::r8g8b8a8_uint: return {ATX_U8, ATX_ORDER_RGBA};
    case given::r16g16b16a16_uint: return {ATX_U16, ATX_ORDER_RGBA};
    case given::r32b32g32a32_uint: return {ATX_U32, ATX_ORDER_RGBA};
    case given::r16b16g16a16_sfloat: return {ATX_F16, ATX_ORDER_RGBA};
    case given::r32g32b32a32_sfloat: return {ATX_F32, ATX_ORDER_RGBA};
    }
    detail::refuse_sycl("image_format");
}

/* SYCL's `clamp` is a border of zeros. With `none`, a position outside is undefined. */
inline atx_address from_sycl(sycl::addressing_mode mode) {
    using given = sycl::addressing_mode;
    switch (mode) {
    case given::none:
    case given::clamp_to_edge: return ATX_CLAMP;
    case given::clamp: return ATX_BORDER;
    case given::repeat: return ATX_WRAP;
    case given::mirrored_repeat: return ATX_MIRROR;
    }
    detail::refuse_sycl("addressing_mode");
}

inline atx_coords from_sycl(sycl::coordinate_normalization_mode mode) {
    return mode == sycl::coordinate_normalization_mode::normalized ? ATX_NORMALIZED : ATX_TEXEL;
}

inline atx_filter from_sycl(sycl::filtering_mode mode) {
    return mode == sycl::filtering_mode::linear ? ATX_LINEAR : ATX_NEAREST;
}

/* A view's filter is part of its type, so name it here too: from_sycl<ATX_NEAREST>(sampler). */
template <atx_filter Filter = ATX_LINEAR>
sampler<Filter> from_sycl(const sycl::image_sampler &given) {
    if (from_sycl(given.filtering) != Filter)
        throw error(
            ATX_ERROR_ARGUMENT,
            "the sycl::image_sampler has another filter than from_sycl's template argument");
    sampler<Filter> rules;
    rules.coords = from_sycl(given.coordinate);
    for (atx_address &mode : rules.address)
        mode = from_sycl(given.addressing);
    return rules;
}

/* DPC++ keeps the orders and types of SYCL 1.2.1, and its bindless images use them. */
#if defined(SYCL_IMPLEMENTATION_ONEAPI)
inline atx_order from_sycl(sycl::image_channel_order order) {
    using given = sycl::image_channel_order;
    switch (order) {
    case given::a: return ATX_ORDER_A;
    case given::r: return ATX_ORDER_R;
    case given::rg: return ATX_ORDER_RG;
    case given::ra: return ATX_ORDER_RA;
    case given::rgb:
    case given::rgbx: return ATX_ORDER_RGB; /* both are for packed types alone */
    case given::rgba: return ATX_ORDER_RGBA;
    case given::argb: return ATX_ORDER_ARGB;
    case given::bgra: return ATX_ORDER_BGRA;
    case given::abgr: return ATX_ORDER_ABGR;
    case given::intensity: return ATX_ORDER_INTENSITY;
    case given::luminance: return ATX_ORDER_LUMINANCE;
    default: detail::refuse_sycl("image_channel_order");
    }
}

inline atx_type from_sycl(sycl::image_channel_type type) {
    using given = sycl::image_channel_type;
    switch (type) {
    case given::snorm_int8: return ATX_SNORM8;
    case given::snorm_int16: return ATX_SNORM16;
    case given::unorm_int8: return ATX_UNORM8;
    case given::unorm_int16: return ATX_UNORM16;
    case given::unorm_short_565: return ATX_UNORM565;
    case given::unorm_short_555: return ATX_UNORM555;
    case given::unorm_int_101010: return ATX_UNORM101010;
    case given::signed_int8: return ATX_I8;
    case given::signed_int16: return ATX_I16;
    case given::signed_int32: return ATX_I32;
    case given::unsigned_int8: return ATX_U8;
    case given::unsigned_int16: return ATX_U16;
    case given::unsigned_int32: return ATX_U32;
    case given::fp16: return ATX_F16;
    case given::fp32: return ATX_F32;
    }
    detail::refuse_sycl("image_channel_type");
}

/* The two together, as sRGB is an order in SYCL and a type here. */
inline texel_format from_sycl(sycl::image_channel_order order, sycl::image_channel_type type) {
    if (order == sycl::image_channel_order::ext_oneapi_srgba &&
        type == sycl::image_channel_type::unorm_int8)
        return {ATX_SRGB8, ATX_ORDER_RGBA};
    return {from_sycl(type), from_sycl(order)};
}
#endif

/* SYCL's own texel types. A vec of three has the size of four, so it is none. */
// clang-format off
template <> struct texel_traits<sycl::half> : format<ATX_F16> {};
template <class Number, int Channels>
struct texel_traits<sycl::vec<Number, Channels>> : format<texel_traits<Number>::type, Channels> {};
// clang-format on

} // namespace atx

#endif
