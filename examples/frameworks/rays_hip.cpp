/* The ray caster of rays.hpp under HIP. hipRTC can compile its kernel too.
 *     hipcc -std=c++17 -O2 -DNDEBUG -ffp-contract=off rays_hip.cpp -lanytex */
#include "rays.hpp"

using namespace rays;

extern "C" __global__ void __launch_bounds__(256) draw(const scene sources, colour *picture) {
    const int pixel = int(blockIdx.x * blockDim.x + threadIdx.x);
    picture[pixel] = sources.cast(pixel / width, pixel % width);
}

#if !ATX_RTC
static void check(hipError_t error) {
    if (error != hipSuccess)
        throw std::runtime_error(hipGetErrorString(error));
}

template <class T>
static auto allocate(size_t count) {
    void *memory = nullptr;
    check(hipMalloc(&memory, count * sizeof(T)));
    return std::unique_ptr<T, decltype(&hipFree)>(static_cast<T *>(memory), hipFree);
}

static auto upload(const std::vector<float> &cells) {
    auto memory = allocate<float>(cells.size());
    check(
        hipMemcpy(memory.get(), cells.data(), cells.size() * sizeof(float), hipMemcpyHostToDevice));
    return memory;
}

int main() try {
    const auto density = upload(cells_of(fine, density_at)),
               field = upload(cells_of(coarse, field_at));
    const scene sources = {source_over<ATX_LINEAR>(density.get(), fine, ATX_DEVICE),
                           source_over<ATX_BSPLINE>(field.get(), coarse, ATX_DEVICE)};
    std::vector<colour> on_host(width * height);
    const auto picture = allocate<colour>(on_host.size());
    draw<<<width * height / 256, 256>>>(sources, picture.get());
    check(hipMemcpy(on_host.data(), picture.get(), on_host.size() * sizeof(colour),
                    hipMemcpyDeviceToHost));
    return write_picture([&](int row) { return &on_host[size_t(row * width)]; });
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
#endif
