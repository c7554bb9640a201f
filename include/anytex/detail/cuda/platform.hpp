/* CUDA's types and memory calls, from wherever this compiler has them. */
#ifndef ANYTEX_DETAIL_CUDA_PLATFORM_HPP
#define ANYTEX_DETAIL_CUDA_PLATFORM_HPP

#include "anytex/detail/cpp/texels.hpp"

#if ATX_TEXTURES_ON_HIP
#include "anytex/detail/cuda/on_hip.hpp"
#elif !ATX_TEXTURES_ON_CUDA
#include "anytex/detail/cuda/host_kernels.hpp"
#elif !ATX_RTC
#include <cuda_runtime.h>
#endif

#endif
