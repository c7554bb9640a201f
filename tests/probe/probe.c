/* A user's kernel, in one source for C and CUDA. */
#define ATX_ASSERT(condition) (void)0 /* the tests look at what a wrong view gives */
#include <anytex/kernel.h>

#include "probe.h"

#define BY_RANK(one, two, three) (rank == 1 ? (one) : rank == 2 ? (two) : (three))

ATX_FN atx_vec4 only(float value) {
    const atx_vec4 result = {value, 0, 0, 0};
    return result;
}

ATX_FN atx_vec4 sample_at(const atx_view *v, int call, int rank, float x, float y, float z) {
    switch (call) {
    case SAMPLE:
        return only(BY_RANK(atx_sample1(v, x), atx_sample2(v, x, y), atx_sample3(v, x, y, z)));
    case SAMPLE_V:
        return BY_RANK(atx_sample1v(v, x), atx_sample2v(v, x, y), atx_sample3v(v, x, y, z));
    case TYPED_F32:
        return only(BY_RANK(atx_sample1_as(v, ATX_LINEAR, ATX_F32, x),
                            atx_sample2_as(v, ATX_LINEAR, ATX_F32, x, y),
                            atx_sample3_as(v, ATX_LINEAR, ATX_F32, x, y, z)));
    default:
        return BY_RANK(atx_sample1v_as(v, ATX_LINEAR, ATX_U8, x),
                       atx_sample2v_as(v, ATX_LINEAR, ATX_U8, x, y),
                       atx_sample3v_as(v, ATX_LINEAR, ATX_U8, x, y, z));
    }
}

ATX_FN atx_vec4 fetch_at(const atx_view *v, int call, int rank, int i, int j, int k) {
    if (call == FETCH)
        return only(BY_RANK(atx_fetch1(v, i), atx_fetch2(v, i, j), atx_fetch3(v, i, j, k)));
    return BY_RANK(atx_fetch1v(v, i), atx_fetch2v(v, i, j), atx_fetch3v(v, i, j, k));
}

ATX_FN void probe_point(const probe *p, int point) {
    const atx_view view = p->views[point % 2];
    const double *q = p->numbers + 3 * (atx_i64)point;
    double *results = p->results + (atx_i64)p->width * point;
    const float at[] = {(float)q[0] * PROBE_FACTOR, (float)q[1] * PROBE_FACTOR,
                        (float)q[2] * PROBE_FACTOR};
    if (p->call == EVAL_F64) {
        const double position[] = {q[0] * PROBE_FACTOR, q[1] * PROBE_FACTOR, q[2] * PROBE_FACTOR};
        atx_eval_f64(&view, position, results);
        return;
    }
    float values[8] = {0};
    if (p->call == EVAL_F32) {
        atx_eval_f32(&view, at, values);
    } else {
        const atx_vec4 got =
            p->call >= FETCH ? fetch_at(&view, p->call, p->rank, (int)q[0], (int)q[1], (int)q[2])
                             : sample_at(&view, p->call, p->rank, at[0], at[1], at[2]);
        values[0] = got.x;
        values[1] = got.y;
        values[2] = got.z;
        values[3] = got.w;
    }
    for (int c = 0; c < p->width; c++)
        results[c] = values[c];
}

#if defined(__CUDACC__)
static_assert(!ATX_CUDA || ATX_KERNEL_EXACT, "nvcc's defaults are exact");

extern "C" __global__ void probe_kernel(probe p) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    if (point < p.count)
        probe_point(&p, point);
}
#else
int PROBE(const probe *p) {
    for (int point = 0; point < p->count; point++)
        probe_point(p, point);
    return ATX_KERNEL_EXACT;
}
#endif
