/* Lets atx::view_of, surface_of and texture_of take alpaka's buffers, views and queues. Its indices
 * have x last. docs/cpp-frameworks.md is the guide. */
#ifndef ANYTEX_ALPAKA_HPP
#define ANYTEX_ALPAKA_HPP

#include <alpaka/alpaka.hpp>

#include "anytex/anytex.hpp"

namespace atx {

#if ALPAKA_VERSION_MAJOR < 3

template <class View>
struct span_traits<View, std::void_t<alpaka::Elem<View>, alpaka::Dev<View>>> {
    using texel = alpaka::Elem<View>;
    static constexpr int rank = static_cast<int>(alpaka::Dim<View>::value);
    static constexpr indexing order = x_last;
    static constexpr atx_memory memory =
        std::is_same_v<alpaka::Dev<View>, alpaka::DevCpu> ? ATX_HOST : ATX_DEVICE;

    static texel *data(const View &view) { return const_cast<texel *>(alpaka::getPtrNative(view)); }
    static auto extent(const View &view, unsigned place) { return alpaka::getExtents(view)[place]; }
    static auto stride_in_bytes(const View &view, unsigned place) {
        return alpaka::getPitchesInBytes(view)[place];
    }
};

template <class Queue>
struct queue_traits<Queue, std::void_t<alpaka::Dev<Queue>>> {
    static constexpr bool is_cpu = std::is_same_v<alpaka::Dev<Queue>, alpaka::DevCpu>;
#if defined(ALPAKA_ACC_GPU_CUDA_ENABLED)
    static constexpr bool is_cuda = std::is_same_v<alpaka::Dev<Queue>, alpaka::DevCudaRt>;
#else
    static constexpr bool is_cuda = false;
#endif
    static_assert(is_cpu || is_cuda,
                  "a texture lives on the CPU or on CUDA; elsewhere use atx::view_of");

    static std::string device_name([[maybe_unused]] const Queue &queue) {
        if constexpr (is_cuda)
            return "cuda:" + std::to_string(alpaka::getNativeHandle(alpaka::getDev(queue)));
        else
            return "cpu";
    }
    static void *stream([[maybe_unused]] const Queue &queue) {
        if constexpr (is_cuda)
            return alpaka::getNativeHandle(queue);
        else
            return nullptr;
    }
    static void wait(const Queue &queue) { alpaka::wait(queue); }
};

#else

template <alpaka::concepts::IView View>
struct span_traits<View> {
    using texel = typename View::value_type;
    static constexpr int rank = static_cast<int>(View::dim());
    static constexpr indexing order = x_last;
    static constexpr atx_memory memory =
        std::is_same_v<decltype(View::getApi()), alpaka::api::Host> ? ATX_HOST : ATX_DEVICE;

    static texel *data(const View &view) { return const_cast<texel *>(view.data()); }
    static auto extent(const View &view, unsigned place) { return view.getExtents()[place]; }
    static auto stride_in_bytes(const View &view, unsigned place) {
        return view.getPitches()[place];
    }
};

template <class Queue>
requires requires(Queue queue) { queue.getDevice().getApi(); }
struct queue_traits<Queue> {
    using api = decltype(std::declval<Queue>().getApi());
    static constexpr bool is_cuda = std::is_same_v<api, alpaka::api::Cuda>;
    static_assert(is_cuda || std::is_same_v<api, alpaka::api::Host>,
                  "a texture lives on the CPU or on CUDA; elsewhere use atx::view_of");

    static std::string device_name(const Queue &queue) {
        return is_cuda ? "cuda:" + std::to_string(queue.getDevice().getNativeHandle()) : "cpu";
    }
    static void *stream([[maybe_unused]] const Queue &queue) {
        if constexpr (is_cuda)
            return queue.getNativeHandle();
        else
            return nullptr;
    }
    static void wait(const Queue &queue) { alpaka::onHost::wait(queue); }
};

#endif

} // namespace atx

#endif
