/* What an accessor's template arguments can name: the order of its indices, and a sampler's
 * settings. */
#ifndef ANYTEX_DETAIL_CPP_SETTINGS_HPP
#define ANYTEX_DETAIL_CPP_SETTINGS_HPP

#include "anytex/detail/cpp/texels.hpp"

namespace atx {

/* The order in which an accessor takes its axes. x is the axis along which texels lie together. */
enum indexing {
    x_first,
    x_last,
    x_by_span /* for the calls that take a span: the one that its span_traits name */
};

/* In place of coordinates or address modes that the type leaves open. */
constexpr int at_run_time = ATX_ANY;

/* One atx_address for every axis, or the result of each_axis. */
using address_modes = long long;

namespace detail {

/* Four bits for each mode from the lowest up, and from bit 32 their count. */
template <atx_address... Modes>
constexpr address_modes packed_modes = 0;
template <atx_address First, atx_address... More>
constexpr address_modes packed_modes<First, More...> = First | packed_modes<More...> << 4;

} // namespace detail

/* An address mode for each axis: atx::each_axis<ATX_WRAP, ATX_CLAMP>. */
template <atx_address... Modes>
constexpr address_modes each_axis =
    detail::packed_modes<Modes...> | address_modes{sizeof...(Modes)} << 32;

/* One integer for each axis. One that does not fit becomes the nearest that does, so an
 * index that is out of range stays so. */
template <class Number, int Rank>
class per_axis {
  public:
    template <class... Integers>
    ATX_MEMBER constexpr per_axis(Integers... numbers) : numbers_{saturated(numbers)...} {
        static_assert(sizeof...(Integers) == Rank, "give one index for each axis");
        static_assert((detail::is_integer<Integers> && ...), "an index is an integer");
    }
    template <class Other>
    ATX_MEMBER constexpr per_axis(const per_axis<Other, Rank> &other) : numbers_{} {
        for (int axis = 0; axis < Rank; axis++)
            numbers_[axis] = saturated(other[axis]);
    }

    ATX_MEMBER constexpr explicit per_axis(const Number (&numbers)[unsigned{Rank}]) : numbers_{} {
        for (int axis = 0; axis < Rank; axis++)
            numbers_[axis] = numbers[axis];
    }

    ATX_MEMBER constexpr Number operator[](int axis) const { return numbers_[axis]; }

  private:
    template <class Integer>
    static ATX_MEMBER constexpr Number saturated(Integer number) {
        constexpr unsigned long long most = ~0ULL >> (65 - 8 * sizeof(Number));
        if constexpr (sizeof(Integer) > sizeof(Number) && Integer(-1) < Integer(1))
            if (number < -static_cast<Integer>(most))
                return -static_cast<Number>(most) - 1;
        const bool too_large = number > 0 && static_cast<unsigned long long>(number) > most;
        return too_large ? static_cast<Number>(most) : static_cast<Number>(number);
    }

    Number numbers_[unsigned{Rank}];
};

/* The index of a texel, or the sizes of a texture. */
template <int Rank>
using indices = per_axis<int, Rank>;

namespace detail {

/* The texture's axis at a place in an accessor's arguments, and the reverse. */
template <int Rank, indexing Indexing>
ATX_MEMBER constexpr int axis_at(int place) {
    return Indexing == x_first ? place : Rank - 1 - place;
}

/* Puts one number for each axis into the texture's order. */
template <int Rank, indexing Indexing, class Given, class Number>
ATX_MEMBER void put_x_first(const Given &given, Number *numbers) {
    ATX_UNROLL
    for (int a = 0; a < Rank; a++)
        numbers[a] = given[axis_at<Rank, Indexing>(a)];
}

ATX_MEMBER constexpr int modes_named(address_modes modes) {
    return modes < 0 ? 0 : static_cast<int>(modes >> 32);
}
ATX_MEMBER constexpr atx_address mode_at(address_modes modes, int place) {
    return static_cast<atx_address>(modes_named(modes) ? modes >> 4 * place & 15 : modes);
}

/* How a view holds a mode. */
#define ATX_HELD_IF(candidate, name, taps, rules, traits)                                          \
    mode == (candidate) ? ((taps) | (rules) << 8):
ATX_MEMBER constexpr int held_as(atx_address mode) {
    return ATX_ADDRESS_MODES(ATX_HELD_IF) ATX_ANY;
}
#undef ATX_HELD_IF
/* An axis with no slope at its ends, as under `nearest`, holds `extrapolate` as `clamp`. */
ATX_MEMBER bool has_mode(const atx_axis &axis, atx_address mode) {
    const int held = axis.address | (axis.rules & (ATX_RULE_CROPS | ATX_RULE_WRAPS)) << 8;
    return held == held_as(mode) || (mode == ATX_EXTRAPOLATE && held == ATX_CLAMP);
}

/* The mode that the taps of every axis are known to follow, or ATX_ANY. */
ATX_MEMBER constexpr atx_address common_mode(address_modes modes) {
    for (int place = 1; place < modes_named(modes); place++)
        if (mode_at(modes, place) != mode_at(modes, 0))
            return ATX_ANY;
    return modes == at_run_time || mode_at(modes, 0) == ATX_EXTRAPOLATE
               ? ATX_ANY
               : held_as(mode_at(modes, 0)) & 255;
}

template <atx_filter Filter>
constexpr bool skips = ATX_SKIPPING(Filter) == Filter;

/* The low four bits of a filter leave out its degree. */
template <atx_filter Filter>
constexpr bool deposits =
    !skips<Filter> && (Filter & 15) != ATX_SPLINE && Filter != ATX_PCHIP && Filter != ATX_LABEL;

} // namespace detail

} // namespace atx

#endif
