/* Copies to and from arrays. Each becomes the runtime's own copy between plain memory. */
#ifndef ANYTEX_DETAIL_CUDA_COPIES_HPP
#define ANYTEX_DETAIL_CUDA_COPIES_HPP

#include "anytex/detail/cuda/arrays.hpp"

namespace atx::emulated {

inline bool lies_within(size_t first, size_t count, size_t size) {
    return first <= size && count <= size - first;
}

/* Whether a side of a copy, with x in bytes, holds the box. Plain memory has no known depth. */
inline bool holds(const cudaPitchedPtr &memory, size_t planes, cudaPos at, cudaExtent box) {
    return lies_within(at.x, box.width, memory.pitch) && lies_within(at.z, box.depth, planes) &&
           (lies_within(at.y, box.height, memory.ysize) ||
            (planes == SIZE_MAX && box.depth == 1 && at.z == 0));
}

/* Makes one side of a copy plain memory. Its x and the extent's width are in bytes. */
inline cudaError_t make_plain(cudaArray_t *array, cudaPos at, cudaPitchedPtr *memory,
                              cudaExtent box) {
    if (!*array == !memory->ptr)
        return fail(cudaErrorInvalidValue);
    if (!*array)
        return box.width > memory->pitch && (box.height > 1 || box.depth > 1)
                   ? fail(cudaErrorInvalidPitchValue)
               : holds(*memory, SIZE_MAX, at, box) ? cudaSuccess
                                                   : fail(cudaErrorInvalidValue);
    const auto facts = arrays::find(*array);
    if (!facts)
        return fail(cudaErrorInvalidResourceHandle);
    *memory = {std::exchange(*array, nullptr), facts->pitch(), facts->pitch(), facts->rows()};
    return holds(*memory, facts->planes(), at, box) ? cudaSuccess : fail(cudaErrorInvalidValue);
}

/* With no stream it waits as cudaMemcpy3D does. */
inline cudaError_t copy_bytes(cudaMemcpy3DParms copy, std::optional<cudaStream_t> stream) {
    if (!copy.extent.width || !copy.extent.height || !copy.extent.depth)
        return cudaSuccess;
    const bool from_host = copy.kind == cudaMemcpyHostToHost || copy.kind == cudaMemcpyHostToDevice;
    const bool to_host = copy.kind == cudaMemcpyHostToHost || copy.kind == cudaMemcpyDeviceToHost;
    if ((copy.srcArray && from_host) || (copy.dstArray && to_host))
        return fail(cudaErrorInvalidMemcpyDirection);
    if (const cudaError_t error =
            make_plain(&copy.srcArray, copy.srcPos, &copy.srcPtr, copy.extent))
        return error;
    if (const cudaError_t error =
            make_plain(&copy.dstArray, copy.dstPos, &copy.dstPtr, copy.extent))
        return error;
    return stream ? cudaMemcpy3DAsync(&copy, *stream) : cudaMemcpy3D(&copy);
}

/* Here x and the width count texels if either side is an array. */
inline cudaError_t copy_texels(const cudaMemcpy3DParms *given, std::optional<cudaStream_t> stream) {
    if (!given)
        return fail(cudaErrorInvalidValue);
    const auto from = arrays::find(given->srcArray), to = arrays::find(given->dstArray);
    const size_t bytes = from ? bytes_of(from->format) : to ? bytes_of(to->format) : 1;
    cudaMemcpy3DParms copy = *given;
    if ((to && bytes_of(to->format) != bytes) ||
        (copy.extent.width | copy.srcPos.x | copy.dstPos.x) > SIZE_MAX / sizeof(float4))
        return fail(cudaErrorInvalidValue);
    copy.extent.width *= bytes;
    copy.srcPos.x *= bytes;
    copy.dstPos.x *= bytes;
    return copy_bytes(copy, stream);
}

inline cudaError_t memcpy_3d(const cudaMemcpy3DParms *copy) {
    return copy_texels(copy, std::nullopt);
}
inline cudaError_t memcpy_3d_async(const cudaMemcpy3DParms *copy, cudaStream_t stream = nullptr) {
    return copy_texels(copy, stream);
}

/* ---- In two dimensions, x and the width are always in bytes. ---- */

struct side {
    side(cudaArray_const_t texels, size_t x, size_t y)
        : array(const_cast<cudaArray_t>(texels)), at{x, y, 0} {}
    side(const void *first, size_t pitch) : memory{const_cast<void *>(first), pitch, pitch, 0} {}

    cudaArray_t array = nullptr;
    cudaPos at = {};
    cudaPitchedPtr memory = {};
};

inline cudaError_t copy_rows(side to, side from, size_t width, size_t height, cudaMemcpyKind kind,
                             std::optional<cudaStream_t> stream = std::nullopt) {
    to.memory.ysize = from.memory.ysize = height;
    return copy_bytes(
        {from.array, from.at, from.memory, to.array, to.at, to.memory, {width, height, 1}, kind},
        stream);
}

inline cudaError_t memcpy_2d_to_array(cudaArray_t to, size_t x, size_t y, const void *from,
                                      size_t pitch, size_t width, size_t height,
                                      cudaMemcpyKind kind) {
    return copy_rows({to, x, y}, {from, pitch}, width, height, kind);
}
inline cudaError_t memcpy_2d_to_array_async(cudaArray_t to, size_t x, size_t y, const void *from,
                                            size_t pitch, size_t width, size_t height,
                                            cudaMemcpyKind kind, cudaStream_t stream = nullptr) {
    return copy_rows({to, x, y}, {from, pitch}, width, height, kind, stream);
}
inline cudaError_t memcpy_2d_from_array(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                        size_t y, size_t width, size_t height,
                                        cudaMemcpyKind kind) {
    return copy_rows({to, pitch}, {from, x, y}, width, height, kind);
}
inline cudaError_t memcpy_2d_from_array_async(void *to, size_t pitch, cudaArray_const_t from,
                                              size_t x, size_t y, size_t width, size_t height,
                                              cudaMemcpyKind kind, cudaStream_t stream = nullptr) {
    return copy_rows({to, pitch}, {from, x, y}, width, height, kind, stream);
}
inline cudaError_t memcpy_2d_array_to_array(cudaArray_t to, size_t to_x, size_t to_y,
                                            cudaArray_const_t from, size_t from_x, size_t from_y,
                                            size_t width, size_t height,
                                            cudaMemcpyKind kind = cudaMemcpyDeviceToDevice) {
    return copy_rows({to, to_x, to_y}, {from, from_x, from_y}, width, height, kind);
}

/* ---- The older calls take a run of bytes, which goes on from one row into the next. ---- */

inline char *run_in(cudaArray_const_t array, size_t x, size_t y, size_t bytes) {
    const auto facts = arrays::find(array);
    if (!facts || x >= facts->pitch() || y >= facts->rows() ||
        !lies_within(y * facts->pitch() + x, bytes, facts->pitch() * facts->rows()))
        return nullptr;
    return reinterpret_cast<char *>(const_cast<cudaArray_t>(array)) + y * facts->pitch() + x;
}

inline cudaError_t memcpy_to_array(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t bytes, cudaMemcpyKind kind) {
    return copy_rows({run_in(to, x, y, bytes), bytes}, {from, bytes}, bytes, 1, kind);
}
inline cudaError_t memcpy_from_array(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind) {
    return copy_rows({to, bytes}, {run_in(from, x, y, bytes), bytes}, bytes, 1, kind);
}

} // namespace atx::emulated

#endif
