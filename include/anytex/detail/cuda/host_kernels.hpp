/* For plain C++: launches, and the commonest functions of CUDA's kernels. A block's threads run in
 * turn, so there is no __shared__ or __syncthreads. */
#ifndef ANYTEX_DETAIL_CUDA_HOST_KERNELS_HPP
#define ANYTEX_DETAIL_CUDA_HOST_KERNELS_HPP

#include <atomic>
#include <cmath>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "anytex/detail/cuda/host_runtime.hpp"

inline thread_local uint3 threadIdx, blockIdx;
inline thread_local dim3 blockDim, gridDim;

namespace atx::emulated {

template <class... Parameters, size_t... Place>
void run_block(void (*kernel)(Parameters...), [[maybe_unused]] void **arguments,
               std::index_sequence<Place...>) {
    for (unsigned z = 0; z < blockDim.z; z++)
        for (unsigned y = 0; y < blockDim.y; y++)
            for (unsigned x = 0; x < blockDim.x; x++) {
                threadIdx = {x, y, z};
                kernel(*static_cast<Parameters *>(arguments[Place])...);
            }
}

} // namespace atx::emulated

/* The processor's threads share the blocks. */
template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments,
                             size_t = 0, cudaStream_t = nullptr) {
    constexpr unsigned most_threads = 1024;
    const uint64_t plane = uint64_t{grid.x} * grid.y, blocks = plane * grid.z;
    if (!blocks || !block.x || !block.y || !block.z ||
        uint64_t{block.x} * block.y > most_threads / block.z)
        return atx::emulated::fail(cudaErrorInvalidConfiguration);
    std::atomic<uint64_t> next{0};
    const auto work = [&] {
        gridDim = grid, blockDim = block;
        for (uint64_t at = next++; at < blocks; at = next++) {
            blockIdx = {static_cast<unsigned>(at % grid.x),
                        static_cast<unsigned>(at % plane / grid.x),
                        static_cast<unsigned>(at / plane)};
            atx::emulated::run_block(kernel, arguments, std::index_sequence_for<Parameters...>());
        }
    };
    std::vector<std::thread> helpers;
    while (helpers.size() + 1 < std::min<uint64_t>(blocks, std::thread::hardware_concurrency()))
        helpers.emplace_back(work);
    work();
    for (std::thread &helper : helpers)
        helper.join();
    return cudaSuccess;
}

#define ATX_MIN_AND_MAX(T, least, most)                                                            \
    inline T min(T a, T b) { return least(a, b); }                                                 \
    inline T max(T a, T b) { return most(a, b); }
ATX_MIN_AND_MAX(int, std::min, std::max)
ATX_MIN_AND_MAX(unsigned, std::min, std::max)
ATX_MIN_AND_MAX(float, std::fmin, std::fmax)
ATX_MIN_AND_MAX(double, std::fmin, std::fmax)
#undef ATX_MIN_AND_MAX

inline float __saturatef(float a) { return atx_f32_saturate(a, 0, 1); }

template <class T>
T __ldg(const T *at) {
    return *at;
}

/* The second argument takes no part in deducing T. */
template <class T>
T atomicAdd(T *sum, std::enable_if_t<std::is_arithmetic_v<T>, T> term) {
    static std::mutex locks[61];
    const std::lock_guard<std::mutex> held(locks[reinterpret_cast<uintptr_t>(sum) % 61]);
    return std::exchange(*sum, *sum + term);
}

#endif
