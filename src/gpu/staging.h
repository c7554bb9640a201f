/* Host arrays reach a GPU piece by piece, through buffers of a fixed size. */
#ifndef ANYTEX_GPU_STAGING_H
#define ANYTEX_GPU_STAGING_H

#include "gpu/workspace.h"

#define ATX_MOST_STAGED 3

/* Does one piece of a staged call. Each array is in device memory, or has no data. */
typedef atx_status (*atx_staged_work)(void *context, const atx_box *box, const atx_array *arrays);

/* Runs `work` on pieces of `count` arrays of one size and at most three axes. The first `inputs`
 * are read, and the rest written; one with no data is passed over. Those in host memory pass
 * through a buffer, and the call then returns only when the work is done. */
atx_status atx_stage(const atx_workspace *w, const atx_array *arrays, int inputs, int count,
                     atx_staged_work work, void *context);

/* Each of these is given a piece of its call, with every array in device memory. */
typedef atx_status (*atx_job_launcher)(const atx_workspace *w, void *context, const atx_job *job);
typedef atx_status (*atx_lookup_launcher)(const atx_workspace *w, void *context,
                                          const atx_lookup *lookup);

/* atx_stage for a back end's `run`, `look_up` or `resize`, with the workspace's opening and
 * closing. A resize has no chain. */
atx_status atx_stage_job(const atx_device *device, void *stream, const atx_job *job,
                         const atx_chain *chain, atx_job_launcher launch, void *context);
atx_status atx_stage_lookup(const atx_device *device, void *stream, const atx_lookup *lookup,
                            atx_lookup_launcher launch, void *context);

/* For the opening and the closing of a device. */
atx_status atx_staging_open(atx_gpu *gpu);
void atx_staging_close(atx_gpu *gpu);

#endif
