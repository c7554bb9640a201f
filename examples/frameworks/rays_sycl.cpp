/* The ray caster of rays.hpp under SYCL, with one source in unified shared memory and one in a
 * buffer. icpx -fsycl -fp-model=precise -O2 rays_sycl.cpp -lanytex */
#include <anytex/sycl.hpp>

#include "rays.hpp"

int main() try {
    using namespace rays;
    sycl::queue queue(sycl::property::queue::in_order{});
    const auto free = [&](float *memory) { sycl::free(memory, queue); };
    const sycl::range fine_cells(fine, fine, fine), coarse_cells(coarse, coarse, coarse);
    const std::unique_ptr<float, decltype(free)> density(
        sycl::malloc_device<float>(fine_cells.size(), queue), free);
    const atx::usm_span span(density.get(), fine_cells);
    const auto cells = atx::surface_of(span);
    queue.parallel_for(fine_cells, [=](sycl::id<3> at) {
        cells(at[0], at[1], at[2]) = density_at(int(at[0]), int(at[1]), int(at[2]));
    });

    sycl::buffer<float, 3> field(coarse_cells);
    queue.submit([&](sycl::handler &handler) {
        const sycl::accessor out(field, handler, sycl::write_only, sycl::no_init);
        handler.parallel_for(coarse_cells, [=](sycl::id<3> at) {
            out[at] = field_at(int(at[0]), int(at[1]), int(at[2]));
        });
    });

    sycl::buffer<colour, 2> picture(sycl::range(height, width));
    queue.submit([&](sycl::handler &handler) {
        const auto in_memory = atx::view_of(span, sampler<ATX_LINEAR>());
        const auto in_buffer = atx::view_of(field, handler, sampler<ATX_BSPLINE>());
        const sycl::accessor out(picture, handler, sycl::write_only, sycl::no_init);
        handler.parallel_for(picture.get_range(), [=](sycl::id<2> at) {
            out[at] = scene{in_memory, in_buffer.view()}.cast(int(at[0]), int(at[1]));
        });
    });
    const sycl::host_accessor on_host(picture, sycl::read_only);
    return write_picture([&](int row) { return &on_host[size_t(row)][0]; });
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
