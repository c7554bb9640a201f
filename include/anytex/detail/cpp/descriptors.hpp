/* Typed descriptors, and accessors over the caller's memory, which need no device. */
#ifndef ANYTEX_DETAIL_CPP_DESCRIPTORS_HPP
#define ANYTEX_DETAIL_CPP_DESCRIPTORS_HPP

#include <cstddef>
#include <initializer_list>
#include <type_traits>

#include "anytex/detail/cpp/handle.hpp"
#include "anytex/kernel.hpp"

namespace atx {

/* Any descriptor of the C interface, with its defaults: atx::defaults<atx_map>(). */
template <class Descriptor>
Descriptor defaults() {
    Descriptor descriptor{};
    descriptor.struct_size = sizeof descriptor;
    return descriptor;
}

/* The caller's memory, packed until a stride is set. With a const texel it is only read. */
template <class Texel, int Rank>
struct array : atx_array {
    array(Texel *texels, per_axis<int64_t, Rank> sizes, atx_memory where = ATX_HOST)
        : atx_array(defaults<atx_array>()) {
        type = detail::format_of<Texel>::type;
        data = const_cast<std::remove_const_t<Texel> *>(texels);
        memory = where;
        rank = Rank;
        channels = detail::format_of<Texel>::channels;
        for (int axis = 0; axis < Rank; axis++)
            size[axis] = sizes[axis];
    }

    template <class Writable, class = std::enable_if_t<std::is_same_v<const Writable, Texel>>>
    array(const array<Writable, Rank> &other) : atx_array(other) {}
};

/* The template arguments are a view's, and set their fields. Set the others as in C. */
template <atx_filter Filter = ATX_LINEAR, atx_coords Coords = at_run_time,
          address_modes Address = at_run_time>
struct sampler : atx_sampler {
    sampler() : atx_sampler(defaults<atx_sampler>()) {
        filter = Filter & ~ATX_SKIPPING(0);
        missing = detail::skips<Filter> ? ATX_MISSING_SKIP : ATX_MISSING_PROPAGATE;
        coords = ATX_KNOWN_OR(Coords, coords);
        for (int a = 0; a < ATX_MAX_RANK; a++)
            address[a] = ATX_KNOWN_OR(detail::mode_at(Address, a), address[a]);
    }

    /* For ATX_PER_AXIS: the filter of each axis, x first. */
    template <class... Filters>
    sampler(atx_filter x, atx_filter y, Filters... more) : sampler() {
        static_assert(ATX_SKIPPING(Filter) == ATX_SKIPPING(ATX_PER_AXIS),
                      "only an atx::sampler<ATX_PER_AXIS> has a filter for each axis");
        static_assert(2 + sizeof...(Filters) <= ATX_MAX_RANK, "there are too many axes");
        int axis = 0;
        for (const atx_filter own : {x, y, atx_filter{more}...})
            axis_filter[axis++] = own;
    }

    /* Makes texels of this value missing, as NaN is. */
    void set_nodata(double value) {
        static_assert(detail::skips<Filter>, "nodata needs an atx::sampler<ATX_SKIPPING(filter)>");
        has_nodata = 1;
        nodata = value;
    }
};

namespace detail {

/* An argument that a call writes: any atx_array, or nullptr where the C call takes NULL. */
class written {
  public:
    written(std::nullptr_t) {}
    written(const atx_array &plain) : array_(&plain) {}
    template <class Value, int Rank>
    written(const array<Value, Rank> &typed) : array_(&typed) {
        static_assert(!std::is_const_v<Value>, "this array is written");
    }

    operator const atx_array *() const noexcept { return array_; }

  private:
    const atx_array *array_ = nullptr;
};

/* The accessor for the view or surface that a C call fills through its last argument. */
template <class Accessor, class Plain, class Fill, class... Arguments>
Accessor accessor(Fill fill, Arguments... arguments) {
    Plain plain;
    check(fill(arguments..., ATX_VIEW_LAYOUT, &plain));
    const Accessor made(plain);
    if (!made.valid())
        throw error(
            ATX_ERROR_ARGUMENT,
            "the type, channels or rank of an atx::array, or the filter, degree, lobes, missing "
            "data, coordinates or address modes of an atx::sampler, differ from its template "
            "arguments; give them there, with "
            "ATX_OF_DEGREE, ATX_LANCZOS4 and ATX_SKIPPING, keep ATX_PER_AXIS for axes that differ, "
            "and for layers use atx::layered");
    return made;
}

} // namespace detail

template <class Texel, int Rank, atx_filter Filter = ATX_LINEAR, atx_coords Coords = at_run_time,
          address_modes Address = at_run_time>
auto view_from_array(const array<Texel, Rank> &texels,
                     const sampler<Filter, Coords, Address> &rules = {}) {
    return detail::accessor<view<std::remove_const_t<Texel>, Rank, Filter, Coords, Address>,
                            atx_view>(atx_view_from_array_in, &texels, &rules);
}

template <class Texel, int Rank>
auto surface_from_array(const array<Texel, Rank> &texels) {
    static_assert(!std::is_const_v<Texel>, "a surface needs memory that may be written");
    return detail::accessor<surface<Texel, Rank>, atx_surface>(atx_surface_from_array_in, &texels);
}

} // namespace atx

#endif
