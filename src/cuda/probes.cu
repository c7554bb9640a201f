/* The kernels of the jobs that probe layers and levels, one output a thread. */
#include "cuda/warp.cuh"
#include "shared/probe.h"

ATX_FN void atx_run_probes(const atx_job &job, const atx_chain &chain, int rank) {
    atx_i32 index[ATX_JOB_RANK];
    if (!atx_thread_index(job.size, index))
        return;
    atx_f64 p[ATX_NEIGHBOURS][ATX_VIEW_RANK];
    const int count = atx_probe_positions(&job, rank);
    ATX_ROLLED
    for (int n = 0; n < count; n++) {
        atx_f64 one[ATX_VIEW_RANK] = {0};
        atx_probe_start(&job, &chain, rank, index, n, one);
        for (int s = 0; job.kind == ATX_JOB_CHAIN && s < chain.step_count; s++)
            atx_chain_step(&chain, &chain.step[s], rank, one);
        ATX_UNROLL
        for (int a = 0; a < rank; a++)
            p[n][a] = one[a];
    }
    atx_probe_finish(&job, &chain, rank, index, p);
}

#define PROBES(rank)                                                                               \
    ATX_KERNEL(2) atx_probes_##rank(ATX_ARGUMENT atx_job job, ATX_ARGUMENT atx_chain chain) {      \
        atx_run_probes(job, chain, rank);                                                          \
    }
PROBES(1)
PROBES(2)
PROBES(3)
