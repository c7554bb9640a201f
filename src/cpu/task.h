/* A job as the CPU runs it: cut into tiles, which threads take in turn. */
#ifndef ANYTEX_CPU_TASK_H
#define ANYTEX_CPU_TASK_H

#include <stdatomic.h>
#include <stdbool.h>

#include "core/pieces.h"

#define ATX_BLOCK 512 /* the outputs that go through each stage together */
#define ATX_NARROWEST_BLOCK 16
#define ATX_CACHE_LINE 64

typedef struct atx_task {
    const atx_job *job;
    const atx_chain *chain;
    atx_pieces tiles;
    int lead;        /* columns before the output's first, which put tile edges on cache lines */
    int block_width; /* a power of two; a block has ATX_BLOCK / block_width rows */
    bool streaming;  /* the output is too large to be worth caching */
    atomic_int *cancelled; /* what a callback returned, if not 0 */
} atx_task;

/* Fills one box of the task's output. `scratch` is this thread's ATX_SCRATCH_BYTES. */
typedef void (*atx_engine)(const atx_task *task, const atx_box *box, void *scratch);

void atx_engine_scalar(const atx_task *task, const atx_box *box, void *scratch);
void atx_engine_avx2(const atx_task *task, const atx_box *box, void *scratch);

/* Does a whole look-up, on the calling thread. */
typedef void (*atx_lookup_engine)(const atx_lookup *lookup);

void atx_lookup_scalar(const atx_lookup *lookup);
void atx_lookup_avx2(const atx_lookup *lookup);

/* A several-points call of anytex/kernel.h. Channel c of point i goes to values[c * count + i]. */
typedef struct atx_points {
    const float *position[ATX_VIEW_RANK];
    float *values;
    int count;
    int channels; /* how many are wanted; the view has them */
} atx_points;

typedef void (*atx_points_engine)(const atx_view *view, const atx_points *points);

void atx_points_avx2(const atx_view *view, const atx_points *points);

/* Gives `count` positions to the step's callback, unless the task has been cancelled. */
void atx_task_call_back(const atx_task *task, const atx_step *step, int count,
                        double *const *positions);

#endif
