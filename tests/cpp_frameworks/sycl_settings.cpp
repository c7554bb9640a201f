/* SYCL's image settings give in a kernel what the SYCL standard says, and a kernel has the batch
 * calls' bits. */
#include <anytex/sycl.hpp>

#include "../kernels/harness.hpp"

static sycl::queue &queue() {
    static sycl::queue one;
    return one;
}

template <class T>
static auto usm(std::initializer_list<T> values, size_t count = 0) {
    const auto free = [](T *memory) { sycl::free(memory, queue()); };
    std::unique_ptr<T[], decltype(free)> memory(
        sycl::malloc_shared<T>(values.size() + count, queue()), free);
    std::copy(values.begin(), values.end(), memory.get());
    return memory;
}

static void each_addressing_mode_reads_its_texel(const atx::device &) {
    using mode = sycl::addressing_mode;
    const auto texels = usm<float>({1, 2, 3, 4}), result = usm<float>({0});
    const std::pair<mode, float> at_minus_one_and_a_half[] = {
        {mode::clamp_to_edge, 1}, {mode::clamp, 0}, {mode::repeat, 3}, {mode::mirrored_repeat, 2}};
    for (const auto &[addressing, wanted] : at_minus_one_and_a_half) {
        const sycl::image_sampler given = {addressing,
                                           sycl::coordinate_normalization_mode::normalized,
                                           sycl::filtering_mode::nearest};
        const auto tex = atx::view_of(atx::usm_span(texels.get(), sycl::range(4)),
                                      atx::from_sycl<ATX_NEAREST>(given));
        float *got = result.get();
        queue().single_task([=] { *got = tex(-0.375F); }).wait();
        EXPECT(*got == wanted);
        EXPECT(throws(ATX_ERROR_ARGUMENT, "filter", [&] { atx::from_sycl(given); }));
    }
}

struct pixel {
    uint8_t bytes[4];
};
template <>
struct atx::texel_traits<pixel> : atx::format<ATX_UNORM8, 4> {};

static void a_format_gives_its_type_and_order(const atx::device &) {
    const auto texels = usm<pixel>({{{255, 0, 51, 102}}});
    const auto result = usm<atx_vec4>({{}});
    const atx::texel_format format = atx::from_sycl(sycl::image_format::b8g8r8a8_unorm);
    auto array = atx::array_of(atx::usm_span(texels.get(), sycl::range(1)));
    array.type = format.type, array.order = format.order;
    const auto tex = atx::view_from_array(array);
    atx_vec4 *got = result.get();
    queue().single_task([=] { *got = tex(0.5F); }).wait();
    EXPECT(same_bits(*got, atx_vec4{0.2F, 0, 1, 0.4F}));

    using order = sycl::image_channel_order;
    using type = sycl::image_channel_type;
    for (const type packed :
         {type::unorm_short_565, type::unorm_short_555, type::unorm_int_101010}) {
        const atx::texel_format both = atx::from_sycl(order::rgb, packed);
        EXPECT(atx_format_channels(both.type, both.order) == 3 && atx_type_is_packed(both.type));
    }
    EXPECT(atx::from_sycl(order::argb) == ATX_ORDER_ARGB &&
           atx::from_sycl(type::snorm_int16) == ATX_SNORM16);
    EXPECT(throws(ATX_ERROR_UNSUPPORTED, "image_channel_order", [] { atx::from_sycl(order::rx); }));
}

static void a_kernel_has_the_batch_calls_bits(const atx::device &device) {
    constexpr size_t count = 1000;
    const auto texels = usm<sycl::double2>({}, 35), results = usm<sycl::double2>({}, 2 * count);
    const auto sums = usm<float>({0, 0, 0, 0});
    for (int i = 0; i < 35; i++)
        texels[size_t(i)] = {1.0 / (i + 1), i * i % 11};
    atx::sampler<ATX_LANCZOS, ATX_GRID, atx::each_axis<ATX_MIRROR, ATX_BORDER>> rules;
    rules.step[0] = 0.3;
    const atx::usm_span span(texels.get(), sycl::range(5, 7));
    const auto tex = atx::view_of(span, rules);
    const atx::usm_span line(sums.get(), sycl::range(4));
    const auto shape = atx::view_of(line);
    const auto out = atx::surface_of(line);
    sycl::double2 *got = results.get();
    queue()
        .parallel_for(sycl::range(count),
                      [=](sycl::id<1> id) {
                          const auto sloped =
                              tex.gradient(double(id[0]) / 128 - 3, double(id[0] % 97) / 8 - 2);
                          got[2 * id[0]] = sloped.value, got[2 * id[0] + 1] = sloped.gradient[0];
                          out.deposit(shape, {1.75F}, 1);
                      })
        .wait();
    const auto texture = atx::texture_of(device, span, rules, ATX_HOST);
    for (size_t i = 0; i < count; i++) {
        double at[] = {double(i % 97) / 8 - 2, double(i) / 128 - 3}, want[2], jacobian[4];
        atx::array<double, 1> point(at, {1}), values(want, {1}), slopes(jacobian, {1});
        point.channels = values.channels = 2, slopes.channels = 4;
        atx::check(atx_gradient(texture.get(), &point, &values, &slopes, nullptr));
        EXPECT(same_bits(got[2 * i], want) && got[2 * i + 1].x() == jacobian[1] &&
               got[2 * i + 1].y() == jacobian[3]);
    }
    EXPECT(sums[1] == 750 && sums[2] == 250);
}

int main() {
    return run_tests({
        TEST(each_addressing_mode_reads_its_texel),
        TEST(a_format_gives_its_type_and_order),
        TEST(a_kernel_has_the_batch_calls_bits),
    });
}
