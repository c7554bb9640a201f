/* A resize's sweep, compiled for AVX2. */
#include "cpu/resize_sweep.h"

void atx_resize_sweep_avx2(const atx_resize_job *r, const atx_box *box, void *scratch) {
    sweep_box(r, box, scratch);
}
