/* The ray caster of rays.hpp under alpaka 1.2, on CUDA if that is enabled, and otherwise on the
 * CPU. rays_alpaka3.cpp is the same for alpaka 3. */
#include <anytex/alpaka.hpp>

#include "rays.hpp"

using namespace rays;

#if defined(ALPAKA_ACC_GPU_CUDA_ENABLED)
using tag = alpaka::TagGpuCudaRt;
#elif defined(ALPAKA_ACC_CPU_B_OMP2_T_SEQ_ENABLED)
using tag = alpaka::TagCpuOmp2Blocks;
#else
using tag = alpaka::TagCpuSerial;
#endif
using line = alpaka::Vec<alpaka::DimInt<1>, int>;
using accelerator = alpaka::TagToAcc<tag, alpaka::DimInt<1>, int>;
using cells = atx::surface<float, 3, atx::x_last>;

struct solve {
    ALPAKA_FN_ACC void operator()(const accelerator &acc, cells density, cells field) const {
        for (const int cell : alpaka::uniformElements(acc, fine * fine * fine)) {
            const int k = cell / (fine * fine), j = cell / fine % fine, i = cell % fine;
            density(k, j, i) = density_at(k, j, i);
            field(k, j, i) = field_at(k, j, i); /* a store outside is dropped */
        }
    }
};

struct draw {
    ALPAKA_FN_ACC void operator()(const accelerator &acc, const scene sources,
                                  colour *picture) const {
        for (const int pixel : alpaka::uniformElements(acc, width * height))
            picture[pixel] = sources.cast(pixel / width, pixel % width);
    }
};

template <class Queue, class Kernel, class... Arguments>
static void launch(Queue &queue, int count, Kernel kernel, Arguments... arguments) {
    const alpaka::KernelCfg<accelerator> shape = {line(count), line(1)};
    const auto work = alpaka::getValidWorkDiv(shape, alpaka::getDev(queue), kernel, arguments...);
    alpaka::exec<accelerator>(queue, work, kernel, arguments...);
}

int main() try {
    using box = alpaka::Vec<alpaka::DimInt<3>, int>;
    const auto host = alpaka::getDevByIdx(alpaka::PlatformCpu(), 0);
    const auto device = alpaka::getDevByIdx(alpaka::Platform<accelerator>(), 0);
    alpaka::Queue<accelerator, alpaka::NonBlocking> queue(device);
    auto density = alpaka::allocBuf<float, int>(device, box::all(fine));
    auto field = alpaka::allocBuf<float, int>(device, box::all(coarse));
    launch(queue, fine * fine * fine, solve(), atx::surface_of(density), atx::surface_of(field));

    /* The large source is copied, after the work in the queue, so that CUDA reads it through the
     * texture units. The small one is read where it lies. */
    const auto owned = atx::texture_of(queue, density, sampler<ATX_LINEAR>());
    const scene sources = {owned.view(), atx::view_of(field, sampler<ATX_BSPLINE>())};

    auto picture = alpaka::allocBuf<colour, int>(device, line(width * height));
    auto on_host = alpaka::allocBuf<colour, int>(host, line(width * height));
    launch(queue, width * height, draw(), sources, picture.data());
    alpaka::memcpy(queue, on_host, picture);
    alpaka::wait(queue);
    return write_picture([&](int row) { return on_host.data() + row * width; });
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
