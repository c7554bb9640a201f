/* CUDA's texture API where there are no texture units: in host C++17, and under HIP. Results have
 * the bits of an H100. Include this after any header of CUDA's or HIP's. docs/cuda-texture.md is
 * the guide. Either of these may be defined first:
 *
 *     ATX_EMULATE_TEXTURES  emulates under CUDA too, where the header otherwise does nothing
 *     ATX_FULL_TEXTURES     emulates everywhere, with the precision `full`; link the library */
#ifndef ANYTEX_CUDA_TEXTURE_HPP
#define ANYTEX_CUDA_TEXTURE_HPP

#if !defined(__HIP__) && (defined(__CUDACC__) || defined(CUDART_VERSION))
#define ATX_TEXTURES_ON_CUDA 1
#else
#define ATX_TEXTURES_ON_CUDA 0
#endif
#if !ATX_TEXTURES_ON_CUDA && (defined(__HIP__) || defined(HIP_VERSION))
#define ATX_TEXTURES_ON_HIP 1
#else
#define ATX_TEXTURES_ON_HIP 0
#endif

#if !ATX_TEXTURES_ON_CUDA || defined(ATX_EMULATE_TEXTURES) || defined(ATX_FULL_TEXTURES)
#include "anytex/detail/cuda/fetches.hpp"
#if !ATX_RTC
#include "anytex/detail/cuda/copies.hpp"
#include "anytex/detail/cuda/objects.hpp"
#endif
#include "anytex/detail/cuda/names.hpp"
#endif

#endif
