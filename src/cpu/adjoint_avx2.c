/* The adjoint on AVX2. */
#include "cpu/simd/avx2.h"

#include "cpu/vector/scatter.h"

void atx_scatter_slab_avx2(void *work, int64_t number, void *scratch) {
    (void)scratch;
    const atx_slabs *slabs = work;
    atx_scatter_slab(slabs, number,
                     scatters_by_vectors(&slabs->scatter) ? scatter_run : atx_scatter_plainly);
}
