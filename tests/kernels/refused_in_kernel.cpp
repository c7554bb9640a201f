/* Mistakes with an accessor, each of which must fail to compile, beside the lines that do. */
#include <anytex/kernel.hpp>

struct rgba {
    unsigned char r, g, b, a;
};
#ifdef WRONG_FORMAT_SIZE
template <>
struct atx::texel_traits<rgba> : atx::format<ATX_UNORM8, 3> {};
#elif !defined(WRONG_NO_FORMAT)
template <>
struct atx::texel_traits<rgba> : atx::format<ATX_UNORM8, 4> {};
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define KERNEL __global__
#else
#define KERNEL
#endif

KERNEL void write(atx::view<rgba, 1> colours, atx::view<float, 1> numbers,
                  atx::surface<rgba, 1> new_colours, atx::surface<float, 1> new_numbers) {
#if defined(WRONG_ASSIGN_NUMBER)
    numbers(0) = 1;
#elif defined(WRONG_ASSIGN_STRUCT)
    colours(0) = rgba{};
#elif defined(WRONG_ASSIGN_SUBSCRIPT)
    colours[{0}] = rgba{};
#elif defined(WRONG_ASSIGN_COPY)
    auto copy = new_colours(0);
    copy = rgba{};
#else
    new_numbers(0) = numbers(1);
    new_colours(0) = rgba{};
    new_colours[{0}] = colours[{1}];
#endif
}

KERNEL void read(atx::view<float, 2> numbers, float *result) {
#if defined(WRONG_RANK)
    *result = numbers(1);
#elif defined(WRONG_MIXED_COORDINATES)
    *result = numbers(1, 2.5F);
#elif defined(WRONG_MIXED_WIDTHS)
    *result = numbers(1.5, 2.5F);
#elif defined(WRONG_COUNT_OF_MODES)
    atx::view<float, 2, ATX_LINEAR, ATX_TEXEL, atx::each_axis<ATX_WRAP>>{};
#elif defined(WRONG_FLOAT_INDEX)
    *result = numbers[{1.5F, 2.5F}];
#else
    *result = numbers(1, 2) + numbers[{1, 2}];
#endif
}

KERNEL void deposit(atx::view<float, 2> shape, atx::surface<float, 2> sums) {
#if defined(WRONG_DEPOSIT_RANK)
    sums.deposit(shape, {1.5F}, 1);
#elif defined(WRONG_DEPOSIT_TYPE)
    atx::surface<int, 2>().deposit(shape, {1.5F, 2.5F}, 1);
#elif defined(WRONG_DEPOSIT_SPLINE)
    sums.deposit(atx::view<float, 2, ATX_OF_DEGREE(ATX_SPLINE, 5)>(), {1.5F, 2.5F}, 1);
#elif defined(WRONG_DEPOSIT_SKIPPING)
    sums.deposit(atx::view<float, 2, ATX_SKIPPING(ATX_LINEAR)>(), {1.5F, 2.5F}, 1);
#else
    sums.deposit(shape, {1.5F, 2.5F}, 1);
#endif
}
