/* The adjoint's portable code, where fma and floor are instructions and not calls. */
#include "cpu/slabs.h"

void atx_scatter_slab_avx2(void *slabs, int64_t number, void *scratch) {
    (void)scratch;
    atx_scatter_slab(slabs, number);
}
