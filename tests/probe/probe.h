/* One call of anytex/kernel.h at each of many points, as plain data. */
#ifndef TESTS_PROBE_H
#define TESTS_PROBE_H

#include "anytex/detail/view.h"

enum { SAMPLE, SAMPLE_V, TYPED_F32, TYPED_U8_V, EVAL_F32, EVAL_F64, FETCH, FETCH_V, CALLS };

/* A position is this times the number given, so that a compiler has a product that it could fuse.
 * An index is the number itself. */
#define PROBE_FACTOR 3

typedef struct probe {
    atx_view views[2]; /* for even and for odd points */
    const double *numbers;
    double *results;
    int call, rank, count;
    int width; /* results for each point */
} probe;

/* Each returns ATX_KERNEL_EXACT. */
int probe_plain(const probe *p);
int probe_fused(const probe *p);

#endif
