/* Times rays through a volume, by the typed C call and by C++ accessors of the same view, on the
 * CPU or under nvcc on CUDA. Each line has a name, and the seconds for one sample by each. */
#include <algorithm>
#include <anytex/anytex.hpp>
#include <chrono>
#include <cstdio>
#include <vector>

#if defined(__CUDACC__)
constexpr int side = 256, rays = 1024, rounds = 15;
constexpr const char *device_name = "cuda";
#else
constexpr int side = 32, rays = 64, rounds = 41;
constexpr const char *device_name = "cpu";
#endif

template <class Real, atx_filter Filter>
struct plain_call {
    atx_view view;

    ATX_MEMBER Real operator()(Real x, Real y, Real z) const {
        if constexpr (sizeof(Real) == sizeof(float)) {
            return atx_sample3_as(&view, Filter, ATX_F32, x, y, z);
        } else {
            const double at[] = {x, y, z};
            double value = 0;
            atx_eval_f64_as(&view, 3, Filter, ATX_F64, 1, at, &value, nullptr);
            return value;
        }
    }
};

template <class View>
struct backwards {
    View view;

    template <class Real>
    ATX_MEMBER Real operator()(Real x, Real y, Real z) const {
        return view(z, y, x);
    }
};

/* `unit` is a texel's width. The rays stay inside. */
template <class Read, class Real>
ATX_MEMBER Real cast(const Read &read, int ray, Real unit) {
    const int row = ray / rays;
    const Real x = (3 + Real(ray % rays) * (side * Real(0.6) / rays)) * unit,
               y = (3 + Real(row) * (side * Real(0.6) / rays)) * unit;
    Real sum = 0, along = 0;
    for (int step = 0; step < side - 6; step++) {
        sum += read(x + along / 4, y + along / 8, Real(3.25) * unit + along);
        along += unit;
    }
    return sum;
}

#if defined(__CUDACC__)
template <class Read, class Real>
__global__ void kernel(const Read read, Real unit, Real *sums) {
    const int ray = blockIdx.x * blockDim.x + threadIdx.x;
    sums[ray] = cast(read, ray, unit);
}

template <class Read, class Real>
static void cast_all(const Read &read, Real unit, Real *sums) {
    static Real *on_card = nullptr;
    if (!on_card)
        cudaMalloc(&on_card, sizeof(Real) * rays * rays);
    kernel<<<rays * rays / 128, 128>>>(read, unit, on_card);
    cudaMemcpy(sums, on_card, sizeof(Real) * rays, cudaMemcpyDeviceToHost);
}
#else
template <class Read, class Real>
static __attribute__((noinline)) void cast_all(const Read read, Real unit, Real *sums) {
    for (int ray = rays * rays - 1; ray >= 0; ray--)
        sums[ray % rays] = cast(read, ray, unit);
}
#endif

template <class Read, class Real>
static double seconds_of(const Read &read, Real unit, std::vector<Real> &sums) {
    const auto start = std::chrono::steady_clock::now();
    cast_all(read, unit, sums.data());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Real, class Read, class Plain>
static void race(const char *name, const Read &read, const Plain &plain, Real unit) {
    std::vector<Real> got(rays), wanted(rays);
    double own = 1e9, base = 1e9;
    for (int round = 0; round < rounds; round++) {
        own = std::min(own, seconds_of(read, unit, got));
        base = std::min(base, seconds_of(plain, unit, wanted));
    }
    if (got != wanted || !(got[0] > 0))
        throw std::runtime_error(std::string(name) + " gives wrong values");
    const double samples = double{rays} * rays * (side - 6);
    std::printf("%s\t%g\t%g\n", name, own / samples, base / samples);
}

template <class Real, atx_filter Filter, atx_coords Coords, atx::address_modes Address,
          atx::indexing Order = atx::x_first>
static void compare(const char *name, atx_precision precision = ATX_FULL) {
    std::vector<Real> texels(side * side * side);
    for (size_t i = 0; i < texels.size(); i++)
        texels[i] = Real(i * 2654435761U % 1021);
    atx::sampler<Filter, Coords, Address> rules;
    rules.precision = precision;
    const atx::texture texture(
        atx::image<Real, 3>(atx::device(device_name), {texels.data(), {side, side, side}}), rules);
    const auto own = texture.view();
    const atx::view<Real, 3, Filter, Coords, Address, Order> view(*own.get());
    const plain_call<Real, Filter> plain = {*own.get()};
    const Real unit = Coords == ATX_NORMALIZED ? Real(1) / side : 1;
    if constexpr (Order == atx::x_first)
        race(name, view, plain, unit);
    else
        race(name, backwards<decltype(view)>{view}, plain, unit);
}

int main() try {
    constexpr int open = atx::at_run_time;
    compare<float, ATX_LINEAR, open, open>("linear");
    compare<float, ATX_LINEAR, open, open>("linear under fast", ATX_FAST);
    compare<float, ATX_LINEAR, open, open, atx::x_last>("linear with x last");
    compare<float, ATX_LINEAR, ATX_NORMALIZED, ATX_WRAP>("linear, normalized and wrapping");
    compare<float, ATX_BSPLINE, ATX_TEXEL, ATX_CLAMP>("bspline");
    compare<double, ATX_LINEAR, ATX_INDEX, ATX_WRAP>("linear in double");
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
