/* For plain C++: CUDA's calls for memory and launches. Device memory is the host's, and every call
 * has finished when it returns. */
#ifndef ANYTEX_DETAIL_CUDA_HOST_RUNTIME_HPP
#define ANYTEX_DETAIL_CUDA_HOST_RUNTIME_HPP

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <new>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "anytex/detail/cpp/texels.hpp"
#include "anytex/detail/cuda/host_types.hpp"
#include "anytex/detail/cuda/last_error.hpp"
#include "anytex/detail/cuda/elements.hpp"

inline const char *cudaGetErrorString(cudaError_t error) {
#define ATX_TEXT_IF(name, number, text) error == (name) ? (text):
    return ATX_CUDA_ERRORS(ATX_TEXT_IF) "unrecognized error code";
#undef ATX_TEXT_IF
}

/* These have no errors of their own to add to last_error. */
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline cudaError_t cudaPeekAtLastError() { return cudaSuccess; }
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    *stream = nullptr;
    return cudaSuccess;
}

/* ---- Channels ---- */

inline cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

template <class Texel>
cudaChannelFormatDesc cudaCreateChannelDesc() {
    using element = atx::emulated::element_of<Texel>;
    using number = typename element::number;
    const auto bits = [](int channel) {
        return channel < element::channels ? 8 * int{sizeof(number)} : 0;
    };
    return {bits(0), bits(1), bits(2), bits(3),
            std::is_same_v<number, float> ? cudaChannelFormatKindFloat
            : std::is_signed_v<number>    ? cudaChannelFormatKindSigned
                                          : cudaChannelFormatKindUnsigned};
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
    return {16, 0, 0, 0, cudaChannelFormatKindFloat};
}

/* ---- Memory ---- */

namespace atx::emulated {
constexpr size_t host_alignment = 512;
} // namespace atx::emulated

template <class T>
cudaError_t cudaMalloc(T **memory, size_t bytes) {
    if (!memory)
        return atx::emulated::fail(cudaErrorInvalidValue);
    *memory = bytes && bytes <= PTRDIFF_MAX
                  ? static_cast<T *>(::operator new (
                        bytes, std::align_val_t{atx::emulated::host_alignment}, std::nothrow))
                  : nullptr;
    return *memory || !bytes ? cudaSuccess : atx::emulated::fail(cudaErrorMemoryAllocation);
}
template <class T>
cudaError_t cudaMallocManaged(T **memory, size_t bytes) {
    return cudaMalloc(memory, bytes);
}

template <class T>
cudaError_t cudaMallocPitch(T **memory, size_t *pitch, size_t width, size_t height) {
    constexpr size_t unit = atx::emulated::host_alignment;
    if (!pitch)
        return atx::emulated::fail(cudaErrorInvalidValue);
    if (width > PTRDIFF_MAX / std::max<size_t>(height, 1))
        return atx::emulated::fail(cudaErrorMemoryAllocation);
    *pitch = (width + unit - 1) / unit * unit;
    return cudaMalloc(memory, height > PTRDIFF_MAX / unit ? SIZE_MAX : *pitch * height);
}
inline cudaError_t cudaMalloc3D(cudaPitchedPtr *memory, cudaExtent extent) {
    if (!memory || extent.height > PTRDIFF_MAX / std::max<size_t>(extent.depth, 1))
        return atx::emulated::fail(cudaErrorInvalidValue);
    *memory = {nullptr, 0, extent.width, extent.height};
    return cudaMallocPitch(&memory->ptr, &memory->pitch, extent.width,
                           extent.height * extent.depth);
}

inline cudaError_t cudaFree(void *memory) {
    ::operator delete (memory, std::align_val_t{atx::emulated::host_alignment});
    return cudaSuccess;
}

inline cudaError_t cudaMemsetAsync(void *memory, int byte, size_t bytes, cudaStream_t = nullptr) {
    if (bytes && !memory)
        return atx::emulated::fail(cudaErrorInvalidValue);
    std::fill_n(static_cast<char *>(memory), bytes, static_cast<char>(byte));
    return cudaSuccess;
}
inline cudaError_t cudaMemset(void *memory, int byte, size_t bytes) {
    return cudaMemsetAsync(memory, byte, bytes);
}

inline cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                     size_t width, size_t height, cudaMemcpyKind,
                                     cudaStream_t = nullptr) {
    if (!width || !height)
        return cudaSuccess;
    if (width > to_pitch || width > from_pitch)
        return atx::emulated::fail(cudaErrorInvalidPitchValue);
    if (!to || !from)
        return atx::emulated::fail(cudaErrorInvalidValue);
    for (size_t row = 0; row < height; row++)
        std::memmove(static_cast<char *>(to) + row * to_pitch,
                     static_cast<const char *>(from) + row * from_pitch, width);
    return cudaSuccess;
}
inline cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
    return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind);
}
inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t = nullptr) {
    return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}
inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
    return cudaMemcpyAsync(to, from, bytes, kind);
}

/* Between plain memory. copies.hpp turns arrays into that. */
inline cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy, cudaStream_t = nullptr) {
    const auto slice = [](const cudaPitchedPtr &all, cudaPos at, size_t z) {
        return static_cast<char *>(all.ptr) + ((at.z + z) * all.ysize + at.y) * all.pitch + at.x;
    };
    cudaError_t error = cudaSuccess;
    for (size_t z = 0; z < copy->extent.depth && !error; z++)
        error = cudaMemcpy2D(slice(copy->dstPtr, copy->dstPos, z), copy->dstPtr.pitch,
                             slice(copy->srcPtr, copy->srcPos, z), copy->srcPtr.pitch,
                             copy->extent.width, copy->extent.height, copy->kind);
    return error;
}
inline cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *copy) { return cudaMemcpy3DAsync(copy); }

/* ---- Launches. A block's threads run in turn, so there is no __shared__ or __syncthreads. ---- */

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
    const uint64_t plane = uint64_t{grid.x} * grid.y, blocks = plane * grid.z;
    if (!blocks || !block.x || !block.y || !block.z)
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

#endif
