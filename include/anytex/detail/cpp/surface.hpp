/* The accessor that writes. */
#ifndef ANYTEX_DETAIL_CPP_SURFACE_HPP
#define ANYTEX_DETAIL_CPP_SURFACE_HPP

#include "anytex/detail/cpp/view.hpp"

namespace atx {

/* The writable counterpart of a view. A load outside gives zeros, and a store outside is dropped.
 * As with a pointer, a const surface still writes. */
template <class Texel, int Rank, indexing Indexing = x_first>
class surface {
    static_assert(Rank >= 1 && Rank <= ATX_LOW_RANK, "a surface has one to three axes");
    using format = detail::format_of<Texel>;

  public:
    using texel_type = Texel;

    /* One texel, which loads when it is read and stores when it is assigned to. Only a temporary
     * can do either, so `auto copy = surface(x, y)` cannot pass for a copy. */
    class reference {
      public:
        ATX_MEMBER operator Texel() && { return surface_.load(at_); }
        ATX_MEMBER void operator=(const Texel &texel) && { surface_.store(at_, texel); }
        ATX_MEMBER void operator=(reference &&other) &&noexcept {
            surface_.store(at_, other.surface_.load(other.at_));
        }
        /* A load and then a store, so not atomic. */
        ATX_MEMBER void operator+=(const Texel &more) && {
            surface_.store(at_, static_cast<Texel>(surface_.load(at_) + more));
        }
        ATX_MEMBER void operator-=(const Texel &less) && {
            surface_.store(at_, static_cast<Texel>(surface_.load(at_) - less));
        }

      private:
        friend surface;
        ATX_MEMBER reference(const surface &whole, indices<Rank> at) : surface_(whole), at_(at) {}

        const surface &surface_;
        indices<Rank> at_;
    };

    surface() = default;
    /* A surface that is not valid() does what the C calls do with a wrong one. */
    ATX_MEMBER explicit surface(const atx_surface &plain) : surface_(plain) {}

    ATX_MEMBER detail::read_only<Texel> load(indices<Rank> at) const {
        Texel texel;
        int index[ATX_LOW_RANK] = {};
        detail::put_x_first<Rank, Indexing>(at, index);
        atx_load_texel(&surface_, Rank, format::type, format::channels, index[0], index[1],
                       index[2], &texel);
        return texel;
    }
    ATX_MEMBER void store(indices<Rank> at, const Texel &texel) const {
        int index[ATX_LOW_RANK] = {};
        detail::put_x_first<Rank, Indexing>(at, index);
        atx_store_texel(&surface_, Rank, format::type, format::channels, index[0], index[1],
                        index[2], &texel);
    }

    /* Adds `amount` to the texels that `shape` would sample at a position of floats or doubles,
     * each by its weight, atomically. The view has this surface's sizes, and is not read. */
    template <class Any, atx_filter Filter, atx_coords Coords, address_modes Address, class Real,
              unsigned Axes>
    ATX_MEMBER void deposit(const view<Any, Rank, Filter, Coords, Address, Indexing> &shape,
                            const Real (&at)[Axes], const Texel &amount) const {
        static_assert(Axes == Rank && detail::one_of<Real, float, double>,
                      "give one float for each axis, or one double");
        static_assert(format::type == ATX_F32 || format::type == ATX_F64,
                      "a deposit adds to texels of f32 or f64");
        static_assert(detail::deposits<Filter>,
                      "spline, pchip, label and a filter that skips have no weights to deposit by");
        detail::choose<format::type == ATX_F32, float, double> given[unsigned{format::channels}];
        Real values[unsigned{format::channels}], position[Axes];
        detail::put_x_first<Rank, Indexing>(at, position);
        ATX_COPY(given, static_cast<const void *>(&amount), sizeof given);
        for (int c = 0; c < format::channels; c++)
            values[c] = static_cast<Real>(given[c]);
        if constexpr (detail::same<Real, float>)
            atx_deposit_f32_as(&surface_, shape.get(), Rank, Filter, format::channels, position,
                               values);
        else
            atx_deposit_f64_as(&surface_, shape.get(), Rank, Filter, format::channels, position,
                               values);
    }

    template <class... Integers>
    ATX_MEMBER reference operator()(Integers... at) const {
        return {*this, indices<Rank>(at...)};
    }
    ATX_MEMBER reference operator[](indices<Rank> at) const { return {*this, at}; }

    ATX_MEMBER indices<Rank> extents() const {
        int sizes[unsigned{Rank}];
        ATX_UNROLL
        for (int place = 0; place < Rank; place++)
            sizes[place] = atx_surface_size(&surface_, detail::axis_at<Rank, Indexing>(place));
        return indices<Rank>(sizes);
    }

    /* Whether the surface has this class's format and rank. */
    ATX_MEMBER bool valid() const {
        return atx_surface_is(&surface_, Rank, format::type, format::channels);
    }

    /* As a view's. */
    ATX_MEMBER const atx_surface *get() const & { return &surface_; }
    void get() const && = delete;

  private:
    atx_surface surface_{};
};

} // namespace atx

#endif
