/* What an emulated cudaTextureObject_t points to, in the memory that kernels read. */
#ifndef ANYTEX_DETAIL_CUDA_RECORD_HPP
#define ANYTEX_DETAIL_CUDA_RECORD_HPP

#include "anytex/detail/cuda/platform.hpp"

/* The two precisions have their own records and calls, so one program may have both. */
#if defined(ATX_FULL_TEXTURES)
#define ATX_TEXTURE_PRECISION full
#else
#define ATX_TEXTURE_PRECISION texture_unit
#endif

namespace atx::emulated {
inline namespace ATX_TEXTURE_PRECISION {

struct alignas(16) settings {
    const char *texels;
    atx_i64 plane_stride; /* a plane is a layer, if there are layers */
    atx_u32 row_stride;
    atx_i32 last_layer, channels, spare;
    atx_i32 size[ATX_LOW_RANK];
    atx_i32 key; /* atx_view_key, with the type as it is read, and the channels from bit 24 */
    struct {
        atx_u8 address, bits; /* as unit_place takes them */
    } axis[4];
    atx_u32 border[4]; /* a texel, with its channels packed */
};

struct record {
    settings of;
#if defined(ATX_FULL_TEXTURES)
    atx_view view;
#endif
};

ATX_MEMBER atx_i32 key_of(int rank, atx_filter filter, atx_type type, int channels) {
    return atx_view_key(rank, 0, filter, type) | channels << 24;
}

/* A record does not change. Saying so lets a compiler load it once, ahead of a loop that stores. */
template <class Part>
ATX_MEMBER Part constant_at(const Part *at) {
#if ATX_CUDA
    static_assert(sizeof(Part) % 16 == 0, "it is loaded in fours of words");
    atx_u32 words[sizeof(Part) / 4];
    ATX_UNROLL
    for (unsigned i = 0; i < sizeof(Part) / 4; i += 4)
        __asm__("ld.global.nc.v4.u32 {%0,%1,%2,%3}, [%4];"
                : "=r"(words[i]), "=r"(words[i + 1]), "=r"(words[i + 2]), "=r"(words[i + 3])
                : "l"(reinterpret_cast<const atx_u32 *>(at) + i));
    Part part;
    ATX_COPY(&part, words, sizeof part);
    return part;
#elif defined(__HIP_DEVICE_COMPILE__)
    Part part;
    ATX_COPY(&part,
             reinterpret_cast<const __attribute__((address_space(4))) Part *>(
                 reinterpret_cast<atx_u64>(at)),
             sizeof part);
    return part;
#else
    return *at;
#endif
}

} // namespace ATX_TEXTURE_PRECISION
} // namespace atx::emulated

#endif
