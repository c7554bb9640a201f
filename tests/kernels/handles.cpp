/* The handles' batch calls, maps and levels, against values worked out by hand. */
#include <array>
#include <cmath>

#include "harness.hpp"
#include "span.hpp"

using row = std::array<float, 4>;
static const row ramp = {0, 10, 20, 30};

static atx::texture<float, 1> ramp_texture(const atx::device &device) {
    atx::sampler rules;
    rules.coords = ATX_INDEX;
    return atx::texture(atx::image<float, 1>(device, {ramp.data(), {4}}), rules);
}

static row warped(const atx::texture<float, 1> &texture, const atx::map<1> &by) {
    row output = {};
    texture.warp(by, atx::array<float, 1>(output.data(), {4}));
    return output;
}

static void every_kind_of_map_warps(const atx::device &device) {
    using map = atx::map<1>;
    const auto texture = ramp_texture(device);
    const row places = {3, 0.5F, 1, 0};
    const atx::texture field(atx::image<float, 1>(device, {places.data(), {4}}));
    EXPECT(warped(texture, map()) == ramp);
    EXPECT(warped(texture, map::affine({{-1, 3}})) == row{30, 20, 10, 0});
    EXPECT(warped(texture, map::perspective({{1, 0}, {0, 2}})) == row{0, 5, 10, 15});
    EXPECT(warped(texture, map::formula("1 - u")) == row{30, 20, 10, 0});
    EXPECT(warped(texture, map::field(field)) == row{30, 5, 10, 0});
    EXPECT(warped(texture, map::displacement(field)) == row{30, 15, 30, 30});
}

static void a_chain_owns_its_steps_and_takes_them_in_order(const atx::device &device) {
    const double factor = 0.5;
    const auto chain = atx::map<1>::affine({{1, 1}}).then(
        atx::map<1>::callback([=](int64_t count, double *const *at) {
            for (int64_t i = 0; i < count; i++)
                at[0][i] *= factor;
        }));
    EXPECT(warped(ramp_texture(device), chain) == row{5, 10, 15, 20});
}

static void a_callbacks_exception_reaches_the_caller(const atx::device &device) {
    const auto failing = atx::map<1>::callback([](int64_t, double *const *) { throw 42; });
    int caught = 0;
    try {
        warped(ramp_texture(device), failing);
    } catch (int number) {
        caught = number;
    }
    EXPECT(caught == 42);
    EXPECT(throws(ATX_ERROR_ARGUMENT, "formula",
                  [&] { warped(ramp_texture(device), atx::map<1>::formula("1 +")); }));
}

static void a_map_bounds_what_a_part_reads(const atx::device &) {
    auto output = atx::defaults<atx_part>();
    output.rank = 1, output.offset[0] = 10, output.size[0] = 10, output.whole[0] = 100;
    const atx_part source = atx::map<1>::affine({{1, 500}}).bounds(atx::sampler(), output, {1000});
    EXPECT(source.offset[0] <= 510 && source.offset[0] + source.size[0] >= 520 &&
           source.size[0] < 20);
}

static void textures_resize_and_run_backward(const atx::device &device) {
    const auto texture = ramp_texture(device);
    float halved[2], at = 1.25F, value = 2, slope = 0, again = 0;
    const atx::texture boxes(atx::image<float, 1>(device, {ramp.data(), {4}}),
                             atx::sampler<ATX_AREA>());
    boxes.resize(atx::array<float, 1>(halved, {2}));
    EXPECT(halved[0] == 5 && halved[1] == 25);

    row sums = {};
    const atx::array<float, 1> point(&at, {1}), values(&value, {1});
    texture.backward(point, values, atx::array<float, 1>(sums.data(), {4}),
                     atx::array<float, 1>(&slope, {1}));
    texture.point_adjoint(point, values, atx::array<float, 1>(&again, {1}));
    EXPECT(sums == row{0, 1.5F, 0.5F, 0} && slope == 20 && again == 20);
}

static void images_give_levels_and_coefficients(const atx::device &device) {
    auto options = atx::defaults<atx_image_options>();
    options.levels = 2;
    float means[2];
    atx::image<float, 1>(device, {ramp.data(), {4}}, options).level(1).read({means, {2}});
    EXPECT(means[0] == 5 && means[1] == 25);
    const atx::layered<float, 1> stack(device, {ramp.data(), {2, 2}}, options);
    EXPECT(atx::texture(stack.level(1)).info().layers == 2);

    const float zigzag[] = {1, -1};
    float coefficients[2];
    atx::image<float, 1>(device, {zigzag, {2}})
        .prefilter(atx::array<float, 1>(coefficients, {2}),
                   atx::sampler<ATX_SPLINE, ATX_TEXEL, ATX_WRAP>());
    EXPECT(std::abs(coefficients[0] - 3) < 1e-5F && std::abs(coefficients[1] + 3) < 1e-5F);
}

static void a_span_of_four_axes_makes_a_texture(const atx::device &device) {
    double texels[2 * 2 * 2 * 3];
    const span<double, 4, layout_right> table(texels, {2, 2, 2, 3});
    for (size_t n = 0; n < 24; n++)
        table[{n / 12, n / 6 % 2, n / 3 % 2, n % 3}] = double(n);
    const double knots[] = {0, 1, 5};
    atx::sampler<ATX_LINEAR, ATX_GRID> rules;
    rules.knots[3] = knots;
    const auto texture = atx::texture_of(device, table, rules);
    const auto tex = texture.view();
    EXPECT(tex(0.5, 0.0, 1.0, 3.0) == 10.5 && tex.gradient(0.5, 0.0, 1.0, 3.0).gradient[3] == 0.25);
    EXPECT(atx::array_of(table).size[0] == 3 && atx::array_of<atx::x_first>(table).size[0] == 2);
}

static void devices_are_listed_and_errors_have_details(const atx::device &device) {
    const auto all = atx::device::list();
    EXPECT(all.size() > 1 && std::any_of(all.begin(), all.end(), [](const atx_device_details &one) {
               return one.name == std::string("cpu");
           }));
    const float texels[] = {1, NAN};
    atx_error_details details = {};
    try {
        atx::texture(atx::image<float, 1>(device, {texels, {2}}), atx::sampler<ATX_SPLINE>());
    } catch (const atx::error &failure) {
        details = failure.details();
    }
    EXPECT(details.cause == ATX_CAUSE_SPLINE_TEXEL && details.texel[0] == 1);
    EXPECT(throws(ATX_ERROR_ARGUMENT, "NULL", [] { atx::device::on_opencl_queue(nullptr); }));
}

int main() {
    return run_tests({
        TEST(every_kind_of_map_warps),
        TEST(a_chain_owns_its_steps_and_takes_them_in_order),
        TEST(a_callbacks_exception_reaches_the_caller),
        TEST(a_map_bounds_what_a_part_reads),
        TEST(textures_resize_and_run_backward),
        TEST(images_give_levels_and_coefficients),
        TEST(a_span_of_four_axes_makes_a_texture),
        TEST(devices_are_listed_and_errors_have_details),
    });
}
