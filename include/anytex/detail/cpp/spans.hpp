/* Accessors and textures for other libraries' arrays, in each one's own order of indices. A
 * framework's adapter specialises the two traits here. */
#ifndef ANYTEX_DETAIL_CPP_SPANS_HPP
#define ANYTEX_DETAIL_CPP_SPANS_HPP

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "anytex/detail/cpp/image.hpp"

namespace atx {

namespace detail {

template <class Span>
auto data_of(const Span &span, int) -> decltype(span.data_handle()) {
    return span.data_handle();
}
template <class Span>
auto data_of(const Span &span, long) -> decltype(span.data()) {
    return span.data();
}

/* A mapping that is made with no sizes has a first stride of 1 only if its layout is left. */
template <class Span, class = void>
constexpr indexing indexing_of = x_last;
template <class Span>
constexpr indexing
    indexing_of<Span, std::enable_if_t<typename Span::mapping_type{}.stride(0) == 1>> = x_first;

template <class Span, class Texel, class = void>
constexpr bool holds_plain_texels = true;
template <class Span, class Texel>
constexpr bool holds_plain_texels<Span, Texel, std::void_t<typename Span::reference>> =
    std::is_same_v<typename Span::reference, Texel &>;

} // namespace detail

/* How to read an array's shape. This serves any type with the members of std::mdspan. */
template <class Span, class = void>
struct span_traits {
    using texel =
        std::remove_pointer_t<std::decay_t<decltype(detail::data_of(std::declval<Span>(), 0))>>;
    static_assert(detail::holds_plain_texels<Span, texel>,
                  "the span's accessor must give its elements as they are stored");
    static constexpr int rank = static_cast<int>(Span::rank());
    static constexpr indexing order = detail::indexing_of<Span>;
    static constexpr atx_memory memory = ATX_HOST;

    static texel *data(const Span &span) { return detail::data_of(span, 0); }
    static auto extent(const Span &span, unsigned place) { return span.extent(place); }
    static auto stride_in_bytes(const Span &span, unsigned place) {
        return static_cast<int64_t>(span.stride(place)) * int64_t{sizeof(texel)};
    }
};

/* How to work in a framework's queue. A specialisation has these:
 *     static std::string device_name(const Queue &);
 *     static void *stream(const Queue &);   a CUDA stream, or nullptr on the CPU
 *     static void wait(const Queue &); */
template <class Queue, class = void>
struct queue_traits;

namespace detail {

template <indexing Order, class Span>
struct traits_in : span_traits<Span> {
    static constexpr indexing order = Order == x_by_span ? span_traits<Span>::order : Order;
};

} // namespace detail

/* The span as an array for any call. That has x first, so under x_last its axes are reversed. */
template <indexing Order = x_by_span, class Span, class Traits = detail::traits_in<Order, Span>>
array<typename Traits::texel, Traits::rank> array_of(const Span &span,
                                                     atx_memory memory = Traits::memory) {
    constexpr int rank = Traits::rank;
    int64_t sizes[unsigned{rank}] = {};
    array<typename Traits::texel, rank> texels(Traits::data(span), per_axis<int64_t, rank>(sizes),
                                               memory);
    for (int a = 0; a < rank; a++) {
        const auto place = static_cast<unsigned>(detail::axis_at<rank, Traits::order>(a));
        texels.size[a] = static_cast<int64_t>(Traits::extent(span, place));
        texels.stride[a] = static_cast<int64_t>(Traits::stride_in_bytes(span, place));
    }
    texels.channel_stride = atx_type_step(texels.type);
    texels.strided = 1;
    return texels;
}

namespace detail {

template <class Traits, atx_filter Filter, atx_coords Coords, address_modes Address>
using view_for = view<std::remove_const_t<typename Traits::texel>, Traits::rank, Filter, Coords,
                      Address, Traits::order>;

/* A sampler whose axes are in a span's order, as the C calls take it. */
template <class Traits>
atx_sampler sampler_for(atx_sampler rules) {
    const auto reverse = [](auto &...each) { (std::reverse(each, each + Traits::rank), ...); };
    if (Traits::order == x_last)
        reverse(rules.address, rules.origin, rules.step, rules.knots, rules.axis_filter,
                rules.ends);
    return rules;
}

} // namespace detail

/* Accessors over a span's own memory. They, and the sampler, take axes in the span's order. */
template <indexing Order = x_by_span, class Span, atx_filter Filter = ATX_LINEAR,
          atx_coords Coords = at_run_time, address_modes Address = at_run_time>
auto view_of(const Span &span, const sampler<Filter, Coords, Address> &rules = {},
             atx_memory memory = span_traits<Span>::memory) {
    using traits = detail::traits_in<Order, Span>;
    static_assert(traits::rank <= ATX_LOW_RANK, "use atx::texture_of for more than three axes");
    const auto texels = array_of<Order>(span, memory);
    const atx_sampler plain = detail::sampler_for<traits>(rules);
    return detail::accessor<detail::view_for<traits, Filter, Coords, Address>, atx_view>(
        atx_view_from_array_in, &texels, &plain);
}

template <indexing Order = x_by_span, class Span, class Traits = detail::traits_in<Order, Span>>
auto surface_of(const Span &span, atx_memory memory = Traits::memory) {
    static_assert(!std::is_const_v<typename Traits::texel>,
                  "a surface needs memory that may be written");
    const auto texels = array_of<Order>(span, memory);
    return detail::accessor<surface<typename Traits::texel, Traits::rank, Traits::order>,
                            atx_surface>(atx_surface_from_array_in, &texels);
}

/* A texture that owns a copy of a span, so that a GPU can read it through its texture units. Its
 * copies follow the work that is already in its queue, and it waits for that queue before it ends.
 */
template <class View>
class span_texture;

template <class Texel, int Rank, atx_filter Filter, atx_coords Coords, address_modes Address,
          indexing Indexing>
class span_texture<view<Texel, Rank, Filter, Coords, Address, Indexing>>
    : public detail::handle<atx_texture, atx_texture_release> {
  public:
    using view_type = atx::view<Texel, Rank, Filter, Coords, Address, Indexing>;

    /* Use texture_of. */
    span_texture(image<Texel, Rank> texels, const atx_sampler &rules, void *stream,
                 std::function<void()> wait)
        : handle(atx_texture_create, texels.get(), &rules), image_(std::move(texels)),
          stream_(stream), wait_(std::move(wait)) {}
    span_texture(span_texture &&) noexcept = default;
    span_texture &operator=(span_texture &&other) noexcept {
        std::swap(static_cast<handle &>(*this), static_cast<handle &>(other));
        std::swap(image_, other.image_);
        std::swap(stream_, other.stream_);
        std::swap(wait_, other.wait_);
        return *this;
    }
    ~span_texture() {
        try {
            if (get() && wait_)
                wait_();
        } catch (...) { /* a queue that has failed runs no more kernels */
        }
    }

    /* The view is valid while the texture lives, so a temporary texture gives none. */
    view_type view() const & {
        return detail::accessor<view_type, atx_view>(atx_texture_view_in, get());
    }
    void view() const && = delete;

    /* Copies new texels of the same sizes. Views see them. */
    template <class Span>
    void update(const Span &span, atx_memory memory = span_traits<Span>::memory) {
        const auto texels = array_of<Indexing>(span, memory);
        auto own = defaults<atx_texture_details>();
        check(atx_texture_info(get(), &own));
        if (!std::equal(own.size, own.size + Rank, texels.size))
            throw error(ATX_ERROR_ARGUMENT,
                        "the span's sizes differ from the texture's; make a new texture for it");
        auto options = defaults<atx_options>();
        options.stream = stream_;
        if (!stream_ && wait_)
            wait_();
        image_.update(texels, &options);
    }

  private:
    image<Texel, Rank> image_;
    void *stream_;
    std::function<void()> wait_;
};

/* `on` is an atx::device, or a framework's queue. The sampler takes axes in the span's order. */
template <indexing Order = x_by_span, class On, class Span, atx_filter Filter = ATX_LINEAR,
          atx_coords Coords = at_run_time, address_modes Address = at_run_time>
auto texture_of(const On &on, const Span &span, const sampler<Filter, Coords, Address> &rules = {},
                atx_memory memory = span_traits<Span>::memory,
                atx_image_options options = defaults<atx_image_options>()) {
    using traits = detail::traits_in<Order, Span>;
    using made = span_texture<detail::view_for<traits, Filter, Coords, Address>>;
    const atx_sampler plain = detail::sampler_for<traits>(rules);
    options.precision = plain.precision;
    options.level_sampler = &plain;
    if constexpr (std::is_same_v<On, device>) {
        return made({on, array_of<Order>(span, memory), options}, plain, options.stream, nullptr);
    } else {
        using queue = queue_traits<On>;
        options.stream = queue::stream(on);
        if (!options.stream)
            queue::wait(on);
        return made(
            {device(queue::device_name(on).c_str()), array_of<Order>(span, memory), options}, plain,
            options.stream, [on] { queue::wait(on); });
    }
}

} // namespace atx

#endif
