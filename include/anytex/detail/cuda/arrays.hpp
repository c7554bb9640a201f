/* cudaArray, as packed texels in plain memory. */
#ifndef ANYTEX_DETAIL_CUDA_ARRAYS_HPP
#define ANYTEX_DETAIL_CUDA_ARRAYS_HPP

#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "anytex/detail/cuda/platform.hpp"
#include "anytex/detail/cuda/last_error.hpp"
#include "anytex/detail/sample/unit_settings.h"

namespace atx::emulated {

inline cudaError_t get_last_error() {
    const cudaError_t own = std::exchange(last_error, cudaSuccess), other = cudaGetLastError();
    return own ? own : other;
}
inline cudaError_t peek_at_last_error() { return last_error ? last_error : cudaPeekAtLastError(); }

/* What is known of each live handle, by the address of its memory. */
template <class Facts>
class registry {
  public:
    static void add(const void *handle, const Facts &facts) {
        const std::lock_guard<std::mutex> held(all().lock);
        all().facts[handle] = facts;
    }
    static std::optional<Facts> find(const void *handle) {
        const std::lock_guard<std::mutex> held(all().lock);
        const auto found = all().facts.find(handle);
        return found == all().facts.end() ? std::nullopt : std::optional<Facts>(found->second);
    }
    static bool remove(const void *handle) {
        const std::lock_guard<std::mutex> held(all().lock);
        return all().facts.erase(handle) > 0;
    }

  private:
    /* It is never destroyed, as a program's own static objects may free their handles after it. */
    static registry &all() {
        static registry *const one = new registry;
        return *one;
    }

    std::mutex lock;
    std::map<const void *, Facts> facts;
};

inline int channels_of(const cudaChannelFormatDesc &format) {
    return (format.x > 0) + (format.y > 0) + (format.z > 0) + (format.w > 0);
}
inline size_t bytes_of(const cudaChannelFormatDesc &format) {
    return static_cast<size_t>(format.x / 8) * static_cast<size_t>(channels_of(format));
}

inline cudaError_t check_format(const cudaChannelFormatDesc &format) {
    const int bits = format.x;
    if (static_cast<int>(format.f) > static_cast<int>(cudaChannelFormatKindNone))
        return fail(cudaErrorNotSupported);
    const bool has_equal_channels =
        format.z == format.w &&
        (format.y == bits ? !format.z || format.z == bits : !format.y && !format.z);
    const bool has_bits =
        bits == 16 || bits == 32 || (bits == 8 && format.f != cudaChannelFormatKindFloat);
    return has_equal_channels && has_bits && format.f != cudaChannelFormatKindNone
               ? cudaSuccess
               : fail(cudaErrorInvalidChannelDescriptor);
}

/* A cudaArray_t is the address of its texels. */
struct array_facts {
    cudaChannelFormatDesc format;
    cudaExtent extent; /* with 0 for an axis that it lacks */
    unsigned flags;

    int rank() const {
        return flags & cudaArrayLayered ? 1 + (extent.height > 0)
                                        : 1 + (extent.height > 0) + (extent.depth > 0);
    }
    size_t rows() const { return extent.height ? extent.height : 1; }
    size_t planes() const { return extent.depth ? extent.depth : 1; }
    size_t pitch() const { return extent.width * bytes_of(format); }
};
using arrays = registry<array_facts>;

inline bool fits_the_unit(int rank, const cudaExtent &extent) {
    const size_t sizes[] = {extent.width, extent.height, extent.depth};
    for (int a = 0; a < rank; a++)
        if (sizes[a] == 0 || sizes[a] > static_cast<size_t>(atx_unit_longest(rank, a)))
            return false;
    return true;
}

inline cudaError_t malloc_3d_array(cudaArray_t *array, const cudaChannelFormatDesc *format,
                                   cudaExtent extent, unsigned flags = 0) {
    constexpr size_t most_layers = 2048;
    if (!array || !format)
        return fail(cudaErrorInvalidValue);
    *array = nullptr;
    if (flags & ~static_cast<unsigned>(cudaArrayLayered | cudaArraySurfaceLoadStore |
                                       cudaArrayTextureGather))
        return fail(cudaErrorNotSupported);
    if (const cudaError_t error = check_format(*format))
        return error;
    const array_facts facts = {*format, extent, flags};
    if (!fits_the_unit(facts.rank(), extent) ||
        (flags & cudaArrayLayered && extent.depth - 1 >= most_layers))
        return fail(cudaErrorInvalidValue);
    void *texels = nullptr;
    if (const cudaError_t error =
            cudaMalloc(&texels, facts.pitch() * facts.rows() * facts.planes()))
        return error;
    arrays::add(texels, facts);
    *array = static_cast<cudaArray_t>(texels);
    return cudaSuccess;
}

inline cudaError_t malloc_array(cudaArray_t *array, const cudaChannelFormatDesc *format,
                                size_t width, size_t height = 0, unsigned flags = 0) {
    return malloc_3d_array(array, format, {width, height, 0}, flags);
}

inline cudaError_t free_array(cudaArray_t array) {
    return !array                  ? cudaSuccess
           : arrays::remove(array) ? cudaFree(array)
                                   : fail(cudaErrorInvalidResourceHandle);
}

inline cudaError_t array_get_info(cudaChannelFormatDesc *format, cudaExtent *extent,
                                  unsigned *flags, cudaArray_const_t array) {
    const auto facts = arrays::find(array);
    if (!facts)
        return fail(cudaErrorInvalidResourceHandle);
    if (format)
        *format = facts->format;
    if (extent)
        *extent = facts->extent;
    if (flags)
        *flags = facts->flags;
    return cudaSuccess;
}

inline cudaError_t get_channel_desc(cudaChannelFormatDesc *format, cudaArray_const_t array) {
    return format ? array_get_info(format, nullptr, nullptr, array) : fail(cudaErrorInvalidValue);
}

} // namespace atx::emulated

#endif
