/* A job, one output texel at a time. This is the portable CPU path and the GPU's general kernel,
 * and the plain twin of every faster one. `rank` is the texture's, and should be a constant. */
#ifndef ANYTEX_SHARED_ONE_TEXEL_H
#define ANYTEX_SHARED_ONE_TEXEL_H

#include "anytex/detail/sampling.h"

#define ATX_LANES atx_
#include "shared/map_rules.h"

#define ATX_BITS 32
#include "shared/position.h"
#undef ATX_BITS
#define ATX_BITS 64
#include "shared/position.h"
#undef ATX_BITS
#undef ATX_LANES

/* The anchor of axis `a` for the output texel at `index`, in fixed point. */
ATX_FN atx_i64 atx_job_anchor(const atx_job *job, int rank, const atx_i32 *index, int a) {
    atx_i64 sum = job->anchor[a].constant;
    ATX_UNROLL
    for (int b = 0; b < rank; b++)
        sum += atx_anchor_term(&job->anchor[a], b, job->origin[b] + index[b]);
    return sum;
}

ATX_FN atx_f32_spot atx_anchor_spot(atx_i64 anchor) {
    const atx_f32_spot spot = {(atx_i32)(anchor >> 32), atx_f32_anchor_fraction((atx_i32)anchor)};
    return spot;
}

ATX_FN atx_f32_spot atx_job_offset_spot(const atx_job *job, int rank, const atx_i32 *index, int a,
                                        atx_f32 offset) {
    const atx_f32_spot anchor = atx_anchor_spot(atx_job_anchor(job, rank, index, a));
    return atx_f32_split(atx_f32_anchor_offset(&job->anchor[a], anchor.frac, offset), ATX_INDEX,
                         anchor.cell, &job->source.axis[a]);
}

/* Whether the job's positions are split in float32. */
ATX_FN int atx_job_is_narrow(const atx_job *job) {
    if (job->kind == ATX_JOB_POINTS)
        return !job->wide && job->vectors.type == ATX_F32;
    return job->kind != ATX_JOB_CHAIN;
}

ATX_FN void atx_job_narrow_spots(const atx_job *job, const atx_chain *chain, int rank,
                                 const atx_i32 *index, atx_f32_spot *spots) {
    atx_f32 v[ATX_VIEW_RANK] = {0};
    if (job->kind == ATX_JOB_FORMULA) {
        atx_f32 at[ATX_JOB_RANK];
        for (int a = 0; a < ATX_JOB_RANK; a++)
            at[a] = (atx_f32)(job->origin[a] + index[a]);
        atx_f32_interpret(&chain->formulas, &chain->step[0], at, v);
    }
    ATX_UNROLL
    for (int a = 0; a < rank; a++) {
        if (job->kind == ATX_JOB_POINTS || job->kind == ATX_JOB_DISPLACED)
            v[a] = atx_f32_job_vector(job, chain, rank, index, a);
        if (job->kind == ATX_JOB_POINTS)
            spots[a] = atx_f32_split(v[a], job->coords, 0, &job->source.axis[a]);
        else if (job->kind == ATX_JOB_AFFINE)
            spots[a] = atx_anchor_spot(atx_job_anchor(job, rank, index, a));
        else
            spots[a] = atx_job_offset_spot(job, rank, index, a, v[a]);
    }
}

/* Moves p through a step that is not a callback. */
ATX_FN void atx_chain_step(const atx_chain *chain, const atx_step *step, int rank, atx_f64 *p) {
    atx_f64 at[ATX_VIEW_RANK] = {0}, v[ATX_VIEW_RANK] = {0};
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        at[a] = atx_f64_step_input(step, a, p[a]);
    if (step->kind == ATX_STEP_FORMULA)
        atx_f64_interpret(&chain->formulas, step, at, v);
    else if (step->kind == ATX_STEP_FIELD && step->wide)
        atx_f64_read_field(&step->field, rank, at, v);
    else if (step->kind == ATX_STEP_FIELD)
        atx_f32_read_field(&step->field, rank, at, v);
    atx_f64_step_apply(step, rank, p, v);
}

/* The float64 position with which a job that is not narrow starts. A chain's steps come next. */
ATX_FN void atx_job_start(const atx_job *job, const atx_chain *chain, int rank,
                          const atx_i32 *index, atx_f64 *p) {
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        p[a] = job->kind == ATX_JOB_POINTS ? atx_f64_job_vector(job, chain, rank, index, a)
                                           : job->origin[a] + index[a];
}

/* Splits the position with which such a job ends. */
ATX_FN atx_f64_spot atx_job_wide_spot(const atx_job *job, int a, atx_f64 p) {
    return atx_f64_split(job->kind == ATX_JOB_CHAIN ? atx_f64_snap(p) : p, job->coords, 0,
                         &job->source.axis[a]);
}

/* Writes the output texel at `index`. p is its final position, and is unused if the job is narrow.
 */
ATX_FN void atx_job_finish(const atx_job *job, const atx_chain *chain, int rank,
                           const atx_i32 *index, const atx_f64 *p) {
    atx_form form = job->source.form;
    form.rank = rank;
    atx_f32_spot narrow[ATX_VIEW_RANK];
    if (atx_job_is_narrow(job)) {
        atx_job_narrow_spots(job, chain, rank, index, narrow);
    } else {
        atx_f64_spot wide[ATX_VIEW_RANK];
        ATX_UNROLL
        for (int a = 0; a < rank; a++) {
            wide[a] = atx_job_wide_spot(job, a, p[a]);
            narrow[a] = atx_f32_from_wide_spot(wide[a]);
        }
        if (job->wide) {
            atx_f64_job_write(job, form, job->output.type, wide, index);
            return;
        }
    }
    atx_f32_job_write(job, form, job->output.type, narrow, index);
}

#endif
