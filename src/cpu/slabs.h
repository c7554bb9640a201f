/* The adjoint as the CPU runs it. Each thread takes a slab of the sums and goes through all the
 * points, so a sum gets its terms in the points' order however many threads there are. */
#ifndef ANYTEX_CPU_SLABS_H
#define ANYTEX_CPU_SLABS_H

#include <stdint.h>

#include "shared/scatter.h"

typedef struct atx_slabs {
    atx_scatter scatter;
    atx_i64 size; /* of the axis that is cut */
    int axis, count;
} atx_slabs;

/* Each is the atx_pool_work of one slab of an atx_slabs. */
void atx_scatter_slab_scalar(void *slabs, int64_t number, void *scratch);
void atx_scatter_slab_avx2(void *slabs, int64_t number, void *scratch);

ATX_FN void atx_scatter_slab(const atx_slabs *slabs, int64_t number) {
    const atx_slab slab = {slabs->axis, (atx_i32)(slabs->size * number / slabs->count),
                           (atx_i32)(slabs->size * (number + 1) / slabs->count)};
    const atx_scatter scatter = slabs->scatter; /* a copy, which no store to a sum can change */
    for (atx_i64 point = 0; point < scatter.list.count; point++)
        atx_scatter_point(&scatter, point, slab);
}

#endif
