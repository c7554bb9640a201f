/* The vector code of a resize, on AVX2. */
#include "cpu/simd/avx2.h"

#include "cpu/resize_vector.h"

int64_t atx_resize_width_avx2(const atx_resize_job *r) { return widest_box(r); }

void atx_resize_box_avx2(const atx_resize_job *r, const atx_box *box, void *scratch) {
    if (r->job.wide)
        atx_vf64_resize_box(r, box, scratch);
    else
        atx_vf32_resize_box(r, box, scratch);
}
