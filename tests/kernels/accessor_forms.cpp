/* Accessors at any rank, in double, with their settings in their type, and over other libraries'
 * arrays, on the CPU and from the same source on CUDA. */
#include <cmath>
#include <vector>

#include "harness.hpp"
#include "span.hpp"

struct pair64 {
    double a, b;
};
struct five_bytes {
    uint8_t of[5];
};
// clang-format off
template <> struct atx::texel_traits<pair64> : atx::format<ATX_F64, 2> {};
template <> struct atx::texel_traits<five_bytes> : atx::format<ATX_U8, 5> {};
// clang-format on

static_assert(std::is_same_v<atx::view<double, 3>::value_type, double>);
static_assert(std::is_same_v<atx::view<pair64, 5>::value_type, pair64>);
static_assert(std::is_same_v<atx::view<five_bytes, 1>::value_type, atx::channel_values<5>>);
static_assert(sizeof(atx::view<double, 8, ATX_KEYS, ATX_GRID, ATX_WRAP, atx::x_last>) ==
              sizeof(atx_view));

constexpr unsigned points = 300;

template <class Real>
static auto noise(size_t count, double lowest, double highest) {
    auto numbers = shared<Real>(count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = static_cast<Real>(lowest + (highest - lowest) *
                                                    std::fmod(double(i * i + 1) * 0.6180339887, 1));
    return numbers;
}

/* Points, or their results, with that many numbers each. */
template <class Real>
static atx_array rows_of(Real *numbers, int channels, atx_memory memory = ATX_HOST) {
    atx::array<Real, 1> rows(numbers, {points}, memory);
    rows.channels = channels;
    return rows;
}

static void doubles_keep_their_precision(const atx::device &device) {
    const double texels[] = {1 + 0x1p-40, 3 + 0x1p-40};
    const float narrow[] = {0, 0x1p30F};
    const atx::texture wide(atx::image<double, 1>(device, {texels, {2}}));
    const atx::texture steep(atx::image<float, 1>(device, {narrow, {2}}));
    const auto tex = wide.view();
    const auto ramp = steep.view();
    const auto results = shared<double>(3);
    double *got = results.get();
    for_each(
        1, KERNEL(unsigned) {
            got[0] = tex(1.0F);
            got[1] = tex(1 + 0x1p-45);
            got[2] = ramp(0.5 + 0x1p-30);
        });
    EXPECT(got[0] == 2 + 0x1p-40 && got[1] == 2 + 0x1p-40 + 0x1p-44 && got[2] == 1);
}

static void five_axes_sample_fetch_and_differentiate(const atx::device &device) {
    const auto numbers = noise<double>(2 * 3 * 4 * 2 * 3 * 2, -1, 1),
               given = noise<double>(5 * points, -1, 5);
    const pair64 *texels = reinterpret_cast<const pair64 *>(numbers.get());
    atx::sampler<ATX_LINEAR, ATX_INDEX,
                 atx::each_axis<ATX_WRAP, ATX_CLAMP, ATX_MIRROR, ATX_WRAP, ATX_BORDER>>
        rules;
    rules.border = 7;
    const atx::texture texture(
        atx::image<pair64, 5>(device, {texels, {3, 4, 2, 3, 2}, device_memory}), rules);
    const auto table = texture.view();
    const auto results = shared<atx::with_gradient<pair64, 5>>(points);
    const auto fetched = shared<pair64>(3);
    auto *got = results.get();
    pair64 *texel = fetched.get();
    const double *all = given.get();
    for_each(
        points, KERNEL(unsigned i) {
            const double *at = all + 5 * i;
            got[i] = table.gradient(at[0], at[1], at[2], at[3], at[4]);
            got[i].value = table(at[0], at[1], at[2], at[3], at[4]);
            if (i < 3)
                texel[i] = table(table.extents()[3] + 1, 2, 1, -1, i);
        });
    std::vector<double> values(2 * points), jacobian(10 * points);
    texture.gradient(rows_of(all, 5, device_memory), rows_of(values.data(), 2),
                     rows_of(jacobian.data(), 10));
    for (unsigned i = 0; i < points; i++) {
        EXPECT(same_bits(got[i].value, pair64{values[2 * i], values[2 * i + 1]}));
        for (unsigned a = 0; a < 5; a++)
            EXPECT(got[i].gradient[a].a == jacobian[10 * i + a] &&
                   got[i].gradient[a].b == jacobian[10 * i + 5 + a]);
    }
    const unsigned place = 1 + 3 * (2 + 4 * (1 + 2 * 2));
    EXPECT(same_bits(texel[0], texels[place]) && same_bits(texel[1], texels[place + 72]));
    EXPECT(same_bits(texel[2], pair64{7, 7}));
}

static void more_than_four_channels_sample(const atx::device &device) {
    const five_bytes texels[] = {{{0, 2, 4, 6, 8}}, {{10, 12, 14, 16, 255}}};
    const atx::texture texture(atx::image<five_bytes, 1>(device, {texels, {2}}));
    const auto tex = texture.view();
    const auto results = shared<atx::channel_values<5>>(1);
    auto *got = results.get();
    for_each(
        1, KERNEL(unsigned) { *got = tex(1.0F); });
    EXPECT(same_bits(*got, atx::channel_values<5>{{5, 7, 9, 11, 131.5F}}));
}

/* One point at a time and several at once, with and without derivatives. */
template <class Sampler>
static void expect_the_batch_calls_bits(const atx::device &device, const Sampler &rules,
                                        double lowest, double highest) {
    const auto texels = noise<float>(7 * 5, -1, 1),
               given = noise<float>(2 * points, lowest, highest);
    const atx::texture texture(
        atx::image<float, 2>(atx::wrap, device, {texels.get(), {7, 5}, device_memory}), rules);
    const auto tex = texture.view();
    const auto values = shared<float>(points);
    const auto slopes = shared<atx::with_gradient<float, 2>>(points);
    float *value = values.get();
    auto *slope = slopes.get();
    const float *x = given.get(), *y = x + points;
    for_each(
        1, KERNEL(unsigned) {
            tex.sample_many(points, {x, y}, value);
            tex.gradient_many(points, {x, y}, slope);
        });
#if !defined(__CUDACC__) /* on a GPU those are loops over these, which nvcc is slow to compile */
    for (unsigned i = 0; i < points; i++) {
        const auto one = tex.gradient(x[i], y[i]);
        EXPECT(tex(x[i], y[i]) == value[i] && one.value == value[i]);
        EXPECT(one.gradient[0] == slope[i].gradient[0] && one.gradient[1] == slope[i].gradient[1]);
    }
#endif
    atx_array planes = rows_of(x, 2, device_memory);
    planes.stride[0] = sizeof(float);
    planes.channel_stride = points * sizeof(float);
    float want[points], jacobian[points][2];
    texture.gradient(planes, rows_of(want, 1), rows_of(jacobian[0], 2));
    for (unsigned i = 0; i < points; i++) {
        EXPECT(value[i] == want[i] && slope[i].value == want[i]);
        EXPECT(slope[i].gradient[0] == jacobian[i][0] && slope[i].gradient[1] == jacobian[i][1]);
    }
}

static void settings_in_the_type_change_no_bit(const atx::device &device) {
    expect_the_batch_calls_bits(device, atx::sampler<ATX_LINEAR, ATX_NORMALIZED, ATX_WRAP>(), -2,
                                3);
    expect_the_batch_calls_bits(device, atx::sampler<ATX_LINEAR, ATX_INDEX, ATX_WRAP_101>(), -9,
                                15);
    expect_the_batch_calls_bits(device, atx::sampler<ATX_KEYS, ATX_TEXEL, ATX_BORDER>(), -3, 10);
    atx::sampler<ATX_LINEAR, ATX_GRID, atx::each_axis<ATX_CROP, ATX_EXTRAPOLATE>> on_a_grid;
    on_a_grid.origin[0] = -1, on_a_grid.step[1] = -0.5;
    expect_the_batch_calls_bits(device, on_a_grid, -3, 6);
}

/* Its coefficients have another type than its texels. */
static void a_spline_reads_integers_and_floats_on_knots(const atx::device &device) {
    const double knots[] = {0, 1, 3, 4, 7};
    const float squares[] = {0, 1, 9, 16, 49};
    const short even_squares[] = {0, 1, 4, 9, 16};
    atx::sampler<ATX_SPLINE, ATX_GRID> even, uneven;
    uneven.knots[0] = knots;
    const atx::texture on_knots(atx::image<float, 1>(device, {squares, {5}}), uneven);
    const atx::texture of_integers(atx::image<short, 1>(device, {even_squares, {5}}), even);
    const auto first = on_knots.view();
    const auto second = of_integers.view();
    const auto results = shared<float>(3);
    float *got = results.get();
    for_each(
        1, KERNEL(unsigned) { got[0] = first(2.5F), got[1] = second(2.5F), got[2] = first(4); });
    EXPECT(got[0] == 6.25F && std::abs(got[1] - 6.25F) < 1e-5F && std::abs(got[2] - 49) < 1e-4F);
}

static void a_view_knows_other_settings_than_its_own(const atx::device &device) {
    const float texels[] = {1, 2};
    const atx::image<float, 2> image(device, {texels, {2, 1}});
    const atx::texture texture(
        image, atx::sampler<ATX_LINEAR, ATX_INDEX, atx::each_axis<ATX_CROP, ATX_WRAP>>());
    const auto typed = texture.view();
    const atx_view plain = *typed.get();
    EXPECT(atx::view<float, 2>(plain).valid() &&
           atx::view<float, 2, ATX_LINEAR, ATX_INDEX>(plain).valid());
    EXPECT(!atx::view<float, 2, ATX_LINEAR, ATX_TEXEL>(plain).valid());
    EXPECT(!atx::view<float, 2, ATX_LINEAR, ATX_INDEX, ATX_CROP>(plain).valid());
    EXPECT(
        !atx::view<float, 2, ATX_LINEAR, ATX_INDEX, atx::each_axis<ATX_MIRROR_101, ATX_WRAP>>(plain)
             .valid());
    EXPECT(
        atx::view<float, 2, ATX_LINEAR, ATX_INDEX, atx::each_axis<ATX_WRAP, ATX_CROP>, atx::x_last>(
            plain)
            .valid());

    const atx::texture flat(image, atx::sampler<ATX_NEAREST, ATX_INDEX, ATX_EXTRAPOLATE>());
    EXPECT(flat.view().valid());

    atx::sampler<ATX_LINEAR, ATX_INDEX, ATX_WRAP> changed;
    changed.address[1] = ATX_CLAMP;
    const atx::texture other(image, changed);
    EXPECT(throws(ATX_ERROR_ARGUMENT, "address modes", [&] { other.view(); }));
}

static void levels_have_the_batch_calls_bits(const atx::device &device) {
    const auto texels = noise<float>(16 * 8, 0, 1), given = noise<float>(7 * points, -1, 4);
    auto options = atx::defaults<atx_image_options>();
    options.levels = ATX_ALL_LEVELS;
    const atx::texture texture(
        atx::image<float, 2>(device, {texels.get(), {16, 8}, device_memory}, options));
    const auto plain = texture.view();
    const atx::view<float, 2, ATX_LINEAR, ATX_TEXEL, ATX_CLAMP, atx::x_last> tex(*plain.get());
    const auto results = shared<float>(2 * points);
    float *got = results.get(), want[points];
    const float *at = given.get(), *lods = at + 2 * points, *steps = lods + points;
    for_each(
        points, KERNEL(unsigned i) {
            const float *d = steps + 4 * i, x = at[2 * i], y = at[2 * i + 1];
            got[i] = tex.sample_lod({y, x}, lods[i]);
            got[points + i] = tex.sample_grad({y, x}, {{d[3], d[2]}, {d[1], d[0]}});
        });
    texture.sample_lod(rows_of(at, 2, device_memory), rows_of(lods, 1, device_memory),
                       rows_of(want, 1));
    EXPECT(std::equal(want, want + points, got) && tex.levels() == 5);
    texture.sample_grad(rows_of(at, 2, device_memory), rows_of(steps, 4, device_memory),
                        rows_of(want, 1));
    EXPECT(std::equal(want, want + points, got + points));
}

/* The array holds 100 i + 10 j + k, which a linear filter gives back. */
template <class Layout>
static void expect_its_own_order(const atx::device &device) {
    const auto memory = shared<float>(2 * 3 * 4), results = shared<float>(9);
    const span<float, 3, Layout> cells(memory.get(), {2, 3, 4});
    for (unsigned n = 0; n < 24; n++) {
        const unsigned i = n / 12, j = n / 4 % 3, k = n % 4;
        cells[{i, j, k}] = float(100 * i + 10 * j + k);
    }
    atx::sampler<ATX_LINEAR, ATX_GRID, atx::each_axis<ATX_CLAMP, ATX_CLAMP, ATX_WRAP>> rules;
    rules.step[0] = 2;
    const auto wrapped = atx::view_of(cells, rules, device_memory);
    const auto out = atx::surface_of(cells, device_memory);
    auto owned = atx::texture_of(device, cells, rules, device_memory);
    const auto copy = owned.view();
    float *got = results.get();
    for_each(
        1, KERNEL(unsigned) {
            const auto sloped = wrapped.gradient(1.0F, 1.5F, 6.25F);
            got[0] = sloped.value, got[1] = sloped.gradient[0], got[2] = sloped.gradient[2];
            got[3] = copy(1.0F, 1.5F, 6.25F), got[4] = copy(1, 2, -1);
            out(1, 0, 2) = -1;
            out.deposit(wrapped, {0.0F, 2.0F, 2.5F}, 1000);
        });
    EXPECT(got[0] == 67.25F && got[1] == 50 && got[2] == 1 && got[3] == 67.25F && got[4] == 123);
    EXPECT(cells[{1, 0, 2}] == -1 && cells[{0, 2, 2}] == 522 && cells[{0, 2, 3}] == 523);
    EXPECT(wrapped.extents()[0] == 2 && out.extents()[2] == 4);
    EXPECT(wrapped.get()->axis[0].stride == sizeof(float));

    owned.update(cells, device_memory);
    for_each(
        1, KERNEL(unsigned) { got[0] = copy(1, 0, 2); });
    EXPECT(got[0] == -1);
    const span<float, 3, Layout> smaller(memory.get(), {2, 3, 3});
    EXPECT(throws(ATX_ERROR_ARGUMENT, "sizes", [&] { owned.update(smaller, device_memory); }));
}

static void a_span_keeps_its_own_order_of_indices(const atx::device &device) {
    expect_its_own_order<layout_left>(device);
    expect_its_own_order<layout_right>(device);
}

int main() {
    return run_tests({
        TEST(doubles_keep_their_precision),
        TEST(five_axes_sample_fetch_and_differentiate),
        TEST(more_than_four_channels_sample),
        TEST(settings_in_the_type_change_no_bit),
        TEST(a_spline_reads_integers_and_floats_on_knots),
        TEST(a_view_knows_other_settings_than_its_own),
        TEST(levels_have_the_batch_calls_bits),
        TEST(a_span_keeps_its_own_order_of_indices),
    });
}
