/* Typed accessors over anytex/kernel.h, for C++17, CUDA, NVRTC and HIP. docs/cpp.md is the guide.
 * NVRTC has no standard library, so this header uses none. */
#ifndef ANYTEX_KERNEL_HPP
#define ANYTEX_KERNEL_HPP

#include "anytex/kernel.h"

/* Always inlined, so that the linker cannot give one file the code of another's compiler flags. */
#define ATX_MEMBER ATX_ALWAYS_INLINE ATX_ANYWHERE

namespace atx {

/* ---- Texels ---- */

/* `Channels` packed values of one type. Sampling gives a `Value`, which holds one float for each;
 * by default the texel itself if it is f32, else a float or an atx_vec4. */
template <atx_type Type, int Channels = 1, class Value = void>
struct format {
    static constexpr atx_type type = Type;
    static constexpr int channels = Channels;
    using value = Value;
};

/* Maps a struct to its format:
 *     template <> struct atx::texel_traits<rgba> : atx::format<ATX_UNORM8, 4> {}; */
template <class Texel>
struct texel_traits {
    static_assert(sizeof(Texel) == 0, "specialise atx::texel_traits for this texel");
};

// clang-format off
template <> struct texel_traits<float> : format<ATX_F32> {};
template <> struct texel_traits<double> : format<ATX_F64> {};
template <> struct texel_traits<unsigned char> : format<ATX_U8> {};
template <> struct texel_traits<signed char> : format<ATX_I8> {};
template <> struct texel_traits<unsigned short> : format<ATX_U16> {};
template <> struct texel_traits<short> : format<ATX_I16> {};
template <> struct texel_traits<unsigned> : format<ATX_U32> {};
template <> struct texel_traits<int> : format<ATX_I32> {};
template <> struct texel_traits<atx_vec4> : format<ATX_F32, 4> {};
template <class Texel> struct texel_traits<const Texel> : texel_traits<Texel> {};
// clang-format on

namespace detail {

// clang-format off
template <bool Condition, class Yes, class No> struct choice { using type = Yes; };
template <class Yes, class No> struct choice<false, Yes, No> { using type = No; };
template <bool Condition, class Yes, class No>
using choose = typename choice<Condition, Yes, No>::type;

template <class Left, class Right> constexpr bool same = false;
template <class Both> constexpr bool same<Both, Both> = true;
template <class T, class... Types> constexpr bool one_of = (same<T, Types> || ...);
// clang-format on

template <class T>
constexpr bool is_integer = one_of<T, char, signed char, unsigned char, short, unsigned short, int,
                                   unsigned, long, unsigned long, long long, unsigned long long>;

template <class T>
constexpr bool is_struct = __is_class(T) || __is_union(T);

/* C++ lets a program assign to a returned struct, unless it is const. */
template <class T>
using read_only = choose<is_struct<T>, const T, T>;

#define ATX_BYTES_IF(candidate, name, bytes, ...) Type == (candidate) ? (bytes):
template <atx_type Type>
constexpr unsigned type_bytes = ATX_TYPES(ATX_BYTES_IF) 0;
#undef ATX_BYTES_IF

template <atx_filter Filter>
constexpr bool skips = ATX_SKIPPING(Filter) == Filter;

/* The low four bits of a filter leave out its degree. */
template <atx_filter Filter>
constexpr bool deposits =
    !skips<Filter> && (Filter & 15) != ATX_SPLINE && Filter != ATX_PCHIP && Filter != ATX_LABEL;

/* A texel's format, checked against the texel. */
template <class Texel>
struct format_of : texel_traits<Texel> {
    using traits = texel_traits<Texel>;
    static_assert(__is_trivially_copyable(Texel), "a texel is copied as bytes");
    static_assert(sizeof(Texel) ==
                      type_bytes<traits::type> *
                          (ATX_TYPE_IS(PACKED, traits::type) ? 1U : unsigned{traits::channels}),
                  "a texel holds its format's channels and nothing else, not even padding");

    using floats = choose<traits::channels == 1, float, atx_vec4>;
    using value = choose<!same<typename traits::value, void>, typename traits::value,
                         choose<traits::type == ATX_F32, Texel, floats>>;
};

} // namespace detail

/* One integer for each axis, x first. One that does not fit becomes the nearest that does, so an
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

/* The C calls of one rank. */
template <int Rank>
struct calls {
    static_assert(Rank < 0, "an accessor has one to three axes");
};

#define ATX_CALLS_OF_RANK(N, ...)                                                                  \
    template <>                                                                                    \
    struct calls<N> {                                                                              \
        template <class Format, atx_filter Filter, class... Floats>                                \
        static ATX_MEMBER auto sample(const atx_view *view, Floats... position) {                  \
            if constexpr (Format::channels == 1)                                                   \
                return atx_sample##N##_as(view, Filter, Format::type, position...);                \
            else                                                                                   \
                return atx_sample##N##v_as(view, Filter, Format::type, position...);               \
        }                                                                                          \
        template <class Format, atx_filter Filter, class... Floats>                                \
        static ATX_MEMBER atx_vec4 gradient(const atx_view *view, Floats... position) {            \
            return atx_gradient##N##_as(view, Filter, Format::type, position...);                  \
        }                                                                                          \
        template <class Format>                                                                    \
        static ATX_MEMBER void fetch(const atx_view *view, indices<N> at, void *texel) {           \
            atx_fetch##N##_raw(view, Format::type, Format::channels, __VA_ARGS__, texel);          \
        }                                                                                          \
        template <class Format>                                                                    \
        static ATX_MEMBER void load(const atx_surface *to, indices<N> at, void *texel) {           \
            atx_load##N##_raw(to, Format::type, Format::channels, __VA_ARGS__, texel);             \
        }                                                                                          \
        template <class Format>                                                                    \
        static ATX_MEMBER void store(const atx_surface *to, indices<N> at, const void *texel) {    \
            atx_store##N##_raw(to, Format::type, Format::channels, __VA_ARGS__, texel);            \
        }                                                                                          \
    }
ATX_CALLS_OF_RANK(1, at[0]);
ATX_CALLS_OF_RANK(2, at[0], at[1]);
ATX_CALLS_OF_RANK(3, at[0], at[1], at[2]);
#undef ATX_CALLS_OF_RANK

template <int Rank>
ATX_MEMBER indices<Rank> first(int width, int height, int depth) {
    if constexpr (Rank == 1)
        return {width};
    else if constexpr (Rank == 2)
        return {width, height};
    else
        return {width, height, depth};
}

} // namespace detail

/* ---- Reading ---- */

/* One channel at a position, with its first and second derivatives. Axis 0 is x. */
template <class Real, int Rank>
struct derivatives {
    Real value;
    Real gradient[unsigned{Rank}];
    Real hessian[unsigned{Rank}][unsigned{Rank}];
};

/* An atx_view, and no more, whose texel, rank and filter are known to the compiler. The filter is
 * named as in a typed call, so it includes any ATX_OF_DEGREE and ATX_SKIPPING. */
template <class Texel, int Rank, atx_filter Filter = ATX_LINEAR>
class view {
    using format = detail::format_of<Texel>;
    using calls = detail::calls<Rank>;

  public:
    using texel_type = Texel;
    using value_type = typename format::value;

    view() = default;
    /* A view that is not valid() gives what the C calls give for a wrong one. */
    ATX_MEMBER explicit view(const atx_view &plain) : view_(plain) {
        if (plain.channels != format::channels) /* a typed sample does not check these */
            view_.key = 0;
    }

    /* Fetches if the coordinates are integers, and samples if they are floats. */
    template <class... Coordinates>
    ATX_MEMBER detail::read_only<
        detail::choose<(detail::is_integer<Coordinates> && ...), Texel, value_type>>
    operator()(Coordinates... at) const {
        static_assert(sizeof...(Coordinates) == Rank, "give one coordinate for each axis");
        if constexpr ((detail::is_integer<Coordinates> && ...))
            return (*this)[indices<Rank>(at...)];
        else
            return sample(at...);
    }

    /* The first channel's derivatives in x, y and z, and its value in w. */
    template <class... Floats>
    ATX_MEMBER atx_vec4 gradient(Floats... position) const {
        static_assert(sizeof...(Floats) == Rank && (detail::same<Floats, float> && ...),
                      "give one float for each axis");
        return calls::template gradient<format, Filter>(&view_, position...);
    }

    /* The first channel and its derivatives to the second, in the type of the coordinates. */
    template <class Real, class... Reals>
    ATX_MEMBER derivatives<Real, Rank> hessian(Real x, Reals... more) const {
        static_assert(1 + sizeof...(Reals) == Rank && detail::one_of<Real, float, double> &&
                          (detail::same<Reals, Real> && ...),
                      "give one float for each axis, or one double");
        const Real position[] = {x, more...};
        derivatives<Real, Rank> first{};
        /* atx_hessian_f32_as would give every channel, and only the view knows how many. */
        const atx_form form = atx_typed_form(&view_, Rank, Filter, format::type, 2);
        const atx_results to = {
            &first.value, first.gradient, first.hessian, detail::same<Real, double>, 1, 1};
        if (atx_view_matches(&view_, form))
            atx_evaluate_form(&view_, form, position, to);
        else
            atx_refuse_all(Rank, to);
        return first;
    }

    /* The texel as it is stored, under the address modes. */
    ATX_MEMBER detail::read_only<Texel> operator[](indices<Rank> at) const {
        Texel texel;
        calls::template fetch<format>(&view_, at, &texel);
        return texel;
    }

    ATX_MEMBER indices<Rank> extents() const {
        return detail::first<Rank>(atx_size(&view_, 0), atx_size(&view_, 1), atx_size(&view_, 2));
    }

    /* The same view, of another layer. */
    ATX_MEMBER view layer(int number) const { return view(atx_layer(&view_, number)); }

    /* Whether the view has this class's format, rank and filter. */
    ATX_MEMBER bool valid() const {
        return view_.channels == format::channels &&
               atx_view_is(&view_, Rank, Filter, format::type, atx_channels(&view_));
    }

    /* For the calls of anytex/kernel.h. It points into this object, so a temporary gives none. */
    ATX_MEMBER const atx_view *get() const & { return &view_; }
    void get() const && = delete;

  private:
    template <class... Floats>
    ATX_MEMBER value_type sample(Floats... position) const {
        static_assert((detail::same<Floats, float> && ...),
                      "coordinates are all integers or all floats; atx_eval_f64 takes doubles");
        static_assert(format::channels <= 4, "atx_eval_f32 samples more than four channels");
        static_assert(detail::same<value_type, atx_vec4> ||
                          sizeof(value_type) == sizeof(float) * unsigned{format::channels},
                      "a format's value holds one float for each channel");
        const auto floats = calls::template sample<format, Filter>(&view_, position...);
        value_type value{};
        ATX_COPY(static_cast<void *>(&value), &floats,
                 sizeof value < sizeof floats ? sizeof value : sizeof floats);
        return value;
    }

    atx_view view_{};
};

/* ---- Writing ---- */

/* The writable counterpart of a view. A load outside gives zeros, and a store outside is dropped.
 * As with a pointer, a const surface still writes. */
template <class Texel, int Rank>
class surface {
    using format = detail::format_of<Texel>;
    using calls = detail::calls<Rank>;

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
        calls::template load<format>(&surface_, at, &texel);
        return texel;
    }
    ATX_MEMBER void store(indices<Rank> at, const Texel &texel) const {
        calls::template store<format>(&surface_, at, &texel);
    }

    /* Adds `amount` to the texels that `shape` would sample at a position of floats or doubles,
     * each by its weight, atomically. The view has this surface's sizes, and is not read. */
    template <class Any, atx_filter Filter, class Real, unsigned Axes>
    ATX_MEMBER void deposit(const view<Any, Rank, Filter> &shape, const Real (&position)[Axes],
                            const Texel &amount) const {
        static_assert(Axes == Rank && detail::one_of<Real, float, double>,
                      "give one float for each axis, or one double");
        static_assert(format::type == ATX_F32 || format::type == ATX_F64,
                      "a deposit adds to texels of f32 or f64");
        static_assert(detail::deposits<Filter>,
                      "spline, pchip, label and a filter that skips have no weights to deposit by");
        detail::choose<format::type == ATX_F32, float, double> given[unsigned{format::channels}];
        Real values[unsigned{format::channels}];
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
        return detail::first<Rank>(atx_surface_size(&surface_, 0), atx_surface_size(&surface_, 1),
                                   atx_surface_size(&surface_, 2));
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
