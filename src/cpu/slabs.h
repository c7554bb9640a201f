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
    atx_i64 first, end; /* the points of this round */
} atx_slabs;

/* Each is the atx_pool_work of one slab of an atx_slabs. */
void atx_scatter_slab_scalar(void *slabs, int64_t number, void *scratch);
void atx_scatter_slab_avx2(void *slabs, int64_t number, void *scratch);

ATX_FN void atx_scatter_rows(const atx_slabs *slabs, atx_slab slab, int cell_rank) {
    const atx_scatter s = slabs->scatter; /* a copy, which no store to a sum can change */
    for (atx_i64 point = slabs->first, end = slabs->end; point < end;) {
        const atx_i64 row_end = point + s.list.size[0] - point % s.list.size[0];
        atx_pair pair = atx_pair_at(&s.list, point);
        for (const atx_i64 stop = row_end < end ? row_end : end; point < stop; point++) {
            char *sums = atx_layer_sums(&s, pair.at[ATX_POINTS], s.view.form.rank, slab);
            if (sums && !(cell_rank && atx_try_scatter_cell(&s, cell_rank, pair, sums, slab)))
                atx_scatter_point(&slabs->scatter, pair, sums, slab);
            pair.at[ATX_POINTS] += s.list.stride[0][ATX_POINTS];
            pair.at[ATX_VALUES] += s.list.stride[0][ATX_VALUES];
        }
    }
}

ATX_FN void atx_scatter_slab(const atx_slabs *slabs, int64_t number) {
    const atx_slab slab = {slabs->axis, (atx_i32)(slabs->size * number / slabs->count),
                           (atx_i32)(slabs->size * (number + 1) / slabs->count)};
    const int rank = atx_scatter_cell_rank(&slabs->scatter);
    if (rank == 2)
        atx_scatter_rows(slabs, slab, 2);
    else if (rank == 3)
        atx_scatter_rows(slabs, slab, 3);
    else
        atx_scatter_rows(slabs, slab, 0);
}

#endif
