/* Typed accessors over anytex/kernel.h, for C++17, CUDA, HIP and SYCL. docs/cpp.md is the guide.
 * NVRTC and hipRTC have no standard library, so these headers use none. */
#ifndef ANYTEX_KERNEL_HPP
#define ANYTEX_KERNEL_HPP

#include "anytex/detail/cpp/surface.hpp"
#include "anytex/detail/cpp/view.hpp"

#endif
