/* The vector engine, for the instruction set whose header came before this one. A tile is cut into
 * blocks, and each block goes through short loops that keep their data in the first-level cache:
 *
 *   positions -> spots -> locate -> fetch -> blend -> pack -> write
 *
 * Each stage is specialised on its own few facts, so the code grows with their sum and not with
 * their product. */
#ifndef ANYTEX_CPU_VECTOR_ENGINE_H
#define ANYTEX_CPU_VECTOR_ENGINE_H

#include "cpu/vector/chain.h"

static void narrow_spots(workspace *w, const atx_task *task, const block *b) {
    const atx_job *job = task->job;
    if (job->kind == ATX_JOB_FORMULA) {
        for (int a = 0; a < job->source.form.rank; a++)
            atx_vf32_indices(&w->f32.at[a], b, job, a);
        atx_vf32_interpret(&task->chain->formulas, task->chain->step, b, w->f32.at, w->f32.stack);
    } else if (job->kind != ATX_JOB_AFFINE) {
        atx_vf32_load_vectors(w->f32.stack, job, b);
    }
    if (job->kind == ATX_JOB_POINTS)
        atx_vf32_split_planes(&w->narrow, w->f32.stack, b->vectors, job->coords, &job->source);
    else
        anchor_spots(&w->narrow, &w->columns, job, b, w->f32.stack);
}

static void run_block(workspace *w, const atx_task *task, const block *b) {
    const atx_job *job = task->job;
    const atx_view *source = &job->source;
    if (atx_job_is_narrow(job))
        narrow_spots(w, task, b);
    else
        wide_spots(w, task, b);
    if (job->wide)
        atx_vf64_locate(&w->footprint, &w->wide, b->vectors, source);
    else
        atx_vf32_locate(&w->footprint, &w->narrow, b->vectors, source);

    for (int first = 0; first < source->form.channels; first += GROUP) {
        const int end = atx_i32_min(first + GROUP, source->form.channels);
        if (job->wide) {
            atx_vf64_read_group(&w->footprint, &w->wide, source, first, end);
            atx_vf64_write_group(task, b, &w->wide, w->packed, first, end);
        } else {
            atx_vf32_read_group(&w->footprint, &w->narrow, source, first, end);
            atx_vf32_write_group(task, b, &w->narrow, w->packed, first, end);
        }
    }
}

static void run_tile(const atx_task *task, const atx_box *box, workspace *w) {
    const atx_job *job = task->job;
    const bool anchored = job->kind != ATX_JOB_POINTS && job->kind != ATX_JOB_CHAIN;
    const int rows = ATX_BLOCK / task->block_width;
    atx_i32 end[ATX_JOB_RANK];
    for (int a = 0; a < ATX_JOB_RANK; a++)
        end[a] = (atx_i32)(box->offset[a] + box->size[a]);
    block b = {.first = {(atx_i32)box->offset[0]}};
    for (; b.first[0] < end[0]; b.first[0] += task->block_width) {
        b.width = atx_i32_min(task->block_width, end[0] - b.first[0]);
        b.across = (b.width + ATX_WIDTH - 1) / ATX_WIDTH;
        if (anchored)
            set_columns(&w->columns, job, &b);
        for (b.first[2] = (atx_i32)box->offset[2]; b.first[2] < end[2]; b.first[2]++)
            for (b.first[1] = (atx_i32)box->offset[1]; b.first[1] < end[1]; b.first[1] += rows) {
                b.rows = atx_i32_min(rows, end[1] - b.first[1]);
                b.vectors = b.rows * b.across;
                run_block(w, task, &b);
            }
    }
    if (task->streaming)
        atx_stream_fence();
}

#endif
