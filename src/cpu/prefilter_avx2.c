/* The prefilter on AVX2. */
#include "cpu/bundle.h"
#include "cpu/simd/avx2.h"

#define ATX_LANES atx_v
#define ATX_BITS 32
#include "cpu/window.h"
#undef ATX_BITS
#define ATX_BITS 64
#include "cpu/window.h"
#undef ATX_BITS

void atx_filter_bundle_avx2(void *strands, int64_t number, void *scratch) {
    if (((const atx_strands *)strands)->pass.type[ATX_TO] == ATX_F64)
        atx_vf64_filter_bundle(strands, number, scratch);
    else
        atx_vf32_filter_bundle(strands, number, scratch);
}
