/* Lets atx::view_of, surface_of and texture_of take a Kokkos::View and an execution space.
 * docs/cpp-frameworks.md is the guide. */
#ifndef ANYTEX_KOKKOS_HPP
#define ANYTEX_KOKKOS_HPP

#include <Kokkos_Core.hpp>

#include "anytex/anytex.hpp"

namespace atx {

/* A View's default layout differs between back ends. The order of the axes decides the last bit of
 * a blend, so it is the same for every layout. */
template <class View>
struct span_traits<View, std::enable_if_t<Kokkos::is_view<View>::value>> {
    using texel = typename View::value_type;
    static constexpr int rank = static_cast<int>(View::rank);
    static constexpr indexing order = x_last;
    static constexpr atx_memory memory =
        std::is_same_v<typename View::execution_space::memory_space, Kokkos::HostSpace>
            ? ATX_HOST
            : ATX_DEVICE;

    static texel *data(const View &view) { return view.data(); }
    static size_t extent(const View &view, unsigned place) { return view.extent(place); }
    static size_t stride_in_bytes(const View &view, unsigned place) {
        return view.stride(place) * sizeof(texel);
    }
};

template <class Space>
struct queue_traits<Space, std::enable_if_t<Kokkos::is_execution_space<Space>::value>> {
    static_assert(std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>,
                  "a texture lives on the CPU or on CUDA; elsewhere use atx::view_of");
    static std::string device_name(const Space &) { return "cpu"; }
    static void *stream(const Space &) { return nullptr; }
    static void wait(const Space &space) { space.fence("atx::span_texture"); }
};

#if defined(KOKKOS_ENABLE_CUDA)
template <>
struct queue_traits<Kokkos::Cuda> {
    static std::string device_name(const Kokkos::Cuda &space) {
        return "cuda:" + std::to_string(space.cuda_device());
    }
    static void *stream(const Kokkos::Cuda &space) { return space.cuda_stream(); }
    static void wait(const Kokkos::Cuda &space) { space.fence("atx::span_texture"); }
};
#endif

} // namespace atx

#endif
