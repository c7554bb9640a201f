/* For plain C++: CUDA's calls for memory, streams and events. Device memory is the host's, and
 * every call has finished when it returns. */
#ifndef ANYTEX_DETAIL_CUDA_HOST_RUNTIME_HPP
#define ANYTEX_DETAIL_CUDA_HOST_RUNTIME_HPP

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>

#include "anytex/detail/cpp/texels.hpp"
#include "anytex/detail/cuda/host_types.hpp"
#include "anytex/detail/cuda/last_error.hpp"
#include "anytex/detail/cuda/elements.hpp"

inline const char *cudaGetErrorString(cudaError_t error) {
#define ATX_TEXT_IF(name, number, text) error == (name) ? (text):
    return ATX_CUDA_ERRORS(ATX_TEXT_IF) "unrecognized error code";
#undef ATX_TEXT_IF
}

inline const char *cudaGetErrorName(cudaError_t error) {
#define ATX_NAME_IF(name, number, text) error == (name) ? #name:
    return ATX_CUDA_ERRORS(ATX_NAME_IF) "unrecognized error code";
#undef ATX_NAME_IF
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
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
    return {16, 16, 0, 0, cudaChannelFormatKindFloat};
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
    return {16, 16, 16, 16, cudaChannelFormatKindFloat};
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
cudaError_t cudaMallocManaged(T **memory, size_t bytes, unsigned = cudaMemAttachGlobal) {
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

template <class T>
cudaError_t cudaMallocHost(T **memory, size_t bytes) {
    return cudaMalloc(memory, bytes);
}
inline cudaError_t cudaFreeHost(void *memory) { return cudaFree(memory); }

inline cudaError_t cudaMemset2D(void *memory, size_t pitch, int byte, size_t width, size_t height) {
    cudaError_t error = width > pitch ? atx::emulated::fail(cudaErrorInvalidValue) : cudaSuccess;
    for (size_t row = 0; row < height && !error; row++)
        error = cudaMemset(static_cast<char *>(memory) + row * pitch, byte, width);
    return error;
}

template <class Symbol>
cudaError_t cudaMemcpyToSymbol(Symbol &symbol, const void *from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    if (offset > sizeof symbol || bytes > sizeof symbol - offset)
        return atx::emulated::fail(cudaErrorInvalidValue);
    return cudaMemcpy(reinterpret_cast<char *>(&symbol) + offset, from, bytes, kind);
}

/* ---- The one device, and events ---- */

inline cudaError_t cudaSetDevice(int device) {
    return device == 0 ? cudaSuccess : atx::emulated::fail(cudaErrorInvalidDevice);
}
inline cudaError_t cudaGetDevice(int *device) { return *device = 0, cudaSuccess; }
inline cudaError_t cudaGetDeviceCount(int *count) { return *count = 1, cudaSuccess; }
inline cudaError_t cudaDeviceReset() { return cudaSuccess; }

using cudaEvent_t = std::chrono::steady_clock::time_point *;

inline cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return *event = new std::chrono::steady_clock::time_point, cudaSuccess;
}
inline cudaError_t cudaEventDestroy(cudaEvent_t event) { return delete event, cudaSuccess; }
inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t = nullptr) {
    return *event = std::chrono::steady_clock::now(), cudaSuccess;
}
inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }
inline cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    *milliseconds = std::chrono::duration<float, std::milli>(*end - *start).count();
    return cudaSuccess;
}

#endif
