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
    atx_i64 sum = job->anchor[a].base;
    ATX_UNROLL
    for (int b = 0; b < rank; b++)
        sum += atx_anchor_term(&job->anchor[a], b, job->origin[b] + index[b]);
    return sum;
}

/* Where the job's vectors are. */
ATX_FN atx_storage atx_job_vector_storage(const atx_job *job, const atx_view *field) {
    return ATX_ON_CUDA(job->vectors.data ? ATX_STORAGE_MEMORY : field->form.storage,
                       ((void)job, (void)field, ATX_STORAGE_MEMORY));
}

/* Whether the job's positions are split in float32. */
ATX_FN int atx_job_is_narrow(const atx_job *job) {
    if (job->kind == ATX_JOB_POINTS)
        return !job->wide && job->vectors.type == ATX_F32;
    return job->kind != ATX_JOB_CHAIN;
}

/* What a narrow job of this kind adds to its anchors, or has in their place. */
ATX_FN void atx_job_narrow_vector(const atx_job *job, int kind, const atx_view *field,
                                  const atx_formulas *formulas, int rank, const atx_i32 *index,
                                  atx_f32 *vector) {
    if (kind == ATX_JOB_FORMULA) {
        const atx_program program = {0, formulas->code_size, 0};
        atx_f32 at[ATX_JOB_RANK];
        ATX_UNROLL
        for (int a = 0; a < ATX_JOB_RANK; a++)
            at[a] = (atx_f32)(job->origin[a] + index[a]);
        atx_f32_evaluate(formulas, program, at, vector);
    } else if (kind != ATX_JOB_AFFINE) {
        atx_f32_job_vector(job, field, atx_job_vector_storage(job, field), rank, index, vector);
    }
}

/* The spots of a narrow job. A caller that has no time for far positions passes `near`, which is
 * cleared if there is one; the spots are then meaningless. */
ATX_FN void atx_job_narrow_spots(const atx_job *job, int kind, atx_coords coords, int rank,
                                 const atx_i32 *index, const atx_f32 *vector, atx_f32_spot *spots,
                                 int *near) {
    ATX_UNROLL
    for (int a = 0; a < rank; a++) {
        const atx_axis *axis = &job->source.axis[a];
        const atx_i64 anchor = kind == ATX_JOB_POINTS ? 0 : atx_job_anchor(job, rank, index, a);
        spots[a].cell = (atx_i32)(anchor >> 32);
        spots[a].frac = atx_f32_anchor_fraction((atx_i32)anchor);
        if (kind == ATX_JOB_AFFINE)
            continue;
        const atx_f32 x = kind == ATX_JOB_POINTS
                              ? vector[a]
                              : atx_f32_anchor_offset(&job->anchor[a], spots[a].frac, vector[a]);
        if (coords == ATX_GRID) {
            atx_f32 rate = 0;
            spots[a] = atx_f32_place(x, coords, axis, &job->source.units[a], &rate);
        } else if (near) {
            *near &= atx_f32_is_near(x, coords, axis->size);
            spots[a] = atx_f32_split_near(x, coords, axis->size);
            spots[a].cell += (atx_i32)(anchor >> 32);
        } else {
            spots[a] = atx_f32_split(x, coords, spots[a].cell, axis);
        }
    }
}

/* A field's components at index coordinates `at`. */
ATX_FN void atx_read_field(const atx_view *field, int rank, const atx_f64 *at, atx_f64 *values) {
    atx_form form = field->form;
    form.rank = rank;
    atx_f64_spot spots[ATX_VIEW_RANK];
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        spots[a] = atx_f64_split(at[a], ATX_INDEX, 0, &field->axis[a]);
    atx_f64_settle_all(field, form, spots);
    ATX_ROLLED
    for (int c = 0; c < rank; c++)
        values[c] = atx_f64_read(field, form, spots, c);
}

/* Moves p through a step that is not a callback. */
ATX_FN void atx_chain_step(const atx_chain *chain, const atx_step *step, int rank, atx_f64 *p) {
    atx_f64 at[ATX_VIEW_RANK] = {0}, v[ATX_VIEW_RANK] = {0};
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        at[a] = atx_f64_step_input(step, a, p[a]);
    if (step->kind == ATX_STEP_FORMULA)
        atx_f64_evaluate(&chain->formulas, step->formula, at, v);
    else if (step->kind == ATX_STEP_FIELD)
        atx_read_field(&step->field, rank, at, v);
    atx_f64_step_apply(step, rank, p, v);
}

/* The float64 position with which a job that is not narrow starts. A chain's steps come next. */
ATX_FN void atx_job_start(const atx_job *job, const atx_chain *chain, int rank,
                          const atx_i32 *index, atx_f64 *p) {
    const atx_view *field = &chain->step[0].field;
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        p[a] = job->origin[a] + index[a];
    if (job->kind == ATX_JOB_POINTS)
        atx_f64_job_vector(job, field, atx_job_vector_storage(job, field), rank, index, p);
}

/* Splits the position with which such a job ends. */
ATX_FN atx_f64_spot atx_job_wide_spot(const atx_job *job, const atx_chain *chain, int a,
                                      atx_f64 p) {
    atx_f64 rate = 0;
    return atx_f64_place(job->kind == ATX_JOB_CHAIN ? atx_f64_snap(p, chain->slack[a]) : p,
                         job->coords, &job->source.axis[a], &job->source.units[a], &rate);
}

/* Whether a job is a chain of one perspective or affine map, with a float32 blend. */
ATX_FN int atx_job_is_projection(const atx_job *job, const atx_chain *chain) {
    return job->kind == ATX_JOB_CHAIN && chain->step_count == 1 && !job->wide &&
           (chain->step[0].kind == ATX_STEP_PERSPECTIVE || chain->step[0].kind == ATX_STEP_AFFINE);
}

/* The spots of such a job. `near` is as for a narrow one. */
ATX_FN void atx_job_projected_spots(const atx_job *job, const atx_chain *chain, int rank,
                                    const atx_i32 *index, atx_f32_spot *spots, int *near) {
    atx_f64 p[ATX_VIEW_RANK] = {0};
    const atx_f64 unused[ATX_VIEW_RANK] = {0};
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        p[a] = job->origin[a] + index[a];
    atx_f64_step_apply(&chain->step[0], rank, p, unused);
    ATX_UNROLL
    for (int a = 0; a < rank; a++) {
        const atx_f64 x = atx_f64_snap(p[a], chain->slack[a]);
        if (near)
            *near &= atx_f64_is_near(x, ATX_INDEX, 0);
        spots[a] =
            atx_f32_from_wide_spot(near ? atx_f64_split_near(x, ATX_INDEX, 0)
                                        : atx_f64_split(x, ATX_INDEX, 0, &job->source.axis[a]));
    }
}

/* Writes an output texel under the precision texture-unit, from a position as unit.h takes it. */
ATX_APART void atx_job_write_as_unit(const atx_job *job, ATX_GLOBAL char *to, atx_f32 x, atx_f32 y,
                                     atx_f32 z) {
    const atx_f32 position[ATX_VIEW_RANK] = {x, y, z};
    const atx_view *view = &job->source;
    atx_u32 word = 0;
    ATX_ASSUME(view->form.rank >= 1 && view->form.rank <= ATX_VIEW_RANK);
    for (atx_i32 c = 0; c < view->outputs; c++, to += job->output.channel_stride) {
        const atx_f32 value = atx_unit_output(view, view->form, position, c);
        if (job->wide)
            atx_f64_store_channel(to, job->output.type, c, value, &word);
        else
            atx_f32_store_channel(to, job->output.type, c, value, &word);
    }
}

/* The unit's position on one axis. `given` is the job's vector there, and `spot` its spot. */
ATX_FN atx_f32 atx_job_unit_position(const atx_job *job, int a, atx_f32 given, atx_f32_spot spot) {
    return atx_job_gives_unit_points(job) ? atx_f32_unit_given(given, &job->source)
                                          : atx_f32_unit_mapped(spot, &job->source, a);
}

/* Writes the output texel at `index`. p is its final position, and is unused if the job is narrow.
 */
ATX_FN void atx_job_finish(const atx_job *job, const atx_chain *chain, int rank,
                           const atx_i32 *index, const atx_f64 *p) {
    atx_form form = job->source.form;
    form.rank = rank;
    atx_f32_spot narrow[ATX_VIEW_RANK];
    atx_f32 vector[ATX_VIEW_RANK] = {0};
    if (atx_job_is_narrow(job)) {
        atx_job_narrow_vector(job, job->kind, &chain->step[0].field, &chain->formulas, rank, index,
                              vector);
        atx_job_narrow_spots(job, job->kind, job->coords, rank, index, vector, narrow, 0);
    } else {
        atx_f64_spot wide[ATX_VIEW_RANK];
        ATX_UNROLL
        for (int a = 0; a < rank; a++) {
            wide[a] = atx_job_wide_spot(job, chain, a, p[a]);
            narrow[a] = atx_f32_from_wide_spot(wide[a]);
            vector[a] = (atx_f32)p[a];
        }
        if (job->wide && !job->source.unit.is_asked) {
            atx_f64_job_write(job, form, job->output.type, wide, index, 0);
            return;
        }
    }
    if (!job->source.unit.is_asked) {
        atx_f32_job_write(job, form, job->output.type, narrow, index, 0);
        return;
    }
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        vector[a] = atx_job_unit_position(job, a, vector[a], narrow[a]);
    atx_job_write_as_unit(job, atx_grid_address(&job->output, index), vector[0], vector[1],
                          vector[2]);
}

/* Moves p through a chain that has no callback. */
ATX_FN void atx_job_steps(const atx_job *job, const atx_chain *chain, int rank, atx_f64 *p) {
    const int count = job->kind == ATX_JOB_CHAIN ? chain->step_count : 0;
#if ATX_OPENCL
    ATX_UNROLL
#endif
    for (int s = 0; s < count; s++)
        atx_chain_step(chain, &chain->step[s], rank, p);
}

/* All of that, for the output texel at `index`. */
ATX_FN void atx_job_run(const atx_job *job, const atx_chain *chain, int rank,
                        const atx_i32 *index) {
    atx_f64 p[ATX_VIEW_RANK] = {0};
    if (!atx_job_is_narrow(job))
        atx_job_start(job, chain, rank, index, p);
    atx_job_steps(job, chain, rank, p);
    atx_job_finish(job, chain, rank, index, p);
}

#endif
