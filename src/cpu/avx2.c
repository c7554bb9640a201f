/* The vector engine on AVX2. This file alone is compiled for that instruction set. */
#include "cpu/simd/avx2.h"

#include "cpu/vector/engine.h"
#include "cpu/vector/points.h"

void atx_engine_avx2(const atx_task *task, const atx_box *box, void *scratch) {
    run_tile(task, box, scratch);
}

void atx_points_avx2(const atx_view *view, const atx_points *points) { run_points(view, points); }

void atx_lookup_avx2(const atx_lookup *lookup) { run_lookup(lookup); }
