/* Degrees, missing data, Hessians, adjoints and deposits through anytex.hpp, on the CPU and from
 * the same source on CUDA. */
#include <algorithm>
#include <cmath>
#include <vector>

#include "harness.hpp"

struct vec3 {
    float x, y, z;
};
template <>
struct atx::texel_traits<vec3> : atx::format<ATX_F32, 3> {};

constexpr unsigned width = 7, height = 5, points = 100;

/* One point, or its results, as channels. */
template <class Real>
static atx_array one_row(Real *numbers, int channels = 2) {
    atx::array<Real, 1> row(numbers, {1});
    row.channels = channels;
    return row;
}

static void a_sampler_names_a_degree_and_missing_data(const atx::device &device) {
    const float texels[] = {0, 0, 8, 0, -1, 4};
    const atx::image<float, 1> image(device, {texels, {6}});
    atx::sampler<ATX_SKIPPING(ATX_LINEAR)> gaps;
    gaps.set_nodata(-1);
    const atx::texture quadratic(image, atx::sampler<ATX_OF_DEGREE(ATX_BSPLINE, 2)>());
    const atx::texture skipping(image, gaps);
    const auto smooth = quadratic.view();
    const auto gapped = skipping.view();
    const auto results = shared<vec3>(1);
    vec3 *got = results.get();
    for_each(
        1, KERNEL(unsigned) {
            *got = {smooth(2.5F), gapped(4.75F), gapped(4.5F)};
        });
    EXPECT(same_bits(*got, vec3{6, 4, -1}));

    atx::sampler<ATX_BSPLINE> by_field;
    by_field.degree = 2;
    const atx::texture untyped(image, by_field);
    EXPECT(throws(ATX_ERROR_ARGUMENT, "ATX_OF_DEGREE", [&] { untyped.view(); }));
}

static void a_sampler_takes_a_filter_for_each_axis(const atx::device &device) {
    const float texels[] = {0, 4, 10, 30};
    const atx::texture texture(atx::image<float, 2>(device, {texels, {2, 2}}),
                               atx::sampler<ATX_PER_AXIS>(ATX_LINEAR, ATX_NEAREST));
    float at[] = {0.75F, 1.25F}, value = 0;
    texture.sample(one_row(at), atx::array<float, 1>(&value, {1}));
    EXPECT(value == 15 && texture.view().valid());
}

/* A table of x^3 y - 2 y^2, which a cubic spline gives back. */
static void hessians_are_those_of_the_function_and_of_the_batch_call(const atx::device &device) {
    const double knots[width] = {-1, -0.5, 0.25, 1, 2.5, 3, 9};
    std::vector<double> texels;
    for (unsigned y = 0; y < height; y++)
        for (const double x : knots)
            texels.push_back(x * x * x * y - 2 * y * y);
    atx::sampler<ATX_SPLINE> rules;
    rules.coords = ATX_GRID;
    rules.knots[0] = knots;
    rules.address[1] = ATX_EXTRAPOLATE;
    const atx::texture texture(atx::image<double, 2>(device, {texels.data(), {width, height}}),
                               rules);
    const auto table = texture.view();
    const auto results = shared<atx::with_hessian<double, 2>>(points);
    atx::with_hessian<double, 2> *got = results.get();
    for_each(
        points,
        KERNEL(unsigned i) { got[i] = table.hessian(i * 0.09375 - 1, i % 17 * 0.375 - 1); });

    for (unsigned i = 0; i < points; i++) {
        double point[] = {i * 0.09375 - 1, i % 17 * 0.375 - 1};
        atx::with_hessian<double, 2> want, alone = {};
        texture.hessian(one_row(point), atx::array<double, 1>(&want.value, {1}),
                        one_row(want.gradient), one_row(want.hessian[0], 4));
        texture.hessian(one_row(point), nullptr, nullptr, one_row(alone.hessian[0], 4));
        texture.gradient(one_row(point), atx::array<double, 1>(&alone.value, {1}),
                         one_row(alone.gradient));
        EXPECT(same_bits(got[i], want) && same_bits(alone, want));
        const auto [x, y] = point;
        EXPECT(std::hypot(want.hessian[0][0] - 6 * x * y, want.hessian[1][0] - 3 * x * x,
                          want.hessian[1][1] + 4) < 1e-10);
    }
}

static void a_hessian_has_every_channel_in_any_order(const atx::device &device) {
    const vec3 texels[] = {{9, 9, 0}, {9, 9, 1}, {9, 9, 2}, {9, 9, 7}};
    atx::array<const vec3, 2> array(texels, {2, 2});
    array.order = ATX_ORDER_BGR;
    const atx::texture texture(atx::image<vec3, 2>(device, array));
    const auto tex = texture.view();
    const auto results = shared<atx::with_hessian<vec3, 2>>(1);
    atx::with_hessian<vec3, 2> *got = results.get();
    for_each(
        1, KERNEL(unsigned) { *got = tex.hessian(1.0F, 0.75F); });
    EXPECT(same_bits(*got, atx::with_hessian<vec3, 2>{{1.5F, 9, 9},
                                                      {{2, 0, 0}, {4, 0, 0}},
                                                      {{{}, {4, 0, 0}}, {{4, 0, 0}, {}}}}));
}

/* Every weight and sum here is exact, so the order of the threads makes no difference. */
static void deposits_add_what_the_adjoint_does(const atx::device &device) {
    const auto sums = shared<vec3>(4), amounts = shared<vec3>(points);
    const auto wide_sums = shared<double>(4);
    const auto places = shared<float>(points);
    for (unsigned i = 0; i < points; i++) {
        places[i] = float(i % 41) / 4 - 3;
        amounts[i] = {1, float(i), -0.5F};
    }
    const atx::array<vec3, 1> cells(sums.get(), {4}, device_memory);
    atx::sampler<ATX_OF_DEGREE(ATX_BSPLINE, 2)> rules;
    rules.address[0] = ATX_WRAP;
    const atx::texture texture(atx::image<vec3, 1>(device, cells), rules);
    const auto shape = texture.view();
    const auto to = atx::surface_from_array(cells);
    const auto to_wide =
        atx::surface_from_array(atx::array<double, 1>(wide_sums.get(), {4}, device_memory));
    const float *at = places.get();
    const vec3 *amount = amounts.get();
    for_each(
        points, KERNEL(unsigned i) {
            to.deposit(shape, {at[i]}, amount[i]);
            to_wide.deposit(shape, {double{at[i]}}, 1 + 0x1p-30);
        });

    const atx::array<const float, 1> all_places(at, {points}, device_memory);
    const atx::array<const vec3, 1> all_amounts(amount, {points}, device_memory);
    vec3 once[4] = {{7, 7, 7}}, twice[4];
    texture.adjoint(all_places, all_amounts, atx::array<vec3, 1>(once, {4}));
    std::copy_n(once, 4, twice);
    texture.adjoint(atx::accumulate, all_places, all_amounts, atx::array<vec3, 1>(twice, {4}));
    for (unsigned i = 0; i < 4; i++) {
        EXPECT(same_bits(sums[i], once[i]) && wide_sums[i] == once[i].x * (1 + 0x1p-30));
        EXPECT(same_bits(twice[i], vec3{2 * once[i].x, 2 * once[i].y, 2 * once[i].z}));
    }
    EXPECT(once[0].x + once[1].x + once[2].x + once[3].x == points);
}

static void the_gradients_adjoint_sets_or_adds(const atx::device &device) {
    float texels[] = {5, 5, 5}, at = 1.75F, slope = 2;
    const atx::array<float, 1> sums(texels, {3}), point(&at, {1}), jacobian(&slope, {1});
    const atx::texture texture(atx::image<float, 1>(device, sums));
    texture.gradient_adjoint(atx::accumulate, point, jacobian, sums);
    EXPECT(texels[0] == 5 && texels[1] == 3 && texels[2] == 7);
    texture.gradient_adjoint(point, jacobian, sums);
    EXPECT(texels[0] == 0 && texels[1] == -2 && texels[2] == 2);
}

int main() {
    return run_tests({
        TEST(a_sampler_names_a_degree_and_missing_data),
        TEST(a_sampler_takes_a_filter_for_each_axis),
        TEST(hessians_are_those_of_the_function_and_of_the_batch_call),
        TEST(a_hessian_has_every_channel_in_any_order),
        TEST(deposits_add_what_the_adjoint_does),
        TEST(the_gradients_adjoint_sets_or_adds),
    });
}
