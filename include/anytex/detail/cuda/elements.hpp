/* The types that a texture can be read as: one, two or four numbers. */
#ifndef ANYTEX_DETAIL_CUDA_ELEMENTS_HPP
#define ANYTEX_DETAIL_CUDA_ELEMENTS_HPP

namespace atx::emulated {

template <class Number, int Channels>
struct element {
    using number = Number;
    static constexpr int channels = Channels;
};

template <class Texel>
struct element_of {
    static_assert(sizeof(Texel) == 0,
                  "a texel is one, two or four of float or an integer of 8 to 32 bits");
};

// clang-format off
#define ATX_ELEMENTS_OF(name, T)                                                                   \
    template <> struct element_of<T> : element<T, 1> {};                                           \
    template <> struct element_of<name##1> : element<T, 1> {};                                     \
    template <> struct element_of<name##2> : element<T, 2> {};                                     \
    template <> struct element_of<name##4> : element<T, 4> {};
template <> struct element_of<char> : element<char, 1> {};
ATX_ELEMENTS_OF(char, signed char)
ATX_ELEMENTS_OF(uchar, unsigned char)
ATX_ELEMENTS_OF(short, short)
ATX_ELEMENTS_OF(ushort, unsigned short)
ATX_ELEMENTS_OF(int, int)
ATX_ELEMENTS_OF(uint, unsigned)
ATX_ELEMENTS_OF(float, float)
#undef ATX_ELEMENTS_OF
// clang-format on

} // namespace atx::emulated

#endif
