/* Carries particles through a periodic 3-D flow that changes at each step, and prints where each
 * began and ended, as CSV.
 * For the CPU:  c++ -std=c++17 -O2 -mavx2 -mfma particles.cpp -lanytex
 * For CUDA:     nvcc -std=c++17 -O2 -x cu particles.cpp -lanytex */
#include <anytex/anytex.hpp>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

struct vec3 {
    float x, y, z;
};
template <>
struct atx::texel_traits<vec3> : atx::format<ATX_F32, 3> {};

using flow = atx::view<vec3, 3>;

constexpr int side = 48, steps = 64, count = 1024;
constexpr float dt = 1.0f / steps;

/* An fmaf rounds alike on every device, where a compiler may or may not fuse p + time * v. */
ATX_INLINE vec3 moved(vec3 p, vec3 v, float time) {
    return {fmaf(time, v.x, p.x), fmaf(time, v.y, p.y), fmaf(time, v.z, p.z)};
}

/* The midpoint rule. A position may leave the box, as the sampler wraps it. */
ATX_INLINE vec3 advect(const flow &velocity, vec3 p) {
    const vec3 middle = moved(p, velocity(p.x, p.y, p.z), dt / 2);
    return moved(p, velocity(middle.x, middle.y, middle.z), dt);
}

#if defined(__CUDACC__)
constexpr const char *device_name = "cuda";

static __global__ void advect_kernel(flow velocity, vec3 *particles) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        particles[i] = advect(velocity, particles[i]);
}

static void advect_all(const flow &velocity, vec3 *particles) {
    advect_kernel<<<(count + 127) / 128, 128>>>(velocity, particles);
    if (cudaDeviceSynchronize() != cudaSuccess || cudaPeekAtLastError() != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(cudaGetLastError()));
}

static auto allocate() {
    vec3 *particles = nullptr;
    if (cudaMallocManaged(&particles, sizeof(vec3[count])) != cudaSuccess)
        throw std::bad_alloc();
    return std::unique_ptr<vec3[], decltype(&cudaFree)>(particles, cudaFree);
}
#else
constexpr const char *device_name = "cpu";

static void advect_all(const flow &velocity, vec3 *particles) {
    for (int i = 0; i < count; i++)
        particles[i] = advect(velocity, particles[i]);
}

static auto allocate() { return std::make_unique<vec3[]>(count); }
#endif

/* Stands for a solver: a steady drift, and a shear wave that travels along (1, 2, -1). */
static void solve(float time, vec3 *field) {
    for (int z = 0; z < side; z++)
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++) {
                const float phase = 6.28318531f * ((x + 2 * y - z + 1.0f) / side - time);
                const float s = 0.25f * std::sin(phase), c = 0.25f * std::cos(phase);
                *field++ = {0.5f + s + c, 0.75f - c, 0.25f + s - c};
            }
}

int main() try {
    std::vector<vec3> field(side * side * side), start(count);
    const atx::array<vec3, 3> texels(field.data(), {side, side, side});

    const atx::device device(device_name);
    atx::image<vec3, 3> image(device, texels);
    atx::sampler periodic;
    periodic.coords = ATX_NORMALIZED;
    periodic.address[0] = periodic.address[1] = periodic.address[2] = ATX_WRAP;
    const atx::texture texture(image, periodic);
    const flow velocity = texture.view(); /* it sees each update */

    const auto particles = allocate();
    std::mt19937 random;
    std::uniform_real_distribution<float> anywhere;
    for (int i = 0; i < count; i++)
        particles[i] = start[i] = {anywhere(random), anywhere(random), anywhere(random)};

    for (int step = 0; step < steps; step++) {
        solve((step + 0.5f) * dt, field.data());
        image.update(texels);
        advect_all(velocity, particles.get());
    }
    for (int i = 0; i < count; i++)
        std::printf("%.9g,%.9g,%.9g,%.9g,%.9g,%.9g\n", start[i].x, start[i].y, start[i].z,
                    particles[i].x, particles[i].y, particles[i].z);
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
