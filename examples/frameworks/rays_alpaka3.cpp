/* The ray caster of rays.hpp under alpaka 3, on CUDA under nvcc, and otherwise on the CPU. */
#include <anytex/alpaka.hpp>

#include "rays.hpp"

using namespace rays;
namespace on_host = alpaka::onHost;

#if defined(__CUDACC__)
static auto open() {
    return on_host::makeDeviceSelector(alpaka::api::cuda, alpaka::deviceKind::nvidiaGpu)
        .makeDevice(0);
}
#else
static auto open() {
    return on_host::makeDeviceSelector(alpaka::api::host, alpaka::deviceKind::cpu).makeDevice(0);
}
#endif

ALPAKA_FN_ACC static auto each_index(const auto &acc, auto extents) {
    return alpaka::onAcc::makeIdxMap(acc, alpaka::onAcc::worker::threadsInGrid,
                                     alpaka::IdxRange{extents});
}

struct solve {
    ALPAKA_FN_ACC void operator()(const auto &acc, auto density, auto field) const {
        for (const auto at : each_index(acc, density.getExtents()))
            density[at] = density_at(at[0], at[1], at[2]);
        for (const auto at : each_index(acc, field.getExtents()))
            field[at] = field_at(at[0], at[1], at[2]);
    }
};

struct draw {
    ALPAKA_FN_ACC void operator()(const auto &acc, const scene sources, auto picture) const {
        for (const auto at : each_index(acc, picture.getExtents()))
            picture[at] = sources.cast(at[0], at[1]);
    }
};

int main() try {
    using alpaka::Vec;
    auto device = open();
    auto queue = device.makeQueue();
    auto density = on_host::alloc<float>(device, Vec{fine, fine, fine});
    auto field = on_host::alloc<float>(device, Vec{coarse, coarse, coarse});
    queue.enqueue(on_host::FrameSpec{Vec{fine / 4, fine / 4, fine / 8}, Vec{4, 4, 8}},
                  alpaka::KernelBundle{solve(), density, field});

    /* The large source is copied, after the work in the queue, so that CUDA reads it through the
     * texture units. The small one is read where it lies. */
    const auto owned = atx::texture_of(queue, density, sampler<ATX_LINEAR>());
    const scene sources = {owned.view(), atx::view_of(field, sampler<ATX_BSPLINE>())};

    auto picture = on_host::alloc<colour>(device, Vec{height, width});
    auto copy = on_host::allocHostLike(picture);
    queue.enqueue(on_host::FrameSpec{Vec{height / 8, width / 16}, Vec{8, 16}},
                  alpaka::KernelBundle{draw(), sources, picture});
    on_host::memcpy(queue, copy, picture);
    on_host::wait(queue);
    return write_picture([&](int row) { return &copy[Vec{row, 0}]; });
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
