/* What the host and the kernels of items.cuh agree on. */
#ifndef ANYTEX_CUDA_ITEMS_H
#define ANYTEX_CUDA_ITEMS_H

#include "shared/scatter.h"

/* In place of a type to convert from. */
enum { ATX_ZEROS = -1, ATX_EXACT_SUMS = -2 };

typedef struct atx_conversion {
    atx_pairs values; /* at ATX_TO and at ATX_FROM */
    atx_type to, from;
    atx_i32 limb_bits;
} atx_conversion;

typedef struct atx_screening {
    atx_pairs values;
    atx_u64 *verdict;
    atx_type type;
} atx_screening;

typedef struct atx_end_scaling {
    atx_pass pass;
    atx_f64 factor;
} atx_end_scaling;

#endif
