/* Texel types: their formats, and the values that sampling them gives. */
#ifndef ANYTEX_DETAIL_CPP_TEXELS_HPP
#define ANYTEX_DETAIL_CPP_TEXELS_HPP

#include "anytex/kernel.h"

/* For member functions: callable on the host and on a GPU. They are always inlined, so that the
 * linker cannot give one file the code of another's compiler flags. */
#define ATX_MEMBER ATX_ALWAYS_INLINE ATX_ANYWHERE

namespace atx {

/* `Channels` packed values of one type. Sampling gives a `Value`, which holds one float for each,
 * or one double. By default that is the texel itself if it is f32 or f64. */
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

/* What sampling gives for more than four channels of a type that is not f32 or f64. */
template <int Channels>
struct channel_values {
    float of[unsigned{Channels}];
    ATX_MEMBER float operator[](int channel) const { return of[channel]; }
};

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

/* A texel's format, checked against the texel. */
template <class Texel>
struct format_of : texel_traits<Texel> {
    using traits = texel_traits<Texel>;
    static_assert(__is_trivially_copyable(Texel), "a texel is copied as bytes");
    static_assert(sizeof(Texel) ==
                      type_bytes<traits::type> *
                          (ATX_TYPE_IS(PACKED, traits::type) ? 1U : unsigned{traits::channels}),
                  "a texel holds its format's channels and nothing else, not even padding");

    using floats =
        choose<traits::channels == 1, float,
               choose<traits::channels <= 4, atx_vec4, channel_values<traits::channels>>>;
    using value = choose<!same<typename traits::value, void>, typename traits::value,
                         choose<traits::type == ATX_F32 || traits::type == ATX_F64, Texel, floats>>;
    /* A value is `outputs` numbers of the type `real`. */
    using real = choose<!same<value, atx_vec4> &&
                            sizeof(value) == sizeof(double) * unsigned{traits::channels},
                        double, float>;
    static constexpr int outputs = same<value, atx_vec4> ? 4 : traits::channels;
    static_assert(sizeof(value) == sizeof(real) * unsigned{outputs},
                  "a format's value holds one float for each channel, or one double");

    /* The value whose numbers are `step` apart. */
    template <class Real>
    static ATX_MEMBER value value_at(const Real *numbers, int step = 1) {
        real own[unsigned{outputs}];
        ATX_UNROLL
        for (int c = 0; c < outputs; c++)
            own[c] = static_cast<real>(numbers[c * step]);
        value whole;
        ATX_COPY(static_cast<void *>(&whole), own, sizeof whole);
        return whole;
    }
};

} // namespace detail

} // namespace atx

#endif
