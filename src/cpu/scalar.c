/* The portable engine: the shared arithmetic, one output at a time. */
#include "cpu/task.h"
#include "shared/one_texel.h"

/* A callback takes a run of positions at once, so a run goes through each step together. */
ATX_FN void run_steps(const atx_task *task, int rank, int count, double (*p)[ATX_VIEW_RANK]) {
    const atx_chain *chain = task->chain;
    for (const atx_step *step = chain->step; step < chain->step + chain->step_count; step++) {
        if (step->kind != ATX_STEP_CALLBACK) {
            for (int i = 0; i < count; i++)
                atx_chain_step(chain, step, rank, p[i]);
            continue;
        }
        double planes[ATX_VIEW_RANK][ATX_BLOCK];
        for (int i = 0; i < count; i++)
            for (int a = 0; a < rank; a++)
                planes[a][i] = atx_f64_step_input(step, a, p[i][a]);
        atx_task_call_back(task, step, count, (double *[]){planes[0], planes[1], planes[2]});
        for (int i = 0; i < count; i++) {
            double given[ATX_VIEW_RANK];
            for (int a = 0; a < rank; a++)
                given[a] = planes[a][i];
            atx_f64_step_apply(step, rank, p[i], given);
        }
    }
}

ATX_FN void run_row(const atx_task *task, int rank, const atx_i32 *first, int count) {
    const atx_job *job = task->job;
    double p[ATX_BLOCK][ATX_VIEW_RANK];
    for (int i = 0; i < count && !atx_job_is_narrow(job); i++)
        atx_job_start(job, task->chain, rank, (atx_i32[]){first[0] + i, first[1], first[2]}, p[i]);
    if (job->kind == ATX_JOB_CHAIN)
        run_steps(task, rank, count, p);
    for (int i = 0; i < count; i++)
        atx_job_finish(job, task->chain, rank, (atx_i32[]){first[0] + i, first[1], first[2]}, p[i]);
}

void atx_engine_scalar(const atx_task *task, const atx_box *box, void *scratch) {
    (void)scratch;
    const atx_pieces rows = atx_pieces_of(box->size, (int64_t[]){ATX_BLOCK, 1, 1});
    for (int64_t r = 0; r < rows.count; r++) {
        const atx_box row = atx_piece(&rows, r);
        atx_i32 first[ATX_JOB_RANK];
        for (int a = 0; a < ATX_JOB_RANK; a++)
            first[a] = (atx_i32)(box->offset[a] + row.offset[a]);
        switch (task->job->source.form.rank) {
        case 1: run_row(task, 1, first, (int)row.size[0]); break;
        case 2: run_row(task, 2, first, (int)row.size[0]); break;
        default: run_row(task, 3, first, (int)row.size[0]); break;
        }
    }
}
