/* Anytex for C++17: handles that own, and errors as exceptions. docs/cpp.md is the guide.
 * The accessors are in anytex/kernel.hpp, which is all that NVRTC and hipRTC get from this header.
 */
#ifndef ANYTEX_ANYTEX_HPP
#define ANYTEX_ANYTEX_HPP

#include "anytex/kernel.hpp"

#if !ATX_RTC
#include "anytex/detail/cpp/spans.hpp"
#include "anytex/detail/cpp/texture.hpp"
#endif

#endif
